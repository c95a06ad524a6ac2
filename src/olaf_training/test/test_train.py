import itertools
import os
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.fitness import objections
from olaf_policy.policy import Policy, policy_path
from olaf_sim import closed_loop
from olaf_training import commands
from olaf_training.checkpoint import load_checkpoint
from olaf_training.curves import Curves
from olaf_training.options import Train
from olaf_training.plan import plan, training_of
from olaf_training.presets import preset_stage, stage_from_commands
from olaf_training.train import train
from olaf_training.trials import following, steps, tracking

pytestmark = pytest.mark.long

# Written by release 0.1, with hidden layers of 8 units to keep them small.
RELEASED = Path(__file__).parent / "release_0_1"
DEFAULT = preset_stage("walk", "default").first_weights({})


@pytest.fixture(autouse=True)
def brief_trials(monkeypatch):
    for module in (following, steps, tracking, closed_loop):
        monkeypatch.setattr(module, "ticks", lambda seconds: range(3), raising=False)


def clock(interrupt_at=None):
    """Every iteration takes a minute."""
    minutes = itertools.count()

    def now():
        minute = next(minutes)
        if minute == interrupt_at:
            os.kill(os.getpid(), signal.SIGINT)
        return 60.0 * minute

    return now


def test_an_interrupted_run_resumes_where_it_was_and_exports_a_policy(tmp_path):
    options = Train(
        "walk", minutes=3, out=tmp_path, seed=5, weight={"landing": 7.0}, robots=8, threads=1
    )
    assert not train(options, "first", clock(interrupt_at=2))
    run, state = load_checkpoint(tmp_path / "walk.checkpoint.npz")
    assert (run.provenance.minutes, run.provenance.steps) == (2, 2 * 8 * 16)
    character, interrupted = load_character(OLAF), (tmp_path / "walk.onnx").read_bytes()
    (refusal,) = objections(character, {"walk": Policy(tmp_path / "walk.onnx", character, "walk")})
    assert "has had no acceptance test" in refusal
    with pytest.raises(OlafError, match="add --resume"):
        train(options, "again")

    resumed = replace(options, resume=True, minutes=None, seed=None, weight={})
    assert train(resumed, "second", clock())
    later, later_state = load_checkpoint(tmp_path / "walk.checkpoint.npz")
    assert later.weights["landing"] == 7
    assert later.provenance.verdict.status != "untested"
    assert [path.read_bytes() for path in tmp_path.glob("backups/*.onnx")] == [interrupted]
    assert later.stages == run.stages
    updates = [s["optimizer_state_dict"]["state"][0]["step"] for s in (state, later_state)]
    assert updates[1] == 1.5 * updates[0]
    made = Policy(tmp_path / "walk.onnx", load_character(OLAF), "walk").metadata.provenance
    assert (made.commands, made.seed, made.minutes) == (("first", "second"), 5, 3)
    curves = EventAccumulator(str(tmp_path / "curves/walk")).Reload()
    assert [point.step for point in curves.Scalars("reward/total")] == [128, 256, 384]
    with pytest.raises(OlafError, match="is finished"):
        train(resumed, "third")


def test_standing_trains_from_the_command_line_with_the_papers_rewards(tmp_path):
    flags = ["--minutes", "0.01", "--out", str(tmp_path), "--robots", "8", "--rewards", "paper"]
    assert commands.train(["stand", *flags, "--threads", "1"]) == 0
    assert (
        load_checkpoint(tmp_path / "stand.checkpoint.npz")[0].weights["uncapped_temperature"] == 2
    )
    assert Policy(tmp_path / "stand.onnx", load_character(OLAF), "stand").metadata.provenance.steps


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--minutes", "nan"], "--minutes must be from"),
        (["--weight", "landng", "1"], "did you mean 'landing'"),
        (["--rewards", "quiet"], "needs a policy that walks"),
        (["--resume"], "walk.checkpoint.npz: no such file"),
        (["--out", str(OLAF / "policies/new")], "part of an installed package"),
        (["--character", "nowhere"], "nowhere: no such folder"),
    ],
)
def test_mistakes_are_named_before_any_training(tmp_path, flags, message):
    with pytest.raises(OlafError, match=message):
        commands.train(["walk", "--out", str(tmp_path), *flags])
    assert not list(tmp_path.iterdir())


def test_a_checkpoint_is_never_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.savez(tmp_path / "walk.checkpoint.npz", header=np.array([Trap()]))
    with pytest.raises(OlafError, match="not a checkpoint"):
        load_checkpoint(tmp_path / "walk.checkpoint.npz")
    assert not (tmp_path / "ran").exists()


def test_fine_tuning_may_change_the_gait_and_keeps_the_history(tmp_path):
    base = Train("walk", steps=100, out=tmp_path / "base", robots=8, threads=1)
    assert train(base, "base")
    tuned = replace(base, out=tmp_path, start_from=base.out / "walk.onnx", gait="flat_feet")
    assert train(tuned, "tuned")
    flat = load_character(OLAF).with_gait("flat_feet")
    made = Policy(tmp_path / "walk.onnx", flat, "walk").metadata.provenance
    assert (made.commands, made.steps) == (("base", "tuned"), 2 * 128)
    with pytest.raises(OlafError, match=r"does not fit olaf: gait_hash.*give the --gait"):
        train(replace(tuned, start_from=None, gait=None, resume=True), "resumed")


def test_a_quiet_fine_tune_resumes_as_one_and_can_be_tuned_back(tmp_path):
    def after(options):
        assert train(options, "command")
        run, state = load_checkpoint(options.out / "walk.checkpoint.npz")
        first = state["optimizer_state_dict"]["state"][0]
        return run.quiet, run.weights["touch_down"] > 0, first.get("age"), "exp_avg" in first

    base = Train("walk", steps=100, out=tmp_path / "base", robots=8, threads=1)
    assert after(base) == (False, False, None, True)
    quiet = replace(base, out=tmp_path / "quiet")
    tuned = replace(quiet, start_from=base.out / "walk.onnx", rewards="quiet")
    assert after(tuned) == (True, True, 12, False)  # 3 epochs of 4 batches
    assert after(replace(quiet, resume=True)) == (True, True, 24, False)
    again = replace(base, out=tmp_path / "again", start_from=quiet.out / "walk.onnx")
    assert after(again) == (True, True, 36, False)
    back = replace(again, out=tmp_path / "back", rewards="default")
    assert after(back) == (False, False, None, True)


def test_a_policy_with_no_checkpoint_is_fine_tuned_from_its_own_weights(tmp_path):
    character = load_character(OLAF)
    source = policy_path(character, "walk")
    options = Train("walk", steps=1, out=tmp_path, start_from=source, robots=8, threads=1)
    assert train(options, "tuned")
    old, new = (Policy(path, character, "walk") for path in (source, tmp_path / "walk.onnx"))
    assert new.metadata.provenance.commands == (*old.metadata.provenance.commands, "tuned")
    before, after = training_of(old.metadata), training_of(new.metadata)
    assert after.quiet and after.weights == pytest.approx(before.weights, rel=0.01)
    assert after.stages == (*before.stages[:-1], before.stage.model_copy(update={"robots": 8}))
    seen = np.array([old.metadata.sample_input], dtype=np.float32)
    assert np.linalg.norm(new(seen) - old(seen)) < 0.5 * np.linalg.norm(old(seen))


def test_a_policy_that_stores_only_its_commands_passes_on_its_recipe():
    character = load_character(OLAF)
    stored = Policy(policy_path(character, "walk"), character, "walk").metadata
    options = Train("walk", start_from=Path("walk.onnx"), weight={"contact": 9.0})
    command = "olaf train walk --rewards quiet --robots 1024 --weight touch_down 24000 survival 600"
    made = stored.provenance.model_copy(update={"commands": ("olaf train walk", command)})
    released = stored.model_copy(update={"training": None, "provenance": made})
    run = plan(options, character, "tuned", released)
    kept = {"touch_down": 24000, "survival": 600, "sole_tilt": 800, "landing": 0, "contact": 9}
    assert run.weights.items() >= kept.items()
    assert (run.stage.optimiser, run.stage.robots, run.stage.targets) == ("soap", 1024, {})
    both = ["olaf train all --character 'my robot'", "olaf train walk --resume --weight path 1"]
    quick = {"temperature": 0, "landing": 0, "impact": 0, "contact": 3, "path": 1}
    assert stage_from_commands("walk", both).weights == DEFAULT | quick


@pytest.mark.parametrize("resume", [True, False])
def test_files_of_the_last_release_load_and_train_on(tmp_path, monkeypatch, capsys, resume):
    monkeypatch.setattr("olaf_training.learner._HIDDEN", (8, 8))
    old = shutil.copytree(RELEASED, tmp_path / "old")
    folder = shutil.copytree(OLAF, tmp_path / "olaf")
    file = folder / "character.yaml"
    file.write_text(file.read_text().replace("max_torque: 20", "max_torque: 15"))
    character = load_character(folder)
    (refusal,) = objections(character, {"walk": Policy(old / "walk.onnx", character, "walk")})
    assert "max_torque of left_hip_yaw went from 20 to 15" in refusal
    if resume:
        start = {"resume": True, "out": old}
    else:
        (old / "walk.checkpoint.npz").unlink()
        start = {"start_from": old / "walk.onnx", "out": tmp_path}
    assert train(Train("walk", steps=1, character=folder, threads=1, **start), "on")
    assert "max_torque of left_hip_yaw went from 20 to 15" in capsys.readouterr().err
    run, state = load_checkpoint(start["out"] / "walk.checkpoint.npz")
    assert (run.provenance.steps, run.stage.robots, run.quiet) == (512 + 128, 8, False)
    assert run.weights == DEFAULT | {"landing": 100}
    assert run.contract.dynamics["max_torque"]["left_knee"] == 15
    assert state["optimizer_state_dict"]["state"][0]["step"] == (5 if resume else 1) * 16


def test_a_full_disk_is_one_error(tmp_path):
    curves = Curves(tmp_path, 1)
    (file,) = tmp_path.iterdir()
    file.unlink()
    file.symlink_to("/dev/full")
    with pytest.raises(OlafError, match="No space left on device"):
        curves.add({"reward/total": 1.0}, 1)
