"""Finding and reading a model's mesh files, and writing lighter ones."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import trimesh

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes
from olaf_import.notes import listed

MAX_BYTES = 200_000_000
_LEVELS_UP = 3  # folders above the model's in which its package may begin
_READABLE = (".stl", ".obj", ".ply", ".glb", ".off", ".dae")
_UPRIGHT = {b"Y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]], b"X": [[0, -1, 0], [0, 0, -1], [1, 0, 0]]}


def find_mesh(reference: str, folder: Path) -> Path | None:
    """The file that an exporter meant, on whatever computer it ran. `folder` holds the model."""
    for path in _candidates(reference, folder):
        # Where a file is missing or of another format, a twin often lies beside it.
        suffixes = sorted(_READABLE, key=lambda suffix: suffix != path.suffix.lower())
        wanted = [f"{path.stem.lower()}{suffix}" for suffix in suffixes]
        try:
            if path.suffix.lower() in _READABLE and path.is_file():
                return path
            beside = {other.name.lower(): other for other in path.parent.iterdir()}
        except (OSError, ValueError):
            continue
        for name in wanted:
            if name in beside and beside[name].is_file():
                return beside[name]
    return None


def _candidates(reference: str, folder: Path) -> Iterator[Path]:
    scheme, _, rest = unquote(reference.strip()).replace("\\", "/").rpartition("://")
    parts = [part for part in rest.split("/") if part not in ("", ".")]
    if not parts or parts[-1] == "..":
        return
    if scheme in ("", "file"):
        yield folder / rest
    bases = [folder, *list(folder.resolve().parents)[:_LEVELS_UP]]
    if scheme in ("package", "model"):
        prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
        bases += [Path(prefix, "share") for prefix in prefixes if prefix]
    for start in range(len(parts)):
        for base in bases:
            yield base.joinpath(*parts[start:])
    for base in bases[:2]:
        for usual in ("meshes", "assets"):
            yield base / usual / parts[-1]


def read_mesh(path: Path) -> tuple[Array, Array] | None:
    """Vertices and faces, or nothing if the file holds no usable mesh."""
    try:
        data, kind = read_bytes(path, MAX_BYTES), path.suffix[1:].lower()
        mesh = trimesh.load_mesh(io.BytesIO(data), kind, process=False, skip_materials=True)
        vertices, faces = np.array(mesh.vertices), np.array(mesh.faces)
        if kind == "dae" and (unit := re.search(rb'<unit [^>]*meter="([^"]+)"', data)):
            vertices *= float(unit[1])
    except OlafError:
        raise
    except Exception:  # trimesh's loaders raise whatever their parsing trips on
        return None
    usable = len(faces) >= 4 and np.isfinite(vertices).all() and faces.max() < len(vertices)
    return (vertices, faces) if usable else None


def up_rotation(path: Path) -> Array | None:
    """For a Collada file that says that x or y is up, the rotation that makes it z."""
    if path.suffix.lower() != ".dae":
        return None
    axis = re.search(rb"<up_axis>\s*([XY])_UP", read_bytes(path, MAX_BYTES))
    return np.array(_UPRIGHT[axis[1]], dtype=float) if axis else None


def left_out(names: list[str]) -> str:
    return f"Left out meshes, missing or unreadable: {listed(names)}."


def simplify(vertices: Array, faces: Array, cell: float) -> tuple[Array, Array]:
    """Merge the vertices in each cube of a grid, and drop the faces that collapse."""
    cubes = np.floor((vertices - vertices.min(0)) / cell).astype(np.int64)
    _, group = np.unique(np.ravel_multi_index(cubes.T, cubes.max(0) + 1), return_inverse=True)
    merged = np.stack([np.bincount(group, axis) for axis in vertices.T], 1)
    faces = group[faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(1)]
    # Both sides of a thin sheet stay, since they wind opposite ways.
    first = faces.argmin(1)[:, None]
    faces = np.unique(np.take_along_axis(faces, (first + np.arange(3)) % 3, 1), axis=0)
    return merged / np.bincount(group)[:, None], faces


def to_stl(vertices: Array, faces: Array) -> bytes:
    return trimesh.exchange.stl.export_stl(trimesh.Trimesh(vertices, faces, process=False))
