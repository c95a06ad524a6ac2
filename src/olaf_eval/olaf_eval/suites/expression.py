"""How well the jaw keeps to the voice, and the eyes to a target, by the simulator's truth."""

import mujoco
import numpy as np
from scipy.ndimage import uniform_filter1d

from olaf_core import TICK, Array, rotations
from olaf_core.character import Character
from olaf_core.mjcf import joints_to
from olaf_sim.closed_loop import ticks
from olaf_training.trials.trial import SETTLE, TIMESTEP, Series
from olaf_voice.sound import FULL_SCALE, RATE, duration

LONGEST_LAG = 0.4  # s, either way
FOLLOWS = 0.5  # the correlation below which a jaw is not following at any lag

# Shares of his top speeds forward, left and turning; and a target within reach all the way, in m.
WALKS = (
    ((1.0, 0, 0), (6.0, 0.0, 1.6)),
    ((0.75, 0, 0), (4.5, 1.0, 0.8)),
    ((0.3, 0, 0), (3.0, -1.5, 0.2)),
    ((-0.75, 0, 0), (1.0, 0.5, 1.2)),
    ((0, 0.8, 0), (1.5, 0.6, 0.8)),
    ((0.25, 0, 0.2), (2.5, 2.0, 1.0)),
)


def babble(seconds: float, random: np.random.Generator) -> Array:
    """Syllables of uneven length and loudness, about four a second as in speech."""
    parts: list[Array] = []
    while sum(map(len, parts)) < seconds * RATE:
        time = np.arange(round(random.uniform(0.1, 0.26) * RATE)) / RATE
        swell = random.uniform(0.3, 0.9) * np.sqrt(np.hanning(len(time)))
        parts.append(swell * np.sin(2 * np.pi * random.uniform(150, 300) * time))
        parts.append(np.zeros(round(random.uniform(0.02, 0.14) * RATE)))
    return (np.concatenate(parts) * FULL_SCALE).astype(np.int16)


def lag_behind(jaw: Array, audio: Array) -> float:
    """s by which a jaw, seen after each physics step, trails the loudness of what was heard."""
    # Not the envelope that drives the jaw, whose own lag would then go unseen.
    power = uniform_filter1d(np.square(audio, dtype=float), round(TICK * RATE), mode="constant")
    hop, most = round(TIMESTEP * RATE), round(LONGEST_LAG / TIMESTEP)
    loudness = np.sqrt(np.maximum(power[hop - 1 :: hop], 0))
    if not (loudness.std() and jaw.std()):
        return np.nan
    shifts = np.arange(-most, most + 1)
    fits = np.array([np.corrcoef(loudness, np.roll(jaw, -shift))[0, 1] for shift in shifts])
    return float(shifts[fits.argmax()] * TIMESTEP) if fits.max() >= FOLLOWS else np.nan


def lip_sync_lags(series: Series, sounds: list[Array], jaw: str) -> Array:
    """s, for each sound, said by a robot of its own."""
    rehearsal = series.rehearsal(len(sounds))
    robot, joint = rehearsal.loop.robot, rehearsal.loop.character.joints.names.index(jaw)
    rehearsal.run(0.5)
    for performer, sound in zip(rehearsal.performers, sounds, strict=True):
        performer.say(sound)
    angles, heard = [], []
    for _ in ticks(max(map(duration, sounds)) + 1.0):
        rehearsal.step(lambda: angles.append(robot.position[:, joint]))
        heard.append([performer.heard for performer in rehearsal.performers])
    return np.array(list(map(lag_behind, np.transpose(angles), np.hstack(heard))))


class Sight:
    """Where each eye truly points. A robot without eyes looks along its gaze site."""

    def __init__(self, character: Character, eye_joints: tuple[str, ...]) -> None:
        self._model, self._data = model, data = character.model, character.zero_pose()
        self._addresses = [model.joint(name).qposadr[0] for name in character.joints.names]
        bodies = {name: int(model.joint(name).bodyid[0]) for name in eye_joints}
        carriers = {name for body in bodies.values() for name in joints_to(model, body)[:-1]}
        eyes = sorted({body for name, body in bodies.items() if name not in carriers})
        site = model.site(character.file.gaze)
        self._bodies = eyes or [int(site.bodyid[0])]
        self._origin = np.zeros(3) if eyes else site.pos
        ahead = data.site_xmat[site.id].reshape(3, 3)[:, 0]
        self._axes = rotations.unrotate(data.xmat[self._bodies].reshape(-1, 3, 3), ahead)

    def error(self, position: Array, rotation: Array, angles: Array, target: Array) -> float:
        """rad between each eye's axis and its line to the target, as the mean over the eyes."""
        data = self._data
        data.qpos[:3], data.qpos[3:7] = position, rotations.to_quaternion(rotation)
        data.qpos[self._addresses] = angles
        mujoco.mj_kinematics(self._model, data)
        frames = data.xmat[self._bodies].reshape(-1, 3, 3)
        lines = target - data.xpos[self._bodies] - frames @ self._origin
        cosines = (rotations.rotate(frames, self._axes) * lines).sum(1)
        return float(np.arccos(np.clip(cosines / np.linalg.norm(lines, axis=1), -1, 1)).mean())


def gaze_errors(series: Series, seconds: float = 8.0) -> tuple[Array, int]:
    """rad, the mean for each of `WALKS`; and the falls.

    The targets are fixed in the world, so the drift of `odom` counts against him.
    """
    rehearsal = series.rehearsal(len(WALKS))
    trial, performers = rehearsal.loop, rehearsal.performers
    eyes, ranges = performers[0].engine.face.eyes, trial.character.commands.velocity
    sight = Sight(trial.character, eyes.joints if eyes else ())
    shares, targets = np.array(WALKS).swapaxes(0, 1)
    velocities = shares * np.where(shares < 0, -ranges[:, 0], ranges[:, 1])
    for performer, target in zip(performers, targets, strict=True):
        performer.look_at(target, "odom")
    errors = []
    for _ in ticks(SETTLE + seconds):
        for performer, velocity in zip(performers, velocities, strict=True):
            performer.drive(velocity)
        rehearsal.step()
        torso, angles = trial.robot.torso(), trial.robot.position
        errors.append(list(map(sight.error, torso.position, torso.rotation, angles, targets)))
    return np.mean(errors[len(ticks(SETTLE)) :], axis=0), int(trial.fell.sum())
