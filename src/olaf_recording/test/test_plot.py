"""What is made of a recording's values: `olaf plot`, and `olaf thermal fit`."""

import json
import math

import numpy as np
import pytest

from olaf_core.errors import OlafError
from olaf_msgs.msg import JointTargets
from olaf_recording import plot, series
from olaf_recording.reader import Recording
from olaf_recording.series import read_history
from olaf_thermal.fitting.command import main as thermal


@pytest.fixture
def path(make):
    """The knee trails its target by 0.1 rad, and the hip is silent for a tick. Then a fault."""
    entries = []
    for tick in range(50):
        time, angle = 100 + tick / 50, tick / 100 if tick <= 40 else 3.0
        if tick == 10:
            entries.append(make.states(time, ["knee"], position=[angle], effort=[-2.0]))
        else:
            values = {"effort": [float(tick), -2.0], "temperature": [30.0, 40.0 + tick]}
            entries.append(make.states(time, position=[0.0, angle], **values))
        entries.append(make.targets(time, [angle + 0.11, 1.0], kp=(1.0, 0.0)))
    return make.file([*entries, make.status(100.8, "fault", "it costs $5 or $6")])


def test_the_figures_are_of_each_joint_while_it_is_driven(path, capsys):
    assert plot.main([str(path), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["joints"]["knee"] == pytest.approx(
        {"rms_error_deg": 5.7296, "rms_torque": 2, "peak_torque": 2, "peak_temperature": 89}
    )
    assert report["joints"]["hip"]["rms_error_deg"] is None
    assert path.with_name("run.mcap.png").read_bytes().startswith(b"\x89PNG")


def test_a_part_of_a_file_that_was_cut_short_is_drawn(path, capsys):
    path.write_bytes(path.read_bytes()[:-20])
    output = path.with_name("hip.svg")
    assert plot.main([str(path), "--joints", "hip", "--end", "0.5", "--output", str(output)]) == 0
    text, warning = capsys.readouterr()
    assert "25.00" in text and "knee" not in text and "cut short" in warning
    assert "target" in output.read_text()


def test_a_silent_actuator_leaves_a_gap_in_its_own_series_only(path):
    states = read_history(Recording(path)).states
    assert states["hip"].values["effort"].tolist() == [n for n in range(50) if n != 10]
    assert states["knee"].time == pytest.approx(np.arange(50) / 50)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--joints", "kne"], "did you mean 'knee'"),
        (["--start", "5"], "it lasts 0.98 s"),
        (["--start", "nan"], "--start must be before --end"),
        (["--output", "a.mcap"], "must end in .png"),
        ([], "too long to hold past 0 s; choose less"),
    ],
)
def test_a_mistake_is_named(path, monkeypatch, arguments, message):
    monkeypatch.setattr(series, "MOST_VALUES", 100)
    with pytest.raises(OlafError, match=message):
        plot.main([str(path), *arguments])


def test_a_thermal_fit_finds_one_actuator_s_model_across_a_restart(make, capsys):
    entries = []
    for second in range(1200):
        if second % 500 == 0:
            heat = 30.0
        torque = 2.0 if second % 200 < 100 else 0.5
        values = {"effort": [9.0, torque], "temperature": [50.0, float(round(heat))]}
        entries.append(make.states(second, epoch=second // 500, **values))
        settled = 30 + 0.2 * torque**2 / 0.02
        heat = settled + (heat - settled) * math.exp(-0.02)
    path = str(make.file(entries))
    assert thermal(["fit", path, "--actuator", "knee", "--json"]) == 0
    fit = json.loads(capsys.readouterr().out)
    assert [fit[name] for name in ("alpha", "beta", "ambient")] == pytest.approx(
        [0.02, 0.2, 30], rel=0.02
    )
    assert (fit["gaps"], fit["torque_unit"]) == (2, "N·m")
    for arguments, message in [
        ([], "--actuator from: hip, knee"),
        (["--torque", "x"], "no columns"),
    ]:
        with pytest.raises(OlafError, match=message):
            thermal(["fit", path, *arguments])


def test_a_target_s_feed_forward_is_read_as_a_lead_of_its_set_point_on_request(make):
    law = {"position": [0.5], "kp": [10.0], "kd": [2.0], "velocity": [1.0], "effort": [3.0]}
    targets = make.entry("body/targets", JointTargets, 0, name=["knee"], **law)
    recording = Recording(make.file([make.states(0), targets]))
    for set_points, expected in ((False, 0.5), (True, 0.5 + (2 * 1 + 3) / 10)):
        found = read_history(recording, set_points=set_points).targets["knee"]
        assert found.values["position"] == pytest.approx([expected])
