"""Reading log ψ between the centres, without seeing through walls. Beside a wall ψ grows as the distance from it."""

import numpy as np

from solvers.boundaries import PERIODIC
from solvers.jit import Array, Index, inline, kernel
from solvers.mesh import Mesh, between_centres, per_unit
from solvers.walls import Walls, epoch_at, gap, is_free

NEAR_WALL = 4.0
"""Within this many cells of a wall, it is log ψ less the log of the distance that is taken as straight."""


def log_at(mesh: Mesh, walls: Walls, time: float, logs: Array, points: Array) -> Array:
    """A slice of logs (ny, nx) at `points` (2, n). It is −∞ at a point that sees no centre."""
    out = np.empty(points.shape[1])
    _read(mesh, walls, time, logs, points, out)
    return out


def deposit(mesh: Mesh, walls: Walls, logs: Array, points: Array, weights: Array) -> Array:
    """Spread weights at `points` over the centres that they see at time 0, and at which `logs` is finite."""
    out = np.zeros(mesh.shape)
    _deposit(mesh, walls, logs, points, weights, out)
    return out


def slope_at(mesh: Mesh, walls: Walls, time: float, logs: Array, point: Array) -> Array:
    """The gradient of a slice, by differences one cell wide, or narrower beside a wall."""
    slopes = []
    for axis, spacing in enumerate(mesh.spacings):
        half = min(spacing / 2, _room_along(walls, time, axis, point[0], point[1]) / 8)
        pair = np.repeat(point[:, None], 2, axis=1)
        pair[axis] += (-half, half)
        side, period = (mesh.width, mesh.height)[axis], mesh.periods[axis]
        pair[axis] = pair[axis] % period if period else side - np.abs(side - np.abs(pair[axis]))
        before, after = log_at(mesh, walls, time, logs, pair)
        slopes.append((after - before) / (2 * half) if half > 0 and min(before, after) > -np.inf else np.nan)
    return np.array(slopes)


def room_at(walls: Walls, x: float, y: float) -> float:
    """How far a point is from the walls at time 0, along either axis."""
    return min(_room_along(walls, 0.0, axis, x, y) for axis in range(2))


def free_points(walls: Walls, time: float, points: Array) -> Array:
    """(n,) whether each of the `points` (2, n) is outside the walls at a time."""
    out = np.ones(points.shape[1], np.bool_)
    if walls.present:
        _mark_free(walls, time, points, out)
    return out


@kernel
def _room_along(walls: Walls, time: float, axis: int, x: float, y: float) -> float:
    along, across = (y, x) if axis else (x, y)
    low, high = gap(walls, epoch_at(walls, time), axis, along, across)
    return min(along - low, high - along)


@kernel
def _mark_free(walls: Walls, time: float, points: Array, out: Array) -> None:
    epoch = epoch_at(walls, time)
    for k in range(len(out)):
        out[k] = is_free(walls, epoch, time, points[0, k], points[1, k])


@inline
def _along(
    first: float, second: float, share: float, at: float, ends: tuple[float, float], free: tuple[float, float]
) -> float:
    """Between two logs at `ends`, of which only those in the free stretch count."""
    low, high = free
    sees_first, sees_second = low < ends[0] < high and first > -np.inf, low < ends[1] < high and second > -np.inf
    if sees_first and sees_second:
        value = first + share * (second - first)
        for face in free:
            if abs(at - face) < NEAR_WALL * (ends[1] - ends[0]):
                value += np.log((at - face) / (ends[0] - face)) - share * np.log((ends[1] - face) / (ends[0] - face))
        return value
    if sees_first:
        return float(first + (np.log((high - at) / (high - ends[0])) if high <= ends[1] else 0.0))
    if sees_second:
        return float(second + (np.log((at - low) / (ends[1] - low)) if low >= ends[0] else 0.0))
    return -np.inf


@inline
def _flanking(
    position: float, side: float, cells: int, boundary: int
) -> tuple[Index, Index, float, tuple[float, float]]:
    """The two cells whose centres flank a position, the share of the second, and where those centres lie."""
    lower, upper, share = between_centres(position, per_unit(cells, side), cells)
    first, second = np.int64(lower), np.int64(upper)
    if boundary == PERIODIC and first == second:
        first, second = (first, second + 1) if first else (first - 1, second)
    return first % cells, second % cells, share, ((first + 0.5) * (side / cells), (second + 0.5) * (side / cells))


@inline
def _sag(line: Array, first: int, second: int, share: float, boundary: int) -> float:
    """What a parabola adds to the straight line between two centres, if those on either side agree on its curvature."""
    if boundary != PERIODIC and (first == 0 or second == len(line) - 1):
        return 0.0
    lower, upper = np.float64(line[first]), np.float64(line[second])
    before, after = line[first - 1] - 2 * lower + upper, lower - 2 * upper + line[(second + 1) % len(line)]
    return share * (share - 1) * before * after / (before + after) if 0 < before * after < np.inf else 0.0


@kernel
def _read(mesh: Mesh, walls: Walls, time: float, logs: Array, points: Array, out: Array) -> None:
    epoch = epoch_at(walls, time)
    dx, dy = mesh.width / mesh.nx, mesh.height / mesh.ny
    for k in range(len(out)):
        x, y = points[0, k], points[1, k]
        i0, i1, share_x, xs = _flanking(x, mesh.width, mesh.nx, mesh.boundaries[0])
        j0, j1, share_y, ys = _flanking(y, mesh.height, mesh.ny, mesh.boundaries[1])
        lower = _along(
            np.float64(logs[j0, i0]), np.float64(logs[j0, i1]), share_x, x, xs, gap(walls, epoch, 0, x, ys[0])
        )
        upper = _along(
            np.float64(logs[j1, i0]), np.float64(logs[j1, i1]), share_x, x, xs, gap(walls, epoch, 0, x, ys[1])
        )
        column, row = gap(walls, epoch, 1, y, x), gap(walls, epoch, 0, x, y)
        out[k] = _along(lower, upper, share_y, y, ys, column)
        if min(x - row[0], row[1] - x) > NEAR_WALL * dx and column[0] < ys[0] and ys[1] < column[1]:
            out[k] += _sag(logs[j1 if share_y > 0.5 else j0], i0, i1, share_x, mesh.boundaries[0])
        if min(y - column[0], column[1] - y) > NEAR_WALL * dy and row[0] < xs[0] and xs[1] < row[1]:
            out[k] += _sag(logs[:, i1 if share_x > 0.5 else i0], j0, j1, share_y, mesh.boundaries[1])


@kernel
def _deposit(mesh: Mesh, walls: Walls, logs: Array, points: Array, weights: Array, out: Array) -> None:
    for k in range(len(weights)):
        x, y = points[0, k], points[1, k]
        i0, i1, share_x, xs = _flanking(x, mesh.width, mesh.nx, mesh.boundaries[0])
        j0, j1, share_y, ys = _flanking(y, mesh.height, mesh.ny, mesh.boundaries[1])
        below, above = gap(walls, 0, 1, y, x)
        total = 0.0
        for adding in (False, True):
            for j, up, row_share in ((j0, ys[0], 1.0 - share_y), (j1, ys[1], 0.0 + share_y)):
                left, right = gap(walls, 0, 0, x, up)
                for i, across, share in ((i0, xs[0], 1.0 - share_x), (i1, xs[1], 0.0 + share_x)):
                    if below < up < above and left < across < right and logs[j, i] > -np.inf:
                        if adding:
                            out[j, i] += weights[k] * (row_share * share + 1e-12) / total
                        else:
                            total += row_share * share + 1e-12
