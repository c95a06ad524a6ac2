"""The gamepad on the simulated robot, and `olaf teleop` on a pseudo-terminal."""

import os
import pty
import select
import signal
import subprocess
import sys
import termios
from itertools import count

from geometry_msgs.msg import Twist, Vector3
from rclpy.action import ActionServer
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from olaf_animation.engine import Engine
from olaf_cli.main import main
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_msgs.action import PlayAnimation
from olaf_msgs.msg import AnimationState
from olaf_policy.reference import Motions
from olaf_ros import qos
from olaf_sim.closed_loop import ticks
from olaf_teleop.teleop import Teleop
from olaf_training.trials.trial import Series

RB = 10


def test_he_keeps_his_balance_when_the_pad_goes_silent_at_full_stick():
    character = load_character(OLAF)
    teleop = Teleop(character)
    engine, trial, clock = Engine(character), Series(Motions(character)).trial(1), count(0, TICK)

    def spend(seconds, stick=None, *down):
        """With no stick, no message comes."""
        for _, now in zip(ticks(seconds), clock, strict=False):
            if stick is not None:
                teleop.hear_joy([0, stick, 0, 0, 0, 0], [button in down for button in range(15)])
            performance = engine.step(now, teleop.step(now))
            trial.command, trial.show = performance.command, performance.show
            trial.step()

    for down in ((), (RB,), ()):
        spend(0.1, 0, *down)
    spend(2.0, 1, RB)
    assert trial.robot.torso().position[0, 0] > 0.25
    spend(0.44)
    assert not trial.command.walk[0] and not trial.command.velocity.any()
    spend(2.5, 1, RB)
    assert not trial.controller.walking[0] and not trial.fell[0]


def test_the_keyboard_drives_and_leaves_the_terminal_as_it_was(make_probe):
    probe, screen, stops = make_probe("/keys"), bytearray(), []
    twists, gazes = probe.listen(Twist, "cmd_vel"), probe.listen(Vector3, "cmd_gaze")
    probe.listen(Joy, "joy")
    probe.node.create_service(Trigger, "estop", lambda _, reply: stops.append(1) or reply)
    state = probe.node.create_publisher(AnimationState, "animation_state", qos.LATCHED)
    state.publish(AnimationState(clips=["nap", "wave"]))

    def refuse(goal):
        goal.abort()
        return PlayAnimation.Result(reason=f"too tired to {goal.request.name}")

    def shows(text):
        if select.select([keys], [], [], 0)[0]:
            screen.extend(os.read(keys, 4096))
        assert command.poll() is None, screen.decode()
        return text in screen

    def presses(key):
        return os.write(keys, key)

    server = ActionServer(probe.node, PlayAnimation, "play_animation", refuse)
    keys, terminal = pty.openpty()
    settings = termios.tcgetattr(terminal)
    arguments = [sys.executable, "-m", "olaf_cli", "teleop", "--namespace", "keys"]
    command = subprocess.Popen([*arguments, "--wait", "150"], stdin=terminal, stderr=terminal)
    try:
        probe.until(lambda: shows(b"1 wave  2 nap"))
        probe.until(lambda: presses(b"2") and shows(b"nap: too tired to nap"))
        presses(b"\x1b[D\x7f")
        probe.until(lambda: gazes and stops)
        probe.until(lambda: presses(b"W") and twists)
        assert (gazes[0].x, twists[0].linear.x) == (0.25, 0.4)
        command.send_signal(signal.SIGINT)
        probe.until(lambda: twists[-1] == Twist() and gazes[-1] == Vector3())
        assert command.wait() == 0 and termios.tcgetattr(terminal) == settings
    finally:
        command.kill()
        server.destroy()
        os.close(keys)
        os.close(terminal)


def test_the_keyboard_needs_a_terminal(capsys):
    assert main(["teleop", "keyboard"]) == 2
    assert "needs a terminal" in capsys.readouterr().err
