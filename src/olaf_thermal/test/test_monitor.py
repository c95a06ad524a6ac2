import numpy as np
import pytest
from scipy.integrate import solve_ivp

from olaf_core.schema import Thermal
from olaf_thermal.health import Level
from olaf_thermal.model import ThermalModel
from olaf_thermal.monitor import Monitor
from olaf_thermal.sensor_check import Sensor

LIMITS = {"hold_below": 80, "rest_at": 85, "cut_off": 90}
NECK = Thermal(cooling=0.038, heating=0.377, ambient=43.94, **LIMITS)
HOUSED = NECK.model_copy(update={"housing_share": 0.4, "housing_time": 300.0, "friction": 0.05})
STEP = 0.1


class Bench:
    """Actuators that differ from their model, stepped by Euler's method beside a monitor."""

    def __init__(self, model=NECK, heating=1.0, cooling=1.0, warmer=0.0, start=None):
        self.model = model
        self.heating, self.cooling, warmer = np.atleast_1d(
            *np.broadcast_arrays(heating, cooling, warmer)
        )
        self.ambient = model.ambient + warmer
        self.housing = self.ambient.copy()
        self.true = self.ambient.copy() if start is None else np.full(len(warmer), float(start))
        self.sensor = np.round
        self.time = 0.0
        self.monitor = Monitor([model] * len(warmer), 0.0, np.round(self.true))
        self.errors, self.verdicts = [], set()

    def run(self, seconds, torque, speed=0.0):
        m, ones = self.model, np.ones(len(self.true))
        for _ in range(round(seconds / STEP)):
            self.time += STEP
            flow = self.cooling * m.cooling * (self.true - self.housing)
            self.true += STEP * (self.heating * m.heating * torque**2 + m.friction * speed - flow)
            settled = self.ambient + m.housing_share * (self.true - self.ambient)
            self.housing += STEP * (settled - self.housing) / (m.housing_time or 1)
            if self.monitor.observe(self.time, torque * ones, speed * ones, self.sensor(self.true)):
                self.errors.append(self.monitor.temperature - self.true)
                if (self.monitor.variance == 0).any():
                    self.verdicts |= {health.sensor for health in self.monitor.health()}
        return self.monitor.health()[0]

    def wander(self, seconds):
        random = np.random.default_rng(0)
        while self.time < seconds:
            self.run(random.uniform(3, 60), random.choice([0, 0.5, 1.2, 1.9, 2.3]), random.random())


@pytest.mark.parametrize("heating", [0.7, 1.0, 1.3])
def test_the_estimate_is_finer_than_the_readings(heating):
    bench = Bench(heating=heating)
    bench.wander(400)
    assert np.sqrt(np.mean(np.square(bench.errors))) < 0.7 * np.sqrt(1 / 12)


@pytest.mark.parametrize("model", [NECK, HOUSED], ids=["paper", "housing"])
@pytest.mark.parametrize("start", [None, 75])
def test_a_rough_model_a_cold_room_and_a_hot_start_raise_no_alarm(model, start):
    heating, cooling, warmer = np.meshgrid([0.7, 1, 1.3], [0.9, 1, 1.1], [-22, 0, 10])
    bench = Bench(model, heating.ravel(), cooling.ravel(), warmer.ravel(), start)
    bench.wander(900)
    assert bench.verdicts == set()


def test_a_temperature_held_level_by_its_load_is_not_called_stuck():
    bench = Bench(heating=1.3, start=78)
    assert bench.run(300, np.sqrt(0.038 * (78 - 43.94) / 0.377 / 1.3)).reading == 78
    assert bench.verdicts == set()


@pytest.mark.parametrize(("model", "torque"), [(NECK, 2.1), (HOUSED, 1.5)])
@pytest.mark.parametrize("heating", [1.0, 1.3])
def test_time_to_limit_comes_true(model, torque, heating):
    bench = Bench(model, heating=heating)
    bench.run(60, 0.0)
    forecast = bench.run(20, torque, 2.0).time_to_limit

    def rates(_, state):
        inner, outer = state
        heat = heating * model.heating * torque**2 + 2 * model.friction
        settled = model.ambient + model.housing_share * (inner - model.ambient)
        return heat - model.cooling * (inner - outer), (settled - outer) / (model.housing_time or 1)

    state = [bench.true[0], bench.housing[0]]
    solution = solve_ivp(rates, (0, 2000), state, events=lambda _, y: y[0] - 80, rtol=1e-8)
    assert forecast == pytest.approx(solution.t_events[0][0], rel=0.15)


def test_levels_follow_the_limits():
    bench = Bench()
    cool = bench.run(20, 1.0)
    assert (cool.level, cool.message, cool.values["time_to_limit"]) == (Level.OK, "ok", "inf")
    soon = bench.run(8, 2.8)
    assert (soon.level, soon.message[:9]) == (Level.WARN, "80 °C in ")
    hot = bench.run(7, 2.8)
    assert (hot.level, hot.message) == (Level.WARN, "past 80 °C")
    assert bench.run(5, 2.8).level == Level.ERROR


@pytest.mark.parametrize("warm_up", [0.0, 1.3], ids=["at rest", "while warm"])
def test_a_stuck_sensor_is_reported_before_the_limit_and_until_it_moves(warm_up):
    bench = Bench()
    frozen = bench.run(60, warm_up).reading
    bench.sensor = lambda true: np.array([frozen])
    while (health := bench.run(0.5, 2.2)).sensor == Sensor.OK:
        assert bench.true < 80
    assert health.level == Level.WARN
    assert f"sensor stuck at {frozen:g} °C" in bench.run(5, 2.2).message
    assert bench.monitor.temperature == pytest.approx(bench.true, abs=1)
    assert bench.run(200, warm_up).sensor == Sensor.STUCK
    bench.sensor = np.round
    assert bench.run(20, 1.7).sensor == Sensor.OK


@pytest.mark.parametrize(("heating", "verdict"), [(3.0, Sensor.HIGH), (0.3, Sensor.LOW)])
def test_a_sensor_that_disagrees_is_reported_and_never_talked_down(heating, verdict):
    bench = Bench(heating=heating)
    bench.run(60, 0.0)
    health = bench.run(12, 2.6)
    assert health.sensor == verdict
    assert "disagrees with the model" in health.message
    assert health.temperature >= health.reading


def test_one_wild_reading_is_soon_forgotten():
    bench = Bench()
    bench.run(30, 1.0)
    bench.sensor = lambda true: np.array([127.0])
    assert bench.run(0.5, 1.0).sensor == Sensor.HIGH
    bench.sensor = np.round
    health = bench.run(3, 1.0)
    assert (health.level, health.temperature) == (Level.OK, pytest.approx(bench.true[0], abs=1))


@pytest.mark.parametrize("jump", [600.0, -5.0])
def test_a_jump_in_time_starts_afresh(jump):
    bench = Bench()
    bench.run(20, 2.0)
    bench.time += jump
    bench.true[:] = 45
    assert bench.run(2, 0.0).message == "ok"
    assert bench.verdicts == set()


def test_an_actuator_that_drops_out_and_returns_cooler_is_believed_and_troubles_no_other():
    level, idle = np.full(2, NECK.ambient), np.zeros(2)
    monitor, known = Monitor([NECK, NECK], 0.0, level + np.array([30, 0])), []
    for time in np.arange(1, 100) / 10:
        reading = level + np.array([np.nan if time < 5 else 0, 0])
        monitor.observe(time, idle, idle, reading)
        known.append(monitor.known.tolist())
    assert known[10] == known[49] == [True, True] and known[30] == [False, True]
    assert [health.message for health in monitor.health()] == ["ok", "ok"]
    assert monitor.temperature == pytest.approx(level, abs=0.1)


@pytest.mark.parametrize(("low", "high", "period"), [(70, 71, 1), (60, 61, 37), (70, 70.01, 3)])
def test_a_stuck_sensor_whose_last_digit_flickers_is_replaced_by_the_model(low, high, period):
    neck = [NECK]
    model, true, torque = ThermalModel.of(neck), np.array([float(low)]), np.array([2.7])
    monitor = Monitor(neck, 0.0, true)
    for tick in range(1, 1500):
        true = model.advance(true, torque, 0.02)
        monitor.observe(
            tick * 0.02, torque, 0 * torque, np.array([(low, high)[tick // period % 2]])
        )
        assert true < 78 or monitor.trusted > true - 4
    assert true > 90 and monitor.health()[0].sensor == Sensor.STUCK
