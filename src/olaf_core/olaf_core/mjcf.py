"""Reading a character's MJCF model, and what the stack requires of its tree."""

import re
from pathlib import Path

import mujoco

from olaf_core.errors import OlafError
from olaf_core.files import read_text
from olaf_core.schema import CharacterFile

MAX_BYTES = 10_000_000
TORSO = 1  # body id: the world's only child


def read_model(path: Path) -> mujoco.MjSpec:
    """The model in `path`, known to compile."""
    # The text is decoded already, so a declared encoding would mislead the parser.
    text = re.sub(r"^\s*<\?xml[^>]*\?>", "", read_text(path, MAX_BYTES))
    try:
        spec = mujoco.MjSpec.from_string(text)
        spec.modelfiledir = f"{path.parent.resolve()}/"
        spec.copy().compile()
    except ValueError as error:
        raise OlafError(f"{path}: {' '.join(str(error).split())}") from None
    return spec


def names_of(model: mujoco.MjModel, kind: str) -> list[str]:
    """Names of the model's sites, of its geoms, or of its joints other than the free one."""
    if kind == "joint":
        joints = (model.joint(i) for i in range(model.njnt))
        return [joint.name for joint in joints if joint.type[0] != mujoco.mjtJoint.mjJNT_FREE]
    names = (getattr(model, kind)(i).name for i in range(getattr(model, f"n{kind}")))
    return [name for name in names if name]


def bodies_to(model: mujoco.MjModel, body: int) -> list[int]:
    """The bodies on the way from the torso, which is left out, to `body`."""
    path = []
    while body > TORSO:
        path.append(body)
        body = int(model.body_parentid[body])
    return path[::-1]


def joints_to(model: mujoco.MjModel, body: int) -> list[str]:
    """The joints that move `body` against the torso, outwards."""
    return [
        model.joint(model.body_jntadr[link] + i).name
        for link in bodies_to(model, body)
        for i in range(model.body_jntnum[link])
    ]


def check_tree(file: CharacterFile, model: mujoco.MjModel, passive: tuple[str, ...]) -> None:
    """Raise a `ValueError` unless the model is a free torso with the limbs that `file` lists."""
    free = (model.jnt_type == mujoco.mjtJoint.mjJNT_FREE).sum()
    if free != 1 or (model.body_rootid[1:] != TORSO).any() or model.jnt_bodyid[0] != TORSO:
        raise ValueError(f"{file.model} must have one root body, with a free joint")
    for name in names_of(model, "joint"):
        joint = model.joint(name)
        bounded = joint.limited[0] or name in passive
        if joint.type[0] != mujoco.mjtJoint.mjJNT_HINGE or not bounded:
            raise ValueError(f"joint '{name}' in {file.model} must be a hinge with a range")
    if model.site(file.imu).bodyid[0] != TORSO:
        raise ValueError(f"imu: site '{file.imu}' must be on the root body")
    for side, leg in (("left", file.legs.left), ("right", file.legs.right)):
        sole = model.geom(leg.sole)
        if sole.type[0] != mujoco.mjtGeom.mjGEOM_BOX:
            raise ValueError(f"legs.{side}.sole: geom '{leg.sole}' must be a box")
        chain = joints_to(model, int(sole.bodyid[0]))
        if chain != list(leg.joints):
            raise ValueError(f"legs.{side}.joints: from hip to sole they are {', '.join(chain)}")
    if len(file.legs.left.joints) != len(file.legs.right.joints):
        raise ValueError("legs: both must have the same number of joints")
    if file.neck:
        chain = joints_to(model, int(model.joint(file.neck[-1]).bodyid[0]))
        if chain != list(file.neck):
            raise ValueError(f"neck: from the torso to {file.neck[-1]} they are {', '.join(chain)}")
