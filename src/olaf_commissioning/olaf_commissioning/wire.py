"""`olaf wire`."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Any, NamedTuple

import tyro
import yaml

from olaf_commissioning.doctor.files import check_gains, check_rest
from olaf_commissioning.options import WiringOptions, parse
from olaf_core.character import Character, load_character
from olaf_core.documents import validate
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import kept_in, refuse_installed, replace_file
from olaf_description.catalogue import catalogue, servo_name
from olaf_hardware.protocol import Protocol, load_protocol
from olaf_hardware.wiring import WIRING_FILE, WiringFile, load_wiring

_HEADING = """\
# A first guess by `olaf wire`. Correct the ports, the ids, the IMU's mounting and the battery.
# Keys: docs/drivers.md.
"""
_CELL, _LOW, _CRITICAL = 3.85, 3.5, 3.3  # V, of a lithium cell
_MOST_ON_CAN = 12  # motors whose frames fit on one bus at its usual rate
_OVERSIZED = 3  # times the strongest joint's torque, beyond which a model is not the default


@dataclass(frozen=True, kw_only=True)
class Wire(WiringOptions):
    """Write a first wiring file for a character, with the servos that its joints name."""

    protocol: Annotated[str | None, tyro.conf.arg(metavar="NAME")] = None
    """The driver, as `olaf protocols` lists it, for joints that name no servo."""
    model: Annotated[str | None, tyro.conf.arg(metavar="NAME")] = None
    """One model for every joint; by default each joint's own `servo`."""
    port: Annotated[str | None, tyro.conf.arg(metavar="PORT")] = None
    """The port, if all are on one; by default a name under /dev/olaf, or can0 and so on."""
    ids: Annotated[str, tyro.conf.arg(metavar="LIST")] = ""
    """Of left leg, right leg, neck and show functions in turn, such as 20-24,10-14,30-33."""
    force: bool = False
    """Replace a file that is there, which is kept under backups/."""
    clock: tyro.conf.Suppress[str] = ""


class _Actuator(NamedTuple):
    protocol: Protocol
    model: str

    @property
    def cells(self) -> int | None:
        """Of the lithium pack whose voltage it reports."""
        if not self.protocol.voltage:
            return None
        if servo := catalogue().get(self.model):
            return servo.cells
        usual = self.model == self.protocol.models[0]  # another may take another voltage
        return max(round(self.protocol.voltage / _CELL), 1) if usual else None


def main(argv: list[str]) -> int:
    options = parse(Wire, "wire", argv)
    character = load_character(options.character)
    path = options.wiring or character.folder / WIRING_FILE
    refuse_installed(path, "give --wiring FILE, in a folder of this robot's own")
    if path.exists() and not options.force:
        raise OlafError(f"{path} exists; edit it, or replace it with --force")
    actuators = _actuators(character, options)
    buses = _buses(character, actuators, options)
    if options.port and len(buses) > 1:
        raise OlafError(f"{len(buses)} buses are needed here, so leave --port out")
    document: dict[str, Any] = {"format": 1, "buses": {}}
    interfaces = (f"can{number}" for number in count())
    for name, ids in buses.items():
        protocol = actuators[next(iter(ids))].protocol
        document["buses"][name] = {
            "port": options.port or (next(interfaces) if protocol.can else f"/dev/olaf/{name}"),
            "protocol": protocol.name,
            "actuators": {j: {"id": id, "model": actuators[j].model} for j, id in ids.items()},
        }
    document["imu"] = {"port": "/dev/olaf/imu", "rotation": [0, 0, 0]}
    if battery := _battery(actuators.values()):
        document["battery"] = battery
    if options.port == document["imu"]["port"]:
        raise OlafError(f"{options.port} is kept for the IMU")
    validate(document, WiringFile, str(path))
    text = yaml.safe_dump(document, sort_keys=False, default_flow_style=None)
    backup = replace_file(path, (_HEADING + text).encode())
    for finding in (*check_gains(character, load_wiring(character, path)), *check_rest(character)):
        print(f"{finding.subject}: {finding.detail}; {finding.remedy}", file=sys.stderr)
    if options.json:
        print(json.dumps({"path": str(path), "buses": buses}))
    else:
        for name, ids in buses.items():
            print(f"{name}: {', '.join(f'{joint} {id}' for joint, id in ids.items())}")
        print(f"Models: {', '.join(dict.fromkeys(each.model for each in actuators.values()))}")
        if not battery:
            print("No battery is watched, since the actuators do not all report one pack's voltage")
        print(f"Wrote {path}{kept_in(backup)}. Try it with `olaf robot --emulate`")
    return 0


def _actuators(character: Character, options: Wire) -> dict[str, _Actuator]:
    """By joint: the model of `--model`, or else its own servo, or else the protocol's default."""
    protocol = load_protocol(options.protocol) if options.protocol else None

    def named(text: str) -> _Actuator:
        if not protocol:
            name = servo_name(text)
            return _Actuator(load_protocol(catalogue()[name].protocol), name)
        models = {model.lower(): model for model in protocol.models}
        with suppress(OlafError):
            text = text if text.lower() in models else servo_name(text)
        if text.lower() not in models:
            raise OlafError(unknown_name("model", text, protocol.models))
        return _Actuator(protocol, models[text.lower()])

    if options.model:
        return dict.fromkeys(character.joints.names, named(options.model))
    found = {}
    for joint in character.joints.names:
        if own := character.file.joints[joint].servo:
            name = servo_name(own)
            found[joint] = _Actuator(load_protocol(catalogue()[name].protocol), name)
        elif protocol:
            found[joint] = _Actuator(protocol, _default_model(character, protocol))
        else:
            raise OlafError(
                f"{joint} names no servo; give --protocol or --model, or import with --servo"
            )
    if protocol and all(each.protocol is not protocol for each in found.values()):
        raise OlafError(
            f"{character.name} has {found[joint].model} servos, which {protocol.name} does not"
            " drive; leave --protocol out, or give --model too"
        )
    return found


def _default_model(character: Character, protocol: Protocol) -> str:
    """The protocol's first, unless that is far too strong: then the nearest in torque."""
    servos = catalogue()
    peaks = {m: servos[m].actuator.peak_torque for m in protocol.models if m in servos}
    needed = max(j.max_torque / j.ratio for j in character.file.joints.values())
    if peaks.get(protocol.models[0], 0) <= _OVERSIZED * needed:
        return protocol.models[0]
    return min(peaks, key=lambda model: abs(peaks[model] - needed))


def _battery(actuators: Collection[_Actuator]) -> dict[str, Any] | None:
    """The lowest voltage that any actuator reports is watched, so they must all share a pack."""
    packs = {each.cells for each in actuators if each.protocol.voltage}
    if len(packs) != 1 or not (cells := packs.pop()):
        return None
    low, critical = (round(cells * volts, 1) for volts in (_LOW, _CRITICAL))
    return {"source": "servos", "low": low, "critical": critical}


def _buses(
    character: Character, actuators: dict[str, _Actuator], options: Wire
) -> dict[str, dict[str, int]]:
    """Ids by joint by bus. Actuators share a bus if they share a protocol and a voltage."""
    groups: dict[str, list[str]] = defaultdict(list)
    for joint, (protocol, model) in actuators.items():
        cells = catalogue()[model].cells if model in catalogue() else None
        groups[protocol.name + (f"_{cells}s" if cells else "")].append(joint)
    given = _read_ids(options.ids, actuators) if options.ids else {}
    buses: dict[str, dict[str, int]] = {}
    for index, (kind, joints) in enumerate(groups.items()):
        if given:
            own = {"body": {joint: given[joint] for joint in joints}}
        else:
            own = _number(character, actuators[joints[0]].protocol, joints, bool(options.port))
        buses |= {f"{name}_{kind}" if index else name: ids for name, ids in own.items()}
    return buses


def _number(
    character: Character, protocol: Protocol, joints: list[str], one_port: bool
) -> dict[str, dict[str, int]]:
    """One bus if there are ids enough, and else one or more for each limb."""
    # From 1, where a servo's id starts, unless every id is needed.
    free = [id for id in protocol.ids if id or len(protocol.ids) <= len(joints)]
    if protocol.can and not one_port:
        free = free[:_MOST_ON_CAN]
    if len(joints) <= len(free):
        return {"body": dict(zip(joints, free, strict=False))}
    limbs = {
        "left_leg": character.file.legs.left.joints,
        "right_leg": character.file.legs.right.joints,
        "neck": character.neck.names,
        "show": character.show.names,
    }
    buses = {}
    for limb, members in limbs.items():
        names = [joint for joint in members if joint in joints]
        for number, at in enumerate(range(0, len(names), len(free)), 1):
            name = limb if len(names) <= len(free) else f"{limb}_{number}"
            buses[name] = dict(zip(names[at:], free, strict=False))
    return buses


def _read_ids(listed: str, actuators: dict[str, _Actuator]) -> dict[str, int]:
    ids: list[int] = []
    protocols = [each.protocol for each in actuators.values()]
    for part in re.split(r"[,;\s]+", listed.strip(", ;")):
        if not (span := re.fullmatch(r"([0-9]{1,5})(?:[-–]([0-9]{1,5}))?", part)):
            raise OlafError(f"ids: '{part}' is neither a number nor a span such as 10-14")
        first, last = int(span[1]), int(span[2] or span[1])
        way = 1 if first <= last else -1
        for id in range(first, last + way, way):
            valid = protocols[min(len(ids), len(protocols) - 1)].ids
            if id not in valid:
                raise OlafError(f"ids: {id} is not from {valid[0]} to {valid[-1]}")
            if id in ids:
                raise OlafError(f"ids: {id} is given twice")
            ids.append(id)
    if len(ids) != len(actuators):
        joints = ", ".join(actuators)
        raise OlafError(f"ids: found {len(ids)}, for these {len(actuators)}: {joints}")
    return dict(zip(actuators, ids, strict=True))
