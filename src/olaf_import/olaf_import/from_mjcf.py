"""Reading MJCF. MuJoCo compiles it, so defaults, includes and units mean what they do there."""

from contextlib import chdir, suppress
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import trimesh

from olaf_core.errors import OlafError
from olaf_core.shapes import collides, colour_of, is_visible
from olaf_import.meshes import find_mesh, left_out, read_mesh
from olaf_import.notes import Notes, listed
from olaf_import.shapes import Kind, Shape, pose_of
from olaf_import.tree import MAX_LINKS, Link, Mimic, SourceActuator, SourceJoint, Tree

Geom, Equality = mujoco.mjtGeom, mujoco.mjtEq
_PRIMITIVES: dict[int, Kind] = {
    int(Geom.mjGEOM_BOX): "box",
    int(Geom.mjGEOM_SPHERE): "sphere",
    int(Geom.mjGEOM_CYLINDER): "cylinder",
    int(Geom.mjGEOM_CAPSULE): "capsule",
}
_INERTIAL = (mujoco.mjtSensor.mjSENS_GYRO, mujoco.mjtSensor.mjSENS_ACCELEROMETER)
_JOINTS = ("free", "ball", "slide", "hinge")  # in the order of mjtJoint


def read_mjcf(path: Path, text: str, notes: Notes) -> Tree:
    name, model = _compile(path, text, notes)
    if not 1 < model.nbody <= MAX_LINKS:
        raise OlafError(f"has {model.nbody - 1} bodies; a robot may have from 1 to {MAX_LINKS}")
    data = mujoco.MjData(model)
    data.qpos[model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE]] = 0
    mujoco.mj_kinematics(model, data)
    # A scene has other things in it. The robot is the one with the most joints.
    root = int(np.bincount(model.body_rootid[1:], model.body_jntnum[1:] + 1e-3).argmax())
    bodies = [body for body in range(1, model.nbody) if model.body_rootid[body] == root]
    names = {body: model.body(body).name or f"body_{body}" for body in bodies}
    tree, couplings = Tree(name, names[root], {}, []), _couplings(model)
    for body in bodies:
        link = tree.links[names[body]] = _link(model, data, body, names[body])
        if body == root:  # whatever joins it to the world gives way to a free joint
            continue
        parent, first = names[model.body_parentid[body]], model.body_jntadr[body]
        if not model.body_jntnum[body]:
            tree.joints.append(
                SourceJoint(link.name, "fixed", parent, link.name, *np.zeros((2, 3)))
            )
        for index in range(first, first + model.body_jntnum[body]):
            joint = _joint(model, data, index, parent, link.name)
            joint.coupling, joint.follows = couplings.get(index, ""), _mimic(model, index)
            joint.driven &= bool(model.nu) or not joint.coupling.startswith("follows")
            if index < first + model.body_jntnum[body] - 1:
                parent = joint.child = f"{link.name}/{joint.name}"
                tree.links[parent] = Link(parent, link.pose, centre=joint.anchor)
            tree.joints.append(joint)
    sites = model.sensor_objid[np.isin(model.sensor_type, [int(kind) for kind in _INERTIAL])]
    tree.imu = model.site(sites[0]).name if len(sites) else None
    floors = model.geom_friction[model.geom_type == Geom.mjGEOM_PLANE, 0]
    tree.floor_friction = float(floors[0]) if len(floors) else None
    sprung = np.flatnonzero(model.jnt_stiffness)
    if springs := [model.joint(index).name or f"joint_{index}" for index in sprung]:
        notes.changed.append(f"Left out the springs of {listed(springs)}.")
    return tree


def _parse(path: Path, text: str) -> mujoco.MjSpec:
    """MuJoCo opens only UTF-8 files named .xml. For a string it seeks includes in the cwd."""
    if path.suffix == ".xml":
        with suppress(ValueError):
            return mujoco.MjSpec.from_file(str(path.resolve()))
    with chdir(path.parent):
        return mujoco.MjSpec.from_string(text)


def _compile(path: Path, text: str, notes: Notes) -> tuple[str, mujoco.MjModel]:
    try:
        spec = _parse(path, text)
        spec.modelfiledir = f"{path.parent.resolve()}/"
        _mend_assets(spec, path.parent, notes)
        _stand_in_for_scene(spec)
        # Bad inertias are mended later, with a note.
        spec.compiler.balanceinertia = True
        spec.compiler.boundmass = max(spec.compiler.boundmass, 1e-9)
        spec.compiler.boundinertia = max(spec.compiler.boundinertia, 1e-14)
        return spec.modelname, spec.compile()
    except ValueError as error:
        raise OlafError(" ".join(str(error).split())) from None


def _mend_assets(spec: mujoco.MjSpec, folder: Path, notes: Notes) -> None:
    """Textures and terrain are of no use here, and a missing mesh must not stop the import."""
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    for texture in list(spec.textures):
        spec.delete(texture)
    for ground in [geom for geom in spec.geoms if geom.hfieldname]:
        ground.type, ground.hfieldname = Geom.mjGEOM_SPHERE, ""
        ground.size = np.ones(3)
    for field in list(spec.hfields):
        spec.delete(field)
    missing = {}
    for mesh in list(spec.meshes):
        if not mesh.file:
            continue
        reference = mesh.file if "://" in mesh.file else str(Path(spec.meshdir, mesh.file))
        mesh.name = mesh.name or Path(mesh.file).stem
        path = find_mesh(reference, folder)
        if path and (loaded := read_mesh(path)):
            # MuJoCo itself refuses text STL, and more than 200,000 faces.
            merged = trimesh.Trimesh(*loaded)
            mesh.file, mesh.content_type = "", ""
            mesh.uservert, mesh.userface = merged.vertices.ravel(), merged.faces.ravel()
        elif not (Path(reference).suffix == ".msh" and (folder / reference).is_file()):
            missing[mesh.name] = Path(mesh.file).name
            spec.delete(mesh)
    gone = [geom for geom in spec.geoms if geom.meshname in missing]
    names = {geom.name for geom in gone} - {""}
    pairs = [pair for pair in spec.pairs if {pair.geomname1, pair.geomname2} & names]
    for element in [*pairs, *gone]:
        spec.delete(element)
    if missing:
        notes.changed.append(left_out(list(missing.values())))


def _stand_in_for_scene(spec: mujoco.MjSpec) -> None:
    """A robot's file may name a floor or other things that only its scene has."""
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    for name in sorted(paired - {geom.name for geom in spec.geoms}):
        spec.worldbody.add_geom(name=name, size=[1, 0, 0])
    for unused in [*spec.excludes, *(s for s in spec.sensors if s.type not in _INERTIAL)]:
        spec.delete(unused)


def _link(model: mujoco.MjModel, data: mujoco.MjData, body: int, name: str) -> Link:
    axes = data.ximat[body].reshape(3, 3)
    geoms = map(int, np.flatnonzero(model.geom_bodyid == body))
    return Link(
        name,
        pose_of(data.xpos[body], data.xmat[body]),
        float(model.body_mass[body]),
        data.xipos[body].copy(),
        axes * model.body_inertia[body] @ axes.T,
        [shape for geom in geoms if (shape := _shape(model, data, geom))],
        {
            model.site(site).name: pose_of(data.site_xpos[site], data.site_xmat[site])
            for site in np.flatnonzero(model.site_bodyid == body)
        },
    )


def _shape(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Shape | None:
    kind, size = int(model.geom_type[geom]), model.geom_size[geom].copy()
    shape = Shape(
        _PRIMITIVES.get(kind, "mesh"),
        pose_of(data.geom_xpos[geom], data.geom_xmat[geom]),
        size,
        colour=tuple(colour_of(model, geom).tolist()),
        visible=is_visible(model, geom),
        solid=collides(model, geom),
        friction=float(model.geom_friction[geom, 0]),
    )
    if kind == Geom.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        shape.vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]].astype(float)
        shape.faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]].copy()
    elif kind == Geom.mjGEOM_ELLIPSOID:
        ball = trimesh.creation.icosphere(2)
        shape.vertices, shape.faces = ball.vertices * size, np.array(ball.faces)
    elif kind not in _PRIMITIVES:
        return None
    return shape


def _joint(
    model: mujoco.MjModel, data: mujoco.MjData, index: int, parent: str, child: str
) -> SourceJoint:
    source = model.joint(index)
    anchor, axis = data.xanchor[index].copy(), data.xaxis[index].copy()
    joint = SourceJoint(
        source.name or f"joint_{index}", _JOINTS[source.type[0]], parent, child, anchor, axis
    )
    if source.limited[0]:
        joint.range = float(source.range[0]), float(source.range[1])
    if model.nkey:
        named = [
            k for k in range(model.nkey) if model.key(k).name.lower().startswith(("home", "stand"))
        ]
        joint.home = float(model.key_qpos[named[0] if named else 0, source.qposadr[0]])
    on_joints = model.actuator_trntype <= int(mujoco.mjtTrn.mjTRN_JOINTINPARENT)
    actuators = np.flatnonzero(on_joints & (model.actuator_trnid[:, 0] == index))
    joint.driven = joint.kind == "hinge" and (len(actuators) > 0 or not model.nu)
    dof = source.dofadr[0]
    joint.drive = SourceActuator(
        damping=float(model.dof_damping[dof]) or None,
        friction=float(model.dof_frictionloss[dof]) or None,
        armature=float(model.dof_armature[dof]) or None,
    )
    limits = [np.abs(model.jnt_actfrcrange[index]).min()] if model.jnt_actfrclimited[index] else []
    kp = kd = 0.0
    for actuator in map(model.actuator, actuators):
        gear = abs(actuator.gear[0])
        servo = actuator.biastype[0] == mujoco.mjtBias.mjBIAS_AFFINE
        if servo:
            kp, kd = kp - actuator.biasprm[1] * gear**2, kd - actuator.biasprm[2] * gear**2
        if actuator.forcelimited[0]:
            limits.append(np.abs(actuator.forcerange).min() * gear)
        if actuator.ctrllimited[0] and not servo:
            limits.append(np.abs(actuator.ctrlrange * actuator.gainprm[0]).min() * gear)
    torque, kp, kd = (max(float(value), 0) for value in (min(limits, default=0), kp, kd))
    joint.drive = replace(joint.drive, torque=torque or None, kp=kp or None, kd=kd or None)
    return joint


def _mimic(model: mujoco.MjModel, index: int) -> Mimic | None:
    """The equality, if any, that makes this joint's angle a linear function of another's."""
    own = (model.eq_type == Equality.mjEQ_JOINT) & (model.eq_obj1id == index)
    for equality in np.flatnonzero(own & (model.eq_obj2id >= 0)):
        leader = model.joint(model.eq_obj2id[equality])
        offset, factor, *higher = model.eq_data[equality, :5].tolist()
        if not any(higher):  # MuJoCo counts both angles from their `ref`
            offset += float(model.joint(index).qpos0[0] - factor * leader.qpos0[0])
            return Mimic(leader.name, factor, offset)
    return None


def _couplings(model: mujoco.MjModel) -> dict[int, str]:
    """For each joint that an equality or a tendon ties to others, which one does."""

    def above(body: int) -> set[int]:
        return {body} | above(int(model.body_parentid[body])) if body else set()

    found = {}
    for index in range(model.neq):
        first, second, kind = model.eq_obj1id[index], model.eq_obj2id[index], model.eq_type[index]
        if kind == Equality.mjEQ_JOINT and second >= 0:
            found[int(first)] = f"follows {model.joint(second).name}"
        elif kind == Equality.mjEQ_CONNECT or kind == Equality.mjEQ_WELD:
            if model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE:
                first, second = model.site_bodyid[[first, second]]
            name = model.eq(index).name or f"{model.body(first).name}–{model.body(second).name}"
            loop = above(int(first)) ^ above(int(second)) if first and second else set()
            for joint in np.flatnonzero(np.isin(model.jnt_bodyid, list(loop))):
                found[int(joint)] = f"is in the closed loop '{name}'"
    for tendon in range(model.ntendon):
        for wrap in range(
            model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon]
        ):
            if model.wrap_type[wrap] == mujoco.mjtWrap.mjWRAP_JOINT:
                found[int(model.wrap_objid[wrap])] = f"is on tendon '{model.tendon(tendon).name}'"
    return found
