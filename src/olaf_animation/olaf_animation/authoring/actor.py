"""A capture as an actor: which way is up, how the actor stands at rest, and where the actor faces.

Files differ in their axes, and in what a rotation of zero means. Here every pose is in the robot's
axes (x forward, y left, z up), and a bone's turn is the identity when the actor stands facing x.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from olaf_animation.authoring.anatomy import Anatomy
from olaf_animation.authoring.bone_map import AXES, BoneMap, direction
from olaf_animation.authoring.bvh import Bone, Capture
from olaf_core import Array, rotations
from olaf_core.errors import OlafError

_FACING = {"z": "-y", "y": "z"}  # by the up axis: Blender's custom, and motion capture's
_CLEARLY = 1.5  # times longer along one axis than along any other
_TRUST = 0.3  # of a cosine, by which the skeleton's own up axis is preferred to the motion's
_JUMP, _JUMP_TIME, _JUMP_RATIO = 0.35, 0.05, 5.0  # rad within s, and times as fast as what follows
_BACK_BEND = 0.5  # rad, further than a spine bends back unless it also bends forward
_TURN_TIME = 0.3  # s; a turn of the hips that is quicker than this is a twist
_ABOVE_LEG = 1.15  # the height of the hips, over the length from hip joint to ankle


class Actor:
    def __init__(self, capture: Capture, anatomy: Anatomy, settings: BoneMap, part: range) -> None:
        """Poses are given for the frames in `part`.

        Of `settings`, it takes `up`, `forward` and `rest_frame`, and finds those left open.
        """
        if (settings.rest_frame or 0) > len(capture.frames):
            count = len(capture.frames)
            raise OlafError(f"rest_frame {settings.rest_frame} is past the last, {count}")
        self.capture, self.anatomy, self.period = capture, anatomy, capture.period
        self._calibration = _calibration_frames(capture, anatomy)
        self.part = slice(min(max(part.start, self._calibration), part[-1]), part.stop)
        self.notes: list[str] = []  # what was guessed, and how to overrule it
        self.up = settings.up or self._find_up()
        self.forward = settings.forward or self._rest_facing() or _FACING.get(self.up, "")
        if not self.forward and anatomy.sides:
            self.forward = "y" if self.up[-1] == "x" else "x"
        if not self.forward or self.forward[-1] == self.up[-1]:
            valid = ", ".join(axis for axis in AXES if axis[-1] != self.up[-1])
            raise OlafError(f"with {self.up} up, give --forward as one of {valid}")
        up, forward = direction(self.up), direction(self.forward)
        self._basis = np.array([forward, np.cross(up, forward), up])

        self.stands_at_rest = self._stands_at_rest()
        self._rest = settings.rest_frame and settings.rest_frame - 1
        self._rest_guessed = self._rest is None and not self.stands_at_rest
        if self.part.start > part.start:
            self.notes.append("it begins with a jump from a calibration pose, which is left out")
        if self.stands_at_rest:
            self._heading = _heading(self._rotation(anatomy.hips) @ self._basis[1])
        else:
            self._find_rest(settings)

    def position(self, bone: Bone) -> Array:
        """[frames, 3], in the file's unit of length."""
        return self._position(bone)[self.part]

    def turn(self, bone: Bone) -> Array:
        """[frames, 3, 3], from the bone's rest pose."""
        rotation = self._rotation(bone)
        if self._rest is None:
            return (rotation @ self._basis.T)[self.part]
        turn = rotation @ rotation[self._rest].T @ yawed(self._heading[self._rest])
        if self._rest_guessed and bone in (self.anatomy.chest, self.anatomy.head):
            # The actor may have been looking aside in that frame, but mostly looks ahead.
            turn = turn @ yawed(-np.median(rotations.wrap(_heading(turn[..., 1]) - self._heading)))
        return turn[self.part]

    def is_posed(self, bone: Bone, to: Bone) -> bool:
        """Whether any bone from this one down to the other ever leaves the skeleton's rest pose."""
        chain = to.lineage()[len(bone.lineage()) - 1 :]
        columns = [at for link in chain for name, at in link.columns if name.endswith("rotation")]
        return bool(self.capture.frames[:, columns].any())

    def rest_offset(self, bone: Bone, to: Bone) -> Array:
        """From one bone to another when nothing is posed."""
        return self._basis @ (to.rest - bone.rest)

    def rest_height(self, bone: Bone) -> float:
        """Above the origin or the lowest bone when nothing is posed, or 0 if it lies down then."""
        floor = min(0, *(other.rest @ self._basis[2] for other in self.capture.bones))
        return float(bone.rest @ self._basis[2] - floor) * self.stands_at_rest

    @property
    def heading(self) -> Array:
        """rad at each frame, of the hips. It counts on through whole turns."""
        return np.unwrap(self._heading[self.part])

    @property
    def steady_heading(self) -> Array:
        """The same, without the swing of the hips."""
        return gaussian_filter1d(self.heading, _TURN_TIME / self.period, mode="nearest")

    @property
    def hip_height(self) -> float | None:
        """When standing, by the length of the legs, if the actor has any."""
        links = [
            np.median(np.linalg.norm(self.capture.local_pose(bone)[0], axis=1))
            for thigh, foot in self.anatomy.legs
            for bone in foot.lineage()[len(thigh.lineage()) :]
        ]
        return _ABOVE_LEG * float(sum(links)) / 2 or None

    def height(self, bone: Bone) -> Array:
        """In every frame of the file: above the lower foot, if any, so that jumps do not count."""
        feet = [self._position(foot)[:, 2] for _, foot in self.anatomy.legs]
        return self._position(bone)[:, 2] - (np.min(feet, axis=0) if feet else 0)

    def _position(self, bone: Bone) -> Array:
        return self.capture.pose(bone)[0] @ self._basis.T

    def _rotation(self, bone: Bone) -> Array:
        return self._basis @ self.capture.pose(bone)[1]

    def _spine(self) -> tuple[Array, Array]:
        """From the feet or the hips to the head: when nothing is posed, and at each frame."""
        parts = self.anatomy
        low = [foot for _, foot in parts.legs] or [parts.hips]
        high = [parts.head] if parts.head else [bone for bone in parts.arms if bone]
        if not high or high == low:
            high = [(parts.chest or parts.hips).far_end()]
        rest = [np.mean([bone.rest for bone in bones], axis=0) for bones in (high, low)]
        posed = [np.mean([self.capture.pose(b)[0] for b in bones], axis=0) for bones in (high, low)]
        return rest[0] - rest[1], _unit(posed[0] - posed[1])

    def _find_up(self) -> str:
        rest, posed = self._spine()
        own, mean = _nearest_axis(rest), posed.mean(0)
        if not (own or _nearest_axis(mean)):
            raise OlafError("the skeleton does not show which way is up; give --up (z for Blender)")
        return max(AXES, key=lambda axis: direction(axis) @ mean + _TRUST * (axis == own))

    def _rest_facing(self) -> str | None:
        sides = self.anatomy.sides
        return sides and _nearest_axis(np.cross(sides[0].rest - sides[1].rest, direction(self.up)))

    def _stands_at_rest(self) -> bool:
        """Whether rotations of zero are an upright pose. Some rigs lay all bones along one axis."""
        parts, spine = self.anatomy, self._spine()[0]
        if any(_unit(self.rest_offset(thigh, foot))[2] > -0.5 for thigh, foot in parts.legs):
            return False
        if parts.sides and abs(_unit(self.rest_offset(*parts.sides))[2]) > 0.5:
            return False
        return _nearest_axis(spine) in (self.up, None)

    def _find_rest(self, settings: BoneMap) -> None:
        """Take the rest pose from the frame in which the actor stands straightest."""
        parts, upright = self.anatomy, self._spine()[1] @ direction(self.up)
        if self._rest is None:
            self._rest = 0 if self._calibration else int(upright.argmax())
            self.notes.append(
                f"its skeleton does not stand at rest, so the pose at frame {self._rest + 1} is"
                " taken for standing; --rest-frame names another"
            )
        if not parts.sides:
            turned = self._rotation(parts.hips)
            self._heading = _heading(turned @ turned[self._rest, 1])
            return
        self._heading = _heading(self._position(parts.sides[0]) - self._position(parts.sides[1]))
        # Left and right are sometimes named as a viewer sees them.
        if settings.forward:
            backwards = np.cos(self._heading[self._rest]) < 0
        else:
            lean = (self.turn(parts.chest or parts.hips)[..., 2] * yawed(self.heading)[..., 0]).sum(
                1
            )
            backwards = not parts.legs and lean.min() < -_BACK_BEND and lean.max() < _BACK_BEND / 4
        if backwards:
            self.anatomy, self._heading = parts.with_sides_swapped(), self._heading + np.pi
        facing = yawed(self._heading[self._rest])[:, 0] @ self._basis
        self.forward = max(AXES, key=lambda axis: direction(axis) @ facing)
        if backwards and not settings.forward:
            opposite = AXES[AXES.index(self.forward) - 3]
            self.notes.append(
                "by its bones' names it would only bend over backwards, so left and right are"
                f" swapped to make that a bow; --forward={opposite} keeps them"
            )


def yawed(heading: Array) -> Array:
    """Rotations about the vertical."""
    return rotations.from_euler(np.multiply.outer(heading, [0.0, 0.0, 1.0]))


def _heading(leftward: Array) -> Array:
    """From the way to the actor's left, which stays level even in a deep bow."""
    return np.arctan2(-leftward[..., 0], leftward[..., 1])


def _calibration_frames(capture: Capture, anatomy: Anatomy) -> int:
    """Converters put a T-pose before the motion, and jump away from it within a frame or a few."""
    most = max(round(_JUMP_TIME / capture.period), 1)
    if len(capture.frames) < 2 * most + 2:
        return 0
    start = replace(capture, frames=capture.frames[: 4 * most + 2])
    bones = (anatomy.hips, anatomy.chest, anatomy.head, *anatomy.arms, *anatomy.thighs)
    turns = np.array([start.pose(bone)[1] for bone in bones if bone])
    cosines = ((turns[:, 1:] * turns[:, :-1]).sum((-1, -2)) - 1) / 2
    changes = np.arccos(np.clip(cosines, -1, 1)).max(0)
    count = int((changes > _JUMP_RATIO * np.median(changes[most:]) + 0.01).argmin())
    return count if count <= most and changes[:count].sum() > _JUMP else 0


def _unit(vector: Array) -> Array:
    return vector / np.maximum(np.linalg.norm(vector, axis=-1, keepdims=True), 1e-12)


def _nearest_axis(vector: Array) -> str | None:
    _, second, first = np.sort(np.abs(vector))
    clear = first > max(_CLEARLY * second, 1e-9)
    return max(AXES, key=lambda axis: direction(axis) @ vector) if clear else None
