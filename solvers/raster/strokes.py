"""Laying strokes on samples. A stroke covers the points within its radius of its path, once each.

A rectangle or an ellipse fills the box between its two points.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solvers.jit import Array, fill, inline, kernel

ADD, ERASE, MOUND = range(3)
STROKE, RECTANGLE, ELLIPSE = range(3)


class RasterStroke(NamedTuple):
    """points: (n, 2) as (column, row) coordinates. mode: ADD the value, ERASE to zero, or add a smooth MOUND of it."""

    points: Array
    radius: float
    value: float
    mode: int
    shape: int


def lay(marks: Sequence[RasterStroke], columns: Array, rows: Array, samples: Array) -> None:
    """Apply marks in order to `samples` (row, column), at even `columns` and rising `rows`. Booleans take any sum."""
    if not marks:
        return
    ends = np.cumsum([len(mark.points) for mark in marks])
    points = np.concatenate([mark.points for mark in marks])
    settings = np.array([(mark.radius, mark.value, mark.mode, mark.shape) for mark in marks], np.float64)
    step = (columns[-1] - columns[0]) / (len(columns) - 1) if len(columns) > 1 else 1.0
    _lay(points, ends, settings, float(columns[0]), float(step), rows, np.zeros(len(columns)), samples)


@inline
def _span(ax: float, ay: float, bx: float, by: float, radius: float, y: float) -> tuple[float, float]:
    """Where a row crosses the points within `radius` of a segment: its two end discs, and its two sides."""
    low, high = np.inf, -np.inf
    for cx, cy in ((ax, ay), (bx, by)):
        square = radius * radius - (y - cy) ** 2
        if square >= 0:
            low, high = min(low, cx - np.sqrt(square)), max(high, cx + np.sqrt(square))
    dx, dy = bx - ax, by - ay
    if dy != 0:
        for side in (-radius, radius):
            scale = side / np.sqrt(dx * dx + dy * dy)
            share = (y - ay - scale * dx) / dy
            if 0 <= share <= 1:
                x = ax - scale * dy + share * dx
                low, high = min(low, x), max(high, x)
    return low, high


@inline
def _mound(ax: float, ay: float, bx: float, by: float, radius: float, x: float, y: float) -> float:
    dx, dy = bx - ax, by - ay
    length = dx * dx + dy * dy
    share = min(max(((x - ax) * dx + (y - ay) * dy) / length, 0.0), 1.0) if length > 0 else 0.0
    return max(1 - ((x - ax - share * dx) ** 2 + (y - ay - share * dy) ** 2) / radius**2, 0.0) ** 2


@inline
def _span_of_box(ax: float, ay: float, bx: float, by: float, shape: float, y: float) -> tuple[float, float]:
    up = (2 * y - ay - by) / (by - ay)
    half = abs(bx - ax) / 2 * (np.sqrt(max(1 - up * up, 0.0)) if shape == ELLIPSE else 1.0)
    return (ax + bx) / 2 - half, (ax + bx) / 2 + half


@inline
def _mound_of_box(ax: float, ay: float, bx: float, by: float, shape: float, x: float, y: float) -> float:
    across, up = ((2 * x - ax - bx) / (bx - ax)) ** 2, ((2 * y - ay - by) / (by - ay)) ** 2
    height = 1 - across - up if shape == ELLIPSE else (1 - across) * (1 - up)
    return height**2 if height > 0 else 0.0


@inline
def _rows_below(rows: Array, y: float) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rows[middle] < y else (low, middle)
    return low


@kernel
def _lay(
    points: Array, ends: Array, settings: Array, x0: float, step: float, rows: Array, cover: Array, samples: Array
) -> None:
    for mark in range(len(ends)):
        path = points[ends[mark - 1] if mark else 0 : ends[mark]]
        radius, value, mode, shape = settings[mark, 0], settings[mark, 1], settings[mark, 2], settings[mark, 3]
        bottom, top = np.inf, -np.inf
        for k in range(len(path)):
            bottom, top = min(bottom, path[k, 1] - radius), max(top, path[k, 1] + radius)
        for j in range(_rows_below(rows, bottom), _rows_below(rows, top)):
            y, leftmost, rightmost = rows[j], len(cover), 0
            for k in range(0 if shape == STROKE else 1, len(path)):
                before = max(k - 1, 0)
                ax, ay, bx, by = path[before, 0], path[before, 1], path[k, 0], path[k, 1]
                if y < min(ay, by) - radius or y > max(ay, by) + radius:
                    continue
                low, high = (
                    _span(ax, ay, bx, by, radius, y) if shape == STROKE else _span_of_box(ax, ay, bx, by, shape, y)
                )
                first = int(min(max(np.ceil((low - x0) / step), 0.0), len(cover)))
                last = int(min(max(np.floor((high - x0) / step) + 1, 0.0), len(cover)))
                leftmost, rightmost = min(leftmost, first), max(rightmost, last)
                if mode == MOUND and shape != STROKE:
                    for i in range(first, last):
                        cover[i] = _mound_of_box(ax, ay, bx, by, shape, x0 + i * step, y)
                elif mode == MOUND:
                    for i in range(first, last):
                        cover[i] = max(cover[i], _mound(ax, ay, bx, by, radius, x0 + i * step, y))
                else:
                    fill(cover[first:], last - first, 1.0)
            covered, row = cover[leftmost:rightmost], samples[j, leftmost:rightmost]
            for i in range(len(covered)):
                row[i] = row[i] * (1 - covered[i]) if mode == ERASE else row[i] + value * covered[i]
                covered[i] = 0.0
