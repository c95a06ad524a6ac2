"""Requests to play a clip, from the moment they are made to their answer."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

from olaf_animation.engine import Engine
from olaf_animation.triggered import ClipPlayback
from olaf_core.errors import OlafError

MOST_WAITING = 100


class Caller(Protocol):
    @property
    def cancelled(self) -> bool: ...
    def report(self, progress: float) -> None: ...
    def end(self, reason: str = "") -> None: ...


@dataclass(eq=False)
class _Request:
    caller: Caller
    name: str
    looked: Future[None]  # done once the library has seen the files as they were when it was made
    playback: ClipPlayback | None = None


class Requests:
    """Files are read on another thread, since a long clip takes many ticks to parse."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._reader = ThreadPoolExecutor(1)
        self._requests: list[_Request] = []
        self._looking: Future[None] | None = None
        self.problems = list(engine.library.broken.items())  # for the owner to take and report
        self.notices = engine.library.take_notices()  # likewise

    def look(self) -> Future[None]:
        """Have the library refreshed. A refresh that has yet to begin serves all who ask."""
        if self._looking is None or self._looking.running() or self._looking.done():
            self._looking = self._reader.submit(self._refresh)
        return self._looking

    def add(self, caller: Caller, name: str) -> None:
        if self._engine.refusal:
            caller.end(self._engine.refusal)
        elif len(self._requests) >= MOST_WAITING:
            caller.end(f"{MOST_WAITING} requests are waiting already")
        else:
            self._requests.append(_Request(caller, name, self.look()))

    def start(self) -> None:
        """Before the engine's step: start and cancel clips."""
        for request in list(self._requests):
            if request.playback:
                if request.caller.cancelled and not request.playback.done:
                    self._engine.cancel()
            elif request.caller.cancelled:
                self._end(request, "cancelled")
            elif request.looked.done():
                try:
                    request.playback = self._engine.play(request.name)
                except OlafError as error:
                    self._end(request, str(error))

    def answer(self) -> None:
        """After it: tell the callers how their clips are doing."""
        for request in list(self._requests):
            if playback := request.playback:
                request.caller.report(playback.progress)
                if playback.done:
                    self._end(request, playback.reason)

    def end_all(self, reason: str) -> None:
        self._engine.cancel(reason)
        for request in list(self._requests):
            self._end(request, reason)

    def close(self) -> None:
        self._reader.shutdown(wait=False, cancel_futures=True)

    def _refresh(self) -> None:
        self.problems.extend(self._engine.library.refresh().items())
        self.notices.extend(self._engine.library.take_notices())

    def _end(self, request: _Request, reason: str) -> None:
        self._requests.remove(request)
        request.caller.end(reason)
