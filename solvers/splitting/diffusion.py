"""One step of noise along one axis: the mean of ψ over a Gaussian, from three points on a line through the centres.

The points are Gauss and Hermite's, moved and narrowed to where ψ puts the mass. That is exact where log ψ is quadratic,
at any noise and any length of step. Beside a wall or the goal they stop at its face, as Shortley and Weller's do.
"""

from typing import NamedTuple

import numpy as np

from solvers.boundaries import PERIODIC, REFLECTING
from solvers.elementary import exp, greater, lesser, log
from solvers.jit import Array, fill, helper, inline
from solvers.mesh import confined
from solvers.splitting.characteristics import Step
from solvers.splitting.cubics import (
    GHOSTS,
    cubic_weights,
    empty_ghosts,
    fill_ghosts,
    limited_cubic,
    log_between,
    split_place,
)

LOGS, EXPECTATION, MASS, STEERED_MASS = range(4)
"""What is stepped. The first two go backward, and the last is tilted by a given log ψ and loses nothing."""
NEAR = 3.0
"""Within this many cells of a barrier, log ψ is too sharply bent for a cubic."""
GENTLE = 1.5
"""If log ψ rises by less than this from one centre to the next, hops of a whole cell have the right tails."""
STRAIGHT = 3.0
"""Beside a barrier ψ itself is taken as straight between two centres, unless its log differs by more than this."""
FAINTEST = 1e-20
OFFSET, CHANCE, LOG, TOP, SOURCE, OUT, VARIANCE, LINES = 0, 3, 6, 9, 10, 11, 12, 13
"""Rows of the room for one line. The first three each begin three: one for each point."""
Triple = tuple[float, float, float]


class _Cell(NamedTuple):
    """Its place on its line, how far the barriers on either side are, and log ψ on those."""

    place: int
    cells: int
    boundary: int
    below: float
    above: float
    on_lower: float
    on_upper: float


@inline
def _cell_of(barriers: Array, i: int, count: int, boundary: int) -> _Cell:
    return _Cell(i, count, boundary, barriers[0, i], barriers[1, i], barriers[2, i], barriers[3, i])


@inline
def _around(cell: _Cell, offset: float) -> tuple[int, float]:
    place = cell.place + offset
    if not 0 <= place <= cell.cells - 1:
        place = confined(place + 0.5, 1.0 * cell.cells, cell.boundary) - 0.5 if abs(place) < np.inf else 0.0
    return split_place(place)


@inline
def _last_centre(cell: _Cell, offset: float) -> tuple[float, float]:
    """If a point lies past the last centre before a barrier: that centre, and the share of the way on to the face."""
    room = cell.above if offset > 0 else cell.below
    last = np.ceil(room) - 1
    return np.copysign(last, offset), min((abs(offset) - last) / (room - last), 1.0) if abs(offset) > last else 0.0


@helper
def _log_beside_barrier(logs: Array, cell: _Cell, offset: float) -> float:
    last, past = _last_centre(cell, offset)
    first, share = _around(cell, last if past else offset)
    lower, upper = logs[np.int64(first) + 1], logs[np.int64(first) + 2]
    face = cell.on_upper if offset > 0 else cell.on_lower
    if past:
        return log_between(lower, face, past)
    if abs(upper - lower) < STRAIGHT:
        return float(lower + np.log1p(share * np.expm1(upper - lower)))
    return log_between(lower, upper, share)


@inline
def _cubic_at(logs: Array, first: int, share: float) -> float:
    one = np.uint64(1)
    return limited_cubic(logs[first], logs[first + one], logs[first + one + one], logs[first + one + one + one], share)


@helper
def _log_at(logs: Array, cell: _Cell, offset: float) -> float:
    value = _cubic_at(logs, *_around(cell, offset)) if 2 - cell.below < offset < cell.above - 2 else np.nan
    return value if abs(value) < np.inf else _log_beside_barrier(logs, cell, offset)


@inline
def _fixed_points(cell: _Cell, variance: float) -> tuple[Triple, Triple]:
    """Their offsets and chances, whatever ψ is."""
    arm = max(np.sqrt(3 * variance), 1.0)
    down, up = min(arm, cell.below), min(arm, cell.above)
    lower, upper = variance / (down * (down + up)), variance / (up * (down + up))
    scale = 1 / max(1.5 * (lower + upper), 1.0)
    return (-down, 0.0, up), (lower * scale, 1 - (lower + upper) * scale, upper * scale)


@inline
def _tilt(down: float, up: float, bend: float, variance: float) -> Triple:
    """From the rises of log ψ to either side, and its bend: the slope uphill, and the mean and relative width of the
    Gaussian that ψ makes of the noise."""
    slope, narrowing = greater(greater(down, up) - bend / 2, 0.0), 1 / (1 - variance * bend)
    return slope, variance * slope * narrowing * (1.0 if up > down else -1.0), np.sqrt(narrowing)


@inline
def _place(points: Array, i: int, variance: float, shift: float, width: float) -> None:
    """Leave in LOG the log of the ratio of the noise's density to the Gaussian's, at each point."""
    arm, pull = np.sqrt(3 * variance) * width, 0.5 / variance
    points[OFFSET, i], points[OFFSET + 1, i], points[OFFSET + 2, i] = shift - arm, shift, shift + arm
    points[CHANCE, i], points[CHANCE + 1, i], points[CHANCE + 2, i] = width / 6, width * (2 / 3), width / 6
    points[LOG, i], points[LOG + 2, i] = 1.5 - (shift - arm) ** 2 * pull, 1.5 - (shift + arm) ** 2 * pull
    points[LOG + 1, i] = -shift * shift * pull


@helper
def _place_with_care(logs: Array, cell: _Cell, variance: float, points: Array) -> None:
    """Beside a barrier, and where the parabola does not hold as far out as it points."""
    i, own = cell.place, logs[cell.place + GHOSTS]
    down, up = _log_beside_barrier(logs, cell, -1.0) - own, _log_beside_barrier(logs, cell, 1.0) - own
    near = min(cell.below, cell.above) < NEAR + np.sqrt(3 * variance)
    if own == -np.inf or (near and (max(down, up) < GENTLE or variance > 0.1)):
        offsets, chances = _fixed_points(cell, variance)
        for k in range(3):
            points[OFFSET + k, i], points[CHANCE + k, i] = offsets[k], chances[k]
            points[LOG + k, i] = _log_beside_barrier(logs, cell, offsets[k])
        return
    slope, shift, width = _tilt(down, up, 0.0, variance)
    while shift**2 > 3 * variance and not _gains(
        _log_at(logs, cell, shift) - shift**2 / (2 * variance) - own, shift, slope
    ):
        shift /= 2
    _place(points, i, variance, shift, width)
    for k in range(3):
        points[LOG + k, i] += _log_at(logs, cell, points[OFFSET + k, i])


@inline
def _gains(gain: float, shift: float, slope: float) -> bool:
    """Whether a shift gains a quarter of what the parabola promised."""
    return gain > abs(shift) * slope / 8


@helper
def _weigh_line(logs: Array, boundary: int, variances: Array, barriers: Array, points: Array) -> None:
    """Leave each cell's three points in OFFSET, what they add to the mean of ψ in CHANCE, and its log scale in TOP.
    The loops are kept apart so that most of them vectorise."""
    count = len(variances)
    for i in range(count):
        own, down, up = logs[i + 2], logs[i + 1] - logs[i + 2], logs[i + 3] - logs[i + 2]
        bend = lesser(greater(greater(logs[i] - own - 2 * down, logs[i + 4] - own - 2 * up), down + up), 0.0)
        points[TOP, i], shift, width = _tilt(down, up, bend, variances[i])
        _place(points, i, variances[i], shift, width)
    for k in range(3):
        offsets, values = points[OFFSET + k], points[LOG + k]
        for i in range(count):
            cell = _Cell(i, count, boundary, np.inf, np.inf, 0.0, 0.0)
            values[i] += _cubic_at(logs, *_around(cell, offsets[i]))
    for i in range(count):
        lowest, shift, highest = points[OFFSET, i], points[OFFSET + 1, i], points[OFFSET + 2, i]
        sound = abs(points[LOG, i] + points[LOG + 1, i] + points[LOG + 2, i]) < np.inf
        sound &= (lowest * highest < 0) | _gains(points[LOG + 1, i] - logs[i + 2], shift, points[TOP, i])
        sound &= (barriers[0, i] > NEAR - lesser(lowest, 0.0)) & (barriers[1, i] > NEAR + greater(highest, 0.0))
        if not sound and barriers[0, i] > 0:
            _place_with_care(logs, _cell_of(barriers, i, count, boundary), variances[i], points)
    for i in range(count):
        points[TOP, i] = greater(greater(points[LOG, i], points[LOG + 1, i]), points[LOG + 2, i])
    for k in range(3):
        chances, values, tops = points[CHANCE + k], points[LOG + k], points[TOP]
        for i in range(count):
            chances[i] *= exp(values[i] - tops[i])


@inline
def _exchange(line: Array, cell: _Cell, offset: float, mass: float, arrival: float) -> float:
    """Read a line at a point; or if there is a `mass`, add that to it there, which is the transpose."""
    last, past = _last_centre(cell, offset)
    (first, share), total = _around(cell, last if past else offset), 0.0
    weights = cubic_weights(share) if 2 - cell.below < offset < cell.above - 2 else (0.0, 1 - share, share, 0.0)
    for tap in range(4):
        total += weights[tap] * line[np.int64(first) + tap]
        line[np.int64(first) + tap] += weights[tap] * (1 - past) * mass
    return total + past * (arrival * ((cell.on_upper if offset > 0 else cell.on_lower) > -np.inf) - total)


@helper
def spread(
    kind: int, step: Step, axis: int, share: float, field: Array, guide: Array, lines: Array, arrival: float
) -> None:
    """For a `share` of a step. The `guide` is the log ψ that tilts a steered mass, and `arrival` an expectation's
    value on the goal. `lines` is room to work in."""
    (ny, nx), boundary = field.shape, PERIODIC if step.mesh.boundaries[axis] == PERIODIC else REFLECTING
    count, stride, forward = ny if axis else nx, nx if axis else 1, kind >= MASS
    flat, read = field.reshape(-1), guide.reshape(-1) if kind == STEERED_MASS else field.reshape(-1)
    source, out, variances = (
        lines[SOURCE, : count + 2 * GHOSTS],
        lines[OUT, : count + 2 * GHOSTS],
        lines[VARIANCE, :count],
    )
    for line in range(nx if axis else ny):
        origin, barriers, occupied = line if axis else line * nx, step.barriers[axis][line], 0
        given = step.variances[axis][line]
        for i in range(count):
            source[i + GHOSTS], variances[i] = read[origin + i * stride], given[i] * share + FAINTEST
            occupied += flat[origin + i * stride] != 0
        if forward and not occupied:
            continue
        fill_ghosts(source, boundary)
        if (kind == LOGS) | (kind == STEERED_MASS):
            _weigh_line(source, boundary, variances, barriers, lines)
        if kind == LOGS:
            for i in range(count):
                out[i] = lines[TOP, i] + log(lines[CHANCE, i] + lines[CHANCE + 1, i] + lines[CHANCE + 2, i])
            for i in range(count):
                flat[origin + i * stride] = (
                    (out[i] if out[i] > -np.inf else -np.inf) if barriers[0, i] > 0 else source[i + GHOSTS]
                )
            continue
        fill(out, len(out), 0.0)
        for i in range(count):
            own, cell = flat[origin + i * stride], _cell_of(barriers, i, count, boundary)
            if cell.below == 0 or (forward and not own):
                out[i + GHOSTS] += own
                continue
            offsets, chances = _fixed_points(cell, variances[i])
            if kind == STEERED_MASS:
                offsets = lines[OFFSET, i], lines[OFFSET + 1, i], lines[OFFSET + 2, i]
                chances = lines[CHANCE, i], lines[CHANCE + 1, i], lines[CHANCE + 2, i]
                if not lines[TOP, i] > -np.inf:
                    continue
                own /= chances[0] + chances[1] + chances[2]
            for k in range(3):
                if forward:
                    _exchange(out, cell, offsets[k], own * chances[k], 0.0)
                else:
                    out[i + GHOSTS] += chances[k] * _exchange(source, cell, offsets[k], 0.0, arrival)
        empty_ghosts(out, boundary)
        for i in range(count):
            flat[origin + i * stride] = out[i + GHOSTS]
