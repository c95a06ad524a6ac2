import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olaf_hardware.imu import frames
from olaf_hardware.imu.frames import FrameDecoder

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def raw(kind, *counts):
    body = bytes([0x55, kind]) + b"".join(c.to_bytes(2, "little", signed=True) for c in counts)
    return body + bytes([sum(body) % 256])


def burst(counts):
    return b"".join(raw(kind, *counts) for kind in (0x51, 0x52, 0x53, 0x59))


def test_frames_are_read_in_si_units_with_w_first():
    data = bytes.fromhex("555100fc00000008 0000aa 5552004000c00000 0000a7 55590040 00c0004000c0ae")
    (sample,) = FrameDecoder().feed(data)
    assert sample.acceleration == pytest.approx((-9.80665 / 2, 0, 9.80665))
    assert sample.gyro == pytest.approx((math.radians(1000), math.radians(-1000), 0))
    assert sample.orientation == (0.5, -0.5, 0.5, -0.5)
    assert frames.frame(frames.GYRO, (1e9, -1e9, 0)) == raw(0x52, 32767, -32768, 0, 0)
    assert frames.command(frames.KEY, frames.UNLOCK).hex() == "ffaa6988b5"


COUNT = st.integers(-(2**15), 2**15 - 1) | st.sampled_from([0x5155, 0x5955, 0x5555])
NOISE = st.binary(max_size=12).map(lambda noise: noise.replace(b"\x55", b""))


@quick
@given(st.lists(st.tuples(NOISE, st.tuples(*[COUNT] * 4)), max_size=5), st.integers(1, 50))
def test_samples_survive_noise_splitting_and_header_bytes_in_payloads(parts, step):
    stream, decoder = b"".join(noise + burst(counts) for noise, counts in parts), FrameDecoder()
    cuts = pairwise(range(0, len(stream) + step, step))
    samples = [sample for start, end in cuts for sample in decoder.feed(stream[start:end])]
    assert [tuple(q * 32768 for q in each.orientation) for each in samples] == [c for _, c in parts]


@quick
@given(st.lists(st.binary(max_size=9) | st.sampled_from([b"\x55\x51", b"\x55\x59", b"\x55"])))
def test_the_decoder_finds_its_step_again_after_any_bytes(noise):
    good = burst((1, 2, 3, 4))
    assert FrameDecoder().feed(b"".join(noise) + 2 * good)[-1:] == FrameDecoder().feed(good)


def test_a_damaged_byte_costs_its_own_sample_and_no_other():
    first, second, third = (burst((n, 2, 3, 4)) for n in (1, 2, 3))
    expected = FrameDecoder().feed(first + third)
    for at in [*range(22), *range(33, 44)]:  # the frame between is one that we skip
        damaged = second[:at] + bytes([second[at] ^ 0x10]) + second[at + 1 :]
        assert FrameDecoder().feed(first + damaged + third) == expected
