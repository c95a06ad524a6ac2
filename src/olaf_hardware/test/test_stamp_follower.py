"""A show driver on another computer, whose clock disagrees with the body's."""

import time

import pytest

from olaf_hardware.node import DriverNode
from olaf_hardware.stamp_follower import MARGIN, WINDOW, StampFollower
from olaf_msgs.msg import ActuatorStates, DriverStatus, JointTargets, Permit
from olaf_ros.stamps import header_at, stamp_of

MS, DAY = 10**6, 86_400 * 10**9


def test_the_quickest_recent_delivery_sets_the_offset():
    follower = StampFollower()
    afresh = [
        follower.hear(DAY + t * MS, 7, (t + late) * MS) for t, late in ((0, 9), (20, 1), (40, 300))
    ]
    assert afresh == [True, False, False]
    assert follower.offset == DAY - MS + MARGIN
    for tick in range(3, 3 + WINDOW):  # the local clock has gained 4 ms
        follower.hear(DAY + 20 * tick * MS, 7, (20 * tick + 5) * MS)
    assert follower.offset == DAY - 5 * MS + MARGIN
    assert follower.hear(0, 8, 3000 * MS) and follower.offset == MARGIN - 3000 * MS


@pytest.fixture
def show_driver(make_lab, probe):
    lab = make_lab()
    devices = {"wiring": str(lab.wiring.path), "clock": lab.rig.address, "patience": 0.0}
    with lab.rig as rig, rig.running():
        node = probe.host(DriverNode, buses="show", follow_stamps=True, **devices)
        node.trigger_configure()
        node.trigger_activate()
        node._time.wait(rig.now() + 200 * MS)  # from here on, time passes only in `poll`
        yield node, lab
        node.trigger_shutdown()


def test_the_show_follows_a_body_whose_clock_is_days_off_and_restarts_a_day_earlier(
    olaf, probe, show_driver
):
    (node, lab), show = show_driver, olaf.show
    statuses = probe.listen(DriverStatus, "drivers")
    ticks = probe.publisher(ActuatorStates, "body/states")
    permits = probe.publisher(Permit, "permit")
    targets = probe.publisher(JointTargets, "show/targets")
    pose = {"name": show.names, "position": show.home, "kp": show.kp, "kd": show.kd}

    def tick(skew, drive):
        header = header_at((before := lab.rig.now()) + skew)
        ticks.publish(ActuatorStates(header=header, epoch=skew // DAY))
        permits.publish(Permit(header=header, drive=drive, arm=drive))
        targets.publish(JointTargets(header=header, **pose))
        for _ in range(8):
            probe.executor.spin_once(timeout_sec=0.001)
        while lab.rig.now() == before:
            node.poll(time.monotonic())
        return lab.has_torque(show.names)

    for skew in (2 * DAY, DAY):
        statuses.clear()
        probe.until(lambda s=skew: not tick(s, False) and statuses[5:] and not statuses[-1].unready)
        assert any(tick(skew, drive=True) for _ in range(25))
        assert all(tick(skew, drive=True) for _ in range(15))
        assert abs(stamp_of(statuses[-1].header) - lab.rig.now() - skew) < 100 * MS
