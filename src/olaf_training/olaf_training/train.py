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
from olaf_core.files import BACKUPS, replace_file, write_atomic
from olaf_core.stopping import stop_handler
from olaf_policy.contract import Metadata, contract_for
from olaf_policy.dynamics import material_changes
from olaf_policy.fitness import trained_on
from olaf_policy.policy import Policy, find_policy, open_network, policy_path
from olaf_policy.reference import Motions
from olaf_policy.skills import skills_of
from olaf_sim.variation import Variation
from olaf_training.acceptance import AcceptanceTest
from olaf_training.checkpoint import checkpoint_path, encode_checkpoint, load_checkpoint
from olaf_training.curriculum import Curriculum
from olaf_training.curves import Curves
from olaf_training.export import export
from olaf_training.learner import Learner
from olaf_training.options import Shared, Train
from olaf_training.plan import Run, plan
from olaf_training.pretraining import pretrain, worthwhile
from olaf_training.ranks import Ranks
from olaf_training.scale import Scale
from olaf_training.tasks import task_named
from olaf_training.trials.trial import Series
from olaf_training.warm_start import read_warm_start
from olaf_training.workers import EnvironmentSpec, open_environments

SAVE_EVERY = 60.0  # s

_CALIBRATION_TICKS = 30


def train(
    options: Train,
    command: str,
    clock: Callable[[], float] = time.monotonic,
    partners: Path | None = None,
) -> AcceptanceTest | None:
    """Returns the acceptance test with which the run ended, or None if it was interrupted.

    A recipe's stage without `steps` is also tested whenever that is due, and a pass ends it.
    `partners` is a further folder to look in for the policies that this one takes over from.
    """
    ranks, character = Ranks(), character_of(options)
    console = Console(stderr=True, markup=False, soft_wrap=True, quiet=ranks.rank > 0)
    if options.device == "cuda" and not torch.cuda.is_available():
        raise OlafError("--device cuda: this PyTorch finds no GPU")
    kind, out = options.kind, options.folder
    policy = policy_path(character, kind, out)
    source, start_learner = _starting_point(options, character, policy)
    run = plan(options, character, command, source)
    if source:
        _describe_source(source, run, character, console)
    motions, before, stage = Motions(character), run.provenance, run.stage
    variation = Variation() if stage.tested_on == "sim" else None
    series = Series(motions, out, before.seed, threads=cores(options), variation=variation)
    test = AcceptanceTest(stage, series, _owed(run), clock)
    test.steps, early = run.stage_start, bool(options.stage and not stage.steps)
    curves = Curves(out / "curves" / kind, before.steps + 1) if ranks.writes else None

    torch.set_num_threads(cores(options) if options.device == "cpu" else 1)
    # A resumed run must not replay its first draws, nor one rank those of another.
    seed = before.seed + before.steps * 1_000_000 + (ranks.rank << 90)
    curriculum = Curriculum(stage, before.steps - run.stage_start, run.weights, run.push)
    count = max(stage.robots // ranks.count, 8)
    spec = EnvironmentSpec(
        character.folder,
        character.file,
        kind,
        curriculum.settings,
        curriculum.weights,
        count,
        seed,
        cores(options),
        _partner_policies(kind, character, (out, partners or out), console),
        stage.focus,
    )
    title = stage.name if options.stage else kind
    columns = (
        TextColumn(title),
        BarColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}"),
    )
    began = saved = clock()
    with (
        open_environments(spec, motions) as robots,
        _stop_requests() as stop,
        Progress(*columns, console=console) as bar,
    ):
        soap, noise = stage.optimiser == "soap", Scale(character).noise
        learner = Learner(robots, seed % 2**63, soap, options.device, noise)
        start_learner(learner)
        files = _Files(policy, learner, console)
        task = bar.add_task("", total=1)
        start, steps, done = run.judged(test.untested), 0, False
        if ranks.all_agree(not before.steps and worthwhile(run.budget, count)):
            steps = pretrain(learner, motions, kind, count)  # only the first rank's is kept
        learner.share()
        while not done:
            robots.settings, robots.weights = curriculum.settings, curriculum.weights
            figures = learner.iterate(run.progress)
            learner.share()  # SOAP's axes hang on rounding, which differs between processors
            own = {"seconds": clock() - began, "stop": float(stop.is_set())}
            figures = ranks.mean(figures | own)
            now, stopped = began + figures.pop("seconds"), figures.pop("stop") > 0
            curriculum.observe(figures, learner.steps_per_iteration)
            figures["curriculum/max_push"] = push = curriculum.push
            for target in stage.targets.values():
                figures[f"curriculum/{target.weight}"] = curriculum.weights[target.weight]
            steps += learner.steps_per_iteration
            run = start.after((now - began) / 60, steps, curriculum.weights, push)
            made = run.provenance
            if curves:
                curves.add(figures, made.steps)
            summary = _summary(made.steps, figures)
            bar.update(task, completed=run.progress, description=summary)
            done = not ranks.all_agree(run.progress < 1) or stopped
            due = done or (early and test.due(made.steps, push))
            if not ranks.all_agree(not due and now - saved < SAVE_EVERY):
                saved = now
                files.save(run, robots.actor[0])
                if not console.is_terminal:
                    console.print(f"{title}, {made.minutes:.1f} min: {summary}")
            if due and options.tested and not stopped:
                files.save(run.judged(test.run(made.steps)), robots.actor[0])
                console.print(f"Acceptance test: {kind} {test.summary()}")
                # The test took time too, and one more update would only lead to one more test.
                later = start.after((clock() - began) / 60, steps, curriculum.weights, push)
                done |= test.passed or not ranks.all_agree(later.progress < 1)
                done |= (stopped := not ranks.all_agree(not stop.is_set()))
    console.print(*curriculum.unmet_targets(), f"Saved {policy}", sep="\n")
    if stopped:
        console.print("Interrupted; add --resume to carry on.")
    return None if stopped else test


class _Files:
    """A run's checkpoint and policy. Those that an earlier run left are kept as backups."""

    def __init__(self, policy: Path, learner: Learner, console: Console) -> None:
        self._policy, self._learner, self._console = policy, learner, console
        self._written: set[Path] = set()

    def save(self, run: Run, sample: Array) -> None:
        learner, ranks = self._learner, Ranks()
        ranks.all_agree(True)  # no rank may still be reading the old files
        if ranks.writes:
            self._write(checkpoint_path(self._policy), encode_checkpoint(run, learner.state()))
            network = export(learner.actor, run.contract, run.provenance, run.training, sample)
            self._write(self._policy, network)
        ranks.all_agree(True)

    def _write(self, path: Path, data: bytes) -> None:
        if path in self._written:
            write_atomic(path, data)
        elif backup := replace_file(path, data, "give another --out"):
            self._console.print(f"The earlier {path.name} is kept as {backup}")
        self._written.add(path)


def character_of(options: Shared) -> Character:
    character = load_character(options.character)
    return character.with_gait(options.gait) if options.gait else character


def cores(options: Shared) -> int:
    return options.threads or max(len(os.sched_getaffinity(0)) // Ranks().on_this_machine, 1)


def refuse_to_overwrite(policy: Path) -> None:
    if (checkpoint := checkpoint_path(policy)).exists():
        raise OlafError(f"{checkpoint} exists; add --resume to carry on, or choose another --out")
    if policy.exists():
        raise OlafError(f"{policy} exists; choose another --out")


def refuse_unlike_saves(folder: Path) -> None:
    """Each machine resumes from its own files, and a crash can leave one of them a save behind."""
    if (ranks := Ranks()).count == 1:
        return
    saves = {}
    for policy in [*folder.glob("*.onnx"), *folder.glob("*/*.onnx")]:
        if policy.parent.name != BACKUPS and (checkpoint := checkpoint_path(policy)).exists():
            headers = open_network(policy)[1], load_checkpoint(checkpoint)[0]
            saves[str(policy.relative_to(folder))] = [
                each.provenance.model_dump_json(include={"steps", "verdict"}) for each in headers
            ]
    if not ranks.all_agree(ranks.from_first(saves) == saves):
        raise OlafError(
            f"{folder}: the machines have different saves; copy this folder from the one with "
            "--node-rank 0 to the others, and --resume again"
        )


def _starting_point(
    options: Train, character: Character, policy: Path
) -> tuple[Run | Metadata | None, Callable[[Learner], None]]:
    """The header of the file to start from, and what gives a new learner that file's weights."""
    if not (options.resume or options.stage):  # a recipe has looked already
        refuse_to_overwrite(policy)
    source = policy if options.resume else options.start_from
    if options.focus and not source and (own := policy_path(character, options.kind)).exists():
        source = own
    if not source:
        return None, lambda _: None
    blocks = contract_for(character, options.kind).observation
    if options.resume or checkpoint_path(source).exists():
        previous, state = load_checkpoint(checkpoint_path(source))
        if options.resume or previous.contract.observation == blocks:
            return previous, lambda learner: learner.restore(state)
    warm = read_warm_start(source, character)

    def start(learner: Learner) -> None:
        warm.load_into(learner.actor, blocks)
        learner.calibrate(learner.roll_out(_CALIBRATION_TICKS))  # for the critic, which is new

    return warm.metadata, start


def _describe_source(
    source: Run | Metadata, run: Run, character: Character, console: Console
) -> None:
    if changes := material_changes(trained_on(source.contract, source.provenance) or {}, character):
        console.print(f"Since this policy was trained, {', '.join(changes)}. It now learns these.")
    default = task_named(run.contract.kind).weights
    unusual = [f"{k} {value:g}" for k, value in run.weights.items() if value != default.get(k, 0)]
    weights = f"the default weights but for {', '.join(unusual)}" if unusual else "default weights"
    aim = " for quiet steps" if run.quiet else ""
    console.print(f"Training {run.stage.robots} robots{aim}, with {weights}")


def _owed(run: Run) -> tuple[str, ...]:
    """A policy that has yet to pass a stricter test, as of `train all`, is still held to that."""
    verdict = run.provenance.verdict
    return verdict.bars if verdict and verdict.status != "passed" else ()


def _partner_policies(
    kind: str, character: Character, folders: tuple[Path, Path], console: Console
) -> dict[str, Path]:
    """Each from the first of `folders` that has it, or the character's. None if one is missing."""
    found = {}
    for skill in filter(skills_of(character).__contains__, task_named(kind).partners):
        path = policy_path(character, skill, folders[0])
        path = path if path.exists() else find_policy(character, skill, folders[1])
        if not path.exists():
            console.print(f"There is no {skill} policy yet, so {kind} cannot learn to take over.")
            return {}
        Policy(path, character, skill)  # a misfit is named here, rather than in a worker
        found[skill] = path
    return found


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
