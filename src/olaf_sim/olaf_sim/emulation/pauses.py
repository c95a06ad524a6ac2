"""Injected pauses: the motors and the physics go on while a node, or the computer, does not."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from olaf_core.deadlines import SECOND
from olaf_core.errors import OlafError, unknown_name
from olaf_hardware.emulation.rig import Rig

COMPUTER = "computer"
LONGEST = 10.0  # s

_NAME_LENGTH = 15  # characters that Linux keeps of a process's name


class Pauses:
    """The computer is paused by waking no driver, bus process or guardian, so that no tick starts.

    A node is paused by stopping its process. Lengths are in emulated time.
    """

    def __init__(self, rig: Rig, namespace: str) -> None:
        self._rig, self._namespace = rig, namespace
        self._stopped: dict[int, int] = {}  # by process id, the ns at which it is to go on

    def begin(self, target: str, seconds: float) -> None:
        """Pause `COMPUTER`, or the node of that name."""
        if not 0 < seconds <= LONGEST:
            raise OlafError(f"'pause' takes seconds above 0 and up to {LONGEST:g}, found {seconds}")
        if target == COMPUTER:
            self._rig.pause(seconds)
            return
        if target[:_NAME_LENGTH] not in (nodes := self._nodes()):
            raise OlafError(unknown_name("target of a pause", target, [COMPUTER, *sorted(nodes)]))
        pid, end = nodes[target[:_NAME_LENGTH]], self._rig.now() + round(seconds * SECOND)
        self._rig.pause(seconds, pid)
        os.kill(pid, signal.SIGSTOP)
        self._stopped[pid] = max(end, self._stopped.get(pid, 0))

    def resume(self, now: float = float("inf")) -> None:
        """Continue the nodes whose pauses are over at `now`, in ns; by default, all of them."""
        for pid in [pid for pid, end in self._stopped.items() if end <= now]:
            del self._stopped[pid]
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)

    def _nodes(self) -> dict[str, int]:
        """The process ids of this robot's other nodes, which are children of our own parent.

        A node that was forked as we were has our command line, and its name as its process's.
        One that a launch file started has its name and namespace on its command line.
        """
        nodes, ours = {}, Path("/proc/self/cmdline").read_bytes()
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):  # it has ended meanwhile
                head, _, fields = os.fsdecode((folder / "stat").read_bytes()).rpartition(")")
                if int(fields.split()[1]) != os.getppid() or int(folder.name) == os.getpid():
                    continue
                command = (folder / "cmdline").read_bytes()
                words = os.fsdecode(command).split("\0")
                remaps = dict(word.split(":=", 1) for word in words if ":=" in word)
                if command == ours:
                    nodes[head.partition("(")[2]] = int(folder.name)
                elif "__node" in remaps and remaps.get("__ns", "/") == self._namespace:
                    nodes[remaps["__node"][:_NAME_LENGTH]] = int(folder.name)
        return nodes
