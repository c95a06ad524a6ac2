"""An emulated bus as plain logic: bytes and time in, bytes and torques out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random

# What every emulator of actuators must be able to play, for `olaf inject` and `olaf conform`.
FAULTS = ("silent", "mute", "zeros", "wrong_model", "error", "overload", "brownout", "heal")


@dataclass
class Shaft:
    """Where an emulated drive meets the mechanics, in the actuator's own direction and zero.

    The drive writes its control law, torque = kp (target − position) − kd velocity + feedforward,
    cut at `max_torque`. The mechanics apply that at their own rate, and write the rest.
    """

    position: float = 0.0  # rad, true, with every turn counted
    velocity: float = 0.0  # rad/s
    torque: float = 0.0  # N·m
    temperature: float = 30.0  # °C
    voltage: float = 24.0  # V
    target: float = 0.0  # rad, on the scale of `position`
    kp: float = 0.0  # N·m/rad
    kd: float = 0.0  # N·m·s/rad
    feedforward: float = 0.0  # N·m
    max_torque: float = float("inf")  # N·m


class EmulatedBus(ABC):
    """Times are in ns."""

    @abstractmethod
    def receive(self, data: bytes, now: int) -> list[tuple[int, bytes]]:
        """Take bytes from the host, in any pieces. Replies, each with the time of its last byte."""

    def advance(self, now: int) -> list[tuple[int, bytes]]:
        """What happens with no bytes from the host: a watchdog trips, or a sensor sends."""
        return []

    def damage(self, data: bytes, random: Random) -> bytes:
        """What noise on the line makes of these bytes. On a serial line, it changes one."""
        damaged = bytearray(data)
        damaged[random.randrange(len(data))] ^= random.randrange(1, 256)
        return bytes(damaged)

    @abstractmethod
    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        """Begin a fault, at one id or on the whole bus. `heal` ends them all."""
