"""The check of the IMU and its mounting, on a robot that sits upright and still."""

import math

import numpy as np

from olaf_commissioning.doctor.finding import Finding
from olaf_commissioning.imu_source import NotSetUp, open_imu
from olaf_commissioning.ports import PortError
from olaf_commissioning.tilting import MAX_LEAN
from olaf_core import GRAVITY, Array, rotations
from olaf_core.errors import OlafError
from olaf_hardware.calibration import Calibration, unverified
from olaf_hardware.clock import Clock
from olaf_hardware.imu.conditioner import GAP_TICKS, STILL_TICKS, Conditioner
from olaf_hardware.imu.sample import Sample
from olaf_hardware.wiring import Wiring

LISTEN = STILL_TICKS + GAP_TICKS + 5  # ticks; long enough to tell frozen from still


def check_verified(wiring: Wiring, calibration: Calibration) -> Finding:
    """At rest, a reversed joint and an IMU that faces the wrong way both read true."""
    subject = "IMU and joints"
    if left := unverified(wiring, calibration, remedy=""):
        return Finding("failed", "verified", subject, left, "run olaf verify, once calibrated")
    return Finding("ok", "verified", subject, "by tilting and jogging, and unchanged since")


def check_imu(wiring: Wiring, clock: Clock) -> Finding:
    """It only listens, and writes nothing to the sensor."""
    source, conditioner = (
        wiring.imu.port or wiring.imu.topic or "",
        Conditioner(wiring.imu.rotation),
    )
    try:
        with open_imu(wiring.imu, clock, read_only=True) as read:
            readings = [conditioner.tick(*read()) for _ in range(LISTEN)]
    except NotSetUp as error:
        remedy = "run olaf verify imu, which stores its settings in it"
        return Finding("warning", "imu", source, str(error), remedy)
    except PortError as error:
        return Finding("failed", "imu", source, error.problem, error.remedy)
    except OlafError as error:
        return Finding("failed", "imu", source, str(error), "correct `imu` in the wiring file")
    if conditioner.trouble or not (heard := [each for each in readings if each]):
        remedy = "keep him still, cycle the sensor's power, and check its units"
        return Finding("failed", "imu", source, conditioner.trouble, remedy)
    return _judge(wiring.imu_frame, source, heard[-1])


def _judge(to_torso: Array, source: str, reading: Sample) -> Finding:
    up = to_torso @ rotations.from_quaternion(np.array(reading.orientation))[2]
    force = to_torso @ np.array(reading.acceleration)
    roll, pitch = np.degrees([math.atan2(up[1], up[2]), math.atan2(-up[0], math.hypot(*up[1:]))])
    detail = f"the torso's roll is {roll:+z.0f}° and its pitch {pitch:+z.0f}°"
    if np.linalg.norm(force - GRAVITY * up) > GRAVITY / 5:
        detail = f"its acceleration of {force.round(1).tolist()} m/s² does not fit its orientation"
        remedy = "keep him still; the sensor must report gravity, upwards and in m/s²"
        return Finding("failed", "imu", source, detail, remedy)
    if up[2] < math.cos(MAX_LEAN):
        remedy = "sit him upright; if he is, correct imu.rotation in the wiring file"
        return Finding("failed", "imu", source, detail, remedy)
    return Finding("ok", "imu", source, detail)
