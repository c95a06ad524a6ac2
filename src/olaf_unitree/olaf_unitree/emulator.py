"""A bus of emulated Unitree motors, at the level of bytes and wire time."""

from collections.abc import Mapping

from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.device import EmulatedBus, Shaft
from olaf_unitree.drives import A1_DRIVE, GO_DRIVE, Drive
from olaf_unitree.emulated_motor import EmulatedMotor

TURNAROUND = 100_000  # ns from a command's last byte to its reply's first

_LINK_FAULTS = ("silent", "mute", "zeros", "wrong_model")
_DEAF = ("silent", "wrong_model")
FAULTS = (*_LINK_FAULTS, "error", "overload", "brownout", "heal")


class UnitreeEmulator(EmulatedBus):
    """Commands that are sent while the line is busy wait their turn; real ones would collide."""

    def __init__(self, drive: Drive, baud: int, motors: Mapping[int, tuple[str, Shaft]]) -> None:
        self._drive, self._layout = drive, drive.layout
        self._motors = {id: EmulatedMotor(drive, id, shaft) for id, (_, shaft) in motors.items()}
        self._link_faults: dict[int, str] = {}
        self._byte_time = 10 * SECOND / baud  # ns, 8N1
        self._tail = b""
        self._free_at = 0  # ns, when the line falls silent

    def receive(self, data: bytes, now: int) -> list[tuple[int, bytes]]:
        self._free_at = max(self._free_at, now) + round(len(data) * self._byte_time)
        commands, self._tail = self._layout.commands(self._tail + data)
        replies = []
        for command in commands:
            id = command[0]
            if id == self._drive.broadcast:
                for listener, motor in self._motors.items():
                    if self._link_faults.get(listener) not in _DEAF:
                        motor.obey(command)
            elif id in self._motors:
                fault = self._link_faults.get(id)
                if fault not in _DEAF:
                    self._motors[id].obey(command)
                if reply := self._reply(id, fault):
                    self._free_at += TURNAROUND + round(len(reply) * self._byte_time)
                    replies.append((self._free_at, reply))
        return replies

    def advance(self, now: int) -> list[tuple[int, bytes]]:
        for motor in self._motors.values():
            motor.check_heat()
        return []

    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        if fault not in FAULTS:
            raise OlafError(unknown_name("Unitree fault", fault, FAULTS))
        if id is not None and id not in self._motors:
            raise OlafError(unknown_name("id", id, map(str, self._motors)))
        highest = 7 if self._drive is GO_DRIVE else 255
        if fault == "error" and not 1 <= value <= highest:
            raise OlafError(f"the error code must be from 1 to {highest}, found {value:g}")
        for each in self._motors if id is None else (id,):
            motor = self._motors[each]
            if fault in _LINK_FAULTS:
                self._link_faults[each] = fault
            elif fault == "error":
                motor.error = int(value)
            elif fault == "overload":
                motor.overload()
            elif fault == "brownout":
                motor.power_up()
            else:
                self._link_faults.pop(each, None)
                motor.heal()

    def _reply(self, id: int, fault: str | None) -> bytes:
        if fault is None:
            return self._layout.pack_reply(self._motors[id].report())
        if fault == "zeros":
            return bytes(self._layout.reply_size)
        if fault == "wrong_model":
            other = A1_DRIVE if self._drive is GO_DRIVE else GO_DRIVE
            return other.layout.pack_reply((id, 0, 0, 0, 0, 25, 0))
        return b""
