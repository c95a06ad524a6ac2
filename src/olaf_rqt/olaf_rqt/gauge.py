"""A bar from room temperature to the drive's cut-off, with a mark at each lower limit."""

from olaf_rqt.board import Level
from olaf_rqt.colours import COLOURS
from olaf_rqt.qt import QtCore, QtGui, QtWidgets

DATA = QtCore.Qt.UserRole  # of a cell: its `Heat` and its `Level`
_EMPTY = 20.0  # °C


class Gauge(QtWidgets.QStyledItemDelegate):
    def paint(
        self,
        painter: QtGui.QPainter,
        option: QtWidgets.QStyleOptionViewItem,
        index: QtCore.QModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        heat, level = index.data(DATA) or (None, Level.STALE)
        if heat is None:
            return
        track = option.rect.adjusted(4, 4, -4, -4)

        def width(temperature: float) -> int:
            share = (temperature - _EMPTY) / max(heat.cut_off - _EMPTY, 1)
            return round(track.width() * min(max(share, 0), 1))

        left, top, height = track.left(), track.top(), track.height()
        painter.fillRect(track, QtGui.QColor(128, 128, 128, 50))
        painter.fillRect(left, top, width(heat.temperature), height, QtGui.QColor(COLOURS[level]))
        for limit, kind in ((heat.hold_below, Level.WARN), (heat.rest_at, Level.ERROR)):
            colour = QtGui.QColor(COLOURS[level if level == Level.STALE else kind]).darker(130)
            painter.fillRect(left + width(limit) - 1, top - 2, 2, height + 4, colour)
