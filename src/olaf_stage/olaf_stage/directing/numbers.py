"""Numbers in English, as digits."""

import re

from text_to_num import alpha2digit

NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?"

_UNIT = (
    r"(?:centi|milli|kilo)?met(?:er|re)|yard|foot|inch|mile|step|pace|stride|sec|minute|hour"
    r"|(?:full |whole |complete )?(?:turn|circle|revolution|rotation)"
)
_BEFORE = {
    r"\bseconds?\b(?! time)": "sec",  # or it would become 2nd
    r"\b(?:for )?a second time\b": "again",
    r"\b(?:a|one) hundred\b": "one hundred",
    r"\bone eighty\b": "180",
    r"\bthree sixty\b": "360",
    r"\btwo seventy\b": "270",
    r"\b(?:once|one) more(?: time)?\b|\bonce again\b": "again",
    r"\bonce\b(?! (?:you|he|that|done|there))": "1 times",
    r"\btwice\b": "2 times",
    r"\bthrice\b": "3 times",
    r"\b(?:a )?(?:couple|pair)(?: of)?\b": "2",
    r"\b(?:a few|several|a number of|multiple)\b": "3",
    r"\brepeatedly\b|\bover and over(?: again)?\b|\bagain and again\b": "3 times",
    r"\bhalf a dozen\b": "6",
    r"\ba dozen\b": "12",
    r"\ba single\b": "1",
    r"\bthree[ -]quarters?\b": "3/4",
    r"\b(?:a |one[ -])?quarter\b": "1/4",
    r"\b(?:a|one)[ -]third\b(?= of)": "1/3",
    r"\bhalf ?way (?:a?round)\b": "180 degrees",
    r"\b(?:a |one[ -])?half\b": "1/2",
    "½": " 1/2",
}
_AFTER = {
    r"(?<=\d),(?=\d{3}\b)": "",
    r"(?<=\d),(?=\d)": ".",
    r"(?<![\w.])\.(?=\d)": "0.",
    r"(?<=\d)-(?=[a-z])": " ",
    r"\b(\d+)/([1-9]\d*)": lambda m: f"~{float(m[1]) / float(m[2]):.4f}",  # ~ marks a fraction
    r"(~[\d.]+) (?:of )?(?:an? |the )": r"\1 ",
    rf"\ban? (?=(?:(?:small|little|big|tiny|large|short|long) )?(?:{_UNIT})\b)": "1 ",
    r"\b(\d+) (?:and )?~0(\.\d+)": r"\1\2",
    r"\b(\d+) ([a-z]+) and ~0(\.\d+)": r"\1\3 \2",
    "~": "",
    r"\b(\d+) ?[x×](?!\w)|(?<!\w)[x×] ?(\d+)\b": r"\1\2 times",
    r"\b(\d+) more\b": r"\1",
}


def with_digits(text: str) -> str:
    """Lower-case text in which "a metre and a half" has become "1.5 metre", and so on."""
    for pattern, digits in _BEFORE.items():
        text = re.sub(pattern, digits, text)
    text = " ".join(alpha2digit(text, "en", threshold=0).split())
    for pattern, after in _AFTER.items():
        text = re.sub(pattern, after, text)  # type: ignore[call-overload]
    return text
