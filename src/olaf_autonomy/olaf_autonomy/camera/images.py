"""Images from a camera, a video file or a ROS message. None is ever written anywhere."""

import threading
from pathlib import Path
from typing import Any

import imageio_ffmpeg
from PIL import Image

from olaf_core.errors import OlafError, unknown_name

RATE = 10  # Hz, the most at which images are looked at

# Pillow's mode and raw mode. Of YUV, only the brightness is taken.
_ENCODINGS = {
    "rgb8": ("RGB", "RGB"),
    "bgr8": ("RGB", "BGR"),
    "rgba8": ("RGB", "RGBX"),
    "bgra8": ("RGB", "BGRX"),
    "mono8": ("L", "L"),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), ("L", "L;16B")),
    **dict.fromkeys(("uyvy", "yuv422"), ("L", "L;16")),
}


def read_image(message: Any) -> Image.Image:
    """From a `sensor_msgs/Image`, or an `OlafError`."""
    if (encoding := message.encoding.lower()) not in _ENCODINGS:
        raise OlafError(unknown_name("encoding", encoding[:80], _ENCODINGS))
    (mode, raw), size = _ENCODINGS[encoding], (message.width, message.height)
    try:
        if not 0 < message.width * message.height <= len(message.data):
            raise ValueError
        return Image.frombytes(mode, size, bytes(message.data), "raw", raw, message.step)
    except (ValueError, OverflowError):
        raise OlafError(
            f"{len(message.data)} bytes in rows of {message.step} are no {encoding} image "
            f"of {message.width} × {message.height}"
        ) from None


class Device:
    """A Video4Linux camera, or a video file at its own pace, read by FFmpeg.

    A thread keeps only the newest image, so a slow computer never works on old ones.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise OlafError(f"{path}: no such camera; `ls /dev/video*` lists them")
        self._frames = imageio_ffmpeg.read_frames(
            str(path.resolve()),  # FFmpeg knows a camera by a name that begins with /dev/video
            input_params=["-re"] if path.is_file() else [],
            output_params=["-vf", f"fps={RATE}"],
        )
        try:
            self._size = next(self._frames)["size"]
        except OSError as error:
            reason = str(error).strip().splitlines()[-1]
            raise OlafError(f"{path}: cannot get images from it: {reason}") from None
        self._newest: list[bytes] = []
        self.open = True  # until it has ended, been unplugged or been closed
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def take(self) -> Image.Image | None:
        """The newest image, if there is one that has not been taken."""
        return Image.frombytes("RGB", self._size, self._newest.pop()) if self._newest else None

    def close(self) -> None:
        self.open = False
        self._thread.join(1.0)

    def _read(self) -> None:
        try:
            while self.open and (frame := next(self._frames, None)):
                self._newest[:] = [frame]
        finally:
            self.open = False
            self._frames.close()
