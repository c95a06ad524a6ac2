"""The console's open pages, each at the far end of a WebSocket.

A page is sent frames, each with the console's steady time. Whatever it sends back names the time of
the last frame that its script has seen. The age of that time covers the link in both directions
and the script itself, and needs no agreement between two clocks.
"""

import asyncio
import io
import json
import math
import wave
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import Annotated, Any, Literal

from aiohttp import WSMsgType, web
from pydantic import Field, ValidationError

from olaf_console.web import Handler
from olaf_core.documents import Section

TIMEOUT = 0.5  # s; a command or a heartbeat that answers an older frame is late
MAX_MESSAGE = 50_000  # bytes
KEPT_SOUNDS = 4

Share = Annotated[float, Field(ge=-1, le=1)]
Service = Literal["estop", "stop", "confirm_pose", "arm", "rise", "rest", "reset", "sim/reset"]
Verb = Literal["play", "cancel", "say", "sound", "hush", "push", "gait", "mood"]
FloorVerb = Literal["walk_to", "cancel_walk", "save", "move_visitor"]
ShowVerb = Literal["run_show", "go", "stop_show"]
Metres = Annotated[float, Field(ge=-1e6, le=1e6)]


class Message(Section):
    """A heartbeat with the sticks, and perhaps a command."""

    seen: float  # s, the time in the newest frame
    walk: tuple[Share, Share, Share] = (0, 0, 0)  # forward, left and turn, of the ranges
    gaze: tuple[Share, Share, Share] = (0, 0, 0)  # left, up and roll, of his reach
    command: Service | Verb | FloorVerb | ShowVerb | None = None
    words: str = ""  # a line, or the name of a clip, sound, gait, mood or show
    points: Annotated[tuple[tuple[Metres, Metres], ...], Field(min_length=1, max_length=500)] = (
        (0, 0),
    )  # on the picture's floor
    heading: float | None = None  # rad, at the last of them
    push: tuple[Annotated[float, Field(ge=-4, le=4)], Annotated[float, Field(ge=-4, le=4)]] = (0, 0)

    def is_late(self, now: float) -> bool:
        return not 0 <= now - self.seen <= TIMEOUT


class Page:
    """Made on the server's thread. `show` and the attributes are for the node's."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.last = Message(seen=-1e9)
        self.answer, self.answered = "", -math.inf  # why its last command failed, and when
        self._frame: dict[str, Any] = {}
        self._loop, self._fresh = asyncio.get_running_loop(), asyncio.Event()

    def show(self, frame: dict[str, Any]) -> None:
        self._frame = frame
        self._loop.call_soon_threadsafe(self._fresh.set)

    async def send_frames(self, socket: web.WebSocketResponse) -> None:
        """Only the keys that have changed, and on a slow link only the newest frame."""
        sent: dict[str, Any] = {}
        with suppress(ConnectionError):
            while await self._fresh.wait():
                self._fresh.clear()
                before, sent = sent, self._frame
                changes = {k: v for k, v in sent.items() if k not in before or before[k] != v}
                await socket.send_str(json.dumps(changes, separators=(",", ":")))


class Pages:
    """The handlers run on the server's thread, and leave what they hear in `inbox`."""

    def __init__(self) -> None:
        self.open: tuple[Page, ...] = ()
        self.inbox: SimpleQueue[tuple[Page, Message]] = SimpleQueue()
        self._numbers = count(1)
        self._sounds: dict[str, bytes] = {}

    @property
    def sounds(self) -> list[str]:
        """The names of those that a page can fetch."""
        return list(self._sounds)

    @property
    def routes(self) -> list[tuple[str, str, Handler]]:
        return [("GET", "/voice/{name}", self.sound), ("POST", "/estop", self.estop)]

    def offer_sound(self, name: str, samples: bytes, rate: int) -> None:
        """Serve 16-bit mono samples as a WAV file."""
        with wave.open(file := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 2, rate, 0, "NONE", ""))
            sound.writeframes(samples)
        self._sounds = dict([*self._sounds.items(), (name, file.getvalue())][-KEPT_SOUNDS:])

    async def sound(self, request: web.Request) -> web.Response:
        if data := self._sounds.get(request.match_info["name"]):
            return web.Response(body=data, content_type="audio/wav")
        raise web.HTTPNotFound

    async def estop(self, request: web.Request) -> web.Response:
        """For a page whose socket is not open yet, or is lost."""
        self.inbox.put((Page(str(request.remote)), Message(seen=-1e9, command="estop")))
        return web.Response()

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=20, max_msg_size=MAX_MESSAGE, compress=False)
        await socket.prepare(request)
        device = "phone" if "Mobi" in request.headers.get("User-Agent", "") else "browser"
        page = Page(f"{device} {next(self._numbers)} at {request.remote}")
        sending = asyncio.create_task(page.send_frames(socket))
        self.open += (page,)
        try:
            async for received in socket:
                if received.type == WSMsgType.TEXT:
                    self.inbox.put((page, Message.model_validate_json(received.data)))
        except ValidationError:
            await socket.close(code=1003, message=b"not a message of the console's page")
        finally:
            self.open = tuple(each for each in self.open if each is not page)
            sending.cancel()
        return socket
