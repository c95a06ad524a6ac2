"""The batched training environment: simulated robots under the robot's own tracker."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from olaf_core import TICK, Array
from olaf_core.rotations import from_euler, inverse, to_euler, to_rotation_vector, turn, unrotate
from olaf_core.signals import Command, TorsoState
from olaf_motion.kinematics import Kinematics
from olaf_motion.phase import foot_phase
from olaf_policy.observation import TEMPERATURE_WINDOW, Kind, torso_error
from olaf_policy.policy import Policy
from olaf_policy.reference import Motions
from olaf_policy.tracker import ACTION_SCALE, Tracker
from olaf_sim.closed_loop import fallen
from olaf_sim.robot import SimulatedRobot
from olaf_sim.variation import Variation
from olaf_training.curriculum import scheduled_stage
from olaf_training.disturbances import RECOVERY_TIME, Disturbances
from olaf_training.footfalls import Footfalls, edge_heights
from olaf_training.hand_overs import collect_hand_overs
from olaf_training.heat import Heat
from olaf_training.rewards import RELAXED_AFTER_PUSH, TERMS, Outcome
from olaf_training.rollout import Actor, Rollout
from olaf_training.sampling import assign, straighten, training_commands
from olaf_training.scale import Scale
from olaf_training.starts import on_reference

TIMESTEP = 0.005  # s
# Wider than the robot of `olaf sim` and of the evaluation.
VARIATION = Variation(
    gain=0.1,
    joint_friction=0.4,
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
)

_EPISODE = {"walk": 15.0, "stand": 6.0}  # s; standing needs more hand-overs per step
_COMMAND_TIME = 2.5  # s, on average
_STARTS = 4096
_NEAR_FLOOR = 0.012  # m


@dataclass
class Step:
    reward: Array
    fell: Array
    timed_out: Array  # or given a new task
    figures: dict[str, float]  # means over the batch, for the curves


class Environment:
    """`actor` and `critic` hold the current observations. Episodes restart by themselves."""

    def __init__(
        self,
        motions: Motions,
        kind: Kind,
        weights: dict[str, float],
        *,
        count: int,
        seed: int,
        threads: int = 1,
        walk: Policy | None = None,
    ) -> None:
        self._character = character = motions.character
        self.legs = len(character.legs)  # actions; the neck's follow
        self.actions = len(character.body)
        self._scale = scale = Scale(character)
        self._kind, self._walk = kind, kind == "walk"
        self._weights = {name: weight for name, weight in weights.items() if weight}
        self._random = random = np.random.default_rng([seed, 1])
        self._kinematics = Kinematics(character)
        self.robot = robot = SimulatedRobot(
            character,
            seed,
            count=count,
            timestep=TIMESTEP,
            variation=replace(VARIATION, centre_of_mass=VARIATION.centre_of_mass * scale.length),
            body_only=True,
            threads=threads,
        )
        fresh = min(_STARTS, 4 * count) if walk else _STARTS
        self._starts = on_reference(motions, self._walk, fresh, random)
        while walk and len(self._starts) < 1.4 * fresh:  # hand-overs come in whole batches
            found = collect_hand_overs(motions, robot, walk, random)
            self._starts += found
            if len(found) < count / 4:  # a walking policy that mostly falls has little to teach
                break
        self.tracker = Tracker(motions, count)
        self._disturbances = Disturbances(character, robot, random)
        self._footfalls = Footfalls(robot.physics, TIMESTEP)
        self._listening = not self._weights.keys().isdisjoint(("impact", "landing", "touch_down"))
        self._heat = Heat(character, robot, random)
        self._command = Command.still(character, count)
        self._age = np.zeros(count, dtype=int)  # ticks
        self._life = np.zeros(count, dtype=int)
        self.stage = scheduled_stage(kind, 0)
        self._restart(np.arange(count))
        self._life = random.integers(1, self._life + 1)  # so that episodes do not end together
        self._sense()

    def step(self, action: Array) -> Step:
        robot, tracker = self.robot, self.tracker
        self._disturbances.apply(self.stage)
        before, joints_before, speeds_before = robot.torso(), robot.position, robot.physics.velocity
        oldest = tracker.actions[:, 1:]
        robot.step(tracker.targets(action), self._footfalls.watch if self._listening else None)
        actions = ACTION_SCALE * np.hstack([tracker.actions, oldest])
        actions[self._age < 2] = 0  # the zeros before a first action are no real history
        self._age += 1

        # Robots restart before the one `sense` of the tick; their last reward is void.
        fell = fallen(self._character, robot.torso())
        timed_out = (self._age >= self._life) & ~fell
        self._restart(np.flatnonzero(fell | timed_out))
        redrawn = self._random.random(robot.count) < TICK / _COMMAND_TIME
        self._redraw_commands(np.flatnonzero(redrawn))
        reheated = self._heat.redraw()
        self._strain(reheated)
        # A new command or temperature can be worth as much as a fall, and no action caused it.
        # The return is cut there, as at a time-out, so that luck is not credited to an action.
        redrawn[reheated] = True
        timed_out |= redrawn & ~fell
        self._sense()

        outcome = self._outcome(before, joints_before, speeds_before, actions)
        recovering, live = self._disturbances.recovering > 0, ~(fell | timed_out)
        reward, figures = np.zeros(robot.count), {}
        share = live / max(live.sum(), 1)
        for name, weight in self._weights.items():
            term = weight * TERMS[name](outcome)
            if name in RELAXED_AFTER_PUSH:
                term[recovering] *= RELAXED_AFTER_PUSH[name]
            reward += term
            figures[f"reward/{name}"] = float(term @ share)
        calm = live & ~recovering
        share = calm / max(calm.sum(), 1)
        estimate_error = tracker.estimator.state.velocity - robot.physics.qvel[:, :3]
        figures |= {
            "reward/total": float(reward @ live / max(live.sum(), 1)),
            "tracking/error_deg": float(np.degrees(np.abs(outcome.joint_error).mean(1) @ share)),
            "tracking/contact_match": float(outcome.contact_agrees.mean(1) @ share),
            "tracking/estimate_error": float(np.linalg.norm(estimate_error, axis=1) @ share),
            "tracking/falls_per_minute": float(fell.mean() * 60 / TICK),
        }
        return Step(reward * live, fell, timed_out, figures)

    def roll_out(self, actor: Actor, ticks: int) -> Rollout:
        observations, rows, sums = [self.critic], [], Counter[str]()
        for _ in range(ticks):
            action = actor(self.actor)
            noise = actor.noise * self._random.standard_normal(action.shape, dtype=np.float32)
            action += noise
            # PPO is told of the plain noise. More of the same teaches in the same direction.
            shaken = np.minimum(2 * self._disturbances.recovering / RECOVERY_TIME, 1)
            step = self.step(action + self.stage.recovery_noise * shaken[:, None] * noise)
            observations.append(self.critic)
            rows.append((action, step.reward, step.fell, step.timed_out, self.pushed))
            sums.update(step.figures)
        action, reward, fell, timed_out, pushed = map(np.array, zip(*rows, strict=True))
        figures = {name: total / ticks for name, total in sums.items()}
        return Rollout(np.array(observations), action, reward, fell, timed_out, pushed, figures)

    @property
    def pushed(self) -> Array:
        """Which robots get pushes in this stage."""
        return self._disturbances.pushed

    def _restart(self, ids: Array) -> None:
        if not len(ids):
            return
        start = self._starts[self._random.integers(len(self._starts), size=len(ids))]
        self.robot.reset(start.pose, ids, start.velocity)
        self.tracker.reset(ids, start.command, start.phase, start.velocity[:, :3])
        self._disturbances.reset(ids)
        self._footfalls.reset(ids)
        self._heat.draw(ids)
        self._redraw_commands(ids)
        self._age[ids], self._life[ids] = 0, round(_EPISODE[self._kind] / TICK)

    def _redraw_commands(self, ids: Array) -> None:
        drawn = training_commands(self._character, self._walk, len(ids), self._random)
        if share := self.stage.straight_share:
            straighten(drawn, self._character, share, self._random)
        assign(self._command, ids, drawn)
        self._strain(ids)

    def _strain(self, ids: Array) -> None:
        if "temperature" in self._weights:
            self._heat.strain(self._command, ids)

    def _sense(self) -> None:
        robot, tracker = self.robot, self.tracker
        tracker.sense(robot.measure(), self._command)
        self.actor = tracker.observation(self._kind)
        torso, physics = robot.torso(), robot.physics
        truth = [
            unrotate(torso.rotation, torso.velocity),
            torso.angular_velocity,
            torso.rotation[:, 2, :2],
            torso.position[:, 2:],
            physics.feet_down,
            np.exp(-physics.corner_heights.reshape(-1, 4, 2).min(-1) / _NEAR_FLOOR),
            robot.actuators.offset,
            unrotate(torso.rotation, self._disturbances.force),
            np.column_stack([self._disturbances.recovering, physics.friction, robot.delay]),
            np.column_stack([self._disturbances.threat, self.pushed]),
            np.clip(-self._heat.margin, *TEMPERATURE_WINDOW),
        ]
        self.critic = np.hstack([self.actor, *truth], dtype=np.float32)

    def _outcome(
        self, before: TorsoState, joints_before: Array, speeds_before: Array, actions: Array
    ) -> Outcome:
        """Velocities are means over the tick, for the robot as for the reference.

        All is brought to the size that the rewards were chosen for, but for the position: the
        path frame keeps equally near to a robot of any size.
        """
        robot, reference, body = self.robot, self.tracker.reference, self._character.body
        torso, joints, speeds = robot.torso(), robot.position, robot.physics.velocity
        # The path frame lives in `odom`, which drifts, so place and heading are as estimated.
        position_error, attitude_error = torso_error(reference, self.tracker.estimator.state)
        attitude = to_euler(torso.rotation)
        path_heading = attitude[:, 2] - attitude_error[:, 2] - reference.pose.attitude[:, 2]
        attitude[:, 2] -= path_heading
        wanted, path_velocity = from_euler(reference.pose.attitude), reference.command.velocity
        velocity = turn((torso.position - before.position) / TICK, -path_heading)
        spin = to_rotation_vector(inverse(before.rotation) @ torso.rotation) / TICK
        lift = self._kinematics.corner_heights(reference.pose).min(-1)
        impact, landing = self._footfalls.collect()
        edges = edge_heights(robot.physics.corner_heights)
        scale = self._scale
        velocity -= reference.rate.position + path_velocity * [1, 1, 0]
        spin -= reference.rate.attitude + path_velocity * [0, 0, 1]
        return Outcome(
            legs=slice(0, self.legs),
            neck=slice(self.legs, None),
            position_error=position_error,
            orientation_error=to_rotation_vector(inverse(wanted) @ from_euler(attitude)),
            velocity_error=velocity / scale.speed,
            angular_velocity_error=spin * scale.length / scale.speed,
            joint_error=joints - reference.pose.joints,
            joint_velocity_error=(joints - joints_before) / TICK - reference.rate.joints,
            joint_velocity=speeds,
            joint_acceleration=(speeds - speeds_before) / TICK,
            above_lower_limit=joints - body.lower,
            below_upper_limit=body.upper - joints,
            contact_agrees=robot.physics.feet_down == reference.contact,
            swing_height_error=(edges.min(-1) - lift) / scale.length,
            legs_touch=robot.physics.legs_touch,
            torque=robot.rms_torque / scale.torque,
            actions=actions,
            heating_rate=self._heat.rate,
            holding_rate=self._heat.holding_rate,
            thermal_margin=self._heat.margin,
            thermal_gain=self._heat.gain,
            impact=impact / scale.speed**2,
            landing=landing / scale.speed**2,
            touch_down=self._footfalls.collect_touch_downs() / scale.speed**2,
            sole_tilt=(edges[..., 0] - edges[..., 1]) / scale.length,
            foot_phase=foot_phase(reference.phase),
        )
