"""`olaf dashboard`."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from olaf_core.errors import OlafError

_SIGNAL_CHECK = 200  # ms; Python sees a signal only while Python code runs


@dataclass(frozen=True)
class Options:
    """Show the thermal dashboard of a robot that is running."""

    namespace: str = ""
    """The robot's ROS namespace."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """Where to look for the robot."""
    character: Path | None = None
    """Not needed, since the robot that is running has its own."""


def main(argv: list[str]) -> int:
    options = tyro.cli(Options, args=argv, prog="olaf dashboard")
    # Without one of these, Qt aborts the process.
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise OlafError("the dashboard needs a display, and DISPLAY is not set")
    try:
        from olaf_rqt.qt import QtCore, QtWidgets
    except ImportError as error:
        raise OlafError(
            f"the dashboard needs Qt ({error}): run it as tools/olaf dashboard, or pip install "
            '".[dashboard]"; docs/thermal.md lists the system libraries'
        ) from None
    from olaf_rqt.dashboard import Dashboard
    from olaf_rqt.node import own_node

    application = QtWidgets.QApplication(["olaf"])
    with own_node("/" + options.namespace.lstrip("/"), options.discovery) as (link, stop):
        window = Dashboard(link)
        window.resize(1150, 680)
        window.show()
        timer = QtCore.QTimer()
        timer.timeout.connect(lambda: application.quit() if stop.is_set() else None)
        timer.start(_SIGNAL_CHECK)
        return application.exec_()
