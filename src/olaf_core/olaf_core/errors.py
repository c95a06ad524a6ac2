"""Errors that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class OlafError(Exception):
    """A mistake in the user's input. Commands print the message alone and exit 2."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """A message that names the mistake, the likeliest intent and the valid choices."""
    choices = list(valid)
    close = get_close_matches(str(name), choices, n=1)
    hint = f" (did you mean '{close[0]}'?)" if close else ""
    return f"unknown {kind} '{name}'{hint}; valid: {', '.join(choices) or 'none'}"
