"""A gamepad on this computer, read through SDL into the layout of `joy`."""

import math
import os
from collections.abc import Callable
from typing import Any

from olaf_core.errors import OlafError
from olaf_teleop.layout import AXES, BUTTONS

FULL_TRAVEL = 32767
PAUSE = 1.0  # s after an unplug, so that the robot has let go of one pad before it hears the next
_SETTINGS = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    # Events need a video driver, but there is no window to have the focus.
    "SDL_VIDEODRIVER": "dummy",
    "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": "1",
    "SDL_NO_SIGNAL_HANDLERS": "1",
    # A is the lower button whatever is printed on it, as in the picture of the map.
    "SDL_GAMECONTROLLER_USE_BUTTON_LABELS": "0",
}


class LocalPad:
    """The first gamepad that SDL finds, whenever it is plugged in."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        os.environ.update(_SETTINGS)
        try:
            import pygame
            from pygame._sdl2 import controller

            pygame.display.init()
            pygame.joystick.init()
            controller.init()
        except (ImportError, RuntimeError) as error:
            raise OlafError(f"cannot read gamepads ({error}); that needs pygame-ce") from None
        self._pygame, self._controller, self._tell = pygame, controller, tell
        self._pad: Any = None
        self._lost = -math.inf
        self._devices = -1  # how many there were at the last search

    def read(self, now: float) -> tuple[list[float], list[int]] | None:
        """Axes and buttons, or None while there is no pad. `now` is in seconds."""
        events = self._pygame.event.get()
        if self._pad is None:
            if now - self._lost >= PAUSE:
                self._search()
            return None  # a pad that has just been opened reads as at rest, whatever is held
        if not self._pad.attached():
            self._pad.quit()
            self._pad, self._lost, self._devices = None, now, -1
            self._tell("the gamepad was unplugged")
            return None
        # A press that began and ended since the last reading still counts.
        pressed = {e.button for e in events if e.type == self._pygame.CONTROLLERBUTTONDOWN}
        axes = [min(-self._pad.get_axis(i) / FULL_TRAVEL, 1.0) for i in range(len(AXES))]
        return axes, [int(i in pressed or self._pad.get_button(i)) for i in range(len(BUTTONS))]

    def close(self) -> None:
        if self._pad is not None:
            self._pad.quit()
        self._controller.quit()
        self._pygame.quit()

    def _search(self) -> None:
        devices = self._pygame.joystick.get_count()
        if devices == self._devices:
            return
        self._devices = devices
        for index in filter(self._controller.is_controller, range(devices)):
            try:
                self._pad = self._controller.Controller(index)
            except self._pygame.error as error:
                self._tell(f"cannot open a gamepad: {error}")
            else:
                self._tell(f"using the gamepad '{self._pad.name}'")
                return
        self._tell(
            "found a joystick that SDL cannot use as a gamepad; SDL_GAMECONTROLLERCONFIG maps one"
            if devices
            else "no gamepad yet; plug one in at any time"
        )
