"""Small controls that the bars share."""

import math
import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton, QSlider, QStyle, QToolButton, QWidget

from widgets.drawing.icons import icon
from widgets.drawing.theme import font
from widgets.state.display import Display

Keys = str | QKeySequence.StandardKey
STEPS_PER_DECADE = 100
EM = 16


def action(parent: QObject, text: str, act: Callable[[], object], keys: Sequence[Keys] = (), tip: str = "") -> QAction:
    made = QAction(text, parent)
    bindings = [[QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys]
    made.setShortcuts(list(dict.fromkeys(sequence for binding in bindings for sequence in binding)))
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip((tip or text.replace("&", "")) + (f"  ({shortcut})" if shortcut else ""))
    made.setIconVisibleInMenu(False)
    made.triggered.connect(lambda: act())
    return made


class _ThemedButton(QToolButton):
    def __init__(self, display: Display, colour: str) -> None:
        super().__init__()
        self._display, self._colour = display, colour
        display.theme_changed.connect(self.tint)

    def tint(self) -> None:
        does = self.defaultAction()
        does.setIcon(icon(does.data(), getattr(self._display.theme, self._colour)))


def button(display: Display, does: QAction, picture: str, colour: str = "text") -> QToolButton:
    """A button for an action, whose icon follows the theme."""
    made = _ThemedButton(display, colour)
    made.setDefaultAction(does)
    made.setAccessibleName(does.text().replace("&", ""))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    does.setData(picture)
    made.tint()
    return made


def set_picture(display: Display, does: QAction, picture: str, colour: str = "text") -> None:
    if does.data() != picture:
        does.setData(picture)
        does.setIcon(icon(picture, getattr(display.theme, colour)))


def fix_size(widget: QWidget, width: float) -> None:
    """One line of this width at the usual size of type. New text then moves nothing else, and costs no layout."""
    across, kind = f"{width / EM:.2f}em", widget.metaObject().className()
    widget.setStyleSheet(
        f"{kind} {{ min-width: {across}; max-width: {across}; min-height: 1.2em; max-height: 1.2em; }}"
    )


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet reads."""
    if (widget.property(name) or None) != (value or None):
        widget.setProperty(name, value)
        for each in (widget, *widget.findChildren(QWidget)):
            each.style().unpolish(each)
            each.style().polish(each)


def push_button(text: str, tip: str) -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.setToolTip(tip)
    made.setFont(font(12))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def label(text: str = "", role: str = "muted") -> QLabel:
    """Whatever it is given stays text, and is never read as markup."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    return made


def describe(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(tip)


class Slider(QSlider):
    """A slider that jumps to a click, and can be dragged on from there."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        describe(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            handle = self.fontMetrics().height() * 7 // 8
            place, travel = round(event.position().x()) - handle // 2, self.width() - handle
            self.setSliderPosition(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), place, travel))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)


class LogSlider(Slider):
    """A slider over whole factors. `picked` is the user's doing; `show_value` is not."""

    picked = Signal(float)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.setSingleStep(STEPS_PER_DECADE // 20)
        self.setPageStep(STEPS_PER_DECADE // 2)
        self.valueChanged.connect(self._pick)

    def show_value(self, value: float, low: float, high: float) -> None:
        """The range widens to hold the value."""
        low, place, high = (round(math.log10(each) * STEPS_PER_DECADE) for each in (low, value, high))
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setRange(min(low, place), max(high, place))
                self.setValue(place)

    def _pick(self, place: int) -> None:
        self.picked.emit(float(f"{10 ** (place / STEPS_PER_DECADE):.3g}"))


class Entry(QLineEdit):
    """A short typed value. `entered` carries the text, once the user has changed it and finished."""

    entered = Signal(str)

    def __init__(self, name: str, tip: str, width: int) -> None:
        super().__init__()
        self._shown = ""
        describe(self, name, tip)
        fix_size(self, width - 12)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.editingFinished.connect(self._finish)
        self.returnPressed.connect(self.clearFocus, Qt.ConnectionType.QueuedConnection)

    def show_number(self, value: float | None, digits: int) -> None:
        text = self._shown = "" if value is None else re.sub(r"e\+?(-?)0?", r"e\1", f"{value:.{digits}g}")
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._shown)
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text().strip().replace("−", "-"))
