import numpy as np
import pytest

from olaf_voice.playback import AHEAD, BEHIND, Playback
from olaf_voice.sound import RATE

SOUND = np.arange(5 * RATE) / RATE  # each sample is its own time
POLL = 0.01  # s


class Device:
    """A speaker on the test's clock."""

    def __init__(self):
        self.position, self.running, self.starts, self.pauses = 0.0, False, 0, 0

    def play(self, samples):
        self.position, self.running, self.starts = samples[0], True, self.starts + 1

    def pause(self):
        self.running, self.pauses = False, self.pauses + 1

    def resume(self):
        self.running = True

    def stop(self):
        self.running = False


def follow(clock, seconds):
    """Returns the playback, its device, and how far the sound was ahead at each poll."""
    device = Device()
    playback, ahead = Playback(device), []
    for now in np.arange(0, seconds, POLL):
        due = clock(now) // 0.02 * 0.02
        playback.follow(SOUND, due, 100 + now)
        ahead.append(device.position - due)
        device.position += POLL * device.running
    return playback, device, np.array(ahead)


def test_in_real_time_late_ticks_do_not_break_the_sound():
    _, device, _ = follow(lambda now: now // 0.06 * 0.06, 4)
    assert (device.starts, device.pauses) == (1, 0)


@pytest.mark.parametrize("clock", [lambda now: 0.6 * now, lambda now: min(now, 1.0)])
def test_it_waits_for_slow_ticks_and_loses_nothing(clock):
    _, device, ahead = follow(clock, 4)
    assert -0.03 < ahead.min() < ahead.max() <= AHEAD + 2 * POLL
    assert device.starts == 1


def test_it_skips_to_keep_up_with_fast_ticks():
    assert follow(lambda now: 2 * now, 2)[2].min() >= -BEHIND - 1e-9


@pytest.mark.parametrize(("seconds", "running"), [(2.0, False), (5.04, True)])
def test_only_a_sound_that_is_cut_short_is_stopped(seconds, running):
    playback, device, _ = follow(lambda now: now, seconds)
    playback.follow(None, 0.0, 100 + seconds)
    assert device.running == running
