import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_core.errors import OlafError
from olaf_hardware.protocol import SetPoint

MS = 1_000_000
DAMP = [None] * 3
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def commands(bench):
    return [bench.drive.layout.unpack_command(frame) for frame in bench.wire.sent]


def test_set_points_reach_the_shaft_and_its_state_comes_back(bench):
    shaft = bench.shafts[1]
    shaft.velocity, shaft.torque = -1.5, 7.0
    reading = bench.bus.exchange([None, SetPoint(-0.4, 25, 0.6), None])[1]
    assert shaft.target == pytest.approx(-0.4, abs=1e-4)
    assert (shaft.kp, shaft.kd) == pytest.approx((25, 0.6), rel=0.04)
    assert reading.position == pytest.approx(0.2, abs=2e-4)
    assert (reading.velocity, reading.torque) == pytest.approx((-1.5, 7.0), abs=0.02)
    assert (reading.temperature, reading.error) == (31, "")
    assert (bench.shafts[0].kp, bench.shafts[0].kd) == pytest.approx((0, 2), rel=0.02)


def test_stop_frames_damp_every_motor(bench):
    bench.bus.exchange([SetPoint(1, 25, 0.6)] * 3)
    for frame in bench.bus.stop_frames():
        bench.wire.write(frame)
    for shaft in bench.shafts:
        assert (shaft.kp, shaft.kd, shaft.feedforward) == pytest.approx((0, 2, 0), rel=0.02)


@quick
@given(st.floats(), st.floats() | st.floats(0, 99), st.floats() | st.floats(0, 9))
def test_any_set_point_is_sent_faithfully_or_refused_with_damping(make_bench, position, kp, kd):
    bench = make_bench(1)
    (reading,), shaft = bench.bus.exchange([SetPoint(position, kp, kd)]), bench.shafts[0]
    if reading.error:
        assert bench.wire.sent == bench.bus.stop_frames()
        assert not (abs(position) < 1e4 and 0 <= kp < 1000 and 0 <= kd < 26)
    else:
        assert shaft.target == pytest.approx(position, abs=1e-4)
        assert kp - 1.1 < shaft.kp <= kp + 1e-9 and kd - 0.04 < shaft.kd <= kd + 1e-9


def test_a_broadcast_id_or_a_damping_that_is_no_number_is_refused(bench):
    motor = bench.bus.motors[0]
    with pytest.raises(OlafError, match=f"/dev/legs: id {bench.drive.broadcast} is not from 0"):
        bench.protocol.open_bus(bench.wire, [replace(motor, id=bench.drive.broadcast)])
    with pytest.raises(OlafError, match="damping of id 0"):
        bench.protocol.open_bus(bench.wire, [replace(motor, damping=math.nan)])


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("silent", "does not answer"),
        ("mute", "does not answer"),
        ("zeros", "zero bytes"),
        ("wrong_model", "wrong model"),
    ],
)
def test_a_motor_with_no_good_reply_is_named_and_has_no_state(bench, fault, words):
    bench.emulator.inject(fault, 1)
    first, second, third = bench.bus.prepare()
    assert (first, third) == ("", "") and words in second
    assert {command[1:] for command in commands(bench)} == {(0,) * 6}  # no torque
    readings = bench.bus.exchange(DAMP)
    assert [reading is None for reading in readings] == [False, True, False]
    assert (bench.shafts[1].kd > 0) == (fault in ("mute", "zeros"))
    bench.emulator.inject("heal")
    assert None not in bench.bus.exchange(DAMP)


def test_an_error_is_named_while_the_motor_is_cool(bench):
    bench.emulator.inject("error", 2, 4)
    words = "an encoder fault (error 4)" if bench.drive.run == 1 else "overheating (error 4)"
    assert bench.bus.prepare() == ["", "", f"reports {words}"]
    assert [reading.error for reading in bench.bus.exchange(DAMP)] == ["", "", words]


def test_a_motor_that_stops_driving_is_noticed_even_with_no_error_code(bench):
    bench.emulator.inject("overload", 0)
    errors = [bench.bus.exchange(DAMP)[0].error for _ in range(3)]
    if bench.drive.run == 1:
        assert errors == ["overcurrent (error 2)"] * 3
    else:
        assert errors == ["", "", "mode 0, though mode 10 was asked for"]


@quick
@given(st.lists(st.tuples(st.integers(0, 9 * MS), st.integers(0, 80), st.binary(max_size=5))))
def test_a_late_split_or_noisy_reply_is_never_taken_for_another_motor_s(make_bench, spoils):
    bench, left = make_bench(), list(spoils)

    def spoil(time, reply):
        delay, cut, noise = left.pop() if left else (0, 0, b"")
        return [(time + delay, noise + reply[:cut]), (time + delay + 1, reply[cut:])]

    bench.wire.spoil = spoil
    for _ in range(len(spoils) // 3 + 2):
        for id, reading in enumerate(bench.bus.exchange(DAMP)):
            assert reading is None or reading.temperature == 30 + id
    bench.wire.time += 10 * MS
    assert None not in bench.bus.exchange(DAMP)


def test_the_reply_behind_another_s_late_one_is_still_read(bench):
    delays = [MS, 3 * MS]  # the first motor's arrives in the second's turn, ahead of its own
    bench.wire.spoil = lambda time, reply: [(time + (delays.pop() if delays else 0), reply)]
    first, second, third = bench.bus.exchange(DAMP)
    assert (first, second.temperature, third.temperature) == (None, 31, 32)


def test_one_late_reply_does_not_leave_a_lone_motor_a_cycle_behind(make_bench):
    bench, delays = make_bench(1), [3 * MS]
    bench.wire.spoil = lambda time, reply: [(time + (delays.pop() if delays else 0), reply)]
    assert bench.bus.exchange([None]) == [None]
    for celsius in (40, 41, 42):
        bench.wire.time += 2 * MS
        bench.shafts[0].temperature = celsius
        assert bench.bus.exchange([None])[0].temperature == celsius


def test_an_adapter_that_echoes_or_holds_replies_back_still_works(bench):
    wire = bench.wire
    wire.spoil = lambda time, reply: [(wire.time, wire.sent[-1]), (time + 16 * MS, reply)]
    assert bench.bus.prepare() == [""] * 3
    assert [reading.temperature for reading in bench.bus.exchange(DAMP)] == [30, 31, 32]
    bench.emulator.inject("silent")
    start = wire.time
    bench.bus.exchange([SetPoint(0, 25, 0.6)] * 3)
    assert wire.time - start < 40 * MS  # the watchdog must get its turn


def test_endless_noise_does_not_hold_the_loop(bench):
    def babble(deadline):
        bench.wire.time += MS // 10
        return b"\xfd\xee\xfe\xee"

    bench.wire.read = babble
    assert bench.bus.exchange(DAMP) == DAMP and bench.wire.time < 10 * MS
    assert all("unreadable bytes" in trouble for trouble in bench.bus.prepare())


def test_a_scan_lists_what_answers_and_applies_no_torque(bench, caplog):
    bench.emulator.inject("zeros", 1)
    found = bench.protocol.scan(bench.wire)
    assert [(each["id"], each["temperature_c"]) for each in found] == [(0, 30), (2, 32)]
    assert found[1]["position_rad"] == pytest.approx(0.3, abs=2e-4)
    assert set(commands(bench)) == {(id, 0, 0, 0, 0, 0, 0) for id in bench.protocol.ids}
    assert len(caplog.messages) == 1 and "id 1 answers with zero bytes" in caplog.text
