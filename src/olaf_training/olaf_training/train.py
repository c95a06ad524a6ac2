"""One training run: its clock, progress bar, curves and checkpoints."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from olaf_core import Array
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_core.files import replace_file, write_atomic
from olaf_core.stopping import stop_handler
from olaf_policy.contract import Metadata
from olaf_policy.dynamics import material_changes
from olaf_policy.fitness import trained_on
from olaf_policy.policy import Policy, policy_path
from olaf_policy.reference import Motions
from olaf_training.acceptance import UPRIGHT, AcceptanceTest, Criteria
from olaf_training.checkpoint import checkpoint_path, encode_checkpoint, load_checkpoint
from olaf_training.curriculum import Curriculum
from olaf_training.curves import Curves
from olaf_training.export import export
from olaf_training.learner import Learner
from olaf_training.options import Train, Training
from olaf_training.plan import DEFAULT_ROBOTS, Run, plan
from olaf_training.pretraining import pretrain, worthwhile
from olaf_training.rewards import weights_for
from olaf_training.trials.trial import Series
from olaf_training.warm_start import read_warm_start
from olaf_training.workers import EnvironmentSpec, open_environments

SAVE_EVERY = 60.0  # s

_CALIBRATION_TICKS = 30


def train(
    options: Train,
    command: str,
    clock: Callable[[], float] = time.monotonic,
    test: AcceptanceTest | None = None,
) -> bool:
    """Returns whether the run reached its end, rather than being interrupted.

    The acceptance `test` runs whenever it is due, when a pass ends the run, and at the end. Its
    verdict is stored in the policy. By default it asks only that the robot stays upright.
    """
    console, character = Console(stderr=True, markup=False, soft_wrap=True), character_of(options)
    kind, out = options.kind, options.folder
    policy = policy_path(character, kind, out)
    source, start_learner = _starting_point(options, character, policy)
    run = plan(options, character, command, source)
    if source:
        _describe_source(source, run, character, console)
    motions, before, count = Motions(character), run.provenance, run.robots or DEFAULT_ROBOTS
    test = test or AcceptanceTest(
        _final_criteria(run), Series(motions, out, before.seed, threads=cores(options))
    )
    curves = Curves(out / "curves" / kind, before.steps + 1)

    torch.set_num_threads(cores(options))
    seed = before.seed + before.steps * 1_000_000  # a resumed run must not replay its first draws
    walk = _walking_policy(options, character, console) if kind == "stand" else None
    spec = EnvironmentSpec(
        character.folder, character.file, kind, run.weights, count, seed, cores(options), walk
    )
    curriculum = Curriculum(kind, before.steps, run)
    columns = TextColumn(kind), BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    began = saved = clock()
    with (
        open_environments(spec, motions) as robots,
        _stop_requests() as stop,
        Progress(*columns, console=console) as bar,
    ):
        learner = Learner(robots, seed % 2**63, soap=run.quiet)
        start_learner(learner)
        files = _Files(policy, learner, console)
        task = bar.add_task("", total=1)
        start, steps, done = run.judged(test.untested), 0, False
        if not before.steps and worthwhile(run.budget, count):
            steps = pretrain(learner, motions, kind, count)
        while not done:
            robots.stage = curriculum.stage(run.progress)
            figures = learner.iterate(run.progress)
            curriculum.observe(figures["tracking/falls_per_minute"], learner.steps_per_iteration)
            figures["curriculum/max_push"] = push = robots.stage.max_push
            now, steps = clock(), steps + learner.steps_per_iteration
            run = start.after((now - began) / 60, steps, push)
            made = run.provenance
            curves.add(figures, made.steps)
            summary = _summary(made.steps, figures)
            bar.update(task, completed=run.progress, description=summary)
            done = run.progress >= 1 or stop.is_set()
            due = done or test.due(made.steps, push)
            if due or now - saved >= SAVE_EVERY:
                saved = now
                files.save(run, robots.actor[0])
                if not console.is_terminal:
                    console.print(f"{made.minutes:.1f} min: {summary}")
            if due and not stop.is_set():
                files.save(run.judged(test.run(made.steps)), robots.actor[0])
                console.print(f"Acceptance test: {kind} {test.summary()}")
                done = done or test.passed
    console.print(f"Saved {policy}")
    if stop.is_set():
        console.print("Interrupted; add --resume to carry on.")
    return not stop.is_set()


class _Files:
    """A run's checkpoint and policy. Those that an earlier run left are kept as backups."""

    def __init__(self, policy: Path, learner: Learner, console: Console) -> None:
        self._policy, self._learner, self._console = policy, learner, console
        self._written: set[Path] = set()

    def save(self, run: Run, sample: Array) -> None:
        learner = self._learner
        self._write(checkpoint_path(self._policy), encode_checkpoint(run, learner.state()))
        network = export(learner.actor, run.contract, run.provenance, run.recipe, sample)
        self._write(self._policy, network)

    def _write(self, path: Path, data: bytes) -> None:
        if path in self._written:
            write_atomic(path, data)
        elif backup := replace_file(path, data, "give another --out"):
            self._console.print(f"The earlier {path.name} is kept as {backup}")
        self._written.add(path)


def character_of(options: Training) -> Character:
    character = load_character(options.character)
    return character.with_gait(options.gait) if options.gait else character


def cores(options: Training) -> int:
    return options.threads or len(os.sched_getaffinity(0))


def refuse_to_overwrite(policy: Path) -> None:
    if (checkpoint := checkpoint_path(policy)).exists():
        raise OlafError(f"{checkpoint} exists; add --resume to carry on, or choose another --out")
    if policy.exists():
        raise OlafError(f"{policy} exists; choose another --out")


def _starting_point(
    options: Train, character: Character, policy: Path
) -> tuple[Run | Metadata | None, Callable[[Learner], None]]:
    """The header of the file to start from, and what gives a new learner that file's weights."""
    if not options.resume:
        refuse_to_overwrite(policy)
    source = policy if options.resume else options.start_from
    if not source:
        return None, lambda _: None
    if options.resume or checkpoint_path(source).exists():
        previous, state = load_checkpoint(checkpoint_path(source))
        return previous, lambda learner: learner.restore(state)
    warm = read_warm_start(source, character, options.kind)

    def start(learner: Learner) -> None:
        warm.load_into(learner.actor)
        learner.calibrate(learner.roll_out(_CALIBRATION_TICKS))  # for the critic, which is new

    return warm.metadata, start


def _describe_source(
    source: Run | Metadata, run: Run, character: Character, console: Console
) -> None:
    if changes := material_changes(trained_on(source.contract, source.provenance) or {}, character):
        console.print(f"Since this policy was trained, {', '.join(changes)}. It now learns these.")
    default = weights_for(run.contract.kind, "default")
    unusual = [f"{name} {value:g}" for name, value in run.weights.items() if value != default[name]]
    weights = f"the default weights but for {', '.join(unusual)}" if unusual else "default weights"
    console.print(
        f"Training {run.robots} robots on the {run.curriculum} curriculum, with {weights}"
    )


def _final_criteria(run: Run) -> Criteria:
    """A policy that has yet to pass a stricter test, as of `train all`, is still held to that."""
    verdict = run.provenance.verdict
    owed = verdict.bars if verdict and verdict.status != "passed" else ()
    return Criteria(run.contract.kind, tuple(dict.fromkeys((*UPRIGHT, *owed))))


def _walking_policy(options: Train, character: Character, console: Console) -> Path | None:
    for folder in (options.folder, None):
        if (path := policy_path(character, "walk", folder)).exists():
            Policy(path, character, "walk")  # a misfit is named here, rather than in a worker
            return path
    console.print(
        "There is no walking policy yet, so standing will not learn to take over from one."
    )
    return None


def _summary(steps: int, figures: dict[str, float]) -> str:
    return (
        f"{steps / 1e6:.1f} M steps, error {figures['tracking/error_deg']:.2f}°,"
        f" contact {figures['tracking/contact_match']:.2f},"
        f" {figures['tracking/falls_per_minute']:.1f} falls/min"
        f" at pushes of {figures['curriculum/max_push']:.2f}"
    )


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C, SIGTERM and a closed terminal end the run between updates, never inside one."""
    stop = threading.Event()
    ask = stop_handler(stop)
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in signals}
    for number, handler in handlers.items():
        if number != signal.SIGHUP or handler != signal.SIG_IGN:  # nohup means carry on
            signal.signal(number, ask)
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
