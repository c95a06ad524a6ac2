import numpy as np
import pytest

from olaf_core import TICK
from olaf_voice.envelope import envelope
from olaf_voice.sound import RATE

TIMES = np.arange(2 * RATE) / RATE


def syllable(at, peak=20_000):
    return peak * np.exp(-(((TIMES - at) / 0.08) ** 2)) * np.sin(2 * np.pi * 300 * TIMES)


@pytest.mark.parametrize("at", [0.5, 0.507, 1.21])
def test_the_mouth_neither_leads_nor_lags(at):
    openness = envelope(syllable(at).astype(np.int16))
    centre = np.average(np.arange(len(openness)) * TICK, weights=openness)
    assert centre == pytest.approx(at, abs=0.002)


def test_a_quiet_recording_with_hiss_and_an_offset_opens_as_far_and_shuts_between_words():
    clean = syllable(0.5) + syllable(1.5)
    poor = clean / 20 + 3000 + np.random.default_rng(0).normal(0, 20, len(TIMES))
    openness = envelope(poor.astype(np.int16))
    assert openness == pytest.approx(envelope(clean.astype(np.int16)), abs=0.03)
    assert openness[25] == 1
    assert not openness[40:60].any()


def test_silence_opens_nothing():
    assert not envelope(np.random.default_rng(0).integers(-3, 4, RATE, dtype=np.int16)).any()


@pytest.mark.parametrize("length", [1, 239, 240, 480, 4801])
def test_it_covers_the_sound_and_ends_shut(length):
    openness = envelope(np.random.default_rng(0).integers(-9999, 9999, length, dtype=np.int16))
    assert 0 < (len(openness) - 1) * TICK - length / RATE < 2 * TICK
    assert openness[-1] == 0
