"""The loop's rules, on a bus that carries a knee and two show functions."""

import math

import pytest

from olaf_hardware import port
from olaf_hardware.bus_loop import BusLoop
from olaf_hardware.bus_messages import Axis, BusSpec, Damp, Follow, Keep
from olaf_hardware.protocol import Reading

MS = 1_000_000
AXES = tuple(
    Axis(name, id, "any", name == "knee", -2, 2, 1, 20, 20, angle=0.0)
    for id, name in enumerate(("eye", "knee", "jaw"))
)


class Table:
    """A bus and a clock that do as the test says."""

    def __init__(self):
        self.time, self.checks, self.sent = 1000 * MS, 0, []
        self.problems = [""] * 3
        self.readings = [Reading(0.0, 0.0, 0.0, 30.0, 24.0, "")] * 3
        self.loop = BusLoop(BusSpec("mixed", "ttyUSB9", "any", 1, 100, 50, AXES), self, 1.0, self)

    def now(self):
        return self.time

    def prepare(self):
        assert not self.loop.live  # it is slow, and the guardian would take it for a hang
        self.checks += 1
        return self.problems

    def exchange(self, set_points):
        self.sent = set_points
        return self.readings

    def run(self, cycles=1, body=None, show=None, kp=10.0):
        for _ in range(cycles):
            if body is not None:
                self.loop.obey(Follow(True, [body], [kp], [1.0], self.time), self.time)
            if show is not None:
                self.loop.obey(Follow(False, [show] * 2, [kp] * 2, [1.0] * 2, self.time), self.time)
            self.loop.cycle(self.time)
            self.time += 10 * MS
        return self.loop.report(self.time)

    def change(self, at, **fields):
        self.readings[at] = self.readings[at]._replace(**fields)

    @property
    def torque(self):
        return [point is not None for point in self.sent]


@pytest.fixture
def table():
    table = Table()
    assert not table.run(26).unready
    table.run(1, body=0.0, show=0.0)
    assert table.torque == [True] * 3
    return table


def test_nothing_is_armed_before_the_check_and_the_rate():
    table = Table()
    assert "still being checked" in table.run(1, body=0.0).refused
    assert "still being measured" in table.run(20, body=0.0).refused
    assert table.torque == [False] * 3
    report = table.run(10, body=0.0)
    assert (report.refused, report.powered) == ("", True)
    assert report.rate == pytest.approx(100, rel=0.05)
    assert table.torque == [False, True, False]


def test_stale_show_targets_damp_only_the_show_until_they_return(table):
    assert not table.run(30, body=0.0).fault
    assert table.torque == [False, True, False]
    table.change(0, position=0.3)
    table.run(1, body=0.0)
    table.run(1, body=0.0, show=0.0)
    assert table.sent[0].position == pytest.approx(0.3)


def test_stale_body_targets_damp_everything_until_a_reset(table):
    table.loop.obey(Keep(True, table.time), table.time)
    assert table.run(29, show=0.0).powered
    assert "no fresh targets" in table.run(1, show=0.0).fault
    assert table.torque == [False] * 3
    table.loop.obey(Damp(), table.time)
    assert not table.run(150, body=0.0).powered
    table.loop.obey(Damp(reset=True), table.time)
    assert table.run(2, body=0.0).powered


def test_after_a_pause_of_its_own_it_goes_on_from_the_last_set_point(table):
    table.run(60, body=0.0, show=0.0)
    table.time += 200 * MS
    table.run(1, body=0.3, show=0.0)
    assert table.sent[1] == (0.0, 10.0, 1.0)
    for _ in range(60):
        report = table.run(1, body=0.3, show=0.0)
        assert (report.powered, report.fault, report.warnings) == (True, "", ())
    assert table.sent[1].position == pytest.approx(0.3)


def test_after_a_longer_pause_its_first_frame_damps(table):
    table.time += 280 * MS
    assert "no fresh targets" in table.run().fault
    assert table.torque == [False] * 3


def test_a_reset_damps_before_it_checks(table):
    table.loop.obey(Damp(reset=True), table.time)
    table.run()
    assert (table.torque, table.checks) == ([False] * 3, 1)
    assert table.run().resets == 1
    assert table.checks == 2


@pytest.mark.parametrize(
    ("fields", "age", "reason"),
    [
        (([0.5], [10], [1]), 290, "they are 0.29 s old"),
        (([0.5, 0.5], [10], [1]), 0, "they are not for 1 joints"),
        (([0.5], [math.inf], [1]), 0, "kp of knee is inf"),
        (([0.5], [10], [-1]), 0, "kd of knee is -1.0"),
    ],
)
def test_bad_targets_are_refused_and_do_not_feed_the_watchdog(table, fields, age, reason):
    for _ in range(28):
        table.loop.obey(Follow(True, *fields, table.time - age * MS), table.time)
        assert table.run().refused == reason
        assert table.sent[1].position == 0
    assert table.run().fault


def test_a_joint_that_was_limp_starts_from_where_it_is(table):
    table.run(3, body=0.0, kp=0.0)
    table.change(1, position=0.4)
    table.run(1, body=0.0, kp=0.0)
    table.run(1, body=0.0)
    assert 0.25 < table.sent[1].position < 0.4


def test_a_show_actuator_drops_out_until_he_is_disarmed_and_then_forbids_arming(table):
    table.readings[2] = None
    report = table.run(200, body=0.0, show=0.0)
    assert report.dropped == ("jaw (id 2 on ttyUSB9): no reply to 5 reads in a row",)
    assert (table.torque, table.checks, report.unready) == ([True, True, False], 1, ())
    table.problems[2] = "does not answer"
    table.loop.obey(Damp(), table.time)
    report = table.run(110)
    assert (report.dropped, report.unready) == ((), ("jaw (id 2 on ttyUSB9): does not answer",))
    table.problems[2], table.readings[2] = "", table.readings[0]
    report = table.run(100)
    assert (report.unready, report.recounts, table.checks) == ((), 0, 3)


def test_an_adapter_s_latency_timer_is_read_and_named(tmp_path, monkeypatch):
    monkeypatch.setattr(port, "_ADAPTERS", tmp_path)
    (timer := tmp_path / "ttyUSB9" / "latency_timer").parent.mkdir()
    timer.write_text("16\n")
    (warning,) = Table().run().warnings
    assert f"16 ms; write 0 to {timer}" in warning
    timer.write_text("1\n")
    assert not Table().run(30).warnings


def test_feed_forward_reaches_a_plug_in_as_a_set_point_and_starts_softly(table):
    torques = []
    for _ in range(70):
        table.loop.obey(Follow(True, [0.0], [10.0], [1.0], table.time, [2.0], [3.0]), table.time)
        table.run()
        position, kp, _ = table.sent[1]
        torques.append(kp * position)
    assert torques[5] < 1
    assert torques[-1] == pytest.approx(1.0 * 2.0 + 3.0)
