"""The right panel: status, driving, heat, and buttons for services and the simulator."""

from collections.abc import Sequence
from queue import SimpleQueue
from typing import Literal

import numpy as np
import viser

from olaf_console.drive import Drive
from olaf_console.markup import AMBER, BLUE, GREEN, GREY, RED, block, text
from olaf_core import Array
from olaf_core.character import Character

WIDTH = 385  # px
Colour = Literal["blue", "gray", "red"]
SERVICES = ("estop", "stop", "confirm_pose", "arm", "rest", "reset", "sim/reset")
POWER = {"Arm": "arm", "Rest": "rest", "Reset": "reset"}
COLOURS = {"arming": AMBER, "standing": GREEN, "walking": BLUE, "resting": AMBER, "fault": RED}
ALARM = "ALARM: take hold of him"
POSE_CHECK = (
    "After each power-up, see that every joint is in the pose in which he was calibrated: "
    "the drives count their turns from there."
)
PUSHES = {"Forward": (1, 0, 0), "Back": (-1, 0, 0), "Left": (0, 1, 0), "Right": (0, -1, 0)}


class Panel:
    """Clicks arrive on the server's thread, and wait in `calls` and `pushes` for the node's."""

    def __init__(self, gui: viser.GuiApi, character: Character) -> None:
        self.calls: SimpleQueue[str] = SimpleQueue()  # from SERVICES
        self.pushes: SimpleQueue[Array] = SimpleQueue()  # m/s, as he faces
        gui.main_panel.dock_right()
        gui.main_panel.set_width(WIDTH)
        self._gui = gui
        # First, so that no text above it can move it from under the pointer.
        self._add_call("Emergency stop", "estop", "Go limp and latch; he will collapse", "red")
        self._status = gui.add_html("")
        self._answer = '<div id="answer"></div>'
        self.drive = Drive(gui, character.commands.velocity)
        self._add_call("Stop", "stop", "Stand still")
        hint = "Arm stands him up. Rest sits him down and powers off. Reset clears a fault"
        gui.add_button_group("Power", list(POWER), hint=hint).on_click(self._power)
        self._pose_check = gui.add_folder("Before arming", visible=False)
        with self._pose_check:
            gui.add_html(block("pose", POSE_CHECK))
            self._add_call("Confirm pose", "confirm_pose", "He is in that pose", "gray")
        self._simulation = gui.add_folder("Simulation", visible=False)
        with self._simulation:
            self._kick = gui.add_slider("Push speed", 0.1, 2.0, 0.1, 0.3, hint="m/s")
            gui.add_button_group("Push", list(PUSHES)).on_click(self._push)
            self._restart = self._add_call(
                "Back to start", "sim/reset", "Stand him at the origin", "gray"
            )
        with gui.add_folder("Temperatures"):
            self._hottest = gui.add_html("")
            with gui.add_folder("All actuators", expand_by_default=False):
                self._temperatures = gui.add_html("")
        self.show_status("", "", False, [])

    def show_status(self, mode: str, reason: str, alarm: bool, notices: Sequence[str]) -> None:
        """An empty mode means that nobody publishes one."""
        title, colour = (ALARM, RED) if alarm else (mode or "no status", COLOURS.get(mode, GREY))
        style = f"font-size:1.3em;font-weight:600;color:{colour}"
        warnings = "".join(f"<div>{text(notice)}</div>" for notice in notices)
        lines = (
            f'<div id="reason">{text(reason)}</div>{self._answer}'
            f'<div id="notices" style="color:{AMBER}">{warnings}</div>'
        )
        # The height is fixed, so that the buttons below stay put when a reason appears.
        below = block("messages", lines, "height:6.2em;overflow-y:auto")
        self._status.content = block("mode", text(title), style) + below

    def show_answer(self, name: str, success: bool, message: str) -> None:
        """The outcome of the last service or action. It appears with the next status."""
        detail = f", {message}" if message else ""
        if message.startswith(("cancelled", "interrupted")):  # which is the operator's own doing
            self._tell(f"{name}: {message}")
        elif success:
            self._tell(f"{name}: done{detail}")
        else:
            self._tell(f"{name}: failed{detail}", RED)

    def show_asked(self, name: str) -> None:
        """Until its outcome, so that the last one's is not taken for it."""
        self._tell(f"{name} …")

    def show_temperatures(self, hottest: str, every: str) -> None:
        self._hottest.content, self._temperatures.content = hottest, every

    def show_simulation(self, present: bool, restarts: bool = True) -> None:
        """Emulated hardware can be pushed, but not put back at the start."""
        self._simulation.visible, self._restart.visible = present, restarts

    def show_pose_check(self, wanted: bool) -> None:
        self._pose_check.visible = wanted

    def _tell(self, words: str, colour: str = GREY) -> None:
        self._answer = f'<div id="answer" style="color:{colour}">{text(words)}</div>'

    def _add_call(
        self, label: str, service: str, hint: str, colour: Colour = "blue"
    ) -> viser.GuiButtonHandle:
        # Coroutines run in the order of the clicks, which viser's thread pool would not keep.
        async def call(_: viser.GuiEvent) -> None:
            self._call(service)

        button = self._gui.add_button(label, hint=hint, color=colour)
        button.on_click(call)
        return button

    def _call(self, service: str) -> None:
        self.drive.release()
        self.calls.put(service)

    async def _power(self, event: viser.GuiEvent) -> None:
        self._call(POWER[event.target.value])

    async def _push(self, event: viser.GuiEvent) -> None:
        speed = np.clip(np.nan_to_num(self._kick.value), self._kick.min, self._kick.max)
        self.pushes.put(speed * np.array(PUSHES[event.target.value]))
