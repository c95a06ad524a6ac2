"""Recording the scripted operator on a robot with no physics, far faster than real time."""

import cmath

import numpy as np

from olaf_autonomy.frames import FRAME, VELOCITY, to_velocity
from olaf_autonomy.guard import Guard
from olaf_autonomy.people import People, Whereabouts
from olaf_autonomy.recordings import Recording, Tape
from olaf_autonomy.scripted import ScriptedOperator
from olaf_core import Array
from olaf_core.rotations import from_euler
from olaf_sim.visitors import Visitors

_TAKE = 1200  # frames with the same operator, robot and visitors
_TRACKER_NOISE = 0.02  # m


def record_script(mood: str, minutes: float, ranges: Array, seed: int) -> Recording:
    """`ranges` are the character's lowest and highest velocities."""
    tape, frames = Tape(scripted=True), max(round(minutes * 60 / FRAME), 1)
    random = np.random.default_rng([seed, *mood.encode()])
    while len(tape) < frames:
        _record_take(tape, min(_TAKE, frames - len(tape)), mood, ranges, random)
        tape.cut()
    return tape.recording()


def _record_take(
    tape: Tape, frames: int, mood: str, ranges: Array, random: np.random.Generator
) -> None:
    operator, guard, people = ScriptedOperator(mood, random), Guard(ranges), People()
    visitors = Visitors(random.choice([1, 1, 2, 3]), int(random.integers(2**32)))
    # The robot follows its command late, and not quite in full.
    lag, gain = random.uniform(0.25, 0.6), random.uniform(0.8, 1.05)
    place, heading, velocity = 0j, random.uniform(-np.pi, np.pi), np.zeros(3)
    for frame in range(frames):
        visitors.step(FRAME, place)
        me = Whereabouts(np.array([place.real, place.imag, 0]), from_euler(np.r_[0, 0, heading]))
        heads, facing = visitors.heads()
        people.hear(frame * FRAME, random.normal(heads, _TRACKER_NOISE), facing, "odom", me)
        person = people.attended(me)
        action = operator.act(person)
        tape.add(person, action)
        wanted = to_velocity(action.sticks[VELOCITY], ranges) if action.walk else None
        command, _ = guard.step(FRAME, wanted, people.around(me), me.relative(np.zeros(2)))
        velocity += (gain * command - velocity) * FRAME / lag
        place += complex(*velocity[:2]) * cmath.rect(FRAME, heading)
        heading += velocity[2] * FRAME
