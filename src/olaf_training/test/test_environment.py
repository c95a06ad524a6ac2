import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_policy.observation import layout
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_training.barrier import excess
from olaf_training.environment import Environment
from olaf_training.hand_overs import collect_hand_overs
from olaf_training.heat import Heat
from olaf_training.rewards import TERMS, weights_for

CHARACTER = load_character(OLAF)


@pytest.fixture(scope="module")
def motions():
    return Motions(CHARACTER)


def mean_figures(motions, kind, policy, seed=0):
    environment = Environment(motions, kind, dict.fromkeys(TERMS, 1.0), count=32, seed=seed)
    assert environment.actor.shape[1] == sum(layout(CHARACTER, kind).values())
    steps = [environment.step(policy(environment.actor)) for _ in range(75)]
    return {name: np.mean([step.figures[name] for step in steps]) for name in steps[0].figures}


@pytest.mark.parametrize("kind", ["stand", "walk"])
def test_every_reward_prefers_the_shipped_policy_to_flailing(motions, kind):
    random = np.random.default_rng(0)
    good = mean_figures(motions, kind, load_policies(CHARACTER)[kind])
    bad = mean_figures(motions, kind, lambda seen: random.normal(0, 2, (len(seen), 15)))
    assert bad["tracking/falls_per_minute"] > 20 > good["tracking/falls_per_minute"]
    worse = {name for name in TERMS if good[f"reward/{name}"] <= bad[f"reward/{name}"]}
    assert worse <= {"survival"}


def test_a_seed_decides_the_episodes(motions):
    runs = [mean_figures(motions, "walk", lambda _: np.zeros((32, 15)), s) for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_hand_overs_are_upright_and_still_swaying(motions):
    robot = Environment(motions, "stand", {}, count=16, seed=0).robot
    walk = load_policies(CHARACTER)["walk"]
    found = collect_hand_overs(motions, robot, walk, np.random.default_rng(0))
    assert len(found) >= 14
    assert not found.command.walk.any()
    assert np.abs(found.pose.attitude[:, :2]).max() < 0.3
    assert np.abs(found.velocity[:, :2]).max(1).mean() > 0.05


def test_the_thermal_barrier_has_the_papers_gain(motions):
    robot = Environment(motions, "stand", {}, count=8, seed=0).robot
    assert Heat(CHARACTER, robot, np.random.default_rng(0)).gain == pytest.approx(0.312, abs=1e-3)


def test_a_barrier_allows_less_speed_the_nearer_the_limit():
    rates, margins = np.ones((3, 1)), np.array([[1.0], [0.2], [-0.5]])
    assert excess(rates, margins, 2.0) == pytest.approx([0, 0.6, 2])


def test_every_term_has_a_weight_in_every_preset():
    for preset in ("default", "paper", "quiet"):
        assert weights_for("walk", preset).keys() == TERMS.keys()
