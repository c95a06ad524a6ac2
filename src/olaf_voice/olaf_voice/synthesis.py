"""Text to sound, offline: Piper with a voice that the user chose, or else espeak-ng."""

import json
import os
import shutil
import subprocess
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from olaf_core import Array
from olaf_core.errors import OlafError
from olaf_core.files import read_text
from olaf_voice.sound import from_samples, load_sound

VOICE_VARIABLE = "OLAF_VOICE"
DEFAULT_VOICE = "en-us"
LONGEST_TEXT = 1000  # characters, which is about a minute of speech
_ESPEAK_PATIENCE = 30.0  # s
_ESPEAK_MANNER = ("-p", "70", "-s", "160")  # a little higher and slower than its 50 and 175


def synthesise(text: str, voice: str = "") -> Array:
    """Speak a text. `voice` is a Piper .onnx file or an espeak-ng name; empty is $OLAF_VOICE."""
    text = clean_text(text)
    voice = voice or os.environ.get(VOICE_VARIABLE) or DEFAULT_VOICE
    if voice.lower().endswith(".onnx"):
        return _piper(text, Path(voice).expanduser())
    return _espeak(text, voice)


def clean_text(text: str) -> str:
    """One line of printable text, within the limit."""
    if len(text) > LONGEST_TEXT:
        raise OlafError(f"the text has {len(text)} characters, over the limit of {LONGEST_TEXT}")
    text = " ".join("".join(c if c.isprintable() or c.isspace() else "" for c in text).split())
    if not text:
        raise OlafError("there is nothing to say")
    # Both voices would read what stands in double brackets as phonemes.
    return text.replace("[", "(").replace("]", ")")


def _espeak(text: str, voice: str) -> Array:
    program = shutil.which("espeak-ng")
    if program is None:
        raise OlafError(
            "text needs an offline voice: install espeak-ng (apt install espeak-ng), or the "
            f"`voice` extra with {VOICE_VARIABLE} set to a Piper voice's .onnx file"
        )
    with TemporaryDirectory() as folder:
        file = Path(folder) / "line.wav"
        # The text goes in on standard input, where it cannot be taken for an option.
        command = [program, "--stdin", "-b", "1", "-v", voice, *_ESPEAK_MANNER, "-w", str(file)]
        try:
            run = subprocess.run(
                command, input=text.encode(), capture_output=True, timeout=_ESPEAK_PATIENCE
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise OlafError(f"espeak-ng did not run: {error}") from None
        if run.returncode or not file.exists():
            complaint = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise OlafError(
                f"espeak-ng failed with voice '{voice}' ({complaint}); a voice is one of "
                "`espeak-ng --voices`, or a Piper voice's .onnx file"
            )
        try:
            return load_sound(file)
        except OlafError as error:
            raise OlafError(str(error).replace(str(file), "the spoken text")) from None


def _piper(text: str, model: Path) -> Array:
    chunks = list(_piper_voice(model).synthesize(text))
    if not chunks:
        raise OlafError("the voice found nothing to pronounce in the text")
    samples = np.concatenate([chunk.audio_int16_array for chunk in chunks])
    return from_samples(samples, chunks[0].sample_rate)


@lru_cache(maxsize=1)
def _piper_voice(model: Path) -> Any:
    settings = model.with_name(f"{model.name}.json")
    for file in (model, settings):
        if not file.is_file():
            raise OlafError(f"{file}: no such file; a Piper voice is NAME.onnx and NAME.onnx.json")
    try:
        import onnxruntime
        from piper import PiperConfig, PiperVoice
    except ImportError as error:
        raise OlafError(
            f'{model.name} needs Piper ({error}): pip install ".[voice]", or unset '
            f"{VOICE_VARIABLE} to use espeak-ng"
        ) from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Piper's own loader takes every core from the control loop
    try:
        return PiperVoice(
            config=PiperConfig.from_dict(json.loads(read_text(settings, 1_000_000))),
            session=onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]),
        )
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise OlafError(f"{model}: not a Piper voice: {error!r}") from None
