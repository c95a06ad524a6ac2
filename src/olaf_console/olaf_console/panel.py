"""The control panel: status, driving, and buttons for services and the simulator."""

from html import escape
from queue import SimpleQueue
from typing import Literal

import numpy as np
import viser

from olaf_console.drive import Drive
from olaf_core import Array
from olaf_core.character import Character

Colour = Literal["blue", "gray", "red"]
SERVICES = ("estop", "stop", "rest", "reset", "sim/reset")
DRIVABLE = ("standing", "walking")
COLOURS = {"standing": "#2b8a3e", "walking": "#1971c2", "fault": "#c92a2a"}
LONGEST_TEXT = 400  # characters
PUSHES = {"Forward": (1, 0, 0), "Back": (-1, 0, 0), "Left": (0, 1, 0), "Right": (0, -1, 0)}


class Panel:
    """Clicks arrive on the server's thread, and wait in `calls` and `pushes` for the node's."""

    def __init__(self, gui: viser.GuiApi, character: Character) -> None:
        self.calls: SimpleQueue[str] = SimpleQueue()  # from SERVICES
        self.pushes: SimpleQueue[Array] = SimpleQueue()  # m/s, as he faces
        gui.main_panel.dock_right()
        self._gui = gui
        self._mode = ""
        # First, so that no text above it can move it from under the pointer.
        self._add_call("Emergency stop", "estop", "Go limp and latch; he will collapse", "red")
        self._status = gui.add_html("")
        self.drive = Drive(gui, character.commands.velocity)
        self._add_call("Stop", "stop", "Stand still")
        self._add_call("Sit down", "rest", "Sit down and power off")
        self._add_call("Reset", "reset", "Clear a fault; the motors stay off", "gray")
        self._simulation = gui.add_folder("Simulation", visible=False)
        with self._simulation:
            self._kick = gui.add_slider("Push speed", 0.1, 2.0, 0.1, 0.3, hint="m/s")
            gui.add_button_group("Push", list(PUSHES)).on_click(self._push)
            self._add_call("Back to start", "sim/reset", "Stand him at the origin", "gray")
        self._answer = gui.add_html("")
        self.show_status("", "")

    def show_status(self, mode: str, reason: str) -> None:
        """An empty mode means that nobody publishes one."""
        self._mode = mode
        style = f"font-size:1.3em;font-weight:600;color:{COLOURS.get(mode, '#495057')}"
        # Room is kept for the reason, so that the buttons below stay put when one appears.
        below = _text("reason", reason, "min-height:1.6em")
        self._status.content = _text("mode", mode or "no status", style) + below

    def show_answer(self, service: str, success: bool, message: str) -> None:
        text = f"{service}: {'done' if success else 'failed'}{f', {message}' if message else ''}"
        self._answer.content = _text("answer", text, "" if success else f"color:{COLOURS['fault']}")

    def show_simulation(self, present: bool) -> None:
        if self._simulation.visible != present:
            self._simulation.visible = present

    def velocity(self, attended: bool) -> Array | None:
        """What to publish on `cmd_vel` now, if anything."""
        # A slider left up would have him walk off unwatched, or the moment he is back on his feet.
        if not attended or self._mode not in DRIVABLE:
            self.drive.release()
        return self.drive.command()

    def _add_call(self, label: str, service: str, hint: str, colour: Colour = "blue") -> None:
        # Coroutines run in the order of the clicks, which viser's thread pool would not keep.
        async def call(_: viser.GuiEvent) -> None:
            self.drive.release()
            self.calls.put(service)

        self._gui.add_button(label, hint=hint, color=colour).on_click(call)

    async def _push(self, event: viser.GuiEvent) -> None:
        speed = np.clip(np.nan_to_num(self._kick.value), self._kick.min, self._kick.max)
        self.pushes.put(speed * np.array(PUSHES[event.target.value]))


def _text(name: str, text: str, style: str = "") -> str:
    style = f"margin:0 0.75rem 0.4rem;overflow-wrap:anywhere;font-size:0.85em;{style}"
    return f'<div id="{name}" role="status" style="{style}">{escape(text[:LONGEST_TEXT])}</div>'
