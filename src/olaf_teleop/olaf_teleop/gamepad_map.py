"""The keys of `gamepad.yaml`. Their defaults are BDX's pad."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from olaf_core.documents import Document, Section, as_written, read_document
from olaf_core.errors import unknown_name
from olaf_teleop.layout import BUTTONS, PAIRS, STICKS

GAMEPAD_FILE = "gamepad.yaml"
UNUSED = "none"


def _control(kind: str, value: Any, valid: tuple[str, ...]) -> str:
    written = "" if value is None else str(value).strip()
    if (name := written.lower()) not in valid:
        raise ValueError(unknown_name(kind, written, valid))
    return name


def _stick(value: Any) -> str:
    if isinstance(value, str) and value.startswith("-"):
        return "-" + _control("stick", value[1:], STICKS)
    return _control("stick", value, (*STICKS, UNUSED))


def _button(value: Any) -> str:
    return _control("button", value, (*BUTTONS, UNUSED))


def _clip(value: Any) -> Any:
    return str(as_written(value)).strip() if isinstance(value, str | int | float) else value


Stick = Annotated[str, BeforeValidator(_stick)]  # a leading minus reverses it
Button = Annotated[str, BeforeValidator(_button)]
Clip = Annotated[str, Field(min_length=1, max_length=100), BeforeValidator(_clip)]


class Walking(Section):
    forward: Stick = "left_y"
    left: Stick = "triggers"
    turn: Stick = "left_x"


class Standing(Section):
    lean: Stick = "left_y"  # one way leans forward, and the other crouches
    twist: Stick = "left_x"
    roll: Stick = "triggers"


class HeadAxes(Section):
    left: Stick = "right_x"
    up: Stick = "right_y"
    roll: Stick = "dpad_x"


class Buttons(Section):
    walk: Button = "rb"
    cancel: Button = "x"
    estop: Button = "back"
    power: Button = "start"
    gait: Button = UNUSED

    @field_validator("estop")
    @classmethod
    def _can_be_stopped(cls, button: str) -> str:
        if button == UNUSED:
            raise ValueError(f"the emergency stop needs a button; valid: {', '.join(BUTTONS)}")
        return button


class GamepadMap(Document):
    dead_zone: Annotated[float, Field(ge=0.01, le=0.5)] = 0.1  # share of a stick's travel
    stroll: Annotated[float, Field(gt=0, le=1)] = 0.5  # share of full speed, with `walk` not held
    walking: Walking = Walking()
    standing: Standing = Standing()
    head: HeadAxes = HeadAxes()
    buttons: Buttons = Buttons()
    clips: dict[str, Clip] = Field(default_factory=dict)  # by button

    @field_validator("clips", mode="before")
    @classmethod
    def _known_buttons(cls, clips: Any) -> Any:
        if not isinstance(clips, dict):
            return {} if clips is None else clips
        return {_control("button", button, BUTTONS): clip for button, clip in clips.items()}

    @model_validator(mode="after")
    def _one_job_each(self) -> Self:
        for mode in ("walking", "standing"):
            jobs = [(f"clips.{button}", button) for button in self.clips]
            for section in (mode, "head", "buttons"):
                jobs += [(f"{section}.{key}", name) for key, name in getattr(self, section)]
            taken: dict[str, str] = {}
            for job, name in jobs:
                for control in controls_of(name):
                    if taken.setdefault(control, job) != job:
                        raise ValueError(f"'{control}' is used by both {taken[control]} and {job}")
        return self


def controls_of(name: str) -> tuple[str, ...]:
    """The axes or buttons behind a name in the map."""
    name = name.removeprefix("-")
    return () if name == UNUSED else PAIRS.get(name, (name,))


def load_gamepad_map(folder: Path) -> GamepadMap:
    """The map in a character's folder, or else the default one, which plays the stock clips."""
    path = folder / GAMEPAD_FILE
    if path.exists():
        return read_document(path, GamepadMap)
    return GamepadMap(format=1, buttons=Buttons(gait="rs"), clips={"a": "yes", "b": "no"})


def describe(layout: GamepadMap) -> str:
    """The map in a few lines, for a terminal."""
    rows = {
        name: [f"{control} {job}" for job, control in getattr(layout, name) if control != UNUSED]
        for name in ("walking", "standing", "head", "buttons")
    }
    rows["clips"] = [f"{button} {clip}" for button, clip in layout.clips.items()]
    lines = [f"pad {name:9} {',  '.join(jobs)}" for name, jobs in rows.items() if jobs]
    return "\n".join(
        [*lines, "tap walk to start or stop, hold it for full speed; hold power to rest"]
    )
