"""`olaf eval actuator`, and the elastic biped that it sweeps by default."""

import json
import math

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.suites.command import main
from olaf_import import elastic_biped
from olaf_import.commands import check_command
from olaf_policy.reference import Motions
from olaf_sim.actuators.elastic.mechanics import Mechanics
from olaf_training.environment import Environment
from olaf_training.rewards import TERMS


def sweep(capsys, plot, *flags):
    status = main(["actuator", "--json", "--out", str(plot), *map(str, flags)])
    return status, json.loads(capsys.readouterr().out)


def test_the_example_ball_screw_has_its_notch_and_meets_the_bars(capsys, tmp_path):
    status, figures = sweep(capsys, tmp_path / "sweep.png")
    assert (status, figures["missed"]) == (0, [])
    assert figures["notch_hz"] == pytest.approx(math.sqrt(160_000 / 0.25) / math.tau, rel=0.04)
    assert figures["lumped_error_db"] > 10
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_simulator_that_lost_the_housing_would_miss_the_bar(capsys, tmp_path, monkeypatch):
    whole = Mechanics.__init__

    def without_housing(self, springs, *rest):
        whole(self, [spring._replace(housing=0.0) for spring in springs], *rest)

    monkeypatch.setattr(Mechanics, "__init__", without_housing)
    status, figures = sweep(capsys, tmp_path / "sweep.png")
    assert (status, figures["missed"], figures["notch_hz"]) == (1, ["response_error_db"], None)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--character", str(OLAF)], "no actuator of olaf has the key `elastic`"),
        (["--actuator", "scrow"], "did you mean 'screw'"),
        (["--out", "sweep.txt"], "must be a .png file"),
    ],
)
def test_what_cannot_be_swept_is_named(flags, message):
    with pytest.raises(OlafError, match=message):
        main(["actuator", *flags])


@pytest.fixture(scope="module")
def biped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elastic") / "biped"
    assert elastic_biped.main([str(folder)]) == 0
    return folder


@pytest.mark.slow
def test_the_biped_passes_its_check_and_is_never_written_over(biped, capsys):
    assert check_command([str(biped)]) == 0
    character = load_character(biped)
    assert all(each.elastic for each in character.legs.actuators)
    assert elastic_biped.main([str(biped)]) == 2
    assert "is in use" in capsys.readouterr().err


@pytest.mark.slow
def test_its_rotary_spring_meets_the_bars_with_no_notch(biped, capsys, tmp_path):
    flags = "--character", biped, "--actuator", "rotary"
    status, figures = sweep(capsys, tmp_path / "sweep.png", *flags)
    assert (status, figures["notch_hz"]) == (0, None)
    assert figures["lumped_error_db"] < 1


@pytest.mark.slow
def test_it_flails_in_training_within_its_motors_limits(biped):
    character, random = load_character(biped), np.random.default_rng(0)
    weights = dict.fromkeys(TERMS, 1.0)
    environment = Environment(Motions(character), "walk", weights, count=16, seed=0)
    for _ in range(100):
        environment.step(random.normal(0, 2, (16, len(character.body))))
        assert np.abs(environment.robot.engine.velocity).max() < 100
        assert environment.robot.rms_torque.max() <= 8.34 + 1e-9
    assert np.isfinite(environment.actor).all()
