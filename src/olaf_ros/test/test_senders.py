"""Streams that are made up here, with what DDS would say of each message."""

import random

import pytest

from olaf_ros.senders import WHOLE, Arrival, Refusal, Rule, Senders

SECOND, STEP = 10**9, 20_000_000
NOW = 1_800_000_000 * SECOND
COMMAND = Rule(hold=0.75, occasional=True)


class Topic:
    def __init__(self, rule=None, counted=True):
        self.senders, self.counted = Senders(rule or Rule()), counted
        self.counts, self.player = {}, False  # the publishers that exist, by name

    def publishers(self, fresh=False):
        return frozenset(self.counts)

    def has_player(self):
        return self.player

    def send(self, name, seconds, stamp=None, claim=WHOLE, tick=None, lost=0, epoch=None, data=b""):
        self.counts[name] = self.counts.get(name, 0) + 1 + lost
        count, at = self.counts[name] if self.counted else None, round(seconds * SECOND)
        stamp = at if stamp is None else stamp
        return self.senders.judge(
            Arrival("", count, NOW + at, stamp, seconds, claim, tick, epoch, data), self
        )

    def stream(self, name, start, end):
        return {self.send(name, tick / 50) for tick in range(round(start * 50), round(end * 50))}


@pytest.mark.parametrize("counted", [True, False], ids=["Fast DDS", "Cyclone DDS"])
@pytest.mark.parametrize("seed", range(20))
def test_a_recording_at_any_rate_is_told_from_a_live_stream_that_loses_messages(seed, counted):
    """A fast player's count overtakes the robot's. The stamps are a minute apart."""
    dice, topic = random.Random(seed), Topic(counted=counted)
    rate, start = dice.choice([0.3, 1, 2, 30]), dice.uniform(0.1, 2)
    shift = dice.choice([-60, 60]) * SECOND
    events = [(n / 50 + dice.uniform(0, 0.01), "live", 100 * SECOND + n * STEP) for n in range(200)]
    events += [(start + n / 50 / rate, "bag", 100 * SECOND + shift + n * STEP) for n in range(300)]
    for seconds, name, stamp in sorted(each for each in events if each[0] < 4):
        refusal = topic.send(name, seconds, stamp, lost=dice.random() < 0.05)
        assert refusal == (None if name == "live" else Refusal.SECOND_SENDER)


@pytest.mark.parametrize("behind", [0, 1, 2, 70])
def test_a_stream_with_the_very_same_stamps_is_told_apart(behind):
    topic = Topic()
    for tick in range(150):
        assert topic.send("live", tick / 50, tick * STEP) is None
        if tick >= behind:
            assert topic.send("bag", tick / 50 + 0.004, tick * STEP) == Refusal.SECOND_SENDER


@pytest.mark.parametrize(("lead", "epoch"), [(0, 7), (1, 1), (-1, 1)])
@pytest.mark.parametrize("seed", range(5))
def test_a_recording_overtakes_a_slow_and_uneven_simulation(seed, lead, epoch):
    """Its count and its stamps pass the live ones together."""
    dice, topic = random.Random(seed), Topic()
    events = [(n / 25 + dice.uniform(0, 0.039), "live", n * STEP, 1) for n in range(200)]
    events += [(2 + n / 50, "bag", (n + lead) * STEP, epoch) for n in range(300)]
    for seconds, name, stamp, epoch in sorted(events):
        assert (topic.send(name, seconds, stamp, epoch=epoch) is None) == (name == "live")


@pytest.mark.parametrize("seed", range(10))
def test_two_held_commands_that_count_in_step_are_told_apart_however_they_jitter(seed):
    dice, topic, seconds = random.Random(seed), Topic(COMMAND), 0.0
    for name in ["forward", "back"] * 50:
        seconds += dice.uniform(0.001, 0.1)
        refusal = topic.send(name, seconds, stamp=0, data=name.encode())
        assert refusal == (None if name == "forward" else Refusal.SECOND_SENDER)


def test_the_live_sender_keeps_its_place_among_any_number_of_others():
    topic = Topic()
    topic.counts = {"live": 900, "idle": 0}  # the node has started late
    topic.stream("live", 0, 1)
    for n in range(40):
        assert topic.send(f"bag {n}", 1 + n / 1000) == Refusal.SECOND_SENDER
    assert topic.send("live", 1.05) is None


def test_a_recording_does_not_take_over_in_a_stall_nor_shut_out_a_restarted_sender():
    topic = Topic()
    topic.stream("live", 0, 2)
    topic.send("bag", 2)
    topic.send("live", 2.01)
    assert topic.stream("bag", 2.02, 8) == {Refusal.SECOND_SENDER}
    assert topic.send("live", 8) is None
    topic.stream("bag", 8, 20)
    assert topic.send("restarted", 20) is None
    assert topic.send("bag", 20.01) == Refusal.SECOND_SENDER


def test_a_successor_is_obeyed_once_the_first_is_destroyed_or_silent():
    topic = Topic()
    topic.stream("first", 0, 1)
    del topic.counts["first"]
    assert topic.stream("second", 1, 2) == {None}
    assert topic.stream("third", 2, 2.9) == {Refusal.SECOND_SENDER}
    assert topic.stream("third", 3, 6) == {None}


def test_a_sole_sender_may_lose_any_number_of_messages_and_set_its_clock():
    topic = Topic()
    topic.stream("live", 10, 11)
    assert topic.send("live", 11, stamp=1, lost=5000) is None


def test_a_node_that_starts_under_a_recording_takes_the_stream_that_starts_with_it():
    topic = Topic()
    topic.counts = {"bag": 900, "live": 0}
    topic.stream("bag", 0, 1)
    assert topic.send("live", 1) is None
    assert topic.send("bag", 1.01) == Refusal.SECOND_SENDER


def test_drivers_share_a_topic_but_not_a_name_and_one_from_another_time_is_stale():
    topic, tick = Topic(Rule(shared=True)), 50 * SECOND

    def send(sender, name, seconds, stamp=tick):
        return topic.send(sender, seconds, stamp, frozenset({name}), tick)

    for n in range(5):
        assert send("body", "body_driver", n / 50) is None
        assert send("show", "show_driver", n / 50 + 0.002) is None
        assert send("twin", "body_driver", n / 50 + 0.004) == Refusal.SECOND_SENDER
        assert send("bag", "other_driver", n / 50 + 0.006, SECOND) == Refusal.STALE


def test_drivers_in_step_are_all_heard_whatever_their_order_and_the_joints_that_answer():
    dice, topic = random.Random(0), Topic(Rule(shared=True))
    joints = {"body": ["hip", "knee"], "show": ["eye", "jaw"], "arms": ["left", "right"]}
    for tick in range(1, 500):
        for name in dice.sample(list(joints), 3):
            claim = frozenset(joint for joint in joints[name] if tick == 1 or dice.random() < 0.8)
            seconds = tick / 50 + dice.uniform(0, 0.01)
            assert topic.send(name, seconds, tick * STEP, claim, tick * STEP) is None


def test_an_idle_sender_of_commands_does_not_shut_out_another():
    topic = Topic(COMMAND)
    assert topic.send("idle", 0, 0, frozenset()) is None
    for beat in range(1, 9):
        assert topic.send("walker", beat / 10 - 0.03, 0) is None
        assert topic.send("idle", beat / 10, 0, frozenset()) == Refusal.SECOND_SENDER


def test_commands_stamped_long_ago_are_a_recording_unless_the_stamp_stands_still():
    played, lazy, past = Topic(COMMAND), Topic(COMMAND), NOW - 60 * SECOND
    assert {played.send("bag", n / 50, past + n * STEP) for n in range(9)} == {Refusal.STALE}
    assert [lazy.send("script", n / 50, past) for n in range(3)] == [Refusal.STALE, None, None]
    assert Topic(COMMAND).send("simulated clock", 0, SECOND) is None


def test_beside_a_player_only_an_operator_from_before_is_obeyed():
    topic = Topic(COMMAND)
    topic.stream("operator", 0, 1)
    topic.player = True
    assert topic.stream("bag", 5, 5.5) == {Refusal.PLAYER}
    assert topic.send("operator", 5.5) is None
