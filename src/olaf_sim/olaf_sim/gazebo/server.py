"""One Gazebo world, in a process that ends when we let go of it. `stepper.py` is the other end."""

import json
import re
import socket
import subprocess
import tempfile
import weakref
from pathlib import Path
from typing import IO, Any

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_sim.gazebo.installation import Installation

TIMEOUT = 110.0  # s for an answer; a first start from a slow disk takes a good part of it

_STEPPER = Path(__file__).with_name("stepper.py")
_LOG_TAIL = 2000  # bytes


class Server:
    """`layout` has the `links` to watch, torso first, the `joints`, and the `robots`' angles."""

    def __init__(self, gazebo: Installation, world: str, layout: dict[str, Any]) -> None:
        width = 6 + 7 * len(layout["links"]) + 2 * len(layout["joints"])
        self._shape = len(layout["robots"]), width
        self._line, far = socket.socketpair()
        self._line.settimeout(TIMEOUT)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115, since `close` closes it
        # Gazebo needs files only to start, so a kill at any later time leaves none behind.
        with tempfile.TemporaryDirectory(prefix="olaf-gazebo-") as folder:
            world_path, layout_path = Path(folder, "world.sdf"), Path(folder, "layout.json")
            world_path.write_text(world, encoding="utf-8")
            layout_path.write_text(json.dumps(layout | {"world": str(world_path)}))
            with far:
                self.process = subprocess.Popen(
                    [gazebo.python, _STEPPER, layout_path, str(far.fileno())],
                    env=gazebo.environment | {"HOME": folder},  # for its logs and its own settings
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                    pass_fds=[far.fileno()],
                    start_new_session=True,  # Ctrl-C is for us, and we end it in its turn
                )
            self.close = weakref.finalize(self, _end, self.process, self._line, self._log)
            self._exchange(b"", 1)

    def step(self, forces: Array) -> Array:
        answer = self._exchange(forces.astype(float).tobytes(), 8 * self._shape[0] * self._shape[1])
        return np.frombuffer(answer).reshape(self._shape)

    def _exchange(self, message: bytes, size: int) -> bytes:
        answer = b""
        try:
            if message:
                self._line.sendall(message)
            while len(answer) < size:
                if not (part := self._line.recv(size - len(answer))):
                    raise ConnectionResetError
                answer += part
        except TimeoutError:
            raise self._failure(f"gave no answer within {TIMEOUT:g} s") from None
        except ConnectionError:
            raise self._failure(f"ended with status {self.process.wait()}") from None
        return answer

    def _failure(self, what: str) -> OlafError:
        self._log.seek(max(self._log.seek(0, 2) - _LOG_TAIL, 0))
        said = re.sub(r"\x1b\[[\d;]*m", "", self._log.read().decode(errors="replace")).strip()
        self.close()
        return OlafError(f"Gazebo {what}" + (f": {said}" if said else ""))


def _end(process: subprocess.Popen[bytes], line: socket.socket, log: IO[bytes]) -> None:
    process.kill()  # it has nothing to save
    process.wait()
    line.close()
    log.close()
