"""The SDF world for Gazebo: robots, a floor and boxes, with its default engine and solver."""

import math
from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import product
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from olaf_core import GRAVITY, Array
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_core.sdf import VERSION, add
from olaf_core.signals import Pose
from olaf_core.urdf import ROOT
from olaf_sim.surroundings import FixedBox, Surroundings
from olaf_sim.world import LOAD, box_geoms

_SIDE = 1600.0  # m of floor that robots are spread over; DART's plane is a box of 2100 m
_MASK_BITS = 16
_POINT_INERTIA = 1e-6  # kg·m² for a point mass, since SDF allows no zero


def origins(count: int) -> Array:
    """Where each robot's own origin lies, far from the others'."""
    rows = math.ceil(math.sqrt(count))
    cells = np.array([[*divmod(index, rows), 0] for index in range(count)])
    return (cells - [(rows - 1) / 2, (rows - 1) / 2, 0]) * _SIDE / rows


def robot_name(index: int) -> str:
    return f"robot_{index}"


def own_model(
    character: Character, model: Element, twin: mujoco.MjModel, friction: float, discs: Array
) -> Element:
    """A copy of `model` with the masses and the load of `twin`, and its joints' `discs`."""
    robot, masks = deepcopy(model), _masks(character, model)
    add(robot, "self_collide", "true" if masks else "false")
    for link in robot.findall("link"):
        for solid in link.findall("collision"):
            _add_surface(solid, friction, masks.get(link.attrib["name"], 1))
    _weigh(robot, character.model, twin)
    _add_discs(robot, dict(zip(character.joints.names, discs, strict=True)))
    if (load := twin.body(LOAD)).mass[0]:
        inertial = add(SubElement(robot, "link", name="carried_load"), "inertial")
        add(inertial, "pose", _text([*load.ipos, 0, 0, 0]))
        add(inertial, "mass", load.mass[0])
        inertia = add(inertial, "inertia")
        for moment in ("ixx", "iyy", "izz"):
            add(inertia, moment, _POINT_INERTIA)
        joint = SubElement(robot, "joint", name="carried_load_mount", type="fixed")
        add(joint, "parent", ROOT)
        add(joint, "child", "carried_load")
    return robot


def write_world(
    robots: Sequence[Element],
    timestep: float,
    pose: Pose,
    around: Surroundings,
    blocks: Sequence[FixedBox],
) -> str:
    """Each of `robots` at its row of `pose`, among its own box and its own copy of `blocks`."""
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
    _add_surface(plane, around.friction.max(), 2**_MASK_BITS - 1)  # a contact takes the lesser

    for index, (robot, origin) in enumerate(zip(robots, origins(len(robots)), strict=True)):
        robot.set("name", robot_name(index))
        add(robot, "pose", _text([*pose.position[index] + origin, *pose.attitude[index]]))
        world.append(robot)
        own = FixedBox(tuple(around.box[index]), around.friction[index], 0.0)
        for number, block in enumerate(each for each in (own, *blocks) if each.box[5] > 0):
            _add_block(world, f"block_{index}_{number}", block, origin)
    return tostring(sdf, encoding="unicode")


def _add_block(world: Element, name: str, block: FixedBox, origin: Array) -> None:
    position, _, size = box_geoms(np.array(block.box))
    model = SubElement(world, "model", name=name)
    add(model, "static", "true")
    add(model, "pose", _text([*position + origin, 0, 0, block.box[2]]))
    solid = SubElement(SubElement(model, "link", name="block"), "collision", name="block")
    add(solid, "geometry/box/size", _text(2 * size))
    _add_surface(solid, block.friction, 2**_MASK_BITS - 1)


def _weigh(robot: Element, drawn: mujoco.MjModel, twin: mujoco.MjModel) -> None:
    """Scale each link as its body is scaled. The links that have mass are in the bodies' order."""
    inertials = [each for each in robot.findall("link/inertial") if each.find("pose") is not None]
    for inertial, body in zip(inertials, np.flatnonzero(drawn.body_mass), strict=True):
        factor = twin.body_mass[body] / drawn.body_mass[body]
        for value in [*inertial.findall("mass"), *inertial.findall("inertia/*")]:
            value.text = str(factor * float(value.text or 0))
        if body == TORSO:
            (pose,) = inertial.findall("pose")
            pose.text = _text([*twin.body_ipos[TORSO], 0, 0, 0])


def _text(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))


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
