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
from olaf_training.rsl_internals import linear_layers, normalisation, set_normalisation


@dataclass
class WarmStart:
    path: Path
    metadata: Metadata
    constants: list[Array]  # in the order of `export`

    def load_into(self, actor: MLPModel) -> None:
        weights = [part for layer in linear_layers(actor) for part in (layer.weight.T, layer.bias)]
        shapes = [tuple(tensor.shape) for tensor in (*normalisation(actor), *weights)]
        if shapes != [constant.shape for constant in self.constants]:
            raise OlafError(f"{self.path}: its network is not one that `olaf train` makes")
        mean, divisor, *stored = map(torch.tensor, self.constants)
        with torch.no_grad():
            set_normalisation(actor, mean, divisor, self.metadata.provenance.steps)
            for weight, value in zip(weights, stored, strict=True):
                weight.copy_(value)


def read_warm_start(path: Path, character: Character, kind: Kind) -> WarmStart:
    metadata = Policy(path, character, kind, any_gait=True).metadata
    graph = onnx.load(path, load_external_data=False).graph
    return WarmStart(path, metadata, [numpy_helper.to_array(t) for t in graph.initializer])
