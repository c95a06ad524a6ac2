"""An MCAP file's records, in order and one chunk at a time, with no need for its index."""

import io
import os
import stat
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Header, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import breakup_chunk
from mcap.writer import MCAP0_MAGIC

from olaf_core.errors import OlafError
from olaf_recording.sealed import UNFINISHED

LARGEST_RECORD = 64_000_000  # bytes, unpacked; the recorder's are at most 1 MB and one message

_PREFIX = struct.Struct("<BQ")  # opcode and length
_SIMPLE = {
    Opcode.HEADER: Header,
    Opcode.SCHEMA: Schema,
    Opcode.CHANNEL: Channel,
    Opcode.METADATA: Metadata,
}


def is_mcap(path: Path) -> bool:
    """By its name, or by its first bytes. A pipe is not opened, which would take from it."""
    try:
        if path.suffix.lower() == ".mcap" or not path.is_file():
            return path.suffix.lower() == ".mcap"
        with path.open("rb") as file:
            return file.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC
    except OSError:
        return False


class Records:
    """With `salvage`, a damaged record is listed in `damaged`; without, it is an error."""

    def __init__(self, path: Path, salvage: bool = False) -> None:
        self.path, self._salvage = path, salvage
        self.complete = False  # known once all are read: the writer closed the file
        self._chunked = False
        self.damaged: list[int] = []  # byte offsets

    def __iter__(self) -> Iterator[McapRecord]:
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):
                raise OlafError(f"{self.path}: not a file; of a bag's folder, give its .mcap file")
            with self.path.open("rb") as file:
                self._check_start(file.read(len(MCAP0_MAGIC)))
                yield from self._read(file, os.fstat(file.fileno()).st_size)
        except FileNotFoundError:
            raise OlafError(f"{self.path}: no such file") from None
        except OSError as error:
            raise OlafError(f"{self.path}: cannot read it: {error.strerror}") from None

    def _check_start(self, start: bytes) -> None:
        if not start:
            raise OlafError(f"{self.path}: the file is empty")
        if start.startswith((b"SQLite", b"#ROSBAG")):
            raise OlafError(f"{self.path}: a bag, but not in MCAP; `rosbags-convert` converts it")
        if start != MCAP0_MAGIC:
            raise OlafError(f"{self.path}: not an MCAP recording")

    def _read(self, file: BinaryIO, size: int) -> Iterator[McapRecord]:
        while (offset := file.tell()) + _PREFIX.size <= size:
            opcode, length = _PREFIX.unpack(file.read(_PREFIX.size))
            # A power cut can leave zeros after the last write.
            if opcode == 0 or offset + _PREFIX.size + length > size:
                if _closed(file, size):
                    self._damage(offset, "a record has no end")
                return
            if opcode == Opcode.DATA_END:
                self.complete = _closed(file, size)
                return
            if opcode not in (*_SIMPLE, Opcode.CHUNK, Opcode.MESSAGE):
                file.seek(length, os.SEEK_CUR)
                continue
            self._check_size(offset, length)
            body = file.read(length)
            try:
                records = self._parse(offset, opcode, body)
            except OlafError:
                raise
            except Exception as error:  # the decompressors' errors share no narrower base
                if file.read(1) in (b"", b"\0") and not _closed(file, size):
                    return  # it was the last, and was being written
                file.seek(offset + _PREFIX.size + length)
                self._damage(offset, str(error) or type(error).__name__)
            else:
                if opcode == Opcode.METADATA and records == [Metadata(UNFINISHED, {})]:
                    return
                yield from records

    def _parse(self, offset: int, opcode: int, body: bytes) -> list[McapRecord]:
        stream = ReadDataStream(io.BytesIO(body))
        self._chunked |= opcode == Opcode.CHUNK
        if opcode == Opcode.MESSAGE:
            if self._chunked:  # it has no checksum, and one wrong bit makes it of a chunk's index
                raise ValueError("a message lies between chunks")
            return [Message.read(stream, len(body))]
        if opcode == Opcode.CHUNK:
            chunk = Chunk.read(stream)
            if chunk.uncompressed_size > LARGEST_RECORD and self._salvage:
                raise ValueError("too large")
            self._check_size(offset, chunk.uncompressed_size)
            return breakup_chunk(chunk, validate_crc=True)
        return [_SIMPLE[Opcode(opcode)].read(stream)]  # type: ignore[attr-defined]

    def _check_size(self, offset: int, size: int) -> None:
        if size > LARGEST_RECORD:
            raise OlafError(
                f"{self.path}: the record at byte {offset} takes {size / 1e6:.0f} MB, "
                f"and the limit is {LARGEST_RECORD / 1e6:g} MB"
            )

    def _damage(self, offset: int, reason: str) -> None:
        if not self._salvage:
            raise OlafError(
                f"{self.path}: damaged at byte {offset} ({reason}); `olaf recover` keeps the rest"
            )
        self.damaged.append(offset)


def _closed(file: BinaryIO, size: int) -> bool:
    file.seek(size - len(MCAP0_MAGIC))
    return file.read() == MCAP0_MAGIC
