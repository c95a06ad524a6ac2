"""The performer's commands on one running robot, since starting it is most of their cost."""

import json
import math
import re
import shlex
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sensor_msgs.msg import JointState, Joy

from olaf_animation.clip_file import read_clip
from olaf_cli.main import main
from olaf_description import OLAF
from olaf_msgs.msg import AnimationState, JointTargets, ShowPose, ShowState, Speech, VoiceState
from olaf_show.jaw import load_feedforward

TUTORIAL = Path(__file__).parents[3] / "docs/tutorial.md"
SHOWS = {
    "long": "at: 0, sound: hum, clip: dance, walk: {forward: 0.2}, until: 30",
    "brief": "at: 0, look: [1, 1, 1], walk: {forward: 0.2}, until: 1",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Olaf in a new costume, which pulls on his jaw with 0.5 + 0.7 q, and with one gait less."""
    folder = shutil.copytree(OLAF, tmp_path_factory.mktemp("stage") / "olaf")
    shutil.rmtree(folder / "policies/flat_feet")
    text = (folder / "show.yaml").read_text(encoding="utf-8")
    text = text.replace("  upper:", "  # upper:")
    text = text.replace("  fabric:", "  fabric: [[-1, -0.2], [1, 1.2]]  #")
    (folder / "show.yaml").write_text(text, encoding="utf-8")
    for name, cue in SHOWS.items():
        (folder / f"{name}.yaml").write_text(f"format: 1\ncues: [{{{cue}}}]")
    return folder


@pytest.fixture(scope="module")
def simulation(simulate, folder):
    with simulate("--character", str(folder)) as simulation:
        yield simulation


@pytest.fixture
def robot(simulation, operate):
    robot = operate(simulation)
    if not robot.becomes("standing"):
        robot.start_afresh()
    return robot


@pytest.fixture
def command():
    """Runs `olaf` in this process, which saves a start, while `meanwhile` plays the operator."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def run(*arguments, meanwhile=lambda: None):
        with ThreadPoolExecutor(1) as pool:
            operating = pool.submit(meanwhile)
            status = main([*map(str, arguments), "--wait", "120"])
            operating.result()
        return status

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def once_under_way(robot, act):
    """A `meanwhile` that acts when the long show has him walking, dancing and humming."""
    states = robot.probe.listen(AnimationState, "animation_state")
    speech = robot.probe.listen(Speech, "speech")

    def under_way():
        return robot.status.mode == "walking" and states and states[-1].playing and speech

    def meanwhile():
        reached = robot.reaches(under_way, 20)
        act()
        assert reached

    return meanwhile, states


@pytest.mark.slow
def test_calibration_finds_a_new_costume_and_the_robot_uses_it_at_once(
    robot, command, folder, capsys
):
    assert command("show", "calibrate-jaw", "--cycles", 1, "--json") == 0
    assert json.loads(capsys.readouterr().out)["in_use"]
    fit, angles = load_feedforward(folder, "jaw"), np.linspace(0, 0.55, 5)
    np.testing.assert_allclose(fit.torque(angles), 0.5 + 0.7 * angles, atol=0.08)

    topics = {"show_pose": ShowPose, "show/targets": JointTargets, "joint_states": JointState}
    heard = [robot.probe.listen(kind, topic) for topic, kind in topics.items()]
    robot.wait(lambda: all(len(messages) > 25 for messages in heard))
    asked, target, angle = (m[-1].position[m[-1].name.index("jaw")] for m in heard)
    assert target > asked + 0.06  # the shipped fit gives 0.02
    assert angle == pytest.approx(asked, abs=0.03)


@pytest.mark.slow
def test_the_sticks_are_recorded_and_an_unknown_clip_is_refused(robot, command, tmp_path, capsys):
    joy, take = robot.probe.publisher(Joy, "joy"), tmp_path / "take.yaml"

    def stick(left):
        return lambda: joy.publish(Joy(axes=[0.0, 0.0, left, 0.0, 0.0, 0.0], buttons=[0] * 15))

    def puppeteer():
        robot.reaches(lambda: "Recording" in capsys.readouterr().err, 60, stick(0.0))
        robot.spend(0.2, stick(0.0))
        robot.spend(0.6, stick(0.5))
        ctrl_c()

    assert command("clips", "record", "--out", take, meanwhile=puppeteer) == 0
    assert 0.3 < read_clip(take).channels["neck_yaw"][-1].value < 0.5
    assert command("play", "wav") == 2
    assert "did you mean 'wave'" in capsys.readouterr().err


@pytest.mark.slow
def test_a_show_runs_to_its_end_or_to_ctrl_c(robot, command, folder):
    start = robot.position.x
    assert command("perform", folder / "brief.yaml") == 0
    assert robot.reaches(lambda: robot.position.x > start + 0.05, 20)

    interrupt, states = once_under_way(robot, ctrl_c)
    assert command("perform", folder / "long.yaml", meanwhile=interrupt) == 130
    assert robot.reaches(lambda: robot.status.mode == "standing", 20)
    assert robot.reaches(lambda: not states[-1].playing, 1)


@pytest.mark.slow
def test_a_gait_that_the_running_robot_lacks_is_reported(robot, command, tmp_path, capsys):
    show = tmp_path / "gaits.yaml"
    show.write_text("format: 1\nlength: 8\ncues: [{at: 0, gait: bouncy}, {at: 4, gait: flat_feet}]")
    assert command("perform", show) == 1
    assert re.findall(r"did not change to the gait (\w+)", capsys.readouterr().err) == ["flat_feet"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_the_tutorial_s_show_is_checked_drawn_filmed_and_run(robot, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    part = TUTORIAL.read_text().partition("## Your own character")[0]
    Path("first.yaml").write_text(re.findall(r"```yaml\n(.*?)```", part, re.S)[0])
    lines = "".join(re.findall(r"```sh\n(.*?)```", part, re.S)).splitlines()
    check, preview, film, run = (shlex.split(line)[1:] for line in lines)
    assert [main(check), main([*preview, "--frames", "2"]), main([*film, "--end", "0.3"])] == [
        0
    ] * 3
    assert Path("first.png").exists() and Path("first.mp4").exists()

    robot.start_afresh()
    shows = robot.probe.listen(ShowState, "show_state")
    voices = robot.probe.listen(VoiceState, "voice_state")
    mouths = robot.probe.listen(Speech, "speech")

    def operate():
        try:
            robot.wait(lambda: shows)
            assert robot.reaches(lambda: shows[-1].waiting, 30)
            assert math.dist((robot.position.x, robot.position.y), (0.6, 0.2)) < 0.15
            assert robot.heading == pytest.approx(0.5, abs=0.2) and len(mouths) == 1
        finally:
            assert robot.call("go").success

    assert command(*run, meanwhile=operate) == 0
    gains = {round(track.gain, 3) for voice in voices if voice.duration for track in voice.tracks}
    assert 0.175 in gains and any(track.gain > 0.69 for voice in voices for track in voice.tracks)


@pytest.mark.slow
def test_a_fault_ends_a_show_and_refuses_the_next_and_a_calibration(robot, command, folder, capsys):
    fit, show = load_feedforward(folder, "jaw"), folder / "long.yaml"
    estop, _ = once_under_way(robot, lambda: robot.call("estop"))
    assert command("perform", show, meanwhile=estop) == 1
    assert "his mode is fault" in capsys.readouterr().err
    assert command("perform", show) == 2
    assert "cannot start" in capsys.readouterr().err
    assert command("show", "calibrate-jaw") == 2
    assert "the mode is fault (emergency stop); nothing was stored" in capsys.readouterr().err
    assert load_feedforward(folder, "jaw") == fit
