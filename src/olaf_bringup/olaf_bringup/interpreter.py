"""Finding the Python that has our dependencies, from a workspace that colcon built.

A ROS install runs on the system's Python, whose NumPy and pydantic are too old for us and must
stay so for other packages. `tools/setup` puts ours in the checkout's `.venv`.
"""

import os
from importlib.metadata import metadata
from pathlib import Path

from olaf_core.errors import OlafError

VARIABLE = "OLAF_PYTHON"


def checkout() -> Path:
    """The folder that this package was built from, as its `setup.py` recorded it."""
    return Path(metadata("olaf_bringup")["Project-URL"].partition(", ")[2])


def remedy() -> str:
    return f"run {checkout() / 'tools/setup'} with ROS 2 sourced"


def find_python() -> str:
    if chosen := os.environ.get(VARIABLE):
        if not (Path(chosen).is_file() and os.access(chosen, os.X_OK)):
            raise OlafError(f"{VARIABLE} must be the path of a Python, found '{chosen}'")
        return chosen
    venv = checkout() / ".venv"
    needed = ["bin/python", "installed-base"]
    needed += ["uses-jazzy"] if os.environ.get("ROS_DISTRO") == "jazzy" else []
    if not all((venv / name).exists() for name in needed):
        raise OlafError(f"Olaf's Python dependencies are not set up: {remedy()}")
    return str(venv / "bin/python")
