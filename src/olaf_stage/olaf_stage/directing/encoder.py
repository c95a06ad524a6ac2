"""A sentence encoder on ONNX Runtime, from the Hugging Face hub or a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from olaf_core import Array
from olaf_core.errors import OlafError

MODEL = "Xenova/all-MiniLM-L6-v2"  # Apache-2.0, 90 MB

_MOST_TOKENS = 64
_BATCH = 32


class Encoder:
    """`model` is a name on the hub, or a folder with `tokenizer.json` and `model.onnx`."""

    def __init__(self, model: str = MODEL) -> None:
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer, network = _files(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the phrases are too short to gain from more
        try:
            words = Tokenizer.from_file(tokenizer)
            words.padding, words.truncation = Padding(), Truncation(_MOST_TOKENS)
            self._tokenizer = words.compile()
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise bare exceptions
            raise OlafError(f"{model}: not a sentence encoder: {error}") from None

    def __call__(self, texts: Sequence[str]) -> Array:
        """A unit vector for each text: the mean of its tokens' vectors."""
        order = np.argsort([len(text) for text in texts])  # so that a batch needs little padding
        batches = (order[first : first + _BATCH] for first in range(0, len(order), _BATCH))
        vectors = np.vstack([self._encode([texts[i] for i in batch]) for batch in batches])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[np.argsort(order)]

    def _encode(self, texts: list[str]) -> Array:
        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([each.ids for each in encoded], dtype=np.int64)
        mask = np.array([each.attention_mask for each in encoded], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        inputs = {each.name: given[each.name] for each in self._session.get_inputs()}
        return (self._session.run(None, inputs)[0] * mask[..., None]).sum(1)


def _files(model: str) -> tuple[Path, Path]:
    folder = Path(model).expanduser()
    if folder.is_dir():
        networks = [p for p in (folder / "model.onnx", folder / "onnx/model.onnx") if p.is_file()]
        if not networks or not (folder / "tokenizer.json").is_file():
            raise OlafError(f"{model}: needs tokenizer.json, and model.onnx or onnx/model.onnx")
        return folder / "tokenizer.json", networks[0]
    from huggingface_hub import hf_hub_download

    try:
        tokenizer, network = (
            hf_hub_download(model, f) for f in ("tokenizer.json", "onnx/model.onnx")
        )
    except (OSError, ValueError) as error:
        raise OlafError(
            f"{model} is no folder, and could not be fetched from the Hugging Face hub: "
            f"{str(error).strip().splitlines()[0]}"
        ) from None
    return Path(tokenizer), Path(network)
