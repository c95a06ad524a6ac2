import math
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from olaf_console import offscreen
from olaf_console.video import record
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

RECORD = """
import sys
from pathlib import Path
from olaf_console.video import record
from olaf_core.character import load_character
from olaf_description import OLAF

record(load_character(OLAF), Path(sys.argv[1]), 0.6)
assert "rclpy" not in sys.modules
"""


def test_film_shows_him_upright_and_moving_with_no_display_and_no_ros(tmp_path):
    path = tmp_path / "olaf.gif"
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "MUJOCO_GL"}
    run = subprocess.run([sys.executable, "-c", RECORD, path], env=bare, capture_output=True)
    if b"needs EGL or OSMesa" in run.stderr:
        pytest.skip("needs EGL or OSMesa")
    assert (run.returncode, run.stdout) == (0, b""), run.stderr.decode()
    with Image.open(path) as film:
        first = np.asarray(film.convert("RGB"), int)
        assert film.n_frames == 10
        film.seek(9)
        last = np.asarray(film.convert("RGB"), int)
    snow_rows = np.flatnonzero((last.min(-1) > 215).any(-1)) / len(last)
    carrot_rows = np.flatnonzero((last[..., 0] - last[..., 2] > 120).any(-1)) / len(last)
    assert 0 < snow_rows[0] < carrot_rows.mean() < 0.3 and 0.8 < snow_rows[-1] < 0.99
    assert (np.abs(last - first).max(-1) > 50).sum() > 200


@pytest.mark.parametrize("duration", [0, -1, math.nan, math.inf, 61])
def test_bad_duration_is_refused(tmp_path, duration):
    with pytest.raises(OlafError, match=r"duration .* at most 60 s for \.gif"):
        record(load_character(OLAF), tmp_path / "olaf.gif", duration)


def test_missing_policies_are_named(tmp_path):
    with pytest.raises(OlafError, match="absent"):
        record(load_character(OLAF), tmp_path / "olaf.gif", 1, tmp_path / "absent")


def test_without_opengl_the_package_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(offscreen, "PROBE", "raise SystemExit(1)")
    offscreen._backend.cache_clear()
    with pytest.raises(OlafError, match="apt install libosmesa6"):
        record(load_character(OLAF), tmp_path / "olaf.gif")
    assert list(tmp_path.iterdir()) == []
