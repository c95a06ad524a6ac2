"""The example of docs/skills.md: one new folder, which is installed, trained and run."""

import os
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest
from rclpy.action import ActionClient

from olaf_msgs.action import PlayAnimation

PAGE = (Path(__file__).parents[3] / "docs" / "skills.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.S))


def python(*arguments):
    subprocess.run([sys.executable, "-m", *arguments], check=True)


@pytest.mark.slow
def test_a_skill_from_one_new_folder_is_trained_and_takes_charge(
    simulate, operate, tmp_path, monkeypatch
):
    pytest.importorskip("torch")
    source, site, policies = (tmp_path / name for name in ("olaf-shimmy", "site", "policies"))
    source.mkdir()
    for name, text in FILES.items():
        (source / name).write_text(text, encoding="utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    python("pip", "install", "--quiet", "--no-cache-dir", *offline, "--target", site, source)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    briefly = "--steps", "400", "--robots", "8", "--threads", "1"
    python("olaf_cli", "train", "shimmy", *briefly, "--out", policies)

    with simulate("--lockstep", "--policies", str(policies)) as simulation:
        robot = operate(simulation)
        clips = ActionClient(robot.probe.node, PlayAnimation, "play_animation")
        robot.wait(clips.server_is_ready)
        assert robot.becomes("standing")
        clips.send_goal_async(PlayAnimation.Goal(name="cheer"))
        assert robot.reaches(lambda: robot.status.skill == "shimmy", within=10), robot.status
        headings = []
        assert robot.reaches(
            lambda: robot.status.skill != "shimmy", 10, lambda: headings.append(robot.heading)
        )
        clips.destroy()
    skills = [skill for skill, _ in groupby(each.skill for each in robot.statuses) if skill]
    assert skills[:3] == ["stand", "shimmy", "stand"]
    assert max(headings) - min(headings) > 0.1  # rad; the example twists by 0.1 each way
