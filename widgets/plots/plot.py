"""A plot is data: labelled series and marks on two axes. This draws them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from solvers.jit import Array
from widgets.drawing import numerals
from widgets.drawing.primitives import Style, fill_rounded, pen, points, polyline, text_width, write
from widgets.drawing.theme import Theme, faded
from widgets.plots.markers import draw_marker

LABEL_LINE, LEAST_HEIGHT = 13, 8


@dataclass(frozen=True)
class Series:
    """A histogram has one more x than y: the edges of its bins. A bar reaches `error` above and below each y."""

    label: str
    x: Array
    y: Array
    colour: str
    style: Style
    marker: int | None = field(default=None, kw_only=True)
    error: Array | None = None


@dataclass(frozen=True)
class ReferenceLine:
    """A labelled place on the x axis, with a dot if it has a `y`."""

    label: str
    x: float
    colour: str
    y: float | None = None


@dataclass(frozen=True)
class Axis:
    """The ends of a logarithmic axis are given as they are, not as logs. An axis with no ticks shows only its label.

    Places that are `named`, such as categories, take the place of round numbers.
    """

    label: str
    low: float
    high: float
    logarithmic: bool = False
    ticks: bool = True
    named: Sequence[tuple[float, str]] = ()

    def share(self, value: Any) -> Any:
        if self.logarithmic:
            return np.log(np.maximum(value, 1e-300) / self.low) / np.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def marks(self, most: int) -> list[tuple[float, str]]:
        """Shares of the axis at which ticks stand, with their labels."""
        if not self.ticks:
            return []
        if self.named:
            return [(self.share(place), name) for place, name in self.named]
        if self.logarithmic:
            decades = numerals.decade_ticks(np.log10(self.low), np.log10(self.high), most)
            return [(self.share(10.0**power), label) for power, label in decades]
        return [(self.share(place), label) for place, label in numerals.even_ticks(self.low, self.high, most)]


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    series: Sequence[Series]
    marks: Sequence[ReferenceLine] = ()

    @property
    def axes(self) -> tuple[Axis | str, Axis | str]:
        """As far as they can be seen."""
        return self.x if self.x.ticks else self.x.label, self.y if self.y.ticks else self.y.label


def bars(label: str, heights: Array, colour: str, style: Style) -> Series:
    """A histogram with a bar at each whole number, and gaps between."""
    edges = (np.arange(len(heights))[:, None] + [-0.35, 0.35]).ravel()
    return Series(label, edges, np.column_stack([heights, 0 * heights]).ravel()[:-1], colour, style)


def _y_ticks(area: QRectF, plot: Plot) -> list[tuple[float, str]]:
    return plot.y.marks(min(int(area.height() / 28), 8))


def _has_own_line(area: QRectF, plot: Plot) -> bool:
    """A short label stands among the numbers of the x axis, where a long one would leave too few of them."""
    return text_width(plot.x.label, 11) > max(area.width() / 10, 16) and area.height() > 90


def box_of(area: QRectF, plot: Plot) -> QRectF:
    """What is left within the labels."""
    left = max((text_width(label, 10) + 5 for _, label in _y_ticks(area, plot)), default=0)
    return area.adjusted(left, 16, 0, -16 - LABEL_LINE * _has_own_line(area, plot))


def draw_plot(painter: QPainter, area: QRectF, plot: Plot, theme: Theme) -> None:
    draw_series(painter, draw_axes(painter, area, plot, theme), plot, theme)


def draw_axes(painter: QPainter, area: QRectF, plot: Plot, theme: Theme) -> QRectF:
    """Gives the box within them."""
    y_ticks, box = _y_ticks(area, plot), box_of(area, plot)
    if box.height() < LEAST_HEIGHT:
        return box
    write(painter, area.left(), area.top() + 5, plot.y.label, theme.muted, 10)
    below = _has_own_line(area, plot)
    width = write(painter, box.right(), box.bottom() + 9 + LABEL_LINE * below, plot.x.label, theme.text, 11, anchor=1)
    last = box.right() + 8 if below else box.right() - width - 4
    free = area.left() - 6
    for share, label in plot.x.marks(max(int(box.width() / 42), 4)):
        x, half = box.left() + share * box.width(), text_width(label, 10) / 2
        painter.fillRect(QRectF(x - 0.5, box.bottom(), 1, 3), theme.line)
        if free <= x - half and x + half < last:
            write(painter, x, box.bottom() + 10, label, theme.muted, 10, anchor=0.5)
            free = x + half + 3
    for share, label in y_ticks:
        y = box.bottom() - share * box.height()
        painter.fillRect(QRectF(box.left(), y - 0.5, box.width(), 1), faded(theme.line, 0.5))
        write(painter, box.left() - 4, y, label, theme.muted, 10, anchor=1)
    painter.fillRect(QRectF(box.left(), box.bottom(), box.width(), 1), theme.line)
    return box


def draw_series(painter: QPainter, box: QRectF, plot: Plot, theme: Theme) -> None:
    """And the marks."""
    if box.height() < LEAST_HEIGHT:
        return

    def place(x: Any, y: Any) -> tuple[Any, Any]:
        height = np.minimum(np.maximum(plot.y.share(y), -0.1), 1.1)
        return box.left() + plot.x.share(x) * box.width(), box.bottom() - height * box.height()

    painter.save()
    painter.setClipRect(box.adjusted(0, -2, 0, 0))
    for series in plot.series:
        xs, ys = place(series.x, series.y)
        if series.error is not None:
            lows, highs = (place(series.x, series.y + side * series.error)[1] for side in (-1, 1))
            _draw_bars(painter, xs, lows, highs, series.colour)
        if len(xs) > len(ys):
            xs, ys = np.repeat(xs, 2), np.concatenate([[box.bottom()], np.repeat(ys, 2), [box.bottom()]])
        if series.style == "fill":
            if len(series.x) == len(series.y):  # a curve is filled down to zero
                xs, ys = np.pad(xs, 1, mode="edge"), np.pad(ys, 1, constant_values=place(plot.x.low, 0.0)[1])
            painter.fillPath(polyline(xs, ys), faded(series.colour, 0.55))
        elif series.style != "dots":
            _stroke(painter, xs, ys, series)
        elif series.marker is None:
            dot = pen(series.colour, 2.2 if len(xs) > 100 else 4.5 if len(xs) > 1 else 7)
            dot.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(dot)
            painter.drawPoints(points(xs[np.isfinite(ys)], ys[np.isfinite(ys)]))
        if series.marker is not None:
            for x, y in zip(xs[np.isfinite(ys)], ys[np.isfinite(ys)], strict=True):
                draw_marker(painter, x, y, series.marker, series.colour, theme.card)
    painter.restore()
    for mark in plot.marks:
        x, y = place(mark.x, plot.y.low if mark.y is None else mark.y)
        x = min(max(x, box.left()), box.right())
        painter.setPen(pen(faded(mark.colour, 0.8)))
        painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
        if mark.y is not None:
            fill_rounded(painter, QRectF(x - 3, min(y, box.bottom()) - 3, 6, 6), mark.colour, 3)
        leftward = x + text_width(mark.label, 10) + 4 > box.right()
        if mark.label:
            wide = text_width(mark.label, 10) + 4
            fill_rounded(
                painter, QRectF(x + (-2 - wide if leftward else 2), box.top() - 1, wide, 12), faded(theme.card, 0.8), 3
            )
        write(painter, x + (-4 if leftward else 4), box.top() + 5, mark.label, mark.colour, 10, anchor=leftward)


def _draw_bars(painter: QPainter, xs: Array, lows: Array, highs: Array, colour: str) -> None:
    painter.setPen(pen(colour))
    for x, low, high in zip(xs, lows, highs, strict=True):
        if low - high > 1:  # the caps of a shorter one would only blur its point
            painter.drawLine(QPointF(x, low), QPointF(x, high))
            for end in (low, high):
                painter.drawLine(QPointF(x - 3, end), QPointF(x + 3, end))


def _stroke(painter: QPainter, xs: Array, ys: Array, series: Series) -> None:
    # Where a curve lies flat on its axis for long, the points in between only cost time.
    flat, bends = np.abs(ys[1:] - ys[:-1]) <= 0.02, np.ones(len(ys), bool)
    bends[1:-1] = ~(flat[1:] & flat[:-1])
    painter.strokePath(polyline(xs[bends], ys[bends]), pen(series.colour, 1.4, series.style == "dashed"))
