"""From falls to a tested `rise.yaml`."""

import json
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from olaf_core.character import Character, load_character
from olaf_core.documents import write_document
from olaf_core.errors import OlafError
from olaf_core.files import kept_in, refuse_installed
from olaf_policy.contract import Provenance, Verdict
from olaf_policy.paths import policy_path
from olaf_policy.policy import load_policies
from olaf_policy.power.rise_file import (
    RISE_FILE,
    Motion,
    RiseFile,
    digest,
    load_rise,
    rise_contract,
)
from olaf_policy.reference import Motions
from olaf_training.options import TrainRise
from olaf_training.rise.rollouts import gather, lying_poses
from olaf_training.rise.search import Search
from olaf_training.rise.what_if import strengthened
from olaf_training.trials.rising import BARS, knock_over, measure_rising, rising_trial
from olaf_training.trials.trial import Series

FALLS = 128  # that the search starts from

_DEFAULT_MINUTES = 10.0
_TEST_STEPS = 500_000  # of the search, that take as long as the acceptance test
_FALLS_STREAM, _TEST_STREAM = 901, 902  # each has robots of its own, as has `olaf eval rise`
_REMEDIES = {
    "failed": "Try more time, or another --seed.",
    "untested": "Train his policies, and then run this again with --retest.",
}
_HEADING = "Motions for getting up from the floor, made by `olaf train rise`."


def train_rise(options: TrainRise, command: str) -> int:
    """Returns 0 only if the motions pass their acceptance test."""
    began, character = time.monotonic(), load_character(options.character)
    if options.what_if:
        changes = options.joints, options.more_range, options.torque_factor
        character = strengthened(character, *changes)
    else:
        refuse_installed(options.folder, "give another --out")

    def tell(text: str) -> None:
        print(text, file=sys.stderr if options.json else sys.stdout, flush=True)

    series, result = _series(character, options, tell), dict[str, Any](file=None, passed=False)
    if options.retest:
        stored = load_rise(character, options.folder)
        motions, made = list(stored.motions), stored.provenance
    else:
        search = _search(character, options, series(_FALLS_STREAM), began, tell)
        result |= {"steps": search.steps, "ways": search.summary()}
        motions, minutes = search.motions(), round((time.monotonic() - began) / 60, 1)
        made = Provenance(
            commands=(command,), seed=options.seed, minutes=minutes, steps=search.steps
        )
    if motions:
        test = rising_trial(series(_TEST_STREAM))
        test.controller.rise.learn(motions)
        result["test"] = measure_rising(test)
        verdict = _verdict(result["test"])
        result["passed"] = verdict.status == "passed"
        tell(f"He {verdict.summary}, so the verdict is: {verdict.status}.")
        if not options.what_if:
            result["file"] = str(path := options.folder / RISE_FILE)
            made = made.model_copy(update={"verdict": verdict})
            tell(f"Wrote {path}{kept_in(_store(path, character, motions, made))}.")
            if not result["passed"]:
                tell(f"A real robot will not play them. {_REMEDIES[verdict.status]}")
    if options.json:
        print(json.dumps(result))
    return 0 if result["passed"] else 1


def _search(
    character: Character,
    options: TrainRise,
    series: Series,
    began: float,
    tell: Callable[[str], None],
) -> Search:
    falls = rising_trial(series, FALLS)
    knock_over(falls)
    gather(character, falls.robot)
    ups = falls.robot.torso().rotation[:, 2]
    search = Search(character, lying_poses(falls.robot), ups, options.seed, series.threads)
    ways = ", ".join(f"{way.share:.0%} on his {way.name}" for way in search.ways)
    tell(f"After {FALLS} falls he lies {ways or 'in no way that needs a motion'}.")
    search.run(_budget(options, search, began), tell)
    if not search.motions():
        least = min((way.least_tilt for way in search.ways), default=math.nan)
        tell(
            f"Found no motion that gets {character.name} up, so nothing is stored. The least tilt "
            f"of his torso was {math.degrees(least):.0f}°. Try more time, or see what he lacks "
            "with --more-range and --torque-factor."
        )
    return search


def _series(
    character: Character, options: TrainRise, tell: Callable[[str], None]
) -> Callable[[int], Series]:
    """Trials under the policies in --out, or else under his own, if he has any that fit."""
    folder = options.folder if policy_path(character, "stand", options.folder).exists() else None
    kinds: tuple[str, ...] | None = None
    try:
        load_policies(character, folder)
    except OlafError:
        folder, kinds = None, ()
        tell("No policies fit him, so the test will end at the moment when one would take over.")
    motions, threads = Motions(character), options.threads or len(os.sched_getaffinity(0))
    return lambda stream: Series(
        motions, folder, options.seed, kinds=kinds, threads=threads, stream=stream
    )


def _budget(options: TrainRise, search: Search, began: float) -> Callable[[], bool]:
    """Whether the search must end. Of --minutes, up to half is kept for the test."""
    seconds, searching = 60 * (options.minutes or _DEFAULT_MINUTES), time.monotonic()

    def spent() -> bool:
        if options.steps:
            return search.steps >= options.steps
        now = time.monotonic()
        test = (now - searching) * _TEST_STEPS / search.steps if search.motions() else 0.0
        return now - began + min(test, seconds / 2) >= seconds

    return spent


def _verdict(figures: dict[str, Any]) -> Verdict:
    passed = all(bar.met_by(figures[name]) for name, bar in BARS.items())
    count, bar = figures["landings"], BARS["got_up"].bound
    summary = f"gets up from {round(figures['got_up'] * count)} of {count} falls (bar {bar:.0%})"
    if passed and not figures["balanced_by_controller"]:
        summary += ", but no policy took over"
        return Verdict(status="untested", bars=tuple(BARS), summary=summary)
    return Verdict(status="passed" if passed else "failed", bars=tuple(BARS), summary=summary)


def _store(
    path: Path, character: Character, motions: list[Motion], provenance: Provenance
) -> Path | None:
    file = RiseFile(
        format=1,
        motions=tuple(motions),
        provenance=provenance,
        contract=rise_contract(character),
        tested=digest(motions),
    )
    return write_document(path, file, _HEADING)
