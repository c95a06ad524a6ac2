"""Times written as dates or as a clock shows them."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from olaf_core import Array
from olaf_core.tables.numbers import MISSING, BadCell, bare

_EPOCH = datetime(1970, 1, 1)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)\s*([ap]m)?$", re.IGNORECASE)


def read_times(cells: Sequence[str]) -> Array:
    """Seconds, NaN where a cell is empty.

    A date that is not ISO 8601 is ignored, because 01/02 can be read two ways. Only its time of
    day counts, so that midnight looks like a restart of the clock.
    """
    seconds = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            seconds[row] = _unusual(row, bare(cell))
        else:
            seconds[row] = _seconds(moment)
    return seconds


def _seconds(moment: datetime) -> float:
    return (moment - (_EPOCH.replace(tzinfo=UTC) if moment.tzinfo else _EPOCH)).total_seconds()


def _unusual(row: int, cell: str) -> float:
    if cell.lower() in MISSING:
        return math.nan
    cell = cell.removesuffix(" UTC").removesuffix(" GMT")
    try:
        return _seconds(datetime.fromisoformat(cell))
    except ValueError:
        clock = _CLOCK.search(cell)
    # After a date, 08:17 is hours and minutes; alone, it could as well be minutes and seconds.
    if clock is None or not (clock[1] or re.search("[.,]", clock[3])):
        raise BadCell(
            row, f"{cell[:40]!r} is not a time to the second; write seconds, ISO 8601 or HH:MM:SS"
        )
    hours = int(clock[1] or 0)
    if clock[4]:
        hours = hours % 12 + 12 * (clock[4].lower() == "pm")
    return 3600 * hours + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
