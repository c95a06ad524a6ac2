"""CAN frames as bytes, and the adapters that carry them."""

import errno
import os
import tty
from contextlib import closing

import can
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_core.errors import OlafError
from olaf_hardware.can import slcan
from olaf_hardware.can.ports import open_can_port
from olaf_hardware.can.slcan import Frame
from olaf_hardware.clock import SECOND, SteadyClock
from olaf_hardware.conformance import check
from olaf_hardware.conformance.witness import BusMonitor

RATE = 1_000_000
FRAMES = st.builds(Frame, st.integers(0, 2**29 - 1), st.binary(max_size=8))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.binary(max_size=9), FRAMES), max_size=4), st.integers(1, 40))
def test_frames_survive_any_pieces_and_any_lines_between_them(sent, piece):
    text = b"".join(junk + b"\r" + slcan.encode(frame) for junk, frame in sent)
    found, tail = [], b""
    for at in range(0, len(text), piece):
        frames, tail = slcan.decode(tail + text[at : at + piece])
        found += frames
    assert found == [frame for _, frame in sent]


def test_acknowledgements_time_stamps_and_short_lines_are_understood():
    text = b"Z\r\aT020001FD2abcd1F40\rt1232ABCD\rT020001FD8ABCD\rT02"
    assert slcan.decode(text) == ([Frame(0x020001FD, b"\xab\xcd")], b"T02")


@pytest.fixture
def adapter():
    """The descriptor of the adapter's end of a pseudo-terminal, and the path of the host's."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    yield ours, os.ttyname(theirs)
    os.close(ours)
    os.close(theirs)


def heard(descriptor, ending):
    data = b""
    while not data.endswith(ending):
        data += os.read(descriptor, 4096)
    return data


@pytest.mark.parametrize("prefix", ["", "slcan:"])
def test_an_slcan_adapter_is_opened_at_the_bus_s_rate_and_locked(adapter, prefix):
    ours, path = adapter
    line, clock = b"T1100FD7F81E70000000000000\r", SteadyClock()
    with closing(open_can_port(prefix + path, 500_000, clock)) as port:
        port.write(line)
        assert {b"C", b"S6", b"O"} < set(heard(ours, line).split(b"\r"))
        os.write(ours, line)
        assert port.read(clock.now() + 100 * SECOND) == line
        with pytest.raises(OlafError, match="exclusively lock"):
            open_can_port(prefix + path, RATE, clock)
    open_can_port(prefix + path, RATE, clock).close()


def test_the_maker_s_module_gets_the_manual_s_bytes_and_a_real_reply_is_read(adapter):
    ours, path = adapter
    clock = SteadyClock()
    with closing(open_can_port(f"robstride:{path}", RATE, clock)) as port:
        port.write(b"T1200FD0180570000001000000\r")
        assert heard(ours, b"\r\n").hex() == "41549007e80c0805700000010000000d0a"
        # From an RS03 with id 10, in an issue of RobStride/robstride_ros_sample.
        reply = bytes.fromhex("4154100057ec08a6d4808c7fff01400d0a")
        os.write(ours, reply[5:] + reply)
        assert port.read(clock.now() + 100 * SECOND) == b"T02000AFD8A6D4808C7FFF0140\r"


def test_a_full_queue_loses_frames_but_an_interface_that_is_down_is_an_error(adapter, monkeypatch):
    def refuse(code):
        def send(*_, **__):
            # As its SocketCAN bus does.
            raise can.CanOperationError("Failed to transmit", code) from code and OSError(code)

        monkeypatch.setattr(can.interfaces.slcan.slcanBus, "send", send)

    with closing(open_can_port(f"slcan:{adapter[1]}", RATE, SteadyClock())) as port:
        for full in (errno.ENOBUFS, None):
            refuse(full)
            port.write(b"T0400FD010\r")
        refuse(errno.ENETDOWN)
        with pytest.raises(OSError, match="Failed to transmit"):
            port.write(b"T0400FD010\r")


@pytest.mark.parametrize(
    ("name", "rate", "complaint"),
    [("pcan:usb1", RATE, "unknown CAN adapter 'pcan'"), ("can0", 921_600, "unknown baud")],
)
def test_a_mistake_is_named(name, rate, complaint):
    with pytest.raises(OlafError, match=complaint):
        open_can_port(name, rate, SteadyClock())


def test_the_guardian_stops_the_motors_through_python_can(monkeypatch):
    spec = BusMonitor.spec
    monkeypatch.setattr(
        BusMonitor, "spec", lambda wire, port, *rest: spec(wire, f"slcan:{port}", *rest)
    )
    check("robstride", "killed")
