"""The steady state of a chain,  Σ hop·(u′ − u) − leak·u + source = 0,  solved directly.

Cells are eliminated in the order of nested dissection, by Grassmann, Taksar and Heyman's method: each pivot is the
sum of what leaves a cell, never a difference. So a leak of 1e-100 beside hops of 1 is kept, and so is a rare exit.
"""

import functools
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from solvers.grid.chain import Chain
from solvers.jit import Array, Checkpoint, fill, helper, keep_going, kernel

LEAF = 16
LEAST_LEAK = 1e-200
"""Every cell leaks at least this, so a region that has no way out gets a huge mean time, and not 0/0."""
FOREVER = 1e150
TRUSTED = 1e-250
"""In one pass ψ is exact down to this share of its largest fixed value. What lies lower is solved again, rescaled."""
MOST_PASSES_WORK = 4e6
"""Passes times cells. Cells that lie deeper than so many passes reach are left out."""
BURST_WORK = 2e7


class _Plan(NamedTuple):
    """boxes: (n, 10), children first. Each holds the ends (left, right, bottom, top) of a rectangle and of the line
    that cuts it, or for a leaf of itself again; then where its cells, and its rows, are kept."""

    boxes: Array
    work: Array
    cells: int
    rows: int
    front: int
    stack: int


def solve_steady(
    chain: Chain, fixed: Array, values: Array, source: float = 0.0, checkpoint: Checkpoint = keep_going
) -> Array:
    """(ny, nx) of u, which has the given `values` on the `fixed` cells and is 0 in walls. It is ∞ throughout if a
    negative killing rate outgrows every way out."""
    rates, given = chain.rates, fixed | chain.dead
    hops = np.zeros((2, 2, *given.shape))
    hops[: len(rates)] = rates[:, :2] * ~given
    leak = rates[0, 2]
    if len(rates) == 2:  # both axes see the killing at the centre
        leak = np.maximum(leak + rates[1, 2] - (rates[0, 3] + rates[1, 3]) / 2, np.minimum(leak, rates[1, 2]))
    leak = np.where(given, 1.0, leak + chain.shared_rate + LEAST_LEAK * (source != 0))
    answer = np.where(fixed, values, np.where(chain.dead, 0.0, source))

    plan = _plan(*given.shape)
    cells, rows = np.empty(plan.cells, np.int32), np.empty(plan.rows)
    room = np.empty(plan.front), np.empty(plan.stack), np.zeros((3, 64), np.int64), np.zeros(given.size, np.int32)
    ends = np.unique([0, *np.searchsorted(plan.work, np.arange(0, plan.work[-1], BURST_WORK)), len(plan.boxes)])
    for first, last in pairwise(ends):
        checkpoint()
        if not _eliminate(plan.boxes[first:last], hops.reshape(4, -1), leak, answer.reshape(-1), cells, rows, *room):
            return np.full(given.shape, np.inf)
    ny, nx = given.shape
    _substitute(plan.boxes, ny, nx, cells, rows, answer.reshape(-1))
    return answer


def solve_steady_logs(chain: Chain, fixed: Array, logs: Array, checkpoint: Checkpoint = keep_going) -> Array:
    """log ψ, from its `logs` on the `fixed` cells, over any range. It is −∞ where no way leads to one of them."""
    logs, known = np.where(fixed, logs, -np.inf), fixed.copy()
    for _ in range(int(MOST_PASSES_WORK / fixed.size)):
        rim = known & _can_be_entered(chain, ~known & ~chain.dead)
        top = logs.max(where=rim, initial=-np.inf)
        if top == -np.inf:
            break
        psi = solve_steady(chain, known, np.exp(np.where(rim, logs - top, -np.inf)), checkpoint=checkpoint)
        found = ~known & (psi > TRUSTED)
        if not found.any():
            break
        logs[found] = top + np.log(psi[found])
        known |= found
    return logs


def _can_be_entered(chain: Chain, sources: Array) -> Array:
    entered = np.zeros_like(sources)
    for axis, rates in enumerate(chain.rates):
        for way, shift in enumerate((-1, 1)):
            entered |= np.roll(sources & (rates[way] > 0), shift, 1 - axis)
    return entered


@functools.lru_cache(maxsize=16)
def _plan(ny: int, nx: int) -> _Plan:
    boxes: list[tuple[int, ...]] = []
    work: list[int] = []
    cells = rows = front = 0

    def dissect(left: int, right: int, bottom: int, top: int) -> tuple[int, int]:
        """The size of what a box hands to its parent, and of the stack on the way."""
        nonlocal cells, rows, front
        width, height = right - left, top - bottom
        x, y = (left + right) // 2, (bottom + top) // 2
        line, first, second = (left, right, bottom, top), (0, 0), (0, 0)
        if width * height > LEAF and width >= height:
            line, first, second = (
                (x, x + 1, bottom, top),
                dissect(left, x, bottom, top),
                dissect(x + 1, right, bottom, top),
            )
        elif width * height > LEAF:
            line, first, second = (
                (left, right, y, y + 1),
                dissect(left, right, bottom, y),
                dissect(left, right, y + 1, top),
            )
        pivots = (line[1] - line[0]) * (line[3] - line[2])
        border = height * ((left > 0) + (right < nx)) + width * ((bottom > 0) + (top < ny))
        size = pivots + border
        boxes.append((left, right, bottom, top, *line, cells, rows))
        work.append(pivots * size * size + 1000)
        cells, rows, front = cells + size, rows + pivots * (size + 2), max(front, size * (size + 2))
        return border * (border + 2), max(first[1], first[0] + second[1], border * (border + 2))

    stack = dissect(0, nx, 0, ny)[1]
    return _Plan(np.array(boxes), np.cumsum(work), cells, rows, front, stack)


@helper
def _count(box: Array, ny: int, nx: int) -> tuple[int, int]:
    """The pivots of a box, and those with the cells around it."""
    pivots = (box[5] - box[4]) * (box[7] - box[6])
    across, up = (box[0] > 0) + (box[1] < nx), (box[2] > 0) + (box[3] < ny)
    return pivots, pivots + (box[3] - box[2]) * across + (box[1] - box[0]) * up


@helper
def _list_cells(box: Array, ny: int, nx: int, out: Array) -> None:
    left, right, bottom, top, listed = box[0], box[1], box[2], box[3], 0
    for x0, x1, y0, y1 in (
        (box[4], box[5], box[6], box[7]),
        (left - 1, left, bottom, top),
        (right, right + 1, bottom, top),
        (left, right, bottom - 1, bottom),
        (left, right, top, top + 1),
    ):
        for j in range(max(y0, 0), min(y1, ny)):
            for i in range(max(x0, 0), min(x1, nx)):
                out[listed] = j * nx + i
                listed += 1


@kernel
def _eliminate(
    boxes: Array,
    hops: Array,
    leak: Array,
    source: Array,
    cells: Array,
    rows: Array,
    front: Array,
    stack: Array,
    stacked: Array,
    place: Array,
) -> bool:
    """A row of a front holds the hops to each of its cells, then the leak, then the source.

    What a box leaves among the cells around it waits on the `stack`. The rows of `stacked` hold where each such block
    ends, where its cells are listed, and how many they are; stacked[1, 0] is the depth. `place` is each cell's row in
    the latest front, or −1 once it is eliminated.
    """
    ny, nx = leak.shape
    for box in boxes:
        pivots, size = _count(box, ny, nx)
        own, pitch = cells[box[8] : box[8] + size], size + 2
        _list_cells(box, ny, nx, own)
        fill(front, size * pitch, 0.0)
        for k in range(size):
            place[own[k]] = k
        for k in range(pivots):
            cell = own[k]
            j, i = divmod(cell, nx)
            front[k * pitch + size], front[k * pitch + size + 1] = leak[j, i], source[cell]
            for way, step, inside in ((0, -1, i > 0), (1, 1, i < nx - 1), (2, -nx, j > 0), (3, nx, j < ny - 1)):
                if inside and place[cell + step] >= 0:
                    front[k * pitch + place[cell + step]] = hops[way, cell]
                    front[place[cell + step] * pitch + k] = hops[way ^ 1, cell + step]
        for _ in range(0 if pivots == (box[1] - box[0]) * (box[3] - box[2]) else 2):
            depth = stacked[1, 0]
            theirs, block = cells[stacked[1, depth] :][: stacked[2, depth]], stack[stacked[0, depth - 1] :]
            for a in range(len(theirs)):
                row, given = front[place[theirs[a]] * pitch :], block[a * (len(theirs) + 2) :]
                for b in range(len(theirs)):
                    row[np.uint32(place[theirs[b]])] += given[b]
                row[size] += given[len(theirs)]
                row[size + 1] += given[len(theirs) + 1]
            stacked[1, 0] = depth - 1

        kept, depth = rows[box[9] :], stacked[1, 0] + 1
        block = stack[stacked[0, depth - 1] :]
        for a in range(size):
            row = front[a * pitch : (a + 1) * pitch]
            _pass_through(row, kept, min(a, pivots))
            if a < pivots:
                leaving = 0.0
                for b in range(a + 1, size + 1):
                    leaving += row[b]
                if leaving < 0:
                    return False
                out, share = kept[a * pitch :], 1 / leaving if leaving > 0 else 0.0
                for b in range(pitch):
                    out[b] = row[b] * share
                place[own[a]] = -1
            else:
                out, rest = block[(a - pivots) * (pitch - pivots) :], row[pivots:]
                for b in range(len(rest)):
                    out[b] = rest[b]
        stacked[0, depth] = stacked[0, depth - 1] + (size - pivots) * (pitch - pivots)
        stacked[1, depth], stacked[2, depth], stacked[1, 0] = box[8] + pivots, size - pivots, depth
    return True


@helper
def _pass_through(row: Array, kept: Array, count: int) -> None:
    """Send a row's hops to the first `count` pivots on to where those lead. Four at a time spare memory traffic."""
    pitch = len(row)
    for k in range(0, count - 3, 4):
        p, q, r, s = (
            kept[k * pitch + k :],
            kept[(k + 1) * pitch + k :],
            kept[(k + 2) * pitch + k :],
            kept[(k + 3) * pitch + k :],
        )
        a = row[k]
        b = row[k + 1] + a * p[1]
        c = row[k + 2] + a * p[2] + b * q[2]
        d = row[k + 3] + a * p[3] + b * q[3] + c * r[3]
        if a + b + c + d > 0:
            rest, p, q, r, s = row[k + 4 :], p[4:], q[4:], r[4:], s[4:]
            for n in range(len(rest)):
                rest[n] += a * p[n] + b * q[n] + c * r[n] + d * s[n]
    for k in range(count - count % 4, count):
        a, rest, p = row[k], row[k + 1 :], kept[k * pitch + k + 1 :]
        for n in range(len(rest)):
            rest[n] += a * p[n]


@kernel
def _substitute(boxes: Array, ny: int, nx: int, cells: Array, rows: Array, out: Array) -> None:
    for back in range(len(boxes)):
        box = boxes[len(boxes) - 1 - back]
        pivots, size = _count(box, ny, nx)
        own = cells[box[8] :]
        for a in range(pivots - 1, -1, -1):
            row = rows[box[9] + a * (size + 2) :]
            total = row[size + 1]
            for b in range(a + 1, size):
                total += row[b] * out[np.uint32(own[b])]
            out[own[a]] = total
