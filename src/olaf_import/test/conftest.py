from itertools import count

import pytest

from olaf_core.character import load_character
from olaf_import import importer
from olaf_import.first_gait import first_gait, velocity_ranges
from olaf_import.fitting import FittedWalk
from olaf_import.folder import write_folder


@pytest.fixture
def unfitted(monkeypatch):
    """Skips the search for a gait and its ranges, which is most of an import's time."""

    def walk(character, body, lag, notes):
        ranges = velocity_ranges(body)
        return FittedWalk(first_gait(body, ranges), ranges)

    monkeypatch.setattr(importer, "fit_proportions", lambda character, body, lag: body)
    monkeypatch.setattr(importer, "fit_walk", walk)
    monkeypatch.setattr(importer, "fit_postures", lambda c: [[0, 0]] * (4 + len(c.neck)))


@pytest.fixture
def load(tmp_path, unfitted):
    """From a model's text to its character, and all that the import said."""
    numbers = count()

    def imported(text, name="robot.xml", **hints):
        path, folder = tmp_path / name, tmp_path / f"character_{next(numbers)}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        result = importer.import_model(path, importer.Hints(**hints))
        write_folder(folder, result.files)
        said = [f"{kind}: {note}" for kind, notes in vars(result.notes).items() for note in notes]
        return load_character(folder), "\n".join(said)

    return imported
