import numpy as np
import pytest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_msgs.msg import JointTargets, Permit
from olaf_ros.intake import TargetIntake
from olaf_ros.joints import BadMessage
from olaf_ros.stamps import header_at

STEP = 20_000_000
NECK = load_character(OLAF).neck


def targets(tick, position=0.1):
    values = {"position": [position] * 3, "kp": [9.0] * 3, "kd": [1.0] * 3}
    return JointTargets(header=header_at(tick * STEP), name=NECK.names, **values)


def follows(intake, tick, *, offer=True, drive=True):
    """Run one tick, with a silent supervisor if `drive` is None."""
    now = tick * STEP
    if offer:
        intake.offer(targets(tick), now)
    if drive is not None:
        intake.permit(Permit(header=header_at(now), drive=drive), now)
    return bool(intake.targets(now).kp.any())


@pytest.fixture
def intake():
    return TargetIntake(NECK, start=0, latch=True)


def test_it_damps_until_permitted(intake):
    assert not follows(intake, 0, drive=None)
    assert not follows(intake, 1, drive=False)
    assert intake.targets(STEP).kd.tolist() == [NECK.kd.tolist()]
    assert follows(intake, 2)


def test_stale_targets_end_in_damping(intake):
    assert follows(intake, 0)
    assert [follows(intake, tick, offer=False) for tick in range(1, 15)] == [True] * 13 + [False]
    assert intake.lost == "no usable targets for 0.28 s"


def test_a_silent_supervisor_ends_in_damping(intake):
    assert follows(intake, 0)
    assert [follows(intake, tick, drive=None) for tick in range(1, 15)] == [True] * 13 + [False]
    assert intake.lost == "the supervisor is silent"


@pytest.mark.parametrize("latch", [True, False])
def test_a_latched_loss_lasts_until_the_permit_is_withdrawn(latch):
    intake = TargetIntake(NECK, start=0, latch=latch)
    assert not follows(intake, 20, offer=False)
    assert follows(intake, 21) != latch
    assert not follows(intake, 22, drive=False)
    assert follows(intake, 23)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (targets(9, 0.5), "0.04 s old"),
        (targets(12, 0.5), "0.02 s in the future"),
        (targets(11, np.nan), "position is not finite"),
    ],
)
def test_refused_targets_change_nothing_and_do_not_feed_the_watchdog(intake, message, reason):
    follows(intake, 10)
    with pytest.raises(BadMessage, match=reason):
        intake.offer(message, 11 * STEP)
    assert intake.targets(11 * STEP).position.tolist() == [[0.1] * 3]
    assert follows(intake, 23, offer=False)
    assert not follows(intake, 24, offer=False)


@pytest.mark.parametrize("tick", [4, 6])
def test_a_permit_from_another_time_does_not_undo_a_withdrawal(intake, tick):
    follows(intake, 5, drive=False)
    intake.permit(Permit(header=header_at(tick * STEP), drive=True), 5 * STEP)
    assert not intake.targets(5 * STEP).kp.any()


def test_freshness_is_that_of_the_older_of_targets_and_permit(intake):
    follows(intake, 1)
    follows(intake, 2, drive=None)
    assert intake.fresh_since == STEP
    follows(intake, 3, offer=False)
    assert intake.fresh_since == 2 * STEP
    assert intake.permitted
