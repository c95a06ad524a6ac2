"""From a capture's bones to a character's channels, about the axes that its model gives them."""

from collections.abc import Sequence

import numpy as np

from olaf_animation.authoring.bone_map import AXES, BoneMap, ResolvedEntry, direction
from olaf_animation.authoring.bvh import Bone, Capture
from olaf_animation.channels import TORSO, Channels
from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.errors import OlafError

_HEIGHT = TORSO.index("torso_height")
_FACING = {"z": "-y", "y": "z"}  # by the up axis: Blender's custom, and motion capture's
_CLEARLY = 1.5  # times longer along one axis than along any other


class Retargeting:
    def __init__(
        self,
        character: Character,
        capture: Capture,
        bone_map: BoneMap,
        links: Sequence[ResolvedEntry],
    ) -> None:
        self._character, self._capture, self._map, self._links = character, capture, bone_map, links
        self._channels = Channels(character)
        data = character.zero_pose()
        joints = [data.joint(name) for name in character.neck.names + character.show.names]
        self._axes = np.vstack([np.eye(4, 3), *(joint.xaxis for joint in joints)])
        self._anchors = np.vstack([np.zeros((4, 3)), *(joint.xanchor for joint in joints)])
        self._depths = [2, 1, 0, 0, *(joint.id for joint in joints)]  # the torso yaws first
        self._root = next((b for b in links[0].bone.lineage() if b.columns), links[0].bone)
        self._rest = (bone_map.rest_frame or 1) - 1
        if self._rest >= len(capture.frames):
            raise OlafError(f"rest_frame {self._rest + 1} is past the last, {len(capture.frames)}")
        self.up, self.forward = self._orientation()
        up, forward = direction(self.up), direction(self.forward)
        self._basis = np.array([forward, np.cross(up, forward), up])

    def motion(self) -> dict[str, Array]:
        """The values of each mapped channel, one a frame."""
        channels, motion = self._channels, {}
        turning = {id(link.bone): link for link in self._links if set(link.offsets) != {_HEIGHT}}
        for link in self._links:
            values = {_HEIGHT: self._height(link)} if _HEIGHT in link.offsets else {}
            if hinges := sorted(set(link.offsets) - {_HEIGHT}, key=self._depths.__getitem__):
                # Against the nearest bone that the robot follows, so that those between count too.
                above = [turning[id(b)] for b in link.bone.lineage()[:-1] if id(b) in turning]
                parent = self._turn(above[-1].bone if above else self._root)
                if hinges[0] in range(len(TORSO)):  # against the floor, as he first faces
                    facing = rotations.heading(self._turn(self._root)[self._rest])
                    parent = rotations.from_euler(np.array([0, 0, facing]))
                turn = rotations.inverse(parent) @ self._turn(link.bone)
                values |= zip(hinges, self._angles(turn, hinges), strict=True)
            for index, value in values.items():
                home = channels.home[index] + link.offsets[index]
                motion[channels.names[index]] = home + link.gain * value
        return motion

    def _turn(self, bone: Bone) -> Array:
        turn = self._capture.pose(bone)[1]
        if self._map.rest_frame:
            # Whichever way he faces in that frame, the turn is about his own axes.
            root = self._capture.pose(self._root)[1][self._rest]
            facing = rotations.heading(self._basis @ root @ self._basis.T)
            turn = turn @ turn[self._rest].T
            turn = turn @ rotations.from_rotation_vector(facing * self._basis[2])
        return self._basis @ turn @ self._basis.T

    def _angles(self, turn: Array, hinges: list[int]) -> list[Array]:
        """About each axis in turn. What is left, such as the twist of an arm, is dropped."""
        axes = self._axes[hinges]
        if len(axes) == 1:
            quaternion = rotations.to_quaternion(turn)
            return [2 * np.arctan2(quaternion[:, 1:] @ axes[0], quaternion[:, 0])]
        if not np.allclose(axes @ axes.T, np.eye(len(axes)), atol=0.02):
            names = ", ".join(self._channels.names[index] for index in hinges)
            raise OlafError(f"{names} are not at right angles; give each an entry of its own")
        basis = np.array([np.cross(axes[1], axes[0]), axes[1], axes[0]])
        angles = rotations.to_euler(basis @ turn @ basis.T).T[::-1]
        angles[2] *= np.sign(axes[-1] @ basis[0])
        return list(angles[: len(axes)])

    def _height(self, link: ResolvedEntry) -> Array:
        up, scale = self._basis[2], self._map.scale
        heights = self._capture.pose(link.bone)[0] @ up
        if scale is None and np.ptp(heights):
            floor = min(0, *(bone.rest @ up for bone in self._capture.bones))
            if link.bone.rest @ up <= floor:
                raise OlafError(f"'{link.bone.name}' is not above the floor; give the map a scale")
            scale = self._character.standing_height / (link.bone.rest @ up - floor)
        return (heights - heights[self._rest]) * (scale or 0)

    def _orientation(self) -> tuple[str, str]:
        """What the map leaves open follows from where the bones are, against the robot's joints."""
        bones = np.array([self._root.rest, *(link.bone.rest for link in self._links)])
        joints = self._anchors[[0, *(max(link.offsets) for link in self._links)]]
        _, leftward, upward = (joints - joints.mean(0)).T @ bones
        up = self._map.up or _nearest_axis(upward)
        if up is None:
            raise OlafError("the skeleton does not show which way is up; give --up (z for Blender)")
        forward = self._map.forward
        if not forward and joints[:, 1].min() < -1e-3 and joints[:, 1].max() > 1e-3:
            forward = _nearest_axis(np.cross(leftward, direction(up)))
        forward = forward or _FACING.get(up)
        if forward is None or forward[-1] == up[-1]:
            valid = ", ".join(axis for axis in AXES if axis[-1] != up[-1])
            raise OlafError(f"with {up} up, give --forward as one of {valid}")
        return up, forward


def _nearest_axis(vector: Array) -> str | None:
    _, second, first = np.sort(np.abs(vector))
    clear = first > max(_CLEARLY * second, 1e-9)
    return max(AXES, key=lambda axis: direction(axis) @ vector) if clear else None
