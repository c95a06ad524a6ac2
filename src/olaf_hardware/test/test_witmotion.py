"""On a pseudo-terminal, with time moved by hand."""

import select
from functools import partial

import pytest

from olaf_core.errors import OlafError
from olaf_hardware.emulation.cable import Cable
from olaf_hardware.imu import frames
from olaf_hardware.imu.conditioner import Conditioner
from olaf_hardware.imu.emulator import WitMotionEmulator, terminal_baud
from olaf_hardware.imu.witmotion import WitMotion

TICK = 20_000_000
SET_UP = {0x02: 0x0206, 0x03: 0x0B, 0x04: 6, 0x1F: 2, 0x24: 1}


class Desk:
    def __init__(self, link, baud):
        self.time, self.link, self.written = 0, link, b""
        self.device, self.conditioner = WitMotionEmulator(baud), Conditioner((0, 0, 0))
        self.plug()
        self.sensor = WitMotion(str(link), 115200, self)

    def plug(self):
        self.cable = Cable(self.device, "imu")
        self.device.host_baud = partial(terminal_baud, self.cable.descriptor)
        self.link.unlink(missing_ok=True)
        self.link.symlink_to(self.cable.path)

    def now(self):
        return self.time

    def wait(self, until, readable=()):
        return select.select(readable, (), (), 0)[0]

    def run(self, seconds):
        readings = []
        for _ in range(round(seconds * 50)):
            self.time += TICK
            if self.cable.plugged:
                if self.wait(0, [self.cable.descriptor]):
                    self.written += (data := self.cable.read())
                    self.cable.carry(data, self.time)
                self.cable.write(b"".join(data for _, data in self.cable.advance(self.time)))
            readings.append(self.conditioner.tick(self.sensor.read()))
        return readings


@pytest.fixture
def make_desk(tmp_path):
    desks = []
    yield lambda baud=115200: desks.append(Desk(tmp_path / "imu", baud)) or desks[-1]
    for desk in desks:
        desk.sensor.close()
        desk.cable.close()


@pytest.mark.parametrize("baud", [None, 921600])
def test_a_new_sensor_or_one_at_another_baud_rate_is_set_up_for_good(make_desk, baud):
    desk = make_desk(baud)
    assert not any(desk.run(0.7))
    desk.run(4.3)
    assert desk.sensor.ready and desk.sensor.trouble == ""
    assert desk.device.saved == SET_UP
    desk.device.inject("brownout")
    assert all(desk.run(0.2))


def test_a_sensor_that_is_set_up_is_read_at_once_and_its_flash_is_spared(make_desk):
    desk = make_desk()
    assert all(desk.run(1))
    assert desk.device.registers == SET_UP and desk.device.saves == 0


def test_a_sensor_that_ignores_its_set_up_is_named_and_not_written_again(make_desk):
    desk = make_desk(None)
    desk.device.receive = lambda data, now: []
    desk.run(4)
    written = desk.written
    desk.run(4)
    assert "cycle its power" in desk.sensor.trouble and desk.written == written


def test_nothing_is_written_to_a_port_where_no_sensor_is_heard(make_desk):
    desk = make_desk()
    desk.device.inject("silent")
    desk.run(3)
    assert desk.sensor.trouble == f"no WitMotion frames on {desk.link} at any baud rate"
    assert desk.written == b""


def test_scattered_repeats_and_noise_raise_no_alarm_but_a_freeze_does(make_desk):
    desk = make_desk()
    desk.device.inject("repeat", value=0.2)
    desk.cable.inject("corrupt", None, 0.01)
    for _ in range(200):
        desk.run(0.02)
        assert desk.conditioner.trouble == ""
    assert desk.conditioner.repeated > 100 and desk.sensor.decoder.skipped > 100
    desk.device.inject("freeze")
    assert not any(desk.run(0.48)[-3:]) and "frozen" in desk.conditioner.trouble


def test_a_sensor_that_freezes_in_motion_is_silenced_at_once(make_desk):
    desk = make_desk()
    desk.device.motion = desk.device.motion._replace(gyro=(0.0, 0.0, 0.2))
    desk.run(0.1)
    desk.device.inject("freeze")
    assert not any(desk.run(0.08)[1:]) and "frozen" in desk.conditioner.trouble


def test_a_sensor_at_rest_reads_no_rate_and_repeats_but_is_not_frozen(make_desk):
    desk = make_desk()
    desk.device.motion = desk.device.motion._replace(gyro=(0.01, 0.0, 0.0))  # its bias
    assert any(desk.run(1.1)[0].gyro)
    assert {reading.gyro for reading in desk.run(10)} == {(0, 0, 0)}
    assert 0.002 < desk.conditioner.repeated / desk.conditioner.received < 0.01
    desk.device.inject("repeat", value=0.9)
    assert all(desk.run(2)) and desk.conditioner.trouble == ""


def test_one_wild_sample_is_dropped(make_desk):
    desk = make_desk()
    desk.run(0.1)
    desk.device.inject("spike")
    assert max(abs(reading.acceleration[0]) for reading in desk.run(0.1)) < 0.1
    assert desk.conditioner.rejected == 1


def test_a_reading_follows_a_pause_at_once(make_desk):
    desk = make_desk()
    desk.run(1)
    for _ in range(12):
        desk.time += TICK
        desk.cable.write(b"".join(data for _, data in desk.cable.advance(desk.time)))
    assert desk.conditioner.tick(desk.sensor.read(), 0.24)


def test_what_piled_up_during_a_stall_is_not_passed_off_as_new(make_desk):
    desk = make_desk()
    desk.run(1)
    desk.cable.write(b"".join(data for _, data in desk.cable.advance(desk.time + TICK)))
    desk.time += 50 * TICK
    assert desk.sensor.read() == []
    assert all(desk.run(0.1))


def test_an_unplugged_sensor_is_named_and_read_again_when_it_returns(make_desk):
    desk = make_desk()
    desk.run(1)
    desk.cable.close()
    desk.link.unlink()
    assert not any(desk.run(1.5)) and desk.sensor.trouble.startswith(f"lost {desk.link}")
    desk.plug()
    assert all(desk.run(2)[-40:]) and desk.sensor.trouble == ""


def test_the_emulator_ships_slow_and_locked_with_no_quaternion():
    device = WitMotionEmulator(None)
    device.receive(frames.command(frames.CONTENT, frames.OUR_CONTENT), 0)
    sent = [each for now in range(0, 50 * TICK, TICK) for each in device.advance(now)]
    assert [data[1] for _, data in sent] == [0x51, 0x52, 0x53, 0x54] * 10
    assert sent[0][0] == pytest.approx(44 * 10 / 9600 * 1e9, abs=1)


def test_a_baud_rate_too_low_for_the_stream_is_refused():
    with pytest.raises(OlafError, match="57600 is not one of 115200, 230400"):
        WitMotion("unused", 57600, None)
