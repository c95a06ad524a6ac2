import numpy as np
import pytest
import soundfile

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_stage.loading import load_show


@pytest.fixture(scope="session")
def character():
    return load_character(OLAF)


@pytest.fixture
def load(character, tmp_path):
    """Loads a show of these cues, beside a 6 s `song.wav` and a 1 s `line.wav`."""
    for name, seconds in ("song", 6), ("line", 1):
        soundfile.write(tmp_path / f"{name}.wav", np.sin(np.arange(seconds * 24_000)) / 2, 24_000)

    def loaded(*cues, top=""):
        path = tmp_path / "show.yaml"
        path.write_text(f"format: 1\n{top}\ncues:\n" + "".join(f"  - {{{cue}}}\n" for cue in cues))
        return load_show(character, path)

    return loaded
