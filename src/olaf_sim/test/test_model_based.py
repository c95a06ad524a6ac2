"""Simulated robots under the controller that needs no training."""

import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_import.folder import write_folder
from olaf_import.importer import import_model
from olaf_policy.controller import Controller
from olaf_policy.controllers.dcm import MISSES
from olaf_policy.controllers.dcm.whole_body import Problem
from olaf_safety.step import SupervisorStep
from olaf_safety.supervisor import Mode
from olaf_sim import tryout
from olaf_sim.arming import rehearse_arming
from olaf_sim.closed_loop import ClosedLoop
from olaf_sim.robot import SimulatedRobot
from olaf_sim.tryout import require_walking, try_walking
from olaf_sim.variation import Variation

CHARACTER = load_character(OLAF)
LITE = "shared/robots/berkeley_humanoid_lite/berkeley_humanoid_lite_biped.urdf"
HUMANOID = Path(__file__).parents[4] / LITE


def loop_of(character=CHARACTER, robots=1, supervisor=None):
    controller = Controller(character, count=robots, law="dcm")
    controller.law.clock = lambda: 0.0
    return ClosedLoop(
        SimulatedRobot(character, count=robots, timestep=0.004), controller, supervisor
    )


def walks_as_asked(character, velocity):
    loop = loop_of(character, len(velocity))
    found = try_walking(loop, velocity)
    assert not loop.fell.any() and not loop.controller.walking.any()
    np.testing.assert_allclose(found.velocity, velocity, rtol=0.25, atol=0.03)
    assert np.degrees(found.joint_error).max() < 4.02


def test_he_walks_as_asked_and_stops():
    walks_as_asked(CHARACTER, np.array([[0.2, 0, 0.4], [-0.1, 0.075, 0]]))


@pytest.mark.slow
@pytest.mark.skipif(not HUMANOID.exists(), reason="needs the models in ../shared/robots")
def test_a_humanoid_walks_straight_from_its_import(tmp_path):
    write_folder(tmp_path / "lite", import_model(HUMANOID).files)
    walks_as_asked(load_character(tmp_path / "lite"), np.array([[0.2, 0, 0]]))


@pytest.mark.slow
def test_he_is_armed_from_his_seat_and_steps_out_of_a_shove():
    controller = Controller(CHARACTER, law="dcm")
    assert not rehearse_arming(SimulatedRobot(CHARACTER, timestep=0.004), controller)[0].failure
    loop = loop_of()
    loop.run(0.3)
    loop.robot.push(np.array([[0.4, 0, 0]]))
    loop.run(3.0)
    assert loop.recoveries[0] and not loop.fell[0]


def test_one_missed_answer_keeps_the_last_torques_and_is_forgiven(monkeypatch):
    loop = loop_of()
    loop.run(0.3)
    body, law = slice(len(CHARACTER.body)), loop.controller.law
    for _ in range(2 * MISSES):
        before = law._torque.copy()
        with monkeypatch.context() as patch:
            patch.setattr(Problem, "solve", lambda _: None)
            targets = loop.controller.step(loop.robot.measure().of(body), loop.command)
        assert np.abs(before).max() > 2
        np.testing.assert_allclose(targets.torque, before, atol=0.2)  # but for friction
        loop.run(0.1)
    assert law.failure == [""]


@pytest.mark.parametrize(
    "fault", [pytest.param("ran late", marks=pytest.mark.slow), "found no answer"]
)
def test_a_qp_that_keeps_failing_in_mid_walk_ends_in_a_stand_and_a_rest(fault, monkeypatch):
    step = SupervisorStep(CHARACTER, starts_standing=True)
    loop = loop_of(supervisor=step)
    loop.command.walk[:], loop.command.velocity[:, 0] = True, 0.2
    loop.run(1.5)
    if fault == "ran late":
        loop.controller.law.clock = count().__next__
    else:
        monkeypatch.setattr(Problem, "solve", lambda _: None)
    loop.run(0.1)
    assert step.supervisor.mode == Mode.RESTING
    while loop.controller.armed[0] and loop.time < 10:
        assert not loop.fell[0]
        loop.step()
    while step.supervisor.mode == Mode.RESTING and loop.time < 20:
        loop.step()
    assert step.supervisor.reason == f"rested: the whole-body QP {fault}"


@pytest.mark.slow
def test_a_real_robot_is_refused_if_its_simulated_self_falls(tmp_path, monkeypatch):
    others = shutil.ignore_patterns("policies", "bouncy.*", "sneaky.*", "flat_feet.*")
    character = load_character(shutil.copytree(OLAF, tmp_path / "olaf", ignore=others))
    monkeypatch.setattr(tryout, "training_variation", lambda _: Variation(floor_slope=1.0))
    with pytest.raises(OlafError, match=r"'dcm' is not fit for this robot: .* fell after"):
        require_walking(character, "dcm")
