"""A character with more range or torque than he has, to find out what he lacks for getting up."""

from collections.abc import Sequence

import numpy as np

from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name


def strengthened(
    character: Character, joints: Sequence[str], more_range: float, torque_factor: float
) -> Character:
    """`joints`, by default all of the body's, get `more_range` rad at each end.

    Their torque limits and gains are multiplied by `torque_factor`, and their masses stay.
    """
    file, spec, body = character.file, character.spec(), character.body
    actuators, entries = dict(file.actuators), dict(file.joints)
    for name in joints or body.names:
        if name not in body.names:
            raise OlafError(f"--joints: {unknown_name('leg or neck joint', name, body.names)}")
        wider = character.model.joint(name).range + np.array([-more_range, more_range])
        spec.joint(name).range = np.degrees(wider) if spec.compiler.degree else wider
        joint, own = file.joints[name], f"stronger {name}"
        actuator = file.actuators[joint.actuator]
        peak = actuator.peak_torque * torque_factor
        actuators[own] = actuator.model_copy(update={"peak_torque": peak})
        scaled = {key: getattr(joint, key) * torque_factor for key in ("kp", "kd", "max_torque")}
        entries[name] = joint.model_copy(update=scaled | {"actuator": own})
    file = file.model_copy(update={"actuators": actuators, "joints": entries})
    return Character(character.folder, file, spec)
