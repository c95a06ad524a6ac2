"""The dialogue of `olaf calibrate`: a pose for the zeros, and a nudge for each direction."""

import math
import sys
from collections.abc import Mapping
from typing import Literal

from olaf_commissioning.encoders import Encoders
from olaf_commissioning.turning import Turning

STILL, STILL_FOR = 0.01, 0.3  # rad and s between two readings of a pose
LEAST_TURN, MOST_TURN = 0.05, 0.6  # rad; more might be a lost turn of the rotor


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def ask(text: str) -> str:
    print(text, end=" ", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        raise EOFError
    return answer.strip().lower()


def take_pose(encoders: Encoders, pose: Mapping[str, float]) -> dict[str, float]:
    """What the actuators read once the builder holds them in this pose."""
    width = max(map(len, pose))
    for joint, position in pose.items():
        say(f"  {joint:{width}}  {math.degrees(position):+z7.1f}°  {position:+z7.3f} rad")
    while True:
        ask("Press Enter when the pose is right and nothing moves.")
        first, second = encoders.angles(), encoders.angles(after=STILL_FOR)
        if not (moving := [each for each in pose if abs(second[each] - first[each]) > STILL]):
            return second
        say(f"Still moving: {', '.join(moving)}.")


def find_direction(
    encoders: Encoders, turning: Turning, joint: str, way: int
) -> Literal[1, -1] | None:
    """None if the builder skips it. `way` is the sign of the turn to ask for."""
    # The first Enter keeps out of the measurement whatever he did to get hold of it.
    while ask(f"Take hold of {joint} and press Enter, or s and Enter to skip it.")[:1] != "s":
        before = encoders.angles()
        ask(f"Turn it about 10° {turning.words(joint, way)}, hold it there, and press Enter.")
        after = encoders.angles()
        turns = {each: after[each] - before[each] for each in after if each in before}
        if not (doubt := _doubt(joint, turns, turning.linked(joint))):
            return 1 if turns[joint] * way > 0 else -1
        say(f"{doubt} Turn it back, and try again.")
    return None


def _doubt(joint: str, turns: Mapping[str, float], linked: set[str]) -> str:
    own = abs(turns[joint])
    others = {each: abs(turn) for each, turn in turns.items() if each not in linked}
    measured = f"The actuator of {joint} turned {math.degrees(own):.0f}°"
    if others and others[most := max(others, key=others.__getitem__)] > max(own / 2, LEAST_TURN):
        return (
            f"{measured}, and that of {most} {math.degrees(others[most]):.0f}°. Move only the one "
            "joint; if you did, their ids are swapped in the wiring file."
        )
    if own < LEAST_TURN:
        return f"{measured}, which is too little. If you did move it, check its id and port."
    return f"{measured}, which is too much to be sure of." if own > MOST_TURN else ""
