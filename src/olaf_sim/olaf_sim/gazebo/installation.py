"""Finding a Python that has Gazebo's bindings, which is seldom the one that we run in."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from olaf_core.errors import OlafError

VARIABLE = "OLAF_GAZEBO"
INSTALL = "install it with tools/install-gazebo"

_SYSTEM_PYTHON = "/usr/bin/python3"
_HAS_BINDINGS = (
    "from importlib.util import find_spec as f; "
    "raise SystemExit(not (f('gz') and (f('gz.sim') or f('gz.sim8'))))"
)


@dataclass(frozen=True)
class Installation:
    python: Path
    environment: dict[str, str]


def default_prefix() -> Path:
    """Where tools/install-gazebo puts it."""
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    return Path(data, "olaf", "gazebo")


def find_gazebo() -> Installation:
    """The one that `OLAF_GAZEBO` names, or else ours, or else that of a sourced Jazzy."""
    if prefix := os.environ.get(VARIABLE):
        if found := _with_bindings(Path(prefix, "bin", "python3")):
            return found
        raise OlafError(f"{VARIABLE}={prefix} holds no Gazebo with Python bindings; {INSTALL}")
    for python in (default_prefix() / "bin/python3", Path(sys.executable), Path(_SYSTEM_PYTHON)):
        if found := _with_bindings(python):
            return found
    raise OlafError(f"found no Gazebo with Python bindings; {INSTALL}")


def _with_bindings(python: Path) -> Installation | None:
    environment = dict(os.environ)
    if (python.parents[1] / "conda-meta").is_dir():
        # It is complete in itself, and the libraries and plugins of a sourced ROS would clash.
        foreign = ("LD_LIBRARY_PATH", "PYTHON", "GZ_", "SDF_")
        environment = {k: v for k, v in environment.items() if not k.startswith(foreign)}
        environment["PYTHONNOUSERSITE"] = "1"
    try:
        probe = subprocess.run([python, "-c", _HAS_BINDINGS], env=environment, capture_output=True)
    except OSError:
        return None
    return None if probe.returncode else Installation(python.absolute(), environment)
