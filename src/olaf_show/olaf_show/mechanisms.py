"""A character's `show.yaml`, loaded and checked against its joints."""

import hashlib
import json
import math
from dataclasses import dataclass

import numpy as np

from olaf_core import Array
from olaf_core.character import Character, JointGroup
from olaf_core.documents import read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_show.four_bar import FourBar
from olaf_show.loop import Loop
from olaf_show.schema import FiveBarDrive, FourBarDrive, ShowFile

SHOW_FILE = "show.yaml"
MIN_TRANSMISSION = math.radians(10)  # any nearer a singularity, play and friction jam a linkage

_CHECKED = 81  # points along each joint's range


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
    """Show functions that are not among the `linkages` sit on their motors' shafts."""

    file: ShowFile
    linkages: tuple[Linkage, ...]
    jaw: int | None  # among the show functions


def load_mechanisms(character: Character) -> Mechanisms:
    """Or raise an `OlafError`, as for a range that crosses a singularity."""
    path, joints = character.folder / SHOW_FILE, character.show
    file = read_document(path, ShowFile) if path.exists() else ShowFile(format=ShowFile.FORMAT)
    try:
        _check_names(file, joints)
        drives: dict[str, FourBarDrive | FiveBarDrive] = {**file.four_bars, **file.five_bars}
        linkages = tuple(_linkage(name, drive, joints) for name, drive in drives.items())
        if file.jaw and file.jaw.upper:
            ranges = np.array([(0, 0), _range(file.jaw.joint, joints)])
            _check_range("jaw.upper", file.jaw.joint, file.jaw.upper.loop(), ranges)
    except ValueError as error:
        raise OlafError(f"{path}: {error}") from None
    return Mechanisms(file, linkages, joints.names.index(file.jaw.joint) if file.jaw else None)


def _check_names(file: ShowFile, joints: JointGroup) -> None:
    uses = [("four_bars", name) for name in file.four_bars]
    for name, drive in file.five_bars.items():
        uses += [("five_bars", name), (f"five_bars.{name}.swing", drive.swing)]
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
