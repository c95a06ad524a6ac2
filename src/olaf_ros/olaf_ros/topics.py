"""Who may send on each of the robot's topics. Any other topic has one sender at a time."""

from collections.abc import Callable
from typing import Any

from olaf_ros.senders import WHOLE, Rule

_COMMAND = Rule(hold=0.75, occasional=True)  # for as long as a command lasts

# The inputs that other programs send on, with whatever reliability they like.
PUBLIC = {
    "cmd_vel": _COMMAND,
    "cmd_vel_stamped": _COMMAND,
    "cmd_gaze": _COMMAND,
    "joy": _COMMAND,
    "look_at": _COMMAND,
    "show/override": _COMMAND,
    "robot_joint_commands": _COMMAND,
    "battery_state": Rule(hold=3.0, occasional=True),  # a successor is heard before he rests
    **dict.fromkeys(("goal_pose", "goal_path", "gait"), Rule(hold=0.0, occasional=True)),
    "sim/push": Rule(hold=0.0, occasional=True),
    "sim/move_visitor": Rule(hold=0.0, occasional=True),
    "autonomy/mood": Rule(hold=0.0, occasional=True),
    "people": _COMMAND,
}
RULES = PUBLIC | {
    "drivers": Rule(shared=True),
    "show/states": Rule(shared=True),
    "joint_states": Rule(shared=True),
    "speech": Rule(hold=0.0, occasional=True),
    "sound_cues": Rule(hold=0.0, occasional=True),
}

# Topics that feed the same input as another, so that their senders take turns with its.
SAME_INPUT = {"cmd_vel_stamped": "cmd_vel"}

# Each has one publishing node in a robot. A second is a player's, or another robot's.
EXCLUSIVE = (
    *("body/states", "imu/data", "puppet", "policy_command", "show_pose", "body/targets"),
    *("show/targets", "odom", "policy_state", "permit", "status"),
)


def _moves(twist: Any) -> frozenset[str]:
    return WHOLE if twist.linear.x or twist.linear.y or twist.angular.z else frozenset()


# The names that a message speaks for, where that is not the whole topic. A zero command speaks
# for nothing, so that an idle sender does not shut out the others.
CLAIMS: dict[str, Callable[[Any], frozenset[str]]] = {
    "cmd_vel": _moves,
    "cmd_vel_stamped": lambda stamped: _moves(stamped.twist),
    "cmd_gaze": lambda gaze: WHOLE if any(gaze) else frozenset(),
    "drivers": lambda status: frozenset({status.name}),
    "show/states": lambda states: frozenset(states.name),
    "joint_states": lambda joints: frozenset(joints.name),
}
