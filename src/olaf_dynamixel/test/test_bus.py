import math
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_description.catalogue import catalogue
from olaf_dynamixel import bus, packet, preparation, table
from olaf_dynamixel.models import ANGLE_STEP, MODELS, SPEED_STEP
from olaf_dynamixel.protocol import DYNAMIXEL
from olaf_hardware.conformance import Breach, check
from olaf_hardware.protocol import SetPoint

HOLD = SetPoint(0.5, 5.0, 0.2)


def powered(bench):
    return [id for id, servo in bench.servos.items() if servo.table[table.TORQUE_ENABLE]]


def silent(readings):
    return [id for id, reading in enumerate(readings, 1) if reading is None]


def follows(shaft, point):
    found = shaft.target, shaft.kp, shaft.kd
    return found == pytest.approx(point, rel=0.005, abs=ANGLE_STEP) and shaft.max_torque <= 2


def test_preparing_gives_no_torque_and_spares_the_eeprom(bench):
    assert powered(bench) == []
    servo = bench.servos[3]
    found = [servo.table[at] for at in (table.MODE, table.RETURN_DELAY, table.WATCHDOG)]
    assert found == [5, 0, 14]
    assert DYNAMIXEL.open_bus(bench, bench.bus.motors).prepare() == [""] * 10
    assert servo.eeprom_writes == 2


def test_the_documented_gains_become_these_registers(bench):
    bench.cycles(1, HOLD)
    held = bench.servos[1].table
    # 5 N·m/rad × 2π/4096 rad ÷ (2.69 mA × 6.4 N·m / 2.4 A) × 128 = 136.9
    assert [held[at] for at in (84, 82, 80, 102, 116)] == [137, 0, 684, 278, 2048 + 326]


@pytest.mark.parametrize("model", MODELS)
def test_every_model_gets_the_stiffness_and_the_cap_that_were_asked(make_bench, model):
    bench = make_bench(1, model, max_torque=0.5)
    assert bench.bus.prepare() == [""]
    bench.cycles(1, HOLD._replace(kd=0.15))  # within the weakest one's D register
    servo = catalogue()[model]  # none damps less than its back EMF, or pulls beyond its stall
    assert follows(bench.shafts[1], HOLD._replace(kd=max(0.15, servo.own_damping or 0)))
    assert 0.96 < bench.shafts[1].max_torque / min(0.5, servo.actuator.peak_torque) <= 1 + 1e-9


def test_an_xl330_on_two_cells_runs_with_its_voltage_alert_but_no_other(make_bench):
    bench = make_bench(3, "XL330-M288-7.4V", max_torque=0.5)
    for servo in bench.servos.values():
        servo.trouble = 0x01
    bench.servos[3].table[table.SHUTDOWN] = 53  # as from the factory
    bench.pause(0.01)
    first, second, third = bench.bus.prepare()
    assert (first, second) == ("", "") and "input voltage" in third
    assert bench.servos[3].table[table.SHUTDOWN] == 53
    assert [reading.error for reading in bench.cycles(4, HOLD)[:2]] == ["", ""]
    assert powered(bench) == [1, 2]
    bench.chain.inject("overload", 2)
    assert [reading.error for reading in bench.cycles(4, HOLD)[:2]] == ["", "overload"]


def test_a_servo_with_no_current_sensor_is_capped_by_a_duty_that_rises_with_its_speed(make_bench):
    bench = make_bench(1, "XL430-W250", max_torque=0.7)
    assert bench.bus.prepare() == [""]
    bench.cycles(2, SetPoint(0.0, 5.0, 0.1))
    # 5 N·m/rad × 2π/4096 rad ÷ (1.4 N·m / 885) × 128 = 621, and half the stall is half the duty.
    held = bench.servos[1].table
    assert [held[at] for at in (11, 84, 80, 100)] == [4, 621, 0, 442]
    bench.shafts[1].velocity, bench.shafts[1].torque = -1.5, 0.35  # a quarter of 57 rpm
    (reading,) = bench.cycles(2, SetPoint(0.0, 5.0, 0.1))
    assert held[100] == pytest.approx(0.75 * 885, abs=3)
    assert reading.torque == pytest.approx(0.35, abs=0.002)


def test_an_xc330_s_gain_is_divided_by_256_and_its_cap_is_on_the_supply_s_current(make_bench):
    bench = make_bench(1, "XC330-T288", max_torque=0.46)
    bench.bus.prepare()
    bench.cycles(1, SetPoint(0.0, 2.0, 0.0))
    # 2 N·m/rad × 2π/4096 rad ÷ (1 mA × 0.92 N·m / 0.8 A) × 256 = 683. Half the stall torque is
    # half the stall current at half the duty: 200 mA from the supply.
    held = bench.servos[1].table
    assert (held[84], held[102]) == (683, pytest.approx(200, abs=1))


@pytest.mark.parametrize(
    "left_behind",
    [{48: 1500, 52: 1000}, {10: 1}, {10: 13}, {11: 1}, {12: 1}, {60: 1}, {68: 0}, {11: 5, 100: 9}],
    ids=str,
)
def test_what_another_program_left_in_a_servo_does_not_change_a_goal(make_bench, left_behind):
    bench = make_bench(2)
    for address, value in left_behind.items():
        bench.servos[2].table[address] = value
    bench.shafts[2].position = 100 * ANGLE_STEP
    assert (bench.bus.prepare(), powered(bench)) == (["", ""], [])
    for _ in range(2):
        _, reading = bench.bus.exchange([SetPoint(-1.0, 5.0, 0.2), HOLD])
    assert reading.position == bench.shafts[2].position
    assert follows(bench.shafts[2], HOLD) and bench.shafts[2].max_torque > 1.98
    bench.chain.inject("brownout", 2)
    assert powered(bench) == [1]


@pytest.mark.parametrize(("recorded", "accepted"), [(-300, True), (None, True), (0, False)])
def test_a_homing_offset_must_be_the_one_of_the_calibration(make_bench, recorded, accepted):
    bench = make_bench(1)
    bench.servos[1].table[table.HOMING_OFFSET] = -300
    motor = replace(bench.bus.motors[0], encoder_settings=recorded)
    bench.bus = DYNAMIXEL.open_bus(bench, [motor])
    (problem,) = bench.bus.prepare()
    bench.cycles(2, HOLD)
    if accepted:
        assert (problem, powered(bench), bench.bus.encoder_settings) == ("", [1], {1: -300})
    else:
        assert "calibrate it again" in problem and powered(bench) == []


def test_a_read_only_bus_stores_nothing_and_a_scan_lists_what_would_be_stored(make_bench):
    bench = make_bench(2)
    bench.servos[2].table[table.DRIVE_MODE] = table.TORQUE_ON_BY_GOAL
    bench.bus.read_only = True
    assert bench.bus.prepare() == ["", ""]
    for _ in range(5):
        assert (silent(bench.cycles(1, None)), powered(bench)) == ([], [])
    assert [servo.eeprom_writes for servo in bench.servos.values()] == [0, 0]
    new = {"return_delay": 0, "mode": 5}
    assert [row["would_store"] for row in DYNAMIXEL.scan(bench)] == [new, new | {"drive_mode": 0}]
    DYNAMIXEL.open_bus(bench, bench.bus.motors).prepare()
    assert [servo.eeprom_writes for servo in bench.servos.values()] == [2, 3]
    assert not any("would_store" in row for row in DYNAMIXEL.scan(bench))


def test_a_read_only_bus_waits_for_return_delays_behind_a_slow_adapter(make_bench):
    bench = make_bench(20)
    bench.bus.read_only, bench.latency = True, 16_000_000
    assert not any(bench.bus.prepare())
    assert [silent(bench.cycles(1, None)) for _ in range(3)] == [[], [], []]


def test_the_cap_keeps_within_the_servo_s_own_limit(make_bench):
    bench = make_bench(1, max_torque=100)
    bench.servos[1].table[table.CURRENT_LIMIT] = 90
    assert bench.bus.prepare() == [""]
    assert bench.servos[1].table[table.GOAL_CURRENT] == 90


def test_current_minus_one_and_velocity_minus_three_are_read_exactly(bench):
    step = MODELS["XH540-V150"].torque_step
    shaft = bench.shafts[2]
    shaft.torque, shaft.velocity, shaft.position = -step, -3 * SPEED_STEP, -3000 * ANGLE_STEP
    shaft.temperature, shaft.voltage = 41, 23.5
    wire = []
    bench.damage_reply = lambda data: wire.append(data) or data
    reading = bench.cycles(1, None)[1]
    assert reading == (shaft.position, -3 * SPEED_STEP, -step, 41, 23.5, "")
    assert b"\xff\xff\xfd\xfd" in wire[1]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(), st.floats(), st.floats())
def test_any_set_point_is_clamped_or_turns_the_torque_off(make_bench, position, kp, kd):
    bench = make_bench(1)
    bench.bus.prepare()
    bench.cycles(1, HOLD)
    bench.cycles(1, SetPoint(position, kp, kd))
    shaft, step = bench.shafts[1], MODELS["XH540-V150"].kp_step
    if all(map(math.isfinite, (position, kp, kd))) and kp >= 0 and kd >= 0:
        assert shaft.kp == pytest.approx(min(kp, 16383 * step), abs=step)
        assert shaft.target == pytest.approx(min(max(position, -1611.6), 1605.4), abs=0.1)
    else:
        assert powered(bench) == []


@pytest.mark.parametrize("fault", ["silent", "mute", "zeros"])
@pytest.mark.parametrize("lost", [1, 4, 10])
def test_one_missing_servo_blanks_no_other_and_slows_only_one_cycle(bench, fault, lost):
    bench.cycles(2, HOLD)
    bench.chain.inject(fault, lost)
    assert silent(bench.cycles(1, HOLD)) == [lost]
    for _ in range(12):
        assert silent(bench.cycles(1, HOLD)) == [lost]
        assert bench.longest < 10
    bench.chain.inject("heal")
    assert silent(bench.cycles(1, HOLD)) == []


def test_a_servo_that_returns_is_heard_although_others_stay_away(bench):
    for id in (2, 3, 4, 7):
        bench.chain.inject("mute", id)
    assert silent(bench.cycles(4, HOLD)) == [2, 3, 4, 7]
    bench.chain.inject("heal", 4)
    assert silent(bench.cycles(4, HOLD)) == [2, 3, 7]


def test_a_dead_bus_holds_a_cycle_up_for_less_than_40_ms(bench):
    bench.chain.inject("silent")
    assert len(silent(bench.cycles(5, HOLD))) == 10
    assert bench.longest < 40
    bench.chain.inject("heal")
    assert silent(bench.cycles(1, HOLD)) == []


def test_replies_that_take_16_ms_are_all_heard(bench):
    bench.latency = 16_000_000
    for _ in range(12):
        assert silent(bench.cycles(1, HOLD)) == []
    assert all(follows(shaft, HOLD) for shaft in bench.shafts.values())


def test_an_absent_servo_and_a_wrong_model_are_named_and_never_powered(make_bench):
    bench = make_bench(4)
    bench.chain.inject("mute", 1)
    bench.chain.inject("wrong_model", 3, 1020)
    wrong = "is the wrong model: XM430-W350, not XH540-V150"
    assert bench.bus.prepare() == ["does not answer", "", wrong, ""]
    readings = bench.cycles(1, HOLD)
    assert (silent(readings), readings[2].error, powered(bench)) == ([1], wrong, [2, 4])
    bench.chain.inject("heal")
    assert bench.bus.prepare() == [""] * 4


def test_an_overload_is_named_at_once_and_needs_a_reboot(bench):
    bench.cycles(2, HOLD)
    bench.shafts[5].position = 0.25
    bench.chain.inject("overload", 5)
    readings = bench.cycles(1, HOLD)
    assert [reading.error for reading in readings] == [""] * 4 + ["overload"] + [""] * 5
    assert readings[4].position == pytest.approx(0.25, abs=ANGLE_STEP)
    bench.chain.inject("heal")
    assert bench.cycles(12, HOLD)[4].error == "overload"
    assert 5 not in powered(bench) and len(powered(bench)) == 9
    assert bench.bus.prepare()[4] == "reports overload, and is being rebooted"
    bench.pause(1)
    assert bench.bus.prepare() == [""] * 10
    assert bench.cycles(1, HOLD)[4].error == ""
    assert follows(bench.shafts[5], HOLD)


def test_a_servo_that_restarts_under_load_is_named_and_stays_off(bench):
    bench.cycles(2, HOLD)
    bench.chain.inject("brownout", 6)
    assert "lost its gains" in bench.cycles(45, HOLD)[5].error
    assert 6 not in powered(bench)
    assert bench.cycles(1, None)[5].error == ""
    bench.cycles(1, HOLD)
    assert follows(bench.shafts[6], HOLD)


def test_the_watchdog_stops_the_servos_and_is_cleared_when_the_host_returns(bench):
    bench.cycles(2, HOLD)
    bench.pause(0.29)
    assert {servo.table[table.WATCHDOG] for servo in bench.servos.values()} == {-1}
    assert bench.shafts[1].target == 0
    bench.cycles(1, HOLD)
    assert {servo.table[table.WATCHDOG] for servo in bench.servos.values()} == {14}
    assert all(follows(shaft, HOLD) for shaft in bench.shafts.values())


def test_conformance_catches_a_watchdog_that_trips_in_a_pause(monkeypatch):
    monkeypatch.setattr(preparation, "WATCHDOG_STEPS", 5)
    monkeypatch.setattr(bus, "WATCHDOG_STEPS", 5)
    with pytest.raises(Breach, match="dropped its set point"):
        check("dynamixel", "paused")


def test_a_watchdog_that_tripped_on_a_loose_cable_is_cleared_too(bench):
    bench.cycles(2, HOLD)
    bench.chain.inject("silent", 3)
    bench.cycles(30, HOLD)
    assert bench.servos[3].table[table.WATCHDOG] == -1
    bench.chain.inject("heal")
    bench.cycles(12, HOLD)
    assert follows(bench.shafts[3], HOLD)


@pytest.mark.parametrize("lost", range(6))
def test_any_write_that_is_lost_at_power_up_is_mended_and_exceeds_no_cap(bench, lost):
    fates = iter([True] * lost + [False])
    bench.damage = lambda data: data if next(fates, True) else b""
    for _ in range(12):
        assert {reading.error for reading in bench.cycles(1, HOLD)} == {""}
        assert all(s.kp < 5.1 and (s.max_torque <= 2 or not s.kp) for s in bench.shafts.values())
    assert all(follows(shaft, HOLD) for shaft in bench.shafts.values())
    assert {servo.table[table.WATCHDOG] for servo in bench.servos.values()} == {14}


def test_noise_loses_a_few_readings_and_falsifies_none(bench):
    dice = random.Random(0)

    def flip(data):
        at = dice.randrange(len(data))
        flipped = data[:at] + bytes([data[at] ^ 1 << dice.randrange(8)]) + data[at + 1 :]
        return flipped if dice.random() < 0.02 else data

    bench.damage = bench.damage_reply = flip
    for id, shaft in bench.shafts.items():
        shaft.position = 100 * id * ANGLE_STEP
    heard = [each for _ in range(300) for each in enumerate(bench.cycles(1, HOLD), 1) if each[1]]
    assert 2850 < len(heard) < 3000
    assert all((r.position, r.error) == (bench.shafts[id].position, "") for id, r in heard)


def test_the_stop_frame_reaches_a_mute_servo_after_half_a_packet_and_gets_no_reply(bench):
    bench.cycles(1, HOLD)
    bench.chain.inject("mute", 2)
    assert len(powered(bench)) == 10
    bench.chain.receive(packet.sync_write(116, dict.fromkeys(range(20), bytes(4)))[:20], bench.time)
    assert [bench.chain.receive(frame, bench.time) for frame in bench.bus.stop_frames()] == [[]]
    assert powered(bench) == []


def test_a_scan_only_pings_and_reads(make_bench):
    bench = make_bench(2)
    bench.chain.plug_in("XC330-T288", bench.shafts[1], 252, bench.baud)
    bench.shafts[2].temperature = 85
    found = DYNAMIXEL.scan(bench)
    rows = [(row["id"], row["model"], row["temperature_c"], row["error"]) for row in found]
    assert rows == [
        (1, "XH540-V150", 30, ""),
        (2, "XH540-V150", 85, "overheating"),
        (252, "XC330-T288", 30, ""),
    ]
    assert {sent.instruction for sent in bench.sent} == {packet.PING, packet.READ}
