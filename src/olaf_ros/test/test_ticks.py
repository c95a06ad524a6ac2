from olaf_msgs.msg import ActuatorStates, Permit
from olaf_ros.stamps import STALE_AFTER, header_at
from olaf_ros.ticks import Inbox, TickSequence

STEP = 20_000_000


def states(number, epoch=1):
    return ActuatorStates(header=header_at(number * STEP), epoch=epoch)


def ticks(*all_states):
    sequence = TickSequence()
    return [sequence.next(one) for one in all_states]


def inbox_with(*numbers):
    inbox = Inbox()
    for number in numbers:
        inbox.put(Permit(header=header_at(number * STEP)))
    return inbox


def number_of(message):
    return message and message.header.stamp.nanosec // STEP


def test_only_a_new_epoch_is_a_restart_even_if_its_time_is_earlier():
    found = ticks(states(5), states(6), states(1, epoch=2), states(2, epoch=2))
    assert [tick.restarted for tick in found] == [False, False, True, False]


def test_a_repeated_state_is_marked_and_an_older_one_dropped():
    first, again, older, later = ticks(states(5), states(5), states(4), states(6))
    assert (first.repeated, again.repeated, older, later.repeated) == (False, True, None, False)


def test_the_previous_answer_is_read_whether_or_not_the_next_has_come():
    tick = ticks(states(0), states(3))[-1]
    assert number_of(inbox_with(1, 2).previous(tick)) == 2
    assert number_of(inbox_with(1, 2, 3, 4).previous(tick)) == 2
    assert number_of(inbox_with(1, 2, 3, 4).current(tick)) == 3


def test_a_repeated_tick_reads_the_answers_to_its_first_asking():
    assert number_of(inbox_with(3).previous(ticks(states(3), states(3))[-1])) == 3


def test_an_answer_goes_stale():
    oldest = 1 + STALE_AFTER // STEP
    _, last, too_late = ticks(states(0), states(oldest), states(oldest + 1))
    assert number_of(inbox_with(1).previous(last)) == 1
    assert inbox_with(1).previous(too_late) is None


def test_nothing_from_before_a_restart_is_read():
    assert inbox_with(2).previous(ticks(states(2), states(3, epoch=2))[-1]) is None
