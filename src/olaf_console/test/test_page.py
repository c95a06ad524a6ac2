"""The page in Chromium, against the console's real process."""

import io
import math

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from PIL import Image
from sensor_msgs.msg import JointState

STILL = (0, 0, 0)


@pytest.fixture(scope="module")
def tab(robot, browser):
    page = browser.new_page(viewport={"width": 800, "height": 560})
    page.set_default_timeout(60_000)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    home = robot.figures["url"]
    page.goto(home)
    page.locator("#mode").wait_for()
    yield page
    own = (home, f"blob:{home}", "data:")
    assert [url for url in requests if not url.startswith(own)] == []


@pytest.fixture
def page(robot, tab):
    robot.status("standing")
    shows(robot, tab, "#mode", "standing")
    robot.twists.clear()
    robot.calls.clear()
    return tab


def shows(robot, page, selector, text):
    robot.until(lambda: page.locator(selector).inner_text() == text)


def click(page, label):
    # A real click first waits for two frames, which is slow where the CPU draws them.
    page.get_by_role("button", name=label, exact=True).dispatch_event("click")


def commands(robot, velocity):
    robot.until(lambda: robot.twists and robot.twists[-1] == pytest.approx(velocity))


def test_status_shows_as_plain_text(robot, page):
    reason = "<b>tilt</b> & **heat** {1 + 1}"
    robot.status("fault", reason)
    shows(robot, page, "#reason", reason)
    assert page.locator("#mode").inner_text() == "fault"


def test_sliders_publish_only_while_in_use(robot, page):
    robot.next_report()
    assert robot.twists == []
    page.get_by_role("slider").nth(0).press("End")
    page.get_by_role("textbox").nth(1).fill("0.1")
    page.get_by_role("slider").nth(2).press("Home")
    commands(robot, (0.4, -0.1, 0.8))
    click(page, "Stop")
    commands(robot, STILL)
    shows(robot, page, "#answer", "stop: done, <i>as asked</i>")
    robot.next_report()
    assert robot.calls == ["stop"] and robot.twists.count(STILL) == 1


def test_fault_releases_the_sliders(robot, page):
    click(page, "Walk")
    commands(robot, (0.3, 0, 0))
    robot.status("fault", "fell")
    commands(robot, STILL)
    robot.until(lambda: page.get_by_role("textbox").first.input_value() == "0")


def test_emergency_stop_and_reset_call_their_services(robot, page):
    click(page, "Emergency stop")
    shows(robot, page, "#answer", "estop: done, <i>as asked</i>")
    click(page, "Reset")
    shows(robot, page, "#answer", "reset: failed, <i>as asked</i>")
    assert robot.calls == ["estop", "reset"]


def test_picture_follows_odom_and_joint_states(robot, page):
    def carrot():
        """Pixels of his nose that can be seen."""
        red, _, blue = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=clip))), int).T[:3]
        return (red - blue > 100).sum()

    def sees_nose(publisher, message):
        publisher.publish(message)
        return carrot() > 30

    clip = {"x": 0, "y": 0, "width": 400, "height": 300}
    page.get_by_role("alert").evaluate_all("alerts => alerts.forEach(alert => alert.remove())")
    odom = robot.node.create_publisher(Odometry, "odom", 1)
    joints = robot.node.create_publisher(JointState, "joint_states", 1)
    robot.until(lambda: carrot() > 30)
    away = Odometry()
    pose = away.pose.pose
    pose.position.x, pose.position.z = 50.0, 0.295
    pose.orientation.w, pose.orientation.z = math.cos(1.3), math.sin(1.3)
    robot.until(lambda: not sees_nose(odom, away))
    glance = JointState(name=["tail", "neck_pitch", "neck_yaw"], position=[1.0, math.nan, -2.6])
    robot.until(lambda: sees_nose(joints, glance))


def test_simulation_controls_appear_with_a_simulator(robot, page):
    restart = page.get_by_role("button", name="Back to start")
    assert not restart.is_visible()
    truth = robot.node.create_publisher(Odometry, "sim/ground_truth", 1)
    robot.until(restart.is_visible)
    facing_y = Odometry()
    facing_y.pose.pose.orientation.z = 1.0

    def pushed_to_his_left():
        truth.publish(facing_y)
        click(page, "Left")
        return robot.pushes and (robot.pushes[-1].x, robot.pushes[-1].y) == pytest.approx((-0.3, 0))

    robot.until(pushed_to_his_left)
    click(page, "Back to start")
    robot.until(lambda: robot.calls == ["sim/reset"])


def test_he_stops_and_the_console_idles_when_the_last_browser_leaves(robot, page):
    click(page, "Walk")
    commands(robot, (0.3, 0, 0))
    page.goto("about:blank")
    commands(robot, STILL)
    topic = robot.node.resolve_topic_name("joint_states")
    robot.until(lambda: robot.node.count_subscribers(topic) == 0)
    robot.change("deactivate", "cleanup", "configure", "activate")
    robot.next_report()
    assert robot.figures["browsers"] == "0" and robot.twists.count(STILL) == 1
