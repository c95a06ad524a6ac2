"""An `olaf sim` of the benchmark's own, and an operator who disturbs it as little as can be."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from geometry_msgs.msg import Twist
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from sensor_msgs.msg import Joy

from olaf_core import TICK
from olaf_core.errors import OlafError
from olaf_eval.bench import relay
from olaf_eval.bench.child import CHILD
from olaf_eval.bench.flood import RATE, flood
from olaf_eval.bench.timings import NEEDED, STATES, TARGETS, Timings
from olaf_eval.bench.usage import Usage, family, usage
from olaf_msgs.msg import ActuatorStates, AutonomyState, JointTargets, Permit, RobotStatus
from olaf_ros import qos
from olaf_ros.cdr import Reader
from olaf_ros.client import Client, RobotOptions, connect
from olaf_ros.inputs import never
from olaf_ros.internals import take
from olaf_ros.stamps import SECOND, stamp_of

TIMEOUT = 180.0  # s with no tick; a first start on a small computer is slow
_LOOK_EVERY = 0.107  # s; not a multiple of the tick, so that no one part of it is disturbed
_DEPTH = 1000
_KINDS = {TARGETS: JointTargets, "show/targets": JointTargets, "permit": Permit}
# Four seconds each, as forward speed and turn: he stands for a third of the time.
_ROUTE = ((0.2, 0.0), (0.1, 0.4), (0.0, 0.0))


class Session:
    """Its node is never spun. DDS notes when each message comes, and they are read in batches."""

    def __init__(self, client: Client, robot: subprocess.Popen[bytes], timed: bool) -> None:
        self.timings, self.probes = Timings(), Timings()  # of the ticks, and of the relay alone
        self.stamp = 0  # ns, of the newest tick
        self.statuses: list[RobotStatus] = []
        self.autonomy: list[AutonomyState] = []  # empty without an autonomy node
        self.processes: dict[str, int] = {}
        self._client, self._robot, self._timed = client, robot, timed
        self._heard, self._stood = time.monotonic(), 0.0
        topics = (STATES, relay.TOPIC, relay.ALONE_OUT, *NEEDED) if timed else (STATES,)
        self._topics = {t: self._listen(_KINDS.get(t, ActuatorStates), t) for t in topics}
        latched = partial(self._listen, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._status = latched(RobotStatus, "status")
        self._autonomy = latched(AutonomyState, "autonomy/state")
        self._cmd_vel = client.node.create_publisher(Twist, "cmd_vel", qos.NEWEST)
        self._joy = client.node.create_publisher(Joy, "joy", qos.SENSOR)
        self._probe = client.node.create_publisher(ActuatorStates, relay.ALONE_IN, qos.STREAM)
        self._state = b""  # the newest

    def await_standing(self) -> float:
        """Returns the system time at which he first stood, in s."""
        while not (self.stamp and self._stood):
            self.pause()
        self.processes = family(self._robot.pid)
        return self._stood

    def usage(self) -> dict[str, Usage]:
        try:
            return {name: usage(pid) for name, pid in self.processes.items()}
        except (OSError, KeyError):
            raise OlafError("a node died during the benchmark; the log above names it") from None

    def walk_about(self, seconds: float) -> None:
        """Walk, turn and stand, for so many simulated seconds. Or let autonomy drive, if on."""
        end, twist = self.stamp + seconds * SECOND, Twist()
        while self.stamp < end:
            twist.linear.x, twist.angular.z = _ROUTE[self.stamp // (4 * SECOND) % len(_ROUTE)]
            if not self.autonomy:
                self._cmd_vel.publish(twist)
            self.pause()

    def flood(self, seconds: float) -> float:
        """The same under a flood. Returns the rate that it reached on each topic, in Hz."""
        end, started = self.stamp + seconds * SECOND, time.monotonic()
        for sent, (joy, twist) in enumerate(flood()):
            time.sleep(max(started + sent / RATE - time.monotonic(), 0))
            if self.stamp >= end:
                break
            self._joy.publish(joy)
            self._cmd_vel.publish(twist)
            if sent % 100 == 0:
                self._read()
        return sent / (time.monotonic() - started)

    def pause(self) -> None:
        time.sleep(_LOOK_EVERY)
        if self._timed and self._state:
            sent = time.time_ns()
            self._probe.publish(self._state)
            self.probes.add(STATES, self.stamp, sent, sent)
            time.sleep(TICK / 4)  # for the relay to have the computer to itself
        self._read()

    def _listen(
        self, kind: type, topic: str, durability: DurabilityPolicy = DurabilityPolicy.VOLATILE
    ) -> tuple[Subscription, Reader]:
        profile = QoSProfile(depth=_DEPTH, durability=durability)
        subscription = self._client.node.create_subscription(kind, topic, never, profile, raw=True)
        return subscription, Reader(kind)

    def _read(self) -> None:
        if self._client.stop.is_set():
            raise KeyboardInterrupt
        for topic, (subscription, read) in self._topics.items():
            for data, info in take(subscription):
                stamp, sent = stamp_of(read(data).header), info["source_timestamp"]
                if topic == STATES:
                    self.stamp, self._state, self._heard = stamp, data, time.monotonic()
                if self._timed:  # Cyclone DDS notes no time of arrival
                    timings = self.probes if topic == relay.ALONE_OUT else self.timings
                    timings.add(topic, stamp, sent, info["received_timestamp"] or sent)
        subscription, read = self._autonomy
        self.autonomy += [read(data) for data, _ in take(subscription)]
        subscription, read = self._status
        for data, info in take(subscription):
            self.statuses.append(read(data))
            if self.statuses[-1].upright and not self._stood:
                self._stood = info["source_timestamp"] / SECOND
        if self._robot.poll() is not None or time.monotonic() - self._heard > TIMEOUT:
            raise OlafError("the simulation stopped during the benchmark; the log above says why")


@contextmanager
def simulation(
    character: Path, timed: bool, more: Sequence[str] = ()
) -> Iterator[tuple[Session, float]]:
    """A robot that stands, and the seconds that he took to start.

    A timed one runs in real time, with the relay beside it. The other runs in lockstep.
    `more` are further options of `olaf sim`.
    """
    namespace = f"/bench_{os.getpid()}"
    with ExitStack() as stack:
        client = stack.enter_context(connect(RobotOptions(namespace=namespace), "bench"))

        def start(module: str, *arguments: str) -> subprocess.Popen[bytes]:
            process = subprocess.Popen(
                [*CHILD, str(os.getpid()), module, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=sys.__stderr__,
                start_new_session=True,  # as the nodes are, since Linux shares CPU by session
            )
            stack.callback(process.wait)
            stack.callback(process.send_signal, signal.SIGTERM)
            return process

        if timed:  # first, so that its start is not in the robot's start-up time
            start(relay.__name__, "--ros-args", "-r", f"__ns:={namespace}")
            if not client.until(partial(client.node.count_publishers, relay.TOPIC), TIMEOUT):
                raise OlafError("the relay did not start; the log above says why")
        options = ["--headless", "--namespace", namespace, "--character", str(character), *more]
        started = time.time()
        robot = start("olaf_cli.main", "sim", *options, *([] if timed else ["--lockstep"]))
        session = Session(client, robot, timed)
        yield session, session.await_standing() - started
