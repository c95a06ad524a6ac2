"""The page in Chromium, against the console's real process."""

import io
import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Vector3
from nav_msgs.msg import Odometry
from PIL import Image
from sensor_msgs.msg import JointState

from olaf_msgs.action import PlayAnimation
from olaf_msgs.msg import AnimationState
from olaf_ros import qos
from olaf_ros.actions import action_server

pytestmark = pytest.mark.long

STILL = (0, 0, 0)


@pytest.fixture(scope="module")
def tab(robot, browser):
    page = browser.new_page(viewport={"width": 1100, "height": 560})
    page.set_default_timeout(150_000)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    home = robot.figures["url"]
    page.goto(home)
    page.locator("#mode").wait_for()
    yield page
    own = (home, f"blob:{home.rpartition('/')[0]}", "data:")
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


def field(page, label):
    """The box of a slider or a text."""
    row = page.get_by_text(label, exact=True).locator("xpath=ancestor::div[.//input][1]")
    return row.get_by_role("textbox")


def commands(robot, velocity):
    robot.until(lambda: robot.twists and robot.twists[-1] == pytest.approx(velocity))


def test_status_shows_as_plain_text(robot, page):
    reason = "<b>tilt</b> & **heat** {1 + 1}"
    robot.status("fault", reason)
    shows(robot, page, "#reason", reason)
    assert page.locator("#mode").inner_text() == "fault"
    robot.status("standing", "he cannot sit", alarm=True)
    shows(robot, page, "#mode", "ALARM: take hold of him")


def test_sliders_publish_only_while_in_use(robot, page):
    robot.next_report()
    assert robot.twists == []
    page.get_by_role("slider").nth(3).press("End")
    field(page, "Sideways").fill("0.1")
    page.get_by_role("slider").nth(5).press("Home")
    commands(robot, (0.4, -0.1, 0.8))
    click(page, "Stop")
    commands(robot, STILL)
    robot.until(lambda: robot.calls)
    shows(robot, page, "#answer", "stop: done, <i>as asked</i>")
    robot.next_report()
    assert robot.calls == ["stop"] and robot.twists.count(STILL) == 1


def test_fault_releases_the_sliders(robot, page):
    click(page, "Walk")
    commands(robot, (0.3, 0, 0))
    robot.status("fault", "fell")
    commands(robot, STILL)
    robot.until(lambda: page.get_by_role("textbox").nth(4).input_value() == "0")
    click(page, "Walk")
    shows(robot, page, "#answer", "sliders: failed, the mode is fault")
    assert robot.twists[-1] == STILL


def test_emergency_stop_and_reset_call_their_services(robot, page):
    click(page, "Emergency stop")
    robot.until(lambda: robot.calls)  # at once: the console waits only so long for an answer
    shows(robot, page, "#answer", "estop: done, <i>as asked</i>")
    click(page, "Reset")
    robot.until(lambda: len(robot.calls) == 2)
    shows(robot, page, "#answer", "reset: failed, <i>as asked</i>")
    assert robot.calls == ["estop", "reset"]


def test_a_real_robot_is_confirmed_armed_and_rested(robot, page):
    confirm = page.get_by_role("button", name="Confirm pose")
    assert not confirm.is_visible()
    robot.status("off")
    robot.until(confirm.is_visible)
    for label, service in (("Confirm pose", "confirm_pose"), ("Arm", "arm"), ("Rest", "rest")):
        click(page, label)
        shows(robot, page, "#answer", f"{service}: done, <i>as asked</i>")
    assert robot.calls == ["confirm_pose", "arm", "rest"]
    robot.status("arming")
    shows(robot, page, "#mode", "arming")
    robot.until(confirm.is_hidden)
    click(page, "Walk")
    shows(robot, page, "#answer", "sliders: failed, the mode is arming")
    assert robot.twists == []


def test_clip_buttons_follow_the_engine_and_play_and_cancel(robot, page):
    goals = []
    server = action_server(robot.node, PlayAnimation, "play_animation", goals.append)
    state = robot.node.create_publisher(AnimationState, "animation_state", qos.LATCHED)
    state.publish(AnimationState(clips=["nap", "<b>hop"], playing="nap"))
    shows(robot, page, "#playing", "playing nap")
    click(page, "<b>hop")
    robot.until(lambda: goals)
    shows(robot, page, "#answer", "<b>hop …")
    click(page, "Cancel clip")
    shows(robot, page, "#answer", "cancel clip: done, <i>as asked</i>")
    assert (goals[0].request.name, robot.calls) == ("<b>hop", ["cancel_animation"])
    goals[0].end("cancelled")
    shows(robot, page, "#answer", "<b>hop: cancelled")
    server.destroy()


def test_a_typed_line_is_said_and_its_refusal_shown(robot, page):
    field(page, "Line").fill("<i>Grüß</i> you")
    field(page, "Line").press("Enter", no_wait_after=True)
    robot.until(lambda: robot.calls)
    shows(robot, page, "#answer", "say: failed, too hoarse for <i>Grüß</i> you")


def test_clamps_and_temperatures_come_from_diagnostics(robot, page):
    heat = [KeyValue(key="temperature", value="61.2"), KeyValue(key="hold_below", value="80")]
    entries = [
        DiagnosticStatus(name="teleop: node", level=DiagnosticStatus.WARN, message="<b>clamped"),
        DiagnosticStatus(name="thermal_monitor: neck_pitch", values=heat),
    ]
    reports = robot.node.create_publisher(DiagnosticArray, "diagnostics", 1)

    def reads(selector):
        reports.publish(DiagnosticArray(status=entries))
        return " ".join(page.locator(selector).inner_text().split())

    robot.until(lambda: reads("#notices") == "teleop: <b>clamped")
    robot.until(lambda: reads("#hottest") == "neck_pitch 61 of 80 °C")


def test_picture_follows_odom_and_joint_states(robot, page):
    def carrot():
        """Pixels of his nose that can be seen."""
        red, _, blue = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=clip))), int).T[:3]
        return (red - blue > 100).sum()

    def sees_nose(publisher, message):
        publisher.publish(message)
        return carrot() > 30

    clip = {"x": 350, "y": 0, "width": 350, "height": 300}
    page.get_by_role("alert").evaluate_all("alerts => alerts.forEach(alert => alert.remove())")
    odom = robot.node.create_publisher(Odometry, "odom", 1)
    joints = robot.node.create_publisher(JointState, "joint_states", 1)
    picture = page.get_by_role("checkbox").last
    assert carrot() == 0
    picture.dispatch_event("click")
    robot.until(lambda: carrot() > 30)
    away = Odometry()
    pose = away.pose.pose
    pose.position.x, pose.position.z = 50.0, 0.295
    pose.orientation.w, pose.orientation.z = math.cos(1.3), math.sin(1.3)
    robot.until(lambda: not sees_nose(odom, away))
    glance = JointState(name=["tail", "neck_pitch", "neck_yaw"], position=[1.0, math.nan, -2.6])
    robot.until(lambda: sees_nose(joints, glance))
    picture.dispatch_event("click")
    robot.until(lambda: carrot() == 0)


def test_simulation_controls_appear_with_a_simulator(robot, page):
    restart = page.get_by_role("button", name="Back to start")
    push = page.get_by_role("button", name="Left", exact=True)
    assert not push.is_visible() and not restart.is_visible()
    truth = robot.node.create_publisher(Odometry, "sim/ground_truth", 1)
    robot.until(push.is_visible)
    assert not restart.is_visible()  # as with emulated hardware
    robot.offer("sim/reset")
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


def test_he_stops_when_his_driver_leaves_and_the_console_idles_when_all_have(robot, page, browser):
    click(page, "Walk")
    commands(robot, (0.3, 0, 0))
    field(page, "Look right").fill("0.5")
    robot.until(lambda: robot.gazes and robot.gazes[-1] == Vector3(x=-0.5))
    with browser.new_page(viewport={"width": 100, "height": 100}) as onlooker:
        onlooker.goto(robot.figures["url"])
        robot.until(lambda: robot.figures["browsers"] == "2")
        page.goto("about:blank")
        commands(robot, STILL)
        robot.until(lambda: robot.gazes[-1] == Vector3())
    topic = robot.node.resolve_topic_name("joint_states")
    robot.until(lambda: robot.node.count_subscribers(topic) == 0)
    robot.change("deactivate", "cleanup", "configure", "activate")
    robot.next_report()
    assert robot.figures["browsers"] == "0" and robot.twists.count(STILL) == 1
