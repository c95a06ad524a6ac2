"""An OpenGL context that needs no display."""

import importlib
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from olaf_core.errors import OlafError

BACKENDS = ("egl", "osmesa")  # the first uses a graphics card where there is one
PROBE = "import mujoco as m; m.Renderer(m.MjModel.from_xml_string('<mujoco/>'), 8, 8).close()"


@contextmanager
def gl_context(width: int, height: int) -> Iterator[None]:
    """Make a context current, whichever backend MuJoCo chose when it was imported."""
    backend = _backend()
    os.environ["PYOPENGL_PLATFORM"] = backend
    context = importlib.import_module(f"mujoco.{backend}").GLContext(width, height)
    try:
        context.make_current()
        yield
    finally:
        context.free()


@cache
def _backend() -> str:
    # If MuJoCo was told one of these, it has tied the process to it already.
    chosen = os.environ.get("MUJOCO_GL", "").strip().lower()
    for backend in (chosen,) if chosen in BACKENDS else BACKENDS:
        if _works(backend):
            return backend
    advice = f"unset MUJOCO_GL={chosen}, or " if chosen in BACKENDS else ""
    raise OlafError(
        f"filming needs EGL or OSMesa, and neither works here; {advice}install OSMesa "
        "(Debian and Ubuntu: sudo apt install libosmesa6)"
    )


def _works(backend: str) -> bool:
    # In another process, since a failed attempt cannot be undone, and a bad driver crashes.
    environment = os.environ | {"MUJOCO_GL": backend, "PYOPENGL_PLATFORM": backend}
    command = [sys.executable, "-c", PROBE]
    try:
        probe = subprocess.run(command, env=environment, capture_output=True, timeout=120)
    except subprocess.TimeoutExpired:
        return False
    return probe.returncode == 0
