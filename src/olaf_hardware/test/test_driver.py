"""When a driver arms. Its buses are stand-ins here, and real in `test_robot_faults`."""

import numpy as np
import pytest

from olaf_core.signals import Targets
from olaf_hardware import driver as module
from olaf_hardware.bus_messages import ActuatorReport, Axis, BusReport, BusSpec, Follow, Keep
from olaf_hardware.driver import Driver, Known
from olaf_hardware.joint_side import JointSide
from olaf_show.mechanisms import load_mechanisms
from olaf_show.transmission import Transmission

NAMES = ("right", "left")
TARGETS = Targets(*np.array([[[0.1, 0.2]], [[5, 6]], [[1, 2]]]))
STATE = ActuatorReport(0, 0, 0, 0, 30, 24, 0)


def axis(name):
    return Axis(name, 0, "any", True, -1, 1, 1, 1, 1)


class Bus:
    ended = ""

    def __init__(self, spec, *_):
        self.spec, self.orders = spec, []
        self.report = BusReport(0, 0, 600, (STATE,), False, (), "", (), (), "", 0, 0)
        self.order, self.poll = self.orders.append, lambda: self.report

    def __getattr__(self, name):
        return lambda: self.orders.append(name)


class Clock:
    time = 0

    def now(self):
        return self.time


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def driver(monkeypatch, clock):
    monkeypatch.setattr(module, "BusProcess", Bus)
    return Driver([BusSpec(n, n, "any", 1, 600, 300, (axis(n),)) for n in NAMES[::-1]], "", clock)


def follows(driver):
    driver.follow(True, NAMES, TARGETS, 0)
    return all(isinstance(bus.orders[-1], Follow | Keep) for bus in driver.buses)


def test_each_bus_gets_its_own_joints_and_a_repeat_only_feeds_the_watchdog(driver):
    driver.permit(False, 0)
    assert not follows(driver)
    driver.permit(True, 0)
    assert follows(driver)
    driver.follow(True, NAMES, TARGETS, 7)
    assert driver.buses[0].orders[-2:] == [
        Follow(True, [0.2], [6], [2], 0, [0], [0]),
        Keep(True, 7),
    ]
    driver.permit(False, 0)
    assert [bus.orders[-1] for bus in driver.buses] == ["damp"] * 2


def test_a_driver_that_starts_under_a_permit_does_not_arm(driver):
    driver.permit(True, 3)
    driver.permit(True, 3)
    assert not follows(driver)
    assert driver.fault == "refused to arm: it has been restarted"


def test_a_simulator_s_permit_on_the_same_network_does_not_arm(driver):
    driver.permit(False, 0)
    driver.permit(True, 0, arm=False)
    assert not driver.armed
    assert driver.fault == "refused to arm: the permit did not begin with a call to arm"


def test_a_permit_while_unready_is_a_fault_that_only_a_new_reset_clears(driver):
    left = driver.buses[0]
    ready, left.report = left.report, left.report._replace(unready=("no reply",))
    driver.permit(False, 3)
    driver.permit(True, 3)
    left.report = ready
    for drive, resets in ((True, 3), (False, 0), (True, 0)):  # a restarted supervisor
        driver.permit(drive, resets)
        assert not follows(driver)
    assert driver.survey().fault == "refused to arm: no reply"
    driver.permit(False, 1)
    driver.permit(True, 1)
    assert follows(driver)


def test_a_bus_that_stops_reporting_has_no_state_and_damps_the_other(driver, clock):
    driver.permit(False, 0)
    driver.permit(True, 0)
    clock.time = 260_000_000
    driver.buses[1].report = driver.buses[1].report._replace(time=clock.time)
    survey = driver.survey()
    assert [each.axis.joint for each in survey.known] == ["right"]
    assert survey.fault == "bus left is not reporting"
    assert driver.buses[1].orders[-1] == "damp"


def test_a_paused_bus_makes_an_armed_driver_late_until_it_reports_again(driver, clock):
    driver.permit(False, 0)
    clock.time = 200_000_000
    assert not driver.survey().late
    driver.permit(True, 0)
    for bus in driver.buses:
        survey = driver.survey()
        assert (survey.late, survey.fault) == (True, "")
        bus.report = bus.report._replace(time=clock.time)
    assert not driver.survey().late


def test_a_pause_between_targets_is_told_once(driver):
    driver.permit(False, 0)
    driver.permit(True, 0)
    gaps = [driver.follow(True, NAMES, TARGETS, ms * 1_000_000) for ms in (100, 120, 340, 360)]
    assert gaps == [0, 0, 0.22, 0]


def test_a_standing_objection_forbids_arming(driver, clock):
    driver = Driver([bus.spec for bus in driver.buses], "", clock, "not verified")
    driver.permit(False, 0)
    driver.permit(True, 0)
    assert (driver.armed, driver.fault) == (False, "refused to arm: not verified")


def test_old_body_targets_are_a_fault_at_the_last_tick_before_the_watchdog(driver, clock):
    driver.permit(False, 0)
    driver.permit(True, 0)
    assert follows(driver)
    clock.time = 279_000_000
    for bus in driver.buses:
        bus.report = bus.report._replace(time=clock.time)
    assert not driver.survey().fault
    clock.time = 280_000_000
    assert driver.survey().fault == "no fresh targets and permit for 0.28 s"


def test_joints_behind_linkages_are_solved_or_left_out(olaf):
    names, joints = olaf.show.names, np.full((1, len(olaf.show)), 0.1)
    speed = np.linspace(-1, 1, len(names))
    solve = Transmission(load_mechanisms(olaf)).to_actuators
    angles = solve(joints)[0][0]
    rates = (solve(joints + 1e-6 * speed)[0][0] - angles) / 1e-6
    known = [
        Known(axis(name), STATE._replace(position=angle, velocity=rate, torque=1.0))
        for name, angle, rate in zip(names, angles, rates, strict=True)
    ]
    position, velocity, torque = np.array([*JointSide(olaf).motions(known).values()]).T
    np.testing.assert_allclose(position, 0.1)
    np.testing.assert_allclose(velocity, speed, atol=1e-4)
    assert torque @ velocity == pytest.approx(rates.sum(), abs=1e-4)  # the same power
    assert list(JointSide(olaf).motions(known[1:])) == list(names[2:])  # no swing, so no pitch
