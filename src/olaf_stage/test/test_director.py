import numpy as np
import pytest

from olaf_core import TICK
from olaf_stage.director import LEAD, Activity, Director


class Stage:
    """Notes what is asked and when. Nothing ends until the test gives it a result."""

    def __init__(self, show, **options):
        self.given, self.results, self.time = {}, {}, show.start - TICK
        self.director = Director(show, self, np.array([5, 5, 0.3]), np.pi / 2, **options)

    def __getattr__(self, name):
        def asked(*arguments):
            self.note(name, *arguments)
            return Activity(lambda: self.results.pop(name, None), lambda: self.note("cancel", name))

        return asked

    def note(self, name, *arguments):
        self.given.setdefault(name, []).append((round(self.time, 2), *arguments))

    def run_to(self, time):
        while self.time < time - TICK / 2 and not self.director.finished:
            self.time += TICK
            self.director.advance(self.time)


def test_cues_are_given_on_time_and_on_the_stage_where_he_stood(load):
    cues = "at: 1, clip: yes, look: [2, 0, 1], walk: {turn: 0.3}, until: 1.5", "at: 0.1, sound: hum"
    stage = Stage(load(*cues, "at: 2, mark: [1, 0], heading: 0.5, gait: sneaky"))
    stage.run_to(3)
    given = stage.given
    assert given["play"] == [(1.0, "yes")] and given["look_ahead"] == [(1.5,)]
    assert given["say"][0][0] + LEAD == pytest.approx(0.1)
    assert given["look_at"] == [(1.0, pytest.approx([5, 7, 1]), "odom")]
    assert [velocity[2] for _, velocity in given["drive"]] == [0.3] * 25 + [0]
    ((time, route, frame),) = given["walk_to"]
    assert (time, frame) == (2, "odom") and given["use_gait"] == [(2, "sneaky")]
    assert [*route.points[0], route.heading] == pytest.approx([5, 6, np.pi / 2 + 0.5])


def test_a_cue_waits_for_the_real_end_of_the_one_before_and_then_for_go(load):
    stage = Stage(load("clip: yes", "clip: bow", "after: go, clip: wave"), attended=True)
    director = stage.director
    stage.run_to(20)
    stage.results["play"] = ""
    stage.run_to(30)
    assert not director.go()
    stage.results["play"] = "cancelled"
    stage.run_to(60)
    assert director.take_failures() == ["cue 2 (clip bow): its clip failed: cancelled"]
    assert director.waiting.title == "clip wave" and director.go() and not director.go()
    stage.run_to(61)
    assert stage.given["play"] == [(0, "yes"), (20.02, "bow"), (60.02, "wave")]


def test_a_mark_that_is_not_reached_ends_the_show(load):
    stage = Stage(load("mark: [1, 0]", "mark: [2, 0]"))
    stage.run_to(1)
    stage.results["walk_to"] = "blocked"
    stage.run_to(9)
    assert stage.director.finished and stage.director.abandoned.endswith("get there: blocked")
    assert len(stage.given["walk_to"]) == 1


def test_a_walk_s_zero_is_sent_before_the_route_that_follows_it(load):
    stage = Stage(load("walk: {forward: 0.2}, duration: 1", "mark: [1, 0]"))
    stage.run_to(2)
    assert stage.given["drive"][-1][0] < stage.given["walk_to"][0][0] < 1.1


@pytest.mark.parametrize(
    ("cues", "top", "faded"),
    [
        (["music: jig", "at: 2, music: off"], "", 2),
        (["at: 2, music: off", "at: 2, music: jig, until: 3"], "", 3),
        (["music: jig, until: 3"], "", 3),
        (["music: jig"], "length: 4", 3.5),
        (["music: jig, loop: true", "at: 2, look: [1, 0, 0]"], "", 2.5),
    ],
)
def test_music_is_faded_out(load, cues, top, faded):
    stage = Stage(load(*cues, top=top))
    stage.run_to(9)
    assert stage.given["cancel"] == [(faded, "play_track")]
    assert stage.director.finished and not stage.director.take_failures()
