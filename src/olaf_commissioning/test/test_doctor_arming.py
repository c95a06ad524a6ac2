"""Arming a robot whose servos are too soft to hold him up, and the doctor's rehearsal of that."""

import re
from dataclasses import replace

import numpy as np
import pytest

from olaf_commissioning.doctor.arming import check_arming
from olaf_core import GRAVITY
from olaf_core.character import load_character
from olaf_core.rotations import from_euler, unrotate
from olaf_core.signals import Permit
from olaf_description import OLAF
from olaf_import.bipeds import Biped
from olaf_policy.controller import Controller
from olaf_policy.power import rest
from olaf_policy.power.stiffness import need_to_press
from olaf_sim.arming import SeatedLoop, rehearse_arming
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import training_variation


class Miswired(SimulatedRobot):
    """Each robot has its joints of one name reversed, or its IMU turned by so many degrees."""

    def __init__(self, character, seated, mistakes):
        variation = training_variation(character)
        super().__init__(character, count=len(mistakes), timestep=0.004, variation=variation)
        names = character.joints.names
        self._sign = np.where([[str(m) in name for name in names] for m in mistakes], -1, 1)
        yaws = [0 if isinstance(mistake, str) else mistake for mistake in mistakes]
        self._seated, self._mount = seated, from_euler(np.radians(np.outer(yaws, [0, 0, 1])))

    def _mirrored(self, angles):
        return self._seated + self._sign * (angles - self._seated)

    def measure(self):
        true = super().measure()
        return replace(
            true,
            position=self._mirrored(true.position),
            velocity=self._sign * true.velocity,
            torque=self._sign * true.torque,
            orientation=true.orientation @ self._mount,
            gyro=unrotate(self._mount, true.gyro),
            acceleration=unrotate(self._mount, true.acceleration),
        )

    def step(self, targets, watch=None):
        super().step(replace(targets, position=self._mirrored(targets.position)), watch)


def test_olaf_is_held_as_ever_and_stiffer_legs_need_no_pressing():
    olaf = load_character(OLAF)
    hold, legs = rest.Rest(olaf, 1), len(olaf.legs)
    assert (hold.stiff_kp / olaf.body.kp).tolist() == [2] * legs + [1] * len(olaf.neck)
    assert [need_to_press(olaf, hold.path[0], hold.stiff_kp * more) for more in (1, 3)] == [1, 0]


@pytest.mark.slow
def test_soft_servos_stand_him_up_and_sit_him_down_and_mistakes_are_still_found(
    tmp_path, monkeypatch
):
    folder = Biped(leg=0.24, ankle=("pitch",), neck=()).character(tmp_path / "soft")
    drawn, file = load_character(folder), folder / "character.yaml"
    kp = 0.25 * drawn.mass * GRAVITY * drawn.standing_height
    file.write_text(re.sub(r"\bkp: [\d.]+", f"kp: {kp:.2f}", file.read_text()))
    soft = load_character(folder)
    finding = check_arming(soft, None)
    assert finding.status == "ok" and "ready for a policy" in finding.detail, finding

    mistakes = [*soft.legs.names[:5], "knee", 90, 180]
    controller = Controller(soft, count=len(mistakes), kinds=())
    outcomes = rehearse_arming(Miswired(soft, controller.rest.path[-1], mistakes), controller)
    assert [
        m for m, each in zip(mistakes, outcomes, strict=True) if "reversed" not in each.failure
    ] == []

    loop = SeatedLoop(SimulatedRobot(soft, timestep=0.004), Controller(soft, kinds=()))
    seat = loop.robot.torso().position[0, 2]
    for permit, ticks in ((Permit(arm=True), 210), (Permit(rest=True), 200)):
        loop.permit, before = permit, loop.robot.torso().position[0, 2]
        for _ in range(ticks):
            loop.advance()
    assert before > seat + 0.03 and loop.robot.torso().rotation[0, 2, 2] > 0.98
    assert loop.robot.torso().position[0, 2] == pytest.approx(seat, abs=0.005)

    monkeypatch.setattr(rest, "hold_stiffness", lambda *_: np.full(len(soft.body), 2.0))
    assert "did not stand up" in check_arming(soft, None).detail
