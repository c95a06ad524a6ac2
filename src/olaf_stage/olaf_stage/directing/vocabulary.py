"""All that a character can be asked for, with descriptions, and the nearest of them to a phrase."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from olaf_animation.library import Library
from olaf_animation.styles.settings import read_style, style_files
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.documents import Document, Text, read_document
from olaf_motion.style import gait_names
from olaf_stage.directing.details import (
    LEFT,
    OPPOSITE,
    QUICKLY,
    RIGHT,
    SLOWLY,
    Details,
    read_details,
)
from olaf_stage.directing.numbers import with_digits

FILE = "descriptions.yaml"
LEAST_LIKENESS = 0.55  # the cosine below which nothing is taken to be meant

_CONTAINED = 0.6  # the least likeness to a clip's description that has every word of the phrase
_WORDY = 0.08  # added for a description of six words or more, which no short phrase comes as near
_SAME = 0.85  # the cosine above which two descriptions say the same
# Added to the cosine for each direction or adverb of a description, as the phrase has it too, lacks
# it, or has its opposite.
_SHARED, _LACKED, _OPPOSED = 0.03, -0.06, -0.3

# In stems: a clause that is only a verb and its object.
_OBJECT = re.compile(r"^ (\w+) (an?|the|your) (\w+(?: \w+)?) $")

Kind = Literal["move", "clip", "gait", "sound", "cannot"]
Phrases = Annotated[list[Annotated[Text, Field(max_length=300)]], Field(max_length=200)]
Move = Literal[
    "walk", "walk_in_place", "turn", "circle", "square", "return", "look", "face_front", "wait",
    "say", "repeat", "repeat_all",
]  # fmt: skip


class Descriptions(Document):
    moves: dict[Move, Phrases] = Field(default_factory=dict)
    clips: dict[Text, Phrases] = Field(default_factory=dict)
    gaits: dict[Text, Phrases] = Field(default_factory=dict)
    sounds: dict[Text, Phrases] = Field(default_factory=dict)
    cannot: list[Phrases] = Field(default_factory=list)


class Meaning(NamedTuple):
    kind: Kind
    name: str


@dataclass(frozen=True)
class Match:
    meaning: Meaning
    likeness: float  # the cosine, adjusted for directions and adverbs
    described: Details  # the description that matched


class Vocabulary:
    def __init__(
        self, character: Character, library: Library, encode: Callable[[Sequence[str]], Array]
    ) -> None:
        self._encode, self._name = encode, re.escape(character.name.lower())
        self.styles = {name: read_style(character, name) for name in style_files(character)}
        self._manners = {
            words: name
            for name, style in self.styles.items()
            for words in _manners(name, style.description)
        }
        own = character.folder / FILE
        paths = [Path(__file__).with_name(FILE), *[own] * own.exists()]
        files = [read_document(path, Descriptions) for path in paths]
        found = dict.fromkeys(self._phrases(character, library, files))
        told = [_stems(library.track(name).clip.description) for name in library.names]
        phrases = [
            (meaning, text)
            for meaning, text in found
            if meaning.kind != "cannot" or not any(_stems(text) in each for each in told)
        ]
        entries = [(meaning, self.details(with_digits(t.lower()))) for meaning, t in phrases]
        entries = [entry for entry in entries if entry[1].action]
        vectors = encode([details.action for _, details in entries])

        # What he has a clip or a gait for is no longer impossible.
        kinds = np.array([meaning.kind for meaning, _ in entries])
        alike = (vectors @ vectors[np.isin(kinds, ("clip", "gait"))].T).max(1) > _SAME
        possible = {
            meaning
            for (meaning, details), same in zip(entries, alike, strict=True)
            if meaning.kind == "cannot" and same and details.action == meaning.name
        }
        kept = [meaning not in possible for meaning, _ in entries]
        self._entries = [entry for entry, keep in zip(entries, kept, strict=True) if keep]
        self._vectors = vectors[kept]
        self._stems: dict[Meaning, list[str]] = {}
        for meaning, text in phrases:
            if meaning not in possible:
                self._stems.setdefault(meaning, []).append(_stems(text))
        self._known = "".join(
            "".join(stems) for meaning, stems in self._stems.items() if meaning.kind != "cannot"
        )

    def details(self, text: str) -> Details:
        """Of a clause, in which the character's own name means nothing."""
        named = rf"\b(?:(?:make|have|let|get) )?{self._name}\b(?: (?:to|should|will|must)\b)?"
        return read_details(re.sub(named, "", text), self._manners)

    def matches(self, details: Details) -> list[Match]:
        """The best description of each meaning, likeliest first."""
        cosines = self._vectors @ self._encode([details.action])[0]
        best: dict[Meaning, Match] = {}
        has = details.ways | details.adverbs
        words = set(_stems(details.action).split()) - {"a", "the", "your", "do"}
        for (meaning, described), cosine in zip(self._entries, cosines.tolist(), strict=True):
            if meaning.kind == "clip" and words and words <= set(_stems(described.action).split()):
                cosine = max(cosine, _CONTAINED)
            elif meaning.kind == "clip" and len(described.action.split()) > 5:
                cosine += _WORDY
            for word in described.ways | described.adverbs:
                opposed = OPPOSITE.get(word) in has
                cosine += _SHARED if word in has else _OPPOSED if opposed else _LACKED
            if meaning not in best or cosine > best[meaning].likeness + 1e-6:
                best[meaning] = Match(meaning, cosine, described)
        return sorted(best.values(), key=lambda match: -round(match.likeness, 4))

    def rules_out(self, text: str, action: str, meaning: Meaning) -> bool:
        """Whether the text has words that the descriptions of `meaning` cannot account for.

        An encoder finds "wave a flag" and "walk the dog" near their verbs. So a text is ruled out
        by the words of anything impossible, and by an object that no description mentions.
        """
        stems, own = _stems(text), "".join(self._stems[meaning])
        never = (s for each, all in self._stems.items() if each.kind == "cannot" for s in all)
        if any(words in stems and words not in own for words in never):
            return True
        for verb, article, thing in _OBJECT.findall(_stems(action)):
            foreign = not any(f" {word} " in self._known for word in thing.split())
            # "Scan the horizon" is as good as "scan the room", but his own parts are all known.
            if foreign and (
                article == "your" or (f" {verb} " in own and f" {verb} {article} " not in own)
            ):
                return True
        return False

    def _phrases(
        self, character: Character, library: Library, files: list[Descriptions]
    ) -> Iterator[tuple[Meaning, str]]:
        """Where two meanings share a description, the earlier wins."""
        # A variant such as wave_right or wave_sad is reached through the clip that it came from.
        endings = "|".join(map(re.escape, [LEFT, RIGHT, SLOWLY, QUICKLY, *self.styles]))
        bases = {name: re.sub(f"(?:_(?:{endings}))+$", "", name) for name in library.names}
        clips = [name for name, base in bases.items() if base == name or base not in bases]
        gaits = {name.lower(): name for name in gait_names(character)}
        for name in clips:
            yield Meaning("clip", name), name.replace("_", " ")
        for file in files:
            for move, texts in file.moves.items():
                yield from ((Meaning("move", move), text) for text in texts)
        for name in clips:
            yield Meaning("clip", name), library.track(name).clip.description[:300]
        for name in gaits.values():
            yield from ((Meaning("gait", name), t + name.replace("_", " ")) for t in ("", "walk "))
        for file in files:
            for name, texts in file.clips.items():
                if name.lower() in bases:
                    yield from ((Meaning("clip", name.lower()), text) for text in texts)
            for name, texts in file.gaits.items():
                if name.lower() in gaits:
                    yield from ((Meaning("gait", gaits[name.lower()]), text) for text in texts)
            for name, texts in file.sounds.items():
                yield from ((Meaning("sound", name), text) for text in (name, *texts))
            for texts in file.cannot:
                yield from ((Meaning("cannot", texts[0]), text) for text in texts)


def _manners(name: str, description: str) -> Iterator[str]:
    """The words that ask for a style: its name, and the adverbs and phrases that describe it."""
    yield from (name, f"{name}ly", f"{name[:-1]}ily")
    for words in re.findall(r"\b\w{3,}ly\b|\bwith [\w ]+", description.lower()):
        yield from (words, re.sub("ily$", "y", words).removesuffix("ly"))


def _stems(text: str) -> str:
    return f" {' '.join(map(_stem, re.findall(r'[a-z0-9]+', text.lower())))} "


def _stem(word: str) -> str:
    """The same for "hop", "hops" and "hopping"."""
    word = "your" if word == "his" else re.sub(r"(?<=\w{3})(?:ing|es|s|e)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", word)
