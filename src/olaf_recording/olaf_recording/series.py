"""Each actuator's values through a recording, as arrays."""

import math
from array import array
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.signals import Targets
from olaf_recording.reader import Recording
from olaf_ros.stamps import SECOND, STALE_AFTER, stamp_of

STATES = ("body/states", "show/states")
TARGETS = ("body/targets", "show/targets")
# The arrays with a value for every joint, in the messages of each topic.
FIELDS = {
    **dict.fromkeys(STATES, ("position", "velocity", "effort", "temperature")),
    **dict.fromkeys(TARGETS, ("position", "kp", "kd")),
}
MOST_VALUES = 40_000_000  # in memory; 75 minutes of Olaf's 25 joints


@dataclass(frozen=True)
class TimeSeries:
    topic: str
    time: Array  # s since the recording's first tick
    epoch: Array  # changes when the driver starts afresh
    values: dict[str, Array]  # by the field's name in the message


@dataclass(frozen=True)
class RunHistory:
    states: dict[str, TimeSeries]  # by joint
    targets: dict[str, TimeSeries]
    modes: list[tuple[float, str, str]]  # from when, the mode, and its reason


@dataclass
class _Rows:
    """The messages of one topic that list the same joints."""

    columns: list[int]  # of the joints that are kept
    index: array = field(default_factory=lambda: array("q"))  # count, stamp and epoch
    values: array = field(default_factory=lambda: array("f"))


def read_history(
    recording: Recording,
    joints: Collection[str] = (),
    *,
    targets: bool = True,
    set_points: bool = False,
    start: float = -math.inf,
    end: float = math.inf,
    remedy: str = "choose less of it with --start, --end or --joints",
) -> RunHistory:
    """Of `joints`, or of all, from `start` to `end` in s.

    With `set_points`, a target's position includes the lead that stands for its feed-forward.
    """
    layouts: dict[tuple[str, tuple[str, ...]], _Rows] = {}
    statuses, origin, last, held = [], None, 0.0, 0
    topics = (*STATES, *(TARGETS if targets else ()), "status")
    for count, entry in enumerate(recording.entries(topics)):
        message = recording.read(entry)
        if entry.topic == "status":
            statuses.append((stamp_of(message.header), message.mode, message.reason))
            continue
        stamp, names = stamp_of(message.header), message.name
        epoch = message.epoch if entry.topic in STATES else 0
        fields = [getattr(message, name) for name in FIELDS[entry.topic]]
        extra = [message.velocity, message.effort] if entry.topic in TARGETS else []
        if any(len(values) != len(names) for values in (*fields, *filter(len, extra))):
            problem = f"its arrays do not each have {len(names)} values"
            raise OlafError(f"{recording.path}: a message on {entry.topic}: {problem}")
        if set_points and any(map(len, extra)):
            law = [*fields, *(values if len(values) else [0.0] * len(names) for values in extra)]
            fields[0] = Targets(*np.array(law)).set_point
        origin = stamp if origin is None else origin
        if (rows := layouts.get((entry.topic, names))) is None:
            columns = [i for i, name in enumerate(names) if not joints or name in joints]
            rows = layouts[entry.topic, names] = _Rows(columns)
        last = (stamp - origin) / SECOND
        if rows.columns and start <= last <= end:
            rows.index.extend((count, stamp - origin, epoch))
            rows.values.extend([values[i] for values in fields for i in rows.columns])
            held += len(fields) * len(rows.columns)
            if held > MOST_VALUES:
                raise OlafError(f"{recording.path}: too long to hold past {last:.0f} s; {remedy}")

    known = dict.fromkeys(n for topic, names in sorted(layouts) if topic in STATES for n in names)
    for joint in joints:
        if joint not in known:
            raise OlafError(f"{recording.path}: {unknown_name('actuator', joint, known)}")
    if not (states := _by_joint(layouts, STATES)):
        raise OlafError(f"{recording.path}: no actuator states then; it lasts {last:.2f} s")
    modes = [((at - (origin or 0)) / SECOND, mode, reason) for at, mode, reason in statuses]
    return RunHistory(states, _by_joint(layouts, TARGETS), modes)


def _by_joint(
    layouts: dict[tuple[str, tuple[str, ...]], _Rows], topics: tuple[str, ...]
) -> dict[str, TimeSeries]:
    """A driver leaves a silent actuator out, so a joint may be in several layouts."""
    parts: dict[str, list[tuple[str, Array, Array]]] = {}
    fields = FIELDS[topics[0]]
    for (topic, names), rows in sorted(layouts.items(), key=lambda item: item[0][0]):
        if topic in topics and rows.index:
            index = np.frombuffer(rows.index, np.int64).reshape(-1, 3)
            values = np.frombuffer(rows.values, np.float32).reshape(len(index), len(fields), -1)
            for place, column in enumerate(rows.columns):
                parts.setdefault(names[column], []).append((topic, index, values[:, :, place]))
    series = {}
    for joint, pieces in parts.items():
        index = np.concatenate([piece[1] for piece in pieces])
        order = np.argsort(index[:, 0])
        values = np.concatenate([piece[2] for piece in pieces])[order]
        named = dict(zip(fields, values.T, strict=True))
        series[joint] = TimeSeries(pieces[0][0], index[order, 1] / SECOND, index[order, 2], named)
    return series


def tracking_error(history: RunHistory, joint: str) -> Array:
    """rad, the target of the tick before less each measured position. NaN while it is limp."""
    states, targets = history.states[joint], history.targets.get(joint)
    if targets is None:
        return np.full(len(states.time), np.nan)
    order = np.argsort(targets.time, kind="stable")
    before = np.searchsorted(targets.time[order], states.time) - 1
    row = order[before]
    driven = (before >= 0) & (targets.values["kp"][row] > 0)
    fresh = states.time - targets.time[row] <= STALE_AFTER / SECOND  # after which a driver damps
    error = targets.values["position"][row] - states.values["position"]
    return np.where(driven & fresh & powered(history, states.time), error, np.nan)


def powered(history: RunHistory, time: Array) -> Array:
    """Whether the mode let the drivers follow targets. A show's targets go on when it does not."""
    result = np.ones(len(time), dtype=bool)
    for since, mode, _ in history.modes:
        result[time > since] = mode not in ("off", "fault")
    return result
