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

    def welded(self) -> str:
        """Sentences to follow a refusal, since a joint that it misses may be among these."""
        return "".join(f" {note}" for note in self.changed if note.startswith("Welded"))


def listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - _LISTED} more" if len(unique) > _LISTED else ""
    return ", ".join(unique[:_LISTED]) + more
