import math
import subprocess
import sys

import numpy as np
import pytest
from PyQt5.QtTest import QTest
from std_srvs.srv import Trigger

from olaf_core.errors import OlafError
from olaf_rqt.board import DiagnosticEntry, Level
from olaf_rqt.colours import COLOURS
from olaf_rqt.command import main
from olaf_rqt.qt import QtCore


@pytest.fixture
def clock():
    return [0.0]


@pytest.fixture
def window(open_dashboard, probe, clock):
    return open_dashboard(probe, clock=lambda: clock[0])


def heat(time, name, temperature, left=math.inf, level=Level.OK, message="ok"):
    figures = {"temperature": temperature, "time_to_limit": left}
    figures |= {"hold_below": 80, "rest_at": 85, "cut_off": 90}
    values = {key: str(value) for key, value in figures.items()}
    return DiagnosticEntry(time, f"thermal_monitor: {name}", level, message, values)


def show(window, *reports):
    for report in reports:
        window.board.take_report(report)
    window.refresh()


def row(window, number):
    return [window.table.item(number, column).text() for column in (0, 2, 3, 4)]


def filled(window, number, level):
    """The share of a row's gauge that is painted in a level's colour."""
    cell = window.table.visualItemRect(window.table.item(number, 1))
    image = window.table.viewport().grab(cell).toImage()
    line = [image.pixelColor(x, cell.height() // 2).name() for x in range(4, cell.width() - 4)]
    return line.count(COLOURS[level]) / len(line)


def test_a_row_shows_the_temperature_against_its_limits(window):
    hot = heat(0, "b", 76, 12, Level.WARN, "80 °C in 12 s")
    show(
        window,
        heat(0, "a", 55),
        hot,
        DiagnosticEntry(0, "thermal_monitor: node", Level.OK, "active"),
    )
    assert window.table.rowCount() == 2
    assert window.heat.text() == "Heat: b: 80 °C in 12 s"
    assert row(window, 0) == ["a", "55.0 / 80", "–", "ok"]
    assert row(window, 1) == ["b", "76.0 / 80", "12 s", "80 °C in 12 s"]
    assert filled(window, 0, Level.OK) == pytest.approx(0.5, abs=0.03)
    assert filled(window, 1, Level.WARN) == pytest.approx(0.8, abs=0.03)


def test_silence_greys_everything_and_leaves_a_gap_in_the_history(window, clock):
    window.board.take_status(0, "walking", "")
    show(window, heat(0, "a", 55, 40), DiagnosticEntry(0, "policy: governor", Level.OK, "idle"))
    assert (window.mode.level, window.governor.level) == (Level.OK, Level.OK)
    clock[0] = 4.0
    window.refresh()
    assert row(window, 0) == ["a", "55.0 / 80", "", "stale: the monitor is silent"]
    assert filled(window, 0, Level.STALE) == pytest.approx(0.5, abs=0.03)
    assert (window.heat.text(), window.heat.level) == ("Heat: a: stale", Level.STALE)
    assert window.mode.text() == "Robot: walking (stale)"
    assert (window.mode.level, window.governor.level) == (Level.STALE, Level.STALE)
    show(window, heat(4, "a", 57), DiagnosticEntry(4, "supervisor: node", Level.OK, "active"))
    assert window.mode.level == Level.OK
    np.testing.assert_array_equal(window.history.curves["a"].yData, [55, np.nan, 57])


@pytest.mark.parametrize("value", ["nan", "inf", "warm"])
def test_an_unreadable_figure_is_stale_and_not_ok(window, value):
    show(window, heat(0, "a", 55), heat(0, "a", value))
    assert filled(window, 0, Level.OK) == 0 < filled(window, 0, Level.STALE)


def test_the_history_names_the_hottest_or_the_chosen(window):
    show(window, *(heat(0, name, 40 + 5 * i) for i, name in enumerate("abcde")))
    assert window.history.named == ["c", "d", "e"]
    window.table.selectRow(0)
    assert window.history.named == ["a"]


def test_the_governor_s_words_are_shown_as_they_are_and_its_activity_is_kept(window, clock):
    words, clock[0] = "<b>easing</b> the neck", 5.0
    levels = [Level.OK, Level.WARN, Level.WARN, Level.OK, Level.WARN, Level.WARN]
    show(
        window,
        *(DiagnosticEntry(t, "policy: governor", level, words) for t, level in enumerate(levels)),
    )
    assert (window.governor.text(), window.governor.level) == (f"Governor: {words}", Level.WARN)
    assert window.governor.textFormat() == QtCore.Qt.PlainText
    assert list(window.board.easing) == [[1, 2], [4, 5]]


def test_an_emergency_stop_that_reaches_nobody_says_so(window, probe, clock):
    QTest.mouseClick(window.stop, QtCore.Qt.LeftButton)
    assert "FAILED: nothing offers /estop" in window.notice.text()
    probe.node.create_service(Trigger, "estop", lambda _, response: response)
    probe.until(probe.node.create_client(Trigger, "estop").service_is_ready)
    QTest.mouseClick(window.stop, QtCore.Qt.LeftButton)
    clock[0] = 3.0  # and nothing has spun the service
    window.refresh()
    assert "FAILED: no answer" in window.notice.text()


def test_an_alarm_is_as_loud_as_a_fault(window):
    window.board.take_status(0, "standing", "he cannot sit", alarm=True)
    window.refresh()
    assert window.mode.level == Level.ERROR and window.mode.text().startswith("ALARM")


def test_the_power_buttons_follow_the_mode_and_show_a_refusal(window, probe):
    def enabled(mode):
        window.board.take_status(0, mode, "")
        window.refresh()
        return [name for name, button in window.buttons.items() if button.isEnabled()]

    assert [enabled(mode) for mode in ("", "arming", "fault")] == [[], ["rest"], ["reset"]]
    assert enabled("off") == ["confirm_pose", "arm", "reset"]
    refusal = Trigger.Response(success=False, message="cannot arm: id 3 is silent")
    probe.node.create_service(Trigger, "arm", lambda *_: refusal)
    probe.until(probe.node.create_client(Trigger, "arm").service_is_ready)
    QTest.mouseClick(window.buttons["arm"], QtCore.Qt.LeftButton)
    probe.until(lambda: window.refresh() or window.reply.text() != "Arm: sent")
    assert window.reply.text() == "Arm failed: cannot arm: id 3 is silent"


def test_the_command_explains_a_missing_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(OlafError, match="needs a display"):
        main(["--character", "mine"])


def test_the_command_joins_its_namespace_and_ends_on_a_signal(probe):
    command = [sys.executable, "-m", "olaf_cli", "dashboard", "--namespace", "second"]
    process = subprocess.Popen(command)
    try:
        probe.until(lambda: process.poll() or probe.node.count_subscribers("/second/status"))
    finally:
        process.terminate()
    assert process.wait() == 0
