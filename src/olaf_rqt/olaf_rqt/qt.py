"""Qt, through the binding that rqt has chosen where there is one."""

try:
    from python_qt_binding import QtCore, QtGui, QtWidgets
except ModuleNotFoundError:
    from PyQt5 import QtCore, QtGui, QtWidgets

# After Qt, since it adopts whichever binding is loaded.
import pyqtgraph

__all__ = ["QtCore", "QtGui", "QtWidgets", "pyqtgraph"]
