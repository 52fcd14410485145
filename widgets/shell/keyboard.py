"""Using the window with no mouse: the order of Tab, and the keys that press whatever has the focus."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QWidget

ROW = 12
"""Controls whose middles are within this many pixels of one height stand in one row."""


class Presser(QObject):
    """Space plays and pauses, unless a button or a menu has the focus. Return presses a button too."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.ShortcutOverride and event.key() == Qt.Key.Key_Space:
            event.accept()
            return True
        returned = event.type() == QEvent.Type.KeyPress and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if returned and isinstance(watched, QAbstractButton):
            watched.click()
            return True
        return False

    def _follow_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        if isinstance(now, QAbstractButton | QComboBox) and now.window() is self._window:
            now.installEventFilter(self)


def order_as_read(columns: Sequence[QWidget]) -> None:
    """Column by column, and row by row. Qt's own order is that in which the controls were made."""
    stops: list[QWidget] = []
    for column in columns:
        middles = {
            each: each.mapTo(column, QPoint(0, min(each.height() // 2, ROW)))
            for each in column.findChildren(QWidget)
            if each.isVisible() and each.focusPolicy() & Qt.FocusPolicy.TabFocus and not each.focusProxy()
        }
        row, rows = -ROW, {}
        for each in sorted(middles, key=lambda each: middles[each].y()):
            row = rows[each] = row if middles[each].y() < row + ROW else middles[each].y()
        stops += sorted(rows, key=lambda each: (rows[each], middles[each].x()))
    for before, after in pairwise(stops):
        QWidget.setTabOrder(before, after)
