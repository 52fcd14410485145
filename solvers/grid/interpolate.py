"""Reading log ψ between the centres, without seeing through walls. Beside a wall ψ grows as the distance from it."""

import numpy as np

from solvers.jit import Array, inline, kernel
from solvers.mesh import Mesh, between_centres, per_unit
from solvers.walls import Walls, epoch_at, gap, is_free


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
        side = (mesh.width, mesh.height)[axis]
        pair[axis] = side - np.abs(side - np.abs(pair[axis]))
        before, after = log_at(mesh, walls, time, logs, pair)
        slopes.append((after - before) / (2 * half) if half > 0 and min(before, after) > -np.inf else np.nan)
    return np.array(slopes)


def free_points(walls: Walls, time: float, points: Array) -> Array:
    out = np.empty(points.shape[1], np.bool_)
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
        out[k] = is_free(walls, epoch, points[0, k], points[1, k])


@inline
def _along(
    first: float, second: float, share: float, at: float, ends: tuple[float, float], free: tuple[float, float]
) -> float:
    """Between two logs at `ends`, of which only those in the free stretch count."""
    low, high = free
    sees_first, sees_second = low < ends[0] < high and first > -np.inf, low < ends[1] < high and second > -np.inf
    if sees_first and sees_second:
        return first + share * (second - first)
    if sees_first:
        return float(first + (np.log((high - at) / (high - ends[0])) if high <= ends[1] else 0.0))
    if sees_second:
        return float(second + (np.log((at - low) / (ends[1] - low)) if low >= ends[0] else 0.0))
    return -np.inf


@kernel
def _read(mesh: Mesh, walls: Walls, time: float, logs: Array, points: Array, out: Array) -> None:
    epoch = epoch_at(walls, time)
    dx, dy = mesh.width / mesh.nx, mesh.height / mesh.ny
    for k in range(len(out)):
        x, y = points[0, k], points[1, k]
        i0, i1, share_x = between_centres(x, per_unit(mesh.nx, mesh.width), mesh.nx)
        j0, j1, share_y = between_centres(y, per_unit(mesh.ny, mesh.height), mesh.ny)
        xs, ys = ((i0 + 0.5) * dx, (i1 + 0.5) * dx), ((j0 + 0.5) * dy, (j1 + 0.5) * dy)
        lower = _along(
            np.float64(logs[j0, i0]), np.float64(logs[j0, i1]), share_x, x, xs, gap(walls, epoch, 0, x, ys[0])
        )
        upper = _along(
            np.float64(logs[j1, i0]), np.float64(logs[j1, i1]), share_x, x, xs, gap(walls, epoch, 0, x, ys[1])
        )
        out[k] = _along(lower, upper, share_y, y, ys, gap(walls, epoch, 1, y, x))


@kernel
def _deposit(mesh: Mesh, walls: Walls, logs: Array, points: Array, weights: Array, out: Array) -> None:
    dx, dy = mesh.width / mesh.nx, mesh.height / mesh.ny
    for k in range(len(weights)):
        x, y = points[0, k], points[1, k]
        i0, i1, share_x = between_centres(x, per_unit(mesh.nx, mesh.width), mesh.nx)
        j0, j1, share_y = between_centres(y, per_unit(mesh.ny, mesh.height), mesh.ny)
        below, above = gap(walls, 0, 1, y, x)
        total = 0.0
        for adding in (False, True):
            for j, row_share in ((j0, 1.0 - share_y), (j1, 0.0 + share_y)):
                left, right = gap(walls, 0, 0, x, (j + 0.5) * dy)
                for i, share in ((i0, 1.0 - share_x), (i1, 0.0 + share_x)):
                    if below < (j + 0.5) * dy < above and left < (i + 0.5) * dx < right and logs[j, i] > -np.inf:
                        if adding:
                            out[j, i] += weights[k] * (row_share * share + 1e-12) / total
                        else:
                            total += row_share * share + 1e-12
