"""`olaf eval report`: one self-contained page of figures."""

import base64
import html
import io
import sys
from pathlib import Path

from matplotlib.figure import Figure

from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_core.files import write_atomic
from olaf_eval.suites.ablations import ablation
from olaf_eval.suites.figures import foot_figure, roll_figure, thermal_figure
from olaf_eval.suites.quiet import TIMESTEP
from olaf_eval.suites.thermal import HEAD_DOWN, START, look_down
from olaf_motion.kinematics import Kinematics
from olaf_policy.policy import load_policies
from olaf_policy.reference import Motions
from olaf_training.trials.steps import record_strides, stride_speed
from olaf_training.trials.trial import Series

_STYLE = (
    "body{font:16px/1.5 sans-serif;max-width:62em;margin:2em auto;padding:0 1em}img{width:100%}"
    "td,th{text-align:left;vertical-align:top;padding:.2em 1em .2em 0}code{font-size:13px}"
)


def write_report(
    character: Character, policies: Path | None, seed: int, path: Path, seconds: int = 120
) -> None:
    if path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir():
        raise OlafError(f"{path}: the report must be an .html file in a folder that exists")
    folders = [
        ablation(character, policies, name) for name in ("no_thermal", "no_impact", "flat_feet")
    ]
    motions, flat_motions = Motions(character), Motions(character.with_gait("flat_feet"))

    def series(folder: Path | None) -> Series:
        return Series(flat_motions if folder == folders[2] else motions, folder, seed)

    made = _provenance([series(folder) for folder in (policies, *folders)])
    print("Looking down...", file=sys.stderr)
    heat = {
        "with the thermal reward": look_down(series(policies), seconds),
        "without it": look_down(series(folders[0]), seconds),
        "without it, but with the governor": look_down(series(folders[0]), seconds, governed=True),
    }
    print("Walking...", file=sys.stderr)
    walk = min(seconds, 8)
    shipped, loud, flat = (
        record_strides(series(f), 4, walk, TIMESTEP) for f in (policies, *folders[1:])
    )
    falls = sum(run.falls for run in heat.values()) + shipped.falls + loud.falls + flat.falls
    limit = min(thermal.hold_below for thermal in character.neck.thermal)
    sections = [
        _section(
            "Heat",
            f"The head is asked to look {HEAD_DOWN} rad down, from {START:g} °C, standing and"
            f" walking at {stride_speed(character):g} m/s. Lines are means of two robots."
            " No drive cuts off.",
            thermal_figure(heat, limit),
        ),
        _section(
            "Foot height and speed",
            f"The left foot at {stride_speed(character):g} m/s, as the mean over four robots"
            f" and {walk} s.",
            foot_figure({"with the impact reward": shipped, "without it": loud}, motions),
        ),
        _section(
            "Heel to toe against flat feet",
            "The left sole from the side, in the same walk. The dot is the toe.",
            roll_figure(
                {"Heel to toe": shipped, "Flat feet": flat},
                2 * Kinematics(character).corners[0, 0, 0],
            ),
        ),
    ]
    title = html.escape(f"{character.name}: heat, footsteps and gait")
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>{title}</h1>"
        f"<p>All in simulation, at seed {seed}. Falls: {falls}.</p>{''.join(sections)}"
        f"<h2>The policies</h2><table><tr><th>Policy<th>Steps<th>Made by{made}</table></html>\n"
    )
    write_atomic(path, page.encode())


def _section(title: str, text: str, figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    return f'<h2>{title}</h2><p>{text}</p><img alt="{title}" src="{source}">'


def _provenance(all_series: list[Series]) -> str:
    """A table row for each distinct policy."""
    rows: dict[tuple[str, ...], str] = {}
    for index, series in enumerate(all_series):
        suffix = f" ({series.policies.name})" if index and series.policies else ""
        for kind, policy in load_policies(series.motions.character, series.policies).items():
            made = policy.metadata.provenance
            commands = "<br>".join(html.escape(command) for command in made.commands)
            cells = f"<td>{kind}{suffix}<td>{made.steps / 1e6:.1f}&nbsp;M"
            rows.setdefault(made.commands, f"<tr>{cells}<td><code>{commands}</code>")
    return "".join(rows.values())
