from concurrent.futures import Future

import numpy as np
import pytest

from olaf_core.errors import OlafError
from olaf_voice.envelope import HOP, envelope
from olaf_voice.voice import LEAD, LEAST_LEAD, MOST_CUES, STEP, Voice


def ready(ticks):
    future = Future()
    future.set_result(np.random.default_rng(ticks).integers(-9999, 9999, ticks * HOP, np.int16))
    return future


def failed(error):
    future = Future()
    future.set_exception(error)
    return future


def run(voice, first, last):
    """The announcements, by tick."""
    mouths = {tick: voice.advance(tick * STEP) for tick in range(first, last + 1)}
    return {tick: mouth for tick, mouth in mouths.items() if mouth}


@pytest.fixture
def voice():
    return Voice()


def test_a_line_is_announced_once_when_it_is_ready_and_heard_later(voice):
    line = voice.say(making := Future())
    assert run(voice, 0, 9) == {}
    making.set_result(ready(48).result())
    (mouth,) = run(voice, 10, 48).values()
    assert mouth.start == 10 * STEP + LEAD
    assert np.array_equal(mouth.openness, envelope(making.result()))
    assert (voice.sounding(mouth.start - 1), voice.sounding(mouth.start)) == (None, line)
    assert (line.progress, line.ended) == (0.5, False)
    assert run(voice, 49, 73) == {}
    assert (line.progress, line.ended, line.reason) == (1, True, "")


def test_only_a_line_that_can_be_said_interrupts_another(voice):
    first = voice.say(ready(100))
    run(voice, 0, 20)
    broken = voice.say(failed(MemoryError()))
    assert run(voice, 21, 22) == {}
    assert ("MemoryError" in broken.reason, first.ended) == (True, False)
    voice.say(ready(10))
    assert run(voice, 23, 23)[23].start == 23 * STEP + LEAD
    assert first.reason == "interrupted by another line"


def test_a_cue_is_heard_at_its_stamp_or_at_once_if_that_has_just_passed(voice):
    voice.cue(ready(5), 100 * STEP)
    voice.cue(ready(5), -STEP)
    starts = {tick: mouth.start for tick, mouth in run(voice, 0, 200).items()}
    assert starts == {0: LEAST_LEAD, 100 - LEAD // STEP: 100 * STEP}


@pytest.mark.parametrize("second", [30, 50])
def test_announcing_the_next_cue_keeps_the_rest_of_this_one(voice, second):
    one, two = ready(20), ready(7)
    voice.cue(one, 20 * STEP)
    voice.cue(two, second * STEP)
    *_, mouth = run(voice, 0, second).values()
    assert mouth.start == 20 * STEP
    before = np.pad(envelope(one.result()), (0, 30))[: second - 20]
    assert np.array_equal(mouth.openness, np.concatenate([before, envelope(two.result())]))
    assert voice.sounding(second * STEP).making is two


def test_cues_and_their_withdrawal_leave_a_line_alone(voice):
    line = voice.say(ready(50))
    voice.cue(ready(5), 30 * STEP)
    assert len(run(voice, 0, 35)) == 1
    voice.withdraw_cues()
    assert run(voice, 36, 40) == {}
    assert voice.sounding(40 * STEP) is line


@pytest.mark.parametrize("end", [Voice.withdraw_cues, lambda voice: voice.silence("fault")])
def test_ending_cues_shuts_the_mouth_and_drops_those_to_come(voice, end):
    voice.cue(ready(50), 10 * STEP)
    voice.cue(ready(50), 90 * STEP)
    run(voice, 0, 20)
    end(voice)
    assert voice.sounding(20 * STEP) is None
    assert [len(mouth.openness) for mouth in run(voice, 21, 120).values()] == [0]


def test_broken_stale_and_too_many_cues_are_reported_and_not_played(voice):
    voice.cue(failed(OlafError("x.ogg: damaged")), 0)
    voice.cue(ready(5), -50 * STEP)
    for _ in range(MOST_CUES - 1):
        voice.cue(Future(), 10**12)
    assert run(voice, 0, 5) == {}
    assert voice.problems == [
        "dropped a cue, with 128 already waiting",
        "x.ogg: damaged",
        "dropped a cue that was 1.00 s late",
    ]
