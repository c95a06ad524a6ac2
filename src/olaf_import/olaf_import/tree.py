"""A robot as links and joints, whatever file it came from.

Everything is in one frame, with every joint at zero. Welding two links, or choosing another root,
then changes no coordinates.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from olaf_core import Array
from olaf_core.rotations import from_rotation_vector
from olaf_import.shapes import Shape, apply, pose_of

MAX_LINKS = 500
NO_MASS = 1e-6  # kg; exporters give a mere frame less than this


@dataclass
class Link:
    name: str
    pose: Array  # 4 × 4, of the frame that the file gave it
    mass: float = 0.0
    centre: Array = field(default_factory=lambda: np.zeros(3))
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))  # about the centre
    shapes: list[Shape] = field(default_factory=list)
    frames: dict[str, Array] = field(default_factory=dict)  # sites, and links welded to it

    @property
    def empty(self) -> bool:
        return self.mass < NO_MASS and not self.shapes


@dataclass(frozen=True)
class SourceActuator:
    """What the file says of a joint's actuator, in SI units at the joint."""

    torque: float | None = None
    speed: float | None = None
    kp: float | None = None
    kd: float | None = None
    damping: float | None = None
    friction: float | None = None
    armature: float | None = None


class Mimic(NamedTuple):
    """A joint's angle is `offset` + `factor` × the angle of `leader`."""

    leader: str
    factor: float
    offset: float  # rad


@dataclass
class SourceJoint:
    name: str
    kind: str  # hinge, fixed, or the file's word for any other
    parent: str
    child: str
    anchor: Array
    axis: Array
    range: tuple[float, float] | None = None
    drive: SourceActuator = field(default_factory=SourceActuator)
    driven: bool = True
    coupling: str = ""  # what ties it to other joints, in words
    home: float | None = None  # rad, from a keyframe
    follows: Mimic | None = None
    ratio: float = 1.0  # turns of its motor for one of its own

    def motion(self, angle: float) -> Array:
        """The transform that carries its child from zero to `angle`."""
        rotation = from_rotation_vector(self.axis * angle)
        return pose_of(self.anchor - rotation @ self.anchor, rotation)

    def nearest(self, angle: float) -> float:
        return float(np.clip(angle, *self.range)) if self.range else angle


@dataclass
class Tree:
    name: str
    root: str
    links: dict[str, Link]
    joints: list[SourceJoint]
    imu: str | None = None  # the frame that the file's own sensors use
    floor_friction: float | None = None

    @property
    def mass(self) -> float:
        return sum(link.mass for link in self.links.values())

    def children(self, link: str) -> list[SourceJoint]:
        return [joint for joint in self.joints if joint.parent == link]

    def beyond(self, link: str) -> list[Link]:
        """The link and all that hangs on it."""
        names = [link]
        for name in names:
            names += [joint.child for joint in self.children(name)]
        return [self.links[name] for name in names]

    def path(self, link: str) -> list[SourceJoint]:
        """The joints from the root to a link."""
        above, path = {joint.child: joint for joint in self.joints}, []
        while link in above:
            path.append(above[link])
            link = above[link].parent
        return path[::-1]

    def reroot(self, link: str) -> None:
        """A joint that is now walked backwards turns its axis round, so that its sign stays."""
        for joint in self.path(link):
            joint.parent, joint.child, joint.axis = joint.child, joint.parent, -joint.axis
        self.root = link

    def move(self, transform: Array, start: str) -> None:
        """Move a link and all that hangs on it."""
        rotation = transform[:3, :3]
        for link in self.beyond(start):
            link.pose, link.centre = transform @ link.pose, apply(transform, link.centre)
            link.inertia = rotation @ link.inertia @ rotation.T
            link.frames = {name: transform @ pose for name, pose in link.frames.items()}
            for shape in link.shapes:
                shape.pose = transform @ shape.pose
            for joint in self.children(link.name):
                joint.anchor, joint.axis = apply(transform, joint.anchor), rotation @ joint.axis

    def weld(self, joint: SourceJoint) -> None:
        """Make one link of two, at the angle nearest zero. The heavier gives its name and frame."""
        if joint.kind == "hinge" and joint.nearest(0):
            self.move(joint.motion(joint.nearest(0)), joint.child)
        self.joints = [other for other in self.joints if other is not joint]
        kept, gone = self.links[joint.parent], self.links[joint.child]
        if gone.mass > kept.mass:
            kept, gone = gone, kept
        kept.mass, kept.centre, kept.inertia = lump([kept, gone])
        kept.shapes += gone.shapes
        kept.frames = {gone.name: gone.pose} | gone.frames | kept.frames
        del self.links[gone.name]
        for other in self.joints:
            other.parent = kept.name if other.parent == gone.name else other.parent
            other.child = kept.name if other.child == gone.name else other.child
        self.root = kept.name if self.root == gone.name else self.root


def lump(links: list[Link]) -> tuple[float, Array, Array]:
    """Their mass, its centre, and the inertia about that."""
    masses = np.array([link.mass for link in links])
    centres = np.array([link.centre for link in links])
    centre = masses @ centres / masses.sum() if masses.any() else centres[0]
    spread = (centres - centre).T * masses @ (centres - centre)
    own = sum(link.inertia for link in links)
    return float(masses.sum()), centre, own + np.trace(spread) * np.eye(3) - spread
