from olaf_hardware.lockstep import Lockstep


def test_time_is_held_for_those_who_answer_until_patience_runs_out():
    lockstep = Lockstep(patience=5)
    lockstep.ask(20, now=0)
    assert [lockstep.hold(0), lockstep.hold(0)] == [0, None]  # nobody is known yet
    lockstep.hear("policy", 20)
    lockstep.ask(40, now=1)
    assert lockstep.hold(2) == 4
    lockstep.hear("policy", 40)
    assert [lockstep.hold(2), lockstep.hold(2)] == [0, None]

    lockstep.ask(60, now=3)
    assert [lockstep.hold(7), lockstep.hold(8)] == [1, None]
    lockstep.ask(80, now=8)
    assert [lockstep.hold(8), lockstep.hold(8)] == [0, None]  # it has been given up on
    lockstep.hear("policy", 60)
    assert lockstep.hold(9) == 4
