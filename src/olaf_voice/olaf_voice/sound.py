"""Sounds: every file, line and goal becomes 16-bit mono samples at one rate."""

import hashlib
import subprocess
from array import array
from collections.abc import Callable
from concurrent.futures import Future
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from olaf_core import Array
from olaf_core.errors import OlafError

RATE = 24_000  # Hz: all of a voice, and a whole number of samples a tick
FULL_SCALE = 32_767
LONGEST = 120.0  # s, unless the caller allows more
LOWEST_RATE, HIGHEST_RATE = 1_000, 768_000  # Hz
MOST_SAMPLES = 50_000_000  # over all channels, which is 200 MB once decoded
_DAMAGED = "damaged, or not a WAV, FLAC, OGG or MP3 file"
_UNKNOWN_LENGTH = 2**63 - 1  # frames, as libsndfile reports a stream that was never closed


def load_sound(path: Path, longest: float = LONGEST) -> Array:
    """Decode a WAV, FLAC, OGG or MP3 file, known by its contents and not by its name."""
    try:
        if not path.is_file():
            raise OlafError("not a file" if path.exists() else "no such file")
        with path.open("rb") as stream:  # libsndfile would not say why it cannot
            if not stream.read(1):
                raise OlafError("the file is empty")
        return _decode(path, longest)
    except OlafError as error:
        raise OlafError(f"{path}: {error}") from None
    except OSError as error:
        raise OlafError(f"{path}: cannot read it: {error.strerror}") from None
    except (soundfile.SoundFileError, TypeError):  # the second is for a name that ends in .raw
        raise OlafError(f"{path}: {_DAMAGED}") from None


def from_samples(samples: Array, rate: int, longest: float = LONGEST) -> Array:
    """A sound from 16-bit mono samples at any rate."""
    _check_size(len(samples), 1, rate, longest)
    return _convert(np.asarray(samples, dtype=np.float32) / FULL_SCALE, rate)


def duration(sound: Array) -> float:
    return len(sound) / RATE


def samples_of(sound: Array) -> dict[str, Any]:
    """The fields of a goal with a sound decoded here, so that the robot needs none of our files."""
    return {"samples": array("h", sound.tobytes()), "rate": RATE}


def fingerprint(sound: Array) -> str:
    """A name that is the same for the same samples."""
    return hashlib.sha256(sound.tobytes()).hexdigest()[:24]


def made(make: Callable[..., Array], *arguments: object) -> Future[Array]:
    """A sound that is made at once, in the form of one that another thread makes."""
    making: Future[Array] = Future()
    try:
        making.set_result(make(*arguments))
    except OlafError as error:
        making.set_exception(error)
    return making


def failure(making: Future[Array]) -> str:
    """Why a sound whose making is done could not be made; empty if it was."""
    error = making.exception()
    if error is None:
        return ""
    return str(error) if isinstance(error, OlafError) else f"the voice failed: {error!r}"


def _decode(path: Path, longest: float) -> Array:
    with soundfile.SoundFile(bytes(path)) as file:
        rate, channels = file.samplerate, file.channels
        # libsndfile stops at its guess of an MP3's length, which can be a fifth of the truth.
        measured = file.format != "MP3" and file.frames != _UNKNOWN_LENGTH
        _check_size(file.frames if measured else 0, channels, rate, longest)
        if measured:
            frames = file.read(file.frames, dtype="float32", always_2d=True)
        else:
            frames = _read_stream(path, file.format.lower(), channels, rate, longest)
    _check_size(len(frames), channels, rate, longest)
    if not np.isfinite(frames).all():
        raise OlafError("some of its samples are not numbers")
    return _convert(_mix(frames), rate)


def _read_stream(path: Path, container: str, channels: int, rate: int, longest: float) -> Array:
    """Decode a file that may not state its length, as far as just past the limits."""
    from imageio_ffmpeg import get_ffmpeg_exe

    seconds = min(longest, MOST_SAMPLES / channels / rate) + 1
    source = ["-nostdin", "-f", container, "-i", f"file:{path}"]
    output = f"-vn -t {seconds:.3f} -ac {channels} -ar {rate} -f f32le -".split()
    run = subprocess.run([get_ffmpeg_exe(), *source, *output], capture_output=True)
    if run.returncode:
        raise OlafError(_DAMAGED)
    return np.frombuffer(run.stdout, "<f4").reshape(-1, channels).copy()


def _check_size(frames: int, channels: int, rate: int, longest: float) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise OlafError(f"the rate must be from {LOWEST_RATE} to {HIGHEST_RATE} Hz, found {rate}")
    if frames > longest * rate:
        raise OlafError(f"the sound is longer than the limit of {longest:g} s")
    if frames * channels > MOST_SAMPLES:
        raise OlafError(
            f"the sound has more than the limit of {MOST_SAMPLES // 10**6} million samples; "
            "export it with fewer channels or at a lower rate"
        )


def _mix(frames: Array) -> Array:
    """One channel that peaks as the loudest did, so that unused channels cost no volume."""
    peak = max(float(frames.max(initial=0)), -float(frames.min(initial=0)))
    if peak < 1 / FULL_SCALE:
        return frames[:, 0]
    frames /= peak  # a file of floats can go far beyond full scale
    energies = np.einsum("fc,fc->c", frames, frames)
    mono = frames.sum(axis=1)
    if np.square(mono).sum() < energies.sum() / 4:  # channels of opposite polarity have cancelled
        mono = frames[:, energies.argmax()]
    return mono * (min(peak, 1.0) / np.abs(mono).max())


def _convert(mono: Array, rate: int) -> Array:
    if not len(mono):
        raise OlafError("the sound has no samples")
    if rate != RATE:
        mono = _resample(mono, rate)
    return np.rint(np.clip(mono, -1, 1) * FULL_SCALE).astype(np.int16)


def _resample(mono: Array, rate: int) -> Array:
    """Through the spectrum: importing `scipy.signal` would hold up the first line for seconds."""
    # Rounding an odd rate changes the pitch by under 0.01 %.
    up, down = Fraction(RATE, rate).limit_denominator(10_000).as_integer_ratio()
    blocks = (len(mono) + rate // 10) // down + 1  # with silence, so that the ends stay apart
    grain = 2 ** max(blocks.bit_length() - 4, 0)  # a length with small factors is fast
    blocks += -blocks % grain
    spectrum = np.fft.rfft(mono, blocks * down, norm="forward")
    return np.fft.irfft(spectrum, blocks * up, norm="forward")[: -(-len(mono) * up // down)]
