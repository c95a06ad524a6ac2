"""The controls that make him walk."""

import math
from typing import Any

import numpy as np
import viser

from olaf_core import Array

STEP = 0.01  # m/s or rad/s
STROLL = 0.75  # share of the top speed that the Walk button asks for
# Label, hint and the sign to REP 103. A slider pushed to the right sends him to his right.
AXES = (
    ("Forward", "m/s; negative is backward", 1),
    ("Sideways", "m/s, to his right", -1),
    ("Turn", "rad/s, to his right", -1),
)
SIGNS = np.array([sign for *_, sign in AXES])


class Drive:
    """Sliders that hold a velocity until they are moved or released."""

    def __init__(self, gui: viser.GuiApi, ranges: Array) -> None:
        self._ranges = ranges
        self._in_use = False
        self._sliders: list[Any] = []  # mypy cannot see the setter of viser's `value`
        for (label, hint, sign), limits in zip(AXES, ranges, strict=True):
            # Whole steps, so that the slider can rest on zero.
            low, high = sorted(
                math.trunc(round(sign * end / STEP, 6)) / (1 / STEP) for end in limits
            )
            marks = tuple((value, f"{value:g}") for value in sorted({low, 0.0, high}))
            slider = gui.add_slider(label, low, high, STEP, 0.0, marks=marks, hint=hint)
            slider.visible = low < high
            self._sliders.append(slider)
        gui.add_button("Walk", icon=viser.Icon.WALK).on_click(self._walk)

    def release(self) -> None:
        for slider in self._sliders:
            if slider.value != 0:
                slider.value = 0.0

    def command(self) -> Array | None:
        """The velocity to publish now: one zero on release, then nothing, so others can drive."""
        values = np.nan_to_num([float(slider.value) for slider in self._sliders])
        velocity = np.clip(SIGNS * values, *self._ranges.T)
        was_in_use, self._in_use = self._in_use, bool(velocity.any())
        return velocity if self._in_use or was_in_use else None

    async def _walk(self, _: viser.GuiEvent) -> None:
        self.release()
        self._sliders[0].value = round(STROLL * float(self._ranges[0, 1]), 2)
