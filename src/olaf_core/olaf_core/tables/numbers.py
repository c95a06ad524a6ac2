"""Numbers with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Sequence

import numpy as np

from olaf_core import Array

MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
NUMERIC = re.compile(r"['=\"(\s]*[-+]?[.,]?\d")  # how a cell with a value begins

_OTHER = {".": ",", ",": "."}
# Where a mark cannot be grouping thousands.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:\d\d?|\d{{4,}})(?![\d.,])|(?<![\d.,])0?[{mark}]\d|\d{{4}}[{mark}]\d"
        rf"|[{other}]\d{{3}}[{mark}]\d|[{mark}]\d+[eE]"
    )
    for mark, other in _OTHER.items()
}
_GROUPED = re.compile(r"[-+]?\d{1,3}(?:[.,' ’]\d{3})+")


class BadCell(ValueError):
    """A cell that cannot be read, and why."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row = row


def decimal_marks(text: str) -> list[str]:
    """The marks that `text` uses for decimals beyond doubt."""
    return [mark for mark, pattern in _DECIMAL.items() if mark in text and pattern.search(text)]


def read_numbers(cells: Sequence[str], usual_mark: str | None) -> Array:
    """NaN where a cell is empty. `usual_mark` decides 1,234 if the cells themselves do not."""
    text = "\n".join(cells)
    found = decimal_marks(text)
    mark = found[0] if len(found) == 1 else usual_mark
    if _OTHER[mark or "."] not in text and "_" not in text:
        try:
            plain = text.replace(",", ".").split("\n")
            return np.array([float(cell or "nan") for cell in plain]).reshape(len(cells))
        except ValueError:
            pass
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            values[row] = _number(cell, mark)
        except ValueError as error:
            raise BadCell(row, f"{cell[:40]!r} {error}") from None
    return values


def require_clear(cells: Sequence[str], values: Array, marks: list[str]) -> None:
    """Refuse a missing value, and 1,500 or 1.500 unless its mark is the only one in `marks`."""
    for row, (cell, value) in enumerate(zip(map(bare, cells), values, strict=True)):
        if not abs(value) < 1e15:
            raise BadCell(row, f"{cell[:40]!r} is not a number")
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell) and marks != [cell[-4]]:
            advice = "write it without grouping, or with another digit"
            raise BadCell(row, f"{cell!r} may be thousands or decimals; {advice}")


def bare(cell: str) -> str:
    """Without the padding and quotes that spreadsheets add."""
    return cell.strip().strip("='\"").strip()


def _number(cell: str, usual_mark: str | None) -> float:
    cell = bare(cell)
    if cell.lower() in MISSING:
        return math.nan
    mark = next(iter(decimal_marks(cell)), usual_mark)
    if mark is None and "," in cell:
        raise ValueError("could hold a decimal comma or thousands; save it with decimal points")
    whole, _, fraction = cell.partition(mark or ".")
    if _GROUPED.fullmatch(whole):
        whole = re.sub(r"[^-+\d]", "", whole)
    number = f"{whole}.{fraction}" if fraction else whole
    if not re.fullmatch(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)", number, re.IGNORECASE):
        raise ValueError("is not a number")
    return float(number)
