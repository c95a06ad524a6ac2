"""`olaf show fit`, as a builder runs it."""

import json
import shutil

import numpy as np
import pytest

from olaf_cli.main import main
from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_show.controller import ShowController


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OLAF, tmp_path / "olaf")


def change_geometry(folder, old, new):
    text = (folder / "show.yaml").read_text(encoding="utf-8")
    assert old in text
    (folder / "show.yaml").write_text(text.replace(old, new), encoding="utf-8")


def test_new_geometry_is_refused_until_it_is_fitted(folder, capsys):
    change_geometry(folder, "[-0.051, 0.014]", "[-0.05, 0.03]")
    assert main(["sim", "--headless", "--character", str(folder)]) == 2
    assert "stale for eye_pitch," in capsys.readouterr().err

    assert main(["show", "fit", "--character", str(folder), "--json"]) == 0
    assert 0 < json.loads(capsys.readouterr().out)["maps"]["eye_pitch"]["worst_error_deg"] < 1
    character = load_character(folder)
    targets = ShowController(character).targets(np.full((1, len(character.show)), 0.4))
    # A crank twice as long as the rocker turns half as far.
    assert targets.position[0, character.show.names.index("eye_pitch")] == pytest.approx(
        0.2, abs=0.02
    )


def test_a_poor_map_is_pointed_out_and_a_higher_degree_mends_it(folder, capsys):
    change_geometry(folder, "[-0.051, 0.014]", "[-0.055, 0.01]")
    assert main(["show", "fit", "--character", str(folder)]) == 0
    assert "eye_pitch is off by more than 1°; raise its degree" in capsys.readouterr().err
    change_geometry(folder, "[-0.055, 0.01]", "[-0.055, 0.01], degree: 4")
    assert main(["show", "fit", "--character", str(folder)]) == 0
    assert capsys.readouterr().err == ""


def test_a_singular_range_is_refused_and_the_maps_are_kept(folder, capsys):
    change_geometry(folder, "[-0.051, 0.014]", "[-0.051, 0.004]")
    assert main(["show", "fit", "--character", str(folder)]) == 2
    assert "eye_pitch: the range [-0.45, 0.45] meets a singularity" in capsys.readouterr().err
    assert (folder / "show_maps.yaml").read_bytes() == (OLAF / "show_maps.yaml").read_bytes()
