"""A character's `show.yaml`, loaded and checked against its joints."""

import hashlib
import json
import math
from dataclasses import dataclass, field

import numpy as np

from olaf_core import Array
from olaf_core.character import Character, JointGroup
from olaf_core.documents import read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_show.four_bar import FourBar
from olaf_show.loop import Loop
from olaf_show.schema import FiveBarDrive, FourBarDrive, ShowFile
from olaf_show.table import MeasuredTransmission, load_table
from olaf_show.topics import TopicFunction

SHOW_FILE = "show.yaml"
MIN_TRANSMISSION = math.radians(10)  # any nearer a singularity, play and friction jam a linkage

_CHECKED = 81  # points along each joint's range
_TORSO = ("torso_roll", "torso_pitch", "torso_yaw", "torso_height")  # the animation's channels


@dataclass(frozen=True)
class Linkage:
    """A show function that its motor moves through a closed loop."""

    name: str  # of the joint, and of its motor
    joint: int  # among the show functions
    swing: int | None  # the same, of the joint that carries it in a five-bar
    ranges: Array  # rad, rows of (lowest, highest) for swing and joint; zeros with no swing
    loop: Loop
    degree: int  # of its map
    fingerprint: str  # of all that its map depends on

    @property
    def lead(self) -> int:
        """An index for the loop's lead, of which a four-bar takes no notice."""
        return self.joint if self.swing is None else self.swing

    @property
    def tolerance(self) -> float:
        """rad that its map may be off: an onlooker reads the eyes more finely than an arm."""
        return math.radians(1 if self.swing is None else 2)

    def grid(self, points: int) -> tuple[Array, Array]:
        """Swing and joint angles evenly over their ranges, ends included, as [swing, joint]."""
        return _grid(self.ranges, points)


@dataclass(frozen=True)
class Mechanisms:
    """Show functions that are not among the `linkages` or `tables` sit on their motors' shafts."""

    file: ShowFile
    linkages: tuple[Linkage, ...]
    jaw: int | None  # among the show functions
    tables: dict[int, MeasuredTransmission] = field(
        default_factory=dict
    )  # by the joint, among the same

    @property
    def leads(self) -> dict[int, int]:
        """For each joint that is not on its motor's shaft, the one that carries it, or itself."""
        return {each.joint: each.lead for each in self.linkages} | {at: at for at in self.tables}


def load_mechanisms(character: Character) -> Mechanisms:
    """Or raise an `OlafError`, as for a range that crosses a singularity."""
    path, joints = character.folder / SHOW_FILE, character.show
    file = _read(character)
    try:
        _check_names(file, joints)
        drives: dict[str, FourBarDrive | FiveBarDrive] = {**file.four_bars, **file.five_bars}
        linkages = tuple(_linkage(name, drive, joints) for name, drive in drives.items())
        if file.jaw and file.jaw.upper:
            ranges = np.array([(0, 0), _range(file.jaw.joint, joints)])
            _check_range("jaw.upper", file.jaw.joint, file.jaw.upper.loop(), ranges)
    except ValueError as error:
        raise OlafError(f"{path}: {error}") from None
    tables = {}
    for name, entry in file.tables.items():
        try:
            table = load_table(entry, character.folder, _range(name, joints))
        except ValueError as error:
            raise OlafError(f"{path}: tables.{name}: {error}") from None
        tables[joints.names.index(name)] = table
    jaw = joints.names.index(file.jaw.joint) if file.jaw else None
    return Mechanisms(file, linkages, jaw, tables)


def load_topics(character: Character) -> tuple[TopicFunction, ...]:
    """The show functions that have no joint."""
    functions: list[TopicFunction] = []
    taken = {name.lower() for name in _TORSO + character.joints.names}
    for name, entry in _read(character).topics.items():
        try:
            if name.lower() in taken:
                raise ValueError("a joint or a channel of the torso has this name; choose another")
            table = MeasuredTransmission(
                np.array(entry.range), np.array(entry.output or entry.range)
            )
            if entry.table:
                table = load_table(entry.table, character.folder, entry.range, angles=False)
            function = TopicFunction(name, entry, table)
            if other := next((f.name for f in functions if f.topic == function.topic), None):
                raise ValueError(f"{other} is published on {function.topic} already")
        except ValueError as error:
            raise OlafError(f"{character.folder / SHOW_FILE}: topics.{name}: {error}") from None
        functions.append(function)
    return tuple(functions)


def _read(character: Character) -> ShowFile:
    path = character.folder / SHOW_FILE
    return read_document(path, ShowFile) if path.exists() else ShowFile(format=ShowFile.FORMAT)


def _check_names(file: ShowFile, joints: JointGroup) -> None:
    uses = [("four_bars", name) for name in file.four_bars]
    for name, drive in file.five_bars.items():
        uses += [("five_bars", name), (f"five_bars.{name}.swing", drive.swing)]
    uses += [("tables", name) for name in file.tables]
    if file.jaw:
        uses.append(("jaw.joint", file.jaw.joint))
    used: dict[str, str] = {}
    for place, name in uses:
        if name not in joints.names:
            raise ValueError(f"{place}: {unknown_name('show function', name, joints.names)}")
        if name in used:
            raise ValueError(f"{place}: '{name}' already has its part under {used[name]}")
        used[name] = place


def _range(name: str, joints: JointGroup) -> tuple[float, float]:
    index = joints.names.index(name)
    return joints.lower[index], joints.upper[index]


def _linkage(name: str, drive: FourBarDrive | FiveBarDrive, joints: JointGroup) -> Linkage:
    swing = None if isinstance(drive, FourBar) else drive.swing
    ranges = np.array([_range(swing, joints) if swing else (0, 0), _range(name, joints)])
    loop = drive.loop()
    _check_range(f"{'five' if swing else 'four'}_bars.{name}", name, loop, ranges, swing)
    points = [value for _, value in sorted(drive) if isinstance(value, tuple)]
    numbers = np.concatenate([*points, *ranges]).round(9) + 0.0  # the sum turns -0.0 into 0.0
    facts = json.dumps([swing, drive.degree, numbers.tolist()])
    return Linkage(
        name,
        joints.names.index(name),
        joints.names.index(swing) if swing else None,
        ranges,
        loop,
        drive.degree,
        hashlib.sha256(facts.encode()).hexdigest()[:12],
    )


def _grid(ranges: Array, points: int) -> tuple[Array, Array]:
    axes = [np.linspace(low, high, points if high > low else 1) for low, high in ranges]
    swing, joint = np.meshgrid(*axes, indexing="ij")
    return swing, joint


def _check_range(
    place: str, name: str, loop: Loop, ranges: Array, swing: str | None = None
) -> None:
    # The way from zero, where it is assembled, must be clear as well.
    reach = np.column_stack([np.minimum(ranges[:, 0], 0), np.maximum(ranges[:, 1], 0)])
    lead, joint = _grid(reach, _CHECKED)
    locked = loop.transmission(lead, joint) < MIN_TRANSMISSION
    if locked.any():
        first = np.argmin(np.hypot(lead, joint)[locked])
        where = f"{name} = {joint[locked][first]:z.2f} rad"
        where += f" and {swing} = {lead[locked][first]:z.2f} rad" if swing else ""
        raise ValueError(
            f"{place}: the range [{ranges[1, 0]:g}, {ranges[1, 1]:g}] meets a singularity at "
            f"{where}, where the coupler is within {math.degrees(MIN_TRANSMISSION):.0f}° of the "
            "line of its crank or rocker; change the geometry, or narrow the range in the model"
        )
    motor = loop.motor(lead, joint)
    if any((np.abs(np.diff(motor, axis=axis)) > np.pi).any() for axis in (0, 1)):
        raise ValueError(f"{place}: the range takes its crank more than half a turn from zero")
