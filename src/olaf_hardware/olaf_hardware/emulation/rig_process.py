"""A rig in a process of its own, so that its work is not counted as the host's."""

import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self

from olaf_hardware.emulation.rig import Rig, Sent

_LOOK_EVERY = 0.05  # s, for a request from the parent


class RigProcess:
    """Serves `make(*arguments)` until it is closed or its parent dies. Both must pickle."""

    def __init__(self, make: Callable[..., Rig], *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self._line, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, make, arguments), daemon=True)
        self._process.start()
        theirs.close()
        self.ports: dict[str, str] = self._answer()
        self.address: str = self._answer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._line.close()
        self._process.join()

    def inject(self, bus: str, fault: str, id: int | None = None, value: float = 0.0) -> None:
        self.call(Rig.inject, bus, fault, id, value)

    def log(self) -> list[Sent]:
        return self.call(getattr, "log")

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """`function(rig, *arguments)`, over there."""
        self._line.send((function, arguments))
        return self._answer()

    def _answer(self) -> Any:
        answer = self._line.recv()
        if isinstance(answer, Exception):
            raise answer
        return answer


def _serve(line: Connection, make: Callable[..., Rig], arguments: tuple[object, ...]) -> None:
    try:
        rig = make(*arguments)
    except Exception as error:
        line.send(error)
        return
    with rig, suppress(EOFError, ConnectionError, KeyboardInterrupt):
        line.send(rig.ports)
        line.send(rig.address)
        while True:
            rig.run_for(_LOOK_EVERY)
            if line.poll():
                function, arguments = line.recv()
                try:
                    line.send(function(rig, *arguments))
                except Exception as error:
                    line.send(error)
