"""One actuator's log, out of a recording."""

import sys
from pathlib import Path

import numpy as np

from olaf_core.errors import OlafError
from olaf_recording.reader import Recording
from olaf_recording.series import read_history
from olaf_thermal.fitting.log import Log

_RESTART = 1000.0  # s put between two epochs, so that the fit takes a restart for a gap


def read_recorded_log(path: Path, actuator: str | None, speed: bool) -> Log:
    recording = Recording(path)
    if actuator is None:
        names = ", ".join(read_history(recording, targets=False, end=10.0).states)
        raise OlafError(f"{path}: choose with --actuator from: {names}")
    remedy = "cut it with `ros2 bag convert`"
    series = read_history(recording, [actuator], targets=False, remedy=remedy).states[actuator]
    for warning in recording.warnings:
        print(f"{path}: {warning}", file=sys.stderr)
    fields = {"temperature": "temperature", "torque": "effort"}
    fields |= {"speed": "velocity"} if speed else {}
    names_by_role = {"time": "stamp"} | {role: f"{actuator} {f}" for role, f in fields.items()}
    values = {role: series.values[field].astype(float) for role, field in fields.items()}
    restarts = np.r_[0, np.cumsum(np.diff(series.epoch) != 0)]
    return Log(
        names_by_role,
        series.time + _RESTART * restarts,
        values["temperature"],
        values["torque"],
        values.get("speed"),
    )
