import pytest

from olaf_core.errors import OlafError
from olaf_hardware.protocol import SetPoint, load_protocol

HOLD = [SetPoint(0.5, 25, 0.6)] * 3


def test_a_reply_ends_after_both_wire_times_and_the_turnaround(bench):
    frame = bench.drive.command(0, 0)
    expected = {"unitree-go": 182_500, "unitree-a1": 333_333}[bench.protocol.name]
    assert bench.emulator.receive(frame[:5], 1000) == []
    ((time, _),) = bench.emulator.receive(frame[5:], 1000)
    assert time - 1000 == pytest.approx(expected, abs=2)


def test_the_last_command_holds_when_the_host_stops_or_its_frames_are_bad(bench):
    bench.bus.exchange(HOLD)
    assert bench.emulator.receive(bench.bus.stop_frames()[0][:-1] + b"?", 10**9) == []
    bench.emulator.advance(3600 * 10**9)
    assert bench.shafts[0].kp > 24


def test_all_obey_a_broadcast_and_none_answers(bench):
    frame = bench.drive.command(bench.drive.broadcast, bench.drive.run, kd=2, speed=1, torque=3)
    assert bench.emulator.receive(frame, 0) == []
    assert [shaft.feedforward for shaft in bench.shafts] == pytest.approx([5] * 3, rel=0.02)


def test_turns_are_unknown_at_power_up_counted_after_it_and_lost_in_a_brownout(bench):
    shaft, sector = bench.shafts[0], bench.protocol.sector
    assert sector == pytest.approx(0.9926 if bench.drive.run == 1 else 0.6905, abs=1e-4)
    shaft.position = 0.1 - 2 * sector
    assert bench.bus.exchange(HOLD)[0].position == pytest.approx(0.1, abs=2e-4)
    assert shaft.target == pytest.approx(0.5 - 2 * sector, abs=1e-4)
    shaft.position += sector
    assert bench.bus.exchange(HOLD)[0].position == pytest.approx(0.1 + sector, abs=2e-4)
    bench.emulator.inject("brownout", 0)
    assert shaft.kp == 0
    assert bench.bus.exchange(HOLD)[0].position == pytest.approx(0.1, abs=2e-4)


def test_a_motor_at_rest_jitters(bench):
    readings = [bench.bus.exchange(HOLD)[0] for _ in range(60)]
    assert len({reading.position for reading in readings}) == 5
    assert all(0 < abs(reading.velocity) < 0.02 for reading in readings)


def test_a_go_cuts_off_at_90_degrees_until_its_power_is_cycled(bench):
    shaft, is_go = bench.shafts[0], bench.drive.run == 1
    bench.bus.exchange(HOLD)
    shaft.temperature = 90
    bench.emulator.advance(10**9)
    assert (shaft.kp == 0) == is_go
    shaft.temperature = 40
    bench.emulator.inject("heal")
    assert bench.bus.exchange(HOLD)[0].error == ("overheating (error 1)" if is_go else "")
    assert (shaft.kp == 0) == is_go
    bench.emulator.inject("brownout")
    assert bench.bus.exchange(HOLD)[0].error == "" and shaft.kp > 24


@pytest.mark.parametrize("arguments", [("melt",), ("mute", 9), ("error", 0, 256)])
def test_a_fault_that_does_not_exist_is_refused(bench, arguments):
    with pytest.raises(OlafError):
        bench.emulator.inject(*arguments)


def test_both_are_entry_points(bench):
    assert load_protocol(bench.protocol.name) is bench.protocol
