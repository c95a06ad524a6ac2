"""An import's notes and a check's report, for a terminal."""

import textwrap

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from olaf_import.notes import Notes, listed
from olaf_motion.feasibility import Feasibility

_HEADINGS = {
    "found": "Read from the model",
    "guessed": "Guessed",
    "changed": "Changed",
    "unknown": "Cannot know; a real robot is not armed while `placeholders` lists these",
}


def print_notes(notes: Notes) -> None:
    for key, heading in _HEADINGS.items():
        if lines := getattr(notes, key):
            _print_list(heading, lines)


def _print_list(heading: str, lines: list[str]) -> None:
    print(f"{heading}:")
    for line in lines:
        print(textwrap.fill(line, 100, initial_indent="  - ", subsequent_indent="    "))


def print_report(report: Feasibility, guesses: list[str]) -> None:
    table = Table(title="Needed / available, in the hardest walk", box=box.SIMPLE_HEAD, padding=0)
    table.add_column("Joint", overflow="fold")
    for heading in ("Angle, rad", "Range", "Speed, rad/s", "Torque, N·m"):
        table.add_column(heading, justify="right", no_wrap=True)
    for use in report.walking.joints:
        cells = [
            ("range", "{:.2f}…{:.2f}".format(*use.angles)),
            ("", "{:.2f}…{:.2f}".format(*use.range)),
            ("speed", f"{use.speed:.1f}/{use.speed_limit:.1f}"),
            ("torque", f"{use.torque:.1f}/{use.torque_available:.1f}"),
        ]
        marked = (
            Text(f" !{text}", "red") if kind in use.exceeded else Text(f" {text}")
            for kind, text in cells
        )
        table.add_row(Text(use.name), *marked)
    Console().print(table)
    for problem in report.problems:
        print(problem)
    print_verdict(report)
    if guesses:
        _print_list("That rests on values that are guessed or in doubt", guesses)


def print_verdict(report: Feasibility) -> None:
    tried = f"{report.walking.commands} velocities and {report.standing.commands} poses"
    if report.passed:
        print(f"Within range, speed and torque at {tried}.")
    elif report.trainable and (weak := _far_too_weak(report)):
        print(
            f"Within range at {tried}, but training is unlikely to make it walk.\n"
            f"Far too weak: {listed(weak)}.\n"
            "Check `peak_torque`, `max_torque` and the links' masses, or import with --servo."
        )
    elif report.trainable:
        print(
            f"Within range at {tried}, but the motors are too slow or weak for some.\n"
            "It can be trained, and will lag its gait there. To avoid that, narrow `commands` in\n"
            "character.yaml, or lower the swing in the gait."
        )
    else:
        print(
            "The legs cannot reach all that may be commanded, so mend this before training:\n"
            "narrow `commands` or change `stance` in character.yaml, or shorten the gait's cycle."
        )


def _far_too_weak(report: Feasibility) -> list[str]:
    """Joints that need over twice what they have at rest, and that as the RMS of a cycle."""
    return [
        walking.name
        for walking, standing in zip(report.walking.joints, report.standing.joints, strict=True)
        if walking.rms_torque > 2 * standing.torque_available
    ]
