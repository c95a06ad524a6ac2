import numpy as np
import pytest
from scipy import signal

from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.signals import Targets
from olaf_description import OLAF
from olaf_hardware.gate import Gate

BODY = load_character(OLAF).body


def targets(position):
    return Targets(np.array([position], dtype=float), BODY.kp[None], BODY.kd[None])


@pytest.mark.parametrize("steps", [4, 10, 12])
def test_any_rate_gives_the_continuous_hold_and_filter(steps):
    wanted = np.random.default_rng(0).uniform(-0.05, 0.05, 20)
    gate, got = Gate(BODY), []
    for value in wanted:
        gate.accept(targets(BODY.home + value))
        got += [gate.advance(TICK / steps)[0, 0] for _ in range(steps)]
    time = np.arange(len(got) + 1) * TICK / steps
    held = np.interp(time, np.arange(21) * TICK, [0, *wanted])
    _, expected, _ = signal.lsim(([1], [1 / (2 * np.pi * 37.5), 1]), held, time)
    np.testing.assert_allclose(got, expected[1:], atol=1e-9)


def test_set_points_keep_to_the_speed_and_range_whatever_is_asked():
    random, gate, last = np.random.default_rng(0), Gate(BODY), BODY.home
    for _ in range(100):
        gate.accept(targets(random.normal(0, 100, len(BODY))))
        for _ in range(random.integers(1, 30)):
            point = gate.advance(0.002)[0]
            assert (np.abs(point - last) <= BODY.max_speed * 0.002 + 1e-9).all()
            assert ((point >= BODY.lower - 1e-9) & (point <= BODY.upper + 1e-9)).all()
            last = point


def test_a_late_target_leaves_the_last_one_held():
    gate = Gate(BODY)
    gate.accept(targets(BODY.home + 0.1))
    np.testing.assert_allclose(gate.advance(1.0)[0], BODY.home + 0.1)


@pytest.mark.parametrize(("kp", "spread"), [(BODY.kp, 1), (BODY.kp / 100, 100)])
def test_the_implied_torque_never_passes_the_limit(kp, spread):
    gate = Gate(BODY, 500)
    gate.accept(Targets(BODY.home[None], kp[None], BODY.kd[None]))
    point, position, velocity = np.random.default_rng(0).normal(0, spread, (3, 500, len(BODY)))
    asked = kp * (point - position) - BODY.kd * velocity
    sent = gate.limit(point, position, velocity)
    given = sent.kp * (sent.position - position) - sent.kd * velocity
    np.testing.assert_allclose(given, np.clip(asked, -BODY.max_torque, BODY.max_torque), atol=1e-9)


@pytest.mark.parametrize(("field", "value"), [("position", np.nan), ("kp", np.inf), ("kd", -1.0)])
def test_bad_targets_are_refused_by_name_and_change_nothing(field, value):
    gate, bad = Gate(BODY), Targets(BODY.home[None] + 0.1, BODY.kp[None] * 1, BODY.kd[None] * 1)
    getattr(bad, field)[0, 3] = value
    with pytest.raises(ValueError, match=f"{field} of left_knee"):
        gate.accept(bad)
    np.testing.assert_array_equal(gate.advance(TICK)[0], BODY.home)
    assert not gate.kp.any()


def test_a_reset_starts_only_those_robots_from_where_they_are():
    gate = Gate(BODY, 2)
    gate.accept(Targets(np.tile(BODY.home + 0.1, (2, 1)), BODY.kp[None], BODY.kd[None]))
    gate.reset(np.array([1]), BODY.home - 0.2)
    np.testing.assert_allclose(gate.advance(1.0) - BODY.home, [[0.1] * 15, [-0.2] * 15])


def test_it_starts_in_damping_with_the_set_point_where_the_joint_is():
    gate, position = Gate(BODY), BODY.home[None] + 0.3
    sent = gate.limit(gate.advance(TICK), position, position)
    np.testing.assert_array_equal(sent.position, position)
    np.testing.assert_array_equal(gate.kd[0], BODY.kd)


def test_a_frame_keeps_to_the_limit_at_any_gains_and_never_overshoots_the_set_point():
    random, gate = np.random.default_rng(0), Gate(BODY, 500)
    kp, kd = 10 ** random.uniform(-3, 3, (2, 500, len(BODY))) * (random.random((2, 500, 1)) > 0.2)
    gate.accept(Targets(BODY.home[None], kp, kd))
    position, velocity = random.normal(0, [[[1]], [[10]]], (2, 500, len(BODY)))
    frame = gate.limit(gate.advance(TICK), position, velocity)
    torque = frame.kp * (frame.position - position) - frame.kd * velocity
    assert (np.abs(torque) <= BODY.max_torque + 1e-6).all()
    assert ((frame.position - position) * (frame.position - BODY.home) <= 1e-6).all()
    gentle = kd * np.abs(velocity) <= BODY.max_torque
    np.testing.assert_array_equal(frame.kd[gentle], kd[gentle])
    np.testing.assert_allclose((frame.kd * np.abs(velocity) / BODY.max_torque)[~gentle], 1)
    asked = kp * (BODY.home - position) - kd * velocity
    np.testing.assert_allclose(torque, np.clip(asked, -BODY.max_torque, BODY.max_torque), atol=1e-6)


@pytest.mark.parametrize(("position", "velocity"), [(np.nan, 0.0), (0.0, np.nan)])
def test_an_unknown_reading_lets_no_set_point_through(position, velocity):
    gate = Gate(BODY)
    gate.accept(targets(BODY.home + 0.1))
    sent = gate.limit(gate.advance(TICK), np.array(position), np.array(velocity))
    assert np.isnan(sent.position).all()


def test_zero_gains_and_negative_positions_are_good_targets():
    gate = Gate(BODY)
    gate.accept(Targets(BODY.lower[None], np.zeros((1, len(BODY))), np.zeros((1, len(BODY)))))
    assert not gate.kd.any()


def test_a_bad_gain_that_all_robots_share_is_named_too():
    with pytest.raises(ValueError, match="kp of left_hip_yaw"):
        Gate(BODY, 2).accept(Targets(BODY.home[None], -BODY.kp, BODY.kd))


def torque_under(asked, position, velocity):
    """What a drive applies, once the gate has settled on these targets."""
    gate = Gate(BODY)
    for _ in range(30):
        gate.accept(asked)
        point = gate.advance(TICK)
    sent = gate.limit(point, position, velocity)
    return sent.kp * (sent.position - position) - sent.kd * velocity


def test_velocity_and_feed_forward_add_to_the_torque_and_count_towards_its_limit():
    error, speed, velocity, torque = np.random.default_rng(0).uniform(-1, 1, (4, 1, len(BODY)))
    position, kp, kd = BODY.home + 0.02 * error, BODY.kp[None], BODY.kd[None]
    asked = Targets(BODY.home[None], kp, kd, velocity, torque)
    expected = kp * (BODY.home - position) + kd * (velocity - speed) + torque
    np.testing.assert_allclose(torque_under(asked, position, speed), expected, atol=1e-9)
    asked = Targets(BODY.home[None], 10 * kp, kd, velocity, 2 * BODY.max_torque[None])
    np.testing.assert_allclose(torque_under(asked, position, speed)[0], BODY.max_torque)


def test_feed_forward_neither_undoes_damping_nor_pushes_a_joint_past_its_range():
    ones, kd = np.ones((1, len(BODY))), BODY.kd[None]
    damping = Targets(BODY.home[None], 0 * ones, kd, ones, ones)
    np.testing.assert_allclose(torque_under(damping, BODY.home[None], ones), -kd)
    outward = Targets(BODY.upper[None], BODY.kp[None], kd, ones, ones)
    np.testing.assert_allclose(torque_under(outward, BODY.upper[None], 0 * ones), 0, atol=1e-9)


@pytest.mark.parametrize("field", ["velocity", "torque"])
def test_a_feed_forward_that_is_not_finite_is_refused(field):
    asked = targets(BODY.home)
    getattr(asked, field)[0, 3] = np.inf
    with pytest.raises(ValueError, match=f"{field} of left_knee is inf"):
        Gate(BODY).accept(asked)
