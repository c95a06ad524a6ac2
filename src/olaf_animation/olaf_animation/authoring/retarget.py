"""From an actor's bones to what they ask of a character's channels, whatever their ranges."""

from collections.abc import Sequence

import numpy as np

from olaf_animation import roles
from olaf_animation.authoring.actor import Actor, yawed
from olaf_animation.authoring.bone_map import BoneMap, ResolvedEntry
from olaf_animation.authoring.bvh import Bone
from olaf_animation.authoring.limbs import Limb, find_arm, role_arm
from olaf_animation.casting import Casting
from olaf_animation.channels import TORSO, Channels
from olaf_animation.face import FaceRoles
from olaf_core import Array, rotations
from olaf_core.character import Character
from olaf_core.errors import OlafError

HEIGHT = TORSO.index("torso_height")
SIDES = {"left": 1, "right": -1}

_TWIST = 0.6  # rad; hips that turn further than this have changed the actor's heading
_NEAR_POLE = 1.2  # rad of pitch, beyond which roll and yaw cannot be told apart
_HINGES = {"jaw": 1, roles.EYELID: 1, "eyebrow": -1}  # the sign of each one's turn about y


class Retargeting:
    """Collects `moves`: by the index of a channel, how far it is from its home at each frame."""

    def __init__(self, character: Character, actor: Actor, settings: BoneMap, stepping: bool):
        self._character, self._actor, self._settings = character, actor, settings
        self.channels = channels = Channels(character)
        self.parts = Casting(character, FaceRoles(character, channels)).parts
        self.moves: dict[int, Array] = {}
        self.bones: dict[int, Bone] = {}  # that each of them follows
        self.used = {actor.anatomy.hips}  # the ends of the chains of bones that count
        data = character.zero_pose()
        joints = [data.joint(name) for name in character.neck.names + character.show.names]
        self._axes = np.vstack([np.eye(4, 3), *(joint.xaxis for joint in joints)])
        self._depths = [2, 1, 0, 0, *(joint.id for joint in joints)]  # the torso yaws first
        self._rest = settings.rest_frame - 1 if settings.rest_frame else actor.part.start
        heading, self.frames = actor.heading, len(actor.heading)
        start = heading[np.clip(self._rest - actor.part.start, 0, len(heading) - 1)]
        turns = stepping or np.abs(heading - start).max() > _TWIST
        self._facing = yawed(actor.steady_heading if turns else np.full(len(heading), start))

    def follow_map(self, links: Sequence[ResolvedEntry]) -> None:
        """Each bone turns its channels about their own axes, from the skeleton's rest pose."""
        actor = self._actor
        turning = {link.bone for link in links if set(link.offsets) != {HEIGHT}}
        for link in links:
            values = {HEIGHT: self._height(link.bone)} if HEIGHT in link.offsets else {}
            if hinges := sorted(set(link.offsets) - {HEIGHT}, key=self._depths.__getitem__):
                # Against the nearest bone that the robot follows, so that those between count too.
                above = [bone for bone in link.bone.lineage()[:-1] if bone in turning]
                parent = actor.turn(above[-1] if above else actor.anatomy.hips)
                if hinges[0] in range(len(TORSO)):
                    parent = self._facing
                turn = rotations.inverse(parent) @ actor.turn(link.bone)
                values |= zip(hinges, self._angles(turn, hinges), strict=True)
            for index, value in values.items():
                self.moves[index] = link.offsets[index] + link.gain * value
                self.bones[index] = link.bone
            self.used.add(link.bone)

    def follow_roles(self) -> None:
        """Channels that no map has taken follow the actor's hips, chest, head, arms and face."""
        actor, body, mapped = self._actor, self._actor.anatomy, set(self.moves)

        def give(part: dict[int, float], values: Array, bone: Bone) -> None:
            for index in part.keys() - mapped:
                self.moves[index] = self.moves.get(index, 0) + part[index] * values
                self.bones.setdefault(index, bone)
                self.used.add(bone)

        chest = actor.turn(body.chest or body.hips)
        head = actor.turn(body.head) if body.head else chest
        if body.chest:
            if HEIGHT not in mapped:
                give({HEIGHT: 1}, self._height(body.hips), body.hips)
            for axis, angles in enumerate(_euler(rotations.inverse(self._facing) @ chest)):
                give({axis: 1}, angles, body.chest)
        if body.head:
            for axis, angles in enumerate(_euler(rotations.inverse(chest) @ head)):
                # The torso makes a turn that the neck cannot.
                give(self.parts.get(roles.NECK[axis]) or {axis: 1}, angles, body.head)
        for eye, yaw in zip(body.eyes, roles.EYES[1:], strict=True):
            if eye:
                _, down, leftward = _euler(rotations.inverse(head) @ actor.turn(eye))
                give(self.parts.get(yaw, {}), leftward, eye)
                if eye is (body.eyes[0] or eye):  # both eyes pitch as one
                    give(self.parts.get(roles.EYES[0], {}), down, eye)
        for role, bone in body.face.items():
            turn = rotations.inverse(head) @ actor.turn(bone)
            give(self.parts.get(role, {}), _about(turn, np.eye(3)[1] * _HINGES[role]), bone)
        face = {i for role, part in self.parts.items() if role not in roles.ARMS for i in part}
        for (name, side), arm, hand in zip(SIDES.items(), body.arms, body.hands, strict=True):
            limb, parts = role_arm(side), [self.parts.get(r, {}) for r in roles.ARMS if name in r]
            if own := find_arm(self._character, self.channels, side, face):
                limb, parts = own[0], [{index: 1.0} for index in own[1]]
            free = any(part.keys() - mapped for part in parts)
            if free and arm and hand and actor.is_posed(arm, hand):
                directions = rotations.unrotate(chest, self._pointing(arm, hand, side, limb))
                for part, angles in zip(parts, limb.aim(directions), strict=True):
                    give(part, angles, arm)
                self.used.add(hand.parent or hand)

    def _pointing(self, arm: Bone, hand: Bone, side: int, limb: Limb) -> Array:
        """From the shoulder to the hand, since that shows the gesture of a bent arm too."""
        actor = self._actor
        forward, left, up = actor.rest_offset(arm, hand)
        one_bone = len(arm.descendants()) <= 2
        # A lone bone that points neither out nor down is a handle in a rig of the character.
        if one_bone and actor.stands_at_rest and max(side * left, -up) <= max(abs(forward), up):
            return actor.turn(arm) @ limb.along
        reach = actor.position(hand) - actor.position(arm)
        return reach / np.maximum(np.linalg.norm(reach, axis=1, keepdims=True), 1e-12)

    def _angles(self, turn: Array, hinges: list[int]) -> Sequence[Array] | Array:
        """About each axis in turn. What is left, such as the twist of an arm, is dropped."""
        axes, channels = self._axes[hinges], self.channels
        if len(axes) == 1:
            return [_about(turn, axes[0])]
        if not np.allclose(axes @ axes.T, np.eye(len(axes)), atol=0.02):
            names = ", ".join(channels.names[index] for index in hinges)
            raise OlafError(f"{names} are not at right angles; give each an entry of its own")
        basis = np.array([np.cross(axes[1], axes[0]), axes[1], axes[0]])
        if len(axes) == 2:
            ranges = np.column_stack([channels.lower, channels.upper]) - channels.home[:, None]
            return Limb(axes, basis[0], ranges[hinges]).aim(turn @ basis[0])
        return _euler(basis @ turn @ basis.T)[::-1] * [[1], [1], [np.sign(axes[2] @ basis[0])]]

    def _height(self, bone: Bone) -> Array:
        actor, scale = self._actor, self._settings.scale
        heights = actor.height(bone)
        if scale is None and np.ptp(heights):
            standing = actor.hip_height or actor.rest_height(bone) or heights[self._rest]
            if standing <= 0:
                raise OlafError(f"'{bone.name}' is not above the floor; give a map with a scale")
            scale = self._character.standing_height / standing
        return (heights[actor.part] - heights[self._rest]) * (scale or 0)


def _about(turn: Array, axis: Array) -> Array:
    quaternion = rotations.to_quaternion(turn)
    return 2 * np.arctan2(quaternion[:, 1:] @ axis, quaternion[:, 0])


def _euler(turn: Array) -> Array:
    """[3, frames] of roll, pitch and yaw, or of the rotation vector where those would jump."""
    angles = rotations.to_euler(turn)
    smooth = np.abs(angles[:, 1]).max() < _NEAR_POLE
    return (angles if smooth else rotations.to_rotation_vector(turn)).T
