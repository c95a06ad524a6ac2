"""Runs a show on a running robot. Meanwhile it offers `show_state`, `go` and `stop_show`."""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger

from olaf_core import TICK, rotations
from olaf_core.errors import OlafError, unknown_name
from olaf_msgs.msg import AnimationState, AutonomyState, ShowState
from olaf_ros import qos
from olaf_ros.client import Client
from olaf_ros.sensors import read_odometry
from olaf_ros.watch import RobotWatch
from olaf_stage.director import Director, Show
from olaf_stage.live_outputs import LiveOutputs

STATE_PERIOD = 0.1  # s
STATE_TIMEOUT = 1.0  # s without `show_state`, after which no show is running


def perform_live(
    client: Client,
    show: Show,
    name: str,
    timeout: float,
    report: Callable[[str], None],
    ask_go: Callable[[str], bool] = lambda waiting: False,
) -> bool:
    """Whether every cue was played. However this ends, he is told to stand still.

    `report` is told what went wrong. `ask_go` is called in each tick with the title of the cue
    that waits for Go, or an empty one, and returns whether the operator has given it.
    """
    watch = RobotWatch(client, timeout)
    _check_robot(client, show, watch)
    controls = _Controls(client, name, show.length, watch)
    cast, gait = LiveOutputs(client, show), watch.status.gait
    torso = read_odometry(_newest(client, Odometry, "odom", qos.NEWEST))
    if controls.trouble:
        raise OlafError(f"the show cannot start: {controls.trouble}")
    heading = float(rotations.heading(torso.rotation[0]))
    director = Director(show, cast, torso.position[0], heading, attended=True)
    state, zero, now, whole = controls.state, watch.time - show.start, show.start, True
    try:
        while not (director.finished or controls.trouble):
            before, cast.time, now = now, watch.time, watch.time - zero
            if now > 0 and not state.waiting:
                state.position = min(state.position + now - max(before, 0), state.length)
            director.advance(now)
            state.waiting = director.waiting.title if director.waiting else ""
            if ask_go(state.waiting) | controls.take_go():
                director.go()
                state.waiting = ""
            for failure in director.take_failures() + cast.gait_failures(watch.status.gait):
                report(failure)
                whole = False
            client.until(lambda: abs(watch.time - cast.time) > TICK / 2 or controls.trouble)
    finally:
        cast.halt(gait)
    if ending := controls.trouble or director.abandoned:
        report(f"the show stopped at {max(now, 0):.1f} s: {ending}")
    return whole and not ending


class _Controls:
    """What an operator elsewhere sees of the show, and can do to it."""

    def __init__(self, client: Client, name: str, length: float, watch: RobotWatch) -> None:
        self.state = ShowState(name=name, length=float(length))
        self._watch, self._stops = watch, watch.status.stops
        self._go = self._stopped = False
        publisher = client.node.create_publisher(ShowState, "show_state", qos.NEWEST)
        client.node.create_timer(STATE_PERIOD, lambda: publisher.publish(self.state))
        client.node.create_service(Trigger, "go", self._on_go)
        client.node.create_service(Trigger, "stop_show", self._on_stop)

    @property
    def trouble(self) -> str:
        """Why the show cannot go on; empty if it can."""
        stopped = self._stopped or self._watch.status.stops != self._stops
        return self._watch.trouble or ("he was stopped" if stopped else "")

    def take_go(self) -> bool:
        go, self._go = self._go, False
        return go

    def _on_go(self, _: Any, response: Any) -> Any:
        self._go = response.success = bool(self.state.waiting)
        response.message = self.state.waiting or "no cue is waiting for Go"
        return response

    def _on_stop(self, _: Any, response: Any) -> Any:
        self._stopped = response.success = True
        response.message = f"stopping '{self.state.name}'"
        return response


def _check_robot(client: Client, show: Show, watch: RobotWatch) -> None:
    clips = _newest(client, AnimationState, "animation_state", qos.LATCHED).clips
    for cue in show.script.cues:
        if cue.clip and cue.clip.lower() not in clips:
            mistake = unknown_name("clip", cue.clip, clips)
            raise OlafError(f"on the running robot: {mistake}; does --character name its folder?")
    if watch.trouble:
        raise OlafError(f"the show cannot start: {watch.trouble}")
    if client.node.count_publishers("autonomy/state") and (
        mood := _newest(client, AutonomyState, "autonomy/state", qos.LATCHED).mood
    ):
        raise OlafError(f"the show cannot start: he is performing on his own, as '{mood}'")
    others: list[Any] = []
    subscription = client.node.create_subscription(
        ShowState, "show_state", others.append, qos.NEWEST
    )
    # The publisher of a show that was killed stays in discovery for a while, but is silent.
    client.until(lambda: others or not client.node.count_publishers("show_state"), STATE_TIMEOUT)
    client.node.destroy_subscription(subscription)
    if others:
        raise OlafError(f"the show cannot start: '{others[-1].name}' is running")


def _newest(client: Client, kind: type, topic: str, profile: Any) -> Any:
    messages: list[Any] = []
    subscription = client.node.create_subscription(kind, topic, messages.append, profile)
    client.expect(topic, lambda: messages)
    client.node.destroy_subscription(subscription)
    return messages[-1]
