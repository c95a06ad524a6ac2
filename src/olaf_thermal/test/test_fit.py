import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from olaf_core.errors import OlafError
from olaf_thermal.fitting.command import main

UR3 = Path(__file__).parents[4] / "shared" / "logs" / "ur3_cobotops.csv"
needs_ur3 = pytest.mark.skipif(not UR3.exists(), reason="../shared/logs/ur3_cobotops.csv is absent")


@pytest.fixture
def fit(capsys, save):
    def run(log, *options):
        path = log if isinstance(log, Path) else save(log)
        assert main(["fit", str(path), "--json", *map(str, options)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def assert_is_the_neck(found):
    assert found["alpha"] == pytest.approx(0.038, rel=0.02)
    assert found["beta"] == pytest.approx(0.377, rel=0.02)
    assert found["ambient"] == pytest.approx(43.94, abs=0.3)
    assert found["mae"] < 0.35  # rounding alone gives 0.25


@pytest.mark.parametrize("step", [0.02, 0.5, 5.0])
def test_known_parameters_come_back_from_whole_degrees(fit, synthesize, step):
    assert_is_the_neck(fit(synthesize(step=step)))


def test_the_last_third_is_scored_and_not_fitted(fit, synthesize):
    log = synthesize()
    honest = fit(log)
    log["temperature"][1600:] += 5
    shifted = fit(log)
    assert shifted["alpha"] == honest["alpha"]
    assert shifted["mae"] == pytest.approx(5, abs=0.2)


def test_standard_errors_cover_the_truth(fit, synthesize):
    fits = [fit(synthesize(seconds=600, seed=seed)) for seed in range(10)]
    misses = [abs(f["alpha"] - 0.038) / f["standard_errors"]["alpha"] for f in fits]
    assert max(misses) < 4
    assert np.mean(misses) > 0.2  # nor are they needlessly wide


@pytest.mark.parametrize("restart", [20_000, 0], ids=["gap", "clock set back"])
def test_the_simulation_starts_again_after_a_break(fit, synthesize, restart):
    first, second = synthesize(seconds=500), synthesize(seconds=700, start=75, seed=1)
    second["time"] += restart
    found = fit({name: np.r_[first[name], second[name]] for name in first})
    assert found["gaps"] == 1
    assert_is_the_neck(found)


def test_lost_rows_sparse_readings_and_spikes_do_no_harm(fit, synthesize):
    log = synthesize(step=0.1)
    log["temperature"][np.arange(12_000) % 5 > 0] = np.nan
    log["temperature"][[500, 3000, 9000]] = 0, 255, 127
    kept = np.random.default_rng(0).random(12_000) < 0.7
    assert_is_the_neck(fit({name: values[kept] for name, values in log.items()}))


def test_newest_first_and_a_clock_of_whole_seconds_are_understood(fit, synthesize):
    log = synthesize(step=0.1)
    log["time"] = np.floor(log["time"])
    found = fit({name: values[::-1] for name, values in log.items()})
    assert found["alpha"] == pytest.approx(0.038, rel=0.04)


def test_constant_load_is_refused_until_the_ambient_is_given(fit, synthesize):
    log = synthesize(seconds=300, torque=1.8)
    with pytest.raises(OlafError, match=r"cannot identify beta.*constant.*--ambient"):
        fit(log)
    assert_is_the_neck(fit(log, "--ambient", 43.94))


@pytest.mark.parametrize(
    ("load", "guess"),
    [({"torque": 1.8}, 40), ({"torque": 1.8}, 48), ({}, 42), ({}, 36)],
    ids=["constant, cold", "constant, warm", "varied, near", "varied, far"],
)
def test_the_errors_with_a_guessed_ambient_cover_the_truth(fit, synthesize, load, guess):
    found = fit(synthesize(seconds=600, **load), "--ambient", guess)
    truth = {"alpha": 0.038, "beta": 0.377, "ambient": 43.94}
    misses = {key: abs(found[key] - truth[key]) / found["standard_errors"][key] for key in truth}
    assert max(misses.values()) < 2
    assert misses["beta"] > 0.5  # nor are they needlessly wide


def test_a_measured_ambient_narrows_the_errors(fit, synthesize):
    log = synthesize(seconds=300, torque=1.8)
    guessed, measured = (
        fit(log, "--ambient", 44, *more) for more in ([], ["--ambient-error", 0.5])
    )
    assert measured["standard_errors"]["beta"] < guessed["standard_errors"]["beta"] / 5


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"torque": 1.0, "start": 53.86}, "moves by only 0 °C"),
        ({"torque": 0.0, "start": 80}, "cannot identify beta"),
        ({"seconds": 6, "step": 0.02, "torque": 2.5}, "cannot identify alpha"),
        ({"seconds": 10}, "only 20 usable readings"),
    ],
)
def test_what_the_log_cannot_show_is_refused(fit, synthesize, changes, cause):
    with pytest.raises(OlafError, match=cause):
        fit(synthesize(**changes))


def test_another_actuator_s_torque_is_refused(fit, synthesize):
    with pytest.raises(OlafError, match="cannot identify"):
        fit(synthesize() | {"torque": synthesize(seed=5)["torque"]})


def test_rows_of_several_actuators_are_refused(fit, synthesize):
    one, other = synthesize(), synthesize(seed=5)
    with pytest.raises(OlafError, match="one actuator's rows only"):
        fit({name: np.column_stack([one[name], other[name]]).ravel() for name in one})


def test_a_housing_and_friction_come_back(fit, synthesize):
    log = synthesize(5400, 1.0, ambient=25, share=0.4, housing_time=600, friction=0.05, hold=90)
    found = fit(log, "--model", "housing")
    truth = {"alpha": 0.038, "beta": 0.377, "housing_share": 0.4, "housing_time": 600}
    assert {name: found[name] for name in truth} == pytest.approx(truth, rel=0.05)
    assert found["friction"] == pytest.approx(0.05, rel=0.1)
    assert found["mae"] < 0.3 < 1 < fit(log)["mae"]


def test_a_housing_that_is_not_there_is_refused(fit, synthesize):
    with pytest.raises(OlafError, match="leave out --model housing"):
        fit(synthesize(), "--model", "housing")


def test_the_plot_shows_the_model_s_curve(fit, synthesize, tmp_path):
    log = synthesize()
    log["temp $\\bad{$"] = log.pop("temperature")  # not to be typeset as a formula
    fit(log, "--plot", tmp_path / "fit.png")
    pixels = np.asarray(Image.open(tmp_path / "fit.png").convert("RGB")).astype(int)
    assert (pixels[..., 0] - pixels[..., 1] > 100).any(axis=0).mean() > 0.8


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ambient", "nan"], "--ambient must be"),
        (["--torque-constant", "0"], "--torque-constant must be"),
        (["--plot", "fit.txt"], "must end in"),
        (["--write", "neck"], "go together"),
        (["--speed", "speed"], "--model housing"),
        (["--torque", "temperature"], "one column cannot hold two things"),
    ],
)
def test_a_wrong_option_is_named(fit, synthesize, options, cause):
    with pytest.raises(OlafError, match=cause):
        fit(synthesize(seconds=60), *options)


@needs_ur3
def test_a_real_spreadsheet_is_fitted_as_it_is(fit):
    found = fit(UR3, "--temperature", "Temperature_J1", "--ambient", 24)
    assert found["columns"]["torque"] == "Current_J1"
    assert (found["readings"], found["gaps"]) == (7409 - 54, 2)
    assert found["mae"] < 0.2


@needs_ur3
def test_a_real_robot_s_unvarying_cycle_needs_the_ambient(fit):
    with pytest.raises(OlafError, match=r"cannot identify beta.*--ambient"):
        fit(UR3, "--temperature", "Temperature_J1")
