"""Small things that every picture draws."""

import functools
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QStaticText,
    QTextLayout,
)
from PySide6.QtWidgets import QWidget
from shiboken6 import VoidPtr
lazy from pyqtgraph import arrayToQPath  # it would take a fifth of the launch

from solvers.jit import Array
from widgets.drawing.theme import Theme, faded, font

Style = Literal["fill", "outline", "line", "dashed", "dots", "rings", "arrow"]
"""Things that are compared differ in shape as well as colour."""


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    stroke = QPen(QColor(colour), width)
    # A round join takes three times as long, and shows only on a thick line.
    stroke.setJoinStyle(Qt.PenJoinStyle.RoundJoin if width > 1.5 else Qt.PenJoinStyle.BevelJoin)
    if dashed:
        stroke.setDashPattern([2.5, 2.5])
    return stroke


@functools.lru_cache(maxsize=4096)
def text_width(text: str, size: int, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


@functools.cache
def _ink(colour: str) -> QPen:
    return QPen(QColor(colour))


@functools.lru_cache(maxsize=1024)
def _laid_out(text: str, size: int, bold: bool) -> tuple[QStaticText, float]:
    """For the window, which writes the same words in every frame. With their ascent."""
    laid_out, layout = QStaticText(text), QTextLayout(text, font(size, bold))
    laid_out.setTextFormat(Qt.TextFormat.PlainText)
    layout.beginLayout()
    (line := layout.createLine()).setLineWidth(1e4)
    layout.endLayout()
    return laid_out, line.ascent()


def write(
    painter: QPainter,
    x: float,
    y: float,
    text: str,
    colour: str | QColor,
    size: int = 12,
    *,
    anchor: float = 0,
    bold: bool = False,
) -> float:
    """One line, centred on y, with `anchor` of its width to the left of x. Gives its width."""
    width = text_width(text, size, bold)
    painter.setFont(font(size, bold))
    painter.setPen(_ink(colour) if isinstance(colour, str) else colour)
    if isinstance(painter.device(), QWidget):
        laid_out, ascent = _laid_out(text, size, bold)
        painter.drawStaticText(QPointF(x - anchor * width, y + 0.36 * size - ascent), laid_out)
    else:
        painter.drawText(QPointF(x - anchor * width, y + 0.36 * size), text)
    return width


@functools.lru_cache(maxsize=512)
def elided(text: str, width: float, size: int, bold: bool = False) -> str:
    return QFontMetricsF(font(size, bold)).elidedText(text, Qt.TextElideMode.ElideRight, width)


def write_within(painter: QPainter, x: float, y: float, room: float, text: str, colour: str, size: int = 12) -> None:
    """In slightly smaller type if need be, and only then cut short."""
    size = next((each for each in (size, size - 1) if text_width(text, each) <= room), size - 2)
    write(painter, x, y, text if text_width(text, size) <= room else elided(text, room, size), colour, size)


@functools.lru_cache(maxsize=64)
def paragraph_height(text: str, width: float, size: int) -> float:
    return QFontMetricsF(font(size)).boundingRect(QRectF(0, 0, width, 1e4), Qt.TextFlag.TextWordWrap, text).height()


def write_paragraph(painter: QPainter, box: QRectF, text: str, colour: str, size: int, centred: bool = False) -> None:
    painter.setFont(font(size))
    painter.setPen(QColor(colour))
    alignment = Qt.AlignmentFlag.AlignCenter if centred else Qt.AlignmentFlag.AlignLeft
    painter.drawText(box, alignment | Qt.TextFlag.TextWordWrap, text)


def fill_rounded(painter: QPainter, box: QRectF, colour: str | QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, radius, radius)


def polyline(xs: Array, ys: Array, connect: str = "finite") -> QPainterPath:
    """A line through points, broken at NaN; or with connect="pairs", a segment for each two."""
    if connect == "finite" and np.isfinite(xs + ys).all():
        (path := QPainterPath()).addPolygon(points(xs, ys))
        return path
    return arrayToQPath(np.asarray(xs, np.float64), np.asarray(ys, np.float64), connect=connect)


def points(xs: Array, ys: Array) -> QPolygonF:
    (polygon := QPolygonF()).resize(len(xs))
    if len(xs):
        memory: Any = VoidPtr(polygon.data(), 16 * len(xs), True)  # type: ignore[call-arg, arg-type]
        corners = np.frombuffer(memory, np.float64).reshape(-1, 2)
        corners[:, 0], corners[:, 1] = xs, ys
    return polygon


def draw_swatch(painter: QPainter, x: float, y: float, colour: str | QColor, style: Style) -> None:
    """A sample of a style, 14 wide, for a legend."""
    if style == "fill":
        fill_rounded(painter, QRectF(x + 1, y - 4.5, 12, 9), colour, 2)
    elif style == "dots":
        for dx, dy in ((2.5, 2), (7, -2.5), (11.5, 1.5)):
            fill_rounded(painter, QRectF(x + dx - 2, y + dy - 2, 4, 4), colour, 2)
    elif style == "rings":
        painter.setPen(pen(colour, 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for dx, dy in ((3.5, 1.5), (10.5, -1.5)):
            painter.drawEllipse(QPointF(x + dx, y + dy), 2.6, 2.6)
    else:
        painter.setPen(pen(colour, 1.5, style == "dashed"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if style == "outline":
            painter.drawRoundedRect(QRectF(x + 1.5, y - 4, 11, 8), 1.5, 1.5)
        else:
            painter.drawLine(QPointF(x, y), QPointF(x + 14, y))
        if style == "arrow":
            painter.drawPolyline([QPointF(x + 10, y - 3), QPointF(x + 14, y), QPointF(x + 10, y + 3)])


@functools.cache
def rgb(*colours: str) -> Array:
    return np.array([QColor(colour).getRgb()[:3] for colour in colours], np.float32).ravel()  # type: ignore[index]


@functools.cache
def colour_table(stops: tuple[str, ...]) -> Array:
    """1,024 opaque ARGB colours along a ramp."""
    places = np.linspace(0, len(stops) - 1, 1024)
    red, green, blue = (
        np.interp(places, np.arange(len(stops)), part).round().astype(np.uint32)
        for part in rgb(*stops).reshape(-1, 3).T
    )
    return 0xFF000000 | red << 16 | green << 8 | blue


def image_of(pixels: Array, opaque: bool = False) -> QImage:
    """An image that shares the memory of premultiplied ARGB pixels (row, column)."""
    kind = QImage.Format.Format_RGB32 if opaque else QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)


def draw_banner(
    painter: QPainter, plot: QRectF, text: str, colour: str, theme: Theme, height: float, size: int = 14
) -> None:
    """A few words over the plot, at `height` of the way down it."""
    width = min(max(text_width(line, size) for line in text.splitlines()) + 4, plot.width() - 50)
    box = QRectF(0, 0, width, paragraph_height(text, width, size))
    box.moveCenter(
        QPointF(plot.center().x(), plot.top() + 16 + box.height() / 2 + height * (plot.height() - 32 - box.height()))
    )
    fill_rounded(painter, box.adjusted(-14, -7, 14, 7), faded(QColor(theme.raised).name(), 0.96), 14)
    write_paragraph(painter, box, text, colour, size, centred=True)
