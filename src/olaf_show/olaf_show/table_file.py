"""Two columns of readings, from a CSV file as a spreadsheet saves it or a person types it."""

import csv
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import read_text

MAX_BYTES = 200_000
MAX_ROWS = 1000

_DELIMITERS = "\t;|, "  # in order of preference, since a cell may hold the later ones
_NUMBER = re.compile(r"'?([-+]?(?:\d{1,12}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?)\s*(°?)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,500 may be thousands or decimals
_THOUSANDS = re.compile(
    r"[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:\.\d{3})+,\d+|(?: \d{3})+(?:[.,]\d+)?)"
)
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # and not a spreadsheet's error
_WORDS = (("joint", "value"), ("actuator", "motor", "servo", "output", "pulse", "pwm"))
_UNITS = {"deg": r"°|\bdeg(rees?|s)?\b", "rad": r"\brad(ians?|s)?\b"}

Lines = list[tuple[int, list[str]]]  # each one's number, and its cells


class Row(NamedTuple):
    place: str  # for messages
    joint: float
    actuator: float


def unit_of(text: str) -> str:
    """`deg` or `rad` if a column's heading names it, and otherwise empty."""
    return next((unit for unit, form in _UNITS.items() if re.search(form, _plain(text))), "")


def read_rows(path: Path, columns: tuple[str, str] | None = None) -> tuple[list[Row], list[str]]:
    """The readings, and the unit that each of the two columns names."""
    if path.exists() and not path.is_file():  # reading a pipe would never end
        raise OlafError(f"{path}: not a file")
    text = unicodedata.normalize("NFKC", read_text(path, MAX_BYTES)).replace("\N{MINUS SIGN}", "-")
    try:
        if "\0" in text:
            raise ValueError("not text; save it as CSV")
        lines, delimiter = _split(text)
        first = next(i for i, (_, cells) in enumerate(lines) if _is_data(cells))
        # A row with one number is a broken reading, and no part of the header.
        while first and _is_data(lines[first - 1][1], least=1):
            first -= 1
        picked, headings = _columns(lines[:first], lines[first][1], columns)
        data = _data(lines[first:], picked, [cells for _, cells in lines[:first]])
        if len(data) > MAX_ROWS:
            raise ValueError(f"more than the limit of {MAX_ROWS} rows")
        _check_marks(data, delimiter)
    except ValueError as error:
        raise OlafError(f"{path}: {error}") from None
    units = [unit_of(heading + data[0][1][i]) for i, heading in enumerate(headings)]
    return [Row(f"line {number}", *map(_value, cells)) for number, cells in data], units


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("_", " ").split())


def _is_data(cells: list[str], least: int = 2) -> bool:
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return numbers >= least and not _COMMENT.match(cells[0])


def _ungrouped(cell: str) -> str:
    """Without the marks between thousands, where they can be nothing else."""
    return re.sub(r" |[.,](?=.*[.,])", "", cell) if _THOUSANDS.fullmatch(cell) else cell


def _value(cell: str) -> float:
    return float(cell.strip("'° ").replace(",", "."))


def _split(text: str) -> tuple[Lines, str]:
    """By the delimiter that finds the most rows of numbers."""
    best: tuple[int, Lines, str] = (0, [], "")
    for delimiter in _DELIMITERS:
        source = [line.strip() if delimiter == " " else line for line in text.split("\n")]
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [_ungrouped(c.strip()) for c in cells]) for cells in reader]
        except csv.Error:
            continue
        if (count := sum(_is_data(cells) for _, cells in lines)) > best[0]:
            best = count, [line for line in lines if any(line[1])], delimiter
    if not best[0]:
        raise ValueError("too short: found no row with a joint's and an actuator's reading")
    return best[1:]


def _columns(
    above: Lines, first: list[str], wanted: tuple[str, str] | None
) -> tuple[list[int], list[str]]:
    """Where the joint's and the actuator's readings are, and all that stands over each."""
    headers = [cells for _, cells in above if sum(map(bool, cells)) >= 2]
    for at in reversed(range(len(headers))):
        names = [_plain(name.lstrip("# ")) for name in headers[at]]
        if wanted:
            found = [[i for i, name in enumerate(names) if name == _plain(w)] for w in wanted]
        else:
            found = [
                [i for i, name in enumerate(names) if any(word in name for word in words)]
                for words in _WORDS
            ]
            found[0] = [i for i in found[0] if i not in found[1]]  # as in "servo value"
            if not found[0] and sum(map(bool, names)) == 2:  # it has the joint's own name
                found[0] = [i for i, name in enumerate(names) if name and i not in found[1]]
        if [len(each) for each in found] == [1, 1] and found[0] != found[1]:
            picked, width = [found[0][0], found[1][0]], len(names)
            if any(first[width:]):
                raise ValueError(f"rows are wider than the {width} names; quote decimal commas")
            return picked, [" ".join("".join(r[i : i + 1]) for r in headers[at:]) for i in picked]
    names = [name for name in headers[-1] if name] if headers else []
    if wanted:
        missing = next((w for w in wanted if _plain(w) not in map(_plain, names)), wanted[1])
        raise ValueError(unknown_name("column", missing, names))
    filled = [i for i, cell in enumerate(first) if cell]
    if names or len(filled) != 2:
        raise ValueError(
            f"cannot tell the joint's column from the actuator's among "
            f"{', '.join(names or first)[:200]}; head them joint and actuator, or give columns"
        )
    return filled, ["", ""]


def _data(lines: Lines, picked: list[int], above: list[list[str]]) -> Lines:
    """The two cells of each reading. Comments, repeated headers and notes are left out."""
    data, width = [], max(map(len, [lines[0][1], *above]))
    for number, cells in lines:
        pair = ["".join(cells[i : i + 1]) for i in picked]
        numeric = [bool(_NUMBER.fullmatch(cell)) for cell in pair]
        if _COMMENT.match(cells[0]) or cells in above:
            continue
        if all(numeric) and any(cells[width:]):
            raise ValueError(f"line {number}: more than {width} cells; quote decimal commas")
        if all(numeric):
            data.append((number, pair))
        elif any(re.match(r"['\-+.,]*\d", cell) for cell in pair):
            raise ValueError(f"line {number}: '{pair[numeric.index(False)][:40]}' is not a number")
    if not data:
        raise ValueError("too short: there are no readings under the joint's and actuator's names")
    return data


def _check_marks(data: Lines, delimiter: str) -> None:
    """Refuse a mark that could group thousands, unless the file shows it to be the decimal one."""
    cells = [(number, cell.strip("'° ")) for number, pair in data for cell in pair]
    shown = {mark for _, c in cells for mark in ".," if mark in c and not _GROUPED.fullmatch(c)}
    decimal = shown or ({"."} if delimiter != ";" else set())
    for number, cell in cells:
        if _GROUPED.fullmatch(cell) and decimal != {cell[-4]}:
            raise ValueError(
                f"line {number}: '{cell}' may be thousands or decimals; write it without "
                "grouping, or with another digit"
            )
