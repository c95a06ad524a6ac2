import numpy as np

from olaf_console.pages import Message
from olaf_console.sticks import Stick

REST = (0, 0, 0)


def stick(*owners):
    made = Stick(np.array([[-0.2, 0.4], [0, 0], [-0.8, 0.8]]))
    for owner in owners:
        made.hear(owner, REST)
    return made


def test_the_first_to_move_has_him_and_one_zero_follows_the_last():
    walk = stick("a", "b")
    assert walk.command(0) is None
    walk.hear("b", (-1, 1, 0.5))
    walk.hear("a", (1, 0, 0))
    assert walk.command(0).tolist() == [-0.2, 0, 0.4] and walk.holder == "b"
    assert walk.sent((-0.2, 0, 0.4), 0.5) and not walk.sent((-0.2, 0, 0.4), 1.5)
    walk.keep(["a"])
    assert walk.command(0).tolist() == [0.4, 0, 0]
    walk.hear("a", REST)
    assert not walk.command(0).any() and walk.command(0) is None


def test_a_stick_that_is_held_through_a_lapse_or_a_stop_counts_only_after_it_has_rested():
    for interruption in (Stick.release, lambda walk: walk.keep([])):
        walk = stick("a")
        walk.hear("a", (1, 0, 0))
        interruption(walk)
        walk.hear("a", (1, 0, 0))
        walk.hear("new", (1, 0, 0))
        assert walk.command(0) is None and not walk.counts("a")
        walk.hear("a", REST)
        walk.hear("a", (1, 0, 0))
        assert walk.command(0).any()


def test_a_message_is_late_after_half_a_second_or_from_the_future():
    assert [Message(seen=10).is_late(now) for now in (9.9, 10.4, 10.6)] == [True, False, True]
