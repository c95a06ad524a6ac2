"""That the benchmark measures what it says. How fast this computer is, is no test's business."""

import json
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from olaf_cli.main import main
from olaf_eval.bench import loop
from olaf_eval.bench.timings import NEEDED, STATES, TARGETS, Timings

MS = 1_000_000


def test_a_late_or_absent_answer_is_a_missed_tick_and_counts_in_the_percentiles():
    timings = Timings()
    for tick in range(1, 101):
        timings.add(STATES, tick, 20 * MS * tick, 0)
        for topic in NEEDED:
            delay = {(7, "permit"): 21, (8, TARGETS): 30}.get((tick, topic), 2)
            if (tick, topic) != (9, TARGETS):
                timings.add(topic, tick, 0, (20 * tick + delay) * MS)
    ticks = timings.ticks(0, 100)
    assert (timings.missed(ticks), timings.missed(timings.ticks(9, 100))) == (3, 0)
    assert [timings.percentile(TARGETS, ticks, share) for share in (50, 99, 100)] == [2, 30, None]


@pytest.mark.parametrize("option", ["--seconds 0", "--seconds nan", "--flood -1", "--soak 1e9"])
def test_a_bad_length_is_refused_by_name(option, capsys):
    assert main(["bench", "loop", *option.split()]) == 2
    assert f"{option[2:].split()[0]} must be from" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "cause"), [("--autonomous hapy", "mean 'happy'"), ("--visitors -1", "from 0 to 100")]
)
def test_a_bad_mood_or_crowd_is_refused_before_anything_starts(option, cause, capsys):
    assert main(["bench", "loop", *option.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_soak_tells_a_leak_from_memory_that_settles(monkeypatch, capsys):
    class Leaking:
        stamp, statuses = 0, ()

        def walk_about(self, seconds):
            self.stamp += round((seconds + 0.4) * 1e9)  # it always overruns

        def usage(self):
            minutes = self.stamp // (60_000 * MS)
            sizes = {"leaks": 50 + minutes, "settles": 50 + min(minutes, 3)}
            return {name: SimpleNamespace(anonymous=size) for name, size in sizes.items()}

    session = Leaking()
    monkeypatch.setattr(loop, "simulation", lambda *_, **__: nullcontext((session, 0)))
    soak = loop._soak(None, 3600)
    assert soak["memory_growth_mb"] == {"leaks": 60, "settles": 2}
    assert soak["total_growth_mb"] == list(range(7, 63, 5))
    assert "3600 s: +62.00 MB in all, +60.00 MB in leaks" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("more", [[], ["--autonomous", "sad"]])
def test_a_short_run_reports_on_every_process(more):
    command = [sys.executable, "-m", "olaf_cli", "bench", "loop", "--json", *more]
    figures = json.loads(subprocess.check_output([*command, "--seconds", "1", "--flood", "0.3"]))
    processes = figures["processes"]
    assert {"lifecycle_manager", "policy", "thermal_monitor", "simulator"} < processes.keys()
    assert ("autonomy" in processes) == bool(figures["autonomy"]) == bool(more)
    assert all(0 < each["pss_mb"] < each["rss_mb"] for each in processes.values())
    cores = sum(each["cores"] for name, each in processes.items() if name != "simulator")
    assert 0 < figures["robot_cores"] == pytest.approx(cores, abs=0.01)
    assert figures["ticks"] >= 50 and figures["startup_s"] > 0
    ratio = figures["latency_ms"] / figures["relay_alone_ms"]
    assert 0 < figures["latency_ratio"] == pytest.approx(ratio, abs=0.001)
    assert not figures["fell"] and not figures["flood"]["fell"]
    assert "Ratio of medians" in loop.describe(figures)
