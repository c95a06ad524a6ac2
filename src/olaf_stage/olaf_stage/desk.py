"""Lists, runs, stops and gives Go to shows, for a node such as the console's."""

import math
import time
from pathlib import Path
from threading import Event, Thread
from typing import Any

from std_srvs.srv import Trigger

from olaf_core.character import Character
from olaf_core.errors import OlafError, unknown_name
from olaf_msgs.msg import ShowState
from olaf_ros import qos
from olaf_ros.client import Client
from olaf_ros.inputs import quiet_node
from olaf_ros.lifecycle import OlafNode
from olaf_stage.live import STATE_TIMEOUT, perform_live
from olaf_stage.loading import list_shows, load_show

LISTING_PERIOD = 1.0  # s between two looks at the folder
TIMEOUT = 15.0  # s for which a show waits for the robot
MOST_NOTES = 20


class ShowDesk:
    """A show that it starts runs on a thread. It also reaches one that `olaf perform` runs.

    Make it while `node` is being configured. `run`, `go` and `stop` return at once, with the
    reason if they are refused.
    """

    def __init__(self, node: OlafNode, character: Character) -> None:
        self._node, self._character = node, character
        self._thread, self._stop = Thread(), Event()
        self._notes: list[str] = []
        self._names: list[str] = []
        self._state: Any = ShowState()
        self._heard = self._listed = -math.inf
        self._clients = {name: node.create_client(Trigger, name) for name in ("go", "stop_show")}
        node.subscribe(ShowState, "show_state", self._on_state, qos.NEWEST)

    def state(self, now: float) -> dict[str, Any]:
        """For a page, at this time of the steady clock."""
        if now - self._listed >= LISTING_PERIOD:
            self._names, self._listed = list(list_shows(self._character)), now
        state = self._current(now)
        return {
            "shows": self._names,
            "playing": state.name,
            "position": round(state.position, 1),
            "length": round(state.length, 1),
            "waiting": state.waiting,
            "notes": self._notes[-MOST_NOTES:],
        }

    def run(self, name: str) -> str:
        """One of the character's shows. What goes wrong from here on is in the state's notes."""
        if running := self._current(time.monotonic()).name:
            return f"'{running}' is running"
        shows, name = list_shows(self._character), name.lower()
        if name not in shows:
            return unknown_name("show", name[:100], shows)
        self._notes, self._stop = [], Event()
        self._thread = Thread(target=self._perform, args=[shows[name]], name=name, daemon=True)
        self._thread.start()
        return ""

    def go(self) -> str:
        if not self._current(time.monotonic()).waiting:
            return "no cue is waiting for Go"
        return self._call("go")

    def stop(self) -> str:
        if self._thread.is_alive():
            self._stop.set()
            return ""
        return (
            self._call("stop_show")
            if self._current(time.monotonic()).name
            else "no show is running"
        )

    def close(self) -> None:
        """End a show that it started."""
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(TIMEOUT)
        for client in self._clients.values():
            self._node.destroy_client(client)

    def _current(self, now: float) -> Any:
        if now - self._heard < STATE_TIMEOUT:
            return self._state
        return ShowState(name=self._thread.name if self._thread.is_alive() else "")  # loading

    def _on_state(self, state: Any) -> None:
        self._state, self._heard = state, time.monotonic()

    def _call(self, name: str) -> str:
        client = self._clients[name]
        if not client.service_is_ready():
            return f"no node offers {name}"
        client.call_async(Trigger.Request())
        return ""

    def _perform(self, path: Path) -> None:
        node = quiet_node(self._node, "show", self._node.context)
        client = Client(node, self._stop, TIMEOUT)
        try:
            show = load_show(self._character, path)
            self._notes += show.warnings
            perform_live(client, show, path.stem.lower(), TIMEOUT, self._notes.append)
        except OlafError as error:
            self._notes.append(str(error))
        except KeyboardInterrupt:  # as the client's waits answer `stop`
            self._notes.append("the operator stopped the show")
        finally:
            client.cancel_all()
            node.destroy_node()
