"""The flight recorder: the last 30 s in memory, and on disk after a fault."""

import io
import os
import re
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from olaf_core.deadlines import SECOND
from olaf_core.errors import OlafError
from olaf_core.files import write_atomic
from olaf_msgs.msg import RobotStatus
from olaf_recording.bag import Bag
from olaf_recording.topics import Entry, Topic
from olaf_ros.cdr import Malformed, Reader, stamp_in

WINDOW = 30 * SECOND  # of the robot's time, which a simulation's need not keep up with
MOST_BYTES = 48_000_000  # in memory; Olaf's window takes a third of it
MOST_FILES = 20
SUPERVISOR_SILENCE = SECOND  # with ticks and no permit; a dead supervisor reports no fault

_ENTRY_BYTES = 250  # that Python needs for an entry, besides its data
_NAME = re.compile(r"flight-(\d+)-\d{8}T\d{6}Z\.mcap")


def default_folder() -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    return (state if state.is_absolute() else Path("~/.local/state")) / "olaf" / "flights"


class FlightRecorder:
    def __init__(self, folder: Path, topics: Iterable[Topic], run: dict[str, str]) -> None:
        self.folder, self._run = folder, run
        self._topics = {topic.name: topic for topic in topics}
        self._batches: deque[tuple[int, int, list[Entry]]] = deque()  # end time, bytes, entries
        self._latched: dict[str, Entry] = {}  # the newest of those that have left the window
        self._trimmed = self._in_fault = False
        self._time = 0  # ns, the ticks' time without its jumps
        self._stamp: int | None = None
        self._permitted: int | None = None  # the time of the last permit
        self._read_status = Reader(RobotStatus)
        self.size = 0  # bytes

    def add(self, entries: list[Entry]) -> str:
        """Keep a batch. Returns the reason for a fault that begins in it, or nothing."""
        kept = [entry for entry in entries if entry.topic in self._topics]
        if not kept:
            return ""
        fault, began = "", self._time
        for entry in kept:
            if entry.topic == "permit":
                self._permitted = self._time
            elif entry.topic in ("body/states", "status"):
                with suppress(Malformed):
                    found = self._follow(entry)
                    fault = fault or found
        size = sum(len(entry.data) for entry in kept) + _ENTRY_BYTES * len(kept)
        self._batches.append((self._time, size, kept))
        self.size += size
        # Counted from the batch's start, since a fault may be the first thing in it.
        while len(self._batches) > 1 and (
            self._batches[0][0] < began - WINDOW or self.size > MOST_BYTES
        ):
            self._drop_oldest()
        return fault

    def save(self, fault: str) -> Path:
        """Write the window to a new file, in place of the oldest if there are too many."""
        entries = [entry for _, _, batch in self._batches for entry in batch]
        start = entries[0].received  # or a viewer's time line would begin hours early
        latched = [entry._replace(received=start) for entry in self._latched.values()]
        run = self._run | {"fault": fault, "trimmed": "true" if self._trimmed else ""}
        data = io.BytesIO()
        bag = Bag(data, self._topics.values(), run)
        bag.add(latched + entries)
        bag.finish()
        path = self._make_room()
        write_atomic(path, data.getvalue())
        return path

    def _follow(self, entry: Entry) -> str:
        if entry.topic == "status":
            status, was = self._read_status(entry.data), self._in_fault
            self._in_fault = status.mode == RobotStatus.FAULT
            return (status.reason or "fault") if self._in_fault and not was else ""
        stamp = stamp_in(entry.data)
        if self._stamp is not None:
            self._time += min(max(stamp - self._stamp, 0), SUPERVISOR_SILENCE // 2)
        self._stamp = stamp
        if self._permitted is not None and self._time - self._permitted > SUPERVISOR_SILENCE:
            self._permitted = None
            return "the supervisor is silent"
        return ""

    def _drop_oldest(self) -> None:
        _, size, entries = self._batches.popleft()
        self.size -= size
        self._trimmed = True
        self._latched |= {each.topic: each for each in entries if self._topics[each.topic].latched}

    def _make_room(self) -> Path:
        """Files are numbered, since a robot's clock may well start in the past."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            matches = [_NAME.fullmatch(path.name) for path in self.folder.iterdir()]
            saved = sorted((int(match[1]), match[0]) for match in matches if match)
            for _, name in saved[: 1 - MOST_FILES]:
                (self.folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise OlafError(f"{self.folder}: cannot write there: {error.strerror}") from None
        number = saved[-1][0] + 1 if saved else 1
        moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        return self.folder / f"flight-{number:04}-{moment}.mcap"
