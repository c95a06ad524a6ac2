"""The file of `--record`."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from olaf_core.errors import OlafError
from olaf_recording.bag import Bag
from olaf_recording.sealed import SealedFile
from olaf_recording.topics import Entry, Topic

RESERVE = 50_000_000  # bytes left free for the index, the flight recorder and the system's logs
FLUSH_EVERY = 0.4  # s
_OVERLAP = 5_000_000_000  # ns between two batches; with more, the clock has been set back


def check_new(path: Path) -> None:
    """Refuse a name that cannot take a new recording."""
    if path.suffix != ".mcap":
        raise OlafError(f"{path}: a recording's name must end in .mcap")
    if os.path.lexists(path):
        raise OlafError(f"{path}: it exists, and a recording never overwrites; choose another name")
    if not os.path.isdir(path.parent):  # noqa: PTH112, since Path.is_dir can raise
        raise OlafError(f"{path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise OlafError(f"{path}: cannot write in {path.parent}")
    if shortage := _shortage(path):
        raise OlafError(f"{path}: {shortage}")


def create(path: Path) -> BinaryIO:
    check_new(path)
    try:
        return path.open("xb")
    except OSError as error:
        raise OlafError(f"{path}: cannot create it: {error.strerror}") from None


def _shortage(path: Path) -> str:
    short = shutil.disk_usage(path.parent).free < RESERVE
    return f"the disk has less than {RESERVE / 1e6:g} MB free" if short else ""


class Tape:
    """Once it is open, nothing raises: trouble ends the recording, and `stopped` says why."""

    def __init__(self, path: Path, topics: Iterable[Topic], run: dict[str, str]) -> None:
        self.path, self.stopped = path, ""
        self._file = create(path)
        self._sealed = SealedFile(self._file)
        self._flushed = 0.0
        self._received = 0  # ns, the last log time
        with self._guarded():
            self._bag = Bag(cast(BinaryIO, self._sealed), topics, run)
            self._bag.flush()
            self._sealed.commit()

    def add(self, entries: Iterable[Entry], now: float) -> None:
        """`now` is steady time, in s."""
        if self._file.closed:
            return
        with self._guarded():
            self._bag.add(map(self._in_order, entries))
            if now - self._flushed >= FLUSH_EVERY:
                self._flushed = now
                self._bag.flush()
                self._sealed.commit()
                if shortage := _shortage(self.path):
                    self.stopped = shortage
                    self.close()

    def close(self) -> None:
        if not self._file.closed:
            with self._guarded():
                self._bag.finish()
                self._sealed.commit(finished=True)
                self._file.close()

    def _in_order(self, entry: Entry) -> Entry:
        """Topics are read in turn, so batches overlap. A reader with no index cannot sort them."""
        if 0 < self._received - entry.received < _OVERLAP:
            return entry._replace(received=self._received)
        self._received = entry.received
        return entry

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.stopped = f"{error.strerror}; `olaf recover` indexes what was written"
            with suppress(OSError):
                self._file.close()
