"""`olaf bench`."""

from olaf_eval.bench import bus, gait, loop, train, view
from olaf_training.commands import parse_sub_command

BENCHMARKS = {"bus": bus, "gait": gait, "loop": loop, "train": train, "view": view}


def main(argv: list[str]) -> int:
    defaults = {name: module.Options() for name, module in BENCHMARKS.items()}
    options = parse_sub_command("olaf bench", defaults, argv)
    module = next(each for each in BENCHMARKS.values() if isinstance(options, each.Options))
    return int(module.run(options))
