"""What the actuators' readings say of the joints, some of which are behind linkages."""

from collections.abc import Sequence

import numpy as np

from olaf_core.character import Character
from olaf_hardware.driver import Known
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

Motion = tuple[float, float, float]  # position, velocity and torque


class JointSide:
    def __init__(self, character: Character) -> None:
        self._show = character.show
        self._leads: dict[str, str] = {}  # for each linked joint, the other that it depends on
        if len(self._show):
            mechanisms = load_mechanisms(character)
            self._transmission = Transmission(mechanisms)
            self._home = self._transmission.actuator_side(self._show).home
            names = self._show.names
            self._leads = {names[joint]: names[lead] for joint, lead in mechanisms.leads.items()}

    def motions(self, known: Sequence[Known]) -> dict[str, Motion]:
        found = {axis.joint: (s.position, s.velocity, s.torque) for axis, s in known}
        if found.keys().isdisjoint(self._leads):
            return found
        names = self._show.names
        rows = [found.get(name, (home, 0, 0)) for name, home in zip(names, self._home, strict=True)]
        angle, speed, torque = np.array(rows, dtype=float).T
        with np.errstate(invalid="ignore"):
            position = self._transmission.to_joints(angle[None])
            jacobian = self._transmission.to_actuators(position)[1][0]
        speed = np.linalg.lstsq(np.nan_to_num(jacobian), speed, rcond=None)[0]
        joints = np.column_stack([position[0], speed, torque @ np.nan_to_num(jacobian)])
        for name, motion in zip(names, joints.tolist(), strict=True):
            if name in found and self._leads.get(name, name) in found:
                found[name] = tuple(motion)
            else:
                found.pop(name, None)
        return found
