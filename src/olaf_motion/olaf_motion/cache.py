"""Generated cycles, kept on disk: making them is most of a start-up."""

import hashlib
import io
import json
import os
import zipfile
from contextlib import suppress
from pathlib import Path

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

KEPT = 8  # files, of about 10 MB each


def cached_cycles(character: Character, style: Style, velocity: Array, phase: Array) -> Generated:
    """`generate_cycles`. A cache that is damaged or cannot be written only costs its time."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "olaf"
    path = folder / f"gait-{_key(character, style, velocity, phase)}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        arrays = np.load(io.BytesIO(path.read_bytes()), allow_pickle=False)
        pose = Pose(arrays["position"], arrays["attitude"], arrays["joints"])
        with suppress(OSError):
            os.utime(path)  # so that those in use are the ones kept
        return Generated(pose, arrays["durations"], arrays["torque"])
    generate = driven_cycles if character.file.feedforward == "dynamics" else generate_cycles
    cycles, buffer = generate(character, style, velocity, phase), io.BytesIO()
    np.savez(buffer, durations=cycles.durations, torque=cycles.torque, **vars(cycles.pose))
    with suppress(OSError, OlafError):
        write_atomic(path, buffer.getvalue())
        for old in sorted(folder.glob("gait-*.npz"), key=lambda p: p.stat().st_mtime)[:-KEPT]:
            old.unlink()
    return cycles


def _key(character: Character, style: Style, velocity: Array, phase: Array) -> str:
    """A hash of all that the cycles depend on, the generator's own code included."""
    model = np.zeros(mujoco.mj_sizeModel(character.model), dtype=np.uint8)
    mujoco.mj_saveModel(character.model, buffer=model)
    digest = hashlib.sha256(model.tobytes() + velocity.tobytes() + phase.tobytes())
    digest.update(character.file.model_dump_json(exclude={"thermal"}).encode())
    digest.update(json.dumps(style.contents(), sort_keys=True).encode())
    for package in (Path(olaf_core.__file__).parent, Path(__file__).parent):
        for source in sorted(package.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:32]
