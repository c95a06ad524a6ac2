import math

import numpy as np
import pytest

from olaf_core import units
from olaf_core.units import ANGLE, DAMPING, SPEED, STIFFNESS, TEMPERATURE, TIME, TORQUE

KGF, LBF, INCH, DEGREE = 9.80665, 4.4482216, 0.0254, math.pi / 180

# What a reading of 1 is in our units, and the headings that say so.
KNOWN = [
    (TORQUE, 1, "torque|Torque (N·m)|tau_nm|TORQUE [NM]|Torque, N m|Torque (N.m, filtered)"),
    (TORQUE, 1, "torque_gm6020|Torque_J1|Torque (Newton-metres)|Torque in Nm|left_foot_torque"),
    (TORQUE, 1e-3, "T (mNm)|T (mN·m)|T [mN m]|torquemNm|torque_mnm|T (N·mm)|T / mN*m|T (milliNm)"),
    (TORQUE, 1e6, "T (MN·m)|torque_MNm"),
    (TORQUE, 1e-2, "T (N·cm)|T (Ncm)|torque_ncm|T (cNm)|T (N⋅cm)"),
    (TORQUE, KGF / 100, "T (kg·cm)|T (kgf·cm)|torque_kgcm|torque_kg_cm|T [Kg.cm]|T in kg cm"),
    (TORQUE, KGF / 1e5, "T (gf·cm)|torque_gcm"),
    (TORQUE, LBF / 16 * INCH, "T (oz-in)|T (in-oz)|torque_ozin|T (ozf·in)|T (oz. in)"),
    (TORQUE, LBF * INCH, "T (lb-in)|T (in·lbf)|torque_in_lb"),
    (TORQUE, LBF * 12 * INCH, "T (ft-lb)|T (lbf ft)|T in lb ft|torque_lbft|T (ft-lbs)"),
    (TIME, 1, "time|Time (s)|t_sec|Time (UTC)|Time (seconds since start)|time of day"),
    (TIME, 1e-3, "time_ms|time_msecs|Time (Ms)|millis|timeMs|Time (in ms)|Time (epoch ms)"),
    (TIME, 1e-6, "Time (µs)|time_us|Time [usec]|micros"),
    (TIME, 60, "Time (min)|Time (mins)|time_minutes|Time (min.)"),
    (TIME, 3600, "Time (hr)|Time (hrs)|time_h|Hours"),
    (TIME, 86_400, "Time (day)|time_days"),
    (TEMPERATURE, 1, "temp|Temp (°C)|Temp ℃|temp_c|Temp (deg C)|Temp_K1|Temp (ºC)|dc_motor_temp"),
    (TEMPERATURE, -31 / 1.8, "Temp (℉)|Temp °F|temp_f|tempF|Temp (degF)|Temp (Fahrenheit)|T (ºF)"),
    (TEMPERATURE, -272.15, "Temp (K)|temp_k|Temp [kelvin]|Temp (°K)"),
    (ANGLE, 1, "pos|pos (rad)|pos_raw|head_turn_angle"),
    (ANGLE, DEGREE, "pos (deg)|pos °|pos_degrees|posDeg|pos (º)"),
    (ANGLE, math.tau, "pos (rev)|pos_turns|pos (turn)"),
    (SPEED, 1, "speed|speed (rad/s)|speed_rad_s|speed (rad·s⁻¹)|rot_speed"),
    (SPEED, math.tau / 60, "speed (RPM)|speed_rpm|speed (rev/min)"),
    (SPEED, DEGREE, "speed (°/s)|speed_dps|speed_deg_per_sec|speed (deg/s)"),
    (STIFFNESS, 1 / DEGREE, "kp (Nm/deg)|kp_nm_per_deg"),
    (DAMPING, 1, "kd|kd (N·m·s/rad)|kd (Nms/rad)|kd (Nm/rad/s)"),
]
REFUSED = [
    (TORQUE, "T (N)|T (kg)|torque_kg|T (N/m)|T (kg/cm)|T (foo)|T (0.1 Nm)|torque_0.1Nm"),
    (TORQUE, "T (%)|T %|torque_pct|T (A)|torque_mA|torque_raw|torque_x100|T in kg|T (9**9**9)"),
    (TORQUE, "torque_mNm (Nm)|T (Nm/A)|T (Nm x1000)|torque (kg·m²)"),
    (TIME, "Time (m)|time_m|time_ticks|Time (Hz)|time_10ms|Time (frames)"),
    (TEMPERATURE, "Temp (0.1 °C)|Temp (V)|temp_x10|Temp (raw)|temp_millidegC"),
    (ANGLE, "pos (%)|pos (counts)|pos_mm|pos (Grad)|pos (m)|pos (rad/s)|pos (ppm)"),
    (SPEED, "speed (Hz)|speed (m/s)|speed (1/min)"),
]


@pytest.mark.parametrize(("quantity", "expected", "headings"), KNOWN, ids=range(len(KNOWN)))
def test_a_known_unit_is_converted_in_every_spelling(quantity, expected, headings):
    found = {
        heading: units.convert(np.ones(1), units.unit_in(heading, quantity), quantity)[0]
        for heading in headings.split("|")
    }
    assert found == pytest.approx(dict.fromkeys(found, expected), rel=1e-6)


@pytest.mark.parametrize(
    ("quantity", "heading"), [(q, each) for q, headings in REFUSED for each in headings.split("|")]
)
def test_an_unknown_unit_or_one_of_something_else_is_refused(quantity, heading):
    with pytest.raises(units.UnitError):
        units.unit_in(heading, quantity)
