"""Generated motion, kept on disk: making them is most of a start-up."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

import olaf_core
from olaf_core import Array
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.files import write_atomic
from olaf_core.signals import Pose
from olaf_motion.demands import driven_cycles
from olaf_motion.generator import Generated, generate_cycles
from olaf_motion.style import Style

KEPT = {"gait": 16, "footwork": 200}  # files, of about 10 MB and 0.3 MB each


def cached_cycles(
    character: Character, style: Style, velocity: Array, phase: Array, keep: bool = True
) -> Generated:
    """`generate_cycles`, or `driven_cycles` for a character that asks for them.

    Without `keep` they are made afresh, and push nothing out of the cache.
    """

    def make() -> dict[str, Array]:
        generate = driven_cycles if character.file.feedforward == "dynamics" else generate_cycles
        cycles = generate(character, style, velocity, phase)
        return {"durations": cycles.durations, "torque": cycles.torque} | vars(cycles.pose)

    gait = json.dumps(style.contents(), sort_keys=True).encode()
    inputs = gait + velocity.tobytes() + phase.tobytes()
    arrays = cached("gait", character, inputs, make) if keep else make()
    pose = Pose(arrays["position"], arrays["attitude"], arrays["joints"])
    return Generated(pose, arrays["durations"], arrays["torque"])


def cached(
    kind: str, character: Character, inputs: bytes, make: Callable[[], dict[str, Any]]
) -> dict[str, Array]:
    """The arrays of `make`. A cache that is damaged or cannot be written only costs its time."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "olaf"
    path = folder / f"{kind}-{_key(kind, character, inputs)}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        arrays = dict(np.load(io.BytesIO(path.read_bytes()), allow_pickle=False))
        with suppress(OSError):
            os.utime(path)  # so that those in use are the ones kept
        return arrays
    arrays, buffer = make(), io.BytesIO()
    np.savez(buffer, **arrays)
    with suppress(OSError, OlafError):
        write_atomic(path, buffer.getvalue())
        kept = sorted(folder.glob(f"{kind}-*.npz"), key=lambda path: path.stat().st_mtime)
        for old in kept[: -KEPT[kind]]:
            old.unlink()
    return arrays


def _key(kind: str, character: Character, inputs: bytes) -> str:
    """A hash of all that the arrays depend on, the generator's own code included."""
    model = np.zeros(mujoco.mj_sizeModel(character.model), dtype=np.uint8)
    mujoco.mj_saveModel(character.model, buffer=model)
    digest = hashlib.sha256(model.tobytes() + inputs)
    digest.update(character.file.model_dump_json(exclude={"thermal"}).encode())
    here = Path(__file__).parent
    for package in (Path(olaf_core.__file__).parent, here, here / kind):
        for source in sorted(package.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:32]
