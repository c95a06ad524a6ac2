"""How far one simulated robot may differ from its description. Unmarked values are ours."""

from dataclasses import dataclass, replace

from olaf_core.character import Character

SMALL_DRIVE = 2.0  # N·m of peak torque

_OLAF_HEIGHT = 0.295  # m, the standing height that `VARIATION`'s lengths are for


@dataclass(frozen=True)
class Variation:
    """Half-widths of uniform draws, except where a range or a deviation is named.

    The defaults are a robot that is built as drawn, with real drives and sensors.
    """

    # Drives
    target_delay: tuple[float, float] = (0.0, 0.01)  # s on the bus, before an actuator's own delay
    encoder_offset: float = 0.02  # rad (BDX)
    armature: float = 0.2  # share (BDX)
    gain: float = 0.05  # share
    joint_friction: float = 0.2  # share
    spring: float = 0.05  # share, of a series spring's stiffness
    position_noise: float = 2e-4  # rad, deviation
    velocity_noise: float = 0.05  # rad/s, deviation
    torque_noise: float = 0.1  # N·m, deviation; in proportion below a peak of SMALL_DRIVE
    # IMU
    imu_delay: tuple[float, float] = (0.0, 0.01)  # s
    imu_mounting: float = 0.01  # rad about each axis
    tilt_bias: float = 0.005  # rad, of the IMU's own fusion
    heading_drift: float = 0.001  # rad/s
    gyro_bias: float = 0.01  # rad/s
    accelerometer_bias: float = 0.1  # m/s²
    orientation_noise: float = 5e-4  # rad, deviation
    gyro_noise: float = 0.01  # rad/s, deviation
    accelerometer_noise: float = 0.05  # m/s², deviation
    # Body and floor
    mass: float = 0.0  # share, for each link
    centre_of_mass: float = 0.0  # m, of the torso
    floor_friction: tuple[float, float] = (0.8, 0.8)
    floor_softness: tuple[float, float] = (0.012, 0.012)  # s, time constant of a contact
    floor_slope: float = 0.0  # rad about each axis
    costume: float = 0.0  # share, of each piece's stiffness and damping
    costume_fit: float = 0.0  # share, of each piece's clearance or slack


# What training and evaluation draw from. It is wider than the robot of `olaf sim`.
VARIATION = Variation(
    gain=0.1,
    joint_friction=0.4,
    spring=0.1,
    imu_delay=(0.0, 0.012),
    imu_mounting=0.015,
    tilt_bias=0.01,
    gyro_bias=0.02,
    accelerometer_bias=0.15,
    mass=0.1,
    centre_of_mass=0.012,
    floor_friction=(0.5, 1.1),
    floor_softness=(0.01, 0.018),
    floor_slope=0.015,
    costume=0.5,
    costume_fit=0.1,
)


def training_variation(character: Character) -> Variation:
    """`VARIATION`, brought to the character's size."""
    shift = VARIATION.centre_of_mass * character.standing_height / _OLAF_HEIGHT
    return replace(VARIATION, centre_of_mass=shift)
