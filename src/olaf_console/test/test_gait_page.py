"""`olaf gait edit` as a process, and its page in Chromium."""

import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

from olaf_console.gait_editor.command import main
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.style import load_style
from olaf_policy.gaits import choose_gait
from olaf_policy.policy import load_policies, open_network

pytestmark = pytest.mark.long
slow = pytest.mark.slow

TIMEOUT = 120  # s, only ever reached by a failing test
JSON = {"Content-Type": "application/json"}
WITHOUT_ROS = (
    "import sys; sys.modules['rclpy'] = None; from olaf_cli.main import main; sys.exit(main())"
)


class Editor:
    """On the copy of Olaf in `home`, whose name needs quoting."""

    def __init__(self, home):
        self.home, self.folder, self.port = home, home / "my olaf", 0
        if not self.folder.exists():
            shutil.copytree(OLAF, self.folder)
        self.start()

    def start(self):
        options = ["gait", "edit", "--character", self.folder.name, "--port", str(self.port)]
        self.process = subprocess.Popen(
            [sys.executable, "-c", WITHOUT_ROS, *options],
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.home,
            env=os.environ | {"XDG_STATE_HOME": str(self.home), "OLAF_COMMAND": ""},
        )
        self.url = self.process.stdout.readline().split()[-1]
        self.port = urlsplit(self.url).port

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=TIMEOUT)
        assert self.process.returncode == 0

    def new_gait(self, name):
        """A copy of `sneaky` with no policy. Returns its address."""
        text = (self.folder / "gaits/sneaky.yaml").read_text()
        self.path(name).write_text(text.replace("0.16\n", "0.16  # narrow\n"))
        return f"{self.url}/?gait={name}"

    def path(self, gait):
        return self.folder / "gaits" / f"{gait}.yaml"

    def stored(self, gait, sample="in_place"):
        return load_style(load_character(self.folder).with_gait(gait)).samples[sample]

    def request(self, method, path, body=None, headers=JSON):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("editor"))
    yield editor
    editor.stop()


@pytest.fixture
def edit(open_tab):
    tabs = []

    def opened(url, size="laptop"):
        tabs.append(open_tab(url, size=size))
        tabs[-1].shows("#sample-title", "in_place")
        return tabs[-1]

    yield opened
    for tab in tabs:
        tab.page.close()


def change(tab, name, words):
    tab.enter(name, words)
    tab.until(tab.page.locator("#unsaved").is_visible)


def save(tab, name=None):
    """Whatever it asks."""
    tab.click("Save as…" if name else "Save")
    if name:
        tab.enter("Name", name)
    tab.until(lambda: "Saved" in tab.text("#message") or tab.button("Save anyway").is_visible())
    if tab.button("Save anyway").is_visible():
        tab.click("Save anyway")
    tab.shows("#message", "Saved")


def drag(tab, handle, right, down):
    tab.middle("#graph")
    (x, y), mouse = tab.middle(handle), tab.page.mouse
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + right, y + down, steps=2)
    mouse.up()


def test_only_its_own_page_and_sound_requests_are_served(editor):
    assert urlsplit(editor.url).hostname == "127.0.0.1"
    for path, body, headers, status, message in [
        ("/view", None, JSON | {"Origin": "http://127.0.0.1:1"}, 403, "own page"),
        ("/view", None, JSON | {"Host": "another.invalid"}, 403, "own page"),
        ("/view", None, {"Content-Type": "text/plain"}, 415, "must be application/json"),
        ("/view", None, JSON | {"Content-Length": "200001"}, 413, "at most 200000 bytes"),
        ("/view", b"{", JSON, 400, "not JSON"),
        ("/view", b'{"velocity": [NaN, 0, 0]}', JSON, 400, "velocity.0"),
        ("/view", b'{"gait": "../character"}', JSON, 400, "unknown gait"),
        ("/erase", b"{}", JSON, 400, "unknown action 'erase'"),
    ]:
        found, reply = editor.request("POST", path, body, headers)
        assert found == status and message in reply
    assert editor.request("GET", "/page/../web.py")[0] == 404
    assert json.loads(editor.request("POST", "/view", b"{}")[1])["gait"] == "heel_toe"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["edit", "--gait", "silly"], "unknown gait 'silly'.*sneaky"),
        (["edit", "--port", "70000"], "port 70000"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(arguments, message):
    with pytest.raises(OlafError, match=message):
        main(arguments)


@pytest.mark.parametrize(
    "size", ["laptop", *(pytest.param(s, marks=slow) for s in ("desktop", "phone"))]
)
def test_keys_and_events_are_dragged_and_saved_with_the_file_s_comments(editor, edit, size):
    tab = edit(editor.new_gait(size), size)
    tab.until(tab.is_whole)
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    change(tab, "Toe off", "12,5°")
    tab.enter("Stance width", "17.5")
    tab.click("Pelvis yaw")
    drag(tab, "[data-key='0']", 12, -10)
    drag(tab, "[data-event='3']", 15, 0)
    tab.click("Right arm swing")
    drag(tab, "[data-key='0']", 12, 10)
    assert tab.unreadable() == []
    save(tab)
    sample = editor.stored(size)
    left, right = (sample.show[f"{side}_arm_swing"] for side in ("left", "right"))
    assert right[0] < 0.75 and left == right[2:] + right[:2]
    assert sample.phases["show.left_arm_swing"][2] == pytest.approx(
        sample.phases["show.right_arm_swing"][0] + 0.5
    )
    assert (sample.toe_off, sample.stance_width) == pytest.approx((math.radians(12.5), 0.175), 1e-4)
    first, second, twin, _ = sample.phases["pelvis_yaw"]
    assert 0.01 < first < 0.1 and (second, twin) == pytest.approx((0.25, first + 0.5))
    assert sample.pelvis_yaw[0] == -sample.pelvis_yaw[2] > 0.085
    assert sample.events.right_on == 2 * sample.events.left_on > 0.89
    assert editor.stored(size, "back").phases == {} and "# narrow" in editor.path(size).read_text()


@slow
def test_keys_are_added_nudged_deleted_and_undone(editor, edit):
    tab = edit(editor.new_gait("keys"))
    tab.click("Pelvis pitch")
    for _ in range(5):
        tab.page.keyboard.press("ArrowRight")
    tab.shows("#frame", "Frame 6 of 44")
    tab.click("Add key")
    assert tab.box("Key time").input_value() == "0.1"
    tab.page.locator("#graph").focus()
    for key in ("Shift+ArrowUp", "[", "Delete", "ArrowDown", "Control+z"):
        tab.page.keyboard.press(key)
    save(tab)
    sample = editor.stored("keys")
    assert sample.pelvis_pitch == pytest.approx([0.17 + math.radians(1)] * 2, abs=1e-4)
    assert sample.phases == {"pelvis_pitch": (0.1, 0.6)}


@slow
def test_a_limp_outlasts_a_reload_and_a_timing_edit(editor, edit):
    tab = edit(editor.new_gait("limp"))
    tab.page.uncheck("#mirror")
    change(tab, "Left lands", "0.38")
    tab.page.reload()
    tab.until(tab.page.locator("#limp").is_visible)
    tab.enter("Right lands", "0.9")
    drag(tab, "[data-event='0']", 10, 0)
    save(tab)
    off, *others = editor.stored("limp").events.model_dump().values()
    assert off > 0.1 and others == [0.38, 0.54, 0.9]


@slow
def test_an_edit_that_is_made_during_a_save_as_goes_to_the_new_gait(editor, edit):
    tab, saves = edit(editor.new_gait("hasty")), []
    tab.page.route("**/save", lambda route: saves.append(route), times=1)
    tab.click("Save as…")
    tab.enter("Name", "hastier")
    tab.until(lambda: saves)
    tab.enter("Stance width", "17")
    accepting = saves[0].request.post_data_json | {"accepted": ["limit"]}
    saves[0].continue_(post_data=accepting)
    tab.until(lambda: tab.page.title().startswith("• hastier"))
    assert tab.box("Stance width").input_value() == "17"


@slow
def test_a_second_tab_on_another_gait_leaves_the_first_alone(editor, edit):
    first, _ = edit(editor.new_gait("first")), editor.new_gait("second")
    second = edit(editor.url)
    second.page.select_option("#gait", "second")
    second.until(lambda: second.page.url.endswith("=second"))
    change(first, "Splay", "5")
    save(first)
    assert editor.stored("first").splay > 0 == editor.stored("second").splay


@slow
def test_a_restart_loses_nothing_and_a_change_on_disk_is_not_overwritten(editor, edit):
    tab, path = edit(editor.new_gait("restart")), editor.path("restart")
    change(tab, "Splay", "5")
    editor.stop()
    tab.shows("#message", "does not answer")
    path.write_text(theirs := path.read_text().replace("0.16 ", "0.165 "))
    editor.start()
    tab.shows("#banners", "restart.yaml has changed on disk")
    tab.enter("Heel strike", "1")
    tab.click("Save")
    tab.shows("dialog", "Something else has changed restart.yaml")
    tab.page.keyboard.press("Escape")
    assert tab.box("Splay").input_value() == "5" and "tab" not in tab.text("#message")
    tab.click("Revert to the file")
    tab.until(lambda: tab.box("Stance width").input_value() == "16.5")
    assert path.read_text() == theirs and tab.box("Splay").input_value() == "0"


@slow
def test_two_editors_edits_both_come_back_and_neither_hides_a_save_as(editor, edit):
    other = Editor(editor.home)
    try:
        change(edit(editor.new_gait("both")), "Splay", "5")
        change(edit(f"{other.url}/?gait=both"), "Splay", "7")
    finally:
        other.stop()
    editor.stop()
    editor.start()
    tab = edit(f"{editor.url}/?gait=both")
    first = tab.box("Splay").input_value()
    tab.click("Bring them back")
    tab.until(lambda: {first, tab.box("Splay").input_value()} == {"5", "7"})

    source = edit(editor.new_gait("source"))
    change(source, "Splay", "9")
    save(source, "both")
    editor.stop()
    editor.start()
    tab.page.reload()
    tab.until(lambda: tab.button("Bring them back").count() == 2)
    assert tab.box("Splay").input_value() == "9" and tab.page.locator("#unsaved").is_hidden()


@slow
def test_the_page_says_why(editor, edit):
    tab = edit(editor.url)
    assert tab.button("Add here…").is_disabled() and "at most 9 samples" in tab.text("#why")
    tab.enter("Heel strike", "<b>3</b>")
    tab.shows("#message", 'Heel strike: "<b>3</b>" is not a number')
    tab.enter("Heel strike", "60")
    tab.shows("#message", "Heel strike of in_place must be at most 45.8°")
    tab.enter("Forward", "30")
    tab.shows("#message", "does not use in_place")
    tab.click("Show its walk")
    tab.until(lambda: tab.box("Forward").input_value() == "0" and not tab.text("#message"))

    tab.click("fast_back")
    tab.click("Remove")
    tab.page.keyboard.press("Space")
    tab.shows("#play", "Pause")
    tab.click("Next frame")
    tab.page.keyboard.press("Space")
    tab.shows("#play", "Pause")
    tab.page.keyboard.press("Space")
    tab.enter("Forward", "-15")
    tab.click("Add here…")
    tab.enter("Name", "<i>back")
    tab.shows("#samples", "<i>back")
    save(tab, "why")
    assert editor.stored("why", "<i>back").velocity == (-0.15, 0, 0)


@slow
def test_the_picture_shows_a_knee_past_its_limit_the_legs_the_ghost_and_each_view(editor, edit):
    tab = edit(editor.new_gait("seen"))

    def count(red, green, blue):
        colour = np.array([red, green, blue])[:, None, None]
        return (np.abs(tab.picture() - colour).max(0) < 40).sum()

    alarm, ghost = (240, 16, 16), (255, 111, 216)
    tab.until(tab.is_whole)
    assert count(*alarm) == count(*ghost) == 0
    tab.click("Pelvis height")
    change(tab, "Values of all keys", "6")
    tab.page.get_by_role("button", name="Left knee needs").first.click()
    tab.until(lambda: count(*alarm) > 20 and count(*ghost) > 50)
    tab.page.uncheck("#ghost")
    tab.until(lambda: count(*ghost) == 0)

    def amber_joints():
        red, green, blue = tab.picture()
        return ((green > 150) & (green - blue > 20) & (red - green < 45)).sum()

    assert amber_joints() < 5
    tab.page.check("#see-through")
    tab.until(lambda: amber_joints() > 20)

    tab.click("Side")
    tab.until(lambda: tab.extent()[0] < 0.45)
    tab.click("Front")
    tab.until(lambda: tab.extent()[0] > 0.47)


def run_until(command, words, log):
    """A command that runs until Ctrl-C."""
    with log.open("w") as stream:
        process = subprocess.Popen(["bash", "-c", command], stdout=stream, stderr=stream, cwd="/")
    try:
        deadline = time.monotonic() + 2 * TIMEOUT
        while not any(each in log.read_text() for each in words):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()


@slow
def test_the_commands_after_a_save_work_as_pasted_and_reach_the_robot(editor, edit, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    tab = edit(editor.url)
    change(tab, "Splay", "2")
    save(tab, "mine")
    tab.click("Take it to the robot…")
    tab.box("Minutes of training").fill("0.01")
    *commands, robot = tab.page.locator("dialog code").all_text_contents()
    tab.page.close()
    for command in commands:
        if " sim " in command:
            run_until(command, ["supervisor: standing"], tmp_path / "sim.log")
        else:
            subprocess.run(["bash", "-c", command], check=True, cwd="/")
    walk = load_policies(*choose_gait(load_character(editor.folder), "mine"))["walk"]
    assert walk.path == editor.folder / "policies/mine/walk.onnx"
    assert open_network(walk.path)[1].provenance.verdict.status in ("passed", "failed")
    # The one change to a command: a test has no real robot.
    run_until(f"{robot} --emulate", ["the view is at"], tmp_path / "robot.log")


@slow
def test_physics_walks_the_unsaved_gait_until_the_next_edit(editor, edit):
    tab = edit(editor.new_gait("tried"))
    saved = editor.path("tried").read_text()
    change(tab, "Stance width", "24")
    with tab.page.expect_response("**/physics") as answer:
        tab.click("Try it with physics")
    tab.shows("#message", "In physics he stays up")
    assert tab.button("Try it with physics").get_attribute("aria-pressed") == "true"
    hip_rolls = np.array(answer.value.json()["take"]["poses"])[100:250, [8, 14]]
    assert (hip_rolls @ [1, -1]).mean() > 0.15  # the saved gait's feet are under his hips
    assert editor.path("tried").read_text() == saved
    tab.click("Undo")
    tab.until(lambda: tab.button("Try it with physics").get_attribute("aria-pressed") == "false")
