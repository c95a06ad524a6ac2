"""What a real adapter can do to a port, on a pseudo-terminal that nobody reads."""

import os
from contextlib import closing, suppress

import pytest
import serial

from olaf_hardware import port as port_module
from olaf_hardware.clock import SteadyClock
from olaf_hardware.port import Port, latency_timer, latency_timer_path


def test_a_write_that_does_not_fit_is_an_error_and_makes_room_for_a_stop_frame():
    far, near = os.openpty()
    os.set_blocking(far, False)
    with closing(Port(os.ttyname(near), 1_000_000, SteadyClock())) as port:
        with pytest.raises(OSError, match="stopped sending"):
            port.write(bytes(1_000_000))
        port.write(b"stop")
        sent = b""
        with suppress(BlockingIOError):
            while True:
                sent += os.read(far, 65536)
    os.close(far)
    os.close(near)
    assert sent.endswith(b"stop")


@pytest.mark.parametrize(("setting", "wanted"), [(0, 0), (1, 1), (16, 1)])
@pytest.mark.parametrize("left_on", [False, True])
def test_opening_never_slows_an_adapter(tmp_path, monkeypatch, setting, wanted, left_on):
    far, near = os.openpty()
    monkeypatch.setattr(port_module, "_ADAPTERS", tmp_path)
    (timer := latency_timer_path(os.ttyname(near))).parent.mkdir()

    def as_ftdi_sio_does(_, low_latency):
        timer.write_text(f"{1 if low_latency else setting}\n")

    as_ftdi_sio_does(None, left_on)
    monkeypatch.setattr(serial.Serial, "set_low_latency_mode", as_ftdi_sio_does)
    with closing(Port(os.ttyname(near), 1_000_000, SteadyClock())) as port:
        assert latency_timer(port.path) == wanted
    os.close(far)
    os.close(near)
