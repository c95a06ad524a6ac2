from olaf_hardware.lockstep import Lockstep

MS = 1_000_000


def test_time_is_held_for_those_who_answer_until_its_timeout_runs_out():
    lockstep = Lockstep(timeout=5)
    lockstep.ask(120 * MS, now=0)
    assert [lockstep.hold(0), lockstep.hold(0)] == [0, None]  # nobody is known yet
    lockstep.hear("policy", 120 * MS)
    lockstep.ask(140 * MS, now=1)
    assert lockstep.hold(2) == 4
    lockstep.hear("policy", 140 * MS)
    assert [lockstep.hold(2), lockstep.hold(2)] == [0, None]

    lockstep.ask(160 * MS, now=3)
    assert [lockstep.hold(7), lockstep.hold(8)] == [1, None]
    lockstep.ask(180 * MS, now=8)
    assert [lockstep.hold(8), lockstep.hold(8)] == [0, None]  # it has been given up on
    lockstep.hear("policy", 160 * MS)
    assert lockstep.hold(9) == 4


def test_a_paused_node_is_waited_for_again_from_the_end_of_its_pause():
    lockstep, end = Lockstep(timeout=5), 200 * MS
    lockstep.hear("policy", 100 * MS)
    waits = []
    for stamp in range(120 * MS, 280 * MS, 20 * MS):
        lockstep.ask(stamp, now=0, pause_end=end)
        waits.append(lockstep.hold(0))
    assert waits == [0.25, 0, 0, 0, 0.25, 0.25, 0.25, 5]
