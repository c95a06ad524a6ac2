"""Nodes forked from one interpreter, which pays once for the imports and memory that they share.

That interpreter then exits, and the nodes pass to the process that asked for them. They are its
children as if it had started each, with the same command lines.
"""

import ctypes
import gc
import json
import os
import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

from olaf_bringup.child import run_node

CHILD = [sys.executable, "-m", "olaf_bringup.child"]  # how a command that can be forked begins

# Nothing that starts a thread, which a fork would leave behind: rclpy's tracer has two.
_SHARED = """
    olaf_core.character olaf_core.rotations olaf_core.signals olaf_description numpy.random
    asyncio concurrent.futures.thread multiprocessing
    diagnostic_msgs.msg geometry_msgs.msg lifecycle_msgs.srv nav_msgs.msg rcl_interfaces.srv
    sensor_msgs.msg std_srvs.srv olaf_msgs.msg olaf_msgs.action
"""
_PR_SET_CHILD_SUBREAPER = 36
_ARG_START = 45  # of the fields after the name in /proc/PID/stat; the next is their end


class Forked:
    """A child process, with as much of `Popen`'s interface as it takes to watch and end it."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._status: int | None = None

    def poll(self) -> int | None:
        if self._status is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if ended else None
        return self._status

    def wait(self, timeout: float | None = None) -> int:
        started = time.monotonic()
        while (status := self.poll()) is None:
            if timeout is not None and time.monotonic() - started >= timeout:
                raise subprocess.TimeoutExpired(str(self.pid), timeout)
            time.sleep(0.01)
        return status

    def terminate(self) -> None:
        self._send(signal.SIGTERM)

    def kill(self) -> None:
        self._send(signal.SIGKILL)

    def _send(self, number: int) -> None:
        if self.poll() is None:  # afterwards, the id may be another's
            os.kill(self.pid, number)


Child = Forked | subprocess.Popen[bytes]


def start_all(commands: dict[str, list[str]]) -> dict[str, Child]:
    """A child for each command. What cannot be forked is started in the ordinary way.

    In a session of its own, a node is spared the terminal's Ctrl-C and ends in its turn.
    """
    ours = {name: words for name, words in commands.items() if words[: len(CHILD)] == CHILD}
    forked = dict(zip(ours, _fork(list(ours.values())), strict=False))
    return {
        name: forked.get(name)
        or subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
        for name, command in commands.items()
    }


def _fork(commands: list[list[str]]) -> list[Forked]:
    """As many of them, from the first, as could be forked."""
    prctl = ctypes.CDLL(None).prctl
    if len(commands) < 2 or prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        return []
    reading, writing = os.pipe()
    with os.fdopen(reading) as ids:
        try:
            subprocess.run(
                [sys.executable, "-m", __name__, str(writing), *map(json.dumps, commands)],
                stdin=subprocess.DEVNULL,
                pass_fds=[writing],
                start_new_session=True,
            )
        finally:
            os.close(writing)
            prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
        return [Forked(int(line)) for line in ids]


def _show_as(command: list[str]) -> None:
    """Overwrite the command line that `ps` shows. Ours holds every node's, so there is room."""
    fields = Path("/proc/self/stat").read_text().rpartition(")")[2].split()
    start, end = map(int, fields[_ARG_START : _ARG_START + 2])
    line = b"\0".join(map(os.fsencode, command))
    if start and len(line) < end - start:
        ctypes.memmove(start, line.ljust(end - start, b"\0"), end - start)


def _serve(ids: int, commands: list[list[str]]) -> None:
    gc.disable()
    for module in _SHARED.split():
        import_module(module)
    gc.freeze()  # a collection would write to every object, and so copy the shared pages
    forker = os.getpid()
    for command in commands:
        if pid := os.fork():
            os.write(ids, b"%d\n" % pid)
            continue
        os.close(ids)
        os.setsid()
        while os.getppid() == forker:
            time.sleep(0.005)
        _show_as(command)
        parent, module, *arguments = command[len(CHILD) :]
        return run_node(int(parent), module, arguments)
    os._exit(0)  # at once, since the nodes wait for it


if __name__ == "__main__":
    _serve(int(sys.argv[1]), [json.loads(text) for text in sys.argv[2:]])
