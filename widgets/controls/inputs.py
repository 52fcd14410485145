"""A widget for each kind of value, chosen by a key's type. Each reads and shows plain values, None for left out."""

from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

from lab.scene.formula import Formula
from lab.scene.raster import Raster
from lab.scene.text import parse_value, split_items, value_text
from widgets.controls.basic import label

FORMULA_PAUSE, NUMBER_PAUSE = 40, 350
"""Milliseconds without a key. A number waits longer, because its first digits are seldom meant as a value."""
MOST_LINES = 8


class Input(QWidget):
    """A `wide` one stands under its label. `cancelled` asks for the scene's own value back."""

    edited = Signal()
    cancelled = Signal()
    wide = False

    def __init__(self, *parts: QWidget) -> None:
        super().__init__()
        self.gesture: object = None
        """Stays the same while the user keeps typing here, so that it is all one undo step."""
        self.pause = QTimer(self, singleShot=True)
        self.pause.timeout.connect(self.edited)
        if parts:
            column = QVBoxLayout(self)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(3)
            for part in parts:
                column.addWidget(part)
            self.setFocusProxy(parts[0])

    def value(self) -> Any:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def typed(self, pause: int) -> None:
        self.gesture = self.gesture or object()
        self.pause.start(pause)

    def finish(self) -> None:
        if self.pause.isActive():
            self.pause.stop()
            self.edited.emit()
        self.gesture = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if isinstance(self.window(), QDialog):  # whose own keys these are
            event.ignore()
            return
        if event.key() == Qt.Key.Key_Escape:
            self.pause.stop()
            self.cancelled.emit()
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.focusWidget():
            self.focusWidget().clearFocus()  # so that the keys of the brushes and the clock work again
        else:
            super().keyPressEvent(event)


class Numbers(Input):
    """One number, or several with commas between."""

    def __init__(self) -> None:
        self.line = QLineEdit()
        super().__init__(self.line)
        self.line.textEdited.connect(lambda: self.typed(NUMBER_PAUSE))
        self.line.editingFinished.connect(self.finish)

    def value(self) -> Any:
        text = self.line.text().strip().replace("−", "-")
        if text.startswith("["):
            return parse_value(text if "],[" not in text.replace(" ", "") or "[[" in text else f"[{text}]")
        parts = [parse_value(part) for part in split_items(text)[0]]
        return parts if len(parts) > 1 else next(iter(parts), None)

    def show_value(self, value: Any) -> None:
        text = "" if value is None else value_text(value)
        self.line.setText(text[1:-1] if isinstance(value, list) else text)
        self.line.setCursorPosition(0)


class _Box(QPlainTextEdit):
    """As tall as its text. Unless it holds `lines`, Return ends the typing."""

    left = Signal()

    def __init__(self, lines: bool) -> None:
        super().__init__()
        self._lines = lines
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAcceptDrops(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(1)
        self.document().contentsChanged.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        # The document knows its height only for the lines that it has drawn, so the text is measured here.
        metrics, wrapping = self.fontMetrics(), Qt.TextFlag.TextWordWrap
        height = metrics.boundingRect(
            0, 0, max(self.width() - 16, 40), 0, wrapping, self.toPlainText()[:2000] + " "
        ).height()
        lines = max(round(height / metrics.lineSpacing()), 1)
        self.setFixedHeight(min(lines, MOST_LINES) * metrics.lineSpacing() + 11)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self._lines:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.left.emit()


class Text(Input):
    """Words, a formula or a path; or with `lines`, a list with an item on each."""

    wide = True

    def __init__(self, lines: bool = False, empty: str | None = None) -> None:
        self.box, self._lines, self._empty = _Box(lines), lines, empty
        super().__init__(self.box)
        self.box.textChanged.connect(lambda: self.typed(NUMBER_PAUSE if lines else FORMULA_PAUSE))
        self.box.left.connect(self.finish)

    def value(self) -> Any:
        text = self.box.toPlainText()
        if self._lines:
            return [line.strip() for line in text.splitlines() if line.strip()]
        return "" if text == '""' else text if text.strip() else self._empty

    def show_value(self, value: Any) -> None:
        text = "\n".join(value or ()) if self._lines else '""' if value == "" != self._empty else value or ""
        with QSignalBlocker(self.box):
            self.box.setPlainText(text)


class Nested(Text):
    """Lists within lists, as a preset spells them."""

    def value(self) -> Any:
        return parse_value(self.box.toPlainText().strip())

    def show_value(self, value: Any) -> None:
        super().show_value(value_text(value) if value else "")


class PerAxis(Input):
    """A formula for each axis of the world."""

    wide = True

    def __init__(self, dimensions: Callable[[], int]) -> None:
        self.parts, self._dimensions = [Text(), Text()], dimensions
        super().__init__(*self.parts)
        for axis, part in zip("xy", self.parts, strict=True):
            part.box.setPlaceholderText(f"along {axis}")
            part.box.setAccessibleName(f"Along {axis}")
            part.edited.connect(lambda part=part: self._relay(part))
            part.cancelled.connect(self.cancelled)
            part.box.textChanged.connect(lambda: self.pause.start(10 * FORMULA_PAUSE))

    def _relay(self, part: Text) -> None:
        self.pause.stop()
        self.gesture = part.gesture
        self.edited.emit()

    def value(self) -> Any:
        self.parts[1].setVisible(self._dimensions() == 2)
        texts = [part.value() for part in self.parts[: self._dimensions()]]
        return [text or "0" for text in texts] if any(texts) else None

    def show_value(self, value: Any) -> None:
        for part, text in zip(self.parts, [*(value or ()), None, None], strict=False):
            part.show_value(text)


class _Menu(QComboBox):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:  # a style sheet could give it an arrow only from a file
            painter.drawText(
                self.rect().adjusted(0, 0, -6, 0), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, "▾"
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # or scrolling the form would change whatever passed under the pointer


class Choice(Input):
    def __init__(self, choices: dict[str, Any]) -> None:
        self.menu, self._values = _Menu(), list(choices.values())
        super().__init__(self.menu)
        self.menu.addItems(list(choices))
        self.menu.setMinimumWidth(74)
        self.menu.setItemDelegate(QStyledItemDelegate(self.menu))  # which the style sheet's highlight reaches
        self.menu.activated.connect(self.edited)

    def value(self) -> Any:
        return self._values[self.menu.currentIndex()]

    def show_value(self, value: Any) -> None:
        self.menu.setCurrentIndex(self._values.index(value) if value in self._values else 0)


class Choices(Input):
    wide = True

    def __init__(self, choices: dict[str, str]) -> None:
        super().__init__()
        self.boxes = {value: QCheckBox(text) for text, value in choices.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for place, box in enumerate(self.boxes.values()):
            grid.addWidget(box, *divmod(place, 2))
            box.clicked.connect(self.edited)

    def value(self) -> Any:
        return [value for value, box in self.boxes.items() if box.isChecked()]

    def show_value(self, value: Any) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in (value or ()))


class Shown(Input):
    """A raster, which only an import can change."""

    def __init__(self) -> None:
        self._label = label()
        super().__init__(self._label)

    def value(self) -> Any:
        return None

    def show_value(self, value: Any) -> None:
        self._label.setText(f"{(value or '')[:12].partition(chr(10))[0].replace('x', ' × ')} cells")


def input_for(annotation: Any, dimensions: Callable[[], int]) -> Input:
    kinds = _kinds(annotation)
    kind, optional = kinds[0], NoneType in kinds
    item = _kinds(get_args(kind)[0])[0] if get_origin(kind) is tuple else None
    if get_origin(kind) is Literal:
        return Choice(({"none": None} if optional else {}) | {name: name for name in get_args(kind)})
    if get_origin(item) is Literal:
        return Choices({name: name for name in get_args(item)})
    if kind is bool:
        return Choice(({"as it is": None} if optional else {}) | {"no": False, "yes": True})
    if kind is Raster:
        return Shown()
    if (item is Formula and ... not in get_args(kind)) or (get_origin(item) is tuple and ... in get_args(kind)):
        return Nested()
    if item in (Formula, str):
        return PerAxis(dimensions) if item is Formula else Text(lines=True)
    if isinstance(kind, type) and issubclass(kind, str):
        return Text(empty=None if optional else "")
    return Numbers()


def _kinds(annotation: Any) -> list[Any]:
    """The branches of a union, without their validators."""
    if get_origin(annotation) is Annotated:
        return _kinds(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for branch in get_args(annotation) for kind in _kinds(branch)]
    return [annotation]
