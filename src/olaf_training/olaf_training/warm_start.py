"""Training on from a policy file alone. It holds the actor; the critic has to start afresh."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from rsl_rl.models import MLPModel

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_policy.contract import Metadata
from olaf_policy.policy import Policy, open_network
from olaf_training.rsl_internals import linear_layers, set_normalisation


@dataclass
class WarmStart:
    path: Path
    metadata: Metadata
    constants: list[Array]  # in the order of `export`

    def load_into(self, actor: MLPModel, blocks: Sequence[tuple[str, int]]) -> None:
        """The actor may observe more `blocks` than the file does. It starts by ignoring those."""
        weights = [part for layer in linear_layers(actor) for part in (layer.weight.T, layer.bias)]
        starts = dict(zip(blocks, np.cumsum([0, *(size for _, size in blocks)]), strict=False))
        own = self.metadata.contract.observation
        if not set(own) <= set(blocks):
            raise OlafError(f"{self.path}: it observes what a policy of this skill does not")
        columns = np.concatenate([starts[block] + np.arange(block[1]) for block in own])
        shapes: list[tuple[int, ...]] = [(len(columns),)] * 2 + [
            (len(columns), weights[0].shape[1])
        ]
        shapes += [tuple(tensor.shape) for tensor in weights[1:]]
        if shapes != [constant.shape for constant in self.constants]:
            raise OlafError(f"{self.path}: its network is not one that `olaf train` makes")
        stored, inputs = list(map(torch.tensor, self.constants)), len(weights[0])
        wide = torch.zeros(inputs), torch.ones(inputs), torch.zeros(weights[0].shape)
        for whole, part in zip(wide, stored, strict=False):
            whole[columns] = part
        with torch.no_grad():
            set_normalisation(actor, wide[0], wide[1], self.metadata.provenance.steps)
            for weight, value in zip(weights, (wide[2], *stored[3:]), strict=True):
                weight.copy_(value)


def read_warm_start(path: Path, character: Character) -> WarmStart:
    """It may be the policy of another skill, as recovery starts from the walk."""
    kind = open_network(path)[1].contract.kind if path.exists() else path.stem
    metadata = Policy(path, character, kind, any_gait=True).metadata
    graph = onnx.load(path, load_external_data=False).graph
    return WarmStart(path, metadata, [numpy_helper.to_array(t) for t in graph.initializer])
