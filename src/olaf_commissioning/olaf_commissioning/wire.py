"""`olaf wire`."""

import json
import re
import sys
from dataclasses import dataclass
from typing import Annotated, Any

import tyro
import yaml

from olaf_commissioning.doctor.files import check_gains, check_rest
from olaf_commissioning.options import WiringOptions, parse
from olaf_core.character import Character, load_character
from olaf_core.documents import validate
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import kept_in, refuse_installed, replace_file
from olaf_hardware.protocol import Protocol, load_protocol
from olaf_hardware.wiring import WIRING_FILE, WiringFile, load_wiring

_HEADING = """\
# A first guess by `olaf wire`. Correct the ports, the ids, the IMU's mounting and the battery.
# Keys: docs/drivers.md.
"""
_CELL, _LOW, _CRITICAL = 3.85, 3.5, 3.3  # V, of a lithium cell


@dataclass(frozen=True, kw_only=True)
class Wire(WiringOptions):
    """Write a first wiring file for a character, with one kind of actuator at every joint."""

    protocol: Annotated[str, tyro.conf.arg(metavar="NAME")]
    """The actuators' driver, as `olaf protocols` lists it."""
    model: Annotated[str | None, tyro.conf.arg(metavar="NAME")] = None
    """Their model; by default the protocol's first."""
    port: Annotated[str | None, tyro.conf.arg(metavar="PORT")] = None
    """The serial port, if all are on one; by default a name under /dev/olaf."""
    ids: Annotated[str, tyro.conf.arg(metavar="LIST")] = ""
    """Of left leg, right leg, neck and show functions in turn, such as 20-24,10-14,30-33."""
    force: bool = False
    """Replace a file that is there, which is kept under backups/."""
    clock: tyro.conf.Suppress[str] = ""


def main(argv: list[str]) -> int:
    options = parse(Wire, "wire", argv)
    character, protocol = load_character(options.character), load_protocol(options.protocol)
    path = options.wiring or character.folder / WIRING_FILE
    refuse_installed(path, "give --wiring FILE, in a folder of this robot's own")
    if path.exists() and not options.force:
        raise OlafError(f"{path} exists; edit it, or replace it with --force")
    models = {model.lower(): model for model in protocol.models}
    if not (model := models.get((options.model or protocol.models[0]).lower())):
        raise OlafError(unknown_name("model", options.model, protocol.models))
    buses = _buses(character, protocol, options.ids)
    if options.port and len(buses) > 1:
        raise OlafError(f"{protocol.name} needs {len(buses)} buses here, so leave --port out")
    document: dict[str, Any] = {"format": 1, "buses": {}}
    for name, ids in buses.items():
        document["buses"][name] = {
            "port": options.port or f"/dev/olaf/{name}",
            "protocol": protocol.name,
            "actuators": {joint: {"id": id, "model": model} for joint, id in ids.items()},
        }
    document["imu"] = {"port": "/dev/olaf/imu", "rotation": [0, 0, 0]}
    if protocol.voltage and model == protocol.models[0]:  # another may take another voltage
        cells = max(round(protocol.voltage / _CELL), 1)
        low, critical = (round(cells * volts, 1) for volts in (_LOW, _CRITICAL))
        document["battery"] = {"source": "servos", "low": low, "critical": critical}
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
        print(f"Wrote {path}{kept_in(backup)}. Try it with `olaf robot --emulate`")
    return 0


def _buses(character: Character, protocol: Protocol, listed: str) -> dict[str, dict[str, int]]:
    """Ids by joint by bus: one bus if there are ids enough, and else one or more for each limb."""
    joints, legs = character.joints.names, character.file.legs
    # From 1, where a servo's id starts, unless every id is needed.
    free = [id for id in protocol.ids if id or len(protocol.ids) <= len(joints)]
    if listed:
        return {"body": dict(zip(joints, _read_ids(listed, protocol, joints), strict=True))}
    if len(joints) <= len(free):
        return {"body": dict(zip(joints, free, strict=False))}
    limbs = {
        "left_leg": legs.left.joints,
        "right_leg": legs.right.joints,
        "neck": character.neck.names,
        "show": character.show.names,
    }
    buses = {}
    for limb, names in limbs.items():
        for number, at in enumerate(range(0, len(names), len(free)), 1):
            name = limb if len(names) <= len(free) else f"{limb}_{number}"
            buses[name] = dict(zip(names[at:], free, strict=False))
    return buses


def _read_ids(listed: str, protocol: Protocol, joints: tuple[str, ...]) -> list[int]:
    ids: list[int] = []
    for part in re.split(r"[,;\s]+", listed.strip(", ;")):
        if not (span := re.fullmatch(r"([0-9]{1,5})(?:[-–]([0-9]{1,5}))?", part)):
            raise OlafError(f"ids: '{part}' is neither a number nor a span such as 10-14")
        first, last = int(span[1]), int(span[2] or span[1])
        way = 1 if first <= last else -1
        for id in range(first, last + way, way):
            if id not in protocol.ids:
                raise OlafError(f"ids: {id} is not from {protocol.ids[0]} to {protocol.ids[-1]}")
            if id in ids:
                raise OlafError(f"ids: {id} is given twice")
            ids.append(id)
    if len(ids) != len(joints):
        raise OlafError(f"ids: found {len(ids)}, for these {len(joints)}: {', '.join(joints)}")
    return ids
