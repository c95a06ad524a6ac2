"""Where the camera node gets its images, and where the camera is."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from olaf_core.errors import OlafError


@dataclass(frozen=True, kw_only=True)
class CameraOptions:
    device: Path = Path("/dev/video0")
    """A USB camera, or a video file."""
    topic: str = ""
    """A sensor_msgs/Image topic, in place of the device."""
    detector: Path | None = None
    """A YuNet ONNX file, or a folder with one; by default it comes from Hugging Face."""
    field_of_view: float = 70.0
    """Degrees that the image spans from left to right."""
    mount: Literal["head", "torso"] = "head"
    """What the camera moves with."""
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Metres forward, left and up from his face, or from base_link."""
    tilt: float = 0.0
    """Degrees by which it looks up."""

    def check(self) -> None:
        if not 10 <= self.field_of_view <= 150:
            found = self.field_of_view
            raise OlafError(f"--field-of-view must be from 10 to 150 degrees, found {found}")
        if not abs(self.tilt) <= 90:
            raise OlafError(f"--tilt must be from -90 to 90 degrees, found {self.tilt}")
        if not math.hypot(*self.offset) <= 3:
            raise OlafError(f"--offset must be within 3 m, found {self.offset}")
