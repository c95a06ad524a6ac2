"""A made-up biped of 0.26 kg, with one motion: for getting up from his front."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Vector3

from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.documents import write_document
from olaf_core.errors import OlafError
from olaf_import.bipeds import Biped
from olaf_policy.contract import Provenance, Verdict
from olaf_policy.power.rise_file import (
    RISE_FILE,
    Motion,
    RiseFile,
    digest,
    load_rise,
    rise_contract,
    unfitness,
)
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ticks
from olaf_training.trials.rising import knock_over, measure_rising, rising_trial
from olaf_training.trials.trial import Series

# Found by `olaf train rise`: seconds, and then the pitch of hips, knees, ankles and neck.
KEYFRAMES = (
    (0.136, 0.817, -2.017, -1.27, 0.77),
    (0.505, -0.504, -2.37, 1.242, 0.327),
    (0.376, -0.038, -2.37, 1.27, -0.739),
)


def store(character, status="passed"):
    keyframes = [
        {"seconds": seconds, "angles": [0, 0, *leg, 0, 0, *leg, neck]}
        for seconds, *leg, neck in KEYFRAMES
    ]
    motions = [Motion(name="front", up=(-1, 0, 0), keyframes=keyframes, return_seconds=0.78)]
    verdict = Verdict(status=status, bars=("got_up",), summary="gets up from 155 of 200 falls")
    made = Provenance(commands=(), seed=0, minutes=0, steps=0, verdict=verdict)
    contract, tested = rise_contract(character), digest(motions)
    file = RiseFile(format=1, motions=motions, provenance=made, contract=contract, tested=tested)
    write_document(character.folder / "policies" / RISE_FILE, file, "For the tests.")


@pytest.fixture(scope="module")
def tumbler(tmp_path_factory):
    biped = Biped(leg=0.12, hips=0.7, ankle=("pitch",), knees="backward", neck=("pitch",))
    character = load_character(biped.character(tmp_path_factory.mktemp("rise") / "tumbler"))
    store(character)
    return character


@pytest.fixture
def edited(tumbler, tmp_path):
    def edit(file="character.yaml", old="", new=""):
        path = shutil.copytree(tumbler.folder, tmp_path / "copy") / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
        return load_character(tmp_path / "copy")

    return edit


def test_he_gets_up_from_his_front_and_says_why_not_from_his_back(tumbler):
    trial = rising_trial(Series(Motions(tumbler), kinds=()), 16)
    figures = measure_rising(trial)
    assert figures["got_up_from"]["front"] == 1 and figures["got_up_from"]["back"] < 0.5
    assert "he lies on his back, and has no motion for that" in figures["failures"]
    upright = trial.robot.torso().rotation[:, 2, 2] > 0.95
    assert upright.mean() == pytest.approx(figures["got_up"], abs=0.07)
    assert not np.any(trial.controller.power.risen & trial.controller.rise.given_up)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("character.yaml", "kp: 0.27", "kp: 0.5", "kp of left_hip_yaw is 0.27 in the file"),
        ("policies/rise.yaml", "seconds: 0.136", "seconds: 0.01", "seconds"),
        ("policies/rise.yaml", "angles: [0.0, ", "angles: [", "must have 11 angles"),
        ("policies/rise.yaml", "angles: [0.0, ", "angles: [3.0, ", "left_hip_yaw"),
        ("policies/rise.yaml", "angles: [0.0, ", "angles: [.nan, ", "angles"),
        ("policies/rise.yaml", "up: [-1.0", "up: [-2.0", "up must have a length of 1"),
    ],
)
def test_motions_that_do_not_fit_are_refused_with_the_cause(edited, file, old, new, cause):
    with pytest.raises(OlafError, match=f"{cause}.*olaf train rise"):
        load_rise(edited(file, old, new))


def test_a_real_robot_plays_only_motions_that_passed_on_his_present_body(tumbler, edited):
    assert not unfitness(tumbler, load_rise(tumbler))
    weaker = edited(old="max_torque: 0.21", new="max_torque: 0.15")
    assert "is stale" in unfitness(weaker, load_rise(weaker))
    store(weaker, "failed")
    assert "failed its acceptance test" in unfitness(weaker, load_rise(weaker))


def test_an_edited_motion_loses_its_verdict(edited):
    character = edited("policies/rise.yaml", "seconds: 0.505", "seconds: 0.2")
    assert "was edited after its acceptance test" in unfitness(character, load_rise(character))


def test_he_lets_go_of_a_joint_that_is_held(tumbler):
    trial = rising_trial(Series(Motions(tumbler), kinds=()), 1)
    knock_over(trial)
    pinned, controller = trial.robot.measure(), trial.controller
    pinned.position[:], pinned.velocity[:] = controller.rise.crouch, 0
    pinned.position[:, -1] = 0.7
    powered = [
        controller.step(pinned, trial.command, arm=True, rise=True).kp.any() for _ in ticks(3)
    ]
    assert 0 < sum(powered) * TICK < 1.5 and not powered[-1]
    assert controller.rise.objection == ["neck_pitch is blocked"]


@pytest.mark.slow
def test_after_a_fall_he_lies_until_he_is_reset_and_asked_to_rise(tumbler, simulate, operate):
    with simulate("--character", str(tumbler.folder), "--controller", "dcm", "--lockstep") as run:
        robot = operate(run)
        assert robot.becomes("standing", within=5), robot.status
        robot.probe.publisher(Vector3, "sim/push").publish(Vector3(x=0.8))
        assert robot.becomes("fault") and robot.status.reason.startswith("fell")
        robot.spend(1.5)
        assert robot.call("rise").message.endswith("call reset first")
        assert robot.call("reset").success
        robot.spend(0.5)
        assert robot.status.mode == "off" and "rise gets him up" in robot.call("arm").message
        command = subprocess.Popen([sys.executable, "-m", "olaf_cli", "rise"])
        robot.wait(lambda: command.poll() is not None)
        assert command.returncode == 0 and robot.status.mode == "standing", robot.status
        assert robot.position.z == pytest.approx(tumbler.standing_height, abs=0.01)
