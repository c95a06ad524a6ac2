"""Logs with known parameters, made by an integrator that shares no code with the fit."""

import numpy as np
import pytest
from scipy.signal import StateSpace, lsim


def synthesize(
    seconds=1200,
    step=0.5,
    alpha=0.038,
    beta=0.377,
    ambient=43.94,
    share=0.0,
    housing_time=600.0,
    friction=0.0,
    hold=30.0,
    torque=None,
    start=None,
    seed=0,
):
    """Columns of time, whole-degree temperature, torque and speed."""
    random = np.random.default_rng(seed)
    time = np.arange(0, seconds, step)
    levels = random.uniform(0, 1, (2, int(seconds / hold) + 1))[:, (time // hold).astype(int)]
    torque = 2.2 * levels[0] if torque is None else np.broadcast_to(torque, time.shape)
    speed = 4 * levels[1]
    system = [[-alpha, alpha], [share / housing_time, -1 / housing_time]]
    model = StateSpace(system, [[beta, friction], [0, 0]], [[1, 0]], [[0, 0]])
    first = [0 if start is None else start - ambient, 0]
    rise = lsim(model, np.column_stack([torque**2, speed]), time, first, interp=False)[1]
    measured = torque + random.normal(0, 0.02, len(time))
    return {
        "time": time,
        "temperature": np.round(ambient + rise),
        "torque": measured,
        "speed": speed,
    }


@pytest.fixture(name="synthesize")
def _synthesize():
    return synthesize


@pytest.fixture
def save(tmp_path):
    def write(columns):
        path = tmp_path / "log.csv"
        table = np.column_stack(list(columns.values()))
        np.savetxt(path, table, "%.4f", ",", header=",".join(columns), comments="")
        return path

    return write
