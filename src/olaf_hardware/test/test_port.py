"""What a real adapter can do to a port, on a pseudo-terminal that nobody reads."""

import os
from contextlib import closing, suppress

import pytest

from olaf_hardware.clock import SteadyClock
from olaf_hardware.port import Port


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
