import math

import pytest


@pytest.mark.slow
def test_the_skater_glides_turns_stops_and_stands(simulate, operate):
    with simulate("--character", "skater", "--lockstep") as run:
        robot = operate(run)
        assert robot.becomes("standing", within=5), robot.status
        assert robot.reaches(lambda: robot.position.x > 1.5, 6, robot.holding(forward=0.5))
        assert (robot.status.mode, robot.status.skill) == ("walking", "skate")
        assert robot.reaches(lambda: robot.heading > 0.8, 4.5, robot.holding(0.5, turn=0.3))
        assert robot.becomes("standing", within=8, each_tick=robot.holding()), robot.status
        robot.spend(1.0)
        start = robot.position
        robot.spend(2.0)
        assert robot.status.skill == "stand"
        assert math.hypot(robot.position.x - start.x, robot.position.y - start.y) < 0.03
