"""Limiting paint in the plane to a span of time."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QWidget, QWidgetAction

from widgets.controls.basic import Slider, label
from widgets.drawing.numerals import number
from widgets.state.session import Session

PLACES = 100
"""Particles read a changing cost at this many times, so a span that ends on one of them is exact."""
USUAL = 25


class SpanMenu(QMenu):
    changed = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("&Span of Time", parent)
        self._session, self._playback = session, session.playback
        self.limited = QCheckBox("New paint stands only for a while")
        self.limited.setToolTip("Otherwise it stands at all times")
        self.ends = [Slider("From", "When the paint appears"), Slider("Until", "When the paint goes")]
        self._figures = [label(role="figure"), label(role="figure")]
        grid = QGridLayout(form := QWidget())
        grid.addWidget(self.limited, 0, 0, 1, 3)
        for row, (slider, figure) in enumerate(zip(self.ends, self._figures, strict=True), 1):
            slider.setRange(row - 1, PLACES + row - 2)
            slider.valueChanged.connect(lambda _, moved=slider: self._move(moved))
            figure.setMinimumWidth(56)
            for column, widget in enumerate((label(slider.accessibleName().lower()), slider, figure)):
                grid.addWidget(widget, row, column)
        holder = QWidgetAction(self)
        holder.setDefaultWidget(form)
        self.addAction(holder)
        self.limited.toggled.connect(self.changed)
        self.aboutToShow.connect(self._offer_the_present)
        session.editing.opened.connect(lambda: self.limited.setChecked(False))

    @property
    def during(self) -> tuple[float, float] | None:
        scene = self._session.editing.scene
        begin, end = (float(f"{slider.value() * scene.end_time / PLACES:.6g}") for slider in self.ends)
        return (begin, end) if self.limited.isChecked() and scene.frame.planar and not scene.is_steady else None

    def _offer_the_present(self) -> None:
        if not self.limited.isChecked():
            begin = min(round(self._playback.time * PLACES), PLACES - USUAL)
            self._place(begin, begin + USUAL)

    def _move(self, moved: Slider) -> None:
        begin, end = (slider.value() for slider in self.ends)
        self._place(*((begin, max(end, begin + 1)) if moved is self.ends[0] else (min(begin, end - 1), end)))
        self.limited.setChecked(True)
        self.changed.emit()

    def _place(self, *places: int) -> None:
        for slider, figure, place in zip(self.ends, self._figures, places, strict=True):
            with QSignalBlocker(slider):
                slider.setValue(place)
            figure.setText(f"t = {number(place * self._session.editing.scene.end_time / PLACES)}")
