"""Finding the legs and the neck in the tree. Names are evidence, but none is needed."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from olaf_core.errors import OlafError, unknown_name
from olaf_import.notes import Notes, listed
from olaf_import.tree import SourceJoint, Tree, lump

Chain = list[SourceJoint]
MAX_NECK = 6  # joints, a waist's among them

_LEG = re.compile("hip|knee|ankle|foot|leg|thigh|shin|calf", re.IGNORECASE)
_ARM = re.compile("shoulder|elbow|wrist|hand|finger|arm|grip", re.IGNORECASE)
_NECK = re.compile("neck|head|waist", re.IGNORECASE)
_FACE = re.compile("jaw|eye|mouth|beak|antenna|tail", re.IGNORECASE)


@dataclass
class _Pair:
    hub: str
    ends: tuple[str, str]
    score: float


def find_legs(tree: Tree, feet: tuple[str, str] | None, notes: Notes) -> tuple[Chain, Chain]:
    """Two chains from hip to foot, in no order unless `feet` gives one. The pelvis becomes root."""
    if feet:
        pair = _pair(tree, _link_of(tree, feet[0]), _link_of(tree, feet[1]))
        if not pair:
            raise OlafError(f"--feet: {feet[0]} and {feet[1]} do not end two legs of equal length")
    else:
        parents = [joint.parent for joint in tree.joints]
        ends = [name for name in tree.links if parents.count(name) == (name == tree.root)]
        pairs = [found for two in combinations(ends, 2) if (found := _pair(tree, *two))]
        if not pairs:
            raise OlafError(_no_legs("found no two limbs with the same number of joints", notes))
        pair = max(pairs, key=lambda found: found.score)
    if pair.hub != tree.root:
        notes.changed.append(f"The root is now {pair.hub}, where the legs meet, not {tree.root}.")
    tree.reroot(pair.hub)
    first, second = (_trim(tree, tree.path(end), notes) for end in pair.ends)
    if not 5 <= len(first) == len(second) <= 6:
        chains = " and ".join(f"({listed(j.name for j in leg)})" for leg in (first, second))
        counts = f"{len(first)} and {len(second)}"
        raise OlafError(_no_legs(f"the likeliest legs, {chains}, have {counts} joints", notes))
    _uncouple(tree, first + second, notes)
    return first, second


def _no_legs(problem: str, notes: Notes) -> str:
    return (
        f"{problem}, but a character needs two legs of five or six driven hinges."
        f" If it has them, name their last links with --feet LEFT RIGHT.{notes.welded()}"
    )


def _link_of(tree: Tree, name: str) -> str:
    for link in tree.links.values():
        if name == link.name or name in link.frames:
            return link.name
    raise OlafError(f"--feet: {unknown_name('link', name, tree.links)}")


def _pair(tree: Tree, first: str, second: str) -> _Pair | None:
    """Legs are the heaviest and longest two limbs that are alike."""
    up, down = tree.path(first), tree.path(second)
    shared = sum(a is b for a, b in zip(up, down, strict=False))
    joints = up[shared:][::-1] + down[shared:]
    links = [first, *(j.parent for j in up[shared:][::-1]), *(j.child for j in down[shared:])]
    count = len(joints) // 2
    if len(joints) % 2 or not count:
        return None
    sizes = []
    for names, hip in ((links[:count], joints[count - 1]), (links[count + 1 :], joints[count])):
        parts = [tree.links[name] for name in names]
        reach = max(np.linalg.norm(part.centre - hip.anchor) for part in parts)
        sizes.append((sum(part.mass for part in parts) + 1e-9) * (reach + 1e-9))
    words = " ".join([joint.name for joint in joints] + links)
    named = np.sign(len(_LEG.findall(words)) - 2 * len(_ARM.findall(words)))
    score = min(sizes) * (min(sizes) / max(sizes)) ** 2 * 10.0**named
    return _Pair(links[count], (first, second), float(score))


def _trim(tree: Tree, leg: Chain, notes: Notes) -> Chain:
    """Weld what a leg has beyond six joints: a linkage's idle joints first, then toes."""

    def rod() -> bool:
        light = tree.links[leg[-1].child].mass < 0.3 * tree.links[leg[-1].parent].mass
        return (light and not leg[-1].driven) or "toe" in leg[-1].name.lower()

    while len(leg) > 6 or (len(leg) == 6 and rod() and not leg[-1].driven):
        idle = [joint for joint in leg if not joint.driven]
        joint = idle[-1] if idle and not rod() else leg[-1]
        why = f", which {joint.coupling}" if joint.coupling else ""
        notes.changed.append(f"Welded {joint.name}{why}: a leg has at most six joints.")
        leg = [other for other in leg if other is not joint]
        tree.weld(joint)
    return leg


def _uncouple(tree: Tree, legs: Chain, notes: Notes) -> None:
    """The character is a tree with a motor at every joint."""
    in_legs = {joint.name for joint in legs}
    feet = [legs[len(legs) // 2 - 1], legs[-1]]
    toes = {link.name for foot in feet for link in tree.beyond(foot.child)[1:]}
    welded = defaultdict(list)
    for joint in list(tree.joints):
        if joint.name in in_legs:
            if not joint.driven:
                notes.unknown.append(
                    f"{joint.name} {joint.coupling}, but is given a motor of its own. The real"
                    " robot needs a map from this joint to its linkage, which the drivers lack."
                )
        elif joint.child in toes or not joint.driven or "loop" in joint.coupling:
            welded[joint.coupling or "is on a foot"].append(joint.name)
            tree.weld(joint)
    notes.changed += [f"Welded what {why}: {listed(names)}." for why, names in welded.items()]


def find_neck(tree: Tree, legs: Chain, height: float) -> Chain:
    """The chain up the middle to the head, with any waist. The tree must be upright."""

    def carried(joint: SourceJoint) -> float:
        return sum(link.mass for link in tree.beyond(joint.child))

    def fits(joint: SourceJoint, before: float) -> bool:
        mass, centre, _ = lump(tree.beyond(joint.child))
        named = _NECK.search(joint.name)  # then a head's mass may be off its axis
        aside = min(abs(centre[1]), abs(joint.anchor[1])) if named else abs(centre[1])
        central = aside < 0.1 * height and centre[2] > 0
        if not central or joint.nearest(0) or any(joint is other for other in legs):
            return False
        if named:
            return not _FACE.search(joint.name)
        rises = centre[2] > joint.anchor[2] - 0.02 * height
        return rises and mass > 0.1 * before and not _FACE.search(joint.name)

    neck: Chain = []
    link, before = tree.root, 0.2 * tree.mass
    while len(neck) < MAX_NECK and (nexts := [j for j in tree.children(link) if fits(j, before)]):
        neck.append(max(nexts, key=carried))
        link, before = neck[-1].child, carried(neck[-1])
    return neck
