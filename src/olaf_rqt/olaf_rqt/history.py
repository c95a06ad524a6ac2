"""The last ten minutes of every temperature, with the governor's activity shaded."""

import html

import numpy as np

from olaf_rqt.board import HISTORY, Board, Level
from olaf_rqt.colours import COLOURS
from olaf_rqt.qt import QtCore, QtGui, pyqtgraph

_PALETTE = ("#1f77b4", "#9467bd", "#17becf", "#e377c2", "#8c564b", "#bcbd22")
_NAMED = 3  # curves, the hottest, unless the operator has chosen some
_SHORTEST = 60  # s on show


class TemperaturePlot(pyqtgraph.PlotWidget):
    def __init__(self) -> None:
        super().__init__(background="w", enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setLabels(left="°C", bottom="seconds; shaded while the governor acts")
        for side in ("left", "bottom"):
            self.getAxis(side).setTextPen("k")
        self.curves: dict[str, pyqtgraph.PlotCurveItem] = {}
        self.named: list[str] = []
        self._legend = self.addLegend(offset=(10, 10), labelTextColor="k", brush="#ffffffc0")
        self._limits = self.plot(
            pen=pyqtgraph.mkPen(COLOURS[Level.WARN], style=QtCore.Qt.DashLine), connect="pairs"
        )
        shade = QtGui.QColor(COLOURS[Level.WARN])
        shade.setAlpha(40)
        self._easing = pyqtgraph.PlotCurveItem(pen=None, brush=shade, fillLevel=-1000)
        self.addItem(self._easing, ignoreBounds=True)

    def show_board(self, board: Board, chosen: list[str], now: float) -> None:
        known = {name: actuator for name, actuator in board.actuators.items() if actuator.heat}
        hottest = sorted(known, key=lambda name: -known[name].temperature)[:_NAMED]
        # In the table's order, so that colours do not swap as two curves cross.
        named = [name for name in known if name in (chosen or hottest)]
        oldest = now - _SHORTEST
        for name, actuator in known.items():
            if name not in self.curves:
                self.curves[name] = pyqtgraph.PlotCurveItem(connect="finite")
                self.addItem(self.curves[name])
            live = actuator.report.level_at(now) != Level.STALE
            colour = "#d0d0d0"
            if name in named:
                colour = (
                    _PALETTE[named.index(name) % len(_PALETTE)] if live else COLOURS[Level.STALE]
                )
            times, temperatures = np.array(actuator.history).T
            pen = pyqtgraph.mkPen(colour, width=2 if name in named else 1)
            self.curves[name].setData(times - now, temperatures, pen=pen, connect="finite")
            self.curves[name].setZValue(name in named)
            oldest = min(oldest, times[0])
        self._name(named)

        start = max(oldest - now, -HISTORY)
        self.setXRange(start, 0, padding=0)
        limits = sorted({heat.hold_below for name in named if (heat := known[name].heat)})
        self._limits.setData([start, 0] * len(limits), np.repeat(limits, 2))
        edges = np.repeat(np.ravel(list(board.easing)), 2) - now
        self._easing.setData(edges, np.tile([-1000, 1000, 1000, -1000], len(board.easing)))

    def _name(self, named: list[str]) -> None:
        if named != self.named:
            self.named = named
            self._legend.clear()
            for name in named:
                self._legend.addItem(self.curves[name], html.escape(name))
