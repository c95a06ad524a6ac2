"""Opening a serial port or a CAN adapter, or saying what to do about one that will not open."""

import errno
import grp
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from olaf_core.errors import OlafError
from olaf_hardware.can.ports import split_name
from olaf_hardware.clock import Clock
from olaf_hardware.port import Port
from olaf_hardware.protocol import Protocol

_BY_ID = Path("/dev/serial/by-id")


class PortError(OlafError):
    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"{problem}; {remedy}")
        self.problem, self.remedy = problem, remedy


@contextmanager
def open_port(
    path: str, baud: int, clock: Clock, protocol: Protocol | None = None
) -> Iterator[Port]:
    """The port of this protocol's actuators, or with no protocol a serial port."""
    adapter, device = split_name(path) if protocol and protocol.can else ("", path)
    in_kernel = adapter == "socketcan"
    if not in_kernel:
        _check_access(device)
    try:
        port = (protocol.open_port if protocol else Port)(path, baud, clock)
    except OlafError as error:
        if "exclusively lock" in str(error) or os.strerror(errno.EBUSY) in str(error):
            remedy = "stop `olaf robot`"
            remedy += "" if in_kernel else f", or whatever else `fuser -v {device}` names"
            raise PortError(f"another program has {path}", remedy) from None
        remedy = f"check that it is a serial adapter that can do {baud} baud"
        if in_kernel:
            remedy = f"plug it in, and run `sudo ip link set {device} up type can bitrate {baud}`"
        raise PortError(str(error), remedy) from None
    try:
        with closing(port):
            yield port
    except OSError as error:
        raise PortError(f"a port failed: {error}", "check the adapters' USB cables") from None


def _check_access(path: str) -> None:
    device = Path(path)
    if not os.access(device, os.F_OK):
        adapters = ", ".join(map(str, sorted(_BY_ID.glob("*")))) or "none"
        remedy = f"plug its adapter in, or correct the path (adapters found: {adapters})"
        raise PortError(f"{path} does not exist", remedy)
    if not device.is_char_device():
        raise PortError(f"{path} is not a serial port", "give the path of its adapter in /dev")
    if not os.access(device, os.R_OK | os.W_OK):
        groups = {group.gr_gid: group.gr_name for group in grp.getgrall() if group.gr_gid}
        group = groups.get(device.stat().st_gid, "dialout")
        remedy = f"run `sudo usermod -aG {group} $USER`, and log in again"
        raise PortError(f"you may not read and write {path}", remedy)
