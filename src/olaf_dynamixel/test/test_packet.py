import json
import struct
from pathlib import Path

import pytest
from dynamixel_sdk import PacketHandler
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_dynamixel import packet, table
from olaf_dynamixel.emulation.chain import Chain
from olaf_dynamixel.models import SPEED_STEP, angle
from olaf_dynamixel.packet import BROADCAST, Decoder, Packet, encode, status
from olaf_hardware.emulation.device import Shaft

VECTORS = Path(__file__).parents[4] / "shared/vectors/dynamixel_protocol2.json"
HEADER = b"\xff\xff\xfd\x00"

quick = settings(max_examples=100, derandomize=True, deadline=None)
awkward = st.lists(
    st.sampled_from([HEADER, b"\xff\xff\xfd", b"\xff", b"\xfd", b"\0"]) | st.binary(max_size=4),
    max_size=8,
).map(b"".join)
packets = st.builds(Packet, st.integers(0, 252), st.sampled_from([2, 3, 0x55, 0x83]), awkward)


@pytest.fixture(scope="module")
def vectors():
    if not VECTORS.exists():
        pytest.skip("the maker's example packets are not here")
    return json.loads(VECTORS.read_text())


def ints(layout, *values):
    return struct.pack("<" + layout, *values)


def test_the_crc_has_its_check_value():
    assert packet.crc(b"123456789") == 0xFEE8


def test_every_example_of_the_manual_is_built_from_its_meaning(vectors):
    built = {
        "ping": encode(1, packet.PING),
        "ping_broadcast": encode(BROADCAST, packet.PING),
        "read": packet.read(1, 132, 4),
        "write": packet.write(1, 116, ints("i", 512)),
        "reg_write": encode(1, packet.REG_WRITE, ints("Hi", 104, 200)),
        "action": encode(1, packet.ACTION),
        "factory_reset": encode(1, packet.FACTORY_RESET, b"\1"),
        "reboot": encode(1, packet.REBOOT),
        "clear": encode(1, packet.CLEAR, b'\1DXL"'),
        "backup_store": encode(1, packet.BACKUP, b"\1CTRL"),
        "backup_restore": encode(1, packet.BACKUP, b"\2CTRL"),
        "sync_read": packet.sync_read([1, 2], 132, 4),
        "sync_write": packet.sync_write(116, {1: ints("i", 150), 2: ints("i", 170)}),
        "fast_sync_read": encode(BROADCAST, packet.FAST_SYNC_READ, ints("HH3B", 132, 4, 3, 7, 4)),
        "bulk_read": encode(BROADCAST, packet.BULK_READ, ints("BHH" * 2, 1, 144, 2, 2, 146, 1)),
        "bulk_write": encode(
            BROADCAST, packet.BULK_WRITE, ints("BHHH BHHB", 1, 32, 2, 160, 2, 31, 1, 80)
        ),
        "fast_bulk_read": encode(
            BROADCAST, packet.FAST_BULK_READ, ints("BHH" * 3, 3, 132, 4, 7, 124, 2, 4, 146, 1)
        ),
    }
    examples = {each["name"]: each["instruction_hex"] for each in vectors["manual_examples"]}
    assert {name: frame.hex() for name, frame in built.items()} == examples


def test_the_emulator_answers_every_example_as_the_manual_does(vectors):
    counts = {1: 166, 2: 2079, 3: 166, 4: 1023, 7: 2079}
    shafts = {id: Shaft(angle(count), voltage=11.9) for id, count in counts.items()}
    shafts[2].temperature, shafts[4].temperature = 36, 31
    pair, trio = (
        Chain(1_000_000, {id: ("XM430-W210", shafts[id]) for id in ids})
        for ids in ((1, 2), (3, 4, 7))
    )
    trio.servos[2].table.memory[124:126] = ints("H", 421)
    for second, example in enumerate(vectors["manual_examples"]):
        for servo in pair.servos:  # as they were before the factory reset
            servo.table[table.FIRMWARE], servo.table[table.BAUD] = 38, 3
        chain = trio if example["name"].startswith("fast") else pair
        replies = chain.receive(bytes.fromhex(example["instruction_hex"]), second * 10**9)
        assert [frame.hex() for _, frame in replies] == example["status_hex"], example["name"]
        for frame in example["status_hex"]:
            assert len(Decoder().feed(bytes.fromhex(frame))) == 1
        if "erratum" in example:
            misprint = example["erratum"]["printed_instruction_hex"]
            assert Decoder().feed(bytes.fromhex(misprint)) == []
        if example["name"] == "sync_write":
            assert [servo.table[116] for servo in pair.servos] == [150, 170]
    assert pair.servos[0].table[32] == 160


def test_every_derived_vector_is_built_and_read_back(vectors):
    state, other = ints("hii", -1, -3, 2048), ints("hii", 5, 6, 1000)
    meant = {
        "status_stuffed": Packet(1, 0x55, b"\0" + state),
        "status_stuffed_then_fd": Packet(1, 0x55, b"\0\xff\xff\xfd\xfd"),
        "status_sdk_loses_a_byte": Packet(1, 0x55, b"\0\xff\xff\xfd\xff\xfd\xfd"),
        "write_negative": Packet(1, 3, ints("Hi", 116, -500)),
        "write_stuffed": Packet(1, 3, ints("Hi", 116, -131073)),
        "status_alert": Packet(1, 0x55, ints("Bi", packet.ALERT, 2048)),
        "status_access_error": Packet(1, 0x55, ints("B", packet.NO_ACCESS)),
    }
    frames = {each["name"]: bytes.fromhex(each["hex"]) for each in vectors["derived"]}
    fast = frames.pop("fast_sync_not_stuffed")
    assert {name: encode(*each) for name, each in meant.items()} == frames
    assert Decoder().feed(b"".join(frames.values())) == list(meant.values())
    assert packet.fast_status([(1, 0, state), (2, packet.ALERT, other), (3, 0, other)]) == fast
    assert Decoder().feed(fast)[0].parameters[2:12] == state


def test_a_fast_reply_keeps_bytes_that_look_stuffed_or_like_a_header():
    data = b"\xff\xff\xfd\xfd" + HEADER
    decoder = Decoder()
    found = [p for byte in packet.fast_status([(1, 0, data)]) for p in decoder.feed(bytes([byte]))]
    assert found == [Packet(BROADCAST, 0x55, b"\0\1" + data)]


@quick
@given(st.lists(st.tuples(awkward, packets, st.integers(0, 9)), max_size=4), st.integers(1, 40))
def test_packets_survive_noise_stumps_headers_within_and_any_split(parts, size):
    stream = b"".join(noise + encode(*p)[:stump] + encode(*p) for noise, p, stump in parts)
    decoder = Decoder()
    found = [p for at in range(0, len(stream), size) for p in decoder.feed(stream[at : at + size])]
    assert found == [p for _, p, _ in parts]


@quick
@given(packets, st.integers(0, 999), st.integers(1, 255))
def test_a_damaged_packet_is_dropped_and_the_next_is_not(sent, at, flip):
    frame = bytearray(encode(*sent))
    assert frame.count(HEADER, 0, -2) == 1
    frame[at % len(frame)] ^= flip
    assert Decoder().feed(bytes(frame) + status(9)) == [Packet(9, 0x55, b"\0")]


@quick
@given(st.binary(max_size=64))
def test_the_crc_is_the_maker_s(data):
    assert packet.crc(data) == PacketHandler(2.0).updateCRC(0, list(data), len(data))


@quick
@given(
    st.sampled_from([1, BROADCAST]),
    st.sampled_from([1, 2, 3, 4, 5, 6, 7, 8, 0x10, 0x20, 0x82, 0x83, 0x8A, 0x92, 0x93, 0x9A]),
    st.lists(st.sampled_from([0, 0, 1, 2, 4, 7, 8, 64, 116, 255]), max_size=12).map(bytes),
)
def test_the_emulator_answers_any_instruction_with_good_packets_or_none(id, instruction, data):
    chain = Chain(1_000_000, {1: ("XH540-V150", Shaft(velocity=SPEED_STEP))})
    for _, frame in chain.receive(encode(id, instruction, data), 0):
        assert [each.instruction for each in Decoder().feed(frame)] == [0x55]
