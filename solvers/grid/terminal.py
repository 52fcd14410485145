"""ψ at the horizon, from fine samples of its log.

Each centre takes the mean of ψ under a tent that reaches its neighbours, or a wall if that comes first. So a target
far narrower than a cell keeps its mass and its place, and nothing is seen through a wall.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from solvers.elementary import exp, log
from solvers.grid.cut_cells import CutCells
from solvers.jit import Array, inline, kernel


def project(samples: Array, cut_cells: CutCells) -> Array:
    """log ψ at the centres (ny, nx), from an equal number of samples of log ψ in each cell."""
    ny, nx = cut_cells.dead.shape
    per_row, per_column = len(samples) // ny, samples.shape[1] // nx
    # The edges reflect, and so does the border that the outermost tents cover.
    padded = np.pad(samples, ((per_row if ny > 1 else 0,) * 2, (per_column,) * 2), mode="symmetric")
    if ny > 1:
        open_field = _tent_rows(np.ascontiguousarray(_tent_rows(padded, per_row, ny).T), per_column, nx).T
    else:
        around = sliding_window_view(padded[0], 3 * per_column)[::per_column]  # so that the cells go side by side
        open_field = _tent_rows(np.ascontiguousarray(around.T), per_column, 1)
    logs = np.ascontiguousarray(open_field)
    if cut_cells.distance.min() <= 1:
        _beside_walls(padded, per_row, per_column, cut_cells.distance, logs)
    logs[cut_cells.dead] = -np.inf
    return logs


def _tent_rows(padded: Array, per_cell: int, cells: int) -> Array:
    out, top = np.zeros((cells, padded.shape[1])), np.empty(padded.shape[1])
    _average_rows(padded, per_cell, top, out)
    return out


@inline
def _offset(sample: int, per_cell: int) -> float:
    """How far one of the 3·per_cell samples around a centre lies from it, in cells."""
    return (sample + 0.5) / per_cell - 1.5


@kernel
def _average_rows(padded: Array, per_cell: int, top: Array, out: Array) -> None:
    under_tent = range((per_cell + 1) // 2, 3 * per_cell - (per_cell + 1) // 2)
    for cell in range(len(out)):
        total, norm = out[cell], 0.0
        top[:] = -np.inf
        for sample in under_tent:
            row = padded[cell * per_cell + sample]
            for i in range(len(top)):
                top[i] = max(top[i], row[i])
        for sample in under_tent:
            row, weight = padded[cell * per_cell + sample], 1 - abs(_offset(sample, per_cell))
            norm += weight
            for i in range(len(top)):
                total[i] += weight * exp(row[i] - top[i])
        for i in range(len(top)):
            total[i] = top[i] + log(total[i] / norm)


@kernel
def _beside_walls(padded: Array, per_row: int, per_column: int, distance: Array, logs: Array) -> None:
    ny, nx = logs.shape
    for j in range(ny):
        for i in range(nx):
            left, right = distance[0, 0, j, i], distance[0, 1, j, i]
            below, above = distance[1, 0, j, i], distance[1, 1, j, i]
            # A wall may cross a corner of the tent without cutting this centre's own links.
            corner = False
            for row in range(max(j - 1, 0), min(j + 2, ny)):
                corner |= min(distance[0, 0, row, i], distance[0, 1, row, i]) <= 1
            if not (corner or min(below, above) <= 1):
                continue
            top, total, norm, nearest, fallback = -np.inf, 0.0, 0.0, np.inf, 0.0
            for row in range(3 * per_row if ny > 1 else 1):
                dy = _offset(row, per_row) if ny > 1 else 0.0
                for column in range(3 * per_column):
                    dx = _offset(column, per_column)
                    value = padded[j * per_row + row, i * per_column + column]
                    used = abs(dx) / min(right if dx > 0 else left, 1) + abs(dy) / min(above if dy > 0 else below, 1)
                    if used < nearest:
                        nearest, fallback = used, value
                    if used < 1:
                        if value > top:
                            top, total = value, total * exp(top - value)
                        total += (1 - used) * exp(value - top)
                        norm += 1 - used
            logs[j, i] = top + log(total / norm) if norm > 0 else fallback
