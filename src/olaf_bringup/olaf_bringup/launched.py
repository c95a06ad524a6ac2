"""The processes of a `ros2 launch`, as its lifecycle manager sees them.

`ros2 launch` dies with its terminal, and leaves its children running. So it lists itself and them
in a file, a name and a process id a line, and the manager outlives it to end them.
"""

import os
import signal
from contextlib import suppress
from pathlib import Path

LAUNCHER = "ros2-launch"  # no node can have this name

_STATE, _START_TIME = 0, 19  # of the fields after the name in /proc/PID/stat


def list_process(file: Path, name: str, pid: int) -> None:
    with file.open("a") as stream:
        print(name, pid, file=stream)


class Launched:
    """Reads the file, and removes it. With no file, it knows of no process."""

    def __init__(self, file: str) -> None:
        self._processes: dict[str, tuple[int, str]] = {}
        if file:
            for name, pid in map(str.split, Path(file).read_text().splitlines()):
                self._processes[name] = int(pid), _start_time(int(pid))
            Path(file).unlink()

    @property
    def orphaned(self) -> bool:
        return bool(self.death(LAUNCHER))

    def death(self, name: str) -> str:
        """Why not to wait for a node; empty while its process runs."""
        if name not in self._processes:
            return ""
        pid, started = self._processes[name]
        return "" if started and _start_time(pid) == started else "its process has ended"

    def end_orphans(self) -> None:
        """Ask each process to end, if `ros2 launch` is no longer there to do so."""
        for name, (pid, _) in self._processes.items():
            if self.orphaned and not self.death(name) and pid != os.getpid():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)


def _start_time(pid: int) -> str:
    """It tells a process from a later one with the same id. Empty if the process has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ""
    return "" if fields[_STATE] == "Z" else fields[_START_TIME]
