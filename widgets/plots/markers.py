"""Shapes for the points of a curve, so that curves differ in more than colour."""

import math

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from widgets.drawing.primitives import pen

_SHAPES = ((24, 0, 3.0), (4, 45, 3.8), (3, 0, 4.0), (4, 0, 3.9), (3, 180, 4.0))
"""Regular polygons: corners, turn in degrees, and radius."""
MARKERS = 2 * len(_SHAPES)


def draw_marker(painter: QPainter, x: float, y: float, marker: int, colour: str, paper: str) -> None:
    """Neighbouring markers differ in shape, and every other one is hollow."""
    corners, turn, radius = _SHAPES[marker % len(_SHAPES)]
    angles = (math.radians(turn + 360 * corner / corners) for corner in range(corners))
    painter.setPen(pen(colour, 1.2))
    painter.setBrush(QColor(paper if marker % 2 else colour))
    painter.drawPolygon([QPointF(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles])
