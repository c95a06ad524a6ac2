import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from olaf_console.encoding import FORMATS, Soundtrack, encode, format_for
from olaf_core.errors import OlafError


def reds(kind, count):
    for i in range(count):
        yield np.full((kind.height, kind.width, 3), (50 * i, 0, 0), dtype=np.uint8)


def test_gif_loops_with_every_picture_at_its_time(tmp_path):
    path = tmp_path / "new folder" / "-a film.GIF"
    kind = format_for(path)
    encode(reds(kind, 5), kind, path)
    with Image.open(path) as film:
        assert (film.n_frames, film.info["loop"], film.info["duration"]) == (5, 0, 60)
        film.seek(4)
        assert film.convert("RGB").getpixel((9, 9)) == pytest.approx((200, 0, 0), abs=2)


def test_mp4_holds_every_picture(tmp_path):
    path = tmp_path / "film.mp4"
    encode(reds(FORMATS[".mp4"], 5), FORMATS[".mp4"], path)
    meta, *frames = imageio_ffmpeg.read_frames(str(path))
    assert meta["fps"] == 25
    assert [frame[0] for frame in frames] == pytest.approx([0, 50, 100, 150, 200], abs=4)


@pytest.mark.parametrize("suffix", FORMATS)
def test_interrupted_filming_leaves_the_old_file(tmp_path, suffix):
    def interrupted():
        yield from reds(FORMATS[suffix], 2)
        raise KeyboardInterrupt

    path = tmp_path / f"film{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        encode(interrupted(), FORMATS[suffix], path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("film.avi", r"'\.avi'.*valid: \.gif, \.mp4"),
        ("folder.gif", "it is a folder"),
        ("file/film.gif", "cannot write it: Not a directory"),
    ],
)
def test_bad_destination_is_refused(tmp_path, name, message):
    (tmp_path / "folder.gif").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(OlafError, match=message):
        format_for(tmp_path / name)


def test_mp4_holds_sound_that_was_made_with_its_pictures(tmp_path):
    kind, sound, path = FORMATS[".mp4"], Soundtrack(8000), tmp_path / "film.mp4"

    def beeping():
        for i, picture in enumerate(reds(kind, 5)):
            sound.add((i == 3) * 20000 * np.sin(np.arange(320) / 2))
            yield picture

    encode(beeping(), kind, path, sound)
    options = ["-v", "error", "-i", path, "-f", "s16le", "-ar", "8000", "-"]
    decoded = subprocess.check_output([imageio_ffmpeg.get_ffmpeg_exe(), *options])
    loud = np.flatnonzero(np.abs(np.frombuffer(decoded, "<i2")) > 8000) / 8000
    assert (loud[0], loud[-1]) == pytest.approx((0.12, 0.16), abs=0.005)
