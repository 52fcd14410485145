"""A canvas that is a diagram and no map. It is drawn on a sheet of a fixed size, which is scaled to fit."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from widgets.drawing.primitives import fill_rounded
from widgets.drawing.theme import Theme
from widgets.plots.plot import Plot, box_of, draw_plot

WIDTH, HEIGHT = 800, 500
PLOT_SCALE = 1.25


@contextmanager
def scaled(painter: QPainter, corner: QPointF, factor: float) -> Iterator[None]:
    painter.save()
    painter.translate(corner)
    painter.scale(factor, factor)
    yield
    painter.restore()


def on_sheet(a: float, b: float) -> QPointF:
    """From a point of the canvas' plane."""
    return QPointF(a * WIDTH, HEIGHT - b * WIDTH)


def draw_large_plot(painter: QPainter, area: QRectF, plot: Plot, theme: Theme) -> None:
    with scaled(painter, area.topLeft(), PLOT_SCALE):
        draw_plot(painter, _unscaled(area), plot, theme)


def inside(area: QRectF, plot: Plot) -> QRectF:
    """Where a large plot's axes lie on the sheet."""
    box = box_of(_unscaled(area), plot)
    return QRectF(area.topLeft() + box.topLeft() * PLOT_SCALE, box.size() * PLOT_SCALE)


def place_in(area: QRectF, plot: Plot, x: float, y: float) -> QPointF:
    box = inside(area, plot)
    return QPointF(box.left() + plot.x.share(x) * box.width(), box.bottom() - plot.y.share(y) * box.height())


def draw_dot(painter: QPainter, centre: QPointF, radius: float, colour: str) -> None:
    fill_rounded(painter, QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius), colour, radius)


def _unscaled(area: QRectF) -> QRectF:
    return QRectF(QPointF(), area.size() / PLOT_SCALE)
