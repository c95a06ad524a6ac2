"""The actor as an ONNX file that carries its contract."""

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from rsl_rl.models import MLPModel

from olaf_core import Array
from olaf_policy.contract import METADATA_KEY, Contract, Metadata, Provenance
from olaf_training.plan import Training
from olaf_training.rsl_internals import normalisation

_OPSET, _IR_VERSION = 17, 8  # old enough for the ONNX Runtime of any robot computer
_ACTIVATIONS = {torch.nn.ELU: "Elu", torch.nn.ReLU: "Relu"}


def export(
    actor: MLPModel, contract: Contract, provenance: Provenance, training: Training, sample: Array
) -> bytes:
    """`sample` is one observation. PyTorch's answer to it is stored, and checked at every load.

    The graph is written directly: that takes milliseconds, so every checkpoint can have one.
    """
    mean, divisor = normalisation(actor)
    steps = [("Sub", [mean]), ("Div", [divisor])]
    for layer in actor.mlp:
        if isinstance(layer, torch.nn.Linear):
            steps.append(("Gemm", [layer.weight.T, layer.bias]))
        else:
            steps.append((_ACTIVATIONS[type(layer)], []))
    values = ["observation", *(f"value_{i}" for i in range(1, len(steps))), "action"]
    nodes, constants = [], []
    for i, (operation, tensors) in enumerate(steps):
        names = [f"constant_{i}_{j}" for j in range(len(tensors))]
        for name, tensor in zip(names, tensors, strict=True):
            constants.append(numpy_helper.from_array(tensor.numpy(force=True), name))
        nodes.append(helper.make_node(operation, [values[i], *names], [values[i + 1]]))
    with torch.no_grad():
        answer = actor.as_onnx().cpu()(torch.from_numpy(sample[None]))[0]
    inputs = [helper.make_tensor_value_info("observation", TensorProto.FLOAT, ["n", len(sample)])]
    outputs = [helper.make_tensor_value_info("action", TensorProto.FLOAT, ["n", len(answer)])]
    model = helper.make_model(
        helper.make_graph(nodes, contract.kind, inputs, outputs, constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    metadata = Metadata(
        format=Metadata.FORMAT,
        contract=contract,
        provenance=provenance,
        training=training.model_dump(mode="json"),
        sample_input=sample.tolist(),
        sample_output=tuple(answer.tolist()),
    )
    helper.set_model_props(model, {METADATA_KEY: metadata.model_dump_json()})
    onnx.checker.check_model(model)
    return model.SerializeToString()
