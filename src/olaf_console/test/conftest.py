"""A console process, a stand-in for the robot on the public interface, and Chromium."""

import io
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, Vector3
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from PIL import Image
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from olaf_msgs.action import PlayAnimation, Say
from olaf_msgs.msg import AnimationState, RobotStatus
from olaf_ros import qos
from olaf_ros.actions import action_server

NAMESPACE = "/second"
TIMEOUT = 120  # s, only ever reached by a failing test
SIZES = {"desktop": (1400, 900), "laptop": (1000, 700), "phone": (390, 720)}
OFFLINE = ("quic", "background-networking", "component-update", "sync")

# Controls with no name, and text with too little contrast by WCAG 2's formula.
UNREADABLE = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
    const c = rgb[i] / 255;
    return sum + weight * (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  }, 0.05);
  const behind = (element) => {
    const colour = parts(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? behind(element.parentElement) : colour;
  };
  return [...document.querySelectorAll("body :not(svg *)")].filter((element) => {
    if (!element.checkVisibility()) return false;
    const name = element.ariaLabel || element.labels?.[0]?.innerText || element.innerText || "";
    if (element.matches("button, input, select, progress") && !/\\w/.test(name)) return true;
    const [a, b] = [parts(getComputedStyle(element).color), behind(element)].map(light);
    const written = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    return written && Math.max(a / b, b / a) < 4.5;
  }).map((element) => element.outerHTML);
}"""


class Robot:
    """Records what the console asks of it. It runs only inside `until`."""

    def __init__(self, context):
        self.node = node = rclpy.create_node("robot", namespace=NAMESPACE, context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(node)
        self.twists, self.gazes, self.pushes, self.calls, self.goals = [], [], [], [], []
        self.reports, self.figures = 0, {}
        node.create_subscription(Twist, "cmd_vel", self._on_twist, 1000)
        node.create_subscription(Vector3, "cmd_gaze", self._on_gaze, 1000)
        node.create_subscription(Vector3, "sim/push", self.pushes.append, 10)
        node.create_subscription(DiagnosticArray, "diagnostics", self._on_report, 10)
        kinds = {"say": Say, "play_animation": PlayAnimation}
        self.servers = [action_server(node, kinds[name], name, self.goals.append) for name in kinds]
        for name in ("stop", "estop", "confirm_pose", "arm", "rest", "reset", "cancel_animation"):
            self.offer(name)
        self._status = node.create_publisher(RobotStatus, "status", qos.LATCHED)
        self.animation = node.create_publisher(AnimationState, "animation_state", qos.LATCHED)
        self.animation.publish(AnimationState(clips=["yes", "nap", "<b>hop"]))
        self._lifecycle = node.create_client(ChangeState, "console/change_state")

    def offer(self, name):
        return self.node.create_service(Trigger, name, lambda _, reply: self._answer(name, reply))

    def status(self, mode, **fields):
        upright = mode in ("standing", "walking")
        self._status.publish(RobotStatus(mode=mode, upright=upright, **fields))

    def until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline
            for wait in (0.05, *[0] * 20):
                self.executor.spin_once(timeout_sec=wait)

    def next_report(self):
        """The console's own once-a-second report shows that it has been running meanwhile."""
        seen = self.reports
        self.until(lambda: self.reports > seen)

    def change(self, *labels):
        self.until(self._lifecycle.service_is_ready)
        for label in labels:
            reply = self._lifecycle.call_async(
                ChangeState.Request(transition=Transition(label=label))
            )
            self.until(reply.done)
            assert reply.result().success

    def _on_twist(self, twist):
        self.twists.append((twist.linear.x, twist.linear.y, twist.angular.z))

    def _on_gaze(self, gaze):
        self.gazes.append((gaze.x, gaze.y, gaze.z))

    def _on_report(self, report):
        if report.status[0].name == "console: node":
            self.figures = {item.key: item.value for item in report.status[0].values}
            self.reports += 1

    def _answer(self, name, reply):
        self.calls.append(name)
        reply.success, reply.message = name != "reset", "<i>as asked</i>"
        return reply


class Tab:
    """A page, and the ways in which a user works it. `until` keeps the robot's side running."""

    def __init__(self, page, until=None):
        self.page, self.until = page, until or self._poll

    def _poll(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline, self.text("body")
            self.page.wait_for_timeout(50)

    def text(self, selector):
        return " ".join(self.page.locator(selector).text_content().split())

    def shows(self, selector, words):
        self.until(lambda: words in self.text(selector))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, name):
        self.button(name).first.click()

    def box(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def enter(self, name, words):
        self.box(name).fill(words)
        self.box(name).press("Enter")

    def middle(self, selector):
        """In one step, since the element may be drawn anew at any time."""
        script = """selector => {
            const element = document.querySelector(selector);
            element.scrollIntoView({block: "end"});
            const {x, y, width, height} = element.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }"""
        return self.page.evaluate(script, selector)

    def resize(self, size):
        self.page.set_viewport_size(dict(zip(("width", "height"), SIZES[size], strict=True)))

    def picture(self):
        """Red, green and blue by row and column, as the user sees them."""
        shot = self.page.screenshot(clip=self.page.locator("#picture").bounding_box())
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int).transpose(2, 0, 1)

    def silhouette(self):
        red, _, blue = self.picture()[:, 1:-1, 1:-1]
        return blue - red < 42  # the sky and the floor are bluer

    def extent(self):
        """His width and height, as shares of the picture's height."""
        him = self.silhouette()
        return him.any(0).sum() / len(him), him.any(1).mean()

    def is_whole(self):
        """Whether he fills much of the picture, and touches none of its edges."""
        him = self.silhouette()
        large = max(him.any(0).sum(), him.any(1).sum()) > 0.6 * min(him.shape)
        return large and not (him[[0, -1]].any() or him[:, [0, -1]].any())

    def unreadable(self):
        return self.page.evaluate(UNREADABLE)

    def do(self, action, effect):
        """A command to the robot. A busy computer can make it late, and the page then says so."""

        def dropped():
            return any(words in self.text("#detail") for words in ("too late", "not sent"))

        def attempt():
            self.until(lambda: self.text("#mode") != "Link lost" and not dropped())
            action()
            again = time.monotonic() + 10
            self.until(lambda: effect() or dropped() or time.monotonic() > again)
            return effect()

        self.until(attempt)

    def hold(self, press, let_go, effect):
        """A stick. If the link lapses on a busy computer, it has to be let go and moved again."""

        def attempt():
            press()
            again = time.monotonic() + 2
            self.until(lambda: effect() or time.monotonic() > again)
            if effect():
                return True
            let_go()
            self.page.wait_for_timeout(300)
            return False

        self.until(attempt)

    def hold_keys(self, keys, effect):
        self.hold(
            lambda: [self.page.keyboard.down(k) for k in keys], lambda: self.lift(keys), effect
        )

    def lift(self, keys):
        for key in keys:
            self.page.keyboard.up(key)


class Wire:
    """A link to a server on this computer, which can stall in either direction and lose nothing."""

    def __init__(self, url):
        self.up, self.down = threading.Event(), threading.Event()
        self.flow()
        self._server, address = socket.create_server(("127.0.0.1", 0)), urlsplit(url)
        self.url = f"http://127.0.0.1:{self._server.getsockname()[1]}{address.path}"
        threading.Thread(target=self._accept, args=[address.port], daemon=True).start()

    def flow(self):
        self.up.set()
        self.down.set()

    def close(self):
        self.flow()
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                near, far = self._server.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in (near, far, self.up), (far, near, self.down):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink, flowing):
        with suppress(OSError), source:
            while data := source.recv(65536):
                flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture(scope="module")
def robot():
    context = rclpy.Context()
    context.init()
    robot = Robot(context)
    start = [sys.executable, "-c", "from olaf_console.node import main; main()"]
    options = ["--ros-args", "-p", "port:=0", "-p", "picture:=false", "-r", f"__ns:={NAMESPACE}"]
    console = subprocess.Popen(start + options)
    try:
        robot.change("configure", "activate")
        robot.next_report()
        yield robot
        console.terminate()
        assert console.wait(TIMEOUT) == 0
    finally:
        console.kill()
        robot.executor.shutdown()
        for server in robot.servers:
            server.destroy()
        robot.node.destroy_node()
        context.shutdown()


@pytest.fixture
def wire(robot):
    wire = Wire(robot.figures["url"])
    yield wire
    wire.close()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the playwright package")
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip(f"needs Chromium on PATH, as one of {', '.join(names)}")
    # The ROS wheels put their own libraries on this path.
    environment = {key: value for key, value in os.environ.items() if key != "LD_LIBRARY_PATH"}
    options = ["--enable-unsafe-swiftshader", *(f"--disable-{name}" for name in OFFLINE)]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, env=environment, args=options)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def open_tab(browser):
    """Opens an address. No page may fail in its script, or ask anything of another server."""
    faults = []

    def opened(url, until=None, size="laptop", **options):
        # With reduced motion the editor starts paused, and draws only when something changes.
        page = browser.new_page(reduced_motion="reduce", **options)
        page.set_default_timeout(TIMEOUT * 1e3)
        home = f"http://{urlsplit(url).netloc}/"
        own = (home, f"blob:{home}", "data:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.on("pageerror", lambda error: faults.append(error.stack))
        tab = Tab(page, until)
        tab.resize(size)
        page.goto(url)
        return tab

    yield opened
    assert faults == []


@pytest.fixture(params=SIZES)
def size(request):
    return request.param
