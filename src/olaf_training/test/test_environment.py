import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_policy.skills import skill_named
from olaf_training.barrier import excess
from olaf_training.environment import Environment
from olaf_training.heat import Heat
from olaf_training.rewards import TERMS
from olaf_training.settings import Settings

CHARACTER = load_character(OLAF)


@pytest.fixture(scope="module")
def motions():
    return Motions(CHARACTER)


def mean_figures(motions, kind, policy, seed=0):
    environment = Environment(motions, kind, dict.fromkeys(TERMS, 1.0), count=32, seed=seed)
    assert environment.actor.shape[1] == sum(skill_named(kind).layout(CHARACTER).values())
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


def test_turning_both_toes_out_costs_the_square_of_each_angle(motions):
    yaws = [CHARACTER.body.names.index(f"{side}_hip_yaw") for side in ("left", "right")]
    costs = []
    for angle in (0.0, 0.2):
        action = np.zeros((16, 15))
        action[:, yaws] = np.array([angle, -angle]) / 0.25
        environment = Environment(motions, "walk", {"sole_heading": 1.0}, count=16, seed=0)
        steps = [environment.step(action) for _ in range(30)]
        costs.append(-np.mean([step.figures["reward/sole_heading"] for step in steps[20:]]))
    assert costs[0] < 0.02 and costs[1] == pytest.approx(2 * 0.2**2, rel=0.5)


def test_a_seed_decides_the_episodes(motions):
    runs = [mean_figures(motions, "walk", lambda _: np.zeros((32, 15)), s) for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize(
    ("kind", "partners"), [("stand", ["walk"]), ("recover", ["stand", "walk"])]
)
def test_partners_have_the_robot_until_a_real_hand_over(motions, kind, partners):
    settings = Settings(max_push=1.0 * (kind == "recover"), unpushed_share=0, obstacle_share=0.2)
    policies = load_policies(CHARACTER, kinds=partners)
    environment = Environment(
        motions, kind, {"survival": 1}, settings, count=32, seed=0, partners=policies
    )
    steps = [environment.step(np.zeros((32, 15))) for _ in range(60)]
    counted, reward = (
        np.array([getattr(s, name) for s in steps]) for name in ("counted", "reward")
    )
    assert (~counted[:-1] & counted[1:]).any(0).sum() >= 4
    assert reward[counted].any() and not reward[~counted].any()
    assert all(step.timed_out[~step.counted].all() for step in steps)


def test_the_thermal_barrier_has_the_papers_gain(motions):
    robot = Environment(motions, "stand", {}, count=8, seed=0).robot
    assert Heat(CHARACTER, robot, np.random.default_rng(0)).gain == pytest.approx(0.312, abs=1e-3)


def test_a_barrier_allows_less_speed_the_nearer_the_limit():
    rates, margins = np.ones((3, 1)), np.array([[1.0], [0.2], [-0.5]])
    assert excess(rates, margins, 2.0) == pytest.approx([0, 0.6, 2])
