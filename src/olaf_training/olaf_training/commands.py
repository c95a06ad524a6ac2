"""`olaf train` and `olaf eval`."""

import json
import math
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import tyro

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.gaits import choose_gait
from olaf_sim.gazebo.installation import find_gazebo
from olaf_training.evaluation import quiet, thermal, tracking
from olaf_training.evaluation.bars import Bar, show
from olaf_training.evaluation.show import BARS as SHOW_BARS
from olaf_training.evaluation.show import measure_show
from olaf_training.options import Evaluate, Train

Suite = tuple[Callable[..., dict[str, Any]], dict[str, Bar]]


def train(argv: list[str]) -> int:
    options = tyro.cli(Train, args=argv, prog="olaf train", config=[tyro.conf.FlagCreatePairsOff])
    _within("--minutes", options.minutes, 0.01, 100_000)
    _within("--steps", options.steps, 1, 1e12)
    if options.minutes and options.steps:
        raise OlafError("give --minutes or --steps, not both")
    if options.resume and options.start_from:
        raise OlafError("give --resume or --from, not both")
    _within("--seed", options.seed, 0, 999_999)
    _within("--robots", options.robots, 8, 16_384)
    _within("--threads", options.threads, 0, 1024)
    for name, weight in options.weight.items():
        _within(f"--weight {name}", weight, 0, 1e6)
    if options.kind == "all" and (options.steps or options.start_from):
        raise OlafError("--steps and --from apply to one policy: train walk, or train stand")
    if options.kind != "all" and (options.all_time or options.json):
        raise OlafError(f"--all-time and --json apply only to train all, not to {options.kind}")
    if options.rewards == "quiet" and (
        options.kind != "walk" or not (options.start_from or options.resume)
    ):
        raise OlafError("--rewards quiet needs a policy that walks: train walk --from POLICY")
    require_pytorch()
    command = shlex.join(["olaf", "train", *argv])
    if options.kind == "all":
        return _train_all(options, command, any(word.split("=")[0] == "--out" for word in argv))
    from olaf_training.train import train as run

    return 0 if run(options, command) else 130


def require_pytorch() -> None:
    if not all(map(find_spec, ("torch", "rsl_rl", "onnx", "tensorboard"))):
        raise OlafError(
            'training needs PyTorch: run it as tools/olaf train, or pip install ".[train]"'
        )


def _train_all(options: Train, command: str, out_given: bool) -> int:
    from olaf_training.course import Course

    own = options.character.resolve() != OLAF.resolve()
    flags = ["--character", str(options.character)] * own
    if own and not (out_given or options.gait):
        options = replace(options, out=options.character / "policies")
    else:
        flags += [
            "--policies",
            str(options.out),
            *(["--gait", options.gait] if options.gait else []),
        ]
    result = Course(options, command).run()
    if result.interrupted:
        return 130
    if options.json:
        print(json.dumps(result.as_json()))
        return 0
    verdict = "Both policies pass" if result.passed else "The time is up"
    print(f"{verdict}, after {result.minutes:.1f} minutes.")
    for kind, exam in result.exams.items():
        print(f"  {kind} {exam.verdict()}")
    if not result.passed:
        print("Add --resume to train on.")
    print("Try them:", shlex.join(["olaf", "sim", *flags]))
    return 0


def evaluate(argv: list[str]) -> int:
    options = tyro.cli(Evaluate, args=argv, prog="olaf eval", config=[tyro.conf.FlagCreatePairsOff])
    _within("--seed", options.seed, 0, 999_999)
    if options.suite != "tracking" and (options.sim != "mujoco" or options.length):
        raise OlafError(f"--sim and --length apply only to tracking, not to {options.suite}")
    if options.sim == "gazebo":
        find_gazebo()  # before the slow parts
    character, policies = choose_gait(
        load_character(options.character), options.gait or "", options.policies
    )
    options = replace(options, policies=policies)
    if options.suite == "report":
        from olaf_training.evaluation.report import write_report

        write_report(character, options.policies, options.seed, options.out)
        print(json.dumps({"report": str(options.out)}) if options.json else f"Saved {options.out}")
        return 0
    suites: dict[str, Suite] = {
        "tracking": _tracking(options),
        "thermal": (thermal.measure_thermal, thermal.BARS),
        "soak": (thermal.measure_soak, thermal.SOAK_BARS),
        "quiet": (quiet.measure_quiet, quiet.BARS),
        "show": (measure_show, SHOW_BARS),
    }
    measure, bars = suites[options.suite]
    figures = measure(character, options.policies, options.seed)
    if options.suite == "tracking":
        bars = tracking.bars_for(character, bars)
    if options.suite == "show":  # a character with no face has no figures for one
        bars = {name: bar for name, bar in bars.items() if name in figures}
    return 0 if show(figures, bars, options.json) else 1


def _tracking(options: Evaluate) -> Suite:
    gazebo = options.sim == "gazebo"
    short = options.length == "short" if options.length else gazebo
    length = tracking.SHORT if short else tracking.FULL
    measure = partial(tracking.measure_tracking, sim=options.sim, length=length)
    return measure, tracking.GAZEBO_BARS if gazebo else tracking.BARS


def _within(flag: str, value: float | None, lowest: float, highest: float) -> None:
    if value is not None and not (math.isfinite(value) and lowest <= value <= highest):
        raise OlafError(f"{flag} must be from {lowest:g} to {highest:g}, not {value:g}")
