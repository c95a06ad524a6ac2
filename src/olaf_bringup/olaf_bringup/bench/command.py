"""`olaf bench` and its sub-commands."""

from importlib import import_module

from olaf_core.errors import OlafError, unknown_name

# As in `cli.py`: functions from arguments to an exit status, imported only when asked for.
BENCHMARKS = {
    "bus": ("olaf_bringup.bench.bus:main", "Bus rates, CPU time and reactions to faults"),
    "gait": ("olaf_bringup.bench.gait:main", "Time from an edit of a gait to its preview"),
    "loop": ("olaf_bringup.bench.loop:main", "Latency, CPU and memory of the control loop"),
    "train": ("olaf_bringup.bench.train:main", "Minutes of training until he walks"),
}


def main(argv: list[str]) -> int:
    name, *arguments = argv or ["--help"]
    if name in ("-h", "--help"):
        print("usage: olaf bench COMMAND [--help] ...\n")
        for command, (_, summary) in BENCHMARKS.items():
            print(f"  {command:8}{summary}")
        return 0
    if name not in BENCHMARKS:
        raise OlafError(unknown_name("benchmark", name, BENCHMARKS))
    module, function = BENCHMARKS[name][0].split(":")
    return getattr(import_module(module), function)(arguments)
