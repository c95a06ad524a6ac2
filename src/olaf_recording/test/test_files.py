"""Writing under trouble, and reading what that leaves."""

import json
import random
import shutil
import struct

import pytest
from mcap.writer import MCAP0_MAGIC, Writer
from rosbags.highlevel import AnyReader

from olaf_core.errors import OlafError
from olaf_recording import recover, tape
from olaf_recording.reader import Recording
from olaf_recording.tape import FLUSH_EVERY, Tape
from olaf_recording.topics import ALWAYS


def states_in(path):
    return list(Recording(path).entries(["body/states"]))


def count_by_rosbags(path):
    with AnyReader([path]) as reader:
        return len(list(reader.messages()))


@pytest.fixture
def chunks(make):
    return [[make.states(second + n / 5) for n in range(5)] for second in range(4)]


def test_a_file_that_is_still_open_holds_all_but_the_last_moment(make, tmp_path):
    open_tape = Tape(tmp_path / "a.mcap", ALWAYS, make.RUN)
    for tick in range(1, 100):
        open_tape.add([make.states(tick / 50)], 1 + tick / 50)
        assert tick - len(states_in(open_tape.path)) <= FLUSH_EVERY * 50
    open_tape.close()
    assert count_by_rosbags(open_tape.path) == 99


def test_batches_that_overlap_in_time_are_read_without_an_index(make, tmp_path):
    open_tape = Tape(tmp_path / "a.mcap", ALWAYS, make.RUN)
    for now, seconds in enumerate([(0.0, 0.25), (0.24, 0.5)], start=1):
        open_tape.add([make.states(second) for second in seconds], now)
    assert count_by_rosbags(open_tape.path) == 4
    open_tape.close()


def test_a_disk_that_is_nearly_full_ends_it_with_an_index(make, tmp_path, monkeypatch):
    open_tape = Tape(tmp_path / "a.mcap", ALWAYS, make.RUN)
    open_tape.add([make.states(0)], 1)
    monkeypatch.setattr(tape, "RESERVE", 2 * shutil.disk_usage(tmp_path).total)
    for now in (2, 3):
        open_tape.add([make.states(now)], now)
    assert "MB free" in open_tape.stopped and count_by_rosbags(open_tape.path) == 2
    with pytest.raises(OlafError, match="MB free"):
        Tape(tmp_path / "b.mcap", ALWAYS, make.RUN)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("old.mcap", "never overwrites"),
        ("link.mcap", "never overwrites"),
        ("a.bag", "must end in .mcap"),
        ("none/a.mcap", "no folder"),
        ("x" * 300 + ".mcap", "too long"),
    ],
)
def test_a_bad_name_is_refused(make, tmp_path, name, message):
    (tmp_path / "old.mcap").write_text("precious")
    (tmp_path / "link.mcap").symlink_to("nowhere")
    with pytest.raises(OlafError, match=message):
        Tape(tmp_path / name, ALWAYS, make.RUN)
    assert (tmp_path / "old.mcap").read_text() == "precious"


def test_a_file_cut_anywhere_gives_its_whole_chunks_or_says_why_not(make, chunks):
    path, counts = make.file(*chunks), set()
    data, entries = path.read_bytes(), states_in(path)
    for size in range(0, len(data), 13):
        path.write_bytes(data[:size])
        try:
            recording = Recording(path)
        except OlafError as error:
            assert "empty" in str(error) or "cut short before its first message" in str(error)
            continue
        found = list(recording.entries(["body/states"]))
        assert found == entries[: len(found)] and "cut short" in recording.warnings[0]
        counts.add(len(found))
    assert counts == {5, 10, 15, 20}


def test_any_damaged_byte_gives_an_error_or_true_messages(make, chunks):
    path, errors = make.file(*chunks), 0
    data, entries, chance = path.read_bytes(), states_in(path), random.Random(0)
    for _ in range(300):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        path.write_bytes(damaged)
        try:
            assert set(states_in(path)) <= set(entries)
        except OlafError:
            errors += 1
    assert errors > 30


def test_recover_leaves_out_a_damaged_chunk_and_overwrites_nothing(make, chunks, capsys):
    path = make.file(*chunks)
    data = bytearray(path.read_bytes())
    data[data.index(b"zstd", data.index(b"zstd") + 1) + 40] ^= 0xFF  # in the second chunk
    path.write_bytes(data)
    with pytest.raises(OlafError, match=r"damaged at byte \d+ .*olaf recover"):
        states_in(path)
    assert recover.main([str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["damaged"] == 1
    copy = path.with_name("run.recovered.mcap")
    assert states_in(copy) == chunks[0] + chunks[2] + chunks[3] and count_by_rosbags(copy) == 15
    assert Recording(copy).run == make.RUN and path.read_bytes() == data
    with pytest.raises(OlafError, match="never overwrites"):
        recover.main([str(path)])


def test_zeros_after_a_power_cut_are_its_end(make, chunks):
    path = make.file(*chunks)
    data = path.read_bytes()
    packed = [n for n in range(len(data)) if data.startswith(b"\x28\xb5\x2f\xfd", n)]  # zstd frames
    path.write_bytes(data[: packed[3] + 20] + bytes(4096))
    assert len(states_in(path)) == 15


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"time,temperature\n", "not an MCAP recording"),
        (b"SQLite format 3\0", "a bag, but not in MCAP"),
        (None, "no such file"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, data, message):
    if data is not None:
        (tmp_path / "a.mcap").write_bytes(data)
    for read in (Recording, lambda path: recover.main([str(path)])):
        with pytest.raises(OlafError, match=message):
            read(tmp_path / "a.mcap")
    with pytest.raises(OlafError, match="not a file"):
        Recording(tmp_path)


def test_a_huge_record_is_not_loaded(tmp_path):
    with (tmp_path / "a.mcap").open("wb") as file:
        file.write(MCAP0_MAGIC + struct.pack("<BQ", 6, 10**9))
        file.truncate(2 * 10**9)  # sparse
    with pytest.raises(OlafError, match="takes 1000 MB, and the limit is 64 MB"):
        Recording(tmp_path / "a.mcap")


@pytest.mark.parametrize(
    ("topic", "message"),
    [("/scan", "no robot's body/states .* it has /scan"), ("/body/states", "holds Other in json")],
)
def test_a_foreign_recording_says_what_it_holds(tmp_path, topic, message):
    writer = Writer(str(tmp_path / "a.mcap"))
    writer.start()
    channel = writer.register_channel(topic, "json", writer.register_schema("Other", "", b""))
    writer.add_message(channel, 0, b"{}", 0)
    writer.finish()
    with pytest.raises(OlafError, match=message):
        states_in(tmp_path / "a.mcap")


def test_a_newer_format_is_refused(make, chunks):
    with pytest.raises(OlafError, match="format 2, and this version reads 1"):
        Recording(make.file(*chunks, run=make.RUN | {"format": "2"}))
