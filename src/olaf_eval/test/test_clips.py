"""The shipped tracker does whole-body clips in physics, and he gets out of them on his feet."""

import shutil

import numpy as np
import pytest

from olaf_animation.library import Library
from olaf_animation.vetting import Vetting
from olaf_cli.main import main
from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.rotations import heading, wrap
from olaf_core.signals import Permit
from olaf_description import OLAF
from olaf_eval.suites import clips
from olaf_motion.style import gait_names
from olaf_policy.reference import Motions
from olaf_sim.closed_loop import ticks
from olaf_training.trials import mishaps
from olaf_training.trials.trial import Series


@pytest.fixture(scope="module")
def motions():
    return Motions(load_character(OLAF))


@pytest.fixture(scope="module")
def library(motions):
    return Library(motions.character)


def test_he_does_every_shipped_clip(motions, library):
    played = clips.perform(Series(motions), library, list(library.routines))
    assert played.completed.all()
    assert np.degrees(played.joint_error).mean() < 3.5 and played.contact_match.mean() > 0.9


def test_he_does_footwork_that_he_has_never_seen(motions):
    played = clips.unseen(Series(motions), 6)
    assert played.completed.sum() >= 5 and not played.fell.any()


def test_a_twirl_turns_him_round_and_a_hop_leaves_the_floor(motions, library):
    rehearsal = Series(motions).rehearsal(2, library)
    robot, turned, flight = rehearsal.loop.robot, 0.0, 0.0
    for performer, name in zip(rehearsal.performers, ("twirl", "hop"), strict=True):
        performer.play(name)
    for _ in ticks(8.2):
        before = heading(robot.torso().rotation)[0]
        rehearsal.step()
        turned += wrap(heading(robot.torso().rotation)[0] - before)
        flight += TICK * (rehearsal.time > 0.5 and not robot.engine.feet_down[1].any())
    assert turned == pytest.approx(2 * np.pi, abs=0.6) and 0.05 < flight < 0.25


@pytest.mark.parametrize("mishap", ["cancel", "stop", "shove"])
def test_on_one_leg_he_ends_up_standing_whatever_ends_the_clip(motions, library, mishap):
    rehearsal = Series(motions).rehearsal(2, library)
    loop = rehearsal.loop
    playbacks = [performer.engine.play("kick") for performer in rehearsal.performers]
    while playbacks[0].progress < 0.35:
        rehearsal.step()
    assert not loop.robot.engine.feet_down[0].all()
    if mishap == "cancel":
        for performer in rehearsal.performers:
            performer.engine.cancel()
    loop.robot.push(np.array([[0.6, 0, 0], [0, -0.6, 0]]) * (mishap == "shove"))
    loop.permit = Permit(walk=mishap != "stop")
    rehearsal.run(4.0)
    assert not loop.fell.any() and not loop.controller.walking.any()
    assert all(playback.reason for playback in playbacks)
    assert (loop.recoveries > 0).tolist() == [mishap != "cancel"] * 2


def test_he_changes_gait_in_mid_stride(motions):
    names = gait_names(motions.character)
    trial = mishaps.start(Series(motions, gaits=True), 2)
    trial.walk(0.2)
    trial.run(1.5)
    trial.command.gait[:] = [1 + names.index("bouncy"), 1 + names.index("sneaky")]
    heights = []
    for _ in ticks(4.0):
        trial.step()
        assert trial.controller.walking.all()
        heights.append(trial.robot.torso().position[:, 2])
    bouncy, sneaky = np.array(heights[100:]).T
    assert np.ptp(bouncy) > 0.027 and sneaky.mean() < 0.285
    assert [trial.controller.gait(robot) for robot in range(2)] == ["bouncy", "sneaky"]
    assert not trial.fell.any() and not trial.recoveries.any()


def test_a_rehearsal_clears_a_clip_only_if_he_manages_it(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("olaf_eval.rehearse.ROBOTS", 3)
    folder = shutil.copytree(OLAF, tmp_path / "mine")
    (folder / "clips" / "tap.yaml").write_text(
        "format: 1\nsteps: [{foot: left, at: 0, until: 0.3}]"
    )
    character, command = load_character(folder), ["rehearse", "tap", "--character", str(folder)]
    routine = Library(character).routines["tap"]
    assert main(command) == 0 and "It passes" in capsys.readouterr().out
    Vetting(character)("tap", routine)

    file = folder / "character.yaml"
    file.write_text(file.read_text().replace("friction: 0.15", "friction: 0.15\n    delay: 0.1"))
    assert main(command) == 1 and "olaf train clip tap" in capsys.readouterr().out
    with pytest.raises(OlafError, match="olaf rehearse tap"):
        Vetting(character)("tap", routine)
