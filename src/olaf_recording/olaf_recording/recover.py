"""`olaf recover`: an indexed copy of a recording that was cut short or damaged."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import tyro
from mcap.records import Channel, Message, Metadata, Schema
from mcap.writer import Writer

from olaf_core.errors import OlafError
from olaf_recording.records import Records
from olaf_recording.tape import create


@dataclass(frozen=True)
class Options:
    """Copy what can be read of a recording into a new file, with the index that others need."""

    file: Annotated[Path, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")]
    """The recording, which is left as it is."""
    output: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """The new file; by default NAME.recovered.mcap, beside the old."""
    json: bool = False
    """Print one JSON object."""


def main(argv: list[str]) -> int:
    config = (tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone)
    options = tyro.cli(Options, args=argv, prog="olaf recover", config=config)
    source = options.file
    report = recover(source, options.output or source.parent / f"{source.stem}.recovered.mcap")
    text = "{output}: {messages} messages over {seconds:.1f} s; damaged records left out: {damaged}"
    print(json.dumps(report) if options.json else text.format(**report))
    return 0


def recover(source: Path, output: Path) -> dict[str, Any]:
    records = Records(source, salvage=True)
    if not any(isinstance(record, Message) for record in records):
        raise OlafError(f"{source}: not one message can be read from it")
    records, file, done = Records(source, salvage=True), create(output), False
    try:
        with file:
            messages, seconds = _copy(records, file)
        done = True
    except OSError as error:
        raise OlafError(f"{output}: cannot write it: {error.strerror}") from None
    finally:
        if not done:
            output.unlink()
    damaged = len(records.damaged)
    return {"output": str(output), "messages": messages, "seconds": seconds, "damaged": damaged}


def _copy(records: Records, file: BinaryIO) -> tuple[int, float]:
    writer = Writer(file)
    writer.start(profile="ros2")
    schemas = {0: 0}  # the new ids, by the old; schema 0 is none
    channels: dict[int, int] = {}
    count, first, last = 0, 0, 0
    for each in records:
        if isinstance(each, Message) and each.channel_id in channels:
            channel = channels[each.channel_id]
            writer.add_message(channel, each.log_time, each.data, each.publish_time, each.sequence)
            count, first, last = count + 1, first if count else each.log_time, each.log_time
        elif isinstance(each, Schema) and each.id not in schemas:
            schemas[each.id] = writer.register_schema(each.name, each.encoding, each.data)
        elif isinstance(each, Channel) and each.id not in channels and each.schema_id in schemas:
            channels[each.id] = writer.register_channel(
                each.topic, each.message_encoding, schemas[each.schema_id], each.metadata
            )
        elif isinstance(each, Metadata):
            writer.add_metadata(each.name, each.metadata)
    if not count:
        raise OlafError(f"{records.path}: the part that names its topics is damaged")
    writer.finish()
    return count, (last - first) / 1e9
