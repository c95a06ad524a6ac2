"""Which column holds what, and in which unit."""

import re
from dataclasses import dataclass

from olaf_core.errors import OlafError, unknown_name
from olaf_thermal.fitting.table import Table

# The words that mark each role, the surest first.
_WORDS = {
    "time": ["time timestamp stamp datetime elapsed", "seconds secs sec millis t date"],
    "temperature": ["temperature temp", "celsius degc"],
    "torque": ["torque tau effort", "current amps iq", "load"],
    "speed": ["speed velocity vel omega dq"],
}
_SURROUNDINGS = {"ambient", "amb", "room", "air"}
_SECONDS = {
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "µs", "μs", "usec", "micros", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nsec", "nanosec", "nanoseconds"], 1e-9),
    **dict.fromkeys(["min", "minutes"], 60.0),
    **dict.fromkeys(["h", "hours"], 3600.0),
}


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    words: frozenset[str]  # of its name and unit

    @property
    def seconds(self) -> float | None:
        """The length of its unit of time, if it names one."""
        return next((length for word, length in _SECONDS.items() if word in self.words), None)

    @property
    def is_torque(self) -> bool:
        """False for a current or a load in percent, which are only proportional to torque."""
        return not self.words & {"current", "amps", "iq", "load", "ma", "mnm", "ncm", "raw"}


def find_column(table: Table, role: str, asked: str | None, like: Column | None = None) -> Column:
    """The column named `asked`, or else the obvious one. `like` belongs to the same actuator."""
    found = _named(table, role, asked) if asked is not None else candidates(table, role)
    if like and len(found) > 1:
        # Temperature_T0 goes with Current_J0, and neck_temp with neck_torque.
        best = max(_kinship(column, like) for column in found)
        found = [column for column in found if _kinship(column, like) == best]
    if len(found) == 1:
        return found[0]
    if asked is not None:
        raise OlafError(f"{table.path}: {len(found)} columns are named '{asked}'; rename one")
    names = ", ".join(column.name for column in found or columns_of(table))
    problem = "several columns could be" if found else "no column is obviously"
    raise OlafError(f"{table.path}: {problem} the {role}; choose with --{role} from: {names}")


def candidates(table: Table, role: str) -> list[Column]:
    for words in _WORDS[role]:
        found = [
            column
            for column in columns_of(table)
            if column.words & set(words.split())
            and not column.words & _SURROUNDINGS
            and (role != "time" or not column.words & {"temperature", "temp", "torque"})
        ]
        if found:
            return found
    return []


def _kinship(one: Column, other: Column) -> tuple[int, int]:
    """A shared number says more than any shared words."""
    shared = one.words & other.words
    return sum(word.isdigit() for word in shared), len(shared)


def named(table: Table, asked: str) -> list[Column]:
    """The columns of exactly that name, or else those with the same words."""
    columns = columns_of(table)
    exact = [column for column in columns if column.name == asked.strip()]
    return exact or [column for column in columns if _words(column.name) == _words(asked)]


def _named(table: Table, role: str, asked: str) -> list[Column]:
    if not (found := named(table, asked)):
        problem = unknown_name("column", asked, (column.name for column in columns_of(table)))
        raise OlafError(f"{table.path}: --{role}: {problem}")
    return found


def columns_of(table: Table) -> list[Column]:
    return [
        Column(index, name, frozenset(_words(f"{name} {unit}")))
        for index, (name, unit) in enumerate(zip(table.names, table.units, strict=True))
        if name
    ]


def _words(name: str) -> list[str]:
    apart = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)  # motorTemp, but not mA
    return re.findall(r"[^\W\d_]+|\d+", apart.lower())
