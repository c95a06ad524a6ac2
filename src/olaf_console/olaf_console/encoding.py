"""Pictures and sound to a GIF or MP4 file, through ffmpeg."""

import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import imageio_ffmpeg

from olaf_core import TICK, Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import write_atomic


@dataclass(frozen=True)
class Format:
    width: int
    height: int
    period: float  # s between frames, a whole number of ticks
    longest: float  # s
    options: str  # for ffmpeg
    with_sound: str = ""  # its options for adding sound to the film; empty if there can be none

    def draft(self) -> "Format":
        """Half as wide and high, at 10 frames a second."""
        return replace(self, width=self.width // 2, height=self.height // 2, period=5 * TICK)


@dataclass
class Soundtrack:
    """It may grow while the pictures are being made."""

    rate: int  # Hz
    data: bytearray = field(default_factory=bytearray)

    def add(self, samples: Array) -> None:
        """Mono, of 16 bits."""
        self.data += samples.astype("<i2").tobytes()


# One palette and no dither let a GIF store only what moves. Making it holds every frame in memory.
PALETTE = "split[a][b];[a]palettegen=max_colors=64[p];[b][p]paletteuse=dither=none"
MP4 = "-movflags +faststart -f mp4"
FORMATS = {
    ".gif": Format(432, 352, 0.06, 60, f"-filter_complex {PALETTE} -f gif"),
    ".mp4": Format(
        768,
        640,
        0.04,
        3600,
        f"-pix_fmt yuv420p -crf 20 {MP4}",
        f"-c:v copy -c:a aac -ar 48000 {MP4}",
    ),
}


def format_for(path: Path) -> Format:
    """The format that the suffix names, once it is known that the file can be written."""
    if path.suffix.lower() not in FORMATS:
        raise OlafError(f"{path}: {unknown_name('video suffix', path.suffix, FORMATS)}")
    check_writable(path)
    return FORMATS[path.suffix.lower()]


def check_writable(path: Path) -> None:
    """Raise an `OlafError` now if writing `path` would fail once the work is done."""
    try:
        if path.is_dir():
            raise OlafError(f"{path}: cannot write it: it is a folder")
        # Missing folders are made only when there is something to put in them.
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OlafError(f"{path}: cannot write it: {error.strerror}") from None


def encode(
    pictures: Iterable[Array], kind: Format, path: Path, sound: Soundtrack | None = None
) -> None:
    """`path` changes only when the last picture is in."""
    source = f"-f rawvideo -pix_fmt rgb24 -s {kind.width}x{kind.height} -r {1 / kind.period} -i -"
    with tempfile.TemporaryDirectory() as folder:
        film, silent = Path(folder, "film"), Path(folder, "silent")
        frames = (picture.tobytes() for picture in pictures)
        _ffmpeg([*source.split(), *kind.options.split(), str(film)], frames, path)
        if sound and sound.data and kind.with_sound:
            film.rename(silent)
            options = f"-f s16le -ac 1 -ar {sound.rate} -i - {kind.with_sound}".split()
            _ffmpeg(["-i", str(silent), *options, str(film)], [bytes(sound.data)], path)
        write_atomic(path, film.read_bytes())


def _ffmpeg(arguments: list[str], data: Iterable[bytes], path: Path) -> None:
    try:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *arguments]
    except RuntimeError:
        raise OlafError("filming needs ffmpeg (sudo apt install ffmpeg)") from None
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as process:
            assert process.stdin is not None
            # If ffmpeg has quit, its own message says more than the broken pipe.
            with suppress(BrokenPipeError), process.stdin:
                for block in data:
                    process.stdin.write(block)
        if process.returncode:
            log.seek(0)
            message = " ".join(log.read().decode(errors="replace").split())
            raise OlafError(f"{path}: ffmpeg failed: {message}")
