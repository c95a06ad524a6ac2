"""`olaf train` and `olaf eval`."""

import math
import shlex
from importlib.util import find_spec

import tyro

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_training.options import Evaluate, Train


def train(argv: list[str]) -> int:
    options = tyro.cli(Train, args=argv, prog="olaf train", config=[tyro.conf.FlagCreatePairsOff])
    _within("--minutes", options.minutes, 0.01, 100_000)
    _within("--seed", options.seed, 0, 999_999)
    _within("--robots", options.robots, 8, 16_384)
    _within("--threads", options.threads, 0, 1024)
    for name, weight in options.weight.items():
        _within(f"--weight {name}", weight, 0, 1e6)
    if not all(map(find_spec, ("torch", "rsl_rl", "onnx", "tensorboard"))):
        raise OlafError(
            'training needs PyTorch: run it as tools/olaf train, or pip install ".[train]"'
        )
    from olaf_training.train import train as run

    return 0 if run(options, shlex.join(["olaf", "train", *argv])) else 130


def evaluate(argv: list[str]) -> int:
    options = tyro.cli(Evaluate, args=argv, prog="olaf eval", config=[tyro.conf.FlagCreatePairsOff])
    _within("--seed", options.seed, 0, 999_999)
    from olaf_training.evaluation.bars import report
    from olaf_training.evaluation.tracking import BARS, measure_tracking

    figures = measure_tracking(load_character(options.character), options.policies, options.seed)
    return 0 if report(figures, BARS, options.json) else 1


def _within(flag: str, value: float | None, lowest: float, highest: float) -> None:
    if value is not None and not (math.isfinite(value) and lowest <= value <= highest):
        raise OlafError(f"{flag} must be from {lowest:g} to {highest:g}, not {value:g}")
