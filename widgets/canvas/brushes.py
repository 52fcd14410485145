"""The brushes, and the stroke that a drag with one of them makes."""

import math
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QLineF, QPointF

from widgets.canvas.viewport import Viewport

LEAST_MOVE = 1.5
"""A point nearer than this many pixels to the last one adds nothing to a stroke."""


@dataclass(frozen=True)
class Brush:
    """`strength` is its usual value, in units of V − S₀ (for a running cost, per horizon). Some brushes have none."""

    label: str
    shortcut: str
    help: str
    colour: str
    fields: tuple[str, ...]
    strength: float | None = None


BRUSHES = {
    "penalty": Brush("Penalty", "P", "Paint a cost for lingering", "penalty", ("cost.running",), 8),
    "reward": Brush("Reward", "R", "Paint a reward for lingering", "reward", ("cost.running",), -1),
    "wall": Brush("Wall", "W", "Paint a wall, which no particle crosses", "wall", ("cost.walls",)),
    "terminal": Brush("Terminal", "T", "Paint a cost for ending here", "terminal", ("cost.terminal",), 2),
    "eraser": Brush("Eraser", "E", "Clear costs and walls", "text", ("cost.running", "cost.walls", "cost.terminal")),
}


def rounded(value: float, precision: float) -> float:
    """To the decimal place that holds `precision`, which keeps a saved preset readable."""
    return round(value, -math.floor(math.log10(precision))) + 0.0


class Trail:
    """A stroke while it is drawn. `size` is its radius as a share of the world's longer side."""

    def __init__(self, brush: Brush, value: float | None, size: float, viewport: Viewport, start: QPointF) -> None:
        frame = viewport.frame
        on_strip = not frame.planar and start.x() >= viewport.strip.left()
        fields = brush.fields
        if not frame.planar and len(fields) > 1:
            fields = tuple(name for name in fields if (name == "cost.terminal") == on_strip)
        self._only_x = not frame.planar and fields == ("cost.terminal",)
        self._settings: dict[str, Any] = {"on": fields, "radius": float(f"{size * frame.length:.3g}")}
        self._settings |= {"erase": True} if len(brush.fields) > 1 else {"value": value}
        self._points = [self._written(viewport, start)]
        self._last, self._straight = start, False

    @property
    def stroke(self) -> dict[str, Any]:
        return self._settings | {"path": ", ".join(self._points)}

    def extend(self, viewport: Viewport, point: QPointF, straight: bool) -> bool:
        """Carry the stroke on to a point, and say if that changed it. While `straight`, one line follows the cursor."""
        if QLineF(self._last, point).length() < LEAST_MOVE:
            return False
        if straight and self._straight:
            self._points.pop()
        self._points.append(self._written(viewport, point))
        self._last, self._straight = point, straight
        return True

    def _written(self, viewport: Viewport, point: QPointF) -> str:
        place = viewport.in_units(*viewport.from_canvas(point))
        words = [
            f"{rounded(at, (high - low) / 2000):.15g}" for at, (low, high) in zip(place, viewport.ranges, strict=True)
        ]
        return " ".join(words[self._only_x :])
