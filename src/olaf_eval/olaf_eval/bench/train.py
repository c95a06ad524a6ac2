"""`olaf bench train`: wall time from nothing to a policy that walks."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.bench.usage import children, usage
from olaf_motion.standing import neutral_pose
from olaf_sim.robot import SimulatedRobot
from olaf_training.commands import require_pytorch
from olaf_training.environment import TIMESTEP
from olaf_training.options import CharacterFolder, TrainAll

_SAMPLE_EVERY = 2.0  # s, of memory
_BARE_STEPS = 40  # from standing; after many more, robots with no torque have collapsed


@dataclass(frozen=True)
class Options:
    """Time the first stage of `olaf train all`. Exits 1 if he does not walk in time."""

    seeds: int = 3
    """How many runs, one after the other, from 1 to 100."""
    minutes: float = 20.0
    """When to give up on a run."""
    character: CharacterFolder = OLAF
    """The character folder."""
    json: bool = False
    """Print one JSON object."""


def run(options: Options) -> int:
    if not (1 <= options.seeds <= 100 and 0.01 <= options.minutes <= 1000):
        raise OlafError("--seeds must be from 1 to 100, and --minutes from 0.01 to 1000")
    require_pytorch()
    cores = len(os.sched_getaffinity(0))
    bare = bare_rate(load_character(options.character), cores)
    runs = [_timed_run(options, seed) for seed in range(options.seeds)]
    figures = summarise(runs) | {"cores": cores, "mjbatch_steps_per_second": bare, "runs": runs}
    median = figures["minutes_to_walk"]
    if options.json:
        print(json.dumps(figures))
    else:
        for run in runs:
            verdict = "missed " + ", ".join(run["missed"]) if run["missed"] else "walks"
            print("Seed {seed}: {minutes:.1f} minutes, {steps:,} steps:".format(**run), verdict)
        print("Minutes to walk:", "not reached" if median is None else f"{median:.1f}")
        print(f"Peak memory: {figures['memory_mb']:.0f} MB")
        print(f"Bare mjbatch: {bare:,.0f} physics steps a second on {cores} cores")
    return int(median is None)


def summarise(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """A run that never walked counts as endless."""
    median = statistics.median(float("inf") if run["missed"] else run["minutes"] for run in runs)
    return {
        "minutes_to_walk": None if median == float("inf") else median,
        "memory_mb": max(run["memory_mb"] for run in runs),
    }


def bare_rate(character: Character, cores: int, repeats: int = 5) -> float:
    """Physics steps a second of the training model, with nothing else done."""
    count, seconds = 512, []
    robot = SimulatedRobot(character, count=count, timestep=TIMESTEP, body_only=True, threads=cores)
    for _ in range(repeats):
        robot.reset(neutral_pose(character))
        began = time.perf_counter()
        for _ in range(_BARE_STEPS):
            robot.physics.batch.step()
        seconds.append(time.perf_counter() - began)
    return count * _BARE_STEPS / statistics.median(seconds)


def _timed_run(options: Options, seed: int) -> dict[str, Any]:
    """In a new process with an empty cache, so that imports and the references count too."""
    with tempfile.TemporaryDirectory(prefix="olaf-bench-") as folder:
        arguments = [options.character, folder, seed, options.minutes]
        began, memory = time.monotonic(), 0.0
        with subprocess.Popen(
            [sys.executable, "-m", __name__, *map(str, arguments)],
            stdout=subprocess.PIPE,
            env=os.environ | {"XDG_CACHE_HOME": folder},
        ) as process:
            try:
                while process.poll() is None:
                    with suppress(OSError, KeyError):  # one has just ended
                        family = [process.pid, *(pid for _, pid in children(process.pid))]
                        memory = max(memory, sum(usage(pid).resident for pid in family))
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_SAMPLE_EVERY)
            finally:
                process.terminate()
            minutes, output = (time.monotonic() - began) / 60, process.communicate()[0]
    if process.returncode:
        raise OlafError(f"training with seed {seed} ended with status {process.returncode}")
    return {"seed": seed, "minutes": minutes, "memory_mb": memory} | json.loads(output)


def _learn_to_walk(character: str, out: str, seed: str, minutes: str) -> int:
    from olaf_training.train_all import Pipeline

    options = TrainAll(
        minutes=float(minutes), out=Path(out), character=Path(character), seed=int(seed)
    )
    pipeline = Pipeline(options, "olaf bench train")
    pipeline.train(pipeline.stages[0].model_copy(update={"time_share": 1}))
    print(json.dumps(pipeline.result.as_json()["walk"]))
    return 130 * pipeline.result.interrupted


if __name__ == "__main__":
    sys.exit(_learn_to_walk(*sys.argv[1:]))
