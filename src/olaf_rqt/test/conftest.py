import os

import pytest

from olaf_rqt.dashboard import Dashboard
from olaf_rqt.node import RobotLink
from olaf_rqt.qt import QtWidgets

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(scope="session")
def application():
    return QtWidgets.QApplication.instance() or QtWidgets.QApplication([])


@pytest.fixture
def open_dashboard(application):
    windows = []

    def make(probe, **options):
        windows.append(Dashboard(RobotLink(probe.node), **options))
        windows[-1].resize(1150, 640)
        windows[-1].show()
        return windows[-1]

    yield make
    for window in windows:
        window._timer.stop()
        window.close()
