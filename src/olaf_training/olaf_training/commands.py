"""`olaf train` and `olaf eval`."""

import json
import shlex
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import tyro

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_core.files import refuse_installed
from olaf_policy.fitness import warn
from olaf_policy.gaits import choose_gait
from olaf_sim.gazebo.installation import find_gazebo
from olaf_training.evaluation import quiet, thermal, tracking
from olaf_training.evaluation.bars import Bar, show
from olaf_training.evaluation.show import BARS as SHOW_BARS
from olaf_training.evaluation.show import measure_show
from olaf_training.options import Evaluate, Report, Tracking, Train, TrainAll

Suite = tuple[Callable[..., dict[str, Any]], dict[str, Bar]]

_SUITES: dict[str, Suite] = {
    "thermal": (thermal.measure_thermal, thermal.BARS),
    "quiet": (quiet.measure_quiet, quiet.BARS),
    "soak": (thermal.measure_soak, thermal.SOAK_BARS),
    "show": (measure_show, SHOW_BARS),
}


def train(argv: list[str]) -> int:
    defaults = {"all": TrainAll(), "walk": Train("walk"), "stand": Train("stand")}
    options = _parse("olaf train", defaults, argv)
    refuse_installed(options.folder, "give another --out")
    require_pytorch()
    command = shlex.join(["olaf", "train", *argv])
    if isinstance(options, TrainAll):
        return _train_all(options, command)
    from olaf_training.train import train as run

    return 0 if run(options, command) else 130


def require_pytorch() -> None:
    if not all(map(find_spec, ("torch", "rsl_rl", "onnx", "tensorboard"))):
        raise OlafError(
            'training needs PyTorch: run it as tools/olaf train, or pip install ".[train]"'
        )


def _train_all(options: TrainAll, command: str) -> int:
    from olaf_training.train_all import Pipeline

    result = Pipeline(options, command).run()
    if result.interrupted:
        return 130
    if options.json:
        print(json.dumps(result.as_json()))
        return 0 if result.passed else 1
    verdict = "Both policies pass" if result.passed else "The time is up"
    print(f"{verdict}, after {result.minutes:.1f} minutes.")
    for kind, test in result.tests.items():
        print(f"  {kind} {test.summary()}")
    if not result.passed:
        print("A real robot is not armed with a policy that misses. Add --resume to train on.")
    flags = ["--character", str(options.character)] * options.own_character
    if options.folder != options.character / "policies":
        flags += ["--policies", str(options.folder)]
    flags += ["--gait", options.gait] if options.gait else []
    print("Try them:", shlex.join(["olaf", "sim", *flags]))
    return 0 if result.passed else 1


def evaluate(argv: list[str]) -> int:
    suites = [Tracking(suite="tracking"), *(Evaluate(suite=name) for name in _SUITES)]
    defaults = {each.suite: each for each in (*suites, Report(suite="report"))}
    options = _parse("olaf eval", defaults, argv)
    if isinstance(options, Tracking) and options.sim == "gazebo":
        find_gazebo()  # before the slow parts
    character, policies = choose_gait(
        load_character(options.character), options.gait or "", options.policies
    )
    warn(character, policies)
    if isinstance(options, Report):
        from olaf_training.evaluation.report import write_report

        write_report(character, policies, options.seed, options.out)
        print(json.dumps({"report": str(options.out)}) if options.json else f"Saved {options.out}")
        return 0
    if isinstance(options, Tracking):
        measure, bars = _tracking(options)
        bars = tracking.bars_for(character, bars)
    else:
        measure, bars = _SUITES[options.suite]
    figures = measure(character, policies, options.seed)
    if options.suite == "show":  # a character with no face has no figures for one
        bars = {name: bar for name, bar in bars.items() if name in figures}
    return 0 if show(figures, bars, options.json) else 1


def _tracking(options: Tracking) -> Suite:
    gazebo = options.sim == "gazebo"
    short = options.length == "short" if options.length else gazebo
    length = tracking.SHORT if short else tracking.FULL
    measure = partial(tracking.measure_tracking, sim=options.sim, length=length)
    return measure, tracking.GAZEBO_BARS if gazebo else tracking.BARS


def _parse(program: str, defaults: dict[str, Any], argv: list[str]) -> Any:
    """The checked options of one sub-command; `defaults` has each one's by its name."""
    about = {name: type(default).__doc__ or "" for name, default in defaults.items()}
    choice: Any = tyro.extras.subcommand_type_from_defaults(defaults, about, prefix_names=False)
    options = tyro.cli(choice, args=argv, prog=program, config=[tyro.conf.FlagCreatePairsOff])
    options.check()
    return options
