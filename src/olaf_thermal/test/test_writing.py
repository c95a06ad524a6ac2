import re
import shutil

import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_thermal.fitting.command import main
from olaf_thermal.fitting.simulation import Parameters
from olaf_thermal.fitting.writing import write_parameters

HOUSED = Parameters(0.05, 2e-5, 30.0, friction=0.01, housing_share=0.4, housing_time=600.0)
FLOW = "{cooling: 1, heating: 1, ambient: 20, hold_below: 80, rest_at: 85, cut_off: 90}"


@pytest.fixture
def file(tmp_path):
    return shutil.copytree(OLAF, tmp_path / "character") / "character.yaml"


def add_entries(file, text):
    file.write_text(re.sub(r"(?m)^thermal:.*\n", lambda m: m[0] + text, file.read_text()))


def entry(file, name):
    return load_character(file.parent).file.thermal[name]


def test_a_fit_changes_three_numbers_and_nothing_else(file, synthesize, save):
    before = file.read_bytes().replace(b"\n", b"\r\n")
    file.write_bytes(before)
    file.chmod(0o640)
    log = synthesize(alpha=0.02, beta=0.2, ambient=30)
    log["current"] = log.pop("torque") / 2
    command = ["fit", str(save(log)), "--character", str(file.parent), "--write", "neck"]
    with pytest.raises(OlafError, match="give --torque-constant"):
        main(command)
    assert main([*command, "--torque-constant", "2"]) == 0
    neck = entry(file, "neck")
    assert (neck.cooling, neck.heating, neck.ambient) == pytest.approx((0.02, 0.2, 30), rel=0.02)
    lines = zip(before.split(b"\r\n"), file.read_bytes().split(b"\r\n"), strict=True)
    changed = [new.split()[0] for old, new in lines if old != new]
    assert changed == [b"cooling:", b"heating:", b"ambient:"]
    assert file.stat().st_mode & 0o777 == 0o640
    assert (file.parent / "backups/character.1.yaml").read_bytes() == before


def test_a_log_in_other_units_stores_the_same_model(file, synthesize, save):
    log = synthesize(alpha=0.02, beta=0.2, ambient=30)
    log = {
        "Time (mins)": log["time"] / 60,
        "Temperature (°F)": 32 + 1.8 * log["temperature"],
        "Torque (kg·cm)": log["torque"] * 10.197,
    }
    assert main(["fit", str(save(log)), "--character", str(file.parent), "--write", "neck"]) == 0
    neck = entry(file, "neck")
    assert (neck.cooling, neck.heating, neck.ambient) == pytest.approx((0.02, 0.2, 30), rel=0.02)


@pytest.mark.parametrize(
    ("column", "scale", "options", "cause"),
    [
        ("torque", 1000, [], "give at most 23.7"),
        ("time", 1000, [], "a row every 500 s for over a day"),
        ("time", 1, ["--ambient", "44"], "--ambient may be 5 °C off"),
    ],
)
def test_a_doubtful_model_is_not_stored(file, synthesize, save, column, scale, options, cause):
    log, before = synthesize(seconds=300, torque=1.1), file.read_bytes()
    log[column] *= scale
    with pytest.raises(OlafError, match=cause):
        main(["fit", str(save(log)), "--character", str(file.parent), "--write", "neck", *options])
    assert file.read_bytes() == before


def test_the_installed_olaf_is_refused_before_the_log_is_read():
    with pytest.raises(OlafError, match=r"installed package.*--character my_olaf"):
        main(["fit", "absent.csv", "--character", str(OLAF), "--write", "neck"])


@pytest.mark.parametrize("name", ["neck", "flow", "merged"])
def test_a_housing_is_added_and_taken_away_with_the_comments_kept(file, name):
    add_entries(file, f"  flow: {FLOW}  # mine\n  base: &base {FLOW}\n  merged: {{<<: *base}}\n")
    comments = re.findall("#.*", file.read_text())
    write_parameters(file.parent, name, HOUSED)
    found = entry(file, name)
    assert (found.heating, found.housing_share, found.housing_time) == (2e-5, 0.4, 600)
    write_parameters(file.parent, name, Parameters(0.05, 0.3, 30.0))
    assert (entry(file, name).housing_share, entry(file, name).friction) == (0, 0)
    assert re.findall("#.*", file.read_text()) == comments


@pytest.mark.parametrize(
    ("name", "fitted", "cause"),
    [
        ("copy", HOUSED, "YAML anchor"),
        ("base", HOUSED, "YAML anchor"),
        ("neck", Parameters(0.05, 0.3, 82.0), "must rise in that order"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_was(file, name, fitted, cause):
    add_entries(file, f"  base: &base {FLOW}\n  copy: *base\n")
    before = file.read_bytes()
    with pytest.raises(OlafError, match=cause):
        write_parameters(file.parent, name, fitted)
    assert file.read_bytes() == before


def test_an_unknown_entry_lists_the_valid_ones(file):
    with pytest.raises(OlafError, match=r"unknown thermal model 'nek'.*valid: neck"):
        main(["fit", "absent.csv", "--character", str(file.parent), "--write", "nek"])
