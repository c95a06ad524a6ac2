"""Reading the IMU that a wiring file names, while no driver runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from olaf_commissioning.ports import PortError, open_port
from olaf_core import TICK
from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.imu.sample import Sample
from olaf_hardware.imu.witmotion import WitMotion
from olaf_hardware.wiring import ImuWiring

SEARCH = 8.0  # s in which a new sensor is found and set up, or a topic is discovered

# Waits about a tick. Returns the samples since the last call, and the seconds since then.
Read = Callable[[], tuple[list[Sample], float]]


class NotSetUp(OlafError):
    """A WitMotion sensor answers, but does not yet send what the driver needs."""


def open_imu(imu: ImuWiring, clock: Clock, read_only: bool) -> AbstractContextManager[Read]:
    """Unless `read_only`, a new WitMotion sensor is set up, as by the driver."""
    if imu.port:
        return _from_port(imu.port, imu.baud, clock, read_only)
    return _from_topic(imu.topic or "")


@contextmanager
def _from_port(path: str, baud: int, clock: Clock, read_only: bool) -> Iterator[Read]:
    with open_port(path, baud, clock):  # for its remedies
        pass
    with closing(WitMotion(path, baud, clock, read_only)) as sensor:
        last = clock.now()

        def read() -> tuple[list[Sample], float]:
            nonlocal last
            clock.wait(last + round(TICK * SECOND))
            before, last = last, clock.now()
            return sensor.read(), (last - before) / SECOND

        for _ in range(round(SEARCH / TICK)):
            read()
            if sensor.ready:
                yield read
                return
            if read_only and sensor.needs_set_up:
                raise NotSetUp(sensor.trouble)
        raise PortError(sensor.trouble, "check its power, and that its TX goes to the adapter's RX")


@contextmanager
def _from_topic(topic: str) -> Iterator[Read]:
    """In real time, since only a sensor on a port is on the drivers' clock."""
    # Nothing else here needs ROS, which is slow to load.
    from rclpy.exceptions import InvalidTopicNameException
    from sensor_msgs.msg import Imu

    from olaf_hardware.imu.node import sample_of
    from olaf_ros import qos
    from olaf_ros.client import RobotOptions, connect

    waiting: list[Sample] = []
    with connect(RobotOptions(), "imu_check") as client:
        try:
            client.node.create_subscription(
                Imu, topic, lambda imu: waiting.append(sample_of(imu)), qos.SENSOR
            )
        except InvalidTopicNameException:
            raise OlafError(f"'{topic}' is no topic name") from None
        if not client.until(lambda: waiting, SEARCH):
            remedy = "start the sensor's node on this computer, in this ROS_DOMAIN_ID"
            raise PortError(f"no message on {topic} in {SEARCH:g} s", remedy)
        last = time.monotonic()

        def read() -> tuple[list[Sample], float]:
            nonlocal last
            client.until(lambda: waiting and time.monotonic() >= last + TICK, 10 * TICK)
            before, last, samples = last, time.monotonic(), waiting.copy()
            waiting.clear()
            return samples, last - before

        yield read
