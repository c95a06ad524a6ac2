from itertools import product

import pytest

from olaf_console.guidance import Circumstances, advise, obstacles
from olaf_safety.signs import Signs
from olaf_safety.supervisor import Mode, Supervisor


@pytest.mark.parametrize("mode", Mode)
def test_the_supervisor_takes_just_the_calls_that_the_page_allows(mode):
    for service in ("confirm_pose", "arm", "rise", "stop", "rest", "reset"):
        supervisor = Supervisor(starts_standing=False, pose_confirmed=True)
        supervisor.observe(Signs(can_rise=True))
        supervisor.mode = mode
        now = Circumstances(mode.value, supervisor.upright, can_rise=True)
        allowed = service not in obstacles(now)
        idle = (mode, service) == (Mode.RESTING, "rest")  # which it takes, and does nothing for
        assert allowed == (getattr(supervisor, service)()[0] and not idle), service


def test_what_is_advised_can_be_done_and_he_is_never_armed_lying_down():
    for mode, lying, simulated, restarts, objections in product(
        ("off", "fault"), *[(False, True)] * 3, ("", "too hot")
    ):
        now = Circumstances(
            mode, lying=lying, simulated=simulated, restarts=restarts, objections=objections
        )
        assert advise(now).action not in obstacles(now)
        if lying:
            assert advise(now).action == ("sim/reset" if restarts else "")
            assert obstacles(now)["arm"] == "He is lying down"


@pytest.mark.parametrize("restarts", [False, True])
def test_one_who_can_get_up_is_led_through_reset_and_get_up(restarts):
    for mode, action in (("fault", "reset"), ("off", "rise"), ("arming", "")):
        now = Circumstances(mode, lying=True, restarts=restarts, can_rise=True)
        assert advise(now).action == action and action not in obstacles(now)
