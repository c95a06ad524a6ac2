"""From a model file to the files of a character folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from olaf_core.character import CHARACTER_FILE, Character
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_core.schema import CharacterFile
from olaf_import.arms import lower_arms
from olaf_import.dressing import add_sticks, find_gaze, find_imu, simplify_solids
from olaf_import.drives import choose_drives
from olaf_import.first_gait import Proportions
from olaf_import.fitting import fit_postures, fit_proportions, fit_walk
from olaf_import.gears import drive_through_gears
from olaf_import.limbs import find_legs, find_neck
from olaf_import.naming import name_for
from olaf_import.notes import Notes, listed
from olaf_import.servos import assign_servos, read_choices
from olaf_import.soles import bottom_of, fit_sole
from olaf_import.source import read_source
from olaf_import.stance import Knees, find_stance, limit_ranges
from olaf_import.tidy import mend_degrees, mend_inertias, mend_units, weld_idle_joints
from olaf_import.to_mjcf import MODEL_FILE, SOLES, to_mjcf
from olaf_import.to_yaml import character_text, gait_text
from olaf_import.tree import Tree
from olaf_import.upright import stand_upright
from olaf_motion.footsteps import MIN_GAP
from olaf_motion.inverse_kinematics import MAX_MISS
from olaf_motion.standing import try_standing

GAIT_FILE = "gaits/plain.yaml"

_ROOM = 0.05  # rad between a standing leg and its stops


@dataclass(frozen=True)
class Hints:
    """What the builder knows better than the import can guess."""

    name: str | None = None
    up: str | None = None
    forward: str | None = None
    feet: tuple[str, str] | None = None
    knees: Knees | None = None
    servos: Sequence[str] = ()  # each NAME, or JOINTS=NAME
    allow_lag: bool = False  # keep the commands that the motors are too weak to follow
    arguments: Mapping[str, str] = field(default_factory=dict)  # of a xacro


@dataclass
class Imported:
    files: dict[str, bytes]  # by their path in the folder
    notes: Notes
    character: Character  # with a model that has no looks


def import_model(path: Path, hints: Hints | None = None) -> Imported:
    """Writes nothing."""
    notes, hints = Notes(), hints or Hints()
    rules = read_choices(hints.servos)
    tree = read_source(path, notes, hints.arguments)
    tree.name = hints.name or name_for(path, tree.name)
    try:
        return _convert(tree, hints, rules, notes)
    except OlafError as error:
        raise OlafError(f"{path}: {error}") from None


def _convert(tree: Tree, hints: Hints, rules: list[tuple[str, str]], notes: Notes) -> Imported:
    mend_degrees(tree, notes)
    drive_through_gears(tree, notes)
    weld_idle_joints(tree, notes)
    mend_units(tree, notes)
    mend_inertias(tree, notes)
    legs = find_legs(tree, hints.feet, notes)
    legs = stand_upright(tree, legs, notes, hints.up, hints.forward, left_first=bool(hints.feet))
    limit_ranges(tree, notes)
    soles = [fit_sole(tree, leg, notes) for leg in legs]
    stance = find_stance(legs, [bottom_of(sole) for sole in soles], hints.knees, notes)
    height, sole = round(stance.height, 3), np.max([sole.size[:2] for sole in soles], axis=0)
    width = round(float(max(stance.width, 2 * sole[1] + MIN_GAP)), 3)
    neck = find_neck(tree, legs[0] + legs[1], height)
    body = legs[0] + legs[1] + neck
    show = [joint for joint in tree.joints if not any(joint is other for other in body)]
    roles = {
        "Left leg": legs[0],
        "Right leg": legs[1],
        "Neck, with any waist": neck,
        "Show functions": show,
    }
    notes.found.append(f"{tree.mass:.3g} kg and {len(tree.joints)} driven joints.")
    notes.guessed[:0] = [
        f"{role}: {listed(joint.name for joint in joints) or 'none'}."
        for role, joints in roles.items()
    ]

    imu, imu_pose = find_imu(tree, notes)
    sites = {imu: (tree.root, imu_pose)}
    head = neck[-1].child if neck else None
    if head:
        sites["gaze"] = head, find_gaze(tree.links[head])
    simplify_solids(tree, legs, head, height, notes)
    add_sticks(tree, height)
    lower_arms(tree, show, height, notes)
    servos = assign_servos(rules, body + show, notes)
    drives = choose_drives(tree, body + show, 2 * len(legs[0]), height, servos, notes)
    homes = stance.angles | {joint.name: joint.nearest(joint.home or 0.0) for joint in show}
    for joint in body + show:
        lower, upper = joint.range or (0, 0)  # the margin is for their rounding in the model
        home = np.clip(homes.get(joint.name, 0.0), lower + 1e-6, upper - 1e-6)
        drives.joints[joint.name]["home"] = float(home)
    document: dict[str, Any] = {
        "format": 1,
        "name": tree.name,
        "placeholders": [],
        "model": MODEL_FILE,
        "gait": GAIT_FILE,
        "feedforward": "dynamics",
        "imu": imu,
        **({"gaze": "gaze"} if head else {}),
        "legs": {
            side: {"joints": [joint.name for joint in leg], "sole": name}
            for side, leg, name in zip(("left", "right"), legs, SOLES, strict=True)
        },
        "neck": [joint.name for joint in neck],
        "show": [joint.name for joint in show],
        "stance": {"height": height, "width": width},
        "commands": _commands(np.zeros((7 + len(neck), 2)), [joint.name for joint in neck]),
        **vars(drives),
    }
    bare = to_mjcf(tree, soles, sites, height, looks=False)[MODEL_FILE].decode()
    character = _settle(document, bare)
    plain = Proportions.plain(character.standing_height, width, sole)
    fitted = fit_proportions(character, plain, hints.allow_lag)
    if eased := fitted.easier_than(plain):
        notes.guessed.append(f"Eased the plain gait for his joints: {eased}.")
    fitted = replace(fitted, height=round(fitted.height + fitted.rise, 3), rise=0.0)
    document["stance"] = {"height": fitted.height, "width": fitted.width}
    character = _settle(document, bare)
    notes.guessed.append(
        f"Standing on soles of {2 * sole[0]:.3f} × {2 * sole[1]:.3f} m, {fitted.width:g} m apart,"
        f" with the hips {character.standing_height:g} m up."
    )
    postures, walk = fit_postures(character), fit_walk(character, fitted, hints.allow_lag, notes)
    document["commands"] = _commands(np.vstack([walk.ranges, postures]), document["neck"])
    document["placeholders"] = notes.unknown
    files = to_mjcf(tree, soles, sites, stance.stretch) | {
        GAIT_FILE: gait_text(walk.gait).encode(),
        CHARACTER_FILE: character_text(document).encode(),
    }
    return Imported(files, notes, character)


def _settle(document: dict[str, Any], model: str) -> Character:
    """The character, once the document has the nearest height and home pose that balance."""

    def build() -> Character:
        file = validate(document, CharacterFile, CHARACTER_FILE)
        try:
            return Character(Path(), file, mujoco.MjSpec.from_string(model))
        except ValueError as error:
            raise OlafError(" ".join(str(error).split())) from None

    character = build()
    rises = character.standing_height * np.array(sorted(range(-8, 10), key=abs)) / 80
    torso = np.outer(rises.round(3), [0, 0, 0, 1])
    pose, miss = try_standing(character, torso, np.zeros((len(torso), len(character.neck))))
    legs = character.legs
    angles = pose.joints[:, : len(legs)]
    room = np.minimum(angles - legs.lower, legs.upper - angles).min(1)
    best = np.where(miss <= MAX_MISS, np.minimum(room, _ROOM), -1).argmax()
    if miss[best] > MAX_MISS:
        raise OlafError(
            f"it cannot stand: with its weight over its soles, a foot is {miss.min():.3f} m out of"
            " reach. Check the legs' ranges and the links' masses, or give --up or --knees"
        )
    document["stance"]["height"] = round(character.standing_height + float(torso[best, 3]), 3)
    for index, name in enumerate(character.joints.names):
        joint, group = document["joints"][name], character.joints
        angle = angles[best, index] if index < len(legs) else joint["home"]
        joint["home"] = (
            float(np.clip(round(angle, 3), group.lower[index], group.upper[index])) + 0.0
        )
    return build()


def _commands(ranges: Any, neck: list[str]) -> dict[str, Any]:
    rows = iter(ranges.tolist())
    keys = {
        "velocity": ("forward", "left", "turn"),
        "torso": ("roll", "pitch", "yaw", "height"),
        "neck": neck,
    }
    return {section: {key: next(rows) for key in names} for section, names in keys.items()}
