"""`olaf eval actuator`: one series-elastic actuator on a test bench.

The bench holds or moves the joint, and calls the actuator model as a physics engine's step does.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.character import Character
from olaf_core.elastic import LOOP_PERIOD, Elastic, ForceLoop
from olaf_core.errors import OlafError, unknown_name
from olaf_core.schema import Actuator
from olaf_sim.actuators import build_actuators
from olaf_sim.variation import Variation
from olaf_training.trials.bars import Bar

BARS = {"response_error_db": Bar("≤", 1), "observer_error_ratio": Bar("≤", 0.3)}

LOWEST, HIGHEST, TONES = 1.0, 250.0, 240  # Hz, Hz and how many; a higher notch extends the sweep
SWING = 1.0  # Hz, at which the bench moves the joint or the demand
_CEILING = 800.0  # Hz, short of half the loop's rate
_SMALL = 1e-3  # of the peak torque, which keeps a sweep clear of the motor's limits
_WINDOW = 2.0  # s over which a response is measured
_LONGEST_SETTLING = 8.0  # s
_EXACT = Variation(armature=0, gain=0, joint_friction=0, spring=0)
_OPEN_LOOP = ForceLoop(proportional=0, integral=0, derivative=0, observer_hz=0)


@dataclass(frozen=True)
class Bench:
    """Responses are complex ratios at `hertz`, with the joint locked."""

    name: str
    analytic_notch: float | None  # Hz
    hertz: Array
    spring: Array  # the spring's force over the motor's, simulated
    output: Array  # the output's force over the motor's, simulated
    analytic_spring: Array
    analytic_output: Array
    lumped_output: Array  # analytic, if rotor and housing were one mass
    closed_loop: Array  # the output's force over the force loop's demand, simulated
    time: Array  # s
    swung: Array  # [time, 2] N·m of error with and without the observer, as the joint is swung
    locked: Array  # the same with the joint locked, as the demand swings

    def figures(self) -> dict[str, Any]:
        errors = (self.spring / self.analytic_spring, self.output / self.analytic_output)
        swung, locked = (np.sqrt(np.square(each).mean(0)) for each in (self.swung, self.locked))
        fallen = self.hertz[np.abs(self.closed_loop) < math.sqrt(0.5)]
        share = np.abs(self.output / self.spring)  # a notch takes it under a half
        return {
            "actuator": self.name,
            "response_error_db": float(np.abs(decibels(np.array(errors))).max()),
            "observer_error_ratio": float(swung[0] / swung[1]),
            "lumped_error_db": float(np.abs(decibels(self.output / self.lumped_output)).max()),
            "notch_hz": float(self.hertz[share.argmin()]) if share.min() < 0.5 else None,
            "analytic_notch_hz": self.analytic_notch,
            "force_bandwidth_hz": float(fallen[0]) if len(fallen) else None,
            "force_error_nm": float(swung[0]),
            "force_error_without_observer_nm": float(swung[1]),
            "locked_observer_error_ratio": float(locked[0] / locked[1]),
        }


def choose_actuator(character: Character | None, name: str | None) -> tuple[str, Actuator]:
    """By default the first ball screw, or else spring. With no character, the example biped's."""
    if character is None:
        from olaf_import.elastic_biped import ACTUATORS  # the importer takes a second to load

        types = {key: Actuator.model_validate(each) for key, each in ACTUATORS.items()}
    else:
        types = character.file.actuators
    screws = {key: bool(each.elastic.ball_screw) for key, each in types.items() if each.elastic}
    if character and not screws:
        raise OlafError(
            f"no actuator of {character.name} has the key `elastic`; without --character, an"
            " example is swept"
        )
    name = name or max(screws, key=screws.__getitem__)
    if name not in screws:
        raise OlafError(f"--actuator: {unknown_name('elastic actuator', name, screws)}")
    return name, types[name]


def run_bench(name: str, actuator: Actuator) -> Bench:
    elastic = _elastic(actuator)
    stiffness, damping, housing = elastic.spring
    notch = math.sqrt(stiffness / housing) / math.tau if housing else None
    hertz = np.geomspace(LOWEST, min(max(HIGHEST, 1.2 * (notch or 0)), _CEILING), TONES)
    s = 1j * math.tau * hertz
    sprung = housing * s**2 + damping * s + stiffness
    plant = sprung + actuator.armature * s**2 + actuator.viscous_friction * s

    linear = actuator.model_copy(update={"static_friction": 0.0})
    (spring, _), (output, closed_loop) = sweep([with_loop(linear, _OPEN_LOOP), linear], hertz)

    blind = with_loop(actuator, elastic.force_loop.model_copy(update={"observer_hz": 0.0}))
    time = np.arange(round(3 / SWING / LOOP_PERIOD)) * LOOP_PERIOD
    wave, load = np.sin(math.tau * SWING * time), actuator.peak_torque / 4
    demands = np.column_stack([np.full_like(time, load), load * wave])
    speeds = np.column_stack([actuator.top_speed / 10 * wave, np.zeros_like(time)])
    errors = drive([actuator, blind], demands, speeds)[1] - demands[..., None]
    settled = time >= 1 / SWING
    swung, locked = errors[settled].swapaxes(0, 1)
    analytic = stiffness / plant, sprung / plant, (stiffness + damping * s) / plant
    responses = spring, output, *analytic, closed_loop
    return Bench(name, notch, hertz, *responses, time[settled], swung, locked)


def sweep(types: list[Actuator], hertz: Array) -> Array:
    """[spring or output, type, tone]: its force over the demand, for a small sine at each tone."""
    first, spring = types[0], _elastic(types[0]).spring
    decay = (spring.damping + first.viscous_friction) / (2 * (first.armature + spring.housing))
    settling = min(max(8 / decay, 1.0), _LONGEST_SETTLING)
    rows = round(_WINDOW / LOOP_PERIOD)
    # A demand is held for a period, so it stands for the period's middle.
    time = (np.arange(round(settling / LOOP_PERIOD) + rows) + 0.5) * LOOP_PERIOD
    phase = math.tau * time[:, None] * hertz
    demands = _SMALL * first.peak_torque * np.sin(phase)
    forces = drive(types, demands, np.zeros_like(demands))[:, -rows:]
    tone = np.hanning(rows)[:, None] * np.exp(-1j * phase[-rows:])
    found = np.einsum("ktnj,tn->kjn", forces, tone) / (demands[-rows:] * tone).sum(0)
    found[0] *= np.exp(-1j * math.pi * hertz * LOOP_PERIOD)  # the spring is read at a period's end
    return found


def drive(types: list[Actuator], demands: Array, speeds: Array) -> Array:
    """[spring or output, time, case, type] N·m, for [time, case] of N·m asked and of rad/s."""
    shape = (demands.shape[1], len(types))
    actuators = build_actuators(types, shape[0], LOOP_PERIOD, _EXACT, np.random.default_rng(0))
    actuators.reset(np.arange(shape[0]))
    forces, kp, kd = np.empty((2, len(demands), *shape)), np.ones(shape), np.zeros(shape)
    for row, (demand, speed) in enumerate(zip(demands, speeds, strict=True)):
        forces[1, row] = actuators.drive(demand[:, None] * kp, speed[:, None] * kp, kp, kd)
        forces[0, row] = actuators.torque
    return forces


def with_loop(actuator: Actuator, loop: ForceLoop) -> Actuator:
    elastic = _elastic(actuator).model_copy(update={"force_loop": loop})
    return actuator.model_copy(update={"elastic": elastic})


def decibels(ratio: Array) -> Array:
    return 20 * np.log10(np.abs(ratio))


def _elastic(actuator: Actuator) -> Elastic:
    assert actuator.elastic is not None
    return actuator.elastic
