"""The SDF world that Gazebo simulates: robots and a floor, with its default engine and solver."""

import math
from copy import deepcopy
from itertools import product
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_core.sdf import VERSION, add
from olaf_core.signals import Pose

_SIDE = 1600.0  # m of floor that robots are spread over; DART's plane is a box of 2100 m
_MASK_BITS = 16


def origins(count: int) -> Array:
    """Where each robot's own origin lies, far from the others'."""
    rows = math.ceil(math.sqrt(count))
    cells = np.array([[*divmod(index, rows), 0] for index in range(count)])
    return (cells - [(rows - 1) / 2, (rows - 1) / 2, 0]) * _SIDE / rows


def robot_name(index: int) -> str:
    return f"robot_{index}"


def write_world(
    character: Character, model: Element, timestep: float, pose: Pose, friction: Array, discs: Array
) -> str:
    """A copy of `model` for each row of `pose`, with its friction and its joints' `discs`."""
    sdf = Element("sdf", version=VERSION)
    world = SubElement(sdf, "world", name="olaf")
    physics = SubElement(world, "physics", name="default", type="ignored")
    add(physics, "max_step_size", timestep)
    add(physics, "real_time_factor", 0)  # as fast as it is asked
    add(world, "gravity", f"0 0 {-GRAVITY}")
    SubElement(world, "plugin", filename="gz-sim-physics-system", name="gz::sim::systems::Physics")

    floor = SubElement(world, "model", name="floor")
    add(floor, "static", "true")
    plane = SubElement(SubElement(floor, "link", name="floor"), "collision", name="floor")
    add(plane, "geometry/plane/normal", "0 0 1")
    _add_surface(plane, friction.max(), 2**_MASK_BITS - 1)  # a contact takes the lesser friction

    masks = _masks(character, model)
    for index, place in enumerate(pose.position + origins(len(friction))):
        robot = deepcopy(model)
        robot.set("name", robot_name(index))
        add(robot, "pose", " ".join(map(str, [*place, *pose.attitude[index]])))
        add(robot, "self_collide", "true" if masks else "false")
        for link in robot.findall("link"):
            for solid in link.findall("collision"):
                _add_surface(solid, friction[index], masks.get(link.attrib["name"], 1))
        _add_discs(robot, dict(zip(character.joints.names, discs[index], strict=True)))
        world.append(robot)
    return tostring(sdf, encoding="unicode")


def _add_surface(collision: Element, friction: float, mask: int) -> None:
    surface = add(collision, "surface")
    sliding = add(surface, "friction/ode")
    add(sliding, "mu", friction)
    add(sliding, "mu2", friction)
    add(surface, "contact/collide_bitmask", mask)


def _masks(character: Character, model: Element) -> dict[str, int]:
    """Links that share a bit collide: as in MuJoCo's world, only one leg with the other.

    Empty if that takes more bits than Gazebo has.
    """
    solid = [link.attrib["name"] for link in model.findall("link[collision]")]
    legs = []
    for leg in character.sides:
        links: set[str | None] = set()
        for joint in model.findall("joint"):  # parents come first
            if joint.get("name") == leg.joints[0] or joint.findtext("parent") in links:
                links.add(joint.findtext("child"))
        legs.append([name for name in solid if name in links])
    groups = [*product(*legs), *([name] for name in solid if name not in legs[0] + legs[1])]
    if len(groups) > _MASK_BITS:
        return {}
    return {name: sum(1 << i for i, group in enumerate(groups) if name in group) for name in solid}


def _add_discs(robot: Element, discs: dict[str, float]) -> None:
    """Inertia about one axis alone is no rigid body's, so SDF takes it only as added mass."""
    links = {link.get("name"): link for link in robot.findall("link")}
    for joint in robot.findall("joint[@type='revolute']"):
        axis = np.array(joint.findtext("axis/xyz", "").split(), dtype=float)
        tensor = discs[joint.attrib["name"]] * np.outer(axis, axis)
        added = add(links[joint.findtext("child")].findall("inertial")[0], "fluid_added_mass")
        for row, column in zip(*np.triu_indices(3), strict=True):
            add(added, "pqr"[row] + "pqr"[column], tensor[row, column])
