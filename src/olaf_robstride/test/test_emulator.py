"""The emulator, driven by the maker's own library through python-can and a pseudo-terminal."""

import select

import can
import pytest
from robstride_dynamics import Motor, ParameterType, RobstrideBus

from olaf_hardware.emulation.device import Shaft
from olaf_hardware.emulation.mechanics import FreeShafts
from olaf_hardware.emulation.rig import Rig
from olaf_robstride.protocol import ROBSTRIDE


class Maker(RobstrideBus):
    """The library on the rig's time: the rig runs whenever the library would wait for a reply."""

    def __init__(self, rig):
        super().__init__("", {"knee": Motor(1, "rs-02"), "hip": Motor(127, "rs-04")})
        self.rig = rig
        self.channel_handler = can.Bus(rig.ports["bus"], "slcan", bitrate=10**6, sleep_after_open=0)

    def receive(self, timeout=None):
        self.rig.run_for(0.004)
        waiting, _, _ = select.select([self.channel_handler], (), (), 0)
        return super().receive() if waiting else None


@pytest.fixture
def lab():
    knee, hip = Shaft(-0.5, voltage=48.0), Shaft(0.25, voltage=48.0)
    network = ROBSTRIDE.emulate(ROBSTRIDE.baud, {1: ("RS02", knee), 127: ("RS04", hip)})
    with Rig({"bus": network}, FreeShafts([knee, hip])) as rig:
        maker = Maker(rig)
        yield maker, rig, knee, hip
        maker.disconnect(disable_torque=False)


def test_it_answers_pings_and_reads_and_starts_between_zero_and_a_turn(lab):
    maker, *_ = lab
    assert maker.ping_by_id(127, 1)[0] == 127 and maker.ping_by_id(9, 1) is None
    assert maker.read("knee", ParameterType.VBUS) == 48
    assert maker.read("knee", ParameterType.CAN_TIMEOUT) == 0
    assert maker.read("knee", ParameterType.MECHANICAL_POSITION) == pytest.approx(5.783, abs=0.001)


def test_a_set_point_acts_once_enabled_and_holds_for_ever_without_a_time_out(lab):
    maker, rig, knee, hip = lab
    maker.write_operation_frame("hip", 0.5, kp=30, kd=1)
    maker.read_operation_frame("hip")
    assert not hip.kp
    maker.enable("hip")
    rig.run_for(0.4)
    assert (hip.position, hip.kp, hip.kd) == pytest.approx((0.5, 30, 1), rel=0.005)
    maker.write("hip", ParameterType.CAN_TIMEOUT, 2000)
    rig.run_for(0.11)
    assert not hip.kp and not knee.kp


@pytest.mark.parametrize(("name", "at"), [("knee", 2), ("hip", 3)])
def test_speed_and_torque_go_both_ways_in_the_library_s_units(lab, name, at):
    maker, rig, shaft = *lab[:2], lab[at]
    rig.mechanics.shafts.clear()
    shaft.velocity, shaft.torque, shaft.temperature = -3.0, 7.0, 41.5
    maker.enable(name)
    maker.write_operation_frame(name, 0, kp=0, kd=2, velocity=1.5, torque=-1)
    assert maker.read_operation_frame(name)[1:] == pytest.approx((-3, 7, 41.5), abs=0.01)
    assert shaft.feedforward == pytest.approx(2 * 1.5 - 1, abs=0.01)


def test_the_library_understands_its_faults(lab, capsys):
    maker, rig, knee, _ = lab
    knee.temperature = 140.0
    with pytest.raises(RuntimeError, match="fault frame"):
        maker.read_operation_frame("knee")
    assert "FAULT: knee overtemperature" in capsys.readouterr().out
    rig.inject("bus", "overload", 127)
    rig.run_for(0.004)
    maker.receive(1)
    maker.enable("hip")
    assert "hip is stalled" in capsys.readouterr().out


def test_nothing_answers_at_another_bit_rate(lab):
    maker, *_ = lab
    maker.channel_handler.set_bitrate(500_000)
    assert maker.ping_by_id(1, 1) is None
