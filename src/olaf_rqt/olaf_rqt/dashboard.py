"""The widget that rqt and `olaf dashboard` both show."""

import time
from collections.abc import Callable
from functools import partial

from olaf_rqt.board import Board, Level
from olaf_rqt.colours import COLOURS
from olaf_rqt.history import TemperaturePlot
from olaf_rqt.node import Answer, RobotLink
from olaf_rqt.qt import QtCore, QtWidgets
from olaf_rqt.table import ActuatorTable

_REFRESH = 500  # ms
_TIMEOUT = 2.0  # s, for the answer to a button
_NOTICE = 10.0  # s for which a success is shown; a failure stays
_MODE_LEVELS = {"fault": Level.ERROR, "resting": Level.WARN, "off": Level.WARN}

# Service: label, tool tip, and the modes in which it can succeed.
_POWER = {
    "confirm_pose": ("Confirm pose", "His joints are where joint_states says", {"off"}),
    "arm": ("Arm", "Powers the drives and stands him up", {"off"}),
    "rest": ("Rest", "Sits him down and powers off", {"arming", "standing", "walking"}),
    "reset": ("Reset", "Clears a fault; he stays off", {"off", "fault"}),
}


class LevelLabel(QtWidgets.QLabel):
    """Plain text, in the colour of a level."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(QtCore.Qt.PlainText)
        self.setWordWrap(True)
        self.level: Level | None = None

    def say(self, text: str, level: Level) -> None:
        self.setText(text)
        if level != self.level:
            self.level = level
            self.setStyleSheet(f"font-weight: bold; color: {COLOURS[level]}")


class Dashboard(QtWidgets.QWidget):
    def __init__(self, link: RobotLink, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self.setObjectName("OlafThermalDashboard")
        self.setWindowTitle("Olaf thermal dashboard")
        self._link, self._clock = link, clock
        self._answer: Answer | None = None
        self._request: tuple[str, Answer, float] | None = None  # label, answer, when asked
        self._asked = 0.0
        self.board = Board()
        self.mode, self.heat, self.governor, self.notice = (
            LevelLabel(),
            LevelLabel(),
            LevelLabel(),
            LevelLabel(),
        )
        self.table, self.history = ActuatorTable(), TemperaturePlot()
        self.stop = QtWidgets.QPushButton("Emergency stop")
        self.stop.setToolTip("Goes to damping at once: a standing robot falls")
        self.stop.setFocusPolicy(QtCore.Qt.NoFocus)  # a stray space bar must not drop the robot
        self.stop.setStyleSheet(
            f"background: {COLOURS[Level.ERROR]}; color: white; font-weight: bold; padding: 18px"
        )
        self.reply = LevelLabel()  # apart from the notice, so that nothing hides a failed stop
        self.buttons = {service: self._button(service) for service in _POWER}
        self._arrange()
        self.stop.pressed.connect(self._emergency_stop)
        self.table.itemSelectionChanged.connect(self.refresh)
        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(_REFRESH)
        self.refresh()

    def refresh(self) -> None:
        board = self.board
        self._link.fill(board)
        now = self._clock()
        self._show_mode(now)
        self._show_heat(now)
        self._show_governor(now)
        self._show_answer(now)
        self._show_reply(now)
        self.table.show_board(board, now)
        self.history.show_board(board, self.table.chosen, now)

    def shut_down(self) -> None:
        self._timer.stop()
        self._link.close()

    def _button(self, service: str) -> QtWidgets.QPushButton:
        label, tip, _ = _POWER[service]
        button = QtWidgets.QPushButton(label)
        button.setToolTip(tip)
        button.setFocusPolicy(QtCore.Qt.NoFocus)  # nor may a stray space bar arm him
        button.clicked.connect(partial(self._ask, service))
        return button

    def _arrange(self) -> None:
        panes = QtWidgets.QSplitter()
        panes.addWidget(self.table)
        panes.addWidget(self.history)
        panes.setSizes([600, 400])
        grid = QtWidgets.QGridLayout(self)
        for row, line in enumerate((self.mode, self.heat, self.governor, self.notice)):
            grid.addWidget(line, row, 0)
        grid.addWidget(self.stop, 0, 1, 4, 1)
        power = QtWidgets.QHBoxLayout()
        for button in self.buttons.values():
            power.addWidget(button)
        power.addWidget(self.reply, stretch=1)
        grid.addLayout(power, 4, 0, 1, 2)
        grid.addWidget(panes, 5, 0, 1, 2)
        grid.setColumnStretch(0, 1)
        grid.setRowStretch(5, 1)

    def _show_mode(self, now: float) -> None:
        board = self.board
        for service, (_, _, modes) in _POWER.items():
            self.buttons[service].setEnabled(board.mode in modes)
        text = f"Robot: {board.mode}" + (f" – {board.reason}" if board.reason else "")
        if not board.mode:
            self.mode.say("Robot: not heard yet", Level.STALE)
        elif board.mode_is_stale(now):
            self.mode.say(f"{text} (stale)", Level.STALE)
        elif board.alarm:
            self.mode.say(f"ALARM: take hold of him. {text}", Level.ERROR)
        else:
            self.mode.say(text, _MODE_LEVELS.get(board.mode, Level.OK))

    def _show_heat(self, now: float) -> None:
        """The worst row, which may have scrolled out of sight."""
        reports = {name: actuator.report for name, actuator in self.board.actuators.items()}
        for level in (Level.ERROR, Level.WARN, Level.STALE):
            names = [name for name, report in reports.items() if report.level_at(now) == level]
            if names:
                more = f" (and {len(names) - 1} more)" if names[1:] else ""
                message = "stale" if level == Level.STALE else reports[names[0]].message
                self.heat.say(f"Heat: {names[0]}: {message}{more}", level)
                return
        if reports:
            self.heat.say("Heat: all within their limits", Level.OK)
        else:
            self.heat.say("Heat: not heard yet", Level.STALE)

    def _show_governor(self, now: float) -> None:
        report = self.board.governor
        if report is None:
            self.governor.say("Governor: not heard yet", Level.STALE)
        else:
            level = report.level_at(now)
            stale = " (stale)" if level == Level.STALE else ""
            self.governor.say(f"Governor: {report.message}{stale}", level)

    def _ask(self, service: str, _checked: bool = False) -> None:
        self._request = _POWER[service][0], self._link.call(service), self._clock()
        self._show_reply(self._clock())

    def _show_reply(self, now: float) -> None:
        if self._request is None:
            return
        label, answer, asked = self._request
        if (reply := answer()) is None and now - asked < _TIMEOUT:
            self.reply.say(f"{label}: sent", Level.WARN)
        elif reply is None or not reply[0]:
            self.reply.say(f"{label} failed: {reply[1] if reply else 'no answer'}", Level.ERROR)
        else:
            self.reply.say(f"{label}: {reply[1]}" if now - asked < _NOTICE else "", Level.OK)

    def _emergency_stop(self) -> None:
        self._answer, self._asked = self._link.emergency_stop(), self._clock()
        self._show_answer(self._asked)

    def _show_answer(self, now: float) -> None:
        if self._answer is None:
            return
        answer, waited = self._answer(), now - self._asked
        if answer is None and waited < _TIMEOUT:
            self.notice.say("Emergency stop sent", Level.WARN)
        elif answer is None or not answer[0]:
            why = answer[1] if answer else "no answer"
            self.notice.say(f"EMERGENCY STOP FAILED: {why}. Cut the power.", Level.ERROR)
        else:
            self.notice.say("Emergency stop confirmed" if waited < _NOTICE else "", Level.OK)
