"""Reads a whole text: each clause in the light of its neighbours, and then all as a show's cues."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olaf_animation.library import Library
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.rotations import turn
from olaf_motion import path_frame
from olaf_stage.directing.action import Action, Cue, Impossible
from olaf_stage.directing.actions import GLANCE, SAY, WAIT, Actions, repeated
from olaf_stage.directing.clauses import AWAIT_GO, SPEAK, Clause, Link, split
from olaf_stage.directing.details import LEFT, OPPOSITE, RIGHT, Details
from olaf_stage.directing.vocabulary import Match, Meaning, Vocabulary
from olaf_stage.directing.walks import walk_cue
from olaf_stage.script import GO

LONGEST_TEXT = 4000  # characters

_LARGEST = 1e6  # far beyond any measure of a show, and far short of overflowing
_REPEAT, _REPEAT_ALL = Meaning("move", "repeat"), Meaning("move", "repeat_all")
_GO_BACK = r"(?:walk|go|goe|come|head)s? back(?: again)?"  # and not backwards
# What is left of a clause that only gives another direction: "then with your right hand".
_NO_ACTION = re.compile(
    r"(?:(?:your|the|a|other|1|way|arm|hand|foot|leg|side|do|it|use|with)\b ?)*"
)


@dataclass
class Phrase:
    clause: Clause
    details: Details
    match: Match | None = None
    action: Action | None = None  # None if it is left out or refused
    refusal: str = ""
    omitted: str = "left out"  # the reading, if it has neither an action nor a refusal

    @property
    def text(self) -> str:
        clause = self.clause
        return " ".join(
            filter(None, ["not" * clause.negated, clause.text, clause.line and f'"{clause.line}"'])
        )

    @property
    def reading(self) -> str:
        if self.refusal or not self.action:
            return self.refusal or self.omitted
        return "at the same time, " * (self.clause.link is Link.WHILE) + self.action.reading


class Reader:
    """`encode` gives a unit vector for each of some texts."""

    def __init__(self, character: Character, encode: Callable[[Sequence[str]], Array]) -> None:
        library = Library(character)
        self._character, self._vocabulary = character, Vocabulary(character, library, encode)
        self._actions = Actions(character, library, self._vocabulary)
        self.variants = self._actions.variants

    def read(self, text: str) -> list[Phrase]:
        """Each phrase with its action, or with the reason that he cannot do it."""
        check_text(text)
        phrases: list[Phrase] = []
        for phrase in self._joined(split(text)):
            done = [each for each in phrases if each.action]
            try:
                self._read(phrase, phrases, done)
                if phrase.action and done and phrase.clause.link is Link.WHILE:
                    self._check_together(phrase.action, _groups(done)[-1])
            except Impossible as why:
                asked = replace(phrase.details, action=phrase.details.action or phrase.clause.text)
                nearest = ", ".join(self._actions.nearest(asked))
                phrase.action = None
                phrase.refusal = (
                    f"he cannot do that{f': {why}' * bool(str(why))}; nearest: {nearest}"
                )
            phrases.append(phrase)
        return phrases

    def cues(self, phrases: Sequence[Phrase]) -> list[Cue]:
        """For phrases of which none is refused. A gait is named only where it changes."""
        cues = _in_turn(_groups([p for p in phrases if p.action]), self._actions)
        gait, pose = self._actions.own_gait, np.zeros(3)
        for cue in cues:
            if cue.get("gait") == gait:
                del cue["gait"]
            gait = cue.get("gait", gait)
            if "face" in cue:
                cue |= {"mark": pose[:2].round(2).tolist(), "heading": cue.pop("face")}
            pose = _after(pose, cue)
        return cues

    def _joined(self, clauses: list[Clause]) -> Iterator[Phrase]:
        """A clause that is only an adverb, a count or a measure joins the one that it is about."""
        phrases: list[Phrase] = []
        waiting = ""
        for clause in clauses:
            clause = replace(clause, text=f"{waiting} {clause.text}".strip())
            details, waiting = self._vocabulary.details(clause.text), ""
            last = phrases[-1] if phrases and clause.link is Link.AND else None
            bare = not (details.action or details.ways or details.again or clause.line)
            if bare and clause.negated:
                continue
            if bare and last and not details.measures.keys() & last.details.measures.keys():
                last.clause = replace(last.clause, text=f"{last.clause.text} {clause.text}")
                last.details = self._vocabulary.details(last.clause.text)
            elif bare and not (details.measures and phrases):
                waiting = clause.text
            else:
                phrases.append(Phrase(clause, details))
        return iter(phrases)

    def _read(self, phrase: Phrase, before: list[Phrase], done: list[Phrase]) -> None:
        clause, details, actions = phrase.clause, phrase.details, self._actions
        elliptic = _NO_ACTION.fullmatch(details.action)
        if any(abs(size) > _LARGEST for size in details.measures.values()):
            raise Impossible("that number is too large")
        if clause.negated:
            self._negate(phrase, before, done, bool(elliptic))
            return
        if clause.text == AWAIT_GO:
            phrase.action = Action("wait for the operator's Go", go=True)
            return
        if clause.line and (elliptic or re.search(rf"\b(?:{SPEAK})\b", details.action)):
            spoken = Action(f'say "{clause.line}"', [{"say": clause.line}])
            phrase.action = repeated(spoken, details.measures.get("count", 1))
            return
        if elliptic:  # "look left, then right"
            details = self._inherit(phrase, before)
        if not details.action:
            phrase.action = self._repeat(done[-1:], details)
            return
        match = actions.match(clause.text, details)
        walked = any("gait" in cue for each in done if each.action for cue in each.action.cues)
        if walked and not details.measures and re.fullmatch(_GO_BACK, clause.text):
            match = replace(match, meaning=Meaning("move", "return"))
        phrase.match = match
        if match.meaning in (_REPEAT, _REPEAT_ALL):
            phrase.action = self._repeat(
                done if match.meaning == _REPEAT_ALL else done[-1:], details
            )
        elif clause.line and match.meaning == SAY:
            phrase.action = Action(f'say "{clause.line}"', [{"say": clause.line}])
        elif done and _continues(phrase, done[-1]):
            phrase.omitted = "part of the same"
        else:
            phrase.action = action = actions.action(match, details)
            if clause.line and action.cues:
                action.cues[0]["say"] = clause.line
                action.reading += f', and say "{clause.line}"'

    def _negate(
        self, phrase: Phrase, before: list[Phrase], done: list[Phrase], elliptic: bool
    ) -> None:
        """It is left out, but "don't move" is a wait, and "not your left arm" means the right."""
        details, last = phrase.details, done[-1] if done else None
        if (
            details.action in ("move", "moving", "move a muscle", "do anything")
            and not details.ways
        ):
            if phrase.clause.link is Link.THEN and (details.measures or not before):
                phrase.action = self._actions.action(Match(WAIT, 1, Details()), details)
        elif elliptic and last and last.match and not last.details.ways & {LEFT, RIGHT}:
            last.details.ways |= {OPPOSITE[way] for way in details.ways & {LEFT, RIGHT}}
            last.action = self._actions.action(last.match, last.details)

    def _inherit(self, phrase: Phrase, before: list[Phrase]) -> Details:
        """The action of the phrase before, with whatever this one does not say afresh."""
        details = phrase.details
        other = "other" in details.action.split()
        last = next((p.details for p in reversed(before) if not p.clause.line), None)
        if not (details.ways or other or details.measures.keys() - {"count"}):
            return replace(details, action="")
        if last is None:
            return replace(details, action="turn" if "angle" in details.measures else "walk")
        ways = (
            {OPPOSITE[way] for way in last.ways or {LEFT}} if other else details.ways or last.ways
        )
        action = last.action
        if details.measures.keys() & {"distance", "steps"} and "turn" in action:
            action = "walk"
        measures = details.measures or {k: x for k, x in last.measures.items() if k != "count"}
        phrase.details = Details(action, measures, ways, details.adverbs or last.adverbs)
        return phrase.details

    def _repeat(self, phrases: list[Phrase], details: Details) -> Action:
        if not phrases:
            raise Impossible("nothing comes before it")
        cues, last = _in_turn(_groups(phrases), self._actions), phrases[-1].action
        assert last
        again = replace(last, reading=f"again: {'; '.join(p.reading for p in phrases)}", cues=cues)
        return repeated(again, details.measures.get("count", 1))

    def _check_together(self, action: Action, group: list[Action]) -> None:
        for other in group:
            keys = [{key for cue in each.cues for key in cue} for each in (action, other)]
            if all("clip" in each for each in keys):
                raise Impossible("he plays one clip at a time; ask for one, then the other")
            if all(each & {"say", "sound"} for each in keys) or all(
                "look" in each for each in keys
            ):
                raise Impossible("he cannot do those two at once; ask for one, then the other")
            if any("gait" in each for each in keys) and (action.whole_body or other.whole_body):
                raise Impossible("that clip moves his feet, so he cannot walk meanwhile")
            if all("gait" in each for each in keys):
                _curve(other, action, self._character.commands.velocity)


def check_text(text: str) -> None:
    if not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise OlafError(
            f"the text must have 1 to {LONGEST_TEXT} characters, and has {len(text.strip())}"
        )


def _continues(phrase: Phrase, last: Phrase) -> bool:
    """Whether it only describes the last clip further, as in "yawn and stretch"."""
    same = phrase.match and last.match and phrase.match.meaning == last.match.meaning
    details = phrase.details
    if not (same and phrase.match and phrase.clause.link is not Link.THEN):
        return False
    fresh = details.again or details.ways - phrase.match.described.ways or details.measures
    return (
        phrase.match.meaning.kind in ("clip", "move")
        and not fresh
        and details.action != last.details.action
    )


def _curve(first: Action, second: Action, ranges: Array) -> None:
    """Fold a second walk into the first, as for "walk forward while turning left"."""
    if first.velocity is None or second.velocity is None or first.velocity @ second.velocity:
        raise Impossible("he cannot do those two at once; ask for one, then the other")
    if not (first.each and second.each and len(first.cues) == len(second.cues) == 1):
        raise Impossible("he cannot do those two at once; ask for one, then the other")
    seconds = max(first.each, second.each)
    velocity = (first.velocity * first.each + second.velocity * second.each) / seconds
    first.cues = [{"gait": first.cues[0]["gait"]} | walk_cue(velocity.clip(*ranges.T), seconds)]
    second.cues, second.each = [], 0.0


def _groups(phrases: Sequence[Phrase]) -> list[list[Action]]:
    """Actions that happen at once."""
    groups: list[list[Action]] = []
    for phrase in phrases:
        assert phrase.action
        if phrase.clause.link is Link.WHILE and groups:
            groups[-1].append(phrase.action)
        else:
            groups.append([phrase.action])
    return groups


def _in_turn(groups: list[list[Action]], actions: Actions) -> list[Cue]:
    cues: list[Cue] = []
    pause, go = 0.0, False
    for group in groups:
        # The longest series of cues comes last, and the others start with its first.
        *singles, series = sorted(group, key=lambda action: len(action.cues))
        if any(action.go for action in group):
            cues += [_delayed(actions.gaze(0, 0, pause or GLANCE), 0, go)] * bool(pause or go)
            pause, go = 0.0, True
        wait = max((action.each for action in group if not action.cues), default=0.0)
        if not series.cues:
            pause += wait
            continue
        if go and pause:  # a cue cannot wait for both
            cues.append(_delayed(actions.gaze(0, 0, pause), 0, go))
            pause, go = 0.0, False
        together = [dict(cue) for action in singles for cue in action.cues[:1]]
        own = [dict(cue) for cue in series.cues]
        for cue in [*together, own[0]][1:]:
            cue["during"] = 0
        # A whole-body clip is asked for early, so a timed one would cut the one before.
        for cue in own[1:] if together and "clip" in own[0] and not series.whole_body else ():
            cue["during"] = round(series.each, 2)
        new = together + own + [dict(cue) for action in singles for cue in action.cues[1:]]
        cues += [_delayed(new[0], pause, go), *new[1:]]
        # What is left of a wait that was asked for meanwhile.
        busy = max(action.each * len(action.cues) for action in group)
        pause, go = round(max(wait - busy, 0.0), 2), False
    # A show ends with its last cue, so a last pause is spent looking ahead.
    return cues + [_delayed(actions.gaze(0, 0, pause or GLANCE), 0, go)] * bool(pause or go)


def _delayed(cue: Cue, pause: float, go: bool) -> Cue:
    return {"after": GO if go else pause} | cue if go or pause else cue


def _after(pose: Array, cue: Cue) -> Array:
    """Where a cue leaves him on the stage: x and y in m, and heading in rad."""
    if "walk" in cue:
        velocity = np.array([cue["walk"].get(axis, 0.0) for axis in ("forward", "left", "turn")])
        return path_frame.integrate(pose, velocity, cue["duration"])
    if "mark" in cue:
        goal = np.array([*cue["mark"], cue["heading"]])
        return pose + turn(goal, pose[2]) if "frame" in cue else goal
    return pose
