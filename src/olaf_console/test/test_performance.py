import numpy as np
import yaml

from olaf_console.performance import LENGTH, FilmScript
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_description import OLAF


def played(character):
    performance = FilmScript(character)
    commands = list(map(performance.at, np.arange(0, LENGTH, TICK)))
    keys = ("walk", "velocity", "neck", "torso")
    return {key: np.concatenate([getattr(c, key) for c in commands]) for key in keys}


def variant(folder, edit):
    file = yaml.safe_load((OLAF / "character.yaml").read_text())
    file["model"] = str(OLAF / file["model"])
    edit(file)
    (folder / "character.yaml").write_text(yaml.safe_dump(file))
    return load_character(folder)


def test_he_stands_walks_turns_and_stands_within_every_range():
    character = load_character(OLAF)
    script = played(character)
    assert np.diff(script["walk"].astype(int), prepend=0).nonzero()[0].size == 2
    assert not script["walk"][-1]
    forward, _, turn = script["velocity"].sum(0) * TICK
    assert forward > 1 and turn > 1
    for key in ("velocity", "neck", "torso"):
        low, high = getattr(character.commands, key).T
        assert ((low <= script[key]) & (script[key] <= high)).all()
    assert np.ptp(script["neck"], axis=0).min() > 0.2


def test_a_slower_character_gets_slower_commands(tmp_path):
    slow = variant(tmp_path, lambda file: file["commands"]["velocity"].update(forward=[0, 0.1]))
    assert 0.05 < played(slow)["velocity"][:, 0].max() <= 0.1


def test_a_character_needs_no_neck(tmp_path):
    def stiffen(file):
        file["show"] += file.pop("neck")
        del file["commands"]["neck"], file["costume"]["fabric"]

    script = played(variant(tmp_path, stiffen))
    assert script["neck"].shape[1] == 0 and script["walk"].any()
