"""What is particular to these servos. The conformance checks have the rest."""

import math
from dataclasses import replace

import pytest

from olaf_core.errors import OlafError
from olaf_feetech import packet, table
from olaf_feetech.protocol import FEETECH
from olaf_hardware.bus_messages import Damp
from olaf_hardware.conformance.trial import Trial
from olaf_hardware.emulation.device import Shaft
from olaf_hardware.protocol import SetPoint

HOLD = SetPoint(0.1, 13.4, 0.55)


def pull(shaft):
    return shaft.kp * (shaft.target - shaft.position)


def test_fourteen_servos_fit_a_cycle_and_wear_no_eeprom_even_if_left_unlocked(make_bench):
    bench = make_bench()
    bench.servos[3].memory[table.LOCK] = 0
    bench.prepared()
    for kp in range(30):
        bench.cycles(1, SetPoint(0.0, kp, 0.55))
        assert bench.longest < 6
    assert not any(servo.eeprom_writes for servo in bench.servos.values())


@pytest.mark.parametrize(("volts", "p"), [(7.4, 25), (8.4, 22), (6.6, 28)])
def test_stiffness_does_not_change_with_the_battery(make_bench, volts, p):
    bench = make_bench(1)
    bench.shafts[1].voltage = volts
    (reading,) = bench.prepared().cycles(5, HOLD)
    assert bench.servos[1].memory[table.P_GAIN] == p
    assert (pull(bench.shafts[1]), reading.torque) == pytest.approx((1.34, 1.34), abs=0.02)


def test_with_its_host_gone_a_servo_holds_on_but_keeps_to_the_limit(make_bench):
    bench = make_bench(1, max_torque=1.5).prepared()
    bench.cycles(5, HOLD)
    bench.shafts[1].position = -1.0
    bench.pause(5)
    assert pull(bench.shafts[1]) == pytest.approx(1.5, abs=0.01)


def test_a_goal_beyond_the_end_of_the_turn_stops_there(make_bench):
    bench = make_bench(1)
    bench.shafts[1].position = 3.1
    bench.prepared().cycles(3, SetPoint(3.3, 13.4, 0.55))
    assert table.word(bench.servos[1].memory, table.GOAL) == 4095


def test_two_seconds_of_stall_are_an_overload_and_no_goal_follows(make_bench):
    bench = make_bench(1).prepared()
    assert not bench.cycles(200, SetPoint(1.0, 13.4, 0.55))[0].error
    assert bench.cycles(20, SetPoint(1.0, 13.4, 0.55))[0].error == "overload"
    assert bench.shafts[1].kp == 0
    assert bench.bus.prepare() == [""]


@pytest.mark.parametrize(
    ("address", "value", "words"),
    [(table.MODE, 1, "mode 1"), (table.RESOLUTION, 2, "resolution"), (14, 70, "input voltage")],
)
def test_a_servo_that_is_set_up_otherwise_is_named_and_never_driven(
    make_bench, address, value, words
):
    bench = make_bench(2)
    bench.servos[2].memory[address] = value
    first, second = bench.bus.prepare()
    assert not first and words in second
    bench.cycles(3, HOLD)
    assert [servo.memory[table.TORQUE] for servo in bench.servos.values()] == [1, 0]


@pytest.mark.parametrize(
    ("limits", "phase", "turns"),
    [((800, 2000), 12, 0), ((2300, 2800), 12, 0), ((0, 0), 28, 1), ((0, 4095), 28, -1)],
)
def test_stored_limits_and_counted_turns_do_not_change_a_goal(make_bench, limits, phase, turns):
    bench = make_bench(1)
    servo, shaft = bench.servos[1], bench.shafts[1]
    servo.stored[9:13] = b"".join(count.to_bytes(2, "little") for count in limits)
    servo.stored[18] = phase
    servo.restart(0)
    shaft.position = turns * math.tau
    (reading,) = bench.prepared().cycles(10, HOLD)
    assert (reading.position, pull(shaft)) == pytest.approx((0, 1.34), abs=0.02)
    assert servo.eeprom_writes == 0


def test_a_restart_that_brings_back_only_the_stored_limits_is_named(make_bench):
    bench = make_bench(1).prepared()
    servo = bench.servos[1]
    servo.stored[:40] = servo.memory[:40]
    servo.stored[11:13] = (2000).to_bytes(2, "little")
    servo.restart(0)
    assert "restarted" in bench.cycles(1)[0].error
    bench.cycles(2, HOLD)
    assert bench.shafts[1].kp == 0


@pytest.mark.parametrize(("volts", "ok"), [(8.4, True), (8.7, True), (8.8, False), (3.9, False)])
@pytest.mark.parametrize("unload_mask", [44, 47])
def test_a_full_two_cell_pack_is_accepted_and_a_wrong_supply_is_not(
    make_bench, volts, ok, unload_mask
):
    bench = make_bench(1)
    bench.shafts[1].voltage, bench.servos[1].memory[19] = volts, unload_mask
    (row,), (problem,) = FEETECH.scan(bench.port), bench.bus.prepare()
    (reading,) = bench.cycles(5, HOLD)
    for text in (row["error"], problem, reading.error):
        assert text == "" if ok else "voltage" in text
    assert (bench.shafts[1].kp > 0) == ok


def test_the_last_of_fourteen_new_servos_is_read_once_their_return_delays_are_zeroed(make_bench):
    bench = make_bench()
    assert {servo.memory[7] for servo in bench.servos.values()} == {250}
    bench.prepared()
    assert all(all(bench.cycles(1, HOLD)) for _ in range(5))
    assert {(servo.memory[7], servo.stored[7]) for servo in bench.servos.values()} == {(0, 250)}


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("armed", [True, False])
def test_crossing_the_encoder_s_end_is_named_and_forbids_arming_until_it_is_back(side, armed):
    trial = Trial(FEETECH)
    trial.shaft.position = side * (math.pi - 0.1)
    trial.calibrate(trial.shaft.position)
    trial.bus.motors[trial.at] = replace(
        trial.bus.motors[trial.at], rest_angle=trial.shaft.position
    )
    trial.arm() if armed else trial.ready()
    trial.turn(side * 0.2)
    assert "end of its encoder's turn" in trial.report.fault
    trial.loop.obey(Damp(reset=True), trial.now)
    assert "end of its encoder's turn" in trial.run(0.4, 0.0).refused
    assert trial.shaft.kp == 0
    trial.turn(side * -0.2)
    trial.loop.obey(Damp(reset=True), trial.now)
    trial.arm()


@pytest.mark.parametrize(("address", "value"), [(31, 200), (18, 12 | 0x81)])
def test_an_offset_or_direction_stored_since_the_calibration_is_refused(make_bench, address, value):
    bench = make_bench(1).prepared()
    motor = replace(bench.bus.motors[0], encoder_settings=bench.bus.encoder_settings[1])
    bus = FEETECH.open_bus(bench.port, [motor])
    assert bus.prepare() == [""]
    bench.servos[1].memory[address] = value
    assert "calibrate it again" in bus.prepare()[0]
    assert bench.bus.prepare() == [""]  # as for `olaf calibrate`, which has no record yet


def test_coarse_speeds_no_acknowledgements_and_an_echoing_adapter_all_work(make_bench):
    bench = make_bench(2)
    bench.servos[1].memory[table.PHASE] = bench.servos[2].memory[table.REPLY_LEVEL] = 0
    receive = bench.chain.receive
    bench.chain.receive = lambda data, now: [(now, data), *receive(data, now)]
    for shaft in bench.shafts.values():
        shaft.velocity = -2.0
    speeds = [reading.velocity for reading in bench.prepared().cycles(2)]
    assert speeds == pytest.approx([-2, -2], abs=0.04)


def test_a_lost_gain_is_mended_and_a_quick_restart_is_named(make_bench):
    bench = make_bench().prepared()
    bench.cycles(2, HOLD)
    bench.servos[4].memory[table.P_GAIN] = 90
    bench.servos[9].restart(0)
    readings = bench.cycles(16, HOLD)
    assert bench.servos[4].memory[table.P_GAIN] == 25
    assert [id for id, reading in enumerate(readings, 1) if "restarted" in reading.error] == [9]
    assert bench.shafts[9].kp == 0


@pytest.mark.parametrize("fault", ["silent", "zeros"])
def test_missing_servos_blank_no_other_and_are_heard_when_they_return(make_bench, fault):
    bench = make_bench().prepared()
    for id, lost in ((1, [1]), (7, [1, 7])):
        bench.chain.inject(fault, id)
        for _ in range(3):
            assert [id for id, r in enumerate(bench.cycles(1, HOLD), 1) if not r] == lost
    bench.chain.inject("heal", 7)
    assert bench.cycles(2, HOLD)[6]
    bench.chain.inject("silent")
    bench.cycles(3, HOLD)
    assert bench.longest < 20


def test_a_scan_only_reads_even_behind_a_slow_adapter(make_bench, caplog):
    bench = make_bench(2)
    bench.chain.plug_in("STS3215", Shaft(0.5, voltage=12.0), 252)
    bench.chain.plug_in("STS3215", Shaft(voltage=7.4), 2)
    bench.port.latency, codes, receive = 16_000_000, set(), bench.chain.receive
    bench.chain.receive = lambda data, now: codes.add(data[4]) or receive(data, now)
    bench.servos[2].memory[table.MODEL] = 1
    first, last = FEETECH.scan(bench.port)
    assert (first["id"], first["model"], first["error"]) == (1, "STS3215", "")
    assert (last["id"], last["position_rad"]) == (252, pytest.approx(0.5, abs=0.001))
    assert "voltage" in last["error"]
    assert "share an id" in caplog.text
    assert codes == {0, packet.READ}


def test_an_id_and_a_centre_are_stored_and_a_taken_id_is_refused(make_bench):
    bench = make_bench(2)
    bench.shafts[1].position = -2.5
    with pytest.raises(OlafError, match="id 2 is taken"):
        FEETECH.renumber(bench.port, 1, 2)
    with pytest.raises(OlafError, match="id 5 does not answer"):
        FEETECH.renumber(bench.port, 5, 6)
    FEETECH.renumber(bench.port, 1, 20)
    FEETECH.centre(bench.port, 20)
    assert bench.servos[1].memory[table.LOCK] == 1
    bench.chain.inject("brownout")
    bench.pause(0.4)
    assert {row["id"]: row["position_rad"] for row in FEETECH.scan(bench.port)} == {2: 0, 20: 0}
    assert bench.shafts[1].kp == 0
