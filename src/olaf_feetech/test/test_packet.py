"""The codec, against the examples in Feetech's protocol manual."""

from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_feetech import packet, table

hexed = bytes.fromhex


def test_the_manual_s_requests():
    assert packet.encode(1, packet.PING) == hexed("FFFF010201FB")
    assert packet.read(1, table.PRESENT, 2) == hexed("FFFF0104023802BE")
    assert packet.sync_read((1, 2), table.PRESENT, 8) == hexed("FFFFFE06823808010236")
    row = "00080000E803"
    assert packet.sync_write(table.GOAL, dict.fromkeys((1, 2, 3, 4), hexed(row))) == hexed(
        f"FFFFFE20832A0601{row}02{row}03{row}04{row}58"
    )


def test_the_manual_s_replies():
    data = hexed("FFFF010A00000800000000791E55 FFFF020A00FF07000000007723 53")
    states = [table.STATE.unpack(reply.parameters) for reply in packet.replies(data, 8)[0]]
    assert states == [(2048, 0, 0, 121, 30), (2047, 0, 0, 119, 35)]


def test_a_long_sync_write_is_split():
    data = packet.sync_write(table.GOAL, {id: bytes(8) for id in range(60)})
    frames = data.split(b"\xff\xff\xfe")[1:]
    assert [(len(frame) - 5) // 9 for frame in frames] == [26, 26, 8]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([bytes(8), b"\xff" * 8, hexed("FFFF010A00FFFF02")]), max_size=4),
    st.sampled_from([b"", b"\xff", b"\xff\xff", b"\xff\xff\x01\xf0", bytes(14)]),
    st.integers(1, 20),
)
def test_replies_are_found_in_any_pieces_behind_junk(payloads, junk, piece):
    data = b"".join(junk + packet.encode(id, 0, each) for id, each in enumerate(payloads, 3))
    found, tail = [], b""
    for at in range(0, len(data), piece):
        heard, tail = packet.replies(tail + data[at : at + piece], 8)
        found += heard
    assert found == [(id, 0, each) for id, each in enumerate(payloads, 3)]
