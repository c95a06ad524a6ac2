"""`olaf bench view`."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import tyro

from olaf_core import TICK
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_eval.bench.child import CHILD
from olaf_eval.bench.session import Session, simulation
from olaf_eval.bench.timings import TARGETS
from olaf_eval.bench.usage import usage

SETTLE = 5.0  # s before anything is timed, in which a page loads
TIMEOUT = 180.0  # s, for a browser to come or go
RUNS = {"before": "No browser", "attached": "With a browser", "after": "No browser again"}

_CHROMIUM = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ("quic", "background-networking", "component-update", "sync")


@dataclass(frozen=True)
class Options:
    """Count the control loop's missed ticks before, while and after a browser shows the console."""

    seconds: float = 30.0
    """How long each of the three runs is, while he walks and stands."""
    own_browser: bool = False
    """Wait for you to open the page. Otherwise a headless Chromium draws it on this computer."""
    hide_picture: bool = False
    """Leave this computer only the robot's share of the work, as a browser elsewhere does."""
    character: Annotated[Path, tyro.conf.arg(metavar="DIR")] = OLAF
    """The character's folder."""
    json: bool = False
    """Print one JSON object."""

    def check(self) -> None:
        if not 1 <= self.seconds <= 3600:
            raise OlafError(f"seconds must be from 1 to 3600, found {self.seconds:g}")
        if not (self.own_browser or any(map(shutil.which, _CHROMIUM))):
            raise OlafError("found no Chromium on the PATH; install it, or give --own-browser")


def run(options: Options) -> int:
    options.check()
    figures: dict[str, Any] = {"cores": len(os.sched_getaffinity(0))}
    figures["load_before"] = round(os.getloadavg()[0], 2)
    with simulation(options.character, timed=True) as (session, _), _console(options) as console:
        url = _await_browsers(session, console, False)
        figures["before"] = _measure(session, console, options.seconds)
        with ExitStack() as stack:
            if options.own_browser:
                print(f"open {url}", file=sys.stderr)
            else:
                stack.enter_context(_chromium(url))
            _await_browsers(session, console, True)
            figures["attached"] = _measure(session, console, options.seconds)
        print("closing the page" if not options.own_browser else "close the page", file=sys.stderr)
        _await_browsers(session, console, False)
        figures["after"] = _measure(session, console, options.seconds)
    print(json.dumps(figures) if options.json else describe(figures))
    return 0


def describe(figures: dict[str, Any]) -> str:
    row = "{missed:7}{ticks:7}{latency_p99_ms!s:>12}{console_cores:15.3f}{console_rss_mb:13.0f}"
    return "\n".join(
        [
            f"{'':17} Missed  Ticks  99 %, in ms  Console, cores  Console, MB",
            *(f"{title:17}{row.format(**figures[key])}" for key, title in RUNS.items()),
            "{cores} cores, with a load of {load_before} before the run".format(**figures),
        ]
    )


def _measure(session: Session, console: subprocess.Popen[bytes], seconds: float) -> dict[str, Any]:
    session.walk_about(SETTLE)
    before, first = usage(console.pid), session.stamp
    session.walk_about(seconds)
    after, last = usage(console.pid), session.stamp
    session.walk_about(10 * TICK)  # for the last answers
    ticks = session.timings.ticks(first, last)
    return {
        "ticks": len(ticks),
        "missed": session.timings.missed(ticks),
        "latency_p99_ms": session.timings.percentile(TARGETS, ticks, 99),
        "console_cores": round((after.cpu - before.cpu) / (len(ticks) * TICK), 3),
        "console_rss_mb": round(after.resident, 1),
    }


def _await_browsers(session: Session, console: subprocess.Popen[bytes], attached: bool) -> str:
    """Returns the page's address."""
    assert console.stdout
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline and console.poll() is None:
        session.pause()
        if select.select([console.stdout], [], [], 0)[0] and (lines := console.stdout.read(2**16)):
            report = json.loads(lines.splitlines()[-1])
            if (report["browsers"] != "0") == attached:
                return str(report["url"])
    raise OlafError(f"no browser has {'come' if attached else 'left'}, or the console has ended")


@contextmanager
def _running(*command: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, bufsize=0, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


def _console(options: Options) -> Any:
    """The console's node, beside the headless robot of `simulation`."""
    settings = {"character": options.character, "port": 0, "picture": not options.hide_picture}
    parameters = [word for item in settings.items() for word in ("-p", "{}:={}".format(*item))]
    namespace = f"__ns:=/bench_{os.getpid()}"
    arguments = [str(os.getpid()), __name__, "--ros-args", "-r", namespace, *parameters]
    return _running(*CHILD, *arguments, stdout=subprocess.PIPE)


@contextmanager
def _chromium(url: str) -> Iterator[None]:
    program = next(filter(None, map(shutil.which, _CHROMIUM)))
    flags = [
        "--headless",
        "--window-size=1400,900",
        "--enable-unsafe-swiftshader",
        "--no-first-run",
    ]
    flags += [f"--disable-{name}" for name in _OFFLINE] + ["--no-sandbox"] * (os.geteuid() == 0)
    # The ROS wheels put their own libraries on this path.
    environment = {key: value for key, value in os.environ.items() if key != "LD_LIBRARY_PATH"}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        _running(
            *(program, *flags, f"--user-data-dir={profile}", url),
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ),
    ):
        yield


def main() -> None:
    """The console's process. It activates itself, and prints each second's figures."""
    from olaf_console.node import ConsoleNode
    from olaf_ros.spinning import run as spin

    class Reporting(ConsoleNode):
        def __init__(self) -> None:
            super().__init__()
            self.trigger_configure()
            self.trigger_activate()
            self.finished = not self.active

        def figures(self) -> dict[str, str]:
            print(json.dumps(figures := super().figures()), flush=True)
            return figures

    spin(Reporting)
