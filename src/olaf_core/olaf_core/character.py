"""A character folder, loaded and checked against its model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from olaf_core import TICK, Array
from olaf_core.documents import read_document
from olaf_core.elastic_stability import check_elastic
from olaf_core.errors import OlafError, unknown_name
from olaf_core.mjcf import check_tree, joints_to, names_of, read_model
from olaf_core.schema import Actuator, CharacterFile, Leg, Thermal
from olaf_core.shipped import CHARACTER_FILE as CHARACTER_FILE
from olaf_core.shipped import find_character
from olaf_core.skates import fit_skates

_TO_THE_DRIVE = TICK + 0.009  # s: the gate's hold, then 4 ms of its filter and about 5 on the bus
# For each kg of the robot. Beyond these, a physics step is too long to follow the foam.
_MAX_FOAM = {"stiffness": 200.0, "damping": 2.0}  # N/m and N·s/m


class JointGroup:
    """Some of a character's joints, with their properties as arrays in the order of `names`."""

    def __init__(self, names: Sequence[str], file: CharacterFile, model: mujoco.MjModel) -> None:
        joints = [file.joints[name] for name in names]
        self.names = tuple(names)
        self.lower: Array = np.array([model.joint(name).range[0] for name in names])
        self.upper: Array = np.array([model.joint(name).range[1] for name in names])
        self.home: Array = np.array([joint.home for joint in joints])
        self.kp: Array = np.array([joint.kp for joint in joints])
        self.kd: Array = np.array([joint.kd for joint in joints])
        self.max_torque: Array = np.array([joint.max_torque for joint in joints])
        self.max_speed: Array = np.array([joint.max_speed for joint in joints])
        self.actuators: tuple[Actuator, ...] = tuple(map(file.actuator_of, names))
        self.thermal: tuple[Thermal, ...] = tuple(file.thermal[j.thermal] for j in joints)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def delay(self) -> Array:
        """s by which each joint follows a moving target: for show functions, from `show_pose`."""
        rows = [(a.delay, a.gain, a.damping_gain, a.viscous_friction) for a in self.actuators]
        own, gain, damping_gain, friction = np.array(rows).reshape(-1, 4).T
        return _TO_THE_DRIVE + own + (damping_gain * self.kd + friction) / (gain * self.kp)


@dataclass(frozen=True)
class CommandRanges:
    """Rows of (lowest, highest)."""

    velocity: Array  # forward and left in m/s, turn in rad/s
    torso: Array  # roll, pitch and yaw in rad, height in m
    neck: Array  # rad, a row for each neck joint


class Character:
    """One robot. Joints are always ordered left leg, right leg, neck, show functions."""

    def __init__(self, folder: Path, file: CharacterFile, spec: mujoco.MjSpec) -> None:
        self.folder = folder
        self.file = file
        self.name = file.name
        self.standing_height = file.stance.height
        self._spec = spec
        self.model: mujoco.MjModel = spec.copy().compile()
        self.sides: tuple[Leg, Leg] = (file.legs.left, file.legs.right)
        legs = file.legs.left.joints + file.legs.right.joints
        # Under each foot. Wheels are passive joints, which no message, drive or policy knows of.
        self.wheels = [file.skates.names(side) if file.skates else [] for side in range(2)]
        self.passive = (*file.passive, *self.wheels[0], *self.wheels[1])
        try:
            _check_names(file, self.model, legs + file.neck + file.show, self.passive)
            check_tree(file, self.model, self.passive)
            self.legs = JointGroup(legs, file, self.model)
            self.neck = JointGroup(file.neck, file, self.model)
            self.body = JointGroup(legs + file.neck, file, self.model)
            self.show = JointGroup(file.show, file, self.model)
            self.joints = JointGroup(legs + file.neck + file.show, file, self.model)
            _check_ranges(file, self.joints)
            _check_springs(file, self.model)
            _check_costume(file, self.model, self.body)
        except ValueError as error:
            raise OlafError(f"{folder / CHARACTER_FILE}: {error}") from None
        self.commands = CommandRanges(
            velocity=np.array(list(file.commands.velocity.model_dump().values())),
            torso=np.array(list(file.commands.torso.model_dump().values())),
            neck=np.array([file.commands.neck[name] for name in file.neck]).reshape(-1, 2),
        )

    @property
    def mass(self) -> float:
        return float(self.model.body_mass.sum())

    def zero_pose(self) -> mujoco.MjData:
        """Kinematics with the torso at the origin, body joints at zero and show joints at home."""
        data = mujoco.MjData(self.model)
        data.qpos[:] = 0
        data.qpos[3] = 1
        for name, angle in zip(self.show.names, self.show.home, strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(self.model, data)
        return data

    def with_gait(self, name: str) -> "Character":
        """The same robot with another of the gait files that lie beside its own."""
        own = Path(self.file.gait)
        files = {path.stem: path.name for path in sorted((self.folder / own.parent).glob("*.yaml"))}
        if name not in files:
            raise OlafError(unknown_name("gait", name, files))
        file = self.file.model_copy(update={"gait": str(own.with_name(files[name]))})
        return Character(self.folder, file, self._spec)

    def require_walker(self, what: str) -> None:
        if self.file.skates:
            raise OlafError(f"{what} is for characters who walk, and {self.name} is on skates")

    def spec(self) -> mujoco.MjSpec:
        """An editable copy of the model: the robot alone, with the torso as its one root."""
        return self._spec.copy()


def load_character(folder: Path | str) -> Character:
    """Load a character folder, or raise an `OlafError` that names what is wrong with it."""
    folder = find_character(folder)
    if not folder.is_dir():
        raise OlafError(f"{folder}: no such folder; a character is a folder with {CHARACTER_FILE}")
    return build_character(folder, read_document(folder / CHARACTER_FILE, CharacterFile))


def build_character(folder: Path, file: CharacterFile) -> Character:
    """From a `character.yaml` that has been read already, and the model that it names."""
    spec = read_model(folder / file.model)
    soles = [file.legs.left.sole, file.legs.right.sole]
    if file.skates and soles[0] == soles[1]:
        raise OlafError(f"{folder / CHARACTER_FILE}: legs: both have the sole '{soles[0]}'")
    if file.skates and all(map(spec.geom, soles)):  # a sole that is missing is named below
        fit_skates(spec, soles, file.skates)
    return Character(folder, file, spec)


def _require(place: str, kind: str, names: Iterable[str], valid: Iterable[str]) -> None:
    choices = list(valid)
    for name in names:
        if name not in choices:
            raise ValueError(f"{place}: {unknown_name(kind, name, choices)}")


def _check_names(
    file: CharacterFile, model: mujoco.MjModel, roles: tuple[str, ...], passive: tuple[str, ...]
) -> None:
    _require("passive", "joint", file.passive, names_of(model, "joint"))
    if both := sorted(set(passive) & {*roles, *file.joints}):
        raise ValueError(f"passive: '{both[0]}' also has an actuator; list it in one place")
    hinges = [name for name in names_of(model, "joint") if name not in passive]
    _require("legs, neck or show", "joint", roles, hinges)
    _require("joints", "joint", file.joints, hinges)
    _require("measured", "joint", file.measured, hinges)
    for name in hinges:
        if roles.count(name) != 1:
            raise ValueError(
                f"joint '{name}' must be listed once under legs, neck, show or passive"
            )
        if name not in file.joints:
            raise ValueError(f"joints.{name}: is missing")
        joint = file.joints[name]
        _require(f"joints.{name}.actuator", "actuator", [joint.actuator], file.actuators)
        _require(f"joints.{name}.thermal", "thermal model", [joint.thermal], file.thermal)
    _require("commands.neck", "neck joint", file.commands.neck, file.neck)
    for name in file.neck:
        if name not in file.commands.neck:
            raise ValueError(f"commands.neck.{name}: is missing")
    _require("imu", "site", [file.imu], names_of(model, "site"))
    _require("gaze", "site", [file.gaze] if file.gaze else [], names_of(model, "site"))
    _require("legs", "sole", [file.legs.left.sole, file.legs.right.sole], names_of(model, "geom"))


def _check_costume(file: CharacterFile, model: mujoco.MjModel, body: JointGroup) -> None:
    def moved_by(site: str) -> set[str]:
        return set(joints_to(model, model.site(site).bodyid[0]))

    def at_most(place: str, value: float, limit: float, why: str) -> None:
        if value > limit:
            raise ValueError(f"costume.{place}: {value:g} is above the limit of {limit:g}, {why}")

    sites = [site for site in names_of(model, "site") if moved_by(site) <= set(body.names)]
    for site, foam in file.costume.foam.items():
        _require("costume.foam", "site on the torso, legs or neck", [site], sites)
        _require(f"costume.foam.{site}.centre", "site", [foam.centre], sites)
        if moved_by(site) == moved_by(foam.centre):
            raise ValueError(f"costume.foam.{site}: no joint moves it against '{foam.centre}'")
        for key, limit in _MAX_FOAM.items():
            why = f"which is {limit:g} for each kg of the robot"
            at_most(f"foam.{site}.{key}", getattr(foam, key), limit * model.body_mass.sum(), why)
    _require("costume.fabric", "leg or neck joint", file.costume.fabric, body.names)
    for name, fabric in file.costume.fabric.items():
        joint = file.joints[name]
        at_most(f"fabric.{name}.stiffness", fabric.stiffness, joint.kp, "the joint's kp")
        at_most(f"fabric.{name}.damping", fabric.damping, joint.kd, "the joint's kd")


def _check_springs(file: CharacterFile, model: mujoco.MjModel) -> None:
    for name, joint in file.joints.items():
        if (actuator := file.actuator_of(name)).elastic is None:
            continue
        link = 1 / float(model.joint(name).invweight0[0])  # kg·m², with all other joints free
        try:
            check_elastic(actuator, joint.kp, joint.kd, link)
        except ValueError as error:
            raise ValueError(f"joints.{name}, on actuators.{joint.actuator}: {error}") from None


def _check_ranges(file: CharacterFile, joints: JointGroup) -> None:
    if file.skates and any(file.commands.velocity.left):
        raise ValueError(
            "commands.velocity.left: must be [0, 0], since wheels do not roll sideways"
        )
    if file.skates and 2 * file.skates.stroke >= file.stance.width:
        raise ValueError(
            "skates.stroke: must be under half of stance.width, or the feet would meet"
        )
    for name, lower, upper in zip(joints.names, joints.lower, joints.upper, strict=True):
        joint = file.joints[name]
        beyond = f"is beyond the joint's range [{lower:g}, {upper:g}]"
        if not lower <= joint.home <= upper:
            raise ValueError(f"joints.{name}.home: {joint.home:g} {beyond}")
        low, high = file.commands.neck.get(name, (lower, upper))
        if low < lower or high > upper:
            raise ValueError(f"commands.neck.{name}: [{low:g}, {high:g}] {beyond}")
        peak = file.actuators[joint.actuator].peak_torque
        if joint.max_torque > peak:
            raise ValueError(f"joints.{name}.max_torque: above the actuator's peak of {peak:g}")
