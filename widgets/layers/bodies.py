"""How each system looks. Each is drawn about the origin, heading along x with y up, one unit to its radius."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from solvers.mppi.system import Pair
from widgets.drawing.primitives import fill_rounded, pen
from widgets.drawing.theme import Theme, faded


def _particle(painter: QPainter, colour: str, theme: Theme, _: Pair) -> None:
    painter.setPen(pen(theme.field[0], 0.3))
    painter.setBrush(QColor(colour))
    painter.drawEllipse(QPointF(), 0.8, 0.8)


def _robot(painter: QPainter, colour: str, theme: Theme, control: Pair) -> None:
    for side in (-1, 1):
        fill_rounded(painter, QRectF(-0.55, 0.95 * side - 0.2, 1.1, 0.4), theme.text, 0.15)
    painter.setPen(pen(theme.field[0], 0.12))
    painter.setBrush(QColor(colour))
    painter.drawEllipse(QPointF(), 0.95, 0.95)
    painter.setBrush(QColor(theme.field[0]))
    painter.drawPolygon([QPointF(0.7, 0), QPointF(-0.1, 0.38), QPointF(-0.1, -0.38)])


def _car(painter: QPainter, colour: str, theme: Theme, control: Pair) -> None:
    for axle, side in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        painter.save()
        painter.translate(1.05 * axle, 0.85 * side)
        painter.rotate(math.degrees(0.5 * control[1]) * (axle > 0))
        fill_rounded(painter, QRectF(-0.42, -0.2, 0.84, 0.4), theme.text, 0.14)
        painter.restore()
    fill_rounded(painter, QRectF(-1.65, -0.72, 3.4, 1.44), colour, 0.5)
    fill_rounded(painter, QRectF(0.15, -0.55, 0.6, 1.1), faded(theme.field[0], 0.8), 0.2)


def _quadrotor(painter: QPainter, colour: str, theme: Theme, control: Pair) -> None:
    wash = 0.9 + 0.7 * control[0]
    for side in (-1, 1):
        fill_rounded(painter, QRectF(1.05 * side - 0.4, 0.3 - wash, 0.8, wash), faded(theme.text, 0.14), 0.3)
        fill_rounded(painter, QRectF(1.05 * side - 0.09, 0, 0.18, 0.45), colour, 0.05)
        fill_rounded(painter, QRectF(1.05 * side - 0.6, 0.4, 1.2, 0.16), theme.text, 0.08)
    fill_rounded(painter, QRectF(-1.14, -0.1, 2.28, 0.22), colour, 0.1)
    fill_rounded(painter, QRectF(-0.45, -0.4, 0.9, 0.7), colour, 0.28)


BODIES: dict[str, Callable[[QPainter, str, Theme, Pair], None]] = {
    "particle": _particle,
    "robot": _robot,
    "car": _car,
    "quadrotor": _quadrotor,
}
