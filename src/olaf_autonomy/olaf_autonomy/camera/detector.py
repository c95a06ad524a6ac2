"""Finding faces with YuNet (Wu, Peng and Yu, 2023), a detector of under 100,000 parameters."""

from pathlib import Path

import numpy as np
from PIL import Image

from olaf_autonomy.model import open_session
from olaf_core import Array
from olaf_core.errors import OlafError

HUB_MODEL = ("opencv/face_detection_yunet", "face_detection_yunet_2023mar.onnx")
MIN_SCORE = 0.6
MAX_OVERLAP = 0.3  # intersection over union, beyond which two boxes are one face

_STRIDES = (8, 16, 32)  # pixels between the cells of its three grids
_OUTPUTS = [f"{kind}_{stride}" for stride in _STRIDES for kind in ("cls", "obj", "bbox")]
_SIZE = 640  # pixels of the longer side, for a file that takes any size


def find_detector(path: Path | None) -> Path:
    """A file, the one ONNX file in a folder, or with None the hub's, which is downloaded once."""
    if path is None:
        return _download()
    found = sorted(path.glob("[!.]*.[oO][nN][nN][xX]")) if path.is_dir() else [path]
    if len(found) != 1:
        raise OlafError(f"{path} holds {len(found)} ONNX files; give --detector one file")
    return found[0]


def _download() -> Path:
    try:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(*HUB_MODEL))
    except ImportError:
        reason = "huggingface-hub, of the extra `camera`, is not installed"
    except Exception as error:  # those of the hub, the network and the disk share no narrower base
        reason = str(error).partition("\n")[0]
    raise OlafError(
        f"cannot get {'/'.join(HUB_MODEL)} from Hugging Face, so give a copy with --detector. "
        f"The cause: {reason}"
    )


class FaceDetector:
    def __init__(self, path: Path) -> None:
        self._session = open_session(path, "a YuNet face detector")
        if not set(_OUTPUTS) <= {output.name for output in self._session.get_outputs()}:
            raise OlafError(f"{path}: not a YuNet face detector of 2023 or later")
        given = self._session.get_inputs()[0]
        self._input, (height, width) = given.name, given.shape[2:]
        self._fixed = (width, height) if isinstance(width, int) else None

    def __call__(self, image: Image.Image) -> Array:
        """A box [n, 4] for each face: x and y of its centre, width and height, in pixels."""
        scale = np.min(np.divide(self._fixed or _SIZE, image.size))
        size = np.maximum(np.round(scale * np.array(image.size)), 1).astype(int)
        width, height = self._fixed or -(-size // _STRIDES[-1]) * _STRIDES[-1]
        padded = np.zeros((1, 3, height, width), dtype=np.float32)
        rgb = np.asarray(image.convert("RGB").resize(size.tolist(), Image.Resampling.BILINEAR))
        padded[0, :, : size[1], : size[0]] = rgb.transpose(2, 0, 1)[::-1]  # BGR, from 0 to 255
        outputs = self._session.run(_OUTPUTS, {self._input: padded})
        boxes, scores = [], []
        for i, stride in enumerate(_STRIDES):
            classes, objects, cells = (output[0] for output in outputs[3 * i : 3 * i + 3])
            score = np.sqrt(np.clip(classes * objects, 0, 1))[:, 0]
            (found,) = np.nonzero(score > MIN_SCORE)
            row, column = np.divmod(found, width // stride)
            centres = np.column_stack([column, row]) + cells[found, :2]
            boxes.append(np.hstack([centres, np.exp(cells[found, 2:])]) * stride / scale)
            scores.append(score[found])
        return _suppress_overlaps(np.vstack(boxes)[np.argsort(-np.concatenate(scores))])


def _suppress_overlaps(boxes: Array) -> Array:
    """Of boxes that overlap, only the first."""
    kept = []
    while len(boxes):
        kept.append(boxes[0])
        low, high = boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2
        shared = np.maximum(np.minimum(high, high[0]) - np.maximum(low, low[0]), 0).prod(axis=1)
        areas = boxes[:, 2:].prod(axis=1)
        boxes = boxes[1:][(shared <= MAX_OVERLAP * (areas + areas[0] - shared))[1:]]
    return np.reshape(kept, (-1, 4))
