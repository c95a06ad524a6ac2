"""The sliders that make him walk and look about."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import viser

from olaf_core import Array

STEP = 0.01  # m/s, rad/s or share of his reach
STROLL = 0.75  # share of the top speed that the Walk button asks for

# Label, hint and the sign to REP 103. A slider pushed to the right sends him to his right.
Axes = tuple[tuple[str, str, int], ...]
DRIVE: Axes = (
    ("Forward", "m/s; negative is backward", 1),
    ("Sideways", "m/s, to his right", -1),
    ("Turn", "rad/s, to his right", -1),
)
GAZE: Axes = (
    ("Look right", "Share of his reach; negative is left", -1),
    ("Look up", "Share of his reach; negative is down", 1),
    ("Tilt head", "Share of his reach, to his right", 1),
)


class Sliders:
    """They hold a command until they are moved or released, or their browser goes."""

    def __init__(self, gui: viser.GuiApi, axes: Axes, ranges: Array) -> None:
        self._ranges = ranges
        self._signs = np.array([sign for *_, sign in axes])
        self._in_use = False
        self._browser: int | None = None  # the last to move one
        self._sliders: list[Any] = []  # mypy cannot see the setter of viser's `value`
        for (label, hint, sign), limits in zip(axes, ranges, strict=True):
            # Whole steps, so that the slider can rest on zero.
            low, high = sorted(
                math.trunc(round(sign * end / STEP, 6)) / (1 / STEP) for end in limits
            )
            marks = tuple((value, f"{value:g}") for value in sorted({low, 0.0, high}))
            end = high if low < high else STEP  # or viser would give a hidden one a step of zero
            slider = gui.add_slider(label, low, end, STEP, 0.0, marks=marks, hint=hint)
            slider.visible = low < high
            slider.on_update(self._moved)
            self._sliders.append(slider)

    @property
    def moved(self) -> bool:
        """Since the last command, which was none."""
        return self._browser is not None and not self._in_use and any(self._values())

    def release(self) -> None:
        self._browser = None
        for slider in self._sliders:
            if slider.value != 0:
                slider.value = 0.0

    def command(self, answers: Callable[[int], bool]) -> Array | None:
        """What to publish now: one zero on release, then nothing, so that others can drive."""
        browser = self._browser
        if browser is not None and not answers(browser):
            self.release()
        command = np.clip(self._signs * self._values(), *self._ranges.T) * (browser is not None)
        was_in_use, self._in_use = self._in_use, bool(command.any())
        return command if self._in_use or was_in_use else None

    def _values(self) -> Array:
        return np.nan_to_num([float(slider.value) for slider in self._sliders])

    async def _moved(self, event: viser.GuiEvent) -> None:
        if event.client_id is not None:  # which it is when this class moves one
            self._browser = event.client_id


class Drive(Sliders):
    def __init__(self, gui: viser.GuiApi, ranges: Array) -> None:
        super().__init__(gui, DRIVE, ranges)
        gui.add_button("Walk", icon=viser.Icon.WALK).on_click(self._walk)

    async def _walk(self, event: viser.GuiEvent) -> None:
        self.release()
        self._sliders[0].value = round(STROLL * float(self._ranges[0, 1]), 2)
        await self._moved(event)


class Gaze(Sliders):
    def __init__(self, gui: viser.GuiApi, sticks: tuple[bool, ...] = (True, True, True)) -> None:
        """`sticks` says which of the sliders he can follow."""
        super().__init__(gui, GAZE, np.outer(sticks, [-1.0, 1.0]))
        gui.add_button("Look ahead", icon=viser.Icon.EYE).on_click(self._look_ahead)

    async def _look_ahead(self, _: viser.GuiEvent) -> None:
        self.release()
