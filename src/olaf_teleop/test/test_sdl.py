"""The reader against SDL's own virtual gamepad."""

import ctypes
from contextlib import closing
from pathlib import Path

import pytest

from olaf_teleop.sdl import LocalPad

GAMEPAD = 1  # an SDL_JoystickType
RELEASED = -32768  # of a joystick's trigger axis


class VirtualPad:
    def __init__(self, kind=GAMEPAD):
        # The copy that pygame has loaded, and not one that the system may have.
        mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
        self._sdl = sdl = ctypes.CDLL(next(path for path in mapped if "/libSDL2-2" in path))
        sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
        self._index = sdl.SDL_JoystickAttachVirtual(kind, 6, 15, 0)
        self._joystick = ctypes.c_void_p(sdl.SDL_JoystickOpen(self._index))
        self.axes({4: RELEASED, 5: RELEASED})

    def axes(self, values):
        for axis, value in values.items():
            self._sdl.SDL_JoystickSetVirtualAxis(self._joystick, axis, ctypes.c_int16(value))

    def button(self, button, down):
        self._sdl.SDL_JoystickSetVirtualButton(self._joystick, button, down)
        self._sdl.SDL_JoystickUpdate()

    def unplug(self):
        self._sdl.SDL_JoystickDetachVirtual(self._index)


@pytest.fixture
def told():
    return []


@pytest.fixture
def reader(told):
    with closing(LocalPad(told.append)) as reader:
        reader.read(0.0)
        if told != ["no gamepad yet; plug one in at any time"]:
            pytest.skip("a real joystick is plugged in")
        yield reader


def test_a_pad_reads_in_the_layout_of_joy(reader):
    pad = VirtualPad()
    reader.read(0.0)
    assert reader.read(0.0) == ([0.0] * 6, [0] * 15)
    pad.axes({0: -32768, 1: -32767, 2: 32767, 3: 16384, 4: 32767})  # SDL: right and down
    pad.button(10, 1)
    axes, buttons = reader.read(0.0)
    assert axes == pytest.approx([1, 1, -1, -0.5, -1, 0], abs=1e-3)
    assert buttons == [0] * 10 + [1] + [0] * 4


def test_a_press_between_two_readings_is_not_lost(reader):
    pad = VirtualPad()
    reader.read(0.0)
    pad.button(4, 1)
    pad.button(4, 0)
    assert [reader.read(0.0)[1][4] for _ in range(2)] == [1, 0]


def test_an_unplug_is_a_silence_and_the_next_pad_starts_as_it_is_held(reader, told):
    pad = VirtualPad()
    reader.read(0.0)
    pad.unplug()
    assert reader.read(1.0) is None and told[-1] == "the gamepad was unplugged"
    VirtualPad().axes({1: -32767})
    assert [reader.read(now) for now in (1.1, 1.9, 2.0)] == [None] * 3
    assert reader.read(2.02)[0][1] == 1 and told[-1].startswith("using the gamepad")


def test_a_joystick_that_is_no_gamepad_is_explained_once(reader, told):
    VirtualPad(kind=2)  # a steering wheel
    assert reader.read(0.0) is None and reader.read(1.0) is None
    assert len(told) == 2 and "SDL_GAMECONTROLLERCONFIG" in told[1]
