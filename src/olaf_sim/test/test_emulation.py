"""MuJoCo behind emulated devices, with no driver: the test writes the shafts' control laws."""

from dataclasses import replace

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.rotations import from_euler, from_quaternion
from olaf_description import OLAF
from olaf_hardware.calibration import load_calibration
from olaf_hardware.reference import reference_pose
from olaf_hardware.wiring import ImuWiring, load_wiring
from olaf_sim.emulation.devices import Devices

MOUNTING = (0.3, -0.2, 1.5)


@pytest.fixture(scope="module")
def character():
    return load_character(OLAF)


@pytest.fixture
def devices(character, tmp_path):
    wiring = load_wiring(character)
    imu = ImuWiring(topic="other/imu", rotation=MOUNTING)
    wiring = replace(wiring, imu=imu, file=wiring.file.model_copy(update={"imu": imu}))
    made = Devices(character, wiring, tmp_path, max_rate=200, seed=3)
    with made.rig:
        yield made


def spend(devices, seconds):
    for _ in range(round(seconds * 1e9 / devices.period)):
        devices.step()


def test_he_powers_up_near_the_calibrated_pose_and_stays_there(character, devices, tmp_path):
    wiring = load_wiring(character, tmp_path / "wiring.yaml")
    assert [bus.rate for bus in wiring.buses.values()] == [200, 200, 200, 100]
    assert (wiring.imu.port, wiring.imu.rotation) == (devices.rig.ports["imu"], MOUNTING)
    zeros, reference = load_calibration(wiring).joints, reference_pose(character)
    assert {zero.direction for zero in zeros.values()} == {1, -1}
    assert np.std([zero.angle for zero in zeros.values()]) > 0.2
    devices.robot.push(np.array([0.01, 0, 0]))  # so that the physics runs again
    spend(devices, 2)
    for name in character.body.names:
        zero, shaft = zeros[name], devices.bench.shafts[name]
        assert zero.reference == reference[name]
        assert abs(shaft.position - zero.angle) < 0.1, name


def test_a_drive_turns_its_joint_in_its_own_direction_and_heats_under_load(character, devices):
    bench, at = devices.bench, character.joints.names.index("neck_pitch")
    shaft, (zero, direction) = bench.shafts["neck_pitch"], bench.mounts["neck_pitch"]
    cool = shaft.temperature
    shaft.target, shaft.kp, shaft.kd, shaft.max_torque = zero + direction * 0.5, 40, 2, 0.1
    spend(devices, 0.3)
    assert devices.robot.position[0, at] > 0.9  # too weak to lift the head
    shaft.max_torque = 5
    spend(devices, 1)
    assert devices.robot.position[0, at] == pytest.approx(0.5, abs=0.08)
    assert direction * shaft.torque < -0.5
    assert shaft.temperature > cool + 0.5


def test_he_is_lifted_and_put_down_and_the_imu_reads_in_its_own_axes(devices):
    sensor, seated = devices.rig.cables["imu"].bus, devices.robot.torso().position[0, 2]
    mounting = from_euler(np.array(MOUNTING))
    assert from_quaternion(np.array(sensor.motion.orientation)) == pytest.approx(mounting, abs=0.03)
    assert sensor.motion.acceleration == pytest.approx(9.81 * mounting[2], abs=0.5)
    devices.inject("torso lift 0.3")
    spend(devices, 1.2)
    assert devices.robot.torso().position[0, 2] == pytest.approx(seated + 0.3, abs=0.06)
    assert not devices.robot.physics.feet_down.any()
    devices.inject("torso heal")
    spend(devices, 1.2)
    assert devices.robot.torso().position[0, 2] < 0.3  # on legs that have been dangling
    assert devices.robot.physics.feet_down.any()


def test_faults_reach_their_device_and_mistakes_are_named(devices):
    devices.inject("battery volts 20.5")
    assert {shaft.voltage for shaft in devices.bench.shafts.values()} == {20.5}
    devices.inject("imu silent")
    assert devices.rig.cables["imu"].advance(devices.rig.now()) == []
    for text, message in {
        "": "is not TARGET FAULT",
        "neck drop many": "is not TARGET FAULT",
        "neck drop 1 2": "is not TARGET FAULT",
        "nek drop 1": "did you mean 'neck'",
        "jaw melt": "unknown fault 'melt'",
        "jaw corrupt 0.5": "a fault of its whole bus, show",
        "left_knee error 99": "from 1 to 7",
        "all silent": "valid: corrupt, delay, drop, heal",
        "all corrupt nan": "from 0 to 1",
        "battery volts": "above 0",
        "torso lift inf": "up to 2",
        "torso shake": "valid: lift, heal",
    }.items():
        with pytest.raises(OlafError, match=message):
            devices.inject(text)
