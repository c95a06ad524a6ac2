"""Arming, being picked up and resting, on simulated robots that each differ from the drawing."""

from dataclasses import replace

import numpy as np
import pytest

from olaf_core import GRAVITY, TICK
from olaf_core.character import load_character
from olaf_core.rotations import from_euler, unrotate
from olaf_core.signals import Command, Measurement, Pose
from olaf_description import OLAF
from olaf_motion.standing import neutral_pose
from olaf_policy.controller import Controller
from olaf_policy.power.machine import Event
from olaf_policy.reference import Motions
from olaf_show.controller import ShowController
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import Variation

CHARACTER = load_character(OLAF)
BODY = CHARACTER.body
COUNT = 6
SEAT = 0.17  # m, the torso's height on the skirt


@pytest.fixture(scope="module")
def motions():
    return Motions(CHARACTER)


class Stage:
    """`hook` is the height of a gantry's rope for each robot; at zero it hangs slack."""

    def __init__(self, motions, seated=False, count=COUNT):
        variation = Variation(mass=0.1, centre_of_mass=0.015, floor_friction=(0.5, 1.1))
        self.robot = SimulatedRobot(CHARACTER, count=count, timestep=0.004, variation=variation)
        self.controller = Controller(CHARACTER, count=count, motions=motions)
        sitting = Pose(np.array([[0, 0, SEAT]]), np.zeros((1, 3)), self.controller.rest.path[-1:])
        self.robot.reset(sitting if seated else neutral_pose(CHARACTER))
        self.command, self.hook = Command.still(CHARACTER, count), np.zeros(count)
        self._show = ShowController(CHARACTER).targets(np.tile(CHARACTER.show.home, (count, 1)))
        self._applied = self.robot.physics.batch.bind("qfrc_applied")
        self.targets = None

    @property
    def height(self):
        return self.robot.physics.qpos[:, 2]

    def run(self, seconds, hoist=0.0, **permit):
        """Notes the worst tilt, the largest step in the torque asked for, and who seemed lifted."""
        self.tilt, self.jump, self.seemed_lifted = 0.0, 0.0, np.zeros_like(self.hook, dtype=bool)
        for _ in range(round(seconds / TICK)):
            self.measured = measured = self.sense(self.robot.measure().of(slice(len(BODY))))
            before, self.targets = (
                self.targets,
                self.controller.step(measured, self.command, **permit),
            )
            torques = [t.kp * (t.position - measured.position) for t in (before, self.targets) if t]
            self.jump = max(self.jump, np.ptp(torques, axis=0).max())
            self.hook += hoist * TICK
            self._pull()
            self.robot.step(self.drive(self.targets).joined(self._show))
            self.tilt = np.maximum(self.tilt, np.degrees(np.arccos(self._up[:, 2])))
            self.seemed_lifted |= self.controller.lifted

    def sense(self, measured):
        return measured

    def drive(self, targets):
        return targets

    def _pull(self):
        speed, self._up = self.robot.physics.qvel, self.robot.torso().rotation[:, 2]
        rope = np.maximum(4000 * (self.hook - self.height) - 200 * speed[:, 2], 0)
        taut = np.minimum(rope / (CHARACTER.mass * GRAVITY), 1)[:, None]
        self._applied[:, :2], self._applied[:, 2] = -60 * speed[:, :2] * taut, rope
        self._applied[:, 3:6] = taut * (40 * np.cross([0, 0, 1], self._up) - speed[:, 3:6])


def test_he_stands_up_walks_rests_and_stands_up_again(motions):
    stage = Stage(motions, seated=True)
    controller, neck = stage.controller, len(CHARACTER.legs)
    stage.robot.physics.qpos[:, CHARACTER.model.joint("neck_yaw").qposadr[0]] = 0.8
    stage.command.walk[:], stage.command.velocity[:, 0] = True, 0.2  # held all along
    stage.run(0.4, drive=False)
    assert not stage.targets.kp.any() and stage.measured.position[:, neck].min() > 0.7
    for again in (False, True):
        stage.run(TICK, arm=True)
        np.testing.assert_allclose(stage.targets.position, stage.measured.position)
        assert not stage.targets.kp.any()
        stage.run(5.1, arm=True)
        assert stage.tilt.max() < 8 and stage.jump < 2.5
        assert not controller.walking.any() and not stage.seemed_lifted.any()
        stage.run(0.6, arm=True)
        assert controller.armed.all() and stage.height.min() > 0.28
        assert (stage.targets.kp == BODY.kp).all()
        if not again:
            stage.run(0.5)
            assert controller.walking.all()
            for _ in range(50):
                stage.run(0.2, rest=True)
                assert stage.tilt.max() < 10 and not stage.seemed_lifted.any()
                if rested := controller.rested.all():
                    break
            assert rested
            stage.run(0.1, drive=False)
            assert stage.height.max() < SEAT + 0.005 and not controller.armed.any()


def test_a_rest_halfway_up_goes_back_down(motions):
    stage = Stage(motions, seated=True)
    stage.run(3.2, arm=True)
    halfway = stage.height.copy()
    assert halfway.min() > SEAT + 0.03
    stage.run(0.5, rest=True)
    assert stage.jump < 2.5 and (stage.height < halfway + 0.01).all()
    stage.run(2, rest=True)
    assert stage.tilt.max() < 8 and stage.height.max() < SEAT + 0.005


def test_on_a_gantry_he_is_handed_over_only_once_he_is_lowered(motions):
    stage = Stage(motions)
    stage.robot.physics.qpos[:, 2] += 0.05
    stage.hook[:] = 0.38
    stage.run(0.6, drive=False)
    stage.run(5, arm=True)
    assert stage.controller.lifted.all() and not stage.controller.stand_up.share.any()
    stage.run(3.6, hoist=-0.1, arm=True)
    assert stage.controller.armed.all() and stage.tilt.max() < 12


def test_picked_up_he_stops_stepping_and_put_down_he_balances(motions):
    stage, carried = Stage(motions), np.arange(COUNT) < 3
    stage.command.walk[:], stage.command.velocity[:, 0] = True, 0.3
    stage.run(1)
    stage.hook[carried] = 0.29
    stage.robot.push(np.outer(~carried, [0.2, 0.2, 0.5]))
    stage.run(0.5, hoist=0.25 * carried)
    stage.run(1.6)
    assert (stage.seemed_lifted == carried).all() and (stage.controller.walking != carried).all()
    assert np.abs(stage.measured.velocity[carried]).max() < 0.5
    stage.command.walk[:] = False  # as the supervisor has it
    stage.run(2, hoist=-0.15 * carried)
    assert not stage.controller.lifted.any() and stage.tilt.max() < 12


class Miswired(Stage):
    """Each robot has one mistake: joints that are reversed, an IMU's yaw, or a gyro's scale."""

    def __init__(self, motions, mistakes):
        super().__init__(motions, seated=True, count=len(mistakes))
        self._seated = self.controller.rest.path[-1]
        backwards = [[m.get("reversed", "none") in name for name in BODY.names] for m in mistakes]
        self._sign = np.where(backwards, -1, 1)
        self._mount = from_euler(np.radians([[0, 0, m.get("yaw", 0)] for m in mistakes]))
        self._scale = np.array([[m.get("scale", 1)] for m in mistakes])

    def sense(self, true):
        return replace(
            true,
            position=self._seated + self._sign * (true.position - self._seated),
            velocity=self._sign * true.velocity,
            torque=self._sign * true.torque,
            orientation=true.orientation @ self._mount,
            gyro=unrotate(self._mount, true.gyro) * self._scale,
            acceleration=unrotate(self._mount, true.acceleration),
        )

    def drive(self, targets):
        position = self._seated + self._sign * (targets.position - self._seated)
        return replace(targets, position=position)


def test_a_reversed_joint_a_turned_imu_or_a_scaled_gyro_ends_in_a_seat(motions):
    both_legs = ["hip_yaw", "hip_roll", "hip_pitch", "knee", "ankle_pitch", "ankle_roll"]
    mistakes = [{"reversed": name} for name in (*CHARACTER.legs.names, *both_legs)]
    mistakes += [{"yaw": yaw} for yaw in (45, 90, -90, 180)]
    mistakes += [{"scale": scale} for scale in (np.pi / 180, 0.5, 2, -1)]
    stage = Miswired(motions, mistakes)
    controller, reasons, tilt = stage.controller, {}, 0
    stand_up = controller.stand_up
    for _ in range(75):
        stage.run(3 * TICK, arm=True)
        tilt = np.maximum(tilt, stage.tilt)
        reasons = {robot: words for robot, words in enumerate(stand_up.unready) if words} | reasons
        # The supervisor rests a robot that objects, and so must this test, one robot at a time.
        due = np.isin(range(len(mistakes)), list(reasons))
        due = controller.power._happen(Event.REST_DUE, due)
        controller.rest.take_from_hold(due, stage.targets, stand_up.depth)
    assert [mistake for robot, mistake in enumerate(mistakes) if robot not in reasons] == []
    assert not stand_up.share.any()
    for robot, mistake in enumerate(mistakes):
        assert ("rad/s" if "scale" in mistake else "reversed") in reasons[robot]
    stage.run(3, rest=True)
    assert np.maximum(tilt, stage.tilt).max() < 20 and stage.height.max() < SEAT + 0.01
    stage.run(TICK, drive=False)
    assert not [words for words in stand_up.unready if "verify" in words]  # he may try again


def reading(angles, lean=0.0, gravity=GRAVITY):
    orientation, zeros = from_euler(np.array([[0, lean, 1.0]])), np.zeros((1, len(BODY)))
    still = (np.zeros((1, 3)), gravity * orientation[:, 2])
    return Measurement(angles[None], zeros, zeros, zeros + 40, orientation, *still)


@pytest.fixture(scope="module")
def one(motions):
    return Controller(CHARACTER, motions=motions)


def objection(controller, measured):
    """What arming from this reading is told, having checked that a refusal means no torque."""
    controller.reset()
    for _ in range(3):
        targets = controller.step(measured, Command.still(CHARACTER), arm=True)
    (words,) = controller.stand_up.unready
    assert targets.kp.any() != bool(words)
    return words


@pytest.mark.parametrize("sector", [2 * np.pi / 6.33, 2 * np.pi / 9.1], ids=["GO", "A1"])
def test_any_leg_joint_that_is_a_rotor_turn_out_is_noticed(one, sector):
    seated = one.rest.path[-1]
    assert objection(one, reading(seated)) == ""
    for error in sector * np.eye(len(BODY))[: len(CHARACTER.legs)]:
        assert objection(one, reading(seated + error)) and objection(one, reading(seated - error))


def test_objections_name_their_cause(one):
    seated, ankle = one.rest.path[-1], np.array(BODY.names) == "right_ankle_pitch"
    assert objection(one, reading(seated - ankle)) == (
        "legs and IMU disagree: they put the right sole 57° from level"
    )
    assert objection(one, reading(seated + ankle)).startswith("right_ankle_pitch reads 2.13 rad")
    assert objection(one, reading(seated, lean=0.6)) == "the IMU has the torso 34° from upright"
    assert "does not read gravity" in objection(one, reading(seated, gravity=1))
    one.step(reading(seated, lean=0.6), Command.still(CHARACTER), rest=True)
    assert one.rested[0]  # he never got up, so there is nothing to wait for


def test_hanging_feet_may_point_anywhere_but_hanging_legs_may_not(one):
    hanging = BODY.home / 2
    ankle, hip = (np.array(BODY.names) == f"left_{name}" for name in ("ankle_pitch", "hip_pitch"))
    assert objection(one, reading(hanging - 0.8 * ankle)) == ""
    assert "legs and IMU disagree" in objection(one, reading(hanging - 0.69 * hip))
