"""One training run: its clock, progress bar, curves and checkpoints."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from torch.utils.tensorboard import SummaryWriter

from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_policy.policy import Policy, policy_path
from olaf_policy.reference import Motions
from olaf_training.checkpoint import checkpoint_path, load_checkpoint, save_checkpoint
from olaf_training.curriculum import lesson
from olaf_training.environment import Environment
from olaf_training.export import export
from olaf_training.learner import Learner
from olaf_training.options import Train
from olaf_training.plan import plan
from olaf_training.warm_start import read_warm_start

SAVE_EVERY = 60.0  # s


def train(options: Train, command: str, clock: Callable[[], float] = time.monotonic) -> bool:
    """Returns whether the run reached its end, rather than being interrupted."""
    console, kind = Console(stderr=True), options.kind
    character = load_character(options.character)
    character = character.with_gait(options.gait) if options.gait else character
    policy = policy_path(character, kind, options.out)
    checkpoint = checkpoint_path(policy)
    for taken in (checkpoint, policy):
        if taken.exists() and not options.resume:
            raise OlafError(f"{taken} exists; add --resume to carry on, or choose another --out")
    source = policy if options.resume else options.start_from
    previous, state, warm = None, None, None
    if source and (options.resume or checkpoint_path(source).exists()):
        previous, state = load_checkpoint(checkpoint_path(source))
    elif source:
        warm = read_warm_start(source, character, kind)
    run = plan(options, character, command, previous, warm.metadata.provenance if warm else None)
    before = run.provenance
    try:
        curves = SummaryWriter(str(options.out / "curves" / kind), purge_step=before.steps + 1)
    except OSError as error:
        raise OlafError(f"{options.out}: cannot write there: {error.strerror}") from None

    threads = options.threads or len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    seed = before.seed + before.steps * 1_000_000  # a resumed run must not replay its first draws
    environment = Environment(
        Motions(character),
        kind,
        run.weights,
        count=options.robots,
        seed=seed,
        threads=threads,
        walk=_walking_policy(options, character, console) if kind == "stand" else None,
    )
    learner = Learner(environment, seed % 2**63)
    if state is not None:
        learner.restore(state)
    elif warm:
        warm.load_into(learner.actor)

    columns = TextColumn(kind), BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    with _stop_requests() as stop, curves, Progress(*columns, console=console) as bar:
        task = bar.add_task("", total=1)
        began = saved = clock()
        start, steps, done = run, 0, False
        while not done:
            environment.lesson = lesson(kind, run.provenance.steps)
            figures = learner.iterate(run.progress)
            now, steps = clock(), steps + learner.steps_per_iteration
            run = start.after((now - began) / 60, steps)
            made = run.provenance
            for name, value in figures.items():
                curves.add_scalar(name, value, made.steps)
            summary = _summary(made.steps, figures)
            bar.update(task, completed=run.progress, description=summary)
            done = run.progress >= 1 or stop.is_set()
            if done or now - saved >= SAVE_EVERY:
                saved = now
                save_checkpoint(checkpoint, run, learner.state())
                export(learner.actor, run.contract, made, environment.actor[0], policy)
                if not console.is_terminal:
                    console.print(f"{made.minutes:.1f} min: {summary}", soft_wrap=True)
    console.print(f"Saved {policy}", markup=False, soft_wrap=True)
    if stop.is_set():
        console.print("Interrupted; add --resume to carry on.")
    return not stop.is_set()


def _walking_policy(options: Train, character: Character, console: Console) -> Policy | None:
    for folder in (options.out, None):
        if (path := policy_path(character, "walk", folder)).exists():
            return Policy(path, character, "walk")
    console.print(
        "There is no walking policy yet, so standing will not learn to take over from one."
    )
    return None


def _summary(steps: int, figures: dict[str, float]) -> str:
    return (
        f"{steps / 1e6:.1f} M steps, error {figures['tracking/error_deg']:.2f}°,"
        f" contact {figures['tracking/contact_match']:.2f},"
        f" {figures['tracking/falls_per_minute']:.1f} falls/min"
    )


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C, SIGTERM and a closed terminal end the run between updates, never inside one."""
    stop = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in signals}
    for number, handler in handlers.items():
        if number != signal.SIGHUP or handler != signal.SIG_IGN:  # nohup means carry on
            signal.signal(number, lambda *_: stop.set())
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
