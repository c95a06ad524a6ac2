"""Against a plant whose torque follows the command, with real heating off the model."""

from dataclasses import replace

import numpy as np
import pytest

from olaf_core import TICK
from olaf_core.character import load_character
from olaf_core.signals import Command, Measurement
from olaf_description import OLAF
from olaf_thermal.governor import Governor
from olaf_thermal.model import ThermalModel

CHARACTER = load_character(OLAF)
KNEE, PITCH = (CHARACTER.body.names.index(name) for name in ("left_knee", "neck_pitch"))


def asked():
    return Command(
        np.array([True]), np.array([[0.3, 0, 0]]), np.array([[0.2, 0.65, 0]]), np.zeros((1, 4))
    )


def run(governor, torque_of, seconds, start, heating=1.0):
    """Returns the peak temperature, the last temperatures and the last command."""
    model = ThermalModel.of(CHARACTER.body.thermal)
    model = replace(model, heating=model.heating * heating)
    temperature, torque = np.full((1, 15), start, dtype=float), np.zeros((1, 15))
    peak = 0
    for _ in range(round(seconds / TICK)):
        measured = Measurement(None, 0 * torque, torque, temperature.round(), None, None, None)
        command = governor.govern(measured, asked())
        torque = torque + 0.1 * (torque_of(command) - torque)
        temperature = model.advance(temperature, torque, TICK)
        peak = max(peak, temperature.max())
    return peak, temperature[0], command


def heavy_head(command):
    return np.eye(15)[PITCH] * (0.47 + 3.6 * command.neck[0, 1])


def test_it_changes_nothing_while_cool():
    governor = Governor(CHARACTER)
    peak, _, command = run(governor, lambda c: 2 * heavy_head(c), 2, start=45)
    assert 60 < peak < 70
    for name, values in vars(asked()).items():
        np.testing.assert_array_equal(getattr(command, name), values)
    assert governor.action() == ""


@pytest.mark.parametrize("heating", [0.8, 1.0, 1.3])
def test_a_hot_neck_is_eased_no_more_than_it_needs(heating):
    governor = Governor(CHARACTER)
    peak, last, command = run(governor, heavy_head, 90, start=50, heating=heating)
    assert 77 < last[PITCH] <= peak <= 80
    assert (command.velocity[0, 0], command.neck[0, 0]) == (0.3, 0.2)
    assert governor.action().startswith("neck_pitch eased to")


def test_it_lets_go_once_the_load_is_gone():
    governor = Governor(CHARACTER)
    _, last, _ = run(governor, heavy_head, 30, start=60)
    assert governor.action()
    run(governor, lambda _: 0, 10, start=last)
    assert governor.action() == ""


@pytest.mark.parametrize(("stepping", "says"), [(6, "speed and posture"), (13, "walking stopped")])
def test_a_hot_leg_slows_him_and_in_the_end_stops_him(stepping, says):
    def load(command):
        return np.eye(15)[KNEE] * (stepping + 28 * command.velocity[0, 0] if command.walk[0] else 3)

    governor, said = Governor(CHARACTER), []
    peak, _, _ = run(governor, lambda c: (said.append(governor.action()), load(c))[1], 90, start=68)
    assert 76 < peak <= 80
    assert any(line.startswith(says) and "left_knee" in line for line in said)


def test_a_reading_that_is_not_a_number_is_skipped():
    governor = Governor(CHARACTER)
    run(governor, heavy_head, 0.5, start=np.nan)
    assert run(governor, heavy_head, 30, start=60)[0] <= 80
