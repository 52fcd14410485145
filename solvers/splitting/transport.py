"""One step along the drift: each centre takes the value at its foot. A mass goes the other way, by the transpose."""

from typing import Any

import numpy as np

from solvers.elementary import exp, log
from solvers.jit import Array, Index, helper, inline
from solvers.splitting.characteristics import CLEAR, Step, corner_share
from solvers.splitting.cubics import (
    GHOSTS,
    cubic_weights,
    empty_ghosts,
    fill_ghosts,
    limited_cubic,
    log_between,
    split_place,
)


@helper
def _pad(step: Step, field: Array, padded: Array) -> None:
    for j in range(len(field)):
        row = padded[j + GHOSTS, GHOSTS:]
        for i in range(field.shape[1]):
            row[i] = field[j, i]
        fill_ghosts(padded[j + GHOSTS], step.mesh.boundaries[0])
    for i in range(padded.shape[1]):
        fill_ghosts(padded[:, i], step.mesh.boundaries[1])


@inline
def _row_at(padded: Any, row: Index, column: Index, share: float) -> float:
    one = np.uint64(1)
    line = padded[row]
    return limited_cubic(
        line[column], line[column + one], line[column + one + one], line[column + one + one + one], share
    )


@helper
def _log_from_corners(padded: Array, sight: int, row: Index, column: Index, across: float, up: float) -> float:
    """Straight in the log between those in sight where ψ is not zero, and scaled by their share."""
    seen = alive = total = 0.0
    for corner in range(4):
        share, value = (
            corner_share(sight, corner, across, up),
            padded[row + 1 + (corner >> 1), column + 1 + (corner & 1)],
        )
        seen += share
        if share and value > -np.inf:
            alive, total = alive + share, total + share * value
    return total / alive + log(alive / seen) if alive > 1e-9 * seen else -np.inf


@helper
def carry_logs(step: Step, logs: Array, padded: Array) -> None:
    """Cubics in log ψ are exact for a Gaussian, however narrow."""
    _pad(step, logs, padded)
    one, planar = np.uint64(1), step.mesh.height > 0
    for j in range(len(logs)):
        columns, rows, paid, sights, out = step.feet[0, j], step.feet[1, j], step.paid[j], step.sight[j], logs[j]
        for i in range(len(out)):
            (column, across), (row, up) = split_place(columns[i]), split_place(rows[i])
            value = _row_at(padded, row + one, column, across)
            if planar:
                below, above = _row_at(padded, row, column, across), _row_at(padded, row + one + one, column, across)
                value = limited_cubic(below, value, above, _row_at(padded, row + one + one + one, column, across), up)
            out[i] = value - paid[i]
        for i in range(len(out)):
            if sights[i] != CLEAR or not abs(out[i]) < np.inf:
                (column, across), (row, up) = split_place(columns[i]), split_place(rows[i])
                value = _log_from_corners(padded, sights[i], np.int64(row), np.int64(column), across, up)
                out[i] = log_between(value, step.ending[j, i], step.ended[j, i]) - paid[i]


@helper
def carry_plainly(
    step: Step, field: Array, padded: Array, forward: bool, killed: bool, gains: tuple[float, float]
) -> None:
    """Backward, a path `gains` the first on reaching the goal, and the second for each unit of time."""
    if forward:
        padded[:] = 0
    else:
        _pad(step, field, padded)
    for j in range(len(field)):
        for i in range(field.shape[1]):
            mass, sight, ended, total = field[j, i], step.sight[j, i], step.ended[j, i], 0.0
            if forward and not mass:
                continue
            (first, across), (lowest, up) = split_place(step.feet[0, j, i]), split_place(step.feet[1, j, i])
            column, row, paid = np.int64(first), np.int64(lowest), step.paid[j, i] * killed
            kept = exp(-paid) if paid >= 0 else 1 / exp(paid)
            along_x, along_y, seen = cubic_weights(across), cubic_weights(up), 0.0
            for corner in range(0 if sight == CLEAR else 4):
                seen += corner_share(sight, corner, across, up)
            for tap in range(16 if sight == CLEAR else 4 if sight else 0):
                if sight == CLEAR:
                    dy, dx, weight = tap >> 2, tap & 3, along_y[tap >> 2] * along_x[tap & 3]
                else:
                    dy, dx, weight = 1 + (tap >> 1), 1 + (tap & 1), corner_share(sight, tap, across, up) / seen
                if forward:
                    padded[row + dy, column + dx] += weight * kept * mass * (1 - ended)
                else:
                    total += weight * padded[row + dy, column + dx]
            total += ended * (gains[0] * (step.ending[j, i] > -np.inf) - total)
            field[j, i] = kept * total + gains[1] * step.lasted[j, i] * (1 + kept) / 2
    if forward:
        for i in range(padded.shape[1]):
            empty_ghosts(padded[:, i], step.mesh.boundaries[1])
        for j in range(len(field)):
            empty_ghosts(padded[j + GHOSTS], step.mesh.boundaries[0])
            for i in range(field.shape[1]):
                field[j, i] = padded[j + GHOSTS, i + GHOSTS]
