"""From a builder's URDF to a robot that stands on emulated Feetech servos, with no edit by hand."""

import numpy as np
import pytest

from olaf_bringup import cli
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_hardware.wiring import load_wiring
from olaf_import.bipeds import Biped
from olaf_policy.contract import METADATA_KEY, Metadata, Provenance, contract_for
from olaf_sim.emulation.devices import Devices

pytestmark = pytest.mark.long


def write_idle_policies(folder):
    """Training takes minutes. These always answer zero, which holds the reference pose."""
    onnx = pytest.importorskip("onnx")
    helper, character = onnx.helper, load_character(folder)
    (folder / "policies").mkdir(exist_ok=True)
    for kind in ("stand", "walk"):
        contract = contract_for(character, kind)
        shape = sum(size for _, size in contract.observation), len(contract.joints)
        ends = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["n", size])]
            for name, size in zip(("observation", "action"), shape, strict=True)
        ]
        weights = onnx.numpy_helper.from_array(np.zeros(shape, np.float32), "weights")
        product = helper.make_node("MatMul", ["observation", "weights"], ["action"])
        graph = helper.make_graph([product], kind, *ends, [weights])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        metadata = Metadata(
            format=1,
            contract=contract,
            provenance=Provenance(commands=(), seed=0, minutes=0, steps=0),
            sample_input=(0,) * shape[0],
            sample_output=(0,) * shape[1],
        )
        helper.set_model_props(model, {METADATA_KEY: metadata.model_dump_json()})
        onnx.save(model, folder / "policies" / f"{kind}.onnx")


def tilt(robot):
    q = robot.truths[-1].pose.pose.orientation
    return 2 * np.arcsin(np.hypot(q.x, q.y))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = Biped(leg=0.2, ankle=("pitch",)).character(tmp_path_factory.mktemp("own") / "biped")
    with pytest.raises(OlafError, match="write one with `olaf wire"):
        load_wiring(load_character(made))
    ids = ("--ids", "20-24, 14-10;30,31")
    assert cli.main(["wire", "--character", str(made), "--protocol", "feetech", *ids]) == 0
    return made


def test_he_stands_up_from_his_stand(folder, simulate, operate):
    write_idle_policies(folder)
    with simulate("--emulate", "--lockstep", "--character", str(folder), command="robot") as run:
        robot = operate(run)
        resting = robot.position.z
        assert robot.reaches(lambda: robot.call("arm").success, 5), robot.call("arm").message
        assert robot.becomes("standing", within=8), robot.status
        assert robot.position.z > resting + 0.01 and tilt(robot) < 0.15
        robot.call("estop")  # quicker than a rest
    assert "there is a stand under him" in run.log


def test_with_no_power_only_the_stand_keeps_him_up(folder, tmp_path):
    character = load_character(folder)
    wiring = load_wiring(character)
    assert [each.id for each in wiring.bus("body").actuators][4:7] == [24, 14, 13]
    devices = Devices(character, wiring, tmp_path)
    with devices.rig:
        robot = devices.robot

        def height_after(seconds):
            for _ in range(round(seconds * 1e9 / devices.period)):
                devices.step()
            return robot.torso().position[0, 2]

        resting = height_after(0)
        devices.inject("torso lift 0.02")
        height_after(0.3)
        robot.offer_stand(False)
        robot.offer_stand(True)
        devices.inject("torso heal")
        height_after(0.5)
        robot.push(np.array([0.4, 0, 0]))
        assert height_after(0.7) == pytest.approx(resting, abs=0.003)
        robot.offer_stand(False)
        robot.push(np.array([0.4, 0, 0]))
        assert height_after(1.0) < resting - 0.02
