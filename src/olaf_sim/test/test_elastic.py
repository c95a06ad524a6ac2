"""Series-elastic actuators against MuJoCo's own mechanics, and against transfer functions."""

import shutil

import mujoco
import numpy as np
import pytest
from scipy import signal

from olaf_core.character import load_character
from olaf_core.elastic import LOOP_PERIOD
from olaf_core.elastic_stability import poles
from olaf_core.errors import OlafError
from olaf_core.schema import Actuator
from olaf_core.signals import Targets
from olaf_description import OLAF
from olaf_hardware.emulation.bench import Bench
from olaf_hardware.reference import reference_pose
from olaf_hardware.wiring import load_wiring
from olaf_motion.standing import neutral_pose
from olaf_sim.actuators import build_actuators, model_of
from olaf_sim.emulation.robot import ShaftDrivenRobot
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import Variation

EXACT = Variation(armature=0, gain=0, joint_friction=0, spring=0, encoder_offset=0)
OPEN = {"proportional": 0, "integral": 0, "derivative": 0, "observer_hz": 0}
ROTARY = {"rotary": {"stiffness": 100, "damping": 0.05}}
LEVER = 0.025
SCREW = {"ball_screw": {"stiffness": 160e3, "damping": 40, "housing_mass": 1.0, "lever_arm": LEVER}}
MOTOR = {
    "peak_torque": 8,
    "corner_speed": 100,
    "top_speed": 200,
    "static_friction": 0,
    "viscous_friction": 0.01,
    "backlash": (0, 0),
    "armature": 0.002,
}


def elastic(spring=ROTARY, loop=None, **motor):
    return Actuator(**MOTOR | motor, elastic=spring | {"force_loop": loop or {}})


def built(*types, timestep=LOOP_PERIOD, count=1, variation=EXACT):
    actuators = build_actuators(types, count, timestep, variation, np.random.default_rng(0))
    actuators.reset(np.arange(count))
    return actuators


def driven(actuators, demands, speed=0.0):
    """[time, output or reported, joint] N·m, for a joint that is held at one speed."""
    ones = np.ones_like(actuators.torque)
    rows = [
        (actuators.drive(demand * ones, speed * ones, ones, 0 * ones), actuators.torque)
        for demand in demands
    ]
    return np.array(rows)[:, :, 0]


def with_load(actuator, load, timestep, seconds, pull, kd=0.0):
    """The angles of a free load, stepped as an engine does. `pull(angle)` is the demand."""
    actuators, ones = built(actuator, timestep=timestep), np.ones((1, 1))
    inertia = load + sum(model_of(actuator).inertia(actuator, kd, timestep))
    angle, speed, angles = 0 * ones, 0 * ones, []
    for _ in range(round(seconds / timestep)):
        speed = speed + timestep * actuators.drive(pull(angle) * ones, speed, ones, kd) / inertia
        angle = angle + timestep * speed
        angles.append(angle.item())
    return np.array(angles)


def test_a_ball_screw_moves_a_load_as_two_nested_slides_do_in_mujoco():
    """The housing slides on its spring, and the screw slides in the housing."""
    screw, mass, force = SCREW["ball_screw"], 2.0, 40.0
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><option timestep="5e-5" gravity="0 0 0" integrator="RK4"/><worldbody><body>
          <joint type="slide" stiffness="{screw["stiffness"]}" damping="{screw["damping"]}"/>
          <inertial pos="0 0 0" mass="{screw["housing_mass"]}" diaginertia="1 1 1"/>
          <body>
            <joint type="slide" armature="{0.002 / LEVER**2}" damping="{0.01 / LEVER**2}"/>
            <inertial pos="0 0 0" mass="{mass}" diaginertia="1 1 1"/>
          </body>
        </body></worldbody></mujoco>""")
    data, expected = mujoco.MjData(model), []
    data.qfrc_applied[1] = force
    for _ in range(100):
        mujoco.mj_step(model, data, 10)
        expected.append(data.qvel.sum() / LEVER)

    def speeds(spring):
        load = mass * LEVER**2
        angles = with_load(elastic(spring, OPEN), load, LOOP_PERIOD, 0.05, lambda _: force * LEVER)
        return np.diff(angles, prepend=0) / LOOP_PERIOD

    assert np.abs(speeds(SCREW) - expected).max() < 0.1  # rad/s, of 14
    no_housing = {"rotary": {"stiffness": 100, "damping": 0.025}}
    assert np.abs(speeds(no_housing) - expected).max() > 0.4


@pytest.mark.parametrize("observer_hz", [0, 30])
def test_the_locked_force_loop_steps_as_its_transfer_function_with_or_without_the_observer(
    observer_hz,
):
    loop = {"proportional": 1, "integral": 40, "derivative": 0.006, "observer_hz": observer_hz}
    time = np.arange(301) * LOOP_PERIOD
    # k (2 s + 40) / (s (J s² + b s + k) + k (0.006 s² + s + 40))
    _, expected = signal.step(([200, 4000], [0.002, 0.06 + 0.6, 200, 4000]), T=time)
    reported = driven(built(elastic(loop=loop)), np.ones(300))[:, 1, 0]
    np.testing.assert_allclose(reported, expected[1:], atol=0.04)


def test_the_observer_alone_cancels_friction_and_a_weak_motor():
    alone = {"proportional": 0, "integral": 0}
    types = [elastic(loop=alone | {"observer_hz": hz}, static_friction=0.3) for hz in (0, 30)]
    actuators = built(*types)
    actuators.gain *= 0.8
    output = driven(actuators, np.full(500, 2.0), speed=3.0)[-1, 0]
    assert output == pytest.approx([0.8 * 2 - 0.3 - 0.01 * 3, 2], abs=1e-3)
    assert actuators.motor_torque[0, 1] == pytest.approx(2.33, abs=1e-3)  # which is what heats it


@pytest.mark.parametrize("observer_hz", [0, 30])
def test_controllers_are_told_the_friction_that_gets_through(observer_hz):
    actuator = elastic(loop={"integral": 0, "observer_hz": observer_hz}, static_friction=0.3)
    static, viscous = actuator.felt_friction
    output = driven(built(actuator), np.zeros(500), speed=3.0)[-1, 0, 0]
    assert output == pytest.approx(-static - 3 * viscous, abs=1e-3)


def test_nothing_winds_up_while_the_motor_is_at_its_limit():
    output = driven(built(elastic()), [20.0] * 1000 + [1.0] * 200)[:, 0, 0]
    assert output[999] == pytest.approx(8, abs=0.1)
    assert np.abs(output[1100:] - 1).max() < 0.2


@pytest.mark.parametrize(("armature", "stable"), [(0.002, True), (0.01, False)])
def test_a_swing_dies_or_grows_at_the_rate_that_the_character_s_check_predicts(armature, stable):
    actuator = elastic(loop={"integral": 0, "proportional": 0.5}, armature=armature)
    roots = poles(actuator, 11, 0.3, 0.002)
    slowest = max(roots[roots.imag > 1], key=np.real)
    assert (slowest.real < 0) == stable
    angles = with_load(actuator, 0.002, LOOP_PERIOD, 0.5, lambda q: 11 * (1e-4 - q), 0.3) - 1e-4
    peaks = signal.find_peaks(angles)[0][1:]
    growth = np.polyfit(peaks * LOOP_PERIOD, np.log(angles[peaks]), 1)[0]
    assert growth == pytest.approx(slowest.real, rel=0.15)
    assert 2 * np.pi / np.diff(peaks).mean() / LOOP_PERIOD == pytest.approx(slowest.imag, rel=0.05)


@pytest.mark.parametrize("spring", [ROTARY, SCREW])
def test_training_s_long_step_is_stable_on_any_link_and_close_on_a_leg(spring):
    def step(load, timestep):
        return with_load(elastic(spring), load, timestep, 0.4, lambda q: 11 * (0.1 - q), 0.3)

    assert step(1e-6, 0.005)[-10:] == pytest.approx(0.1, abs=0.002)
    assert step(0.02, 0.005) == pytest.approx(step(0.02, LOOP_PERIOD)[9::10], abs=0.01)


def test_each_joint_of_a_mixed_robot_acts_as_it_would_alone():
    types = [elastic(), Actuator(**MOTOR), elastic(SCREW), Actuator(**MOTOR | {"peak_torque": 1})]
    mixed, demands = built(*types), np.linspace(0, 3, 40)
    mixed.offset, mixed.gain = np.array([[1.0, 2, 3, 4]]), np.array([[1.0, 0.9, 0.8, 0.7]])
    together = driven(mixed, demands, 1.0)
    assert mixed.encoder(np.zeros((1, 4))).tolist() == [[1, 2, 3, 4]]
    for joint, each in enumerate(types):
        alone = built(each)
        alone.gain *= 1 - joint / 10
        np.testing.assert_allclose(together[..., joint], driven(alone, demands, 1.0)[..., 0])


def test_a_reset_gives_one_robot_a_slack_spring_that_moves_with_its_joint():
    actuators = built(elastic(), count=2)
    driven(actuators, np.full(200, 2.0))
    actuators.reset(np.array([0]))
    fresh = driven(built(elastic()), np.zeros(20), speed=5.0)
    np.testing.assert_allclose(driven(actuators, np.zeros(20), speed=5.0), fresh)
    assert np.abs(fresh).max() < 0.05


def test_a_drive_misreads_its_force_by_as_much_as_its_spring_differs():
    actuators = built(elastic(), count=200, variation=Variation(spring=0.1), timestep=0.005)
    ones = np.ones((200, 1))
    for _ in range(100):
        output = actuators.drive(ones, 0 * ones, ones, 0 * ones)
    assert actuators.torque == pytest.approx(1, abs=0.005)
    assert (output.min(), output.max()) == pytest.approx((0.9, 1.1), abs=0.015)


@pytest.fixture(scope="module")
def sprung_olaf(tmp_path_factory):
    """Springs in his legs and neck, and his own geared face and arms."""
    folder = tmp_path_factory.mktemp("sprung")
    shutil.copy(OLAF / "model.xml", folder)
    text = (OLAF / "character.yaml").read_text(encoding="utf-8")
    spring = "  go_m8010_6:\n    elastic: {rotary: {stiffness: 600, damping: 0.2}}\n"
    (folder / "character.yaml").write_text(text.replace("  go_m8010_6:\n", spring), "utf-8")
    return load_character(folder)


def standing(character, sim="mujoco"):
    robot = SimulatedRobot(character, variation=EXACT, sim=sim, timestep=0.004)
    robot.reset(neutral_pose(character))
    joints, aim = robot.joints, robot.position
    targets = Targets(aim, 2 * joints.kp[None], joints.kd[None])
    for _ in range(30):
        robot.step(targets)
    robot.engine.close()
    knees = [joints.names.index(name) for name in ("left_knee", "right_knee")]
    return robot.torso().position[0], robot.actuators.torque[0, knees]


def test_he_stands_on_springs_as_stiffly_as_on_gears(sprung_olaf):
    """The impedance is held at the joint, so the springs add no sag."""
    (place, knees), (rigid_place, rigid_knees) = map(standing, (sprung_olaf, load_character(OLAF)))
    assert place[2] == pytest.approx(rigid_place[2], abs=0.001)
    assert np.abs(knees).min() > 1
    assert knees == pytest.approx(rigid_knees, abs=0.5)


@pytest.mark.slow
def test_springs_carry_him_in_gazebo_as_in_mujoco(sprung_olaf, gazebo):
    (place, knees), (expected, expected_knees) = (
        standing(sprung_olaf, sim) for sim in ("gazebo", "mujoco")
    )
    assert place == pytest.approx(expected, abs=0.004)
    assert knees == pytest.approx(expected_knees, abs=0.5)


def test_the_emulated_servos_refuse_to_pass_for_them(sprung_olaf):
    wiring = load_wiring(load_character(OLAF))
    with pytest.raises(OlafError, match="the emulated drives are geared servos"):
        ShaftDrivenRobot(sprung_olaf, Bench(wiring, reference_pose(sprung_olaf), 0))
