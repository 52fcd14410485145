"""A formula over the cells of a grid: which cells a sample cannot stand for, and what is truly in those."""

from typing import NamedTuple

import numpy as np

from solvers.intervals.arithmetic import CHANGE, CROSSING, HIGH, LOW, SHARPNESS, Program, bound
from solvers.jit import Array, helper, inline, kernel

MOST_PIECES, PIECES_PER_LINE = 2048, 200
"""That one cell is cut into: so many, and so many more for each line along which it may be integrated."""
SHARED_PIECES = 16_384
"""The pieces that may wait at once, shared among the cells. Past its share, a cell is integrated along lines."""
THINNEST = 2.0**-44
"""Of a cell. A piece this thin is rounding."""
_GAUSS = 0.5 / np.sqrt(3)
_OFF_CENTRE = (0.4142135, 0.5857864, 0.4472136)
"""Where a box is sampled for a witness. Its very centre is too often a special point."""
_NO_VALUES = np.empty((0, 0, 0), np.bool_)
_NOTES, _WEIGHT, _LINE = 3, 0, 1
"""A piece is a box with one more row: its share of the cell, and whether it has been narrowed to a line."""


class Cells(NamedTuple):
    """Each axis as (cell, 2) of the ends of its cells, which rise."""

    x: Array
    y: Array
    t: Array


def rough_cells(program: Program, cells: Cells, values: Array = _NO_VALUES) -> Array:
    """The flat indices of the cells (t, y, x) that may hold a jump, a kink or a feature narrower than themselves.

    For a condition, `values` of that shape may be given, and are filled in at all the other cells."""
    rough = np.zeros((len(cells.t), len(cells.y), len(cells.x)), np.bool_)
    _survey(program, cells, np.empty((200, 3, 2), np.int64), np.empty((3, 2)), program.scratch(), values, rough)
    return np.flatnonzero(rough)


def boxes_of(cells: Cells, indices: Array) -> Array:
    """(box, 3, 2)"""
    t, y, x = np.unravel_index(indices, (len(cells.t), len(cells.y), len(cells.x)))
    return np.stack([cells.x[x], cells.y[y], cells.t[t]], axis=1)


def means(program: Program, boxes: Array, coldness: float = 0.0, sharing: int = 0) -> tuple[Array, int]:
    """The mean over each box, or with a coldness c, −log(mean exp(−c·f))/c; and how many boxes were too intricate.

    The work is shared as if among the boxes, or among as many as are `sharing`."""
    out, waiting = np.empty(len(boxes)), int(np.clip(SHARED_PIECES / max(len(boxes), sharing, 1), 4, 512))
    queue = np.empty((MOST_PIECES + PIECES_PER_LINE * waiting, 4, 2))
    return out, _integrate_each(program, boxes, coldness, waiting, queue, np.empty((3, 2)), program.scratch(), out)


def witnesses(program: Program, boxes: Array, wanted: bool = True) -> Array:
    """(box, 3) a point of each box at which a condition is as `wanted`, or NaN if there is none."""
    out = np.full((len(boxes), 3), np.nan)
    scratch = np.empty((200, 3, 2)), np.empty((3, 2)), program.scratch()
    _find_each(program, np.ascontiguousarray(boxes), float(wanted), *scratch, out)
    return out


@inline
def _copy(box: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row, 0], out[row, 1] = box[row, 0], box[row, 1]


@kernel
def _survey(
    program: Program, cells: Cells, stack: Array, box: Array, nodes: Array, values: Array, rough: Array
) -> None:
    result, top = nodes[-1], 0
    for axis, ends in enumerate((cells.x, cells.y, cells.t)):
        stack[0, axis, 0], stack[0, axis, 1] = 0, len(ends)
    while top >= 0:
        block = stack[top]
        for axis, ends in enumerate((cells.x, cells.y, cells.t)):
            box[axis, 0], box[axis, 1] = ends[block[axis, 0], 0], ends[block[axis, 1] - 1, 1]
        bound(program, box, False, nodes)
        is_rough, cut, longest = False, 0, 1
        for axis in range(3):
            count = block[axis, 1] - block[axis, 0]
            is_rough |= result[CROSSING + axis] > 0 or result[SHARPNESS + axis] > count
            if result[CHANGE + axis] > 0 and count > longest:
                cut, longest = axis, count
        if is_rough and longest > 1:
            _copy(block, stack[top + 1])
            block[cut, 1] = stack[top + 1, cut, 0] = block[cut, 0] + longest // 2
            top += 1
            continue
        for t in range(block[2, 0], block[2, 1] if is_rough or len(values) else 0):
            for y in range(block[1, 0], block[1, 1]):
                row = (rough if is_rough else values)[t, y, block[0, 0] : block[0, 1]]
                for x in range(len(row)):
                    row[x] = is_rough or result[LOW] != 0
        top -= 1


@inline
def _axis_to_cut(result: Array, piece: Array, whole: Array, coldness: float) -> int:
    """−1 if the piece is smooth enough for Gauss's rule."""
    cut, most = -1, 0.0
    for axis in range(3):
        share = (piece[axis, 1] - piece[axis, 0]) / (whole[axis, 1] - whole[axis, 0])
        steep = result[SHARPNESS + axis] > 1 or result[CHANGE + axis] * abs(coldness) > 2
        need = share * (result[CROSSING + axis] if result[CROSSING + axis] > 0 else 1.0 * steep)
        if need > most and share > THINNEST:
            cut, most = axis, need
    return cut


@helper
def _integrate(
    program: Program, whole: Array, coldness: float, waiting: int, queue: Array, point: Array, nodes: Array
) -> tuple[float, bool]:
    """Pieces are cut breadth first, until each is smooth or too small to matter beside those that are done."""
    result, head, tail, exhausted = nodes[-1], 0, 1, False
    _copy(whole, queue[0, :3])
    queue[0, _NOTES, _WEIGHT], queue[0, _NOTES, _LINE] = 1.0, 0.0
    done, total, least, most, log_total = 0.0, 0.0, np.inf, -np.inf, -np.inf
    while head < tail:
        piece, weight = queue[head], queue[head, _NOTES, _WEIGHT]
        head += 1
        bound(program, piece, False, nodes)
        cut, tolerance = _axis_to_cut(result, piece, whole, coldness), 4e-3 if piece[_NOTES, _LINE] else 2e-4
        if coldness:
            best = -coldness * (result[LOW] if coldness > 0 else result[HIGH])
            negligible = np.log(weight / tolerance) + best < log_total
        else:
            at_stake = min(total - done * least, done * most - total)
            negligible = weight * (result[HIGH] - result[LOW]) < tolerance * at_stake
        exhausted |= cut >= 0 and not negligible and tail + 2 > len(queue)
        if cut >= 0 and not negligible and tail + 2 <= len(queue):
            piece[_NOTES, _WEIGHT] = weight / 2
            if tail - head >= waiting and result[CROSSING + cut] > 0 and not piece[_NOTES, _LINE]:
                piece[_NOTES, _LINE] = 1.0
                for axis in range(3):
                    if axis != cut:
                        piece[axis, 0] = piece[axis, 1] = (piece[axis, 0] + piece[axis, 1]) / 2
            _copy(piece, queue[tail])
            _copy(piece, queue[tail + 1])
            queue[tail, cut, 1] = queue[tail + 1, cut, 0] = (piece[cut, 0] + piece[cut, 1]) / 2
            tail += 2
            continue
        spread = 0
        for axis in range(3 if cut < 0 else 0):
            spread |= (result[CHANGE + axis] > 0) << axis
        weight /= 1 << (spread & 1) + (spread >> 1 & 1) + (spread >> 2)
        constant = result[LOW] == result[HIGH]
        for corner in range(8):
            if corner & ~spread:
                continue
            for axis in range(0 if constant else 3):
                offset = 0.0 if not spread >> axis & 1 else _GAUSS if corner >> axis & 1 else -_GAUSS
                point[axis, 0] = point[axis, 1] = piece[axis, 0] + (0.5 + offset) * (piece[axis, 1] - piece[axis, 0])
            if not constant:
                bound(program, point, False, nodes)
            value = result[LOW]
            if np.isfinite(value):
                done, total, least, most = done + weight, total + weight * value, min(least, value), max(most, value)
                if coldness:
                    log_total = np.logaddexp(log_total, np.log(weight) - coldness * value)
    if coldness and (most - least) * abs(coldness) > 1e-6:
        return (np.log(done) - log_total) / coldness, exhausted
    return total / done, exhausted


@kernel
def _integrate_each(
    program: Program, boxes: Array, coldness: float, waiting: int, queue: Array, point: Array, nodes: Array, out: Array
) -> int:
    intricate = 0
    for k in range(len(boxes)):
        out[k], exhausted = _integrate(program, boxes[k], coldness, waiting, queue, point, nodes)
        intricate += exhausted
    return intricate


@kernel
def _find_each(
    program: Program,
    boxes: Array,
    wanted: float,
    stack: Array,
    point: Array,
    nodes: Array,
    out: Array,
) -> None:
    result = nodes[-1]
    for k in range(len(boxes)):
        _copy(boxes[k], stack[0])
        top = 0
        for _ in range(MOST_PIECES):
            piece, cut, most = stack[top], -1, 0.0
            bound(program, piece, False, nodes)
            may, found = result[LOW] <= wanted <= result[HIGH], result[LOW] == wanted == result[HIGH]
            for axis in range(3):
                length = piece[axis, 1] - piece[axis, 0]
                point[axis, 0] = point[axis, 1] = piece[axis, 0] + _OFF_CENTRE[axis] * length
                whole = boxes[k, axis, 1] - boxes[k, axis, 0]
                if (
                    length > 1e-9 * whole + 1e-14 * abs(piece[axis, 0])
                    and result[CROSSING + axis] * length > most * whole
                ):
                    cut, most = axis, result[CROSSING + axis] * length / whole
            if may and not found:
                # Only an equals sign can make a set with no thickness.
                thin = cut < 0 and program.equates and wanted > 0
                bound(program, piece if thin else point, thin, nodes)
                found = result[LOW] == wanted
            if found:
                for axis in range(3):
                    out[k, axis] = point[axis, 0]
                break
            if may and cut >= 0:
                _copy(piece, stack[top + 1])
                piece[cut, 1] = stack[top + 1, cut, 0] = (piece[cut, 0] + piece[cut, 1]) / 2
                top += 1
            else:
                top -= 1
            if top < 0:
                break
