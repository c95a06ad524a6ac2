"""Takes counts, measures, directions and adverbs out of a clause, and leaves its action."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from olaf_stage.directing.numbers import NUMBER

FORWARD, BACK, LEFT, RIGHT, UP, DOWN = "forward", "back", "left", "right", "up", "down"
OPPOSITE = {FORWARD: BACK, BACK: FORWARD, LEFT: RIGHT, RIGHT: LEFT, UP: DOWN, DOWN: UP}
SLOWLY, QUICKLY = "slowly", "quickly"

_METRE, _SECOND = r"m|met(?:er|re)s?", r"s|secs?"
# By measure: the spellings of each unit, and its size in m, s or rad. Earlier ones are tried first.
_UNITS: dict[str, dict[str, float]] = {
    "speed": {
        rf"(?:{_METRE}) ?(?:/|per |1 )(?:{_SECOND})": 1,
        rf"(?:cm|centimet(?:er|re)s?) ?(?:/|per |1 )(?:{_SECOND})": 0.01,
        r"km/h|kph|(?:km|kilomet(?:er|re)s?) (?:per|1) hour": 1 / 3.6,
        r"mph|miles? (?:per|1) hour": 0.44704,
    },
    "distance": {
        _METRE: 1,
        r"cms?|centimet(?:er|re)s?": 0.01,
        r"mm|millimet(?:er|re)s?": 0.001,
        r"km|kilomet(?:er|re)s?": 1000,
        r"ft|foot|feet": 0.3048,
        r"inch(?:es)?": 0.0254,
        r"yds?|yards?": 0.9144,
        r"miles?": 1609.344,
    },
    "duration": {_SECOND: 1, r"ms|milliseconds?": 0.001, r"mins?|minutes?": 60, r"hours?": 3600},
    "angle": {
        r"°|deg|degs|degrees?": math.pi / 180,
        r"rad|radians?": 1,
        r"(?:full |whole |complete )?(?:turns?|revolutions?|rotations?)": math.tau,
    },
    "steps": {r"(?:\w+ )?(?:side ?)?(?:steps?|paces?|strides?)": 1},
    "count": {r"times?(?: in a row| over)?": 1},
}
_TO = r"(?:(?:to|towards?|on|over) )?(?:(?:the|your|his|stage) )?"
_WAYS = {
    LEFT: rf"{_TO}left(?:wards?|[ -]hand side| side)?|(?:counter|anti)[ -]?clockwise",
    RIGHT: rf"{_TO}right(?:wards?|[ -]hand side| side)?|clockwise",
    BACK: r"back(?:wards?)?|in reverse|behind(?: you| him)?|upstage|to the (?:rear|back)",
    FORWARD: r"for?e?wards?|straight(?: ahead| on)?|ahead|onwards?|forth|downstage|to the front",
    UP: r"up(?:wards?)?(?! &)",
    DOWN: r"(?<!& )down(?:wards?)?",
}
_PACES = {
    SLOWLY: r"slow(?:ly|er)?|leisurely|unhurriedly|in slow motion|(?:not )?too fast",
    QUICKLY: r"quick(?:ly|er)?|fast(?:er)?|rapidly|briskly|swiftly|hastily|hurriedly|speedily"
    r"|at (?:full|top) speed|in a hurry",
}
_NO_ADVERB = r"belly|family|silly|jolly|jelly|lolly|butterfly|reply|apply|wobbly|trolly"
_FILLERS = re.compile(
    r"\b(?:please|kindly|now|just|only|simply|diagonally|really|very|exactly|about(?= \d)"
    r"|approximately"
    r"|roughly|(?:can|could|would|will) you|i(?:'d| would)? (?:like|want|need) (?:you|him|\w+) to"
    r"|(?:make|have|let|get) him(?: to)?|let'?s|(?:you|he) (?:should|must|will|can|needs? to)"
    r"|(?:start|begin|finish|end)(?:e?s)?(?: off| up| it| the show)? (?:by|with)"
    r"|at the end|to finish|remember to|make sure (?:to|you)"
    r"|(?:start|begin|keep|continue)s?(?= \w+ing\b)|try to|go ahead"
    r"|instead|ok(?:ay)?|hey|thanks|at all|for (?:me|us)|or so|whatever you do|^(?:you|he)(?:'re)?"
    r"|(?:to|at|for|towards?) (?:the |your |our |all the )?(?:audience|crowd|kids|children|guests?"
    r"|people|camera|fans|visitors|viewers|every(?:one|body)|me|us|them))\b"
)
_LITTLE = r"\b(?:a (?:little|tiny) bit|a bit|a little(?! \w{3})|slightly|briefly|a tad|a touch)\b"
_SMALL = r"(?:for|by|to|at|of|in|with|using|the|a|another|more)"
_LEFT_OVER = rf"^(?:{_SMALL}\b ?)+|(?: {_SMALL})+$"


@dataclass
class Details:
    action: str = ""  # the words that are left
    measures: dict[str, float] = field(default_factory=dict)  # in m, s and rad; see `_UNITS`
    ways: set[str] = field(default_factory=set)
    adverbs: set[str] = field(default_factory=set)  # a style by its name, a pace, or as written
    little: bool = False
    again: bool = False


def read_details(text: str, manners: Mapping[str, str]) -> Details:
    """For text from `with_digits`. `manners` gives the style that some words or phrases ask for.

    A number with no unit is the measure `number`.
    """
    details = Details()

    def take(pattern: str, leaving: str = " ") -> list[re.Match[str]]:
        nonlocal text
        found = list(re.finditer(pattern, text))
        text = " ".join(re.sub(pattern, leaving, text).split())
        return found

    take(r"\bhis\b", "your")
    details.little = bool(take(_LITTLE))
    details.again = bool(take(r"\bagain\b"))
    take(_FILLERS.pattern)
    take(r"\b(?:(?:at )?a )?right angle\b", "90 degrees")
    take(r"\b(?:full circle|all the way a?round)\b(?<!\d full circle)", "360 degrees")
    if take(r"\bfor a (?:(?:little|short|brief) )?(?:while|moment|beat)\b"):
        text += " 2 sec"
    for measure, units in _UNITS.items():
        # Some units name the action too: "a quarter turn", "take three steps".
        leaving = {"steps": " steps "}.get(measure, " ")
        for unit, size in units.items():
            pattern = rf"(?<!\bon )(?<!with )(?:\b(?:for|by|at) )?({NUMBER}) ?(?:{unit})(?!\w)"
            for found in take(pattern, " turn " if size == math.tau else leaving):
                details.measures[measure] = details.measures.get(measure, 0) + size * float(
                    found[1]
                )
    for found in take(rf"(?<!\bon )(?<!with )(?<!high ){NUMBER}\b(?! (?:arm|hand|leg|eye))"):
        details.measures["number"] = float(found[0])
    details.ways = {way for way, words in _WAYS.items() if take(rf"\b(?:{words})\b")}
    details.adverbs = {pace for pace, words in _PACES.items() if take(rf"\b(?:{words})\b")}
    for words, style in manners.items():
        # An adjective counts only before an action: "a shy wave", and not "look shy".
        before = r"(?= (?!face|look|expression)\w)" * (" " not in words and words[-2:] != "ly")
        if take(rf"\b{re.escape(words)}\b{before}"):
            details.adverbs.add(style)
    details.adverbs |= {found[0] for found in take(rf"\b(?!(?:{_NO_ADVERB})\b)\w{{3,}}ly\b")}
    take(r"[^\w&' ]|_")
    take(_LEFT_OVER)
    details.action = text
    return details
