"""A show's music and effects, for the pages to fetch and play."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from aiohttp import web

from olaf_console.web import Handler
from olaf_voice.shelf import Shelf
from olaf_voice.sound import RATE


class TrackFiles:
    def __init__(self) -> None:
        self._shelf = Shelf()

    @property
    def routes(self) -> list[tuple[str, str, Handler]]:
        return [("GET", "/track/{name}", self._samples)]

    def offer(self, audio: Any) -> None:
        """A `TrackAudio` message."""
        if audio.rate == RATE and audio.name.isalnum() and audio.samples:
            self._shelf.keep(audio.name, np.frombuffer(audio.samples, dtype=np.int16))

    def frame(self, tracks: Sequence[Any]) -> dict[str, Any]:
        """For a page: what it can fetch, and these `TrackState` messages."""
        playing = [
            {key: getattr(track, key) for key in ("id", "audio", "position", "gain", "loop")}
            for track in tracks
            if np.isfinite([track.position, track.gain]).all()
        ]
        return {"rate": RATE, "audio": list(self._shelf), "playing": playing}

    async def _samples(self, request: web.Request) -> web.Response:
        if (sound := self._shelf.get(request.match_info["name"])) is None:
            raise web.HTTPNotFound
        return web.Response(body=sound.tobytes(), content_type="application/octet-stream")
