"""A row for each actuator."""

import math

from olaf_rqt.board import ActuatorRow, Board, Level
from olaf_rqt.colours import COLOURS
from olaf_rqt.gauge import DATA, Gauge
from olaf_rqt.qt import QtCore, QtGui, QtWidgets

_HEADINGS = ("Actuator", "Against its limits", "°C / limit", "Time to limit", "State")
_GAUGE = 1


class ActuatorTable(QtWidgets.QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, len(_HEADINGS))
        self.setHorizontalHeaderLabels(_HEADINGS)
        self.setItemDelegateForColumn(_GAUGE, Gauge(self))
        self.setEditTriggers(self.NoEditTriggers)
        self.setSelectionBehavior(self.SelectRows)
        font = self.font()
        font.setPointSize(9)  # so that a robot's two dozen rows fit on a laptop's screen
        self.setFont(font)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self.horizontalHeader().setSectionResizeMode(QtWidgets.QHeaderView.ResizeToContents)
        self.horizontalHeader().setStretchLastSection(True)

    @property
    def chosen(self) -> list[str]:
        return [index.data() for index in self.selectionModel().selectedRows()]

    def show_board(self, board: Board, now: float) -> None:
        self.setRowCount(len(board.actuators))
        for row, (name, actuator) in enumerate(board.actuators.items()):
            level = actuator.report.level_at(now)
            brush = None if level == Level.OK else QtGui.QBrush(QtGui.QColor(COLOURS[level]))
            for column, text in enumerate(_texts(name, actuator, now)):
                if self.item(row, column) is None:
                    self.setItem(row, column, QtWidgets.QTableWidgetItem())
                self.item(row, column).setText(text)
                self.item(row, column).setData(QtCore.Qt.ForegroundRole, brush)
            self.item(row, _GAUGE).setData(DATA, (actuator.heat, level))


def _texts(name: str, actuator: ActuatorRow, now: float) -> tuple[str, ...]:
    heat, report = actuator.heat, actuator.report
    degrees = f"{heat.temperature:.1f} / {heat.hold_below:g}" if heat else ""
    if heat is None or report.level_at(now) == Level.STALE:
        why = report.message if report.level == Level.STALE else "the monitor is silent"
        return name, "", degrees, "", f"stale: {why}"
    return name, "", degrees, _duration(heat.time_to_limit), report.message


def _duration(seconds: float) -> str:
    if math.isinf(seconds):
        return "–"
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.0f} s" if seconds else "now"
