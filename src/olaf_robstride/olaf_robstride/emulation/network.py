"""Emulated motors on one CAN bus, and the faults that they can be given."""

from collections.abc import Mapping

from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.can.emulator import EmulatedCanBus
from olaf_hardware.can.slcan import Frame
from olaf_hardware.emulation.device import FAULTS, Shaft
from olaf_robstride.emulation.motor import DATASHEETS, OVERHEATED, STALLED, EmulatedMotor


class Network(EmulatedCanBus):
    def __init__(self, bit_rate: int, actuators: Mapping[int, tuple[str, Shaft]]) -> None:
        super().__init__(bit_rate)
        self.motors = [
            EmulatedMotor(id, model, shaft, serial_number=0x5253_0000 + id)
            for id, (model, shaft) in actuators.items()
        ]
        self._faults: dict[EmulatedMotor, str] = {}  # those that are not the firmware's own

    def hear(self, frame: Frame, now: int) -> list[Frame]:
        id, replies = frame.identifier & 0xFF, []
        for motor in self.motors:
            if motor.id == id and self._faults.get(motor) != "silent":
                replies += self._as_sent(motor, motor.hear(frame, now))
        return replies

    def advance(self, now: int) -> list[tuple[int, bytes]]:
        reports = [each for m in self.motors for each in self._as_sent(m, m.advance(now))]
        return self.transmit(reports, now)

    def inject(self, fault: str, id: int | None = None, value: float = 0.0) -> None:
        """The value of `error` is the manual's fault word, in which 1 is overheating."""
        if fault not in FAULTS:
            raise OlafError(unknown_name("fault", fault, FAULTS))
        if fault == "error" and not 0 <= value < 2**32:
            raise OlafError(f"'error' takes a fault word of 32 bits, found {value:g}")
        if not (chosen := [motor for motor in self.motors if id in (None, motor.id)]):
            raise OlafError(unknown_name("id", id, (str(motor.id) for motor in self.motors)))
        for motor in chosen:
            if fault == "brownout":
                motor.power_up()
            elif fault in ("error", "overload"):
                motor.faults |= STALLED if fault == "overload" else int(value) or OVERHEATED
            elif fault == "wrong_model":
                other = "RS02" if motor.sheet is DATASHEETS["RS03"] else "RS03"
                motor.firmware = DATASHEETS[other].firmware
            elif fault == "heal":
                self._faults.pop(motor, None)
                motor.faults, motor.firmware = 0, motor.sheet.firmware
            else:
                self._faults[motor] = fault

    def _as_sent(self, motor: EmulatedMotor, frame: Frame | None) -> list[Frame]:
        if frame is None or (fault := self._faults.get(motor)) in ("silent", "mute"):
            return []
        return [frame._replace(data=bytes(8)) if fault == "zeros" else frame]
