import numpy as np
import pytest

from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_show.sweep import JawSweep

SHOW = load_character(OLAF).show
JAW = SHOW.names.index("jaw")


def load(angle):
    return 1.3 + 0.8 * angle - 1.1 * np.cos(angle)


def run(stop=np.inf, every=1, late=1):
    """A servo with no inertia and 0.1 N·m of friction, read every so many ticks."""
    sweep, angle, speed = JawSweep(SHOW, JAW, cycles=1), 0.3, 0.0
    torque, targets = load(angle), [angle + load(angle) / SHOW.kp[JAW]] * late
    while not sweep.done:
        read = len(targets) % every == 0
        targets.append(
            sweep.step(len(targets) * TICK, angle, speed, torque) if read else targets[-1]
        )
        excess = SHOW.kp[JAW] * (targets[-late] - angle) - load(angle)
        speed = (excess - np.clip(excess, -0.1, 0.1)) / SHOW.kd[JAW] * (angle < stop)
        angle += speed * TICK
        torque = load(angle) + np.clip(excess, -0.1, 0.1)
    return sweep.fit()


@pytest.mark.parametrize("link", [{}, {"every": 4}, {"late": 8}])
def test_it_finds_the_load_apart_from_the_friction_even_over_a_poor_link(link):
    feedforward, figures = run(**link)
    angles = np.linspace(0, 0.55, 12)
    np.testing.assert_allclose(feedforward.torque(angles), load(angles), atol=0.04)
    assert figures["friction"] == pytest.approx(0.1, abs=0.02)


def test_a_blocked_jaw_ends_the_sweep():
    with pytest.raises(OlafError, match=r"jaw stuck at 0\.35 rad"):
        run(stop=0.35)


def test_readings_too_far_apart_are_not_fitted():
    with pytest.raises(OlafError, match="do not cover"):
        run(every=60)
