"""Pictures to a GIF or MP4 file, through ffmpeg."""

import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import imageio_ffmpeg

from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import write_atomic


@dataclass(frozen=True)
class Format:
    width: int
    height: int
    period: float  # s between frames, a whole number of ticks
    longest: float  # s
    options: str  # for ffmpeg


# One palette and no dither let a GIF store only what moves. Making it holds every frame in memory.
PALETTE = "split[a][b];[a]palettegen=max_colors=64[p];[b][p]paletteuse=dither=none"
FORMATS = {
    ".gif": Format(432, 352, 0.06, 60, f"-filter_complex {PALETTE} -f gif"),
    ".mp4": Format(768, 640, 0.04, 3600, "-pix_fmt yuv420p -crf 20 -movflags +faststart -f mp4"),
}


def format_for(path: Path) -> Format:
    """The format that the suffix names, once it is known that the file can be written."""
    if path.suffix.lower() not in FORMATS:
        raise OlafError(f"{path}: {unknown_name('video suffix', path.suffix, FORMATS)}")
    try:
        if path.is_dir():
            raise OlafError(f"{path}: cannot write it: it is a folder")
        # Missing folders are made only when there is something to put in them.
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OlafError(f"{path}: cannot write it: {error.strerror}") from None
    return FORMATS[path.suffix.lower()]


def encode(pictures: Iterable[Array], kind: Format, path: Path) -> None:
    """`path` changes only when the last picture is in."""
    try:
        ffmpeg = imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError:
        raise OlafError("filming needs ffmpeg (sudo apt install ffmpeg)") from None
    source = f"-f rawvideo -pix_fmt rgb24 -s {kind.width}x{kind.height} -r {1 / kind.period} -i -"
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        film = Path(folder, "film")
        command = [ffmpeg, "-v", "error", *source.split(), *kind.options.split(), str(film)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as process:
            assert process.stdin is not None
            # If ffmpeg has quit, its own message says more than the broken pipe.
            with suppress(BrokenPipeError), process.stdin:
                for picture in pictures:
                    process.stdin.write(picture.tobytes())
        if process.returncode:
            log.seek(0)
            message = " ".join(log.read().decode(errors="replace").split())
            raise OlafError(f"{path}: ffmpeg failed: {message}")
        write_atomic(path, film.read_bytes())
