"""The left panel: gaze, clips and speech."""

from collections.abc import Sequence
from queue import SimpleQueue
from typing import Any, Literal, NamedTuple

import viser

from olaf_console.drive import Gaze
from olaf_console.markup import GREY, block, text

WIDTH = 340  # px


class Cue(NamedTuple):
    kind: Literal["clip", "text", "sound", "cancel clip", "cancel speech"]
    words: str = ""


class Acting:
    """Clicks arrive on the server's thread, and wait in `cues` for the node's."""

    def __init__(
        self,
        gui: viser.GuiApi,
        sounds: Sequence[str],
        picture: bool = True,
        sticks: tuple[bool, ...] = (True, True, True),
    ) -> None:
        self.cues: SimpleQueue[Cue] = SimpleQueue()
        panel = gui.add_panel()
        with panel.add_tab("Perform"):
            with gui.add_folder("Gaze"):
                self.gaze = Gaze(gui, sticks)
            with gui.add_folder("Clips"):
                self._clips: Any = gui.add_button_group("Play", [""], visible=False)
                self._clips.on_click(self._play)
                self._playing = gui.add_html("")
                self._add_button(gui, "Cancel clip", Cue("cancel clip"))
            with gui.add_folder("Speech"):
                with gui.add_form(None) as form:
                    self._line = gui.add_text("Line", "", hint="Enter says it")
                form.on_submit(self._say)
                gui.add_button("Say", icon=viser.Icon.MESSAGE).on_click(self._say)
                if sounds:
                    gui.add_button_group("Sounds", sounds).on_click(self._sound)
                self._add_button(gui, "Hush", Cue("cancel speech"))
            hint = "Turn it off if the page is slow, as it is without a graphics card"
            self._picture = gui.add_checkbox("Picture", picture, hint=hint)
            hint = "For a gamepad or the keyboard, run <code>olaf teleop</code>."
            gui.add_html(block("hint", hint, f"color:{GREY}"))
        panel.dock_left()
        panel.set_width(WIDTH)

    @property
    def picture(self) -> bool:
        """Whether the operator wants him drawn."""
        return bool(self._picture.value)

    def show_clips(self, clips: Sequence[str], playing: str) -> None:
        if clips:
            self._clips.options = tuple(clips)
        self._clips.visible = bool(clips)
        idle = "nothing is playing" if clips else "no clips"
        self._playing.content = block("playing", text(f"playing {playing}" if playing else idle))

    def _add_button(self, gui: viser.GuiApi, label: str, cue: Cue) -> None:
        async def click(_: viser.GuiEvent) -> None:
            self.cues.put(cue)

        gui.add_button(label, color="gray").on_click(click)

    async def _play(self, event: viser.GuiEvent) -> None:
        self.cues.put(Cue("clip", event.target.value))

    async def _sound(self, event: viser.GuiEvent) -> None:
        self.cues.put(Cue("sound", event.target.value))

    async def _say(self, _: viser.GuiEvent) -> None:
        self.cues.put(Cue("text", self._line.value.strip()))
