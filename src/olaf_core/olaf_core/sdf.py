"""A character's SDF model, written from its URDF so that the two cannot disagree."""

from xml.etree.ElementTree import Element, SubElement, fromstring

from olaf_core.character import Character
from olaf_core.shapes import collides
from olaf_core.urdf import ROOT, to_urdf

VERSION = "1.11"  # Harmonic's
SOLES = ("l_sole", "r_sole")

# A link between two joints of one body weighs nothing, which SDF does not allow.
_LEAST_MASS, _LEAST_INERTIA = "1e-6", "1e-10"  # kg, kg·m²
_MOMENTS = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")


def sdf_model(character: Character) -> Element:
    """The `<model>` that a physics engine needs: the URDF's links, joints and frames.

    It has no visuals. Its joints have ranges, and leave torque and friction to an actuator model.
    """
    robot = fromstring(to_urdf(character))
    model = Element("model", name=character.name, canonical_link=ROOT)
    joints = {_child(joint, "child").attrib["link"]: joint for joint in robot.findall("joint")}
    parents = {_child(joint, "parent").attrib["link"] for joint in joints.values()}
    # SDF has one namespace for links and joints, where URDF has two.
    names = {link.attrib["name"]: link.attrib["name"] for link in robot.findall("link")}
    taken = {*names, *(joint.attrib["name"] for joint in joints.values())}
    for name in character.joints.names:
        while name in names and names[name] in taken:
            names[name] += "_body"
    for source in robot.findall("link"):
        name = source.attrib["name"]
        if name == ROOT:
            _add_link(model, source, name)
            continue
        joint = joints[name]
        parent = names[_child(joint, "parent").attrib["link"]]
        if joint.get("type") == "fixed" and not len(source) and name not in parents:
            element = SubElement(model, "frame", name=names[name], attached_to=parent)
        else:
            element = _add_link(model, source, names[name])
            _add_joint(model, joint, parent, names[name])
        _add_pose(element, joint).set("relative_to", parent)
    _add_ghost_soles(model, character)
    return model


def add(parent: Element, path: str, value: object = None) -> Element:
    """Add nested elements, as `a/b/c`, and return the innermost, which holds `value`."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    if value is not None:
        parent.text = str(value)
    return parent


def link_of(model: Element, frame: str) -> Element:
    """The link that a frame is attached to."""
    name = _child(model, f"frame[@name='{frame}']").get("attached_to")
    return next(link for link in model.findall("link") if link.get("name") == name)


def _add_link(model: Element, source: Element, name: str) -> Element:
    link = SubElement(model, "link", name=name)
    inertial = add(link, "inertial")
    mass, moments = _LEAST_MASS, dict.fromkeys(("ixx", "iyy", "izz"), _LEAST_INERTIA)
    if (given := source.find("inertial")) is not None:
        _add_pose(inertial, given)
        mass, moments = _child(given, "mass").attrib["value"], _child(given, "inertia").attrib
    add(inertial, "mass", mass)
    inertia = add(inertial, "inertia")
    for moment in _MOMENTS:
        add(inertia, moment, moments.get(moment, 0))
    for index, solid in enumerate(source.findall("collision")):
        collision = SubElement(link, "collision", name=f"solid_{index}")
        _add_pose(collision, solid)
        drawn = _child(solid, "geometry")[0]
        shape = add(collision, f"geometry/{drawn.tag}")
        for key, value in drawn.attrib.items():
            add(shape, "uri" if key == "filename" else key, value)
    return link


def _add_joint(model: Element, source: Element, parent: str, child: str) -> None:
    joint = SubElement(model, "joint", source.attrib)
    add(joint, "parent", parent)
    add(joint, "child", child)
    if source.get("type") == "revolute":
        axis = add(joint, "axis")
        add(axis, "xyz", _child(source, "axis").get("xyz"))
        limit = add(axis, "limit")
        for end in ("lower", "upper"):
            add(limit, end, _child(source, "limit").get(end))


def _add_ghost_soles(model: Element, character: Character) -> None:
    """A sole meets the floor even where the model says that it collides with nothing."""
    for frame, leg in zip(SOLES, character.sides, strict=True):
        sole = character.model.geom(leg.sole)
        if not collides(character.model, sole.id):
            collision = SubElement(link_of(model, frame), "collision", name="sole")
            add(collision, "pose", f"0 0 {sole.size[2]} 0 0 0").set("relative_to", frame)
            add(collision, "geometry/box/size", " ".join(map(str, 2 * sole.size)))


def _add_pose(parent: Element, source: Element) -> Element:
    origin = _child(source, "origin")
    return add(parent, "pose", f"{origin.get('xyz')} {origin.get('rpy')}")


def _child(parent: Element, path: str) -> Element:
    return parent.findall(path)[0]
