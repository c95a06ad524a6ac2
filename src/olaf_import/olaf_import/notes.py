"""What an import tells its user."""

from collections.abc import Iterable
from dataclasses import dataclass, field

_LISTED = 8  # names, before a list is cut short


@dataclass
class Notes:
    found: list[str] = field(default_factory=list)  # read from the model
    guessed: list[str] = field(default_factory=list)  # inferred, and worth a look
    changed: list[str] = field(default_factory=list)  # where the character differs from the model
    unknown: list[str] = field(default_factory=list)  # placeholders, for the builder to replace


def listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - _LISTED} more" if len(unique) > _LISTED else ""
    return ", ".join(unique[:_LISTED]) + more
