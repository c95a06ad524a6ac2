"""The check of the IMU and its mounting, on a robot that sits upright and still."""

import math
from contextlib import closing

import numpy as np

from olaf_bringup.first_day.doctor.finding import Finding
from olaf_bringup.first_day.ports import PortError, open_port
from olaf_core import GRAVITY, TICK, rotations
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_hardware.clock import SECOND, Clock
from olaf_hardware.imu.conditioner import Conditioner
from olaf_hardware.imu.sample import Sample
from olaf_hardware.imu.witmotion import WitMotion
from olaf_hardware.wiring import ImuWiring

LISTEN = 25  # ticks
SEARCH = 8.0  # s in which a new sensor is found and set up, or a topic is discovered
UPRIGHT = math.radians(20)


def check_imu(character: Character, imu: ImuWiring, clock: Clock) -> Finding:
    source = imu.port or imu.topic or ""
    try:
        ticks = _from_port(source, imu.baud, clock) if imu.port else _from_topic(source)
    except PortError as error:
        return Finding("failed", "imu", source, error.problem, error.remedy)
    except OlafError as error:
        return Finding("failed", "imu", source, str(error), "correct `imu` in the wiring file")
    conditioner = Conditioner(imu.rotation)
    readings = [conditioner.tick(samples) for samples in ticks]
    if conditioner.trouble or not (heard := [each for each in readings if each]):
        return Finding("failed", "imu", source, conditioner.trouble, "cycle its power")
    return _judge(character, source, heard[-1])


def _judge(character: Character, source: str, reading: Sample) -> Finding:
    to_torso = character.zero_pose().site(character.file.imu).xmat.reshape(3, 3)
    up = to_torso @ rotations.from_quaternion(np.array(reading.orientation))[2]
    force = to_torso @ np.array(reading.acceleration)
    roll, pitch = np.degrees([math.atan2(up[1], up[2]), math.atan2(-up[0], math.hypot(*up[1:]))])
    detail = f"the torso's roll is {roll:+z.0f}° and its pitch {pitch:+z.0f}°"
    if np.linalg.norm(force - GRAVITY * up) > GRAVITY / 5:
        detail = f"its acceleration of {force.round(1).tolist()} m/s² does not fit its orientation"
        remedy = "keep him still; the sensor must report gravity, upwards and in m/s²"
        return Finding("failed", "imu", source, detail, remedy)
    if up[2] < math.cos(UPRIGHT):
        remedy = "sit him upright; if he is, correct imu.rotation in the wiring file"
        return Finding("failed", "imu", source, detail, remedy)
    return Finding("ok", "imu", source, detail)


def _from_port(path: str, baud: int, clock: Clock) -> list[list[Sample]]:
    """The samples of each tick. Like the driver, it sets up a sensor that needs it."""
    with open_port(path, baud, clock):
        pass
    with closing(WitMotion(path, baud, clock)) as sensor:

        def tick() -> list[Sample]:
            clock.wait(clock.now() + round(TICK * SECOND))
            return sensor.read()

        for _ in range(round(SEARCH / TICK)):
            tick()
            if sensor.ready:
                return [tick() for _ in range(LISTEN)]
        raise PortError(sensor.trouble, "check its power, and that its TX goes to the adapter's RX")


def _from_topic(topic: str) -> list[list[Sample]]:
    """One sample at a time, since only a sensor on a port is on the drivers' clock."""
    # Nothing else here needs ROS, which is slow to load.
    from rclpy.exceptions import InvalidTopicNameException
    from sensor_msgs.msg import Imu

    from olaf_bringup.client import RobotOptions, connect
    from olaf_hardware.imu.node import sample_of
    from olaf_ros import qos

    ticks: list[list[Sample]] = []
    with connect(RobotOptions(), "doctor") as client:
        try:
            client.node.create_subscription(
                Imu, topic, lambda imu: ticks.append([sample_of(imu)]), qos.SENSOR
            )
        except InvalidTopicNameException:
            raise OlafError("it is no topic name") from None
        client.until(lambda: len(ticks) >= LISTEN, SEARCH)
    if len(ticks) < LISTEN:
        remedy = "start the sensor's node on this computer, in this ROS_DOMAIN_ID"
        raise PortError(f"{len(ticks)} messages in {SEARCH:g} s", remedy)
    return ticks
