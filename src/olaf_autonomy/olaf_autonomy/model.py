"""A trained model on ONNX Runtime, and the operator that it imitates."""

from collections import deque
from pathlib import Path

import numpy as np
import onnxruntime

from olaf_autonomy import contract
from olaf_autonomy.contract import LEVELS, SIGNAL, STICK_SCALE, Contract, Layout
from olaf_autonomy.frames import (
    FRAME,
    HISTORY,
    HORIZON,
    NOBODY,
    POSTURE,
    REPLAN,
    STICKS,
    VELOCITY,
    Action,
    Person,
    command_features,
    person_features,
)
from olaf_core import Array
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import read_bytes

FILE = "autonomy.onnx"  # in a character's folder
SHIPPED = Path(__file__).with_name("models")

_MAX_BYTES = 100_000_000
_SMOOTHING = (0.2, 0.6, 0.2)  # a Gaussian with a deviation of about 0.7 frames


def open_session(path: Path, what: str) -> onnxruntime.InferenceSession:
    """On one thread. `what` says in an error what the file should have been."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # its errors are reported below
    data = read_bytes(path, _MAX_BYTES)
    try:
        return onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise OlafError(f"{path}: not {what}: {str(error).splitlines()[0]}") from None


def find_model(character_folder: Path, chosen: Path | None = None) -> Path:
    """The file that was chosen, or else the character's own, or else the shipped one."""
    own = character_folder / FILE
    return chosen or (own if own.exists() else SHIPPED / "whole.onnx")


class Model:
    """A file that is known to keep this release's contract."""

    def __init__(self, path: Path) -> None:
        what = "a model from `olaf autonomy train`"
        self._session = open_session(path, what)
        try:
            stored = self._session.get_modelmeta().custom_metadata_map[contract.METADATA_KEY]
            self.contract = Contract.model_validate_json(stored)
        except (KeyError, ValueError):
            raise OlafError(f"{path}: not {what}: it has no readable contract") from None
        for (name, found), (_, ours) in zip(self.contract.layout, Layout(), strict=True):
            if found != ours:
                raise OlafError(f"{path}: its {name} is {found}, and not {ours}; train it again")
        if not self._reproduces_sample():
            raise OlafError(f"{path}: the network does not give its own sample output")

    def mood(self, name: str) -> str:
        """The mood of this name, in any letter case, or an `OlafError` that lists the moods."""
        if (mood := name.strip().lower()) not in self.contract.moods:
            raise OlafError(unknown_name("mood", name[:80], self.contract.moods))
        return mood

    def predict(
        self, mood: str, person: Array, commands: Array, random: np.random.Generator
    ) -> tuple[Array, str, bool]:
        """Draw the sticks of the next `HORIZON` frames, a clip or none, and whether to walk.

        From pure noise, each pass predicts the clean sticks x₀, and moves to the next level with
        the noise that this implies (DDIM): xₛ = √ᾱₛ x₀ + √(1 − ᾱₛ) (xₜ − √ᾱₜ x₀) / √(1 − ᾱₜ).
        The clip and the mode come from the first pass. Later ones only echo the sticks, which
        seldom leave rest unless he has already begun to walk.
        """
        given = {"person": person[None], "commands": commands[None]}
        given["mood"] = np.array([self.contract.moods.index(mood)])
        noisy = random.standard_normal((1, HORIZON, len(STICKS)))
        logits: list[Array] = []
        for level in reversed(range(1 if self.contract.variant == "no_diffusion" else LEVELS)):
            given |= {"noisy": noisy.astype(np.float32), "level": np.array([level])}
            clean, *of_this_pass = self._session.run(contract.OUTPUTS, given)
            logits = logits or of_this_pass
            now, then = SIGNAL[level], SIGNAL[level - 1] if level else 1.0
            noisy = then**0.5 * clean + ((1 - then) / (1 - now)) ** 0.5 * (noisy - now**0.5 * clean)
        # The largest logit after adding Gumbel noise is a draw from the softmax.
        clip, walk = ((z[0] + random.gumbel(size=z.shape[1])).argmax() for z in logits)
        sticks = np.clip(np.nan_to_num(clean[0] / STICK_SCALE), -1, 1)
        return sticks, self.contract.clips[clip], bool(walk)

    def _reproduces_sample(self) -> bool:
        last_mood = {"mood": np.array([len(self.contract.moods) - 1])}
        try:
            sticks, *_ = self._session.run(contract.OUTPUTS, contract.sample_inputs())
            _, clip, _ = self._session.run(contract.OUTPUTS, contract.sample_inputs() | last_mood)
            fits = clip.shape[1] == len(self.contract.clips)
            return fits and np.allclose(sticks[0, 0], self.contract.sample, atol=1e-3)
        except Exception:  # ONNX Runtime's errors share no narrower base
            return False


class LearntOperator:
    """It predicts anew every `REPLAN` frames, from the person and from its own last commands."""

    def __init__(self, model: Model, mood: str, random: np.random.Generator) -> None:
        self._model, self._mood, self._random = model, model.mood(mood), random
        self._people = deque([NOBODY] * HISTORY, maxlen=HISTORY)
        self._sticks, self._walk = np.zeros((HISTORY, len(STICKS))), np.zeros(HISTORY)
        self._since_clip = np.full(HISTORY, np.inf)
        self._planned: deque[Action] = deque()

    def act(self, person: Person) -> Action:
        self._people.append(person)
        if not self._planned:
            self._plan()
        return self._planned.popleft()

    def _plan(self) -> None:
        commands = command_features(self._sticks, self._walk, self._since_clip)
        people = person_features(np.array(self._people))
        sticks, clip, walk = self._model.predict(self._mood, people, commands, self._random)
        sticks[:, POSTURE if walk else VELOCITY] = 0
        joined = np.vstack([self._sticks[-1], sticks])
        for frame in range(REPLAN):
            smooth = np.dot(_SMOOTHING, joined[frame : frame + len(_SMOOTHING)])
            self._planned.append(Action(smooth, walk, "" if frame else clip))
        since = np.arange(REPLAN) * FRAME + (0 if clip else self._since_clip[-1] + FRAME)
        self._sticks = np.vstack([self._sticks[REPLAN:], sticks[:REPLAN]])
        self._walk = np.append(self._walk[REPLAN:], [walk] * REPLAN)
        self._since_clip = np.append(self._since_clip[REPLAN:], since)
