"""The batched training environment: simulated robots under the robot's own tracker."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from olaf_core import GRAVITY, TICK, Array
from olaf_core.rotations import (
    cross,
    from_euler,
    inverse,
    to_euler,
    to_rotation_vector,
    turn,
    unrotate,
)
from olaf_core.signals import Command, TorsoState
from olaf_motion.kinematics import Kinematics
from olaf_motion.phase import foot_phase
from olaf_policy.observation import NEAR_FLOOR, TEMPERATURE_WINDOW, torso_error
from olaf_policy.policy import Policy
from olaf_policy.reference import Motions
from olaf_policy.skills import installed_skills
from olaf_policy.tracker import ACTION_SCALE, Tracker
from olaf_sim.closed_loop import fallen
from olaf_sim.robot import SimulatedRobot
from olaf_training.disturbances import Disturbances, hazards_for
from olaf_training.footfalls import Footfalls, edge_heights
from olaf_training.heat import Heat
from olaf_training.rewards import RELAXED_AFTER_PUSH, TERMS, Outcome
from olaf_training.rollout import Actor, Rollout
from olaf_training.sampling import assign
from olaf_training.scale import Scale
from olaf_training.settings import Settings
from olaf_training.tasks import task_named

TIMESTEP = 0.005  # s

_BRISK = 0.15  # m/s; a slower robot is not left to meet the box ahead of it
_REACH_BOX = 1.5  # s for which a faster one is. It is not pushed for three times as long
_SURVIVAL = 35.0  # rewards are scaled down as the weight of survival grows past this


@dataclass
class Step:
    reward: Array
    fell: Array
    timed_out: Array  # or given a new command, or not under the action
    counted: Array  # whether the action was the one carried out
    figures: dict[str, float]  # means over the batch, for the curves and the targets


class Environment:
    """`actor` and `critic` hold the current observations. Episodes restart by themselves.

    The skill's `partners` have a robot whenever they would on the real one, and the learner's
    action is then ignored. So it learns from real hand-overs.
    """

    def __init__(
        self,
        motions: Motions,
        kind: str,
        weights: dict[str, float],
        settings: Settings | None = None,
        *,
        count: int,
        seed: int,
        threads: int = 1,
        partners: dict[str, Policy] | None = None,
        focus: str = "",
    ) -> None:
        self._character = character = motions.character
        self.legs = len(character.legs)  # actions; the neck's follow
        self.actions = len(character.body)
        self.weights, self.settings = weights, settings or Settings()
        self._scale, self._partners = Scale(character), partners or {}
        self._task = task = task_named(kind)(motions, bool(partners), focus)
        self._random = random = np.random.default_rng([seed, 1])
        self._kinematics = Kinematics(character)
        self._cycle = motions.cycle  # s
        self.robot = robot = SimulatedRobot(
            character,
            seed,
            count=count,
            timestep=TIMESTEP,
            variation=task.variation(),
            body_only=True,
            threads=threads,
        )
        skills = [name for name in installed_skills() if name == kind or name in self._partners]
        self.tracker, self._own = Tracker(motions, count, skills), skills.index(kind)
        task.prepare(count, random)
        self._disturbances = Disturbances(character, robot, random)
        self._footfalls = Footfalls(robot.physics, TIMESTEP)
        self._heat = Heat(character, robot, random)
        self._command = Command.still(character, count)
        self._age, self._life, self._waits = np.zeros((3, count))  # s
        self._restart(np.arange(count), np.zeros(count, dtype=bool))
        self._life *= random.random(count)  # so that episodes do not end together
        self._finished = task.direct(self._command)
        self._sense()

    @property
    def pushed(self) -> Array:
        """Which robots get pushes and hazards."""
        return np.arange(self.robot.count) >= self.settings.unpushed_share * self.robot.count

    @property
    def probes(self) -> Array:
        """Which robots act without noise, so that their figures are the finished policy's."""
        return np.arange(self.robot.count) < self.settings.probe_share * self.robot.count

    def step(self, action: Array) -> Step:
        robot, tracker, task = self.robot, self.tracker, self._task
        self._disturbances.apply(self.settings, self.pushed)
        before, joints_before, speeds_before = robot.torso(), robot.position, robot.physics.velocity
        in_charge, oldest = tracker.reference.active == self._own, tracker.actions[:, 1:]
        if not in_charge.all():
            action = np.where(in_charge[:, None], action, tracker.act(self._partners, ~in_charge))
        listening = any(map(self.weights.get, ("impact", "landing", "touch_down")))
        robot.step(tracker.targets(action), self._footfalls.watch if listening else None)
        actions = ACTION_SCALE * np.hstack([tracker.actions, oldest])
        actions[self._age < 1.5 * TICK] = 0  # the zeros before a first action are no real history
        self._age += TICK
        self._waits[in_charge] = np.where(np.isinf(task.waits), np.inf, 0)

        # Robots restart before the one `sense` of the tick; their last reward is void.
        down = fallen(self._character, robot.torso(), robot.engine.ground_height)
        over = (self._age >= self._life) | (~in_charge & (self._age > self._waits)) | self._finished
        self._restart(np.flatnonzero(down | over), down)
        redrawn = self._random.random(robot.count) < TICK / task.command_time
        self._redraw_commands(np.flatnonzero(redrawn))
        reheated = self._heat.redraw()
        self._heat.strain(self._command, reheated, self.settings.strain_share)
        # A new command or temperature can be worth as much as a fall, and no action caused it.
        # The return is cut there, as at a time-out, so that luck is not credited to an action.
        redrawn[reheated] = True
        self._finished = task.direct(self._command)
        self._sense()

        outcome = self._outcome(before, joints_before, speeds_before, actions)
        live = in_charge & (tracker.reference.active == self._own) & ~(down | over | redrawn)
        reward, figures = self._reward(outcome, live)
        falls = (down & in_charge).sum() / max(in_charge.sum(), 1)
        figures |= self._figures(outcome, live) | {"tracking/falls_per_minute": falls * 60 / TICK}
        counted = in_charge & ~self.probes
        fell = down & counted
        return Step(reward * (live & counted), fell, ~(fell | (live & counted)), counted, figures)

    def roll_out(self, actor: Actor, ticks: int) -> Rollout:
        observations, rows, sums = [self.critic], [], Counter[str]()
        for _ in range(ticks):
            mean = actor(self.actor)
            action = mean + actor.noise * self._random.standard_normal(mean.shape, dtype=np.float32)
            step = self.step(np.where(self.probes[:, None], mean, action))
            observations.append(self.critic)
            rows.append((action, step.reward, step.fell, step.timed_out, self.pushed, step.counted))
            sums.update(step.figures)
        action, reward, fell, timed_out, pushed, counted = map(np.array, zip(*rows, strict=True))
        figures = {name: float(total) / ticks for name, total in sums.items()}
        seen = np.array(observations)
        return Rollout(seen, action, reward, fell, timed_out, pushed, counted, figures)

    def _reward(self, outcome: Outcome, live: Array) -> tuple[Array, dict[str, float]]:
        reward, figures, recovering = np.zeros(len(live)), {}, self._disturbances.recovering > 0
        share = live / max(live.sum(), 1)
        for name, weight in self.weights.items():
            if weight:
                term = float(weight) * self._task.terms[name](outcome)
                term[recovering] *= RELAXED_AFTER_PUSH.get(name, 1)
                reward += term
                figures[f"reward/{name}"] = float(term @ share)
        figures["reward/total"] = float(reward @ share)
        return reward / max(self.weights.get("survival", 0) / _SURVIVAL, 1), figures

    def _figures(self, outcome: Outcome, live: Array) -> dict[str, float]:
        """Means over the probes or, where there are none, over all that were not just pushed."""
        probes = self.probes
        calm = live & (probes if probes.any() else self._disturbances.recovering == 0)
        errors = np.degrees(np.abs(outcome.joint_error))
        estimated = self.tracker.estimator.state.velocity
        values = {
            "error_deg": errors.mean(1),
            "leg_error_deg": errors[:, outcome.legs].mean(1),
            "contact_match": outcome.contact_agrees.mean(1),
            "estimate_error": np.linalg.norm(estimated - self.robot.physics.qvel[:, :3], axis=1),
            "landing_energy": -TERMS["touch_down"](outcome) * self._cycle / 2 / TICK,  # a step
            "excess_heating": -TERMS["temperature"](outcome),
        }
        share = calm / max(calm.sum(), 1)
        return {f"tracking/{name}": float(each @ share) for name, each in values.items()}

    def _restart(self, ids: Array, fell: Array) -> None:
        if not len(ids):
            return
        robot, task, settings = self.robot, self._task, self.settings
        start = task.begin(ids, fell[ids], self._random)
        hazardous = settings.rough_share or settings.obstacle_share
        groups = [self.pushed[ids], ~self.pushed[ids]] if hazardous else [np.ones(len(ids), bool)]
        for rows, share in zip(groups, (1, 0), strict=False):
            if rows.any():
                robot.hazards = hazards_for(settings, share) if hazardous else None
                robot.reset(start[rows].pose, ids[rows], start.velocity[rows])
        self.tracker.reset(ids, start.command, start.phase, start.velocity[:, :3])
        speed = np.hypot(*start.command.velocity[:, :2].T) / self._scale.speed
        meets_box = (robot.surroundings.box[ids, -1] > 0) & (speed > _BRISK)
        first_push = self._random.uniform(*task.first_push, len(ids))
        self._disturbances.reset(ids, first_push + 3 * _REACH_BOX * meets_box)
        self._footfalls.reset(ids)
        self._heat.draw(ids)
        assign(self._command, ids, start.command)
        self._redraw_commands(ids[~meets_box])
        self._age[ids], self._life[ids] = 0, task.episode
        self._waits[ids] = task.waits + _REACH_BOX * meets_box

    def _redraw_commands(self, ids: Array) -> None:
        if len(ids):
            assign(self._command, ids, self._task.commands(self._command.walk[ids], self._random))
            self._heat.strain(self._command, ids, self.settings.strain_share)

    def _sense(self) -> None:
        robot, tracker, disturbances = self.robot, self.tracker, self._disturbances
        tracker.sense(robot.measure(), self._command)
        self.actor = tracker.observation(self._task.skill)
        torso, physics, pushed = robot.torso(), robot.physics, self.pushed
        # A slope and a load act like the slow forces, so the critic is told their sum.
        around, mass = robot.surroundings, self._character.mass
        force = disturbances.force + (mass + around.load[:, None]) * around.gravity
        truth = [
            unrotate(torso.rotation, torso.velocity),
            torso.angular_velocity,
            torso.rotation[:, 2, :2],
            torso.position[:, 2:],
            physics.feet_down,
            np.exp(
                -np.maximum(physics.corner_heights.reshape(-1, 4, 2).min(-1), -0.01) / NEAR_FLOOR
            ),
            robot.actuators.offset,
            unrotate(torso.rotation, force + np.array([0, 0, mass * GRAVITY])),
            np.column_stack([disturbances.recovering, physics.friction, robot.delay]),
            np.column_stack([disturbances.threat * pushed, pushed]),
            np.clip(-self._heat.margin, *TEMPERATURE_WINDOW),
        ]
        self.critic = np.hstack([self.actor, *truth], dtype=np.float32)

    def _outcome(
        self, before: TorsoState, joints_before: Array, speeds_before: Array, actions: Array
    ) -> Outcome:
        """Velocities are means over the tick, for the robot as for the reference.

        All is brought to the size that the rewards were chosen for.
        """
        robot, reference, body = self.robot, self.tracker.reference, self._character.body
        torso, joints, speeds = robot.torso(), robot.position, robot.physics.velocity
        # The path frame lives in `odom`, which drifts, so place and heading are as estimated.
        position_error, attitude_error = torso_error(reference, self.tracker.estimator.state)
        attitude = to_euler(torso.rotation)
        path_heading = attitude[:, 2] - attitude_error[:, 2] - reference.pose.attitude[:, 2]
        attitude[:, 2] -= path_heading
        wanted, path_velocity = from_euler(reference.pose.attitude), reference.path_velocity
        velocity = turn((torso.position - before.position) / TICK, -path_heading)
        spin = to_rotation_vector(inverse(before.rotation) @ torso.rotation) / TICK
        lift = self._kinematics.corner_heights(reference.pose).min(-1)
        impact, landing = self._footfalls.collect()
        edges = edge_heights(robot.physics.corner_heights)
        scale = self._scale
        velocity -= reference.rate.position + path_velocity * [1, 1, 0]
        spin -= reference.rate.attitude + path_velocity * [0, 0, 1]
        lag = (joints - joints_before) / TICK - reference.rate.joints
        return Outcome(
            legs=slice(0, self.legs),
            neck=slice(self.legs, None),
            position_error=position_error / scale.position,
            orientation_error=to_rotation_vector(inverse(wanted) @ from_euler(attitude)),
            velocity_error=velocity / scale.speed,
            angular_velocity_error=spin * scale.time,
            joint_error=joints - reference.pose.joints,
            joint_velocity_error=lag * scale.time,
            joint_velocity=speeds,
            joint_acceleration=(speeds - speeds_before) / TICK * scale.time**2,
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
            sole_heading_error=self._splay(joints) if self.weights.get("sole_heading") else 0.0,
            foot_phase=foot_phase(reference.phase),
        )

    def _splay(self, joints: Array) -> Array:
        """[n, 2] rad by which each sole is yawed from the reference's, both under the torso."""
        soles = self._kinematics.soles(np.stack([self.tracker.reference.pose.joints, joints]))
        wanted, real = soles.rotation[..., 0]  # each sole's forward axis
        return cross(wanted, real)[..., 2]
