from types import SimpleNamespace

import numpy as np
import pytest

from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.signals import Command, TorsoState
from olaf_description import OLAF
from olaf_policy.reference import Motions, Reference


@pytest.fixture(scope="module")
def motions():
    return Motions(load_character(OLAF))


def run(reference, command, seconds, speed=0.0):
    """With a torso that stays at the origin. Returns each tick's mode, contacts and joints."""
    velocity = np.array([[speed, 0, 0]])
    torso = TorsoState(np.zeros((1, 3)), np.eye(3)[None], velocity, np.zeros((1, 3)))
    rows = []
    for _ in range(round(seconds / TICK)):
        reference.update(command, SimpleNamespace(state=torso, feet=np.zeros((1, 3))))
        rows.append((reference.walking[0], reference.contact[0], reference.pose.joints[0]))
    return [np.array(column) for column in zip(*rows, strict=True)]


def asking(motions, velocity=None):
    command = Command.still(motions.character)
    if velocity:
        command.walk[:], command.velocity[:] = True, velocity
    return command


@pytest.mark.parametrize(
    ("velocity", "foot"), [((0.2, 0, 0.5), 0), ((0.2, 0.1, -0.5), 1), ((0, -0.1, 0), 1)]
)
def test_the_first_step_is_on_the_side_of_the_turn(motions, velocity, foot):
    _, contact, _ = run(Reference(motions), asking(motions, velocity), 0.5)
    assert np.argwhere(~contact)[0, 1] == foot


@pytest.mark.parametrize("seconds", [0.1, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5])
def test_he_stops_in_double_support_without_a_jump(motions, seconds):
    reference = Reference(motions)
    run(reference, asking(motions, (0.4, 0, 0)), seconds)
    walking, contact, joints = run(reference, asking(motions), 1.5)
    last = np.flatnonzero(walking)[-1]
    assert not walking[-1]
    assert contact[last:].all()
    assert np.abs(joints[last + 1] - joints[last]).max() < 0.12


def test_he_keeps_stepping_while_he_is_catching_himself(motions):
    reference = Reference(motions)
    run(reference, asking(motions, (0.1, 0, 0)), 1)
    assert run(reference, asking(motions), 2, speed=0.6)[0].all()


@pytest.mark.parametrize(("speed", "stops"), [(0.4, True), (0.6, False)])
def test_a_lively_gait_s_own_sway_does_not_keep_him_walking(motions, speed, stops):
    reference = Reference(Motions(motions.character.with_gait("bouncy")))
    run(reference, asking(motions, (0.1, 0, 0)), 1)
    assert run(reference, asking(motions), 2, speed=speed)[0][-1] != stops


def test_he_straightens_up_before_he_walks(motions):
    reference, command = Reference(motions), asking(motions)
    command.torso[:] = 0.15, 0, 0, -0.03
    run(reference, command, 1.5)
    command.walk[:] = True
    walking, _, joints = run(reference, command, 1.5)
    assert not walking[:10].any()
    assert walking[-1]
    assert np.abs(np.diff(joints, axis=0)).max() < 0.2


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30, 1e30])
def test_wild_commands_give_a_bounded_reference(motions, value):
    reference, command = Reference(motions), asking(motions, (value,) * 3)
    command.neck[:] = command.torso[:] = value
    _, _, joints = run(reference, command, 2)
    body = motions.character.body
    assert ((joints > body.lower) & (joints < body.upper)).all()
    assert np.abs(reference.path).max() <= 0.4 + 1e-9
