"""The cheapest way to a goal with no noise:  |∇d| = slowness,  by upwind updates from a queue."""

import numpy as np

from solvers.jit import Array, kernel

SETTLED = 0.02
"""A cell tells its neighbours of a gain only if it is this share of a cell's width."""


def way_from(seeds: Array, slowness: Array, spacing: float) -> Array:
    """(ny, nx) of the distance from the cells in `seeds`. A cell of infinite slowness is shut, and stays ∞."""
    way = np.pad(np.where(seeds, 0.0, np.inf), 1, constant_values=np.inf)
    steps = np.pad(slowness * np.float64(spacing), 1, constant_values=np.inf)
    _relax(way.reshape(-1), steps.reshape(-1), way.shape[1], np.empty(way.size, np.int32), np.zeros(way.size, np.bool_))
    return way[1:-1, 1:-1]


@kernel
def _relax(way: Array, steps: Array, pitch: int, queue: Array, queued: Array) -> None:
    head = length = 0
    for cell in range(len(way)):
        if way[cell] == 0:
            queue[length], length = cell, length + 1
    while length:
        source, head, length = queue[head], (head + 1) % len(queue), length - 1
        queued[source] = False
        for cell in (source - 1, source + 1, source - pitch, source + pitch):
            step = steps[cell]
            if step == np.inf or way[cell] <= way[source]:
                continue
            across, up = min(way[cell - 1], way[cell + 1]), min(way[cell - pitch], way[cell + pitch])
            gap = abs(across - up)
            best = min(across, up) + step if gap >= step else (across + up + np.sqrt(2 * step * step - gap * gap)) / 2
            if best < way[cell] - SETTLED * step and not queued[cell]:
                queue[(head + length) % len(queue)], queued[cell], length = cell, True, length + 1
            way[cell] = min(way[cell], best)
