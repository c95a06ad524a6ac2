"""The console on the whole simulated robot, judged by what he does."""

import math
import re
import shutil
import signal
import subprocess
import sys

import pytest
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState

from olaf_msgs.action import PlayAnimation, Say
from olaf_ros.stamps import SECOND, stamp_of

pytestmark = [pytest.mark.slow, pytest.mark.long]

NAMESPACE = "/performer"


@pytest.fixture(scope="module")
def log(cached_gait, tmp_path_factory):
    log = tmp_path_factory.mktemp("sim") / "log"
    command = [sys.executable, "-m", "olaf_cli", "sim", "--port", "0", "--namespace", NAMESPACE]
    with log.open("w") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream)
    yield log
    process.send_signal(signal.SIGINT)
    process.wait()
    print(log.read_text())


@pytest.fixture
def probe(make_probe):
    return make_probe(NAMESPACE)


@pytest.fixture
def tab(log, probe, open_tab):
    tab = open_tab(
        probe.until(lambda: re.search(r"http://\S+(?=\s)", log.read_text()))[0], probe.until
    )
    tab.page.uncheck("#shown")  # which spares a busy computer
    tab.shows("#mode", "Standing")
    yield tab
    tab.page.close()


def progress(tab, which):
    return tab.page.locator(f"#{which}-progress").evaluate("bar => bar.value")


def test_he_walks_and_looks_and_a_page_that_hangs_stops_him_within_a_stride(tab, probe):
    truths = probe.listen(Odometry, "sim/ground_truth", 1)
    joints = probe.listen(JointState, "joint_states", 1)
    probe.until(lambda: truths and joints)

    def place():
        return truths[-1].pose.pose.position.x, truths[-1].pose.pose.position.y

    def looks_left():
        return joints[-1].position[joints[-1].name.index("neck_yaw")] > 0.3

    keys, start = ["Shift", "w", "ArrowLeft"], place()
    tab.hold_keys(keys, lambda: math.dist(place(), start) > 0.3 and looks_left())
    tab.hold_keys(keys, lambda: tab.text("#driver") == "You are driving")
    tab.page.evaluate("""() => void setTimeout(() => {
        for (const end = performance.now() + 8000; performance.now() < end; );
    })""")
    start, seen = place(), stamp_of(truths[-1].header)
    probe.until(lambda: stamp_of(truths[-1].header) > seen + 4 * SECOND)
    assert math.dist(place(), start) < 0.8  # he would go 1.6 m
    tab.shows("#mode", "Standing")


def test_clips_and_lines_of_others_show_their_progress_and_his_voice_plays(tab, probe):
    play, say = (
        ActionClient(probe.node, PlayAnimation, "play_animation"),
        ActionClient(probe.node, Say, "say"),
    )
    probe.until(lambda: play.server_is_ready() and say.server_is_ready())
    tab.page.keyboard.press("f")  # a browser plays no sound before the user has done something
    tone = [9999, -9999, 0, 0] * 7500
    say.send_goal_async(Say.Goal(samples=tone, rate=1000))
    tab.do(  # a busy browser may sleep through one play
        lambda: play.send_goal_async(PlayAnimation.Goal(name="dance")),
        lambda: tab.text("#playing") == "Playing dance" and progress(tab, "clip") > 0,
    )
    tab.until(lambda: progress(tab, "line") > 0 and tab.page.evaluate("audio.currentTime") > 0.5)
    assert tab.page.evaluate("audio.duration") == pytest.approx(30, abs=0.01)
    tab.do(lambda: tab.click("Hush"), lambda: progress(tab, "line") == 0)
    tab.until(lambda: tab.page.evaluate("audio.paused"))
    tab.do(
        lambda: tab.page.keyboard.press("x"), lambda: tab.text("#playing") == "No clip is playing"
    )
    play.destroy()
    say.destroy()


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_a_second_line_has_its_own_caption_and_is_not_called_interrupted(tab):
    for word in ("<b>First", "Second"):
        line = f"{word} of all, shall we go for a walk? " * 5
        tab.do(lambda line=line: tab.enter("Line", line), lambda w=word: w in tab.text("#caption"))
    tab.until(lambda: progress(tab, "line") > 0.05)
    assert "interrupted" not in tab.text("body")
    tab.resize("phone")
    tab.until(lambda: tab.page.evaluate("caption.scrollTop") > 0)


def test_after_a_fall_the_page_offers_what_stands_him_up(tab):
    tab.page.locator("#push-speed").fill("4")
    tab.do(lambda: tab.click("Push left"), lambda: "lying down" in tab.text("#power"))
    tab.shows("#next", "Back to start")
    assert tab.button("Arm").is_disabled() and tab.button("Reset").is_disabled()
    tab.do(lambda: tab.page.click("#next"), lambda: tab.text("#mode") == "Standing")
    tab.page.keyboard.press("Escape")
    tab.shows("#detail", "emergency stop")
