"""From a builder's URDF to a robot that stands on emulated Feetech servos, with no edit by hand."""

import numpy as np
import pytest

from olaf_cli import main as cli
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.signals import Command, Measurement
from olaf_hardware.bus_loop import BusLoop
from olaf_hardware.bus_messages import Follow
from olaf_hardware.bus_spec import bus_spec
from olaf_hardware.conformance.trial import MemoryPort
from olaf_hardware.protocol import Motor
from olaf_hardware.wiring import load_wiring
from olaf_import.bipeds import Biped
from olaf_motion.standing import neutral_pose
from olaf_policy.contract import METADATA_KEY, Metadata, Provenance, contract_for
from olaf_policy.controller import Controller
from olaf_sim.emulation.devices import Devices
from olaf_sim.robot import SimulatedRobot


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


class Stage:
    """Controller, bus loop, bytes, servos and physics in one process, to spare the cost of ROS."""

    def __init__(self, character, devices):
        self.robot, wired = devices.robot, devices.bench.wiring.bus("body")
        spec = bus_spec(character, wired, devices.bench.calibration)
        self._port = MemoryPort(devices.rig.cables["body"].bus, wired.baud, devices.step)
        motors = [Motor(axis.id, axis.model, axis.max_torque, axis.kd) for axis in spec.axes]
        bus = wired.protocol.open_bus(self._port, motors)
        self._loop = BusLoop(spec, bus, wired.protocol.sector, self._port)
        self.controller, self.command = Controller(character), Command.still(character, 1)

    @property
    def height(self):
        return self.robot.torso().position[0, 2]

    def run(self, seconds, drive=True, **permit):
        port, loop, imu = self._port, self._loop, self.robot.imu
        for _ in range(round(seconds / TICK)):
            for _ in range(2):
                start = port.now()
                loop.cycle(start)
                port.wait(start + 10_000_000)
            report = loop.report(port.now())
            assert not report.fault
            joints = np.array([state[1:5] for state in report.actuators]).T[:, None]
            measured = Measurement(*joints, imu.orientation, imu.gyro, imu.acceleration)
            targets = self.controller.step(measured, self.command, drive=drive, **permit)
            if drive:
                fields = {name: row[0].tolist() for name, row in vars(targets).items()}
                loop.obey(Follow(True, since=port.now(), **fields), port.now())


@pytest.mark.slow
def test_he_stands_up_from_his_stand_and_rests_on_it(tmp_path, capsys):
    folder = Biped(leg=0.2, ankle=("pitch",)).character(tmp_path / "biped")
    character = load_character(folder)
    with pytest.raises(OlafError, match="write one with `olaf wire"):
        load_wiring(character)
    ids = ("--ids", "20-24, 14-10;30,31")
    assert cli.main(["wire", "--character", str(folder), "--protocol", "feetech", *ids]) == 0
    assert "over a stand" in capsys.readouterr().err
    wiring = load_wiring(character)
    assert [each.id for each in wiring.bus("body").actuators][4:7] == [24, 14, 13]
    write_idle_policies(folder)

    devices = Devices(character, wiring, tmp_path)
    with devices.rig:
        stage = Stage(character, devices)
        resting = stage.height
        stage.run(0.4, drive=False)
        for _ in range(45):
            if not stage.controller.armed.all():
                stage.run(0.2, arm=True)
        assert stage.controller.armed.all(), stage.controller.stand_up.unready
        stage.robot.offer_stand(False)
        stage.run(0.4)
        assert stage.height == pytest.approx(character.standing_height, abs=0.01)

        stage.robot.offer_stand(True)
        stage.run(5.2, rest=True)
        assert stage.height == pytest.approx(resting, abs=0.003)
        torso = stage.robot.torso()
        assert torso.rotation[0, 2, 2] > 0.99
        assert stage.robot.stand.wrench(torso)[2] > 0.3 * 9.81 * character.mass


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """With arms of a few grams, and joints that are named as in CAD."""
    model = tmp_path_factory.mktemp("small") / "small.urdf"
    model.write_text(Biped(leg=0.15, arm=1).urdf().replace("left_arm_0_pitch", "Revolute 3"))
    assert cli.main(["import", str(model), "--out", str(model.with_suffix(""))]) == 0
    return load_character(model.with_suffix(""))


def test_the_noise_of_a_small_drive_s_torque_is_small_too(small):
    robot = SimulatedRobot(small)
    robot.reset(neutral_pose(small))
    noise = np.std([robot.measure().torque[0] for _ in range(50)], axis=0)
    assert (noise < 0.1 * small.joints.max_torque).all()


def test_a_fault_reaches_a_joint_with_a_space_in_its_name(small, tmp_path):
    assert cli.main(["wire", "--character", str(small.folder), "--protocol", "feetech"]) == 0
    devices = Devices(small, load_wiring(small), tmp_path)
    with devices.rig, pytest.raises(OlafError, match="unknown fault 'melt'"):
        devices.inject("Revolute 3 melt")
