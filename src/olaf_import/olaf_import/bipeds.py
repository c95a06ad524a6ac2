"""Small made-up bipeds as URDF and MJCF, for tests and for a first try of the import.

`python -m olaf_import.bipeds biped.urdf` writes one.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.files import write_atomic
from olaf_core.rotations import from_euler, to_euler, to_quaternion
from olaf_import.folder import write_folder
from olaf_import.importer import import_model
from olaf_import.shapes import Shape, pose_of, stick
from olaf_import.tree import Link, SourceJoint, Tree

_AXES = dict(zip(("roll", "pitch", "yaw"), np.eye(3), strict=True))


@dataclass(frozen=True)
class Biped:
    leg: float = 0.3  # m from hip to ankle
    thigh: float = 0.5  # share of that
    hips: float = 0.5  # their distance, as a share of the leg
    hip: tuple[str, ...] = ("yaw", "roll", "pitch")
    ankle: tuple[str, ...] = ("pitch", "roll")  # with pitch alone, a leg has five joints
    knees: Literal["forward", "backward"] = "forward"
    foot: Literal["box", "capsules"] = "box"
    neck: tuple[str, ...] = ("yaw", "pitch")
    arm: int = 0  # joints in each
    turned: tuple[float, float, float] = (0, 0, 0)  # roll, pitch and yaw of the whole drawing
    root: str = "torso"  # the link that the file begins at
    scrambled: int = 0  # if not 0, a seed for the links' frames and the joints' signs

    @property
    def mass(self) -> float:
        return 150 * self.leg**3

    def urdf(self) -> str:
        tree, frames = self._drawn()
        robot = Element("robot", name=tree.name)
        for name, link in tree.links.items():
            element, inward = SubElement(robot, "link", name=name), np.linalg.inv(frames[name])
            inertial = SubElement(element, "inertial")
            _add_origin(inertial, inward @ pose_of(link.centre))
            SubElement(inertial, "mass", value=_text(link.mass))
            moments = {f"i{'xyz'[i]}{'xyz'[j]}": link.inertia[i, j] for i, j in _UPPER}
            SubElement(inertial, "inertia", {key: _text(value) for key, value in moments.items()})
            for shape in link.shapes:
                collision = SubElement(element, "collision")
                _add_origin(collision, inward @ shape.pose)
                sizes = {"radius": _text(shape.size[0]), "length": _text(2 * shape.size[1])}
                sizes = {"size": _text(2 * shape.size)} if shape.kind == "box" else sizes
                SubElement(SubElement(collision, "geometry"), shape.kind, sizes)
        for joint in tree.joints:
            element = SubElement(robot, "joint", name=joint.name, type="revolute")
            SubElement(element, "parent", link=joint.parent)
            SubElement(element, "child", link=joint.child)
            _add_origin(element, np.linalg.inv(frames[joint.parent]) @ frames[joint.child])
            SubElement(element, "axis", xyz=_text(joint.axis @ frames[joint.child][:3, :3]))
            lower, upper = map(_text, joint.range or ())
            power = {"effort": _text(self._torque), "velocity": "20"}
            SubElement(element, "limit", power, lower=lower, upper=upper)
        return _document(robot)

    def mjcf(self) -> str:
        tree, frames = self._drawn()
        root = Element("mujoco", model=tree.name)
        SubElement(root, "compiler", angle="radian")
        world, actuators = SubElement(root, "worldbody"), SubElement(root, "actuator")

        def add(parent: Element, above: Array, name: str, joint: SourceJoint | None) -> None:
            link, inward = tree.links[name], np.linalg.inv(frames[name])
            body = SubElement(parent, "body", _placed(above @ frames[name]), name=name)
            if joint:
                axis, limits = _text(inward[:3, :3] @ joint.axis), _text(np.array(joint.range))
                SubElement(body, "joint", name=joint.name, axis=axis, range=limits)
                torque = _text(np.array([-1, 1]) * self._torque)
                SubElement(actuators, "motor", joint=joint.name, ctrlrange=torque)
            else:
                SubElement(body, "freejoint")
            for shape in link.shapes:
                size, mass = _text(shape.size), _text(link.mass / len(link.shapes))
                place = _placed(inward @ shape.pose)
                SubElement(body, "geom", place, type=shape.kind, size=size, mass=mass)
            for onward in tree.children(name):
                add(body, inward, onward.child, onward)

        add(world, np.eye(4), tree.root, None)
        return _document(root)

    def write(self, path: Path) -> Path:
        """As URDF if the name ends in .urdf, or else as MJCF."""
        write_atomic(path, (self.urdf() if path.suffix == ".urdf" else self.mjcf()).encode())
        return path

    def character(self, folder: Path) -> Path:
        """Import it as a new character folder, which takes a few seconds."""
        model = self.write(folder.with_name(f"{folder.name}.urdf"))
        write_folder(folder, import_model(model).files)
        return folder

    @property
    def _torque(self) -> float:
        return round(0.7 * self.mass * GRAVITY * self.leg, 2)

    def _drawn(self) -> tuple[Tree, dict[str, Array]]:
        """The tree as the file has it, and each link's frame."""
        tree, random = self._tree(), np.random.default_rng(self.scrambled)
        tree.move(
            pose_of(np.array([0, 0, 2 * self.leg]), from_euler(np.array(self.turned))), "torso"
        )
        tree.reroot(self.root)
        frames = {self.root: np.eye(4)}
        for joint in tree.joints:
            angles = random.uniform(-1.4, 1.4, 3) * bool(self.scrambled)
            frames[joint.child] = pose_of(joint.anchor, from_euler(angles))
            if self.scrambled and joint.range and random.random() < 0.5:
                joint.axis, joint.range = -joint.axis, (-joint.range[1], -joint.range[0])
        return tree, frames

    def _tree(self) -> Tree:
        """Upright on straight legs. Lengths here are shares of the leg, and masses of the whole."""
        tree = Tree("biped", "torso", {}, [])

        def box(centre: list[float], *half: float) -> Shape:
            return Shape("box", pose_of(self.leg * np.array(centre)), self.leg * np.array(half))

        def rod(start: list[float], end: list[float], radius: float) -> Shape:
            return stick(self.leg * np.array(start), self.leg * np.array(end), self.leg * radius)

        def link(name: str, share: float, shapes: list[Shape]) -> str:
            centre = np.mean([shape.pose[:3, 3] for shape in shapes], axis=0)
            mass, gyration = share * self.mass, 0.7 * shapes[0].size.max()
            tree.links[name] = Link(
                name, np.eye(4), mass, centre, mass * gyration**2 * np.eye(3), shapes
            )
            return name

        def joints(
            parent: str, stem: str, turns: tuple[str, ...], at: list[float], last: str, span: float
        ) -> str:
            for turn in turns:
                name = f"{stem}_{turn}"
                child = (
                    last
                    if turn == turns[-1]
                    else link(f"{name}_link", 0.015, [box(at, *[0.04] * 3)])
                )
                anchor, most = self.leg * np.array(at), span if turn == "pitch" else 0.7
                tree.joints.append(
                    SourceJoint(name, "hinge", parent, child, anchor, _AXES[turn], (-most, most))
                )
                parent = child
            return last

        link("torso", 0.42, [box([0, 0, 0.3], 0.2, self.hips / 2 + 0.05, 0.35)])
        for side, sign in (("left", 1), ("right", -1)):
            y = sign * self.hips / 2
            hip, knee, ankle = [0, y, 0], [0, y, -self.thigh], [0, y, -1]
            thigh = link(f"{side}_thigh", 0.06, [rod(hip, knee, 0.06)])
            shank = link(f"{side}_shank", 0.05, [rod(knee, ankle, 0.05)])
            runners = [rod([-0.2, y + s, -1.1], [0.3, y + s, -1.1], 0.05) for s in (-0.1, 0.1)]
            block = [box([0.05, y, -1.1], 0.25, 0.13, 0.05)]
            foot = link(f"{side}_foot", 0.03, block if self.foot == "box" else runners)
            joints("torso", f"{side}_hip", self.hip, hip, thigh, 1.6)
            joints(thigh, f"{side}_knee", ("pitch",), knee, shank, 0)
            tree.joints[-1].range = (0, 2.4) if self.knees == "forward" else (-2.4, 0)
            joints(shank, f"{side}_ankle", self.ankle, ankle, foot, 1.3)
            parent = "torso"
            for index in range(self.arm):
                start, end = (
                    [0, y + sign * 0.2, 0.6 - 0.6 * i / self.arm] for i in (index, index + 1)
                )
                limb = link(f"{side}_arm_{index}", 0.04 / self.arm, [rod(start, end, 0.04)])
                parent = joints(
                    parent, limb, (("pitch", "roll", "yaw")[index % 3],), start, limb, 1.5
                )
        if self.neck:
            head = link("head", 0.1, [box([0.03, 0, 0.9], 0.17, 0.17, 0.15)])
            joints("torso", "neck", self.neck, [0, 0, 0.7], head, 0.8)
        return tree


_UPPER = [(i, j) for i in range(3) for j in range(i, 3)]


def _add_origin(parent: Element, pose: Array) -> None:
    # At a pitch of a quarter turn, roll and yaw are lost in rounding, so the pitch is eased off it.
    eased = pose[:3, :3] @ from_euler(np.array([0, 1e-7, 0]))
    angles = to_euler(eased if abs(pose[2, 0]) > 1 - 1e-12 else pose[:3, :3])
    SubElement(parent, "origin", xyz=_text(pose[:3, 3]), rpy=_text(angles))


def _placed(pose: Array) -> dict[str, str]:
    return {"pos": _text(pose[:3, 3]), "quat": _text(to_quaternion(pose[:3, :3]))}


def _text(values: Array | float) -> str:
    return " ".join(f"{round(float(value), 12) + 0.0:.10g}" for value in np.atleast_1d(values))


def _document(root: Element) -> str:
    indent(root)
    return f"{tostring(root, encoding='unicode')}\n"


if __name__ == "__main__":
    print(f"Wrote {Biped().write(Path(sys.argv[1] if sys.argv[1:] else 'biped.urdf'))}")
