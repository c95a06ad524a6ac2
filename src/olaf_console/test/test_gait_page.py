"""`olaf gait edit` as a process, and its page in Chromium."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from olaf_console.gait_editor.command import main
from olaf_core.character import load_character
from olaf_core.documents import read_document
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_motion.style import Style, load_style

pytestmark = pytest.mark.long

PATIENCE = 120  # s, only ever reached by a failing test
JSON = {"Content-Type": "application/json"}
WITHOUT_ROS = (
    "import sys; sys.modules['rclpy'] = None; from olaf_cli.main import main; sys.exit(main())"
)


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    home = tmp_path_factory.mktemp("editor")
    folder = shutil.copytree(OLAF, home / "olaf")
    options = ["gait", "edit", "--character", str(folder), "--port", "0"]
    with subprocess.Popen(
        [sys.executable, "-c", WITHOUT_ROS, *options],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"XDG_STATE_HOME": str(home)},
    ) as process:
        try:
            process.url, process.folder = process.stdout.readline().split()[-1], folder
            yield process
        finally:
            process.kill()


def request(editor, method, path, body=None, headers=JSON):
    with closing(HTTPConnection(urlsplit(editor.url).netloc, timeout=PATIENCE)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, json.load(response)


def test_only_its_own_page_and_sound_requests_are_served(editor):
    assert urlsplit(editor.url).hostname == "127.0.0.1"
    for path, body, headers, status, message in [
        ("/view", None, JSON | {"Origin": "http://127.0.0.1:1"}, 403, "own page"),
        ("/view", None, JSON | {"Host": "another.invalid"}, 403, "own page"),
        ("/view", None, {"Content-Type": "text/plain"}, 415, "must be application/json"),
        ("/view", None, JSON | {"Content-Length": "200001"}, 413, "at most 200000 bytes"),
        ("/view", b"{", JSON, 400, "not JSON"),
        ("/view", b'{"velocity": [NaN, 0, 0]}', JSON, 400, "velocity.0"),
        ("/erase", b"{}", JSON, 400, "unknown action 'erase'"),
    ]:
        found, reply = request(editor, "POST", path, body, headers)
        assert found == status and message in reply["error"]
    assert request(editor, "GET", "/../server.py")[0] == 404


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


def drag(page, handle, right, down):
    # In one step, since every answer draws the handles anew.
    box = page.evaluate(
        """selector => {
            const handle = document.querySelector(selector);
            handle.scrollIntoView({block: "center"});
            return handle.getBoundingClientRect().toJSON();
        }""",
        handle,
    )
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=2)
    page.mouse.up()


def test_a_gait_is_edited_undone_and_saved_in_the_browser(editor, browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE * 1e3)
    # With reduced motion it starts paused, and the CPU draws only when something changes.
    page = browser.new_page(viewport={"width": 1000, "height": 420}, reduced_motion="reduce")
    page.set_default_timeout(PATIENCE * 1e3)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def click(name):
        page.get_by_role("button", name=name, exact=True).dispatch_event("click")

    def box(name):
        return page.get_by_role("textbox", name=name, exact=True)

    def enter(name, text):
        box(name).fill(text)
        box(name).press("Enter")

    page.goto(editor.url)
    click("slow_forward")
    expect(box("Forward")).to_have_value("0.2")
    expect(page.locator("#figures")).to_contain_text("Cycle 0.59 s")
    picture = Image.open(io.BytesIO(page.screenshot(clip=page.locator("#stage").bounding_box())))
    red, green, blue = np.asarray(picture.convert("RGB"), dtype=int).transpose(2, 0, 1)
    assert (red > blue + 80).sum() > 10, "no carrot"
    assert ((green > 160) & (abs(red - blue) < 20)).mean() > 0.05, "no snow"
    assert len(page.locator("#support").get_attribute("points").split()) > 4  # both feet are down
    page.locator("#scrub").fill("0.3")
    page.wait_for_function("() => document.getElementById('support').points.length === 4")

    drag(page, "[data-curve='Pelvis roll'] [data-index='1']", 0, -6)
    drag(page, "#timeline [data-index='3']", 25, 0)
    enter("Toe off", "0,3")
    enter("Splay", "0.8")
    expect(page.locator("#findings")).to_contain_text("left_hip_yaw needs")
    page.keyboard.press("Control+z")
    expect(page.locator("#findings .fine")).to_be_visible()
    enter("Heel strike", "<b>3</b>")
    expect(page.locator("#message")).to_have_text('Heel strike: "<b>3</b>" is not a number')
    enter("Heel strike", "3")
    expect(page.locator("#message")).to_contain_text("less than or equal to 0.8")
    expect(box("Heel strike")).to_have_value("0.2")
    click("Toe off: copy to all samples")

    click("Save")
    expect(page.locator("dialog")).to_contain_text("stale")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    # The browser reports a closed dialog a frame later, when the next one may be open already.
    page.evaluate(
        """async () => {
            const dialog = document.getElementById("dialog");
            document.getElementById("save-as").click();
            dialog.querySelector("[value='']").click();
            document.getElementById("save-as").click();
            await new Promise((resolve) => dialog.addEventListener("close", resolve));
        }"""
    )
    enter("Name", "mine")
    expect(page.locator("#message code").first).to_contain_text("--gait mine --from")
    expect(page.locator("#sweep .fine")).to_be_visible()
    page.close()

    character = load_character(editor.folder)
    assert load_style(character) == load_style(load_character(OLAF))
    samples = load_style(character.with_gait("mine")).samples
    sample = samples["slow_forward"]
    assert sample.pelvis_roll[1] == -sample.pelvis_roll[3] == pytest.approx(0.064, abs=0.01)
    assert sample.events.right_on == 2 * sample.events.left_on == pytest.approx(0.64, abs=0.011)
    assert (sample.splay, {each.toe_off for each in samples.values()}) == (0, {0.3})
    assert errors == []


def test_ending_it_keeps_the_unsaved_edits(editor):
    _, state = request(editor, "POST", "/view", b"{}")
    state["samples"][0][1]["splay"] = 0.123
    edit = json.dumps({key: state[key] for key in ("revision", "samples")}).encode()
    assert request(editor, "POST", "/edit", edit)[1]["unsaved"]
    editor.terminate()
    assert editor.wait(PATIENCE) == 0
    (draft,) = editor.folder.parent.glob("olaf/gait-drafts/*")
    assert read_document(draft, Style).samples["in_place"].splay == 0.123
