"""Reading URDF as exporters write it. MuJoCo's reader drops speeds, mimics and transmissions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.rotations import from_euler
from olaf_import.meshes import find_mesh, left_out, read_mesh, up_rotation
from olaf_import.notes import Notes, listed
from olaf_import.shapes import GREY, Shape, apply, pose_of, unit
from olaf_import.tree import MAX_LINKS, Link, Mimic, SourceActuator, SourceJoint, Tree

_KINDS = ("revolute", "continuous", "fixed", "prismatic", "floating", "planar", "spherical")
_LARGEST = 1e12  # of any number, so that products stay finite


def read_urdf(robot: Element, folder: Path, notes: Notes) -> Tree:
    links, joints = _by_name(robot, "link"), _by_name(robot, "joint")
    if len(links) > MAX_LINKS:
        raise OlafError(f"has {len(links)} links, more than the limit of {MAX_LINKS}")
    above: dict[str, str] = {}
    for name, element in joints.items():
        child = _end(element, "child", links)
        if child in above:
            raise OlafError(
                f"joints '{above[child]}' and '{name}' close a loop at link '{child}';"
                " remove the one that is not on the way from the torso to a foot"
            )
        above[child] = name
    below: dict[str, list[Element]] = {name: [] for name in links}
    for element in joints.values():
        below[_end(element, "parent", links)].append(element)
    roots = [name for name in links if name not in above]
    if not roots:
        raise OlafError("has no root link: " + ("its joints form a loop" if links else "no links"))

    def reach(root: str) -> list[str]:
        names = [root]
        for name in names:
            names += [_end(element, "child", links) for element in below[name]]
        return names

    order = max(map(reach, roots), key=len)
    if loose := [name for name in links if name not in order]:
        notes.changed.append(f"Left out links that are not joined to the robot: {listed(loose)}.")
    shapes = _Shapes(robot, folder)
    tree, poses = Tree(robot.get("name", ""), order[0], {}, []), {order[0]: np.eye(4)}
    for name in order:
        tree.links[name] = _link(links[name], poses[name], shapes)
        for element in below[name]:
            child = _end(element, "child", links)
            poses[child] = poses[name] @ _origin(element, f"joint '{element.get('name')}'")
            tree.joints.append(_joint(element, name, child, poses[child]))
    _mark_passive(robot, tree)
    for extension in robot.findall("gazebo"):
        if extension.find("sensor[@type='imu']") is not None:
            tree.imu = extension.get("reference")
    if shapes.missing:
        notes.changed.append(left_out(shapes.missing))
    return tree


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in robot.findall(tag):
        name = element.get("name")
        if not name or name in found:
            raise OlafError(f"two {tag}s are named '{name}'" if name else f"a {tag} has no name")
        found[name] = element
    return found


def _end(joint: Element, end: str, links: dict[str, Element]) -> str:
    element = joint.find(end)
    name = "" if element is None else element.get("link", "")
    if name not in links:
        raise OlafError(f"joint '{joint.get('name')}': {end}: {unknown_name('link', name, links)}")
    return name


def _numbers(element: Element | None, key: str, default: list[float], place: str) -> Array:
    text = "" if element is None else element.get(key, "").strip()
    if element is None or not text:
        return np.array(default, dtype=float)
    # A count that fits tells decimal commas, which some locales export, from separating ones.
    for words in (text.replace(",", ".").split(), re.split(r"[,;\s]+", text)):
        try:
            values = np.array(words, dtype=float)
        except ValueError:
            continue
        if len(values) == len(default) and (np.abs(values) < _LARGEST).all():
            return values
    count = f"{len(default)} numbers" if len(default) > 1 else "a number"
    raise OlafError(f"{place}: {element.tag} {key} must be {count}, found '{text[:60]}'")


def _number(element: Element | None, key: str, place: str) -> float:
    return float(_numbers(element, key, [0], place)[0])


def _limit(joint: Element, key: str, place: str) -> float:
    """Infinite where the file means none: Gazebo writes 1e16, and others inf."""
    limit = joint.find("limit")
    with suppress(ValueError):
        if limit is not None and abs(value := float(limit.get(key, ""))) >= _LARGEST:
            return value * np.inf
    return _number(limit, key, place)


def _origin(element: Element, place: str) -> Array:
    origin = element.find("origin")
    position, angles = (_numbers(origin, key, [0, 0, 0], place) for key in ("xyz", "rpy"))
    return pose_of(position, from_euler(angles))


def _link(element: Element, pose: Array, shapes: "_Shapes") -> Link:
    link = Link(element.attrib["name"], pose, centre=pose[:3, 3])
    place = f"link '{link.name}'"
    if (inertial := element.find("inertial")) is not None:
        frame, entries = pose @ _origin(inertial, place), inertial.find("inertia")
        tensor = [
            [_number(entries, f"i{min(a, b)}{max(a, b)}", place) for a in "xyz"] for b in "xyz"
        ]
        link.mass = _number(inertial.find("mass"), "value", place)
        link.centre = apply(frame, np.zeros(3))
        link.inertia = frame[:3, :3] @ tensor @ frame[:3, :3].T
        if link.mass < 0:
            raise OlafError(f"{place}: its mass of {link.mass:g} kg is negative")
    link.shapes = list(shapes.of(element, pose, place))
    return link


def _joint(element: Element, parent: str, child: str, pose: Array) -> SourceJoint:
    name, kind = element.attrib["name"], element.get("type", "").strip().lower()
    place = f"joint '{name}'"
    if kind not in _KINDS:
        raise OlafError(f"{place}: {unknown_name('type', kind, _KINDS)}")
    axis = pose[:3, :3] @ unit(_numbers(element.find("axis"), "xyz", [1, 0, 0], place))
    if kind not in ("revolute", "continuous"):
        return SourceJoint(name, kind, parent, child, pose[:3, 3], axis, driven=False)
    if not axis.any():
        raise OlafError(f"{place}: its axis is zero")

    def stated(tag: str, key: str) -> float | None:
        """Exporters write zero for what nobody filled in."""
        return abs(_number(element.find(tag), key, place)) or None

    torque, speed = (abs(_limit(element, key, place)) for key in ("effort", "velocity"))
    drive = SourceActuator(
        torque=torque if 0 < torque < np.inf else None,
        speed=speed if 0 < speed < np.inf else None,
        damping=stated("dynamics", "damping"),
        friction=stated("dynamics", "friction") or stated("joint_properties", "friction"),
        armature=stated("dynamics", "armature"),
    )
    joint = SourceJoint(name, "hinge", parent, child, pose[:3, 3], axis, drive=drive)
    lower, upper = (_limit(element, key, place) for key in ("lower", "upper"))
    if kind == "revolute" and lower > upper:
        raise OlafError(f"{place}: its lower limit {lower:g} is above its upper limit {upper:g}")
    if kind == "revolute" and -np.inf < lower < upper < np.inf:
        joint.range = lower, upper
    if (mimic := element.find("mimic")) is not None:
        joint.driven, joint.coupling = False, f"mimics {mimic.get('joint')}"
        factor = float(_numbers(mimic, "multiplier", [1], place)[0])
        joint.follows = Mimic(mimic.get("joint", ""), factor, _number(mimic, "offset", place))
    return joint


def _mark_passive(robot: Element, tree: Tree) -> None:
    """URDF has no word for it, but a file that powers most joints says something of the rest."""
    hinges = [joint for joint in tree.joints if joint.kind == "hinge"]
    wired = robot.findall("transmission/joint")
    wired += robot.findall("ros2_control/joint[command_interface]")
    for powered in (
        {element.get("name") for element in wired},
        {joint.name for joint in hinges if joint.drive.torque},
    ):
        if len(powered) >= 10:  # two legs' worth
            for joint in hinges:
                joint.driven &= joint.name in powered
    for joint in hinges:
        joint.driven &= not re.search("passive|backlash", joint.name, re.IGNORECASE)


class _Shapes:
    def __init__(self, robot: Element, folder: Path) -> None:
        self._folder = folder
        self._colours = {
            m.get("name"): m.find("color") for m in robot.iterfind(".//material[color]")
        }
        self._meshes: dict[str, tuple[Array, Array] | None] = {}
        self._upright: dict[str, Array | None] = {}

    @property
    def missing(self) -> list[str]:
        return [re.split(r"[/\\]", name)[-1] for name, mesh in self._meshes.items() if not mesh]

    def of(self, link: Element, pose: Array, place: str) -> Iterator[Shape]:
        for element in [*link.findall("visual"), *link.findall("collision")]:
            geometry = element.find("geometry/*")
            frame = pose @ _origin(element, place)
            if geometry is None or not (shape := self._shape(geometry, frame, place)):
                continue
            shape.visible, shape.solid = element.tag == "visual", element.tag == "collision"
            if (material := element.find("material")) is not None:
                own = material.find("color")
                colour = self._colours.get(material.get("name")) if own is None else own
                shape.colour = tuple(_numbers(colour, "rgba", list(GREY), place).clip(0, 1))
            yield shape

    def _shape(self, geometry: Element, pose: Array, place: str) -> Shape | None:
        if geometry.tag == "mesh":
            name = geometry.get("filename", "")
            if name not in self._meshes:
                path = find_mesh(name, self._folder)
                self._meshes[name] = read_mesh(path) if path else None
                self._upright[name] = up_rotation(path) if path else None
            if not (mesh := self._meshes[name]):
                return None
            uniform = len(re.split(r"\s+|,(?=.*,)", geometry.get("scale", "").strip())) == 1
            scale = _numbers(geometry, "scale", [1] if uniform else [1, 1, 1], place)
            faces = mesh[1] if scale.prod() > 0 else mesh[1][:, ::-1]  # a mirror turns them over
            upright = self._upright[name]
            return Shape("mesh", pose, vertices=mesh[0] * scale, faces=faces, upright=upright)
        if geometry.tag == "box":
            half = _numbers(geometry, "size", [0, 0, 0], place) / 2
            return Shape("box", pose, half) if half.min() > 0 else None
        radius, length = (_number(geometry, key, place) for key in ("radius", "length"))
        size = np.array([radius, length / 2, 0])
        if geometry.tag == "sphere":
            return Shape("sphere", pose, size) if radius > 0 else None
        if geometry.tag not in ("cylinder", "capsule"):
            valid = ("box", "cylinder", "capsule", "sphere", "mesh")
            raise OlafError(f"{place}: {unknown_name('geometry', geometry.tag, valid)}")
        shape = Shape("cylinder" if geometry.tag == "cylinder" else "capsule", pose, size)
        return shape if min(radius, length) > 0 else None
