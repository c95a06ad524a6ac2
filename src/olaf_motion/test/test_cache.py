import shutil

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_motion import cache
from olaf_motion.style import load_style


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/olaf"


def joints(path=OLAF):
    character, velocity = load_character(path), np.array([[0.2, 0, 0]])
    cycles = cache.cached_cycles(character, load_style(character), velocity, np.arange(20) / 20)
    return cycles.pose.joints


def test_the_second_start_generates_nothing(monkeypatch):
    first = joints()
    monkeypatch.setattr(cache, "generate_cycles", lambda *_: pytest.fail("generated again"))
    assert np.array_equal(joints(), first)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("character.yaml", "height: 0.295", "height: 0.29"),
        ("gaits/heel_toe.yaml", "toe_off: 0.24", "toe_off: 0.2"),
        ("model.xml", 'mass="2.22"', 'mass="3"'),
    ],
)
def test_an_edit_is_never_served_old_cycles(tmp_path, file, old, new):
    path = shutil.copytree(OLAF, tmp_path / "robot") / file
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert not np.array_equal(joints(), joints(tmp_path / "robot"))


def test_a_damaged_or_unwritable_cache_changes_nothing(folder):
    first = joints()
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:500])
    assert np.array_equal(joints(), first)
    shutil.rmtree(folder)
    folder.touch()
    assert np.array_equal(joints(), first)
