"""Recordings of an operator: one NumPy archive a session, in a folder for each mood."""

import io
import re
import secrets
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from olaf_autonomy.frames import FRAME, HISTORY, HORIZON, STICKS, Action, Person
from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes, state_folder, write_atomic

FORMAT = 1
OFF = "off"  # in place of a mood, it switches autonomy off
MIN_MINUTES = 5.0  # of each mood; the paper has 6 to 8
MAX_MINUTES = 600.0  # in one file

_MAX_BYTES = 200_000_000  # of a file, packed or not


def default_folder() -> Path:
    return state_folder() / "autonomy"


def mood_name(text: str) -> str:
    """The name in lower case, or an `OlafError` if no mood can have it."""
    name = text.strip().lower()
    if name == OFF or not re.fullmatch(r"[^\W_][\w-]{0,39}", name):
        raise OlafError(
            f"'{text[:80]}' cannot name a mood: use up to 40 letters, digits, _ and -, "
            f"and not '{OFF}'"
        )
    return name


@dataclass(frozen=True)
class Recording:
    """Each array has a row a frame."""

    scripted: bool  # the operator was the script, and not a person
    take: Array  # goes up by one after each break
    person: Array  # the fields of `Person`, NaN with nobody in view
    sticks: Array
    walk: Array
    clip: Array  # the name of the one that began, or empty

    def examples(self) -> Array:
        """The frames that have a whole history before them and a whole horizon from them on."""
        frames = np.arange(HISTORY, len(self.take) - HORIZON + 1)
        return frames[self.take[frames - HISTORY] == self.take[frames + HORIZON - 1]]

    @property
    def minutes(self) -> float:
        """What counts towards `MIN_MINUTES`: the examples with somebody in view."""
        return np.isfinite(self.person[self.examples(), 1]).sum() * FRAME / 60

    def save(self, path: Path) -> None:
        archive = io.BytesIO()
        np.savez_compressed(archive, format=FORMAT, **vars(self))
        write_atomic(path, archive.getvalue())


@dataclass
class Tape:
    """A recording as it grows."""

    scripted: bool
    _frames: list[tuple[int, Person, Action]] = field(default_factory=list)
    _take: int = 0

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, person: Person, action: Action) -> None:
        self._frames.append((self._take, person, action))

    def cut(self) -> None:
        """The next frame does not follow on from the last."""
        self._take += 1

    def recording(self) -> Recording:
        takes, people, actions = zip(*self._frames, strict=True)
        return Recording(
            self.scripted,
            np.array(takes),
            np.array(people, dtype=np.float16),
            np.array([action.sticks for action in actions], dtype=np.float16),
            np.array([action.walk for action in actions]),
            np.array([action.clip for action in actions]),
        )


def new_path(folder: Path, mood: str) -> Path:
    """A name that no earlier session has."""
    return folder / mood / f"{datetime.now():%Y-%m-%d_%H%M%S}_{secrets.token_hex(3)}.npz"


def load_recording(path: Path) -> Recording:
    archive = io.BytesIO(read_bytes(path, _MAX_BYTES))
    try:
        if sum(each.file_size for each in zipfile.ZipFile(archive).filelist) > _MAX_BYTES:
            raise ValueError(f"it unpacks to more than {_MAX_BYTES / 1e6:g} MB")
        archive.seek(0)
        arrays = dict(np.load(archive, allow_pickle=False))
        if (found := arrays.pop("format")) != FORMAT:
            raise ValueError(f"it has format {found}, and this release reads {FORMAT}")
        recording = Recording(bool(arrays.pop("scripted")), **arrays)
        _check(recording)
    except Exception as error:  # those of zipfile, zlib and NumPy share no narrower base
        raise OlafError(f"{path}: not a usable recording ({error}); move it elsewhere") from None
    return recording


def load_recordings(folder: Path) -> dict[str, list[Recording]]:
    """All that `folder` holds, by mood. Hidden files, which archives leave, are passed over."""
    moods: dict[str, list[Recording]] = {}
    for path in sorted(folder.glob("[!._]*/[!.]*.[nN][pP][zZ]")):
        try:
            mood = mood_name(path.parent.name)
        except OlafError as error:
            raise OlafError(f"{path.parent}: {error}; rename the folder") from None
        moods.setdefault(mood, []).append(load_recording(path))
    return moods


def shortfall(mood: str, recordings: list[Recording]) -> str:
    """How much more of this mood training needs, in words; empty if it needs none."""
    minutes = sum(each.minutes for each in recordings)
    if minutes >= MIN_MINUTES:
        return ""
    more = np.ceil(10 * (MIN_MINUTES - minutes)) / 10
    return f"{mood} has {MIN_MINUTES - more:.1f} min with somebody in view, and needs {more:g} more"


def _check(recording: Recording) -> None:
    frames = len(recording.take)
    layout = {
        "take": ("i", ()),
        "person": ("f", (len(Person._fields),)),
        "sticks": ("f", (len(STICKS),)),
        "walk": ("b", ()),
        "clip": ("U", ()),
    }
    for name, (kind, row) in layout.items():
        array = getattr(recording, name)
        if array.dtype.kind != kind or array.shape != (frames, *row):
            raise ValueError(f"its {name} has the wrong type or shape")
    if not (np.abs(recording.sticks) <= 1).all() or np.isinf(recording.person).any():
        raise ValueError("a stick is not from -1 to 1, or a person is infinitely far away")
