"""One training run: its clock, progress bar, curves and checkpoints."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from torch.utils.tensorboard import SummaryWriter

from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError, unknown_name
from olaf_policy.contract import Provenance, contract_for, mismatch
from olaf_policy.policy import Policy, policy_path
from olaf_policy.reference import Motions
from olaf_training.checkpoint import Run, load_checkpoint, save_checkpoint
from olaf_training.environment import Environment
from olaf_training.export import export
from olaf_training.learner import Learner
from olaf_training.options import Train
from olaf_training.rewards import TERMS, weights_for

DEFAULT_MINUTES = 30.0
SAVE_EVERY = 60.0  # s

_HARDEST_PUSH = {"walk": 0.7, "stand": 0.45}  # m/s
_PUSH_RAMP = (0.5e6, 5e6)  # steps; he first has to learn to step at all


def train(options: Train, command: str, clock: Callable[[], float] = time.monotonic) -> bool:
    """Returns whether the run reached its end, rather than being interrupted."""
    console, kind = Console(stderr=True), options.kind
    character = load_character(options.character)
    checkpoint = options.out / f"{kind}.checkpoint.npz"
    policy = policy_path(character, kind, options.out)
    for taken in (checkpoint, policy):
        if taken.exists() and not options.resume:
            raise OlafError(f"{taken} exists; add --resume to carry on, or choose another --out")
    previous, state = load_checkpoint(checkpoint) if options.resume else (None, None)
    run = _plan(options, character, command, previous)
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

    columns = TextColumn(kind), BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    with _stop_requests() as stop, curves, Progress(*columns, console=console) as bar:
        task = bar.add_task("", total=run.target_minutes, completed=before.minutes)
        began = saved = clock()
        minutes, steps, done = before.minutes, before.steps, False
        while not done:
            ramp = (steps - _PUSH_RAMP[0]) / (_PUSH_RAMP[1] - _PUSH_RAMP[0])
            environment.hardest_push = _HARDEST_PUSH[kind] * min(max(ramp, 0.15), 1)
            figures = learner.iterate(minutes / run.target_minutes)
            now = clock()
            minutes, steps = (
                before.minutes + (now - began) / 60,
                steps + learner.steps_per_iteration,
            )
            for name, value in figures.items():
                curves.add_scalar(name, value, steps)
            summary = _summary(steps, figures)
            bar.update(task, completed=minutes, description=summary)
            done = minutes >= run.target_minutes or stop.is_set()
            if done or now - saved >= SAVE_EVERY:
                saved = now
                made = before.model_copy(update={"minutes": round(minutes, 2), "steps": steps})
                save_checkpoint(
                    checkpoint, run.model_copy(update={"provenance": made}), learner.state()
                )
                export(learner.actor, run.contract, made, environment.actor[0], policy)
                if not console.is_terminal:
                    console.print(f"{minutes:.1f} min: {summary}", soft_wrap=True)
    console.print(f"Saved {policy}", markup=False, soft_wrap=True)
    if stop.is_set():
        console.print("Interrupted; add --resume to carry on.")
    return not stop.is_set()


def _plan(options: Train, character: Character, command: str, previous: Run | None) -> Run:
    contract = contract_for(character, options.kind)
    for name in options.weight:
        if name not in TERMS:
            raise OlafError(f"--weight: {unknown_name('reward', name, TERMS)}")
    weights = weights_for(options.kind, options.rewards or "default")
    made: dict[str, Any] = {"commands": (), "seed": 0, "minutes": 0.0, "steps": 0}
    minutes = options.minutes or DEFAULT_MINUTES
    if previous:
        if problem := mismatch(previous.contract, contract):
            raise OlafError(
                f"the checkpoint in {options.out} does not fit {character.name}: {problem}"
            )
        made = previous.provenance.model_dump()
        weights = weights if options.rewards else previous.weights
        minutes = options.minutes or previous.target_minutes - made["minutes"]
        if minutes <= 0:
            raise OlafError(
                f"the run in {options.out} is finished; add --minutes to train it longer"
            )
    made["commands"] += (command,)
    if options.seed is not None:
        made["seed"] = options.seed
    return Run(
        format=Run.FORMAT,
        contract=contract,
        provenance=Provenance(**made),
        weights=weights | options.weight,
        target_minutes=made["minutes"] + minutes,
    )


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
