import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_eval.suites.marks import walk_routes
from olaf_policy.reference import Motions
from olaf_sim.surroundings import box_at
from olaf_teleop.route import Route
from olaf_training.trials.trial import Series


def test_in_physics_he_reaches_a_mark_and_the_end_of_a_path_and_gives_up_at_a_wall(cached_gait):
    rehearsal = Series(Motions(load_character(OLAF))).rehearsal(3)
    rehearsal.loop.robot.surround(box=box_at(np.array([50, 50, 0.5]), 1.2, 0.3))
    routes = [Route([0, 0.6], 0.5), Route([[0.5, 0], [0.8, -0.5]], -1.5), Route([2, 0], 0.0)]
    true, _ = walk_routes(rehearsal, routes)
    goals = [performer.teleop.goal for performer in rehearsal.performers]
    assert [goal.state for goal in goals] == ["arrived", "arrived", "ended"]
    assert (true[:2] < (0.1, np.radians(10))).all()
    assert goals[2].reason.startswith("blocked") and true[2, 0] == pytest.approx(1.7, abs=0.3)
    rehearsal.run(2.0)  # recovery has him at the wall, and holds on until he is steady
    assert not (rehearsal.loop.fell | rehearsal.loop.controller.walking).any()
