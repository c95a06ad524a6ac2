from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_unitree.crc import kermit, mpeg2_of_words
from olaf_unitree.frames import A1Layout, GoLayout

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
both = pytest.mark.parametrize("layout", [GoLayout(), A1Layout()], ids=["go", "a1"])

HEADERS = st.sampled_from([-4354, -4355])  # FE EE and FD EE
SHORT = st.integers(-(2**15), 2**15 - 1) | HEADERS
LONG = st.integers(-(2**31), 2**31 - 1) | HEADERS
SMALL = st.integers(0, 7)
# The last two fit a command's gains, and a reply's temperature and error.
FIELDS = st.tuples(SMALL, SMALL, SHORT, SHORT, LONG, st.integers(0, 127), SMALL)
NOISE = st.binary(max_size=20) | st.sampled_from([b"\xfe\xee", b"\xfd\xee\0", b"\xfd", bytes(80)])


def test_checksums_give_their_published_check_values():
    assert kermit(b"123456789") == (0x2189).to_bytes(2, "little")
    assert mpeg2_of_words(b"12345678") == (0xFEFC54F9).to_bytes(4, "little")


@both
@quick
@given(st.lists(st.tuples(NOISE, st.integers(0, 12), FIELDS), max_size=4), st.integers(1, 90))
def test_frames_are_found_among_noise_and_stumps_however_they_are_split(layout, parts, step):
    for pack, split in (
        (layout.pack_command, layout.commands),
        (layout.pack_reply, layout.replies),
    ):
        stream = b"".join(noise + pack(each)[:stump] + pack(each) for noise, stump, each in parts)
        found, tail = [], b""
        for start, end in pairwise(range(0, len(stream) + step, step)):
            frames, tail = split(tail + stream[start:end])
            found += frames
            assert len(tail) < len(pack((0,) * 7))
        assert found == [fields for *_, fields in parts]


@both
def test_no_flipped_bit_changes_what_is_read(layout):
    fields = (1, 1, -4354, 77, -123456, 41, 0)
    for pack, unpack in (
        (layout.pack_command, layout.unpack_command),
        (layout.pack_reply, layout.unpack_reply),
    ):
        frame = pack(fields)
        number, size = int.from_bytes(frame, "big"), len(frame)
        read = [unpack((number ^ 1 << bit).to_bytes(size, "big")) for bit in range(8 * size)]
        assert set(read) <= {None, fields}
        assert read.count(fields) == (16 if isinstance(layout, A1Layout) else 0)  # not covered
