"""`olaf bench gait`."""

import json
import os
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import tyro

from olaf_console.gait_editor.server import HOST, EditorServer
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

MAX_EDITS = 10_000


@dataclass(frozen=True)
class Options:
    """Time the gait editor from an edit to its preview, over HTTP. It changes no file."""

    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    edits: int = 100
    """How many edits to time, each of a random sample and at a random velocity."""
    json: bool = False
    """Print one JSON object."""


def run(options: Options) -> int:
    if not 1 <= options.edits <= MAX_EDITS:
        raise OlafError(f"edits must be from 1 to {MAX_EDITS}, found {options.edits}")
    load, character = os.getloadavg()[0], load_character(options.character)
    with (
        tempfile.TemporaryDirectory() as drafts,
        EditorServer(character, 0, Path(drafts)) as server,
        closing(HTTPConnection(HOST, server.port)) as connection,
    ):
        figures = _measure(connection, character, options.edits)
    figures |= {"cores": len(os.sched_getaffinity(0)), "load_before": round(load, 2)}
    print(json.dumps(figures) if options.json else describe(figures))
    return 0


def _measure(connection: HTTPConnection, character: Character, edits: int) -> dict[str, Any]:
    def timed(action: str, body: dict[str, Any]) -> tuple[dict[str, Any], list[float]]:
        start = np.array([time.perf_counter(), time.process_time()])
        headers = {"Content-Type": "application/json"}
        connection.request("POST", f"/{action}", json.dumps(body).encode(), headers)
        reply = json.load(connection.getresponse())
        if "error" in reply:
            raise OlafError(reply["error"])
        return reply, list(([time.perf_counter(), time.process_time()] - start) * 1e3)

    (state, _), random, times = timed("view", {}), np.random.default_rng(0), []
    for _ in range(edits):
        name, sample = state["samples"][random.integers(len(state["samples"]))]
        sample["toe_off"] = random.uniform(0, 0.3)
        sample["pelvis_roll"] = random.uniform(-0.03, 0.03, 4).tolist()
        velocity = [random.uniform(low, high) for low, high in character.commands.velocity]
        body = {key: state[key] for key in ("revision", "samples")}
        state, took = timed("edit", body | {"sample": name, "velocity": velocity})
        times.append(took)
    wall, cpu = np.transpose(times)
    return {
        "edits": edits,
        "preview_ms": _summary(wall),
        "preview_cpu_ms": _summary(cpu),
        "all_velocities_cpu_ms": round(timed("sweep", {})[1][1]),
    }


def _summary(times: np.ndarray) -> dict[str, float]:
    values = np.percentile(times, [50, 95, 100]).round(1).tolist()
    return dict(zip(("median", "p95", "worst"), values, strict=True))


def describe(figures: dict[str, Any]) -> str:
    row = "{median:8.1f}{p95:8.1f}{worst:8.1f} ms"
    return "\n".join(
        [
            f"{figures['edits']:<5} edits         Median    95 %   Worst",
            f"Edit to preview   {row.format(**figures['preview_ms'])}",
            f"Its CPU time      {row.format(**figures['preview_cpu_ms'])}",
            f"All velocities    {figures['all_velocities_cpu_ms']} ms of CPU, once the edits pause",
            "Computer          {cores} cores, with a load of {load_before} before the run".format(
                **figures
            ),
        ]
    )
