"""A ready-made emulated bus, for drives that each answer frames of one size with one reply."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import FAULTS, EmulatedBus, Shaft

_TURNAROUND = 100_000  # ns before a reply


class PolledDrive(ABC):
    """One drive's firmware. A brown-out makes a new one, on the same shaft."""

    COMMAND_SIZE: int  # bytes

    def __init__(self, id: int, model: str, shaft: Shaft) -> None:
        self.id, self.model, self.shaft = id, model, shaft
        self.fault = ""  # `wrong_model`, `error` and `overload` are for `hear` to act on
        shaft.kp = shaft.kd = shaft.feedforward = 0.0

    @abstractmethod
    def hear(self, frame: bytes) -> bytes | None:
        """Obey, and reply. None if these bytes are not a sound command to this drive."""


class PolledBus(EmulatedBus):
    """`partial(PolledBus, YourDrive)` is a protocol's `emulate`."""

    def __init__(
        self, kind: type[PolledDrive], baud: int, actuators: Mapping[int, tuple[str, Shaft]]
    ) -> None:
        self.drives = {id: kind(id, model, shaft) for id, (model, shaft) in actuators.items()}
        self._kind, self._baud = kind, baud
        self._heard = b""
        self._free_at = 0  # ns

    def receive(self, data: bytes, now: int) -> list[tuple[int, bytes]]:
        self._free_at = max(self._free_at, now) + self._wire_time(len(data))
        self._heard += data
        size, replies = self._kind.COMMAND_SIZE, []
        while len(self._heard) >= size:
            frame, used = self._heard[:size], 1
            for drive in self.drives.values():
                if drive.fault == "silent" or (reply := drive.hear(frame)) is None:
                    continue
                used = size
                if reply and drive.fault != "mute":
                    self._free_at += _TURNAROUND + self._wire_time(len(reply))
                    reply = bytes(len(reply)) if drive.fault == "zeros" else reply
                    replies.append((self._free_at, reply))
            self._heard = self._heard[used:]
        return replies

    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        if fault not in FAULTS:
            raise OlafError(unknown_name("fault", fault, FAULTS))
        if id is not None and id not in self.drives:
            raise OlafError(unknown_name("id", id, map(str, self.drives)))
        for drive in list(self.drives.values()) if id is None else [self.drives[id]]:
            if fault == "brownout":
                self.drives[drive.id] = self._kind(drive.id, drive.model, drive.shaft)
            else:
                drive.fault = "" if fault == "heal" else fault

    def _wire_time(self, size: int) -> int:
        return size * 10 * SECOND // self._baud
