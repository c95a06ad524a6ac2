"""Text for the page. Whatever the robot or the user wrote stays text."""

from html import escape

LONGEST_TEXT = 400  # characters
GREEN, BLUE, AMBER, RED, GREY = "#2b8a3e", "#1971c2", "#d9480f", "#c92a2a", "#495057"


def block(name: str, html: str, style: str = "") -> str:
    style = f"margin:0 0.75rem 0.4rem;overflow-wrap:anywhere;font-size:0.85em;{style}"
    return f'<div id="{name}" role="status" style="{style}">{html}</div>'


def text(words: str) -> str:
    return escape(words if len(words) <= LONGEST_TEXT else words[: LONGEST_TEXT - 1] + "…")
