"""The tutorial's commands as they are printed, with a tiny budget.

Those of its show are in `test_stage_live.py`, which has a running robot.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from olaf_cli.main import main
from olaf_training.trials import following, mishaps, steps, tracking

pytestmark = pytest.mark.long

PAGE = Path(__file__).parents[3] / "docs/tutorial.md"
TINY = {
    "train": ["--minutes", "0.02", "--robots", "8", "--threads", "1"],
    "sim": ["--headless", "--lockstep", "--duration", "0.2"],
}


@pytest.mark.slow
def test_a_newcomer_gets_from_a_model_to_a_simulated_robot(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    for module in (following, mishaps, steps, tracking):
        monkeypatch.setattr(module, "ticks", lambda seconds: range(3))
    said, part = {}, PAGE.read_text().partition("## Your own character")[2]
    for line in "".join(re.findall(r"```sh\n(.*?)```", part, re.S)).splitlines():
        program, *words = shlex.split(line)
        words += TINY.get(words[0], [])
        if program == ".venv/bin/python":
            status = subprocess.run([sys.executable, *words]).returncode
        elif words[0] == "sim":
            status = subprocess.run([sys.executable, "-m", "olaf_cli", *words]).returncode
        else:
            status = main(words)
        said[words[0]] = text = "".join(capfd.readouterr())
        # An untrained policy misses its bars.
        assert status == (words[0] in ("train", "eval")), f"{line}\n{text}"
    assert {"import", "check", "train", "sim", "eval"} <= said.keys()
    assert "Not every policy passes" in said["train"]
    assert "walk misses foot_lift_m" in said["train"]
    assert "olaf sim --character mine\n" in said["train"]
    assert {path.name for path in Path("mine/policies").glob("*.onnx")} == {
        "recover.onnx",
        "stand.onnx",
        "walk.onnx",
    }
    assert "push_survival" in said["eval"]
    assert "placeholder values" in said["check"]
    for command in ("sim", "eval"):
        assert "walk.onnx failed its acceptance test" in said[command]
