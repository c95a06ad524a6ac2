"""Entries made by rclpy's own serialiser, and files of them."""

import pytest
from rclpy.serialization import serialize_message

from olaf_msgs.msg import ActuatorStates, JointTargets, Permit, RobotStatus
from olaf_recording.bag import Bag
from olaf_recording.topics import ALWAYS, Entry
from olaf_ros.stamps import header_at


class Make:
    RUN = {"format": "1", "namespace": "/"}  # noqa: RUF012

    def __init__(self, folder):
        self._folder = folder

    def entry(self, topic, kind, seconds, **fields):
        stamp = round(seconds * 1e9)
        data = serialize_message(kind(header=header_at(stamp), **fields))
        return Entry(10**18 + stamp, 10**18 + stamp, topic, 0, data)

    def states(self, seconds, name=("hip", "knee"), epoch=0, **given):
        zeros = dict.fromkeys(("position", "velocity", "effort", "temperature"), [0.0] * len(name))
        fields = zeros | given | {"name": name, "epoch": epoch}
        return self.entry("body/states", ActuatorStates, seconds, **fields)

    def targets(self, seconds, position, kp=(1.0, 1.0)):
        fields = {"name": ["knee", "hip"], "position": position, "kp": kp, "kd": kp}
        return self.entry("body/targets", JointTargets, seconds, **fields)

    def status(self, seconds, mode, reason=""):
        return self.entry("status", RobotStatus, seconds, mode=mode, reason=reason)

    def permit(self, seconds):
        return self.entry("permit", Permit, seconds)

    def file(self, *chunks, run=RUN):
        path = self._folder / "run.mcap"
        with path.open("wb") as file:
            bag = Bag(file, ALWAYS, run)
            for chunk in chunks:
                bag.add(chunk)
                bag.flush()
            bag.finish()
        return path


@pytest.fixture
def make(tmp_path):
    return Make(tmp_path)
