"""Checkpoints: a zip of plain arrays and JSON, since a pickle from someone else can run code."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from olaf_core import Array
from olaf_core.documents import validate
from olaf_core.errors import OlafError
from olaf_core.files import read_bytes
from olaf_training.plan import Run

MAX_BYTES = 500_000_000


def checkpoint_path(policy: Path) -> Path:
    return policy.with_suffix(".checkpoint.npz")


def encode_checkpoint(run: Run, state: dict[str, Any]) -> bytes:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            name = f"tensor_{len(arrays)}"
            arrays[name] = value.numpy(force=True)
            return {"tensor": name}
        if isinstance(value, dict):  # as pairs, because the optimiser's keys are numbers
            return {"pairs": [[key, plain(item)] for key, item in value.items()]}
        return [plain(item) for item in value] if isinstance(value, list | tuple) else value

    header = json.dumps({"run": run.model_dump(), "state": plain(state)})
    buffer = io.BytesIO()
    np.savez(buffer, header=np.frombuffer(header.encode(), dtype=np.uint8), **arrays)
    return buffer.getvalue()


def load_checkpoint(path: Path) -> tuple[Run, dict[str, Any]]:
    def rebuilt(value: Any, arrays: dict[str, Array]) -> Any:
        if isinstance(value, dict) and "tensor" in value:
            return torch.from_numpy(arrays[value["tensor"]])
        if isinstance(value, dict):
            return {key: rebuilt(item, arrays) for key, item in value["pairs"]}
        return [rebuilt(item, arrays) for item in value] if isinstance(value, list) else value

    try:
        arrays = dict(np.load(io.BytesIO(read_bytes(path, MAX_BYTES)), allow_pickle=False))
        header = json.loads(arrays["header"].tobytes())
        return validate(header["run"], Run, str(path)), rebuilt(header["state"], arrays)
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise OlafError(f"{path}: damaged, or not a checkpoint of `olaf train`") from None
