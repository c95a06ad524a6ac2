import numpy as np
import pytest

from olaf_core.errors import OlafError
from olaf_core.tables import table
from olaf_thermal.fitting.log import read_log

PLAIN = "time,temp,torque\n0,40,1.5\n1.25,41.5,-2\n"
SAME = {
    "plain": PLAIN,
    "semicolons": "time;temp;torque;;\n0;40;1,5;;\n1,25;41,5;-2;;\n",
    "quoted commas": 'time,temp,torque\n0,40,"1,5"\n"1,25","41,5",-2\n',
    "tabs": "Time (s)\tMotor temp\tTorque, Nm\r\n0\t40\t1.5\r\n1.25\t41.5\t-2\r\n",
    "aligned": "# t   temp  tau\n0     40    1.5\n1.25  41.5  -2\n",
    "titled": "Bench 3, neck\n\n" + PLAIN + "\n# done\n",
    "units row": "time,temp,torque\nms,°F,Nm\n0,104,1.5\n1250,106.7,-2\n",
    "signs": "Time (msecs),Temp ℉,Torque (mN·m)\n0,104,1500\n1250,106.7,-2000\n",
    "units in cells": "time,temp,torque\n0 ms,104 °F,150 Ncm\n1250 ms,106.7 °F,-200 Ncm\n",
    "actuator f": "time,temp_f,torque_f\n0,40,1.5\n1.25,41.5,-2\n",
    "actuator in brackets": "time,temp (neck),torque (neck)\n0,40,1.5\n1.25,41.5,-2\n",
    "thousands": 'time_ms,temp,torque\n0,40,1.5\n"1,250",41.5,−2\n',
    "unix ns": "stamp,temp,effort\n1700000000000000000,40,1.5\n1700000001250000000,41.5,-2\n",
    "days": "time,temp,torque\n45355.5,40,1.5\n45355.500014467593,41.5,-2\n",
    "iso": "t,temp,tau\n2024-03-31T00:59:59Z,40,1.5\n2024-03-31T03:00:00.25+02:00,41.5,-2\n",
    "local": "t,temp,tau\n1/2/2024 12:59:59 PM,40,1.5\n1/2/2024 1:00:00.25 PM,41.5,-2\n",
    "with ambient": "time,ambient_temp,motorTemp,current\n0,20,40,1.5\n1.25,20,41.5,-2\n",
    "appended": "time,temp,torque\n0,40,1.5\ntime,temp,torque\n1.25,41.5,-2\nMean,40.75,0\n2.5,4",
}


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8", **columns):
        (tmp_path / "log.csv").write_bytes(text.encode(encoding))
        return read_log(tmp_path / "log.csv", **columns)

    return run


def assert_is_plain(log):
    rows = np.column_stack([log.time - log.time[0], log.temperature, log.torque])
    expected = np.array([[0, 40, 1.5], [1.25, 41.5, -2]])
    assert rows[np.isfinite(log.time)] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("form", SAME)
def test_every_way_of_saving_reads_the_same(read, form):
    assert_is_plain(read(SAME[form]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert_is_plain(read(PLAIN.replace("temp", "Tür °C"), encoding, temperature="Tür °C"))


def test_empty_cells_are_missing_and_not_zero(read):
    log = read(PLAIN + "2,,N/A\n3,42,1e300\n")
    assert np.isnan(log.temperature[2]) and np.isnan(log.torque[2:]).all()


def test_one_named_column_finds_the_others_of_its_actuator(read):
    text = "t,knee_temp,neck_temp,knee_tau,neck_tau,neck_speed_rpm\n0,1,2,3,4,60\n"
    log = read(text, torque="Neck Tau", speed=None)
    assert (log.temperature[0], log.torque[0], log.speed[0]) == pytest.approx((2, 4, 2 * np.pi))
    assert read("t,Temp_T0,Temp_J1,Tau_J0\n0,1,2,3\n", torque="Tau_J0").temperature[0] == 1
    with pytest.raises(OlafError, match="--temperature from: knee_temp, neck_temp"):
        read(text)
    with pytest.raises(OlafError, match="did you mean 'neck_temp'"):
        read(text, temperature="nek_temp")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found no table"),
        ("0,40,1\n1,41,1\n", "found no table"),
        ("PK\x03\x04", "save it as plain CSV"),
        ("time,temp,x\n0,40,1\n", "no column is obviously the torque"),
        (PLAIN + "2,4o,1\n", "line 4, column 'temp': '4o' is not a number"),
        (PLAIN + "2,41,5,1\n", "line 4: 4 cells under 3 names"),
        ('time,temp,torque\n0,40,"1,250"\n', "decimal comma or thousands"),
        ("time,temp,torque\n2/1/2024 08:17,40,1\n", "not a time to the second"),
        ("time,temp,torque\n0,40,1.5-\n1,40,2-\n", "'1.5-' is not a number"),
        ("time,temp,torque (kg)\n0,40,1\n", "'kg' is not a known unit of torque"),
        ("time,temp,torque\nbeats,°C,Nm\n0,40,1\n", "'beats' is not a known unit of time"),
        ("time,temp,torque\n0,,1\n1,,2\n", "column 'temp' holds no numbers"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, text, cause):
    with pytest.raises(OlafError, match=cause):
        read(text)


@pytest.mark.parametrize("heading", ["torque (%)", "torque_A", "current", "Load", "tau (raw)"])
def test_what_is_only_proportional_to_torque_needs_its_constant(read, heading):
    text = PLAIN.replace("torque", heading)
    assert not read(text).in_newton_metres
    log = read(text, torque_constant=2.0)
    assert (log.in_newton_metres, log.torque[0]) == (True, 3.0)


def test_a_torque_constant_takes_the_place_of_the_unit(read):
    assert read(PLAIN.replace("torque", "torque_mNm"), torque_constant=1e-3).torque[0] == 1.5e-3


def test_blocks_join_up_and_stop_at_the_limit(read, monkeypatch):
    monkeypatch.setattr(table, "_BLOCK", 10)
    text = "time,temp,torque\n" + "".join(f"{i},40,1\n" for i in range(30))
    assert read(text).time.tolist() == list(range(30))
    monkeypatch.setattr(table, "MAX_ROWS", 20)
    with pytest.raises(OlafError, match="limit of 20 rows"):  # before any row is parsed
        read(text.replace("3,40", "3,4o"))
