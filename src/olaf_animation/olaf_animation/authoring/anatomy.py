"""Which of a capture's bones are the hips, head, arms and feet, by the names that rigs give them.

A name is compared without letter case, separators, numbers or the rig's prefix, and its side may
come first or last. So `mixamorig:LeftArm`, `Bip01 L UpperArm` and `upper_arm.L` are all one bone.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from olaf_animation.authoring.bone_map import only_bone, plain
from olaf_animation.authoring.bvh import Bone

Pair = tuple[Bone | None, Bone | None]  # left and right

# The likeliest name comes first: a `shoulder` is a collar bone where the rig also has an `arm`.
_HIPS = ("hips", "hip", "pelvis", "torso", "baselink", "body")
_CHEST = ("torso", "upperchest", "chest", "thorax", "spine")
_NECK = ("upperneck", "neck", "lowerneck")
_ARM = ("upperarm", "uparm", "armupper", "arm", "humerus", "shldrbend", "shldr", "shoulder")
_HAND = ("wrist", "hand")
_THIGH = ("upleg", "upperleg", "legupper", "thighbend", "thigh", "femur", "hip", "leg")
_FOOT = ("ankle", "foot")
_FACE = {
    "jaw": ("jaw",),
    "eyelid": ("eyelid", "eyelids", "lid"),
    "eyebrow": ("eyebrow", "eyebrows", "brow"),
}
_PREFIX = re.compile(r"^(mixamorig|bip|def|jbipc?|ccbase|character)")
_SUFFIX = re.compile(r"[\W_](jnt|joint|bone)$", re.IGNORECASE)


@dataclass(frozen=True)
class Anatomy:
    hips: Bone  # the root, if none is named so
    chest: Bone | None
    head: Bone | None
    arms: Pair  # the upper arms
    hands: Pair
    thighs: Pair
    feet: Pair
    eyes: Pair
    face: Mapping[str, Bone]  # by role

    @property
    def sides(self) -> tuple[Bone, Bone] | None:
        """A left and a right bone that stay apart, and so show which way the actor faces."""
        for left, right in (self.thighs, self.arms, self.eyes):
            if left and right and (left.rest != right.rest).any():
                return left, right
        return None

    @property
    def legs(self) -> list[tuple[Bone, Bone]]:
        """The thigh and foot of both legs, or nothing."""
        legs = [(a, b) for a, b in zip(self.thighs, self.feet, strict=True) if a and b]
        return legs if len(legs) == 2 else []

    def with_sides_swapped(self) -> "Anatomy":
        pairs = ("arms", "hands", "thighs", "feet", "eyes")
        return replace(self, **{name: getattr(self, name)[::-1] for name in pairs})


def recognise(bones: Sequence[Bone], known: Mapping[str, Bone]) -> Anatomy:
    """`known` has the bones that a map names, as `chest`, `head`, `left_arm` or `right_foot`."""
    names = _Names(bones)

    def pair(words: Sequence[str], part: str = "") -> Pair:
        left, right = (known.get(f"{s}_{part}") or names.find(words, s) for s in ("left", "right"))
        return left, right

    arms, feet, named = pair(_ARM, "arm"), pair(_FOOT, "foot"), pair(_THIGH)
    thighs = named[0] or _above(feet[0], 2), named[1] or _above(feet[1], 2)
    necks = [bone for word in _NECK for bone in names.all(word)]
    chest = _fork(arms)
    while chest in necks:  # some rigs hang the collar bones on the neck
        chest = _above(chest, 1)
    chest = known.get("chest") or chest or names.find(_CHEST, last=True) or names.find(_HIPS)
    head = known.get("head") or names.find(("head",)) or names.find(_NECK, last=True)
    root = next(b for b in (*(chest or head or bones[0]).lineage(), *bones) if b.columns)
    face = {role: names.find(words) or names.find(words, "left") for role, words in _FACE.items()}
    hands = pair(_HAND)
    return Anatomy(
        hips=_fork(thighs) or names.find(_HIPS) or root,
        chest=chest,
        head=head,
        arms=arms,
        hands=(_hand(arms[0], hands[0]), _hand(arms[1], hands[1])),
        thighs=thighs,
        feet=feet,
        eyes=pair(("eye",)),
        face={role: bone for role, bone in face.items() if bone},
    )


class _Names:
    def __init__(self, bones: Sequence[Bone]) -> None:
        # Exporters put bones with two leading underscores between the real ones.
        bare = {b: plain(_SUFFIX.sub("", b.name)) for b in bones if not b.name.startswith("__")}
        words = {bone: re.sub(r"\d", "", name) for bone, name in bare.items()}
        letters = zip(*(word for bone, word in words.items() if bone.parent), strict=False)
        shared = "".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, letters))
        self._bare = bare
        self._spellings = {
            bone: {word, word.removeprefix(shared), _PREFIX.sub("", word)}
            for bone, word in words.items()
        }

    def all(self, word: str, side: str = "") -> list[Bone]:
        wanted = {side + word, word + side, side[:1] + word, word + side[:1]}
        return [bone for bone, spellings in self._spellings.items() if spellings & wanted]

    def find(self, words: Sequence[str], side: str = "", last: bool = False) -> Bone | None:
        """Of bones that differ by a number, such as Spine1 and Spine2, the first or the `last`."""
        for word in words:
            if found := self.all(word, side):
                name = self._bare[found[-1 if last else 0]]
                return only_bone(name, [bone for bone in found if self._bare[bone] == name])
        return None


def _above(bone: Bone | None, links: int) -> Bone | None:
    return bone and bone.lineage()[-links - 1 :][0]


def _fork(pair: Pair) -> Bone | None:
    """The last bone that carries both."""
    left, right = pair
    shared = [bone for bone in left.lineage() if bone in right.lineage()] if left and right else []
    return shared[-1] if shared and shared[-1].columns else None


def _hand(arm: Bone | None, named: Bone | None) -> Bone | None:
    """The one that is named so, or else the arm's farthest end."""
    if not arm or (named and arm in named.lineage()[:-1]):
        return arm and named
    return arm.far_end()
