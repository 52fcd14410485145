"""The brushes, and the stroke that a drag with one of them makes."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from PySide6.QtCore import QLineF, QPointF

from lab.scene.model import TIMELESS, Stroke
from widgets.canvas.viewport import Viewport

OUTSET = 0.03
"""On a line, the eraser clears the start's region when it begins within this share of the horizon."""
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
    "start": Brush("Start", "S", "Paint a region for the crowd to start from", "text", ("start.region",)),
    "eraser": Brush("Eraser", "E", "Clear any paint", "text", ("cost.running", "cost.walls", "cost.terminal")),
}

SHAPES = {"freehand": "F", "line": "I", "rectangle": "B", "ellipse": "O"}
"""With the shortcut of each."""


class Tool(NamedTuple):
    """All that decides a stroke but its path. `size` is the radius as a share of the world's longer side."""

    brush: Brush
    value: float | None
    size: float
    shape: str
    during: tuple[float, float] | None


def brush_of(stroke: Stroke) -> Brush:
    if stroke.erase:
        return BRUSHES["eraser"]
    if stroke.on == ("cost.running",) and isinstance(stroke.value, float) and stroke.value < 0:
        return BRUSHES["reward"]
    return next((brush for brush in BRUSHES.values() if brush.fields == stroke.on), BRUSHES["penalty"])


def rounded(value: float, precision: float) -> float:
    """To the decimal place that holds `precision`, which keeps a saved preset readable."""
    return round(value, -math.floor(math.log10(precision))) + 0.0


class Trail:
    """A stroke while it is drawn. The eraser clears the start's region too, if the scene `has_region`."""

    def __init__(self, tool: Tool, viewport: Viewport, start: QPointF, has_region: bool) -> None:
        frame, fields, erasing = viewport.frame, tool.brush.fields, len(tool.brush.fields) > 1
        during = tool.during if frame.planar and not set(fields) <= set(TIMELESS) else None
        on_strip = not frame.planar and start.x() >= viewport.strip.left()
        if erasing and (during or not frame.planar):
            fields = tuple(name for name in fields if (name == "cost.terminal") == on_strip)
        if erasing and has_region and not during:
            at_outset = not frame.planar and viewport.from_canvas(start)[0] < OUTSET
            fields = (*fields, "start.region") if frame.planar else ("start.region",) if at_outset else fields
        self._only_x = not frame.planar and set(fields) <= set(TIMELESS)
        self._shape = tool.shape
        self._settings: dict[str, Any] = {"on": fields, "during": during}
        self._settings |= {"erase": True} if erasing else {"value": tool.value}
        boxed = tool.shape in ("rectangle", "ellipse")
        self._settings |= {"shape": tool.shape} if boxed else {"radius": float(f"{tool.size * frame.length:.3g}")}
        self._points = [self._written(viewport, start)] * (1 + boxed)
        self._start = self._last = start
        self._straight = boxed

    @property
    def stroke(self) -> dict[str, Any]:
        return self._settings | {"path": ", ".join(self._points)}

    @property
    def is_empty(self) -> bool:
        """A rectangle or an ellipse is nothing until it has been dragged open."""
        return "shape" in self._settings and self._start == self._last

    def extend(self, viewport: Viewport, point: QPointF, shift: bool) -> bool:
        """Carry the stroke on to a point, and say if that changed it.

        With `shift`, a freehand stroke runs straight, a line keeps to a multiple of 45°, and a box is square.
        """
        if QLineF(self._last, point).length() < LEAST_MOVE:
            return False
        self._last, straight = point, shift or self._shape != "freehand"
        if straight and self._straight:
            self._points.pop()
        self._points.append(self._written(viewport, self._constrained(point) if shift else point))
        self._straight = straight
        return True

    def _constrained(self, point: QPointF) -> QPointF:
        line = QLineF(self._start, point)
        if self._shape == "line":
            line.setAngle(45 * round(line.angle() / 45))
        elif self._shape != "freehand":
            line.setAngle(45 + 90 * (line.angle() // 90))
        return line.p2()

    def _written(self, viewport: Viewport, point: QPointF) -> str:
        place = viewport.in_units(*viewport.from_canvas(point))
        words = [
            f"{rounded(at, (high - low) / 2000):.15g}" for at, (low, high) in zip(place, viewport.ranges, strict=True)
        ]
        return " ".join(words[self._only_x :])
