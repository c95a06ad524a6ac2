"""A character's tree of links, for the browser to pose and draw.

Shapes go as their sizes and poses as joint angles, which leaves the robot's computer little to do.
"""

from typing import Any

import mujoco

from olaf_console.stage import FLOOR, LINES, SKY, TILE
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_core.shapes import colour_of, is_visible


def figure(character: Character) -> tuple[dict[str, Any], bytes]:
    """A description, and the meshes that it refers to by their place in the bytes.

    Parents come before their children, and the torso first. Quaternions are w, x, y, z. A mesh is
    its vertices as float32, then its triangles as uint32.
    """
    model, meshes, places = character.model, bytearray(), []
    drawn = [geom for geom in range(model.ngeom) if is_visible(model, geom)]
    for index in range(model.nmesh):
        mesh = model.mesh(index)
        counts = {"vertices": int(mesh.vertnum[0]), "triangles": int(mesh.facenum[0])}
        places.append({"start": len(meshes), **counts})
        if index in model.geom_dataid[drawn]:
            meshes += model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]].astype("<f4").tobytes()
            meshes += model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]].astype("<u4").tobytes()

    def shape(geom: int) -> dict[str, Any]:
        kind = mujoco.mjtGeom(model.geom_type[geom]).name.removeprefix("mjGEOM_").lower()
        return {
            "kind": kind,
            "size": model.geom_size[geom].tolist(),
            "position": model.geom_pos[geom].tolist(),
            "quaternion": model.geom_quat[geom].tolist(),
            "colour": colour_of(model, geom).tolist(),
            "mesh": places[model.geom_dataid[geom]] if kind == "mesh" else None,
        }

    def hinge(joint: int) -> dict[str, Any]:
        return {
            "index": character.joints.names.index(model.joint(joint).name),
            "anchor": model.jnt_pos[joint].tolist(),
            "axis": model.jnt_axis[joint].tolist(),
            "zero": float(model.qpos0[model.jnt_qposadr[joint]]),
        }

    hinges = sorted(
        model.joint(name).id for name in character.joints.names
    )  # passive ones stay still
    links = [
        {
            "parent": int(model.body_parentid[body]) - TORSO,
            "position": model.body_pos[body].tolist(),
            "quaternion": model.body_quat[body].tolist(),
            "hinges": [hinge(joint) for joint in hinges if model.jnt_bodyid[joint] == body],
            "shapes": [shape(geom) for geom in drawn if model.geom_bodyid[geom] == body],
        }
        for body in range(TORSO, model.nbody)
    ]
    description = {
        "name": character.name.capitalize(),
        "links": links,
        "joints": character.joints.names,
        "home": character.joints.home.tolist(),
        "legJoints": len(character.legs),
        "bodyJoints": len(character.body),
        "feet": [int(model.geom(leg.sole).bodyid[0]) - TORSO for leg in character.sides],
        "standingHeight": character.standing_height,
        "ranges": character.commands.velocity.tolist(),
        "stage": {"sky": SKY, "floor": FLOOR, "lines": LINES, "tile": TILE},
    }
    return description, bytes(meshes)
