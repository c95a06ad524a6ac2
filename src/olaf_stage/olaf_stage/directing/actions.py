"""From one clause to its action."""

import math
import re
from dataclasses import replace
from functools import cached_property

from olaf_animation.library import Library
from olaf_animation.styles.settings import StyleSettings
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_motion.size import length_scale
from olaf_motion.style import style_path
from olaf_policy.gaits import trained_gaits
from olaf_stage.directing.action import Action, Cue, Impossible
from olaf_stage.directing.details import BACK, DOWN, LEFT, QUICKLY, RIGHT, SLOWLY, UP, Details
from olaf_stage.directing.variants import Variants
from olaf_stage.directing.vocabulary import LEAST_LIKENESS, Match, Meaning, Vocabulary
from olaf_stage.directing.walks import Walks
from olaf_stage.script import MOST_CUES

MOST_TIMES = 100
PAUSE, GLANCE = 2.0, 1.5  # s, where the text gives none
PACES = {SLOWLY: 0.6, QUICKLY: 1.35}
WALK, TURN, LOOK, WAIT, SAY = (Meaning("move", m) for m in ("walk", "turn", "look", "wait", "say"))

_SURELY = 0.7  # the likeness at which a walk is taken in place of a likelier clip
_PLACE = re.compile(
    r"\b(?:to|towards?|into|onto|through|under|over|behind|past|around|until) (?:the|a|an|that|my) "
    r"(?!stage|room|spot|side|floor|music|beat)(\w+)"
)
_LOOKS = {UP: {"sky", "ceiling", "stars", "raise"}, DOWN: {"floor", "ground", "feet", "lower"}}


class Actions:
    def __init__(self, character: Character, library: Library, vocabulary: Vocabulary) -> None:
        self._character, self._library, self._vocabulary = character, library, vocabulary
        self.variants = Variants(character, library)
        self.own_gait = style_path(character).stem

    @cached_property
    def _trained(self) -> list[str]:
        return trained_gaits(self._character)

    def match(self, text: str, details: Details) -> Match:
        """What a clause means. Raises `Impossible` if nothing that he can do is near enough."""
        matches = self._vocabulary.matches(details)
        best, measures = matches[0], details.measures
        if best.meaning.kind == "cannot" or best.likeness < LEAST_LIKENESS:
            raise Impossible("")
        if self._vocabulary.rules_out(text, details.action, best.meaning):
            raise Impossible("")
        if best.meaning.kind == "clip" and measures.keys() & {"angle", "distance", "steps"}:
            # "Spin 90 degrees" is a turn. A clip goes where it was made to go.
            if "angle" in measures and self.variants.turns(best.meaning.name):
                return replace(best, meaning=TURN)
            best = next(m for m in matches if m.meaning in (WALK, TURN) or m.meaning.kind == "gait")
            if best.likeness < _SURELY:
                raise Impossible("a clip cannot be given a distance or an angle")
        return best

    def nearest(self, details: Details) -> list[str]:
        """The three things that he can do which are most like a clause."""
        meanings = (match.meaning for match in self._vocabulary.matches(details))
        possible = (m for m in meanings if m.kind != "cannot" and not m.name.startswith("repeat"))
        return [
            m.name.replace("_", " ") if m.kind == "move" else f"{m.kind} {m.name}" for m in possible
        ][:3]

    def action(self, match: Match, details: Details) -> Action:
        """With as many cues as its count asks for."""
        kind, name = match.meaning
        # What the description says already, as in "walk happily" or "bow deeply", is not added.
        details = replace(details, adverbs=details.adverbs - match.described.adverbs)
        count = details.measures.get("count", 1)
        if kind == "clip":
            action = self._clip(name, replace(details, ways=details.ways - match.described.ways))
            seconds = details.measures.get("duration")
            count = details.measures.get("number", count)
            count *= max(round(seconds / action.each), 1) if seconds else 1
        elif kind == "sound":
            action = Action(f"sound {name}", [{"sound": name}])
        elif match.meaning == WAIT:
            seconds = details.measures.get("duration", details.measures.get("number", PAUSE))
            action = Action(f"wait {seconds:g} s", each=seconds)
        elif match.meaning == LOOK:
            action = self._look(details)
        elif match.meaning == SAY:
            raise Impossible("put the words that he is to say in quotes")
        else:
            action = self._walk(match.meaning, details)
        if ignored := sorted(details.adverbs - {*PACES, *self._vocabulary.styles}):
            action.reading += f" (he has no style for {' or '.join(ignored)})"
        return repeated(action, count)

    def gaze(self, bearing: float, elevation: float, seconds: float) -> Cue:
        """A cue that looks at a far point, `bearing` rad to his left and `elevation` rad up."""
        far = 3 * length_scale(self._character)
        way = (math.cos(bearing), math.sin(bearing), math.tan(elevation) + 0.15)  # from his hips
        return {"look": [round(far * x, 2) for x in way], "frame": "base_link", "duration": seconds}

    def _look(self, details: Details) -> Action:
        words = set(details.action.split())
        ways = details.ways | {way for way, things in _LOOKS.items() if words & things}
        ways |= {BACK} if words & {"shoulder", "away"} else set()
        angle = abs(details.measures.get("angle", 0.4 if details.little else 0.9))
        side = -1 if RIGHT in ways else int(bool(ways & {LEFT, BACK}))
        bearing = side * (math.pi / 2 if BACK in ways else angle)
        elevation = ((UP in ways) - (DOWN in ways)) * min(angle, 0.7)
        cue = self.gaze(bearing, elevation, details.measures.get("duration", GLANCE))
        return Action(f"look {' and '.join(sorted(ways)) or 'ahead'}", [cue], cue["duration"])

    def _walk(self, meaning: Meaning, details: Details) -> Action:
        gait = meaning.name if meaning.kind == "gait" else self.own_gait
        move = "walk" if meaning.kind == "gait" else meaning.name
        pace, notes = math.prod(PACES.get(word, 1) for word in details.adverbs), ""
        for style in sorted(details.adverbs & self._vocabulary.styles.keys()):
            if styled := next((g for g in (f"{gait}_{style}", style) if g in self._trained), None):
                gait = styled
            else:
                pace *= self._vocabulary.styles[style].tempo
                notes += f" (only the tempo is {style}: he has no trained gait {gait}_{style})"
        if gait != self.own_gait and gait not in self._trained:
            raise Impossible(f"the gait {gait} has no trained policy")
        if move == "walk" and (place := _PLACE.search(details.action)):
            raise Impossible(f"he does not know where the {place[1]} is; give a distance")
        if move == "walk" and re.search(r"\bcircles?\b", details.action):
            move = "circle"
        elif move == "walk" and re.search(r"\b(?:in place|on the spot)\b", details.action):
            move = "walk_in_place"
        elif move == "return" and details.measures.keys() & {"distance", "steps", "duration"}:
            move = "walk"
        elif move == "face_front" and (details.ways - {"forward"} or details.measures):
            move = "turn"
        if move == "return":
            action = Action("walk back to the start", [{"mark": [0, 0], "heading": 0.0}])
        elif move == "face_front":
            action = Action("face the way that he began", [{"face": 0.0}])
        else:
            action = getattr(Walks(self._character.with_gait(gait), details, pace), move)()
        action.cues = [{"gait": gait} | cue for cue in action.cues]
        paces = "".join(f", {word}" for word in sorted(details.adverbs & PACES.keys()))
        action.reading += paces + f", gait {gait}" * (gait != self.own_gait) + notes
        return action

    def _clip(self, name: str, details: Details) -> Action:
        variants, notes, extra = self.variants, "", {}
        sides, has = sorted(details.ways & {LEFT, RIGHT}), variants.side(name)
        if len(sides) == 1 and has is None:
            if {"arm", "hand", "foot", "leg", "eye"} & set(details.action.split()):
                raise Impossible(f"no clip does that with only the {sides[0]} side")
            extra = self.gaze(0.9 if sides == [LEFT] else -0.9, 0, variants.clip(name).duration)
            notes = f", looking {sides[0]}"
        elif len(sides) == 1 and sides != [has]:
            if (mirrored := self._variant(name, sides[0], None)) is None:
                raise Impossible(f"{name} is on his {has}, and {_ONLY_IN_A_COPY} a mirrored one")
            name = mirrored
        styles = self._vocabulary.styles | {k: StyleSettings(tempo=x) for k, x in PACES.items()}
        for word in sorted(details.adverbs & styles.keys() - {name}):
            if styled := self._variant(name, word, styles[word]):
                name = styled
            else:
                notes += f" (plain, since {_ONLY_IN_A_COPY} {name}_{word})"
        clip = variants.clip(name)
        cues = [{"clip": name} | extra]
        return Action(f"clip {name}{notes}", cues, clip.duration, whole_body=clip.whole_body)

    def _variant(self, name: str, ending: str, style: StyleSettings | None) -> str | None:
        try:
            return self.variants.variant(name, ending, style)
        except OlafError as error:
            raise Impossible(str(error)) from None


_ONLY_IN_A_COPY = "only a copy of his folder, given with --character, can take"


def repeated(action: Action, count: float) -> Action:
    if count != int(count) or not 0 <= count <= MOST_TIMES:
        raise Impossible(f"a count is a whole number up to {MOST_TIMES}")
    if len(action.cues) * count > MOST_CUES:
        raise Impossible(f"a show has at most {MOST_CUES} cues")
    if count == 1:
        return action
    each = action.each if action.cues else action.each * count
    cues = [dict(cue) for cue in action.cues * int(count)]
    return replace(action, reading=f"{action.reading}, {count:g} times", cues=cues, each=each)
