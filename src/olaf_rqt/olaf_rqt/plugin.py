"""The dashboard as an rqt plugin."""

from typing import Any

from rqt_gui_py.plugin import Plugin

from olaf_rqt.dashboard import Dashboard
from olaf_rqt.node import RobotLink


class ThermalDashboard(Plugin):
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("ThermalDashboard")
        self._widget = Dashboard(RobotLink(context.node))
        if context.serial_number() > 1:
            self._widget.setWindowTitle(f"{self._widget.windowTitle()} ({context.serial_number()})")
        context.add_widget(self._widget)

    def shutdown_plugin(self) -> None:
        self._widget.shut_down()
