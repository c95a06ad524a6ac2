"""The order of `olaf train all`, its acceptance tests, and the parts that make it quick."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_import.bipeds import Biped
from olaf_policy.fitness import objections
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_training import acceptance
from olaf_training.learner import Learner
from olaf_training.options import Train, TrainAll
from olaf_training.recipe import load_recipe
from olaf_training.regulator import Regulator
from olaf_training.rollout import Rollout
from olaf_training.settings import Settings
from olaf_training.tasks import installed_tasks, stand
from olaf_training.train import train
from olaf_training.train_all import Pipeline
from olaf_training.trials import tracking
from olaf_training.trials.bars import Bar
from olaf_training.trials.trial import Series
from olaf_training.workers import EnvironmentSpec, open_environments

CHARACTER = load_character(OLAF)
SPEC = EnvironmentSpec(
    OLAF, CHARACTER.file, "walk", Settings(), {"survival": 1}, 129, seed=0, threads=2, partners={}
)
QUICK = load_recipe("quick")


@pytest.fixture(scope="module")
def motions():
    return Motions(CHARACTER)


@pytest.mark.parametrize(
    ("passes", "all_time", "stands"),
    [(True, False, 1), (False, False, 3), (True, True, 1)],
)
def test_training_stops_at_a_pass_or_when_the_time_is_up(
    tmp_path, monkeypatch, passes, all_time, stands
):
    now = [0.0]

    def iterate(self, progress, real=Learner.iterate, figures={}):  # noqa: B006
        now[0] += 60
        figures.update(figures or real(self, progress))
        return dict(figures)

    def trials(self, series):
        yield {}, int(not passes)

    monkeypatch.setattr(Learner, "iterate", iterate)
    monkeypatch.setattr(acceptance.AcceptanceTest, "due", lambda s, *_: s._stage.test_every < 1e9)
    for task in installed_tasks().values():
        monkeypatch.setattr(task, "trials", trials)
    options = TrainAll(minutes=20, out=tmp_path, robots=8, threads=1, all_time=all_time)
    result = Pipeline(options, "all", lambda: now[0]).run()
    made = {k: p.metadata.provenance for k, p in load_policies(CHARACTER, tmp_path).items()}
    assert result.passed == passes
    assert result.minutes == (3 if passes and not all_time else 20)
    assert made["stand"].minutes == stands
    assert made["recover"].minutes == result.minutes - stands  # with those of the walk
    refusals = objections(CHARACTER, load_policies(CHARACTER, tmp_path))
    assert ["failed its acceptance test" in each for each in refusals] == [True] * 3 * (not passes)
    with pytest.raises(OlafError, match="add --resume"):
        Pipeline(options, "again")
    if not passes:  # training the walk alone does not lower its bars
        train(Train("walk", steps=1, out=tmp_path, resume=True, threads=1), "walk")
        verdict = load_policies(CHARACTER, tmp_path)["walk"].metadata.provenance.verdict
        assert (verdict.status, verdict.bars) == (
            "failed",
            ("falls", "contact_match", *QUICK.stages[0].until),
        )


@pytest.mark.parametrize("early_tests", [True, False])
def test_the_acceptance_tests_fit_within_the_minutes(tmp_path, monkeypatch, early_tests):
    now = [0.0]

    def iterate(self, progress, real=Learner.iterate, figures={}):  # noqa: B006
        now[0] += 30
        figures.update(figures or real(self, progress))
        return dict(figures)

    def trials(self, series):
        now[0] += 120
        yield {}, 1

    monkeypatch.setattr(Learner, "iterate", iterate)
    monkeypatch.setattr(acceptance.AcceptanceTest, "due", lambda *_: early_tests)
    for task in installed_tasks().values():
        monkeypatch.setattr(task, "trials", trials)
    options = TrainAll(minutes=30, out=tmp_path, robots=8, threads=1)
    assert 27 <= Pipeline(options, "all", lambda: now[0]).run().minutes <= 30


def test_a_run_that_died_between_its_checkpoint_and_its_policy_resumes(tmp_path, monkeypatch):
    options = TrainAll(minutes=0.01, out=tmp_path, robots=8, threads=1)
    monkeypatch.setattr(installed_tasks()["walk"], "trials", lambda *_: [({}, 1)])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("olaf_training.train.export", lambda *_: 1 / 0)
        Pipeline(options, "first").run()
    assert not (tmp_path / "walk.onnx").exists()
    Pipeline(replace(options, resume=True), "second").train(QUICK.stages[0])
    made = load_policies(CHARACTER, tmp_path)["walk"].metadata
    assert made.provenance.commands == ("first", "second")
    assert [stage["name"] for stage in made.training["stages"]] == ["walk"]


def test_standing_is_tested_with_no_walk_to_save_it(motions, monkeypatch):
    seen = {}

    def record(name, result):
        return lambda series, *_, **__: (
            seen.update({name: (series.kinds, series.step_out)}) or result
        )

    still = SimpleNamespace(error=np.zeros(1), contact_agrees=np.ones(1), falls=0)
    monkeypatch.setattr(tracking, "switch", record("switch", 0))
    monkeypatch.setattr(stand, "follow_random_commands", record("follow", still))
    assert (
        acceptance.AcceptanceTest(QUICK.stage("stand"), Series(motions)).run(1).status == "passed"
    )
    assert seen == {"switch": (("stand", "walk"), False), "follow": (("stand",), False)}


def test_an_acceptance_test_ends_at_the_first_bar_that_a_real_policy_misses(motions, monkeypatch):
    monkeypatch.setattr(tracking.stride, "__defaults__", (1, 1.5))
    monkeypatch.setitem(acceptance.BARS, "foot_lift_m", Bar("≥", 0.1))
    test = acceptance.AcceptanceTest(QUICK.stage("walk"), Series(motions))
    assert test.due(200_000, push=0.3)
    assert not test.due(200_000, push=0.1)
    assert test.due(1_000_000, push=0.1)
    assert test.run(200_000).status == "failed"
    assert test.figures == {"foot_lift_m": pytest.approx(0.03, abs=0.01), "falls": 0}
    assert not test.passed
    assert test.summary().startswith("misses foot_lift_m (0.0")
    assert not test.due(300_000, push=0.3)


def test_workers_share_out_the_robots_and_follow_the_learners_actor(motions):
    many = replace(SPEC, count=512, threads=20).shared_out()
    assert (len(many), sum(part.threads for part in many)) == (8, 20)
    with open_environments(SPEC, motions) as robots:
        learner = Learner(robots, 0)
        learner.actor.mlp[-1].weight.data *= 100
        learner.actor.distribution.log_std_param.data.fill_(-20)
        rollout = learner.roll_out(2)
        assert rollout.action.shape == (2, 129, 15)
        assert not np.allclose(rollout.critic[0, :64], rollout.critic[0, 64:128])
        wanted = learner.actor(learner._observation(rollout.critic[1])).detach()
        assert rollout.action[1] == pytest.approx(wanted.numpy(), abs=1e-3)
        robots._processes[0].kill()
        with pytest.raises(OlafError, match="worker ended"):
            learner.roll_out(2)
    assert all(process.poll() is not None for process in robots._processes)


def test_the_regulator_steadies_an_unstable_system_whose_control_changes_sign_with_the_phase():
    layout = {
        "torso_position_error": 1,
        "torso_attitude_error": 1,
        "torso_angular_velocity": 1,
        "joint_position_error": 1,
        "last_two_actions": 1,
        "phase": 4,
    }
    random = np.random.default_rng(0)

    def roll_out(policy, ticks, noise):
        seen, actions = np.zeros((ticks + 1, 200, 9)), np.zeros((ticks, 200, 1))
        angles = 2 * np.pi * (np.arange(ticks + 1)[:, None] / 20 + random.random(200))
        seen[..., 5], seen[..., 7], seen[0, :, 0] = np.sin(angles), np.cos(angles), 0.1
        for tick in range(ticks):
            actions[tick] = policy(seen[tick]) + noise * random.normal(size=(200, 1))
            seen[tick + 1, :, 4] = action = actions[tick, :, 0]
            seen[tick + 1, :, 0] = 1.1 * seen[tick, :, 0] + 0.1 * seen[tick, :, 5] * action
        never = np.zeros((ticks, 200), dtype=bool)
        return Rollout(seen, actions, never, never, never, never, ~never, {})

    regulator = Regulator(layout, 20, [roll_out(lambda _: 0, 10, noise=1)])
    assert np.abs(roll_out(lambda _: 0, 40, 0).critic[-1, :, 0]).min() > 4
    assert np.abs(roll_out(regulator, 40, 0).critic[-1, :, 0]).max() < 0.01


def test_evaluation_scales_to_the_character(tmp_path):
    assert tracking.speeds_for(CHARACTER) == list(tracking.SPEEDS)
    assert tracking.bars_for(CHARACTER) == tracking.BARS
    small = load_character(Biped(leg=0.15, ankle=("pitch",), neck=()).character(tmp_path / "small"))
    for axis, value in tracking.speeds_for(small):
        lowest, highest = small.commands.velocity[axis]
        assert 0.9 * lowest < value < 0.9 * highest
    assert tracking.bars_for(small)["foot_lift_m"].bound < 0.015


def test_a_worker_s_skater_has_his_wheels():
    skater = load_character("skater")
    spec = replace(SPEC, folder=skater.folder, file=skater.file, kind="skate", count=8)
    assert spec.make().robot.physics.model.joint("left_wheel_1").frictionloss[0] > 0
