import numpy as np

from olaf_sim.visitors import PERSONAL_SPACE, STAY, Visitors


def test_they_do_everything_at_a_walking_pace_and_never_tread_on_him():
    visitors, done, seen = Visitors(3, seed=1), set(), set()
    for _ in range(3000):
        before = [each.place for each in visitors.each]
        visitors.step(0.1, 0.5j)
        seen.add(len(visitors.heads()[0]))
        for each, place in zip(visitors.each, before, strict=True):
            assert abs(each.place - place) <= 0.12 and abs(each.place - 0.5j) >= PERSONAL_SPACE
            done.add("low" if each.height < 0.9 else each.activity)
    assert done == {"approach", "circle", "crouch", "low", "linger", "stroll", "leave"}
    assert {2, 3} <= seen


def test_a_drag_keeps_hold_of_one_visitor_who_then_stays():
    visitors = Visitors(2)
    first, second = visitors.each
    for place in np.linspace(first.place, second.place, 10):
        visitors.drag(place)
    assert first.activity == "linger" != second.activity
    for _ in range(round(STAY) - 1):
        visitors.step(1.0, 0j)
    assert first.place == place
