"""The node in a process of its own, on the executor that it really runs on."""

import shutil
import subprocess
import sys

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, PointStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_msgs import msg
from olaf_msgs.action import PlayAnimation
from olaf_ros import qos
from olaf_ros.stamps import header_at, stamp_of

STEP = 20_000_000
NECK = load_character(OLAF).neck.names
TURN = "format: 1\nchannels: {neck_yaw: [[0, 0.5], [0.5, 0.5]]}\nsounds: [{at: 0.1, sound: hum}]"


class Robot:
    """The rest of the graph, as far as the node can tell."""

    def __init__(self, probe, clips):
        self.probe, self.clips, self.stamp, self.epoch = probe, clips, 0, 0
        self.puppet = msg.PuppetInput(presses=7, clip="wave")
        self.commands = probe.listen(msg.PolicyCommand, "policy_command")
        self.poses = probe.listen(msg.ShowPose, "show_pose")
        self.cues = probe.listen(msg.SoundCue, "sound_cues")
        self.states = probe.listen(msg.AnimationState, "animation_state", qos.LATCHED)
        self.status = probe.node.create_publisher(msg.RobotStatus, "status", qos.LATCHED)
        self._client = ActionClient(probe.node, PlayAnimation, "play_animation")
        self.change("configure")
        self.look_at = probe.publisher(PointStamped, "look_at")
        self.speech = probe.publisher(msg.Speech, "speech")
        self._puppet = probe.publisher(msg.PuppetInput, "puppet")
        self._odom = probe.publisher(Odometry, "odom")
        self._body = probe.publisher(msg.ActuatorStates, "body/states")
        probe.until(self._client.server_is_ready)
        self.change("activate")
        self.until(lambda: self.states and self.commands)

    def change(self, label):
        step = Transition(label=label)
        assert self.probe.call(ChangeState, "animation/change_state", transition=step).success

    def tick(self):
        self.puppet.header = before = header_at(self.stamp)
        self._puppet.publish(self.puppet)
        self._odom.publish(Odometry(header=before))
        self.stamp += STEP
        states = msg.ActuatorStates(
            header=header_at(self.stamp), epoch=self.epoch, name=NECK, position=[0.0] * 3
        )

        def answered():
            if not self.poses:  # until the node has found this listener
                self._body.publish(states)
            return self.poses and stamp_of(self.poses[-1].header) == self.stamp

        self._body.publish(states)
        self.probe.until(answered)

    def until(self, condition):
        self.probe.until(lambda: condition() or self.tick())

    def play(self, name, on_feedback=None):
        answer = self._client.send_goal_async(PlayAnimation.Goal(name=name), on_feedback)
        self.probe.until(answer.done)
        return answer.result()

    def start(self, name):
        self.until(lambda: not self.states[-1].playing)
        goal = self.play(name)
        self.until(lambda: self.states[-1].playing == name)
        return goal

    def outcome(self, goal, ticking=True):
        answer = goal.get_result_async()
        (self.until if ticking else self.probe.until)(answer.done)
        result = answer.result().result
        assert result.success == (answer.result().status == GoalStatus.STATUS_SUCCEEDED)
        return answer.result().status, result.reason

    @property
    def neck_yaw(self):
        return self.commands[-1].neck_position[0]


@pytest.fixture
def robot(probe, tmp_path):
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    (folder / "clips/torn.yaml").write_text("format: 1\nchannels: [")
    (folder / "clips/long.yaml").write_text(TURN.replace("[0.5,", "[600,"))
    code = "from olaf_animation.node import main; main()"
    command = [sys.executable, "-c", code, "--ros-args", "-p", f"character:={folder}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Robot(probe, folder / "clips")
        finally:
            process.terminate()
        log = process.communicate()[1]
    assert log.count("clip torn skipped") == 1
    assert "Traceback" not in log and process.returncode == 0, log


def test_goals_end_with_progress_or_a_reason(robot):
    assert "wave" in robot.states[-1].clips and "torn" not in robot.states[-1].clips
    assert "valid: bow, " in robot.outcome(robot.play("jump"))[1]
    assert "torn.yaml: line 2" in robot.outcome(robot.play("torn"))[1]

    (robot.clips / "turn.yaml").write_text(TURN)
    progress = []
    goal = robot.play("turn", lambda message: progress.append(message.feedback.progress))
    assert robot.outcome(goal) == (GoalStatus.STATUS_SUCCEEDED, "")
    assert len(progress) > 10 and progress == sorted(progress)
    assert max(command.neck_position[0] for command in robot.commands) == pytest.approx(0.5)

    first, second = robot.start("long"), robot.play("long")
    assert robot.outcome(first) == (GoalStatus.STATUS_ABORTED, "interrupted by 'long'")
    second.cancel_goal_async()
    assert robot.outcome(second) == (GoalStatus.STATUS_CANCELED, "cancelled")
    robot.until(lambda: robot.neck_yaw == 0)
    assert [cue.name for cue in robot.cues] == ["hum", "hum", "", "hum", ""]

    goal = robot.start("long")
    robot.epoch += 1
    assert robot.outcome(goal)[1] == "the robot was reset"

    goal = robot.start("long")
    robot.status.publish(msg.RobotStatus(mode="fault"))
    assert "'fault'" in robot.outcome(goal, ticking=False)[1]
    assert "'fault'" in robot.outcome(robot.play("wave"), ticking=False)[1]


def test_topics_move_him_and_stopping_the_node_answers_its_goal(robot):
    robot.until(lambda: robot.stamp > 10 * STEP)
    assert {state.playing for state in robot.states} == {""}  # that press was before its time
    robot.puppet.presses, robot.puppet.clip = 8, "long"
    robot.until(lambda: robot.states[-1].playing == "long")
    robot.puppet.presses, robot.puppet.clip = 9, ""
    robot.until(lambda: robot.neck_yaw == 0 and not robot.states[-1].playing)

    robot.puppet.presses, robot.puppet.clip = 10, "long"
    robot.until(lambda: robot.states[-1].playing == "long")
    assert robot.probe.call(Trigger, "cancel_animation").message == "cancelled 'long'"
    robot.until(lambda: robot.neck_yaw == 0 and not robot.states[-1].playing)

    robot.puppet.walk = True
    robot.until(lambda: robot.commands[-1].walk)
    robot.puppet.gaze[0] = float("nan")
    robot.until(lambda: not robot.commands[-1].walk)

    robot.look_at.publish(PointStamped(header=header_at(0, "odom"), point=Point(x=2.0, y=-1.0)))
    robot.until(lambda: robot.neck_yaw < -0.4)
    robot.look_at.publish(PointStamped())
    robot.until(lambda: robot.neck_yaw > -0.01)

    robot.speech.publish(msg.Speech(header=header_at(robot.stamp), openness=[1.0] * 500))
    robot.until(lambda: robot.poses[-1].position[robot.poses[-1].name.index("jaw")] > 0.4)

    (robot.clips / "turn.yaml").write_text(TURN)
    robot.until(lambda: "turn" in robot.states[-1].clips)
    goal = robot.start("long")
    robot.change("deactivate")
    assert robot.outcome(goal, ticking=False)[1] == "the animation node was stopped"
    assert "not active" in robot.outcome(robot.play("wave"), ticking=False)[1]
    robot.change("activate")
    robot.start("long").get_result_async()
    robot.change("shutdown")
