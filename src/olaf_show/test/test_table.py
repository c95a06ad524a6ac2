import contextlib
import copy

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_show.controller import ShowController
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

CHARACTER = load_character(OLAF)
BROW = CHARACTER.show.names.index("eyebrow")  # its range is [-0.2, 0.3]
CSV = "joint (deg),actuator (deg)\n-12,40.5\n0,10\n9.5,-5\n18,-30\n"
READINGS = np.radians([[-12, 40.5], [0, 10], [9.5, -5], [18, -30]])


@pytest.fixture
def measure(folder):
    def with_table(text=CSV, entry="{file: brow.csv}", encoding="utf-8", show="format: 1\n"):
        (folder / "brow.csv").write_bytes(text.encode(encoding))
        (folder / "show.yaml").write_text(f"{show}tables:\n  eyebrow: {entry}", encoding="utf-8")
        character = copy.copy(CHARACTER)
        character.folder = folder
        return character

    return with_table


def readings(character):
    table = load_mechanisms(character).tables[BROW]
    return np.column_stack([table.joints, table.actuators])


def test_targets_follow_the_readings_and_the_transmission_undoes_them(measure):
    character, show = measure(show=(OLAF / "show.yaml").read_text(encoding="utf-8")), CHARACTER.show
    poses = np.random.default_rng(0).uniform(show.lower, show.upper, (200, len(show)))
    targets = ShowController(character).targets(poses).position
    assert targets[:, BROW] == pytest.approx(np.interp(poses[:, BROW], *READINGS.T))
    transmission = Transmission(load_mechanisms(character))
    assert transmission.to_joints(targets)[:, BROW] == pytest.approx(poses[:, BROW])
    here, jacobian = transmission.to_actuators(poses)
    slope = (transmission.to_actuators(poses + 1e-8)[0] - here)[:, BROW] / 1e-8
    assert jacobian[:, BROW, BROW] == pytest.approx(slope, abs=1e-5)
    side, at = transmission.actuator_side(character.joints), len(character.body) + BROW
    expected = np.interp([0.3, 0, -0.2], *READINGS.T)
    assert (side.lower[at], side.home[at], side.upper[at]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        (CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "{file: brow.csv}"),
        ("Brow, 3 May\n\n" + CSV.upper().replace("-", "−") + ",\nby hand\n", "{file: brow.csv}"),
        (
            'n,Servo,Joint\n,°,°\n1,-30,18\n2,"40,5",-12\n3,10,0\n4,-5,"9,5"\n5,10,0',
            "{file: brow.csv}",
        ),
        (
            "joint [°],motor [mrad]\n-12,706.8583\n0,174.5329\n9.5,-87.26646\n18,-523.5988",
            "{file: brow.csv}",
        ),
        ("-12\t40.5\n0\t1e1\n9.5\t-5\n18\t-30", "{file: brow.csv, unit: Degrees}"),
        (
            CSV.replace("joint (deg),actuator (deg)", "a,b"),
            "{file: brow.csv, unit: deg, columns: [A, b]}",
        ),
        ("", "{points: [[-12, 40.5], [0, 10], [9.5, -5], [18, -30]], unit: deg}"),
    ],
)
def test_tables_as_people_write_them_read_the_same(measure, text, entry):
    assert readings(measure(text, entry, "utf-16")) == pytest.approx(READINGS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("9.5,-5", "9.5,12", "not monotonic between line 3 (joint 0, actuator 10) and line 4"),
        ("9.5,-5", "0,9", "not monotonic"),
        ("9.5,-5", "9.5,10", "not monotonic"),
        (
            "18,-30\n",
            "",
            "too short: its readings cover [-0.2094, 0.1658] of the range [-0.2, 0.3]",
        ),
        ("0,10\n9.5,-5\n18,-30\n", "", "too short: it needs 2 different readings"),
        (CSV, "", "too short"),
        (" (deg)", "", "add unit: deg"),
        ("9.5,-5", "0.1,-5", "turns 150 times as far"),
        ("9.5,-5", "9.5,nan", "line 4, column 'actuator (deg)': 'nan' is not a number"),
        ("-12,", "#REF!,", "line 2, column 'joint (deg)': '#REF!' is not a number"),
        ("9.5,-5", "9,5,-5", "line 4: 3 cells under 2 names"),
        ("9.5,-5", '9.5,"-5,000"', "line 4, column 'actuator (deg)': '-5,000' may be thousands"),
        ("actuator (deg)", "actuator (mm)", "'mm' is not a known unit of angle"),
        ("actuator (deg)", "actuator_ticks", "'ticks' is no unit of angle"),
        ("-12,", "about -12,", "'about -12, 40.5', under the names"),
        ("actuator", "other", "cannot tell the joint's column"),
        ("0,10\n", "0,10\n" * 1000, "limit of 1000 rows"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_table_is_refused_by_name(measure, old, new, message):
    with pytest.raises(OlafError, match=r"show\.yaml: tables\.eyebrow: .*brow\.csv") as caught:
        ShowController(measure(CSV.replace(old, new)))
    assert message in str(caught.value)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, len(CSV)), st.integers(0, 9), st.text("-.,;09e\"'°#\t \n", max_size=4))
def test_a_damaged_table_is_refused_or_monotonic(measure, at, length, damage):
    with contextlib.suppress(OlafError):
        steps = np.diff(readings(measure(CSV[:at] + damage + CSV[at + length :])), axis=0)
        assert (steps[:, 0] > 0).all() and (steps[:, 1] * steps[0, 1] > 0).all()
