"""What an emulated servo does with an instruction that is addressed to it."""

import struct

from olaf_dynamixel import packet, table
from olaf_dynamixel.emulation.servo import BOOT_TIME, Servo
from olaf_dynamixel.packet import BAD_INSTRUCTION, BAD_LENGTH, BAD_RANGE, FAILED, SPAN

_BULK_ENTRY = struct.Struct("<BHH")  # id, address, size
_KEPT_BY_RESET = {b"\xff": (), b"\x01": (table.ID,), b"\x02": (table.ID, table.BAUD)}


def obey(servo: Servo, instruction: int, parameters: bytes, now: int) -> tuple[int, bytes]:
    """The error number and the data of its status."""
    held = servo.table
    if instruction == packet.PING:
        return 0, bytes(held.memory[:2]) + bytes((held[table.FIRMWARE],))
    if instruction == packet.READ:
        return servo.read(*SPAN.unpack(parameters)) if len(parameters) == 4 else (BAD_LENGTH, b"")
    if instruction in (packet.WRITE, packet.REG_WRITE):
        if len(parameters) < 3:
            return BAD_LENGTH, b""
        write = int.from_bytes(parameters[:2], "little"), parameters[2:]
        if instruction == packet.WRITE:
            return servo.write(*write), b""
        servo.registered = write
    elif instruction == packet.ACTION and servo.registered:
        write, servo.registered = servo.registered, None
        return servo.write(*write), b""
    elif instruction == packet.REBOOT:
        servo.restart(now + BOOT_TIME)
    elif instruction == packet.FACTORY_RESET:
        if parameters not in _KEPT_BY_RESET:
            return BAD_RANGE, b""
        held.reset(set(held.registers) - set(_KEPT_BY_RESET[parameters]))
        servo.restart(now + BOOT_TIME)
    elif instruction == packet.CLEAR and parameters == b'\x01DXL"':
        servo.forget_turns()
    elif instruction == packet.BACKUP and parameters in (b"\x01CTRL", b"\x02CTRL"):
        return _back_up(servo, parameters[0] == 1, now), b""
    else:
        return BAD_INSTRUCTION, b""
    return 0, b""


def _back_up(servo: Servo, store: bool, now: int) -> int:
    if servo.table[table.TORQUE_ENABLE]:
        return FAILED
    if store:
        servo.backup = bytes(servo.table.memory[: table.TORQUE_ENABLE])
    elif servo.backup:
        servo.table.memory[: table.TORQUE_ENABLE] = servo.backup
        servo.restart(now + BOOT_TIME)
    else:
        return FAILED
    return 0


def group_reads(instruction: int, parameters: bytes) -> list[tuple[int, int, int]]:
    """Id, address and size for each servo in a sync or bulk read; none if it is malformed."""
    if instruction in (packet.BULK_READ, packet.FAST_BULK_READ):
        whole = len(parameters) % _BULK_ENTRY.size == 0
        return list(_BULK_ENTRY.iter_unpack(parameters)) if whole else []
    address, size = SPAN.unpack_from(parameters.ljust(SPAN.size))
    return [(id, address, size) for id in parameters[SPAN.size :]]


def group_writes(instruction: int, parameters: bytes) -> dict[int, tuple[int, bytes]]:
    """By id, address and data in a sync or bulk write; none if it is malformed."""
    writes, at = {}, SPAN.size if instruction == packet.SYNC_WRITE else 0
    while at < len(parameters):
        if instruction == packet.SYNC_WRITE:
            id, (address, size), start = parameters[at], SPAN.unpack_from(parameters), at + 1
        elif (start := at + _BULK_ENTRY.size) <= len(parameters):
            id, address, size = _BULK_ENTRY.unpack_from(parameters, at)
        else:
            return {}
        at = start + size
        writes[id] = address, parameters[start:at]
    return writes if at == len(parameters) else {}
