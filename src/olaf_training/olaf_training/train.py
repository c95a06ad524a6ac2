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
from torch.utils.tensorboard import SummaryWriter

from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_core.stopping import stop_handler
from olaf_policy.policy import Policy, policy_path
from olaf_policy.reference import Motions
from olaf_training.checkpoint import checkpoint_path, load_checkpoint, save_checkpoint
from olaf_training.curriculum import Lesson, Teacher, quiet_lesson
from olaf_training.exam import Exam
from olaf_training.export import export
from olaf_training.head_start import head_start, worthwhile
from olaf_training.learner import Learner
from olaf_training.options import Train
from olaf_training.plan import Run, plan
from olaf_training.warm_start import read_warm_start
from olaf_training.workers import Recipe, playground

SAVE_EVERY = 60.0  # s

_CALIBRATION_TICKS = 30
_SMALL_REWARDS = ("temperature", "uncapped_temperature", "landing", "touch_down")


def train(
    options: Train,
    command: str,
    clock: Callable[[], float] = time.monotonic,
    exam: Exam | None = None,
    stop_at_pass: bool = True,
) -> bool:
    """Returns whether the run reached its end, rather than being interrupted.

    An `exam` is sat at the end, and with `stop_at_pass` whenever it is due.
    """
    console, character = Console(stderr=True, markup=False), character_of(options)
    kind = options.single_kind
    policy = policy_path(character, kind, options.out)
    run, start_learner = _starting_point(options, character, command, policy)
    motions, before = Motions(character), run.provenance
    try:
        curves = SummaryWriter(str(options.out / "curves" / kind), purge_step=before.steps + 1)
    except OSError as error:
        raise OlafError(f"{options.out}: cannot write there: {error.strerror}") from None

    torch.set_num_threads(cores(options))
    seed = before.seed + before.steps * 1_000_000  # a resumed run must not replay its first draws
    walk = _walking_policy(options, character, console) if kind == "stand" else None
    recipe = Recipe(
        character.folder,
        character.file,
        kind,
        run.weights,
        options.robots,
        seed,
        cores(options),
        walk,
    )
    polished = any(map(run.weights.get, _SMALL_REWARDS))
    teacher = Teacher(kind, before.steps, not polished, run.hardest_push)
    columns = TextColumn(kind), BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    began = saved = clock()
    with (
        curves,
        playground(recipe, motions) as robots,
        _stop_requests() as stop,
        Progress(*columns, console=console) as bar,
    ):
        learner = Learner(robots, seed % 2**63, soap=run.quiet)
        start_learner(learner)
        task = bar.add_task("", total=1)
        start, steps, done = run, 0, False
        if not before.steps and worthwhile(run.budget, options.robots):
            steps = head_start(learner, motions, kind, options.robots)
        while not done:
            robots.lesson = _lesson(run, teacher)
            figures = learner.iterate(run.progress)
            teacher.observe(figures["tracking/falls_per_minute"], learner.steps_per_iteration)
            figures["lesson/hardest_push"] = push = robots.lesson.hardest_push
            now, steps = clock(), steps + learner.steps_per_iteration
            run = start.after((now - began) / 60, steps, push)
            made = run.provenance
            for name, value in figures.items():
                curves.add_scalar(name, value, made.steps)
            summary = _summary(made.steps, figures)
            bar.update(task, completed=run.progress, description=summary)
            done = run.progress >= 1 or stop.is_set()
            due = exam and (done or (stop_at_pass and exam.due(made.steps, push)))
            if done or due or now - saved >= SAVE_EVERY:
                saved = now
                save_checkpoint(checkpoint_path(policy), run, learner.state())
                export(learner.actor, run.contract, made, robots.actor[0], policy)
                if not console.is_terminal:
                    console.print(f"{made.minutes:.1f} min: {summary}", soft_wrap=True)
            if exam and due and not stop.is_set():
                exam.sit(made.steps)
                console.print(f"Exam: {kind} {exam.verdict()}", soft_wrap=True)
                done = done or exam.passed
    console.print(f"Saved {policy}", soft_wrap=True)
    if stop.is_set():
        console.print("Interrupted; add --resume to carry on.")
    return not stop.is_set()


def character_of(options: Train) -> Character:
    character = load_character(options.character)
    return character.with_gait(options.gait) if options.gait else character


def cores(options: Train) -> int:
    return options.threads or len(os.sched_getaffinity(0))


def refuse_to_overwrite(policy: Path) -> None:
    for taken in (checkpoint_path(policy), policy):
        if taken.exists():
            raise OlafError(f"{taken} exists; add --resume to carry on, or choose another --out")


def _lesson(run: Run, teacher: Teacher) -> Lesson:
    if not run.quiet:
        return teacher.lesson()
    return quiet_lesson(run.provenance.steps, run.progress, bool(run.weights.get("temperature")))


def _starting_point(
    options: Train, character: Character, command: str, policy: Path
) -> tuple[Run, Callable[[Learner], None]]:
    """The plan, and what gives a new learner the weights to start from."""
    if not options.resume:
        refuse_to_overwrite(policy)
    source = policy if options.resume else options.start_from
    if not source:
        return plan(options, character, command, None), lambda _: None
    if options.resume or checkpoint_path(source).exists():
        previous, state = load_checkpoint(checkpoint_path(source))
        return plan(options, character, command, previous), lambda learner: learner.restore(state)
    warm = read_warm_start(source, character, options.single_kind)
    run = plan(options, character, command, None, warm.metadata.provenance)

    def start(learner: Learner) -> None:
        warm.load_into(learner.actor)
        learner.calibrate(learner.roll_out(_CALIBRATION_TICKS))  # for the critic, which is new

    return run, start


def _walking_policy(options: Train, character: Character, console: Console) -> Path | None:
    for folder in (options.out, None):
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
        f" at pushes of {figures['lesson/hardest_push']:.2f}"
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
