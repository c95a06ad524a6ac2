"""The unit that a column's heading names, and conversion to ours.

Pint converts. This module only turns the spellings of data sheets and loggers into Pint's names:
to Pint, Nm is a count of yarn, "amps" are attometres a second, and kg·cm is no torque.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from olaf_core import Array


class UnitError(ValueError):
    """A unit that is not known, or that measures something else."""


class Uncalibrated(UnitError):
    """A unit such as amperes or encoder counts, which only the device's own constant converts."""


@dataclass(frozen=True)
class Quantity:
    """What a column measures. The patterns match lower-case text."""

    name: str
    unit: str  # ours, by Pint's name
    examples: str
    spellings: dict[str, str]  # patterns of its units, and Pint's name or "" for one to refuse
    uncalibrated: str  # the pattern of units that are only proportional to it


_BY = r"[ ·⋅∙•.*×-]*"
_PER = r" ?(?:/|per|p)? ?"
_COUNTS = r"%|‰|pct|percent(?:age)?|per ?mille?|counts?|cnts?|ticks?|lsbs?|adc|bits|[x×*/] ?10+"
_SECOND, _MINUTE = r"s|secs?|seconds?", r"mins?|minutes?"
_TIMES = {
    _SECOND: "second",
    rf"millis|(?:m|milli ?)(?:{_SECOND})": "millisecond",
    rf"micros|(?:[uμ]|micro ?)(?:{_SECOND})": "microsecond",
    rf"nanos|(?:n|nano ?)(?:{_SECOND})": "nanosecond",
    _MINUTE: "minute",
    r"h|hrs?|hours?": "hour",
    r"days": "day",
    r"[cd]s|m|(?:centi|deci)seconds?": "",
}
_DEGREE = r"°|deg(?:rees?|s)?"
_ANGLES = {
    r"rad(?:ians?|s)?": "radian",
    r"(?:m|milli ?)rad(?:ians?|s)?": "milliradian",
    _DEGREE: "degree",
    rf"(?:m|milli ?)(?:{_DEGREE})": "millidegree",
    rf"(?:c|centi ?)(?:{_DEGREE})": "centidegree",
    r"revs?|revolutions?|turns|rotations": "turn",
}
_FORCES = {
    r"n|newtons?": "newton",
    r"mn|milli ?(?:n|newtons?)": "millinewton",
    r"cn|centi ?(?:n|newtons?)": "centinewton",
    r"dn|deci ?(?:n|newtons?)": "decinewton",
    r"da ?n": "decanewton",
    r"kn|kilo ?(?:n|newtons?)": "kilonewton",
    r"meganewtons?": "meganewton",
    r"[uμ]n|micro ?(?:n|newtons?)": "micronewton",
    # In a torque, a mass stands for its weight.
    rf"kp|(?:kgs?|kilograms?)(?:{_BY}f(?:orce)?)?": "force_kilogram",
    rf"(?:g|grams?)(?:{_BY}f(?:orce)?)?": "force_gram",
    rf"(?:oz|ounces?)(?:{_BY}f(?:orce)?)?": "force_ounce",
    rf"(?:lbs?|pounds?)(?:{_BY}f(?:orce)?)?": "force_pound",
}
_METRE = r"m|met(?:er|re)s?"
_LENGTHS = {
    _METRE: "meter",
    rf"(?:c|centi)(?:{_METRE})": "centimeter",
    rf"(?:m|milli)(?:{_METRE})": "millimeter",
    r"ins?|inch(?:es)?": "inch",
    r"ft|foot|feet": "foot",
}


def _any(patterns: Collection[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _pairs(left: dict[str, str], between: str, right: dict[str, str], sign: str) -> dict[str, str]:
    return {
        f"(?:{one}){between}(?:{other})": f"{left[one]}{sign}{right[other]}"
        for one in left
        for other in right
    }


_IMPERIAL = {r"oz|ozf|ounces?": "force_ounce", r"lb[sf]?|pounds?": "force_pound"}
_TORQUES = _pairs(_FORCES, _BY, _LENGTHS, "*") | {rf"cm{_BY}kgf?": "force_kilogram*centimeter"}
_TORQUES |= _pairs({r"in|inch": "inch", r"ft|foot": "foot"}, _BY, _IMPERIAL, "*")
_SPEEDS = _pairs(_ANGLES, _PER, {_SECOND: "second", _MINUTE: "minute"}, "/")
_SPEEDS |= {r"rpms?|r/min": "rpm", r"rps|r/s": "rps", r"dps": "degree/second"}
_SPEEDS |= {pattern: f"{name}/second" for pattern, name in _ANGLES.items()}

TIME = Quantity("time", "second", "s, ms, min or h", _TIMES, rf"{_COUNTS}|cycles|frames|samples")
ANGLE = Quantity(
    "angle",
    "radian",
    "rad, deg or rev",
    _ANGLES | {r"[mc]m|gon|grad|arc ?(?:min|sec)": ""},
    rf"{_COUNTS}|steps|pulses",
)
SPEED = Quantity(
    "speed",
    "radian/second",
    "rad/s, deg/s or rpm",
    _SPEEDS | {r"hz|krpm|erpm|[mc]?m[ /]s|mps": ""},
    rf"{_COUNTS}|steps|pulses",
)
TEMPERATURE = Quantity(
    "temperature",
    "degC",
    "°C, °F or K",
    {
        rf"(?:{_DEGREE})? ?(?:o?c|cel[sc]ius|centigrade)": "degC",
        rf"(?:{_DEGREE})? ?(?:f|fahr?|fah?renheit)": "degF",
        rf"(?:{_DEGREE})? ?(?:k|kelvins?)": "kelvin",
        rf"(?:{_DEGREE}) ?r|rankine": "degR",
        _DEGREE: "degC",
        rf"(?:[mcd]|milli|centi|deci) ?(?:(?:{_DEGREE}) ?[cfk]?|celsius|kelvin)": "",
    },
    _COUNTS,
)
TORQUE = Quantity(
    "torque",
    "newton*meter",
    "N·m, mN·m, kg·cm or oz-in",
    _TORQUES | {rf"{_any(_FORCES)}(?:/{_any(_LENGTHS)})?|[mc]m": ""},
    rf"{_COUNTS}|raw|pwm|duty|p\.?u|rated|normali[sz]ed|volt(?:age|s)?|m?v"
    r"|(?:m|milli ?)?(?:a|amps?|amperes?)",
)
_PER_ANGLE = r" ?(?:/|per)? ?"
_GAIN = {r"n[ ·.*-]?m": "newton*meter", r"mn[ ·.*-]?m": "millinewton*meter"}
STIFFNESS = Quantity(
    "stiffness",
    "newton*meter/radian",
    "N·m/rad or N·m/deg",
    _pairs(_GAIN, _PER_ANGLE, _ANGLES, "/"),
    rf"{_COUNTS}|raw",
)
DAMPING = Quantity(
    "damping",
    "newton*meter*second/radian",
    "N·m·s/rad or N·m·s/deg",
    _pairs(_pairs(_GAIN, _BY, {"s": "second"}, "*"), _PER_ANGLE, _ANGLES, "/")
    | _pairs(STIFFNESS.spellings, "[ /]", {"s": "second"}, "*"),
    rf"{_COUNTS}|raw",
)

_BRACKETED = re.compile(r"[(\[{<]([^(\[{<>}\])]*)[)\]}>]")
# What may stand in brackets beside a unit, or in place of one, and says nothing of the scale.
_REMARK = re.compile(
    r"\b(?:since .*|from .*|units?:|utc|gmt|local|unix|epoch|posix|"
    r"time|torque|elapsed|relative|absolute|abs|measured|actual|present|estimated|est|filtered|mean|average|"
    r"avg|rms|target|goal|commanded|motor|winding|joint|output|servo|actuator|left|right)\b ?\d*"
    r"|[,;]|^-+$|^n/a$"
)


def plain(text: str) -> str:
    """With one form for each sign that Unicode has several of, such as ℉ and °F."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°").replace("˚", "°"))
    return text.replace("\N{MINUS SIGN}", "-")


def unit_in(heading: str, quantity: Quantity, names: Collection[str] = ()) -> str | None:
    """Pint's name of the unit in a heading such as `Torque (kg·cm)` or `time_ms`, if it has one.

    What stands in brackets must be a unit of `quantity`. Outside them, words that are no usual
    unit are taken for the column's name, and so are `names`, which are in lower case.
    """
    heading = re.sub(r"(?i)(torque|timestamp|time|temperature|temp)", r" \1 ", plain(heading))
    heading = re.sub(r"(?<![A-Za-z])MN(?=[\W_]?m)", "meganewton", heading)  # before case is lost
    names = [name for name in names if not re.fullmatch(f"{_COUNTS}|raw", name)]
    longer = [name for name in names if len(name) > 1]
    stated = [_words(text, longer, quantity) for text in _BRACKETED.findall(heading)]
    stated = [_REMARK.sub("", text).strip(" .") for text in stated]
    bare = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", _BRACKETED.sub(" ", heading))
    found = [*filter(None, stated), *_units_among(_words(bare, names, quantity), quantity)]
    if len(units := {_pint_name(text, quantity) for text in found}) > 1:
        raise UnitError(f"it names several units, {' and '.join(found)}; keep one")
    return units.pop() if units else None


def convert(values: Array, unit: str | None, quantity: Quantity) -> Array:
    """From a `unit` that `unit_in` returned to that of `quantity`: s, rad, °C, N·m and so on."""
    if unit in (None, quantity.unit):
        return values
    return _registry().Quantity(values, unit).m_as(quantity.unit)


def _words(text: str, names: Collection[str], quantity: Quantity) -> str:
    """In lower case, without `names` and without the "in" of "torque in lb ft"."""
    text = re.sub(r"[ ·.*]s\^?-1$", "/s", text.lower())
    text = " ".join(word for word in re.split(r"[\s_]+", text) if word and word not in names)
    units = _any([pattern for pattern, name in quantity.spellings.items() if name])
    return re.sub(rf"\bin (?={units}(?!\w))", "", text) if "in " in text else text


def _units_among(text: str, quantity: Quantity) -> list[str]:
    """The longest runs of words that spell a unit, with any factor before them, as in 0.1Nm."""
    words = list(re.finditer(r"[^\W\d]+\d*|\d*\.\d+|\d+[^\W\d]*|[%‰°×*/]", text[:200]))
    known, at = re.compile(_any([*quantity.spellings, quantity.uncalibrated])), 0
    found: list[str] = []
    while at < len(words):
        runs = (text[words[at].start() : word.end()] for word in words[at : at + 5])
        fits = [
            (count, run)
            for count, run in enumerate(runs, 1)
            if known.fullmatch(re.sub(r"^(\d*\.\d+ ?|100+ ?|\d+(?=[^\W\d]{2}))", "", run))
        ]
        count, run = fits[-1] if fits else (1, "")
        found, at = found + [run] * bool(run), at + count
    return found


def _pint_name(text: str, quantity: Quantity) -> str:
    advice = f"convert it to one such as {quantity.examples}, and say so in the heading"
    if re.fullmatch(f"(?:{quantity.uncalibrated}|raw)(?: .*)?", text):
        raise Uncalibrated(f"'{text}' is no unit of {quantity.name}; {advice}")
    names = (name for pattern, name in quantity.spellings.items() if re.fullmatch(pattern, text))
    if name := next(names, None):
        return name
    # Pint evaluates expressions, so it is given only words. Root units tell Hz from rad/s.
    is_word = re.fullmatch(r"[a-z]{2,30}(/[a-z]{1,30})?", text)
    if name is None and is_word and _measures(text, quantity):
        return text
    raise UnitError(f"'{text[:40]}' is not a known unit of {quantity.name}; {advice}")


def _measures(unit: str, quantity: Quantity) -> bool:
    try:
        roots = [_registry().get_root_units(each)[1] for each in (unit, quantity.unit)]
    except (AttributeError, TypeError, ValueError):  # the bases of Pint's errors
        return False
    return roots[0] == roots[1]


@cache
def _registry() -> Any:
    import pint  # it takes a third of a second, which a file in our own units need not wait for

    return pint.UnitRegistry()
