"""The console in Chromium, against its real process and a stand-in for the robot."""

import math

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import PointStamped, Pose, PoseArray, Twist
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from olaf_msgs.msg import AutonomyState, GoalState, PuppetInput
from olaf_ros import qos
from olaf_ros.stamps import header_at
from olaf_sim.scenes.schema import Scene

pytestmark = pytest.mark.long
slow = pytest.mark.slow

STILL = (0, 0, 0)
STROLL = (0.2, 0, 0)
GAMEPAD = """() => {
    window.pad = {connected: true, mapping: "standard", axes: [0, 0, 0, 0],
                  buttons: Array.from({length: 17}, () => ({value: 0}))};
    navigator.getGamepads = () => [null, window.pad];
}"""


@pytest.fixture(scope="module")
def shared_tab(robot, open_tab):
    return open_tab(robot.figures["url"], robot.until, has_touch=True)


@pytest.fixture
def tab(robot, shared_tab):
    shared_tab.resize("laptop")
    robot.status("standing")
    shared_tab.shows("#mode", "Standing")
    shared_tab.until(lambda: shared_tab.button("nap").is_enabled())
    shared_tab.shows("#driver", "Nobody is driving")
    for heard in (robot.twists, robot.gazes, robot.calls, robot.goals):
        heard.clear()
    return shared_tab


@pytest.fixture
def publish(robot):
    """For topics that exist only during one test."""
    publishers = {}

    def send(topic, message, profile=1):
        if topic not in publishers:
            publishers[topic] = robot.node.create_publisher(type(message), topic, profile)
        publishers[topic].publish(message)

    yield send
    for publisher in publishers.values():
        robot.node.destroy_publisher(publisher)


def newest(heard, wanted):
    return lambda: bool(heard) and heard[-1] == pytest.approx(wanted, abs=1e-3)


def walked(robot):
    return any(map(any, robot.twists))


def stopped(robot):
    """While its link is in doubt, a page sends an emergency stop by two ways."""
    robot.until(lambda: robot.calls)
    robot.next_report()
    assert set(robot.calls) == {"estop"}
    robot.calls.clear()


def pose(yaw=0.0, pitch=0.0, x=0.0):
    odometry = Odometry()
    place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
    place.x, place.z = x, 0.16 if pitch else 0.295
    turn.w, turn.y, turn.z = math.cos((yaw + pitch) / 2), math.sin(pitch / 2), math.sin(yaw / 2)
    return odometry


def is_in_sight(tab, selector):
    return tab.page.locator(selector).evaluate("""element => {
        const {left, right, top, bottom} = element.getBoundingClientRect();
        return [[left + 8, top + 8], [right - 8, bottom - 8]].every(
            (corner) => element.contains(document.elementFromPoint(...corner)));
    }""")


def test_the_bar_and_the_sticks_never_scroll_away_and_escape_stops_him(robot, tab, size):
    tab.resize(size)
    robot.status("standing", reason="<b>tilt</b> & heat " * 40)
    tab.shows("#detail", "<b>tilt</b> & heat")
    tab.page.evaluate("document.querySelectorAll('*').forEach((each) => each.scrollTop = 9999)")
    assert all(is_in_sight(tab, part) for part in ("#estop", "#mode", "#walk", "#gaze"))
    assert tab.unreadable() == []
    tab.page.mouse.move(*tab.middle("#estop"))
    tab.page.mouse.down()  # and not let go, as in a fright
    stopped(robot)
    tab.page.mouse.up()
    tab.page.locator("#line").focus()
    tab.page.keyboard.press("Escape")
    tab.page.locator("#line").blur()
    stopped(robot)
    tab.page.evaluate("document.querySelectorAll('*').forEach((each) => each.scrollTop = 0)")


@pytest.mark.parametrize("missing", ["the picture's library", "the socket"])
def test_the_emergency_stop_needs_nothing_else_of_the_page(robot, tab, open_tab, missing):
    broken = open_tab(robot.figures["url"], robot.until)
    if missing == "the socket":
        broken.page.add_init_script("window.WebSocket = class { static OPEN = 1; }")
    else:
        broken.page.route("**/three.js", lambda route: route.abort())
    broken.page.reload()
    broken.page.keyboard.press("Escape")
    stopped(robot)
    assert broken.text("#mode") == "Connecting"
    broken.page.close()


@pytest.mark.parametrize("hand", ["mouse", "gamepad"])
def test_a_stick_that_is_held_as_the_focus_goes_stays_let_go(robot, tab, hand):
    mouse, (x, y) = tab.page.mouse, tab.middle("#walk .stick")
    tab.page.evaluate(GAMEPAD)
    tab.shows("#pad", "RB is full speed")

    def push():
        if hand == "gamepad":
            tab.page.evaluate("pad.axes[1] = -1")
        else:
            mouse.move(x, y - 40)
            mouse.down()

    def let_go():
        mouse.up()
        tab.page.evaluate("pad.axes[1] = 0")

    tab.hold(push, let_go, lambda: robot.twists and any(robot.twists[-1]))
    tab.page.evaluate("dispatchEvent(new Event('blur'))")
    mouse.move(x, y - 50)
    tab.until(newest(robot.twists, STILL))
    robot.twists.clear()
    robot.next_report()
    robot.next_report()
    assert not walked(robot)
    let_go()
    tab.page.evaluate("pad.connected = false")


def test_a_stick_springs_back_from_anywhere_and_does_nothing_near_its_centre(robot, tab, size):
    tab.resize(size)
    mouse, (x, y) = tab.page.mouse, tab.middle("#walk .stick")

    def drag(right, down):
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + right, y + down)

    tab.hold(lambda: drag(95, 0), mouse.up, newest(robot.twists, (0, 0, -0.8)))
    mouse.move(x + 2, y)
    tab.until(newest(robot.twists, STILL))
    mouse.up()
    tab.hold(lambda: drag(0, -300), mouse.up, newest(robot.twists, (0.4, 0, 0)))
    mouse.up()
    tab.until(newest(robot.twists, STILL))


def test_keys_steer_look_and_play_at_once_and_a_stop_outlasts_a_held_key(robot, tab):
    keys = ["w", "z", "ArrowLeft", "."]
    walks, looks = newest(robot.twists, (0.2, 0.075, 0)), newest(robot.gazes, (1, 0, 1))
    tab.hold_keys(keys, lambda: walks() and looks())
    tab.do(lambda: tab.page.keyboard.press("3"), lambda: robot.goals)
    assert robot.goals[0].request.name == "<b>hop"
    tab.page.keyboard.press("Space")
    tab.until(lambda: robot.calls == ["stop"] and robot.twists[-1] == STILL)
    tab.shows("#walk", "Let go first")
    robot.twists.clear()
    robot.next_report()
    assert not walked(robot) and "as asked" not in tab.text("#bar")
    tab.lift(keys)
    tab.until(newest(robot.gazes, STILL))


def test_a_page_that_hangs_stops_him_and_its_key_does_not_start_him_again(robot, tab):
    tab.hold_keys("w", newest(robot.twists, STROLL))
    tab.page.evaluate("""() => void setTimeout(() => {
        for (const end = performance.now() + 3000; performance.now() < end; );
    })""")
    robot.until(newest(robot.twists, STILL))  # with no word to the page, which could not answer
    robot.twists.clear()
    tab.shows("#walk", "Let go first")
    robot.next_report()
    assert not walked(robot)
    tab.lift("w")


@slow
@pytest.mark.parametrize("directions", [("up", "down"), ("up",), ("down",)])
def test_a_stalled_link_shows_and_what_was_asked_meanwhile_is_dropped(
    robot, tab, wire, open_tab, directions
):
    far = open_tab(wire.url, robot.until)
    robot.status("walking")
    far.hold_keys("w", newest(robot.twists, STROLL))
    for direction in directions:
        getattr(wire, direction).clear()
    if "up" in directions:  # before the page can know
        far.page.keyboard.press("2")
    far.shows("#mode", "Link lost")
    assert far.page.get_attribute("#bar", "data-tone") == "danger"
    assert far.button("Rest").is_disabled()
    far.until(newest(robot.twists, STILL))
    far.lift("w")
    far.page.keyboard.down("s")
    far.button("Rest").click(force=True)
    far.page.keyboard.press("Escape")
    robot.next_report()
    robot.next_report()
    robot.twists.clear()
    wire.flow()
    far.shows("#mode", "Walking")
    far.until(lambda: robot.calls)
    robot.next_report()
    assert (walked(robot), robot.goals, set(robot.calls)) == (False, [], {"estop"})
    far.page.close()


@slow
def test_two_fingers_steer_and_look_while_a_third_plays_a_clip(robot, tab):
    tab.resize("phone")
    (x, y), (u, v) = tab.middle("#walk .stick"), tab.middle("#gaze .stick")
    clip = dict(zip("xy", tab.middle("[data-words=nap]"), strict=True), id=2)
    devices = tab.page.context.new_cdp_session(tab.page)

    def touch(kind, *points):
        devices.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    thumbs = {"x": x, "y": y - 52, "id": 0}, {"x": u + 52, "y": v, "id": 1}
    walks, looks = newest(robot.twists, (0.4, 0, 0)), newest(robot.gazes, (-1, 0, 0))
    tab.hold(
        lambda: touch("touchStart", *thumbs), lambda: touch("touchEnd"), lambda: walks() and looks()
    )
    tab.do(
        lambda: (touch("touchStart", *thumbs, clip), touch("touchEnd", clip)), lambda: robot.goals
    )
    touch("touchEnd")
    tab.until(lambda: robot.twists[-1] == robot.gazes[-1] == STILL)
    assert [goal.request.name for goal in robot.goals] == ["nap"]


@slow
def test_a_gamepad_follows_the_character_s_map_and_lets_go_when_it_is_unplugged(robot, tab):
    def pad(script):
        return lambda: (tab.page.evaluate(f"() => {{ {script} }}"), tab.page.wait_for_timeout(200))

    tab.page.evaluate(GAMEPAD)
    tab.shows("#pad", "RB is full speed")
    walks, looks = newest(robot.twists, (0.4, 0.15, 0)), newest(robot.gazes, (0, -1, 0))
    push = pad("pad.axes = [0, -1, 0, 1]; pad.buttons[5].value = pad.buttons[6].value = 1")
    tab.hold(push, pad("pad.axes.fill(0); pad.buttons[6].value = 0"), lambda: walks() and looks())
    tab.do(lambda: [pad(f"pad.buttons[0].value = {v}")() for v in (0, 1)], lambda: robot.goals)
    pad("pad.buttons[8].value = 1")()
    stopped(robot)
    pad("pad.connected = false")()
    tab.until(newest(robot.gazes, STILL))
    assert robot.goals[0].request.name == "yes" and robot.twists[-1] == STILL


@slow
def test_each_page_is_told_who_is_driving(robot, tab, open_tab, publish):
    other = open_tab(robot.figures["url"], robot.until)
    other.shows("#driver", "Nobody is driving")
    other.hold_keys("w", lambda: "Driven by browser" in tab.text("#driver"))
    other.hold_keys("w", lambda: other.text("#driver") == "You are driving")
    other.page.close()
    tab.until(newest(robot.twists, STILL))
    publish("cmd_vel", Twist())

    def obeys_another():
        publish("puppet", PuppetInput(velocity=[0.1, 0.0, 0.0]))
        return tab.text("#driver") == "Driven by robot on cmd_vel"

    tab.until(obeys_another)


def test_a_real_robot_is_led_from_a_fault_to_his_feet_and_answers_expire(robot, tab):
    robot.status("standing", alarm=True)
    tab.shows("#mode", "Alarm")
    assert tab.page.get_attribute("#bar", "data-tone") == "danger"
    for service, label, status in [
        ("reset", "Reset", {"mode": "fault"}),
        ("confirm_pose", "Confirm pose", {"mode": "off", "awaits_confirmation": True}),
        ("arm", "Arm", {"mode": "off"}),
    ]:
        robot.status(**status)
        tab.shows("#next", label)
        tab.until(lambda on=service == "arm": tab.button("Arm").last.is_enabled() == on)
        tab.shows("#walk", "not on his feet")
        assert "as asked" not in tab.text("#bar")
        tab.do(
            lambda: tab.page.click("#next"),
            lambda service=service: service in robot.calls,
        )
        if service == "reset":
            tab.shows("#detail", "Reset: <i>as asked</i>")
            assert tab.unreadable() == []
    assert robot.calls == ["reset", "confirm_pose", "arm"] and not walked(robot)


@slow
def test_a_refusal_is_text_and_goes_by_itself(robot, tab):
    tab.do(lambda: tab.enter("Line", "<i>Grüß</i> wasd 123"), lambda: robot.goals)
    assert robot.goals[0].request.text == "<i>Grüß</i> wasd 123" and not walked(robot)
    robot.goals[0].end("too <b>hoarse")
    tab.shows("#detail", "“<i>Grüß</i> wasd 123”: too <b>hoarse")
    tab.until(lambda: tab.text("#detail") == "")


def test_heat_is_coloured_by_nearness_to_the_limit(tab, publish):
    def entry(joint, degrees, level):
        values = {"temperature": degrees, "hold_below": "80"}
        values = [KeyValue(key=key, value=value) for key, value in values.items()]
        return DiagnosticStatus(name=f"thermal_monitor: {joint}", level=level, values=values)

    entries = [
        entry("left_knee", "55", DiagnosticStatus.WARN),
        entry("neck_pitch", "79", DiagnosticStatus.OK),
        DiagnosticStatus(name="teleop: node", level=DiagnosticStatus.WARN, message="<b>clamped"),
    ]
    rows = []

    def shown():
        publish("diagnostics", DiagnosticArray(status=entries))
        rows[:] = tab.page.locator("#hottest li").evaluate_all(
            "rows => rows.map((row) => [row.textContent, row.dataset.tone])"
        )
        hot = "neck pitch motor is hot" in tab.text("#detail")
        return hot and "°C" in rows[0][0] and tab.text("#notices") == "teleop: <b>clamped"

    tab.until(shown)
    assert rows[:2] == [
        ["neck pitchhot, 79 of 80 °C", "danger"],
        ["left kneecool, 55 of 80 °C", "good"],
    ]


@pytest.fixture
def pictured(tab):
    tab.page.check("#shown")
    yield tab
    tab.resize("laptop")
    tab.page.uncheck("#follow")
    tab.page.uncheck("#shown")


@slow
def test_he_is_framed_whole_on_his_feet_and_on_the_floor(pictured, publish, size):
    tab = pictured
    tab.resize(size)

    def framed(torso, view):
        publish("odom", torso)
        tab.page.locator(f"[data-view={view}]").dispatch_event("click")
        width, height = tab.extent()
        return (width > height) == (view == "side") and tab.is_whole()

    tab.until(lambda: framed(pose(pitch=math.pi / 2, x=-3.0), "side"))
    tab.until(lambda: framed(pose(x=50.0), "front"))
    assert is_in_sight(tab, "#picture")


@slow
def test_the_camera_can_follow_his_heading_and_the_scene_is_drawn(pictured, publish):
    tab = pictured

    def sees(colour, topic, message):
        publish(topic, message)
        red, green, blue = tab.picture()
        return (red - blue > 100 if colour == "carrot" else green - blue > 100).sum() > 30

    tab.until(lambda: sees("carrot", "odom", pose()) or tab.click("Front"))
    tab.until(lambda: not sees("carrot", "odom", pose(yaw=3.0)))
    tab.page.check("#follow")
    tab.until(lambda: sees("carrot", "odom", pose(yaw=3.0)))
    glance = JointState(name=["tail", "neck_pitch", "neck_yaw"], position=[1.0, math.nan, 3.0])
    tab.until(lambda: not sees("carrot", "joint_states", glance))
    publish("joint_states", JointState(name=["neck_yaw"], position=[0.0]))

    walls = [{"start": [x, -3], "end": [x, 3], "height": 2.5, "colour": [0, 1, 0]} for x in (-1, 1)]
    publish("sim/scene", String(data=Scene(format=1, walls=walls).model_dump_json()), qos.LATCHED)
    tab.until(lambda: sees("green", "sim/ground_truth", pose()))
    tab.until(lambda: sees("carrot", "sim/ground_truth", pose()))  # through the nearer wall


@slow
def test_a_push_is_as_he_faces(robot, tab, publish):
    tab.until(tab.button("Push left").is_hidden)

    def pushed_to_his_left():
        publish("sim/ground_truth", pose(yaw=math.pi))
        if tab.button("Push left").is_visible():
            tab.click("Push left")
        return robot.pushes and (robot.pushes[-1].x, robot.pushes[-1].y) == pytest.approx((0, -0.3))

    tab.until(pushed_to_his_left)
    assert tab.button("Back to start").is_hidden()  # as with emulated hardware


@pytest.fixture
def listen(robot):
    subscriptions = []

    def heard(kind, topic):
        subscriptions.append(robot.node.create_subscription(kind, topic, (got := []).append, 10))
        return got

    yield heard
    for subscription in subscriptions:
        robot.node.destroy_subscription(subscription)


def test_the_gait_and_the_mood_are_chosen_with_buttons(robot, tab, publish, listen):
    gaits, moods = listen(String, "gait"), listen(String, "autonomy/mood")
    publish("autonomy/state", AutonomyState(moods=["shy"], remark="<b>alone"), qos.LATCHED)
    robot.status("standing", gait="bouncy")
    tab.shows("#gaits", "bouncy")
    tab.until(lambda: tab.button("Gait: bouncy").get_attribute("aria-pressed") == "true")
    tab.shows("#autonomy-remark", "<b>alone")
    tab.do(lambda: tab.click("Gait: sneaky"), lambda: gaits)
    tab.do(lambda: tab.click("Autonomy: shy"), lambda: moods)
    assert (gaits[0].data, moods[0].data) == ("sneaky", "shy") and tab.unreadable() == []


@slow
def test_what_is_drawn_on_the_floor_is_sent_in_odom_and_ends_with_its_page(
    robot, wire, open_tab, publish, listen
):
    paths, moves = listen(Path, "goal_path"), listen(PointStamped, "sim/move_visitor")
    tab = open_tab(wire.url, robot.until)
    robot.status("standing")
    tab.click("Mark")

    def stroke(*offsets):
        """In pixels from the middle of the picture. He is at x = 2, and at x = 7 by odometry."""
        publish("sim/ground_truth", pose(x=2.0))
        publish("odom", pose(x=7.0))
        (x, y), mouse = tab.middle("#picture"), tab.page.mouse
        for at, (right, down) in enumerate(offsets):
            mouse.move(x + right, y + down)
            if not at:
                mouse.down()
        mouse.up()

    def places():
        return [(each.pose.position.x, each.pose.position.y) for each in paths[-1].poses]

    # The camera is ahead of him and to his right, so down the picture is mostly forward.
    tab.until(lambda: stroke((0, 100), (60, 100)) or (paths and 7.5 < places()[0][0] < 9))
    turned = paths[-1].poses[0].pose.orientation
    assert 2 * math.atan2(turned.z, turned.w) == pytest.approx(math.pi / 2 - 0.5, abs=0.15)
    tab.click("Path")
    tab.do(lambda: stroke((0, 50), (0, 100), (60, 100)), lambda: len(places()) == 3)
    with tab.page.expect_download() as download:
        tab.click("Download as a show")
    assert "{path: [[" in download.value.path().read_text()

    def dragged():
        (head := Pose()).position.x, head.position.z = 7.0, 1.5
        publish("people", PoseArray(header=header_at(0, "odom"), poses=[head]))
        stroke((0, -30), (80, -30))
        return moves and moves[-1].point.y > 0.3

    tab.until(dragged)
    assert (moves[0].point.x, moves[0].point.y) == pytest.approx((2, 0), abs=0.02)

    tab.do(lambda: stroke((0, 150), (-60, 150)), lambda: len(places()) == 2 and places()[0][0] > 8)
    robot.next_report()
    publish("goal_state", GoalState(header=paths[-1].header, state="walking"), qos.LATCHED)
    tab.shows("#goal", "On his way")
    wire.up.clear()
    robot.until(lambda: not paths[-1].poses)
    tab.page.close()


def test_he_stops_when_his_driver_leaves_and_the_console_idles_when_all_have(robot, tab):
    assert tab.page.title().endswith("Olaf's console")
    tab.hold_keys("w", newest(robot.twists, STROLL))
    tab.page.close()
    robot.until(newest(robot.twists, STILL))
    topic = robot.node.resolve_topic_name("joint_states")
    robot.until(lambda: robot.node.count_subscribers(topic) == 0)
    robot.change("deactivate", "cleanup", "configure", "activate")
    robot.next_report()
    assert robot.figures["browsers"] == "0" and robot.twists[-1] == STILL
