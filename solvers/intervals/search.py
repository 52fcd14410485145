"""Searching a box by halves, for a formula's least value and for its poles."""

import numpy as np

from solvers.intervals.arithmetic import CHANGE, CROSSING, HIGH, LOW, Program, bounds
from solvers.jit import Array

MOST_BOXES = 1024
"""That a search keeps at once."""
HALVINGS = 32
"""Along each axis."""
_DIRECTION = np.array([1.0, 0.618034, 0.414214])


def halved(boxes: Array, found: Array, sizes: Array) -> Array:
    """Two boxes for each, cut across the axis along which a jump may lie, or else the formula changes most.

    `found` are their bounds, and `sizes` the whole range of each axis."""
    shares = np.diff(boxes)[:, :, 0] / sizes
    crossing, change = found[:, CROSSING : CROSSING + 3], np.minimum(found[:, CHANGE : CHANGE + 3], 1e100)
    need = np.where(crossing.any(axis=1, keepdims=True), crossing * shares, change) + 1e-300 * shares
    rows, axis = np.arange(len(boxes)), need.argmax(axis=1)
    lower, upper = boxes.copy(), boxes.copy()
    lower[rows, axis, 1] = upper[rows, axis, 0] = boxes[rows, axis].mean(axis=1)
    return np.stack([lower, upper], axis=1).reshape(-1, 3, 2)


def values_at(program: Program, points: Array) -> Array:
    """(n,) the formula at `points` (n, 3) of x, y and t."""
    return bounds(program, np.stack([points, points], axis=2))[:, LOW]


def least(program: Program, wholes: Array, tolerance: float = 1e-7) -> tuple[Array, Array]:
    """The least value in each of some boxes, and where it is, by branch and bound.

    A search ends when nothing can be lower by more than the `tolerance`, as a share of the values first seen."""
    count, sizes = len(wholes), np.maximum(np.diff(wholes)[0, :, 0], 1e-300)
    best, places = np.full(count, np.inf), wholes.mean(axis=2)
    boxes, owners, slack = wholes, np.arange(count), 0.0
    most = max(MOST_BOXES // count, 32)
    for halving in range(2 * HALVINGS):
        found, points = bounds(program, boxes), boxes[:, :, 0] + 0.4817 * np.diff(boxes)[:, :, 0]
        values = np.nan_to_num(values_at(program, points), nan=np.inf, posinf=np.inf, neginf=np.inf)
        np.minimum.at(best, owners, values)
        places[owners[values == best[owners]]] = points[values == best[owners]]
        if halving == 6:
            slack = tolerance * float(np.ptp(values[np.isfinite(values)])) if np.isfinite(values).any() else 0.0
        optimistic = np.flatnonzero(found[:, LOW] < best[owners] - slack)
        # Where bounds are loose, boxes crowd around the minimum. Those with the lowest bounds or samples go on.
        orders = (optimistic[np.lexsort((key[optimistic], owners[optimistic]))] for key in (found[:, LOW], values))
        firsts = (each[np.arange(len(each)) - owners[each].searchsorted(owners[each]) < most // 2] for each in orders)
        kept = np.union1d(*firsts)
        if not len(kept):
            break
        boxes, owners = halved(boxes[kept], found[kept], sizes), owners[kept].repeat(2)
    return best, places


def poles(program: Program, whole: Array) -> Array:
    """(pole, 3) points in a box toward which the formula grows without bound. Of a line of poles, some are given."""
    boxes, sizes = whole[None], np.diff(whole)[:, 0]
    for _ in range(3 * HALVINGS):
        found = bounds(program, boxes)
        unbounded = np.flatnonzero(np.isinf(found[:, LOW]) | np.isinf(found[:, HIGH]))
        unbounded = unbounded[:: len(unbounded) // MOST_BOXES + 1]
        if not len(unbounded):
            return np.empty((0, 3))
        # Near a line of poles, only the distance across it matters.
        moving = found[unbounded, CROSSING : CROSSING + 3] > 0
        boxes = boxes[unbounded]
        if (np.diff(boxes)[:, :, 0] * moving <= sizes * 2.0**-HALVINGS).all():
            break
        boxes = halved(boxes, found[unbounded], np.maximum(sizes, 1e-300))
    # Bounds also fail at 0/0, as in x/hypot(x, y). At a true pole the values keep on growing.
    points, growing = boxes.mean(axis=2), np.zeros(len(boxes), np.bool_)
    for way in (-1, 1):
        nearby = (np.clip(points + way * 2.0**-k * sizes * _DIRECTION, *whole.T) for k in (10, 17, 24))
        far, near, nearest = (values_at(program, each) for each in nearby)
        with np.errstate(invalid="ignore"):
            growth = np.abs(nearest - near)
            growing |= np.isinf(nearest) | (growth > np.maximum(0.7 * np.abs(near - far), 1e-2 * np.abs(nearest)))
    return points[growing]
