import os
import signal

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_policy.skills import skills_of
from olaf_training import commands
from olaf_training.checkpoint import load_checkpoint
from olaf_training.curriculum import Curriculum
from olaf_training.recipe import SHIPPED, Stage, load_recipe
from olaf_training.tasks import installed_tasks

TINY = """
format: 1
stages:
  - {name: base, skill: walk, steps: 256, robots: 8, weights: {landing: 0, path: 4}}
  - name: soft
    like: base
    starts_from: base
    weights: {contact: 9}
    targets: {landing_energy: {at_most: 1.0e-9, weight: touch_down, between: [10, 99]}}
  - {name: loud, like: soft, folder: loud, targets: {landing_energy: null}}
"""
LOUD = TINY.splitlines()[-1].removeprefix("  - ")


@pytest.fixture
def recipe(tmp_path):
    def write(text=TINY):
        (tmp_path / "recipe.yaml").write_text(text)
        return str(tmp_path / "recipe.yaml")

    return write


@pytest.mark.parametrize("name", [path.stem for path in SHIPPED.glob("*.yaml")])
def test_each_shipped_recipe_trains_every_skill(name):
    """But for the tracker of whole-body clips, which the quick recipe has no time for."""
    character = load_character("skater" if name == "skating" else "olaf")
    wanted = (installed_tasks().keys() & skills_of(character)) - (
        {"clip"} if name == "quick" else set()
    )
    assert {stage.skill for stage in load_recipe(name).stages} == wanted


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("skill: walk", "skill: wlak", "did you mean 'walk'"),
        ("steps: 256", "steps: -3", r"steps.*-3"),
        ("path: 4", "pth: 4", "did you mean 'path'"),
        ("robots: 8", "robtos: 8", "did you mean 'robots'"),
        ("like: base", "like: loud", "earlier stage 'loud'"),
        ("starts_from: base", "starts_from: loud", "earlier stage 'loud'"),
        ("name: loud", "name: ../soft", r"name.*\.\./soft"),
        ("[10, 99]", "[99, 10]", "between must rise"),
        ("landing_energy: {", "loudness: {", "loudness"),
        ("folder: loud", "gait: moonwalk", "gait 'moonwalk'"),
        ("folder: loud", "schedule: [{at: 5}, {at: 2}]", "must exceed the last"),
        ("folder: loud", "schedule: [{rough_share: 7}]", r"rough_share.*7"),
        ("folder: loud", "schedule: [{min_push: 0.7}]", "min_push 0.7 exceeds max_push 0.35"),
        ("folder: loud", "folder: stages", "folder: 'stages' is taken"),
        ("folder: loud", "until: [heel_first]", "until: unknown bar of walk 'heel_first'"),
        ("folder: loud", "focus: twirl", "focus 'twirl': the skill walk has nothing"),
        ("landing_energy: null", "landing_enrgy: null", "'loud': targets.*'landing_energy'"),
        ("folder: loud", "schedule: {max_push: 1}", "'loud': schedule: must be a list"),
        ("format: 1", "format: 1\nextends: ful", "recipe.yaml: extends: .*did you mean 'full'"),
        (LOUD, "{name: x, skill: stand, gait: sneaky}", "gait 'sneaky' is not that of 'soft'"),
        (LOUD, "{name: x, skill: clip, focus: nosuch}", "nosuch"),
        (LOUD, "{name: x, skill: stand, starts_from: base}", "starts_from of 'x': 'base' is a"),
    ],
)
def test_a_bad_recipe_is_refused_by_key_and_value_before_any_work(
    recipe, tmp_path, old, new, message
):
    flags = ["--recipe", recipe(TINY.replace(old, new)), "--out", str(tmp_path / "out")]
    with pytest.raises(OlafError, match=message):
        commands.train(["all", *flags])
    assert not (tmp_path / "out").exists()


def test_a_weight_that_a_stage_sets_is_freed_from_the_target_that_it_copies(recipe):
    text = (
        "format: 1\nextends: full\nstages: [{name: a, like: walk-fine, weights: {touch_down: 0}}]"
    )
    stage = load_recipe(recipe(text)).stage("a")
    weights = stage.first_weights({"touch_down": 24000, "survival": 700})
    assert (weights["touch_down"], weights["survival"]) == (0, 700)


def test_stages_branch_resume_and_are_stored_in_their_policy(recipe, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(installed_tasks()["walk"], "trials", lambda *_: [({}, 0)])
    flags = ["all", "--recipe", recipe(), "--out", str(tmp_path), "--threads", "1"]
    with pytest.raises(OlafError, match="train that first"):
        commands.train([*flags, "--only", "soft"])
    assert commands.train([*flags, "--only", "base"]) == 0
    base = (tmp_path / "stages/base.onnx").read_bytes()
    assert commands.train([*flags, "--resume"]) == 0
    assert (tmp_path / "stages/base.onnx").read_bytes() == base
    soft, loud = (load_checkpoint(tmp_path / f / "walk.checkpoint.npz")[0] for f in ("", "loud"))
    assert [[s.name for s in run.stages] for run in (soft, loud)] == [
        ["base", "soft"],
        ["base", "loud"],
    ]
    assert soft.provenance.steps == loud.provenance.steps == 512
    assert (soft.weights["contact"], soft.weights["path"]) == (9, 4)
    assert soft.weights["touch_down"] > 10 and not loud.weights["touch_down"]
    assert "over its target of 1e-09, with touch_down at 10 of" in capsys.readouterr().err


def test_a_weight_adapts_until_its_figure_meets_the_target_and_stays_in_bounds():
    target = {"at_most": 0.02, "weight": "touch_down", "between": (100, 9000)}
    stage = Stage(name="a", skill="walk", targets={"landing_energy": target})

    def settles_at(energy_of):
        curriculum = Curriculum(stage, 0, stage.first_weights({}), 0)
        for _ in range(1000):
            energy = energy_of(curriculum.weights["touch_down"])
            figures = {"tracking/landing_energy": energy, "tracking/falls_per_minute": 0}
            curriculum.observe(figures, 20_000)
        return curriculum.weights["touch_down"]

    assert settles_at(lambda weight: 40 / weight) == pytest.approx(2000, rel=0.01)
    assert (settles_at(lambda _: 1), settles_at(lambda _: 0)) == (9000, 100)
    given = stage.model_copy(update={"weights": {"touch_down": 700}})
    assert given.first_weights({})["touch_down"] == 700


def test_pushes_grow_while_he_stays_up_and_a_schedule_carries_its_values_over():
    points = [{"max_push": 2, "max_noise": 0.3}, {"at": 1.2e6, "max_noise": 0.1}]
    curriculum = Curriculum(Stage(name="a", skill="walk", schedule=points), 0, {}, 0)
    seen = []
    for falls in (0, 0, 30, 30, 30):
        curriculum.observe({"tracking/falls_per_minute": falls}, 300_000)
        seen.append((curriculum.settings.max_push, curriculum.settings.max_noise))
    pushes, noises = np.transpose(seen)
    assert pushes == pytest.approx([0.25, 0.4, 0.25, 0.1, 0.1])
    assert noises == pytest.approx([0.25, 0.2, 0.15, 0.1, 0.1])


def test_a_failed_last_stage_trains_on_and_another_recipe_is_refused(recipe, tmp_path, monkeypatch):
    falls = iter([1, 1, 0])
    monkeypatch.setattr(installed_tasks()["walk"], "trials", lambda *_: [({}, next(falls))])
    path = recipe("format: 1\nstages: [{name: walk, skill: walk, steps: 128, robots: 8}]")
    out = ["--out", str(tmp_path), "--threads", "1"]
    flags = ["all", "--recipe", path, *out]
    assert [commands.train(flags + ["--resume"] * (n > 0)) for n in range(4)] == [1, 1, 0, 0]
    assert load_checkpoint(tmp_path / "walk.checkpoint.npz")[0].provenance.steps == 3 * 128
    with pytest.raises(OlafError, match="give the --recipe that it began with"):
        commands.train(["all", "--resume", *out])


@pytest.fixture
def train_all(recipe, tmp_path, monkeypatch):
    """Runs these stages, whose tests all pass. Returns the status and the walk's checkpoint."""
    monkeypatch.setattr(installed_tasks()["walk"], "trials", lambda *_: [({}, 0)])

    def run(stages, *flags):
        path = recipe(f"format: 1\nstages: [{', '.join(stages)}]")
        status = commands.train(
            ["all", "--recipe", path, "--out", str(tmp_path), "--threads", "1", *flags]
        )
        return status, load_checkpoint(tmp_path / "walk.checkpoint.npz")[0]

    return run


TIMED = "{name: walk, skill: walk, robots: 8}"
COUNTED = "{name: walk, skill: walk, robots: 8, steps: 384}"
SOFT = "{name: soft, like: walk, starts_from: walk, steps: 128, weights: {contact: 9}}"


def test_a_counted_stage_gets_all_its_steps_after_a_timed_one_of_its_name(train_all, tmp_path):
    """As when the full recipe follows the quick one."""
    train_all([TIMED], "--minutes", "0.01")
    quick = (tmp_path / "walk.onnx").read_bytes()
    status, run = train_all([COUNTED], "--resume")
    assert (status, run.provenance.steps, len(run.stages)) == (0, 384, 1)
    assert (tmp_path / "backups/walk.1.onnx").read_bytes() == quick


def test_a_resume_does_not_go_back_to_a_timed_stage(train_all):
    _, finished = train_all([TIMED, SOFT], "--minutes", "0.01")
    assert finished.stage.name == "soft"
    assert train_all([TIMED, SOFT], "--resume", "--minutes", "0.01") == (0, finished)


def test_ctrl_c_in_a_test_stops_the_recipe_and_the_next_test_has_new_robots(
    train_all, tmp_path, monkeypatch
):
    frictions = []

    def trials(_, series):
        frictions.append(series.trial(1).robot.engine.friction[0])
        if len(frictions) == 1:
            os.kill(os.getpid(), signal.SIGINT)
        yield {}, 0

    monkeypatch.setattr(installed_tasks()["walk"], "trials", trials)
    stages = [COUNTED, "{name: other, like: walk, folder: other, steps: 1}"]
    assert train_all(stages)[0] == 130
    assert not (tmp_path / "other").exists()
    assert train_all(stages, "--resume")[0] == 0
    assert len(set(frictions)) == 3
