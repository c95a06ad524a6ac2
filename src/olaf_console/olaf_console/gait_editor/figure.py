"""What the page needs to know of a character, once."""

from typing import Any

import numpy as np

from olaf_console.meshes import body_meshes
from olaf_console.stage import FLOOR, LINES, SKY, Puppet
from olaf_core.character import Character
from olaf_core.mjcf import TORSO
from olaf_motion.style import MAX_SAMPLES


def figure(character: Character) -> tuple[dict[str, Any], bytes]:
    """A description, and the meshes: for each part, float32 vertices and then uint32 triangles."""
    model, data = character.model, character.zero_pose()
    parts, buffers = [], []
    for body in range(TORSO, model.nbody):
        for colour, mesh in body_meshes(model, body).items():
            counts = {"vertices": len(mesh.vertices), "triangles": len(mesh.faces)}
            parts.append({"body": body, "colour": colour[:3], **counts})
            buffers += [mesh.vertices.astype("<f4").tobytes(), mesh.faces.astype("<u4").tobytes()]
    # In the mirror image of a step, a nod stays as it is, while a turn or a tilt changes sign.
    nods = {name: np.abs(data.joint(name).xaxis).argmax() == 1 for name in character.neck.names}
    description = {
        "name": character.name,
        "height": Puppet(character, model).height,
        "legLength": character.standing_height,
        "stanceWidth": character.file.stance.width,
        "ranges": character.commands.velocity.tolist(),
        "maxSamples": MAX_SAMPLES,
        "joints": [
            {"name": n, "body": int(model.joint(n).bodyid[0])} for n in character.body.names
        ],
        "neck": [{"name": name, "mirror": 1 if nod else -1} for name, nod in nods.items()],
        "colours": {"sky": SKY, "floor": FLOOR, "lines": LINES},
        "parts": parts,
    }
    return description, b"".join(buffers)
