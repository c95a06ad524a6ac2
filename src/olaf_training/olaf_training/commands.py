"""`olaf train`."""

import json
import shlex
from importlib.util import find_spec
from typing import Any

import tyro

from olaf_core.errors import OlafError
from olaf_core.files import refuse_installed
from olaf_description import OLAF
from olaf_training.options import Train, TrainAll, TrainClip, TrainRise
from olaf_training.tasks import installed_tasks


def train(argv: list[str]) -> int:
    defaults = {"all": TrainAll()} | {skill: Train(skill) for skill in installed_tasks()}
    defaults["clip"] = TrainClip("clip")
    options = parse_sub_command("olaf train", {**defaults, "rise": TrainRise()}, argv)
    options.check()
    command = shlex.join(["olaf", "train", *argv])
    if isinstance(options, TrainRise):  # a search, which needs no PyTorch
        from olaf_training.rise.command import train_rise

        return train_rise(options, command)
    refuse_installed(options.folder, "give another --out")
    require_pytorch()
    from olaf_training.ranks import Ranks
    from olaf_training.train import refuse_unlike_saves
    from olaf_training.train import train as run

    with Ranks().joined():
        if options.resume:
            refuse_unlike_saves(options.folder)
        if isinstance(options, TrainAll):
            return _train_all(options, command)
        return 0 if run(options, command) else 130


def require_pytorch() -> None:
    if not all(map(find_spec, ("torch", "rsl_rl", "onnx", "tensorboard"))):
        raise OlafError(
            'training needs PyTorch: run it as tools/olaf train, or pip install ".[train]"'
        )


def _train_all(options: TrainAll, command: str) -> int:
    from olaf_training.ranks import Ranks
    from olaf_training.train_all import Pipeline

    result = Pipeline(options, command).run()
    if result.interrupted:
        return 130
    if not Ranks().writes:
        return 0  # the machine's first rank reports
    if options.json:
        print(json.dumps(result.as_json()))
        return 0 if result.passed else 1
    verdict = "Every policy passes" if result.passed else "Not every policy passes"
    verdict = verdict if result.tests else "No policy was due for its test"
    print(f"{verdict}, after {result.minutes:.1f} minutes.")
    for kind, test in result.tests.items():
        print(f"  {kind} {test.summary()}")
    if not result.passed:
        print("A real robot is not armed with a policy that misses. Add --resume to train on.")
    flags = ["--character", str(options.character)] * (
        options.character.resolve() != OLAF.resolve()
    )
    if options.folder != options.character / "policies":
        flags += ["--policies", str(options.folder)]
    flags += ["--gait", options.gait] if options.gait else []
    print("Try them:", shlex.join(["olaf", "sim", *flags]))
    return 0 if result.passed else 1


def parse_sub_command(program: str, defaults: dict[str, Any], argv: list[str]) -> Any:
    """The options of one sub-command; `defaults` has each one's by its name."""
    about = {name: type(default).__doc__ or "" for name, default in defaults.items()}
    choice: Any = tyro.extras.subcommand_type_from_defaults(defaults, about, prefix_names=False)
    return tyro.cli(choice, args=argv, prog=program, config=[tyro.conf.FlagCreatePairsOff])
