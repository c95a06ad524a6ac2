"""An MCAP file that is valid after every write, so that any reader opens what a kill leaves."""

import os
from contextlib import suppress
from typing import BinaryIO

from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer, Metadata
from mcap.writer import MCAP0_MAGIC

UNFINISHED = "olaf_unfinished"  # a metadata record that ends a file which was never closed


def _seal() -> bytes:
    """An ending with no index, which would grow with the file and so cost too much to repeat."""
    builder = RecordBuilder()
    for record in (Metadata(UNFINISHED, {}), DataEnd(0), Footer(0, 0, 0)):
        record.write(builder)
    return builder.end() + MCAP0_MAGIC


_SEAL = _seal()


class SealedFile:
    """A stream for MCAP's writer. Nothing reaches the file until `commit`."""

    def __init__(self, file: BinaryIO) -> None:
        self._descriptor = file.fileno()
        self._end = 0  # of the data in the file, where the seal begins
        self._pending = bytearray()

    def write(self, data: bytes) -> None:
        self._pending += data

    def tell(self) -> int:
        return self._end + len(self._pending)

    def flush(self) -> None:
        """The writer calls this between chunks."""

    def commit(self, finished: bool = False) -> None:
        """Write over the last seal, and sync. If that fails, the file is put back as it was."""
        try:
            self._put(bytes(self._pending) + (b"" if finished else _SEAL))
        except OSError:
            with suppress(OSError):  # it needs no new room
                os.ftruncate(self._descriptor, self._end + len(_SEAL))
                self._put(_SEAL)
            raise
        self._end = self.tell()
        self._pending.clear()

    def _put(self, data: bytes) -> None:
        done = 0
        while done < len(data):
            done += os.pwrite(self._descriptor, data[done:], self._end + done)
        os.fdatasync(self._descriptor)  # a robot's usual end is that its battery is pulled
