"""Finding the servos on a port. It only pings and reads."""

import logging
from typing import Any

from olaf_dynamixel import packet, table
from olaf_dynamixel.line import TIMEOUT, Line
from olaf_dynamixel.models import MODELS, VOLTAGE_STEP, angle, model_name
from olaf_dynamixel.preparation import would_store
from olaf_hardware.port import Port

_ATTEMPTS = 3


def scan(port: Port) -> list[dict[str, Any]]:
    """A row for each servo that answers at the port's baud rate, by rising id."""
    line = Line(port)
    return [_describe(line, id, number) for id, number in sorted(ping_all(port).items())]


def ping_all(port: Port) -> dict[int, int]:
    """Model numbers by id. A garbled answer has all asked again."""
    found: dict[int, int] = {}
    for _ in range(_ATTEMPTS):
        decoder, each = packet.Decoder(), port.wire_time(packet.STATUS_OVERHEAD + 3)
        port.write(packet.encode(packet.BROADCAST, packet.PING))
        deadline = port.clock.now() + 2 * each + len(table.IDS) * table.PING_SLOT + TIMEOUT
        while port.clock.now() < deadline:
            for id, instruction, parameters in decoder.feed(port.read(deadline)):
                if instruction == packet.STATUS and len(parameters) == 4:
                    deadline += 0 if id in found else each
                    found[id] = int.from_bytes(parameters[1:3], "little")
        if not decoder.rejected:
            return found
    logging.getLogger(__name__).warning(
        "%s: garbled answers at %d baud; two servos may share an id", port.path, port.baud
    )
    return found


def _describe(line: Line, id: int, number: int) -> dict[str, Any]:
    found: dict[str, Any] = {"id": id, "model": model_name(number), "temperature_c": None}
    if state := line.read(id, table.PRESENT, table.STATE.size):
        _, _, position, voltage, found["temperature_c"] = table.STATE.unpack(state)
        found["position_rad"] = round(angle(position), 4)
        found["voltage_v"] = round(voltage * VOLTAGE_STEP, 1)
    harmless = 0
    if data := line.read(id, table.MODEL, table.TORQUE_ENABLE):
        eeprom = table.Eeprom.unpack(data)
        found["firmware"] = eeprom.firmware
        if eeprom.baud < len(table.BAUDS):
            found["baud"] = table.BAUDS[eeprom.baud]
        found["return_delay_us"] = eeprom.return_delay * table.RETURN_DELAY_STEP // 1000
        found |= {"mode": eeprom.mode, "temperature_limit_c": eeprom.temperature_limit}
        if model := MODELS.get(found["model"]):
            by_pwm = model.stall_torque * eeprom.pwm_limit / table.FULL_PWM
            by_current = by_pwm if model.sets_voltage else model.capped_torque(eeprom.current_limit)
            found["torque_limit_nm"] = round(min(by_pwm, by_current), 2)
        for kin in (each for each in MODELS.values() if each.number == number):
            harmless |= kin.expected_errors & ~eeprom.shutdown
        if changes := would_store(eeprom, model):
            found["would_store"] = changes
    error = line.read(id, table.HARDWARE_ERROR, 1)
    found["error"] = table.causes(error[0] & ~harmless) if error else "answers a ping, but no read"
    return found
