"""Refusing a run's options for autonomy once, before any node starts."""

from pathlib import Path

from olaf_autonomy.guard import check_area
from olaf_autonomy.model import Model, find_model
from olaf_autonomy.recordings import OFF
from olaf_core.character import load_character


def check_options(character: Path, mood: str, model: Path | None, area: float) -> None:
    check_area(area)
    load_character(character).require_walker("autonomous")  # the guard counts on a quick stop
    loaded = Model(find_model(character, model))
    if mood.strip().lower() != OFF:
        loaded.mood(mood)
