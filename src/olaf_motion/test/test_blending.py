import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion import phase
from olaf_motion.blending import sample_weights
from olaf_motion.style import Style, load_style

STYLE = load_style(load_character(OLAF))


def test_each_sample_is_reproduced_at_its_own_velocity():
    velocities = np.array([sample.velocity for sample in STYLE.samples.values()])
    np.testing.assert_allclose(sample_weights(STYLE, velocities), np.eye(len(velocities)))


def test_weights_are_convex_and_continuous():
    velocities = np.random.default_rng(0).uniform(-1, 1, (2000, 3)) * [0.5, 0.2, 1]
    weights = sample_weights(STYLE, velocities)
    assert weights.min() >= 0
    np.testing.assert_allclose(weights.sum(1), 1)
    assert np.abs(sample_weights(STYLE, velocities + 1e-4) - weights).max() < 0.01


def test_any_timing_meets_its_events_at_the_shared_phases():
    limping = np.array([[0.05, 0.2, 0.15, 0.4]])
    reached = [phase.advance(np.zeros(1), limping, t)[0] for t in (0.05, 0.25, 0.4, 0.85)]
    assert reached == pytest.approx([0.1, 0.5, 0.6, 0.1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"velocity": [0.1, 0.1, 0]}, "only one component"),
        ({"velocity": [0.1, 0, 0]}, "one must walk in place"),
        ({"events": {"left_off": 0.3, "left_on": 0.2, "right_off": 0.4, "right_on": 0.6}}, "rise"),
        ({"swing_height": [-0.01]}, "swing_height"),
        ({"toe_of": 0.1}, "did you mean 'toe_off'"),
    ],
)
def test_a_mistake_in_a_sample_is_named(change, message):
    data = STYLE.model_dump()
    data["samples"]["in_place"] |= change
    with pytest.raises(OlafError, match=message):
        validate(data, Style, "gait")
