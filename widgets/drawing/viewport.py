"""Where the world lies on the canvas.

The canvas shows a plane (a, b): x across and y up, or for a world on a line, time across and x up.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from lab.scene.frame import Frame
from solvers.jit import Array
from solvers.raster.splat import Placement

Span = tuple[float, float]
Window = tuple[Span, Span]

LEFT, RIGHT, TOP, BOTTOM = 46, 62, 40, 38
STRIP_GAP = 5
CLOSEST_ZOOM = 1 / 200


@dataclass(frozen=True)
class Viewport:
    """box: (left, top, width, height) of the plot. window: what it shows, in reduced coordinates."""

    frame: Frame
    box: tuple[float, float, float, float]
    window: Window
    strip_width: float = 0.0

    @classmethod
    def fitted(
        cls, frame: Frame, area: QRectF, wanted: Window | None, scale: float, top: float, strip: float
    ) -> Viewport:
        """Fit the `wanted` ranges, in the user's units, or else the whole world. The plot lies on whole pixels."""
        room = area.adjusted(LEFT, top, -RIGHT - (0 if frame.planar else strip + STRIP_GAP), -BOTTOM)
        size = np.maximum([room.width(), room.height()], 8)
        whole = np.array(_extents(frame))
        origins, units = _units(frame)
        ranges = (np.array(wanted) - origins[:, None]) / units[:, None] if wanted else np.outer(whole, [0, 1])
        spans = np.clip(ranges[:, 1] - ranges[:, 0], whole * CLOSEST_ZOOM, whole)
        zoom = size / spans
        if frame.planar and not frame.is_phase_plane:
            zoom[:] = zoom.min()
        spans = np.minimum(size / zoom, whole)
        lows = np.clip(ranges.mean(axis=1) - spans / 2, 0, whole - spans)
        used = np.maximum(np.rint(spans * zoom * scale), 4) / scale
        left, upper = np.rint((np.array([room.left(), room.top()]) + (size - used) / 2) * scale) / scale
        across, up = np.column_stack([lows, lows + spans]).tolist()
        return cls(
            frame, (float(left), float(upper), float(used[0]), float(used[1])), (tuple(across), tuple(up)), strip
        )

    @classmethod
    def filling(cls, frame: Frame, area: QRectF) -> Viewport:
        """The whole world, with no room left for axes."""
        right = RIGHT + (0 if frame.planar else STRIP_GAP)
        return cls.fitted(frame, area.adjusted(-LEFT, -TOP, right, BOTTOM), None, 1.0, TOP, 0)

    @property
    def plot(self) -> QRectF:
        return QRectF(*self.box)

    @property
    def strip(self) -> QRectF:
        """On a line, where the terminal cost is shown and painted."""
        left, top, width, height = self.box
        return QRectF(left + width + STRIP_GAP, top, self.strip_width, height) if not self.frame.planar else QRectF()

    @property
    def lively(self) -> QRectF:
        """What can change from frame to frame: the plot, the handles on its edge, and the colour bar."""
        return self.plot.united(self.strip).adjusted(-1, -1, RIGHT, 1)

    @property
    def zoom(self) -> tuple[float, float]:
        """The painter's units in one reduced unit, across and up."""
        (a0, a1), (b0, b1) = self.window
        return self.box[2] / (a1 - a0), self.box[3] / (b1 - b0)

    @property
    def ranges(self) -> Window:
        """The window in the user's units."""
        low, high = (self.in_units(*corner) for corner in zip(*self.window, strict=True))
        return (low[0], high[0]), (low[1], high[1])

    def holds(self, point: QPointF) -> bool:
        """Whether a point is on the plot or its strip."""
        return self.plot.united(self.strip).contains(point)

    def to_canvas(self, a: Any, b: Any) -> tuple[Any, Any]:
        across, up = self.zoom
        return self.box[0] + (a - self.window[0][0]) * across, self.box[1] + (self.window[1][1] - b) * up

    def from_canvas(self, point: QPointF) -> tuple[float, float]:
        across, up = self.zoom
        return self.window[0][0] + (point.x() - self.box[0]) / across, self.window[1][1] - (
            point.y() - self.box[1]
        ) / up

    def in_units(self, a: float, b: float) -> tuple[float, float]:
        origins, units = _units(self.frame)
        return float(origins[0] + units[0] * a), float(origins[1] + units[1] * b)

    def moved(self, about: QPointF, factor: float, shift: QPointF) -> Window | None:
        """The ranges after zooming in by `factor` about a point and dragging by `shift`; None if they show it all."""
        ends = []
        for (low, high), whole, centre, drag in zip(
            self.window,
            _extents(self.frame),
            self.from_canvas(about),
            (shift.x() / self.zoom[0], -shift.y() / self.zoom[1]),
            strict=True,
        ):
            scale = max(1 / factor, whole * CLOSEST_ZOOM / (high - low))
            ends.append((centre + (low - centre) * scale - drag, centre + (high - centre) * scale - drag))
        if all(high - low >= whole * 0.999 for (low, high), whole in zip(ends, _extents(self.frame), strict=True)):
            return None
        return Viewport(self.frame, self.box, (ends[0], ends[1])).ranges

    def pixels(self, scale: float) -> tuple[int, int]:
        """The rows and columns of an image of the plot."""
        return max(round(self.box[3] * scale), 1), max(round(self.box[2] * scale), 1)

    def placement(self, scale: float) -> Placement:
        rows, columns = self.pixels(scale)
        (a0, a1), (b0, b1) = self.window
        return Placement(-a0 * columns / (a1 - a0), columns / (a1 - a0), b1 * rows / (b1 - b0), -rows / (b1 - b0))

    def pixel_centres(self, scale: float) -> tuple[Array, Array]:
        """a for each column, and b for each row from the bottom up."""
        counts = self.pixels(scale)[::-1]
        across, up = (
            low + (np.arange(n) + 0.5) * (high - low) / n for (low, high), n in zip(self.window, counts, strict=True)
        )
        return across, up

    def whole_plane(self) -> QRectF:
        """Where the whole world lies, which after zooming is larger than the plot."""
        width, height = _extents(self.frame)
        return QRectF(QPointF(*self.to_canvas(0, height)), QPointF(*self.to_canvas(width, 0)))


def _extents(frame: Frame) -> tuple[float, float]:
    return (frame.width, frame.height) if frame.planar else (1.0, 1.0)


def _units(frame: Frame) -> tuple[Array, Array]:
    """The user's coordinates at the plane's origin, and in one reduced unit of it."""
    if frame.planar:
        return np.array(frame.origin), np.full(2, frame.length)
    return np.array([0, frame.origin[0]]), np.array([frame.horizon, frame.length])
