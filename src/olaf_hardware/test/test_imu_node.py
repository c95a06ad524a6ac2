import math
from itertools import pairwise

import pytest
import yaml
from rclpy.lifecycle import TransitionCallbackReturn
from sensor_msgs.msg import Imu
from std_msgs.msg import String

from olaf_description import OLAF
from olaf_hardware.emulation.rig import Rig
from olaf_hardware.imu.emulator import WitMotionEmulator
from olaf_hardware.imu.node import ImuNode
from olaf_ros import qos
from olaf_ros.stamps import stamp_of


@pytest.fixture
def host(probe, tmp_path):
    nodes = []

    def make(imu, clock=""):
        wiring = yaml.safe_load((OLAF / "wiring.yaml").read_text()) | {"imu": imu}
        (path := tmp_path / "wiring.yaml").write_text(yaml.safe_dump(wiring))
        nodes.append(probe.host(ImuNode, wiring=str(path), clock=clock))
        return nodes[-1]

    yield make
    for node in nodes:
        node.trigger_shutdown()


def start(probe, node):
    readings = probe.listen(Imu, "imu/data")
    troubles = probe.listen(String, "imu/trouble", qos.LATCHED)
    node.trigger_configure()
    probe.until(node._readings.get_subscription_count)
    node.trigger_activate()
    return readings, troubles


def test_a_sensor_is_published_just_before_each_tick_until_it_fails(probe, host):
    device = WitMotionEmulator()
    device.motion = device.motion._replace(gyro=(0.02, 0.0, 1.0))
    with Rig({"imu": device}) as rig, rig.running():
        node = host({"port": rig.ports["imu"], "rotation": [0, 0, math.pi / 2]}, rig.address)
        readings, troubles = start(probe, node)
        probe.until(lambda: len(readings) >= 10)
        stamps = [stamp_of(reading.header) for reading in readings[-5:]]
        assert {b - a for a, b in pairwise(stamps)} == {20_000_000}
        assert stamps[0] % 20_000_000 == 18_000_000
        last = readings[-1]
        assert last.header.frame_id == "imu_link"
        assert last.angular_velocity.y == pytest.approx(0.02, abs=1e-3)
        assert last.linear_acceleration.z == pytest.approx(9.81, abs=0.02)
        assert last.orientation.z == pytest.approx(-math.sqrt(0.5))

        for fault, words in (("freeze", "frozen"), ("zero_quaternion", "zero quaternion")):
            rig.inject("imu", fault)
            began = rig.now()
            probe.until(lambda words=words: words in troubles[-1].data)
            assert rig.ports["imu"] in troubles[-1].data
            healed = rig.now()
            rig.inject("imu", "heal")
            probe.until(lambda healed=healed: stamp_of(readings[-1].header) > healed)
            probe.until(lambda: not troubles[-1].data)
            assert not [r for r in readings if began + 30e6 < stamp_of(r.header) < healed]


@pytest.mark.parametrize("in_order", [True, False])
def test_the_end_of_an_emulated_run_is_no_unplugged_sensor(probe, host, in_order):
    with Rig({"imu": WitMotionEmulator()}) as rig:
        with rig.running():
            node = host({"port": rig.ports["imu"]}, rig.address)
            readings, _ = start(probe, node)
            probe.until(lambda: len(readings) >= 10)
        if in_order:
            rig.server.announce_end()
    ticks, tick = [], node._tick
    node._tick = lambda *given: ticks.append(tick(*given))
    probe.until(lambda: len(ticks) >= 15)
    assert ("unplugged" in node._trouble) != in_order


def test_another_topic_is_relayed_with_its_mounting_and_our_stamps(probe, host):
    node = host({"topic": "other/imu", "rotation": [math.pi, 0, 0]})
    readings, troubles = start(probe, node)
    other, imu = probe.publisher(Imu, "other/imu"), Imu()
    imu.orientation.w, imu.orientation.x, imu.linear_acceleration.z = 0.0, 1.0, -9.81

    def send():
        imu.angular_velocity.z += 1e-3
        other.publish(imu)

    imu.orientation_covariance[0] = -1  # it has no orientation
    probe.until(lambda: send() or (troubles and "no orientation" in troubles[-1].data))
    assert readings == []
    imu.orientation_covariance[0] = 0
    before = probe.node.get_clock().now().nanoseconds
    probe.until(lambda: send() or readings)
    assert readings[0].orientation.w == pytest.approx(1)
    assert readings[0].linear_acceleration.z == pytest.approx(9.81)
    assert abs(stamp_of(readings[0].header) - before) < 150e9


@pytest.mark.parametrize(
    ("imu", "words"),
    [
        ({"topic": "/imu/data"}, "this driver's output"),
        ({"topic": "no good"}, "is no topic name"),
        ({"port": "/nowhere/imu"}, "cannot open /nowhere/imu"),
    ],
)
def test_a_source_that_cannot_work_is_refused_by_name(host, capfd, imu, words):
    assert host(imu).trigger_configure() == TransitionCallbackReturn.FAILURE
    assert words in capfd.readouterr().err
