"""The dashboard, offscreen, against `olaf sim`."""

import signal
import subprocess
import sys

import pytest
from PyQt5.QtTest import QTest

from olaf_core.character import load_character
from olaf_description import OLAF
from olaf_rqt.board import Level
from olaf_rqt.qt import QtCore

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("cached_gait")]


@pytest.mark.slow
def test_the_dashboard_watches_stops_and_outlives_a_simulated_robot(make_probe, open_dashboard):
    probe = make_probe("/watched")
    window = open_dashboard(probe)
    command = [sys.executable, "-m", "olaf_cli", "sim", "--headless", "--namespace", "watched"]
    simulator = subprocess.Popen(command)

    def until(condition):
        def check():
            window.refresh()
            return condition()

        probe.until(check)

    def states():
        return [window.table.item(row, 4).text() for row in range(window.table.rowCount())]

    try:
        names = load_character(OLAF).joints.names
        until(lambda: simulator.poll() is not None or states() == ["ok"] * len(names))
        assert tuple(window.board.actuators) == names
        assert all(30 < a.heat.temperature < 70 for a in window.board.actuators.values())
        until(lambda: window.mode.text() == "Robot: standing")
        until(lambda: window.governor.text() == "Governor: idle")

        QTest.mouseClick(window.stop, QtCore.Qt.LeftButton)
        until(lambda: window.notice.text() != "Emergency stop sent")
        assert window.notice.text() == "Emergency stop confirmed"
        until(lambda: window.board.mode == "fault")
        assert "emergency stop" in window.mode.text()
        QTest.mouseClick(window.buttons["reset"], QtCore.Qt.LeftButton)
        until(lambda: window.mode.text() == "Robot: off – cleared: emergency stop")
    finally:
        simulator.send_signal(signal.SIGINT)
        simulator.wait()
    until(lambda: window.mode.level == Level.STALE)
    until(lambda: all(state.startswith("stale") for state in states()))
