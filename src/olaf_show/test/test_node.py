import math

import numpy as np
import pytest
from std_srvs.srv import Trigger

from olaf_msgs.msg import JointTargets, ShowPose
from olaf_ros.stamps import SECOND, header_at, stamp_of
from olaf_show.node import ShowNode


class Animation:
    def __init__(self, probe, folder):
        self.probe, self.node = probe, probe.host(ShowNode, character=str(folder))
        self.node.trigger_configure()
        self.node.trigger_activate()
        self.names = self.node.character.show.names[::-1]
        self.answers = probe.listen(JointTargets, "show/targets")
        self.poses = probe.publisher(ShowPose, "show_pose")
        self.overrides = probe.publisher(JointTargets, "show/override")
        self.stamp = 0

    def ask(self, after=1, **angles):
        self.stamp += after
        position = [angles.get(name, 0.0) for name in self.names]
        self.poses.publish(
            ShowPose(header=header_at(self.stamp), name=self.names, position=position)
        )
        self.probe.until(lambda: self.answers and stamp_of(self.answers[-1].header) == self.stamp)
        return dict(zip(self.answers[-1].name, self.answers[-1].position, strict=True))

    def override(self, **angles):
        gains, position = [1.0] * len(angles), list(angles.values())
        header = header_at(self.stamp)
        self.overrides.publish(
            JointTargets(header=header, name=list(angles), position=position, kp=gains, kd=gains)
        )


@pytest.fixture
def animation(probe, folder):
    return Animation(probe, folder)


def test_each_usable_pose_is_answered_with_its_stamp(animation):
    names = animation.names
    animation.poses.publish(ShowPose(name=names, position=[math.nan] * len(names)))
    animation.poses.publish(ShowPose(name=names[1:], position=[0.0] * (len(names) - 1)))
    targets = animation.ask(eyebrow=0.2, eyelid=1.0)
    assert len(animation.answers) == 1
    assert targets["eyebrow"] == 0.2
    assert targets["eyelid"] == pytest.approx(1.1, abs=0.02)


def test_an_override_takes_only_its_actuators_until_it_is_withdrawn_or_silent(animation, probe):
    animation.override(jaw=0.5)
    probe.until(lambda: animation.ask()["jaw"] == 0.5)
    animation.override(jaw=math.inf)
    animation.override(beak=0.1)
    assert animation.ask(eyebrow=0.2)["eyebrow"] == 0.2
    assert animation.ask(after=SECOND // 4)["jaw"] == 0.5
    assert animation.ask(after=SECOND // 4)["jaw"] < 0.1
    animation.override(jaw=0.4)
    probe.until(lambda: animation.ask()["jaw"] == 0.4)
    animation.override()
    probe.until(lambda: animation.ask()["jaw"] < 0.1)
    assert np.isfinite([answer.position for answer in animation.answers]).all()


def test_a_broken_calibration_is_refused_and_the_old_one_kept(animation, probe, folder):
    before = animation.ask()["jaw"]
    (folder / "jaw_calibration.yaml").write_text("format: 1")
    reply = probe.call(Trigger, "show/reload_jaw")
    assert not reply.success and "joint: is missing" in reply.message
    assert animation.ask()["jaw"] == before > 0
