"""What the conformance suite cannot know of Robstride's motors."""

from dataclasses import replace

import pytest

from olaf_core.errors import OlafError
from olaf_hardware.can import slcan
from olaf_hardware.can.slcan import Frame
from olaf_hardware.conformance import check
from olaf_hardware.protocol import SetPoint
from olaf_robstride import frames
from olaf_robstride.emulation.motor import CAN_TIMEOUT, RUN_MODE
from olaf_robstride.models import MODELS
from olaf_robstride.protocol import ROBSTRIDE

HOLD = SetPoint(0.5, 40.0, 1.0)


def test_frames_are_those_of_the_manual_and_of_real_motors():
    loc_kp = frames.Parameter(0x701E, "<f")
    assert frames.read(0x7F, loc_kp) == (0x1100FD7F, bytes.fromhex("1e70000000000000"))
    assert frames.value_in(Frame(0x11007FFD, bytes.fromhex("1e7000000000f041")), loc_kp) == 30
    assert frames.write(1, frames.RUN_MODE, 1) == (0x1200FD01, bytes.fromhex("0570000001000000"))
    # An RS03 refuses a parameter with a flag and zeros (huggingface/lerobot, pull request 4070).
    assert frames.value_in(Frame(0x110115FD, bytes.fromhex("1e70000000000000")), loc_kp) is None


def test_every_model_on_one_bus_gets_and_reads_the_same_values(make_bench):
    bench = make_bench(*MODELS).prepared()
    for shaft in bench.shafts:
        shaft.velocity, shaft.torque = -7.0, 4.0
    for reading, shaft in zip(
        bench.cycles(2, HOLD._replace(position=1.1)), bench.shafts, strict=True
    ):
        assert reading[:5] == pytest.approx((0.5, -7.0, 4.0, 30.0, 48.0), abs=0.005)
        assert (shaft.target, shaft.kp, shaft.kd) == pytest.approx((1.1, 40, 1), rel=0.002)
        assert (shaft.feedforward, shaft.max_torque, reading.error) == (0, 5, "")


def test_twelve_motors_fit_200_hz_and_no_write_overflows_the_kernel_s_queue(make_bench):
    bench, writes = make_bench(*["RS02"] * 12).prepared(), []
    write = bench.port.write
    bench.port.write = lambda data: (writes.append(data), write(data))
    assert all(bench.cycles(3, HOLD)) and bench.took < 5
    assert max(len(slcan.decode(data)[0]) for data in writes) < 10


def test_with_every_process_dead_the_motor_s_own_time_out_switches_it_off(make_bench):
    bench = make_bench("RS02").prepared()
    (shaft,) = bench.shafts
    bench.cycles(2, HOLD)
    bench.pause(0.26)
    assert shaft.kp
    bench.pause(0.03)
    assert not shaft.kp
    assert "switched itself off" in bench.cycles(10, HOLD)[0].error and not shaft.kp
    assert not bench.prepared().cycles(2, HOLD)[0].error and shaft.kp


def test_it_is_off_until_its_first_set_point_and_damps_after_its_last(make_bench):
    bench = make_bench("RS03").prepared()
    (shaft,) = bench.shafts
    assert not bench.motors[0].enabled
    bench.cycles(2, HOLD)
    assert not bench.cycles(100)[0].error
    assert (shaft.kp, shaft.kd) == (0, pytest.approx(0.5, abs=0.002))


def test_a_restart_while_idle_is_found_and_the_motor_is_not_enabled_without_its_time_out(
    make_bench,
):
    bench = make_bench("RS02", "RS02").prepared()
    bench.network.inject("brownout", 2)
    bench.cycles(4)
    sound, restarted = bench.cycles(2, HOLD)
    assert not sound.error and "lost its settings" in restarted.error
    assert not bench.motors[1].enabled


def test_an_earlier_host_s_mode_and_set_point_are_undone(make_bench):
    bench = make_bench("RS02")
    (motor,), (shaft,) = bench.motors, bench.shafts
    bench.port.write(slcan.encode(frames.move(1, MODELS["RS02"], SetPoint(-3.0, 400.0, 1.0))))
    motor.parameters[RUN_MODE] = 2
    bench.prepared().port.write(slcan.encode(frames.request(frames.Kind.ENABLE, 1)))
    assert motor.enabled and (motor.parameters[RUN_MODE], shaft.kp) == (0, 0)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda m: setattr(m, "firmware", (0, 3, 1, 41)), "is the wrong model: RS03, not RS02"),
        (lambda m: setattr(m, "firmware", (0, 2, 3, 4)), "misreads gains"),
        (lambda m: setattr(m, "firmware", None), "does not tell its model"),
        (lambda m: m.parameters.pop(CAN_TIMEOUT), "did not take its CAN time-out"),
        (lambda m: setattr(m.shaft, "voltage", 65.0), "reports overvoltage"),
    ],
)
def test_a_motor_that_cannot_be_trusted_is_named_and_never_enabled(make_bench, change, complaint):
    bench = make_bench("RS02")
    (motor,) = bench.motors
    change(motor)
    bench.bus.prepare()
    assert complaint in bench.cycles(5, HOLD)[0].error and not motor.enabled


def test_more_damping_than_a_frame_can_hold_is_refused(make_bench):
    assert "at most 5" in make_bench("RS02", damping=6.0).bus.prepare()[0]


def test_a_fault_stays_for_the_doctor_and_is_cleared_by_a_reset(make_bench):
    bench = make_bench("RS02")
    bench.network.inject("overload")
    bench.bus.read_only = True
    assert bench.bus.prepare() == ["reports overload"]
    bench.bus.read_only = False
    assert bench.bus.prepare() == [""]


def test_a_zero_that_another_tool_has_moved_voids_the_calibration(make_bench):
    bench = make_bench("RS02").prepared()
    calibrated = replace(bench.bus.motors[0], encoder_settings=bench.bus.encoder_settings[1])
    bus = ROBSTRIDE.open_bus(bench.port, [calibrated])
    assert bus.prepare() == [""]
    bench.port.write(slcan.encode(Frame(0x0600FD01, b"\1" + bytes(7))))
    assert "calibrate it again" in bus.prepare()[0]


def test_two_motors_with_one_id_are_told_apart_and_neither_is_renumbered(make_bench):
    bench = make_bench("RS02", "RS05", "RS03")
    bench.motors[2].id = 1
    first, second = ROBSTRIDE.scan(bench.port)
    assert (first["error"], second["error"]) == ("2 motors with this id", "")
    for old, new, complaint in ((1, 9, "connect only one"), (2, 1, "taken"), (5, 9, "not answer")):
        with pytest.raises(OlafError, match=complaint):
            ROBSTRIDE.renumber(bench.port, old, new)
    assert [motor.id for motor in bench.motors] == [1, 2, 1]


@pytest.mark.parametrize("name", ["whole_turns", "brown_out"])
def test_the_rs01_knows_its_angle_only_within_a_turn_of_its_rotor(name):
    check("robstride-rs01", name)
