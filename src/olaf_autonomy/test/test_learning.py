"""From recordings to a model, through `olaf autonomy`."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from olaf_autonomy.command import main
from olaf_autonomy.contract import METADATA_KEY
from olaf_autonomy.frames import HISTORY, HORIZON, NOBODY, Action, Person
from olaf_autonomy.model import SHIPPED, Model
from olaf_autonomy.recordings import Tape, load_recording, load_recordings, new_path
from olaf_core.errors import OlafError
from olaf_description import OLAF

onnx = pytest.importorskip("onnx")


def run(line, data, *more):
    return main([*line.split(), "--data", str(data), *map(str, more)])


def ramp(frames, person=None):
    """A recording whose forward stick and person's height both count its frames."""
    tape = Tape(scripted=False)
    for frame in range(frames):
        count = frame % 1024 / 1024
        action = Action(np.eye(10)[0] * count, frame % 2 == 0, "" if frame % 50 else "wave")
        tape.add(person or Person(0, 2 + 2 * count, 1.5, 0), action)
    return tape


def test_recordings_add_up_until_there_is_enough(tmp_path, capsys):
    with pytest.raises(OlafError, match="holds no recordings, and each mood needs 5 min"):
        run("train", tmp_path)
    run("record Shy --scripted --minutes 0.5 --seed 1", tmp_path)
    assert re.search(r"shy has 0\.\d min .* needs 4\.\d more", capsys.readouterr().out)
    ramp(600 + HISTORY + HORIZON).recording().save(new_path(tmp_path, "SHY"))
    ramp(3000, NOBODY).recording().save(new_path(tmp_path, "shy"))
    with pytest.raises(OlafError, match=r"too little data: shy has 1\.\d min .* needs 3\.\d more"):
        run("train", tmp_path)


def test_training_resumes_and_exports_and_starts_anew_on_new_data(tmp_path, capsys):
    data, out = tmp_path / "data", tmp_path / "model.onnx"
    ramp(3100).recording().save(new_path(data, "proud"))
    run("train --updates 2", data, "--out", out)
    first = Model(out).contract
    assert (first.moods, first.clips, first.human_minutes) == (("proud",), ("", "wave"), 5.2)

    run("train --updates 3", data, "--out", out)
    assert re.search("resuming after update 2\nupdate 3 of 3", capsys.readouterr().err)
    assert Model(out).contract.sample != first.sample
    assert Model(tmp_path / "backups/model.1.onnx").contract == first

    ramp(100).recording().save(new_path(data, "proud"))
    run("train --updates 1", data, "--out", out)
    assert "starting anew" in capsys.readouterr().err and Model(out).contract.updates == 1
    with pytest.raises(OlafError, match="cannot use the device 'abacus'"):
        run("train --device abacus", data, "--out", out)
    out.with_suffix(".pt").write_text("junk")
    with pytest.raises(OlafError, match="not a readable checkpoint"):
        run("train", data, "--out", out)


def test_an_example_has_the_present_person_and_only_past_commands_and_spans_no_break():
    from olaf_autonomy.examples import Examples

    tape = ramp(60)
    tape.cut()
    for _ in range(HISTORY + HORIZON - 1):
        tape.add(NOBODY, Action())
    batch = Examples({"proud": [tape.recording()]}, "cpu").draw(500)
    now = (batch.sticks[:, 0, 0] * 1024).round()
    assert set(now.tolist()) == set(range(HISTORY, 60 - HORIZON + 1))
    assert (batch.person[:, -1, 3] * 1024).round().equal(now)
    assert (batch.commands[:, -1, 0] * 1024).round().equal(now - 1)


def test_a_damaged_recording_is_named(tmp_path):
    good, path = ramp(50).recording(), new_path(tmp_path, "sad")
    for bad in (
        replace(good, sticks=good.sticks * np.nan),
        replace(good, walk=good.walk[1:]),
        replace(good, clip=good.clip.astype(object)),
    ):
        bad.save(path)
        with pytest.raises(OlafError, match=f"{path.name}: not a usable recording"):
            load_recordings(tmp_path)
    good.save(path)
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole))] = random.integers(256)
        path.write_bytes(damaged[: random.integers(2 * len(whole))])
        try:
            assert np.array_equal(load_recording(path).sticks, good.sticks)
        except OlafError as error:
            assert path.name in str(error)


@pytest.mark.parametrize("mood", ["off", "../up", "", "a" * 41])
def test_a_name_that_no_mood_can_have_is_refused(mood, tmp_path):
    with pytest.raises(OlafError, match="cannot name a mood"):
        run("record --scripted", tmp_path, mood)


def test_a_folder_that_no_mood_can_have_is_named(tmp_path):
    ramp(50).recording().save(new_path(tmp_path, "sad copy"))
    with pytest.raises(OlafError, match=f"{re.escape(str(tmp_path))}/sad copy: .* rename"):
        load_recordings(tmp_path)


def test_a_file_that_breaks_the_contract_is_refused(tmp_path):
    path, model = tmp_path / "model.onnx", onnx.load(SHIPPED / "whole.onnx")
    stored = model.metadata_props[0].value
    for old, new, cause in (
        ('"history":15', '"history":50', "its history is 50, and not 15"),
        ('"sample":[', '"sample":[9,', "its own sample output"),
        ('"moods":[', '"moods":["extra",', "its own sample output"),
    ):
        onnx.helper.set_model_props(model, {METADATA_KEY: stored.replace(old, new)})
        onnx.save(model, path)
        with pytest.raises(OlafError, match=cause):
            Model(path)
    shutil.copy(OLAF / "policies/stand.onnx", path)
    with pytest.raises(OlafError, match="not a model from `olaf autonomy train`"):
        Model(path)
