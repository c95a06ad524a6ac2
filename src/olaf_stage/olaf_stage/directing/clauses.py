"""Splits a text into clauses, in the order in which they are to happen."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from olaf_stage.directing.numbers import with_digits

SPEAK = (
    r"(?:say|shout|yell|whisper|exclaim|announce|declare|ask|tell|speak|utter|mutter|murmur|reply"
    r"|answer|call|sing|cry|recite)(?:s|ing)?|said|cries|replies|(?:announc|declar|recit)ing"
)
AWAIT_GO = "wait for go"  # the text of a clause that waits for the operator, however it was put


class Link(Enum):
    """How a clause is joined to the one before."""

    THEN = auto()
    AND = auto()  # also in turn, but it may only go on describing the same action
    WHILE = auto()


@dataclass(frozen=True)
class Clause:
    text: str  # in lower case, with digits for numbers, and without its line
    link: Link = Link.THEN
    negated: bool = False
    line: str = ""  # to be spoken, as it was written


# An apostrophe has a letter on both sides, and a quotation mark does not.
_QUOTED = re.compile(r"[\"“„«]([^\"“”»]*)[\"”“»]|(?<!\w)['‘`](.+?)['’`](?!\w)", re.S)
_UNQUOTED = re.compile(
    r"\b(say|says|saying|shout|shouts|shouting|yell|whisper|exclaim|announce)\b[:,]? ++"
    r"(?!(?:(?:to|the|out)(?: +\w+){1,2}\W+)?§)"
    r"(?!(?:nothing|anything|a word|it|that again|and|then|while|with|\w+ly)\b)"
    r"(.+?)(?=,? (?:then|while|whilst|twice|with (?:a|your|his)|and|as you|as he|before|after"
    r"|to (?:the )?(?:audience|crowd|kids|children|guests|everyone)|at the same time"
    r"|\w+ times)\b|[;\n]|[.!?](?:\s|$)|,(?! [A-ZI])|$)",
    re.I,
)
_WAY = r"(?:to (?:the|your|his) )?(?:forward|back|backward|left|right)s?"
_FAR = r"\d[\d.]* ?[a-z]+"
_GO = r"(?:(?:my|the|a|your) )?(?:operator's )?(?:go|cue|signal)\b"
_IDIOMS = {
    r"’": "'",
    r"\b(?:do not|don'?t|never) forget to\b|\bwhy not\b|\bwhy don'?t you\b": "",
    r"\b(?:right (?:now|away|here|there)|all right|straight away|as well|as soon as|at once)\b": "",
    r"\bas (fast|quick|slow)(?:ly)? as (?:you can|he can|possible)\b": r"\1",
    r"\bas (?:if|though)\b|\bas (?=an? )": "like ",
    r"\b(?:when|once|after) (?:you're |you are |he's |he is |that's |that is )?"
    r"(?:done|finished|there|you get there|you arrive|he arrives)\b": ", then",
    r"\b(?:make|take|hang)s? a (left|right)\b(?! (?!and|then)\w)": r"turn \1",
    r"\b(?:do )?anything (?:but|except)\b": "not",
    r"\bdiagonally (\w+) and\b": r"\1",
    r"\bback(?:wards?)? and forth\b": "to and fro",
    r"\b(to|up|a?round|ladies|boys|nice) and (fro|down|a?round|gentlemen|girls|slow)\b": r"\1 & \2",
    r"\b(\w+ly),? (?:and|but) (\w+ly)\b": r"\1 \2",
    r"\b(forwards?|back\w*) and to (?:the|your) (left|right)\b(?! (?:by |for )?\d)": r"\1 \2",
    rf"\b({_FAR} {_WAY})(?= {_FAR} {_WAY}\b)|\b({_WAY} {_FAR})(?= {_WAY} \d)": r"\1\2,",
    rf"\b(?:wait|hold|pause|stand by)(?:s|ing)? (?:for|until) {_GO}": f"; {AWAIT_GO};",
    rf"\b(?:on|at|after) {_GO}": f"after {AWAIT_GO},",
}
_THEN = (
    r"[;\n!?]|\.(?!\d)|->|→|\b(?:then|after (?:that|this|which)|afterwards?|next(?! to)|finally"
    r"|lastly|followed by|follow (?:it|that)(?: up)? with|later|subsequently)\b"
)
_AT_ONCE = r"\b(?:at the same time|simultaneously|meanwhile|all the while|together(?! with))\b"
_WHILE = r"(?<!\ba )(?<!little )(?<!short )\bwhil(?:e|st)\b|\b(?:as|during|together with)\b"
_NOT = r"\b(?:without|with no|instead of|rather than|nor)\b"
_JOINTS = re.compile(
    rf"(?P<then>{_THEN})|(?P<at_once>{_AT_ONCE})|(?P<while>{_WHILE})|(?P<not>{_NOT})"
    r"|(?P<or>\bor\b(?! so\b))|(?P<after>\bafter\b)|(?P<before>\bbefore\b)"
    r"|(?P<and>,(?! *§)|\b(?:and|but|plus|also)\b)"
    # "Walk forward waving" has no word between its two actions.
    r"|(?P<doing>(?:\b(?:forwards?|backwards?|left|right|met(?:er|re)s?|m|steps?|sec)"
    r"(?= \w{2,}ing\b(?<!using)(?<!going))|(?<=\w)(?= (?:say|shout)ing\b)))"
)
_NEGATION = re.compile(
    r"\b(?:(?:do|does|must|should|will) not|(?:do|does|did|must|should|wo|is|ca|could|would)n'?t"
    r"|cannot|never|not|neither|avoid|refrain from|no need to|no(?: more)?(?= \w+ing\b)"
    r"|(?:stop|quit)(?= \w+ing\b)|skip the"
    r"|(?<=^ )no(?: more)?(?= [a-z])(?! (?:idea|clue|again|\w+ly)\b))\b"
    r"(?! (?:know|sure|understand|care|agree|believe|too|so|very)\b)"
)
_CONTRAST = re.compile(r"\b(?:just|only|simply|instead|either)\b")


def split(text: str) -> list[Clause]:
    """ "Bow after waving" has the wave first, and "while walking, wave" has both at once."""
    lines: list[str] = []

    def put_aside(line: str) -> str:
        lines.append(" ".join(line.split()))
        # A full stop inside the quotation marks also ends the sentence around them.
        return f" §{len(lines) - 1}{',' * line.endswith(('.', '!', '?', ','))} "

    text = _QUOTED.sub(lambda found: put_aside(found[1] or found[2] or ""), text.replace("§", ""))
    text = _UNQUOTED.sub(lambda found: found[1] + put_aside(found[2]), text).lower()
    if re.match(r"\s*1[.)] ", text):  # a numbered list, which may be on one line
        text = re.sub(r" (?=\d{1,2}[.)] )", "\n", text)
    text = ";".join(re.sub(r"^ *(?:\d+[.)]|[-*•]) ", "", row) for row in text.splitlines())
    text = with_digits(re.sub(r"\b(?:first|second|third)(?:ly| of all|,)|\bfirst\b", "", text))
    for pattern, plain in _IDIOMS.items():
        text = re.sub(pattern, plain, text)

    clauses: list[Clause] = []
    leading: set[str] = set()  # the joint with which the clause before opened its sentence
    for joints, words in _pieces(text):
        said = " ".join(lines[int(number)] for number in re.findall(r"§(\d+)", words))
        words, negations = _NEGATION.subn("", " " + re.sub(r"§\d+", "", words).strip())
        # "Or" carries a negation on, and otherwise he takes the first of the two choices.
        negated = bool(negations or joints & {"not", "or"})
        if "or" in joints:
            _negate_list(clauses)
        opens = not clauses or bool(joints & {"then"})
        together = joints & {"while", "at_once", "doing"} or (
            joints == {"and"} and re.match(r" *\w{2,}ing\b", words) and not _is_doing(clauses)
        )
        link = Link.WHILE if together and not (opens and "while" in joints) else Link.THEN
        if link is Link.THEN and joints == {"and"}:
            link = Link.WHILE if "while" in leading else Link.AND
        clause = Clause(" ".join(words.split()), link, negated, said)
        if ("after" in joints and not opens and "and" not in joints) or "before" in leading:
            clauses.insert(-1, replace(clause, link=Link.THEN))
        elif words.strip() or said or negated:
            clauses.append(clause)
        elif "at_once" in joints and clauses:  # it followed the two actions
            clauses[-1] = replace(clauses[-1], link=Link.WHILE)
        leading = joints & {"while", "before"} if opens else set()
    return clauses


def _negate_list(clauses: list[Clause]) -> None:
    """Before an "or": in "don't wave, bow or dance", the bow is negated too."""
    for first in reversed(range(len(clauses))):
        clause = clauses[first]
        if clause.negated:
            clauses[first:] = [replace(each, negated=True) for each in clauses[first:]]
        if clause.negated or clause.link is Link.THEN or _CONTRAST.search(clause.text):
            return


def _is_doing(clauses: list[Clause]) -> bool:
    """Whether the last clause is a participle too, so that the next only continues a list."""
    return not clauses or bool(re.search(r"\b\w{2,}ing\b", clauses[-1].text))


def _pieces(text: str) -> list[tuple[set[str], str]]:
    """Each run of words with the kinds of joint before it. A closing "at once" has no words."""
    pieces: list[tuple[set[str], str]] = []
    joints: set[str] = set()
    start = 0
    for joint in _JOINTS.finditer(f"{text};"):
        kind = str(joint.lastgroup)
        words, start = text[start : joint.end() if kind == "doing" else joint.start()], joint.end()
        if re.search(r"\w", words):
            pieces.append((joints, words))
            joints = set()
            if kind == "at_once":
                pieces.append(({kind}, ""))
                continue
        joints = joints | {kind}
    return pieces
