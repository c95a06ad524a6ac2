"""A contact sheet: evenly spaced moments on one page, each from the front and from the side."""

import io
import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from olaf_console.camera import Camera
from olaf_console.encoding import check_writable
from olaf_console.offscreen import gl_context
from olaf_console.shot import WHOLE, Shot
from olaf_console.video import Moment, floor_points
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.files import write_atomic

SUFFIXES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
SOFTWARE = "olaf preview"  # as a PNG names what made it
FRAMES, MOST_FRAMES = 16, 200
COLUMNS = 8
WIDTH, HEIGHT = 224, 256  # pixels, of one view
BEARINGS = (0.0, 90.0)  # degrees to his left as he starts: front and side

_LINE = 22  # pixels, of a line of text
_GAP = 2  # pixels between pictures


def contact_sheet(
    character: Character,
    moments: Iterable[Moment],
    path: Path,
    length: float,
    title: str,
    frames: int = FRAMES,
    shot: Shot = WHOLE,
) -> None:
    """Write a PNG or JPEG of `frames` of the `moments`, which last `length` s."""
    if not 1 <= frames <= MOST_FRAMES:
        raise OlafError(f"--frames {frames}: must be from 1 to {MOST_FRAMES}")
    check_writable(path)
    first, last = (round(time / TICK) for time in shot.span(length))
    ticks = np.linspace(first, last, frames).round().astype(int).tolist()
    played = enumerate(islice(moments, last + 1))
    chosen = {tick: moment for tick, moment in played if tick in ticks}
    stage = floor_points(chosen.values()) if shot.stage else None
    with (
        gl_context(WIDTH, HEIGHT),
        closing(Camera(character, WIDTH, HEIGHT, draft=shot.draft, stage=stage)) as camera,
    ):
        columns = [
            Image.new("RGB", (WIDTH, _LINE + len(BEARINGS) * HEIGHT), "white") for _ in chosen
        ]
        for row, bearing in enumerate(BEARINGS):
            camera.cut(0.0, bearing)
            for column, moment in zip(columns, chosen.values(), strict=True):
                torso = moment.torso
                view = camera.shoot(torso.position[0], torso.rotation[0], moment.angles, math.inf)
                column.paste(Image.fromarray(view), (0, _LINE + row * HEIGHT))
    for column, (tick, moment) in zip(columns, chosen.items(), strict=True):
        _write(column, f"{tick * TICK:.2f} s  {moment.caption}")
    page, info = io.BytesIO(), PngInfo()
    info.add_text("Software", SOFTWARE)
    _page(columns, title).save(page, SUFFIXES[path.suffix.lower()], pnginfo=info)
    write_atomic(path, page.getvalue())


def is_sheet(path: Path) -> bool:
    """Whether this is a PNG that `contact_sheet` wrote."""
    try:
        with Image.open(path) as picture:
            return bool(picture.info.get("Software") == SOFTWARE)
    except (OSError, Image.DecompressionBombError):
        return False


def _page(columns: Sequence[Image.Image], title: str) -> Image.Image:
    width, height = columns[0].width + _GAP, columns[0].height + _GAP
    rows = math.ceil(len(columns) / COLUMNS)
    across = math.ceil(len(columns) / rows)
    page = Image.new("RGB", (across * width - _GAP, _LINE + rows * height - _GAP), "white")
    _write(page, title)
    for place, column in enumerate(columns):
        page.paste(column, (place % across * width, _LINE + place // across * height))
    return page


def _write(image: Image.Image, text: str) -> None:
    font = ImageFont.load_default(0.65 * _LINE)
    ImageDraw.Draw(image).text((4, 3), " ".join(text.split())[:300], "black", font)
