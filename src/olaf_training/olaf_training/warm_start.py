"""Training on from a policy file alone. It holds the actor; the critic has to start afresh."""

from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from rsl_rl.models import MLPModel

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_policy.contract import Metadata
from olaf_policy.observation import Kind
from olaf_policy.policy import Policy


@dataclass
class WarmStart:
    path: Path
    metadata: Metadata
    constants: list[Array]  # in the order of `export`

    def load_into(self, actor: MLPModel) -> None:
        normaliser = actor.obs_normalizer
        layers = [layer for layer in actor.mlp if isinstance(layer, torch.nn.Linear)]
        targets = [normaliser._mean[0], normaliser._std[0]]
        targets += [tensor for layer in layers for tensor in (layer.weight.T, layer.bias)]
        if [tuple(target.shape) for target in targets] != [c.shape for c in self.constants]:
            raise OlafError(f"{self.path}: its network is not one that `olaf train` makes")
        with torch.no_grad():
            for target, constant in zip(targets, self.constants, strict=True):
                target.copy_(torch.tensor(constant))
            normaliser._std -= normaliser.eps
            normaliser._var.copy_(normaliser._std**2)
            normaliser.count.fill_(self.metadata.provenance.steps)


def read_warm_start(path: Path, character: Character, kind: Kind) -> WarmStart:
    metadata = Policy(path, character, kind, any_gait=True).metadata
    graph = onnx.load(path, load_external_data=False).graph
    return WarmStart(path, metadata, [numpy_helper.to_array(t) for t in graph.initializer])
