"""The Hamilton–Jacobi–Bellman equation as it stands, with no logarithm:

    −∂V/∂t = q + min over u of [ (b + u)·∇V + α|u|^p/p ] + Tₓ∂²V/∂x² + T_y∂²V/∂y²,    |u| ≤ bound.

Differences are central, with just enough added noise to keep each explicit step monotone. It shares no step with the
linear engine, so the two check each other.
"""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, Checkpoint, inline, kernel
from solvers.mesh import Mesh

WALL = 2.6
"""V rises as −λ·log(distance) at a wall. A centre beyond its face stands this many λ above its neighbour."""
BURST_WORK = 2e6
LONGEST_STEP = 1 / 400


class ControlChannel(NamedTuple):
    """Effort costs price·|u|^power/power, and |u| is at most `bound`. The noise along each axis is its own."""

    noise_x: float
    noise_y: float
    price: float
    power: float
    bound: float


def step_back(
    values: Array,
    mesh: Mesh,
    channel: ControlChannel,
    drift: Array,
    running: Array,
    shut: Array,
    span: float,
    control: Array,
    optimal: bool,
    checkpoint: Checkpoint,
) -> int:
    """Take `values` (ny, nx) back through a `span` of time, in place, and give the steps taken.

    drift, control: (2, ny, nx). shut: (2 axes, 2 ways, ny, nx) whether a wall cuts each link. If `optimal`, the best
    control is left in `control`; otherwise that one is followed.
    """
    padded, rates = np.empty((mesh.ny + 2, mesh.nx + 2)), np.empty((3, *mesh.shape))
    steps, most = 0, max(int(BURST_WORK / mesh.size), 1)
    while span > 0:
        checkpoint()
        span, taken = _steps(values, mesh, channel, drift, running, shut, span, control, optimal, most, padded, rates)
        steps += taken
    return steps


@inline
def _power(base: float, exponent: float) -> float:
    return float(np.exp(np.log(max(base, 1e-300)) * exponent))


@kernel
def _steps(
    values: Array,
    mesh: Mesh,
    channel: ControlChannel,
    drift: Array,
    running: Array,
    shut: Array,
    span: float,
    control: Array,
    optimal: bool,
    most: int,
    padded: Array,
    rates: Array,
) -> tuple[float, int]:
    ny, nx = values.shape
    per_x, per_y = nx / mesh.width, ny / mesh.height if mesh.height > 0 else 0.0
    noise_x, noise_y, price, power, bound = channel
    quadratic, wall = power == 2, WALL * 2 * price * noise_x
    for step in range(most):
        for j in range(-1, ny + 1):
            source, row = values[min(max(j, 0), ny - 1)], padded[j + 1, 1:]
            for i in range(nx):
                row[i] = source[i]
            padded[j + 1, 0], row[nx] = source[0], source[nx - 1]
        fastest = 0.0
        for j in range(ny):
            below, west, middle, east, above = (
                padded[j, 1:],
                padded[j + 1],
                padded[j + 1, 1:],
                padded[j + 1, 2:],
                padded[j + 2, 1:],
            )
            change, pace, effort, u_x, u_y = rates[0, j], rates[1, j], rates[2, j], control[0, j], control[1, j]
            no_left, no_right, no_down, no_up = shut[0, 0, j], shut[0, 1, j], shut[1, 0, j], shut[1, 1, j]
            for i in range(nx if optimal else 0):
                left, right = wall if no_left[i] else west[i] - middle[i], wall if no_right[i] else east[i] - middle[i]
                down, up = wall if no_down[i] else below[i] - middle[i], wall if no_up[i] else above[i] - middle[i]
                u_x[i], u_y[i] = (left - right) * (per_x / 2 / price), (down - up) * (per_y / 2 / price)
            for i in range(nx if optimal and not quadratic else 0):
                gain = _power(u_x[i] ** 2 + u_y[i] ** 2, (1 / (power - 1) - 1) / 2)
                u_x[i], u_y[i] = u_x[i] * gain, u_y[i] * gain
            for i in range(nx if bound < np.inf else 0):
                gain = min(bound / np.sqrt(u_x[i] ** 2 + u_y[i] ** 2), 1.0)
                u_x[i], u_y[i] = u_x[i] * gain, u_y[i] * gain
            for i in range(nx):
                effort[i] = u_x[i] ** 2 + u_y[i] ** 2
            for i in range(0 if quadratic else nx):
                effort[i] = _power(effort[i], power / 2)
            wind_x, wind_y, running_cost = drift[0, j], drift[1, j], running[j]
            for i in range(nx):
                left, right = wall if no_left[i] else west[i] - middle[i], wall if no_right[i] else east[i] - middle[i]
                down, up = wall if no_down[i] else below[i] - middle[i], wall if no_up[i] else above[i] - middle[i]
                along_x, along_y = (wind_x[i] + u_x[i]) * (per_x / 2), (wind_y[i] + u_y[i]) * (per_y / 2)
                hop_x, hop_y = max(noise_x * per_x**2, abs(along_x)), max(noise_y * per_y**2, abs(along_y))
                moving = (
                    (hop_x + along_x) * right
                    + (hop_x - along_x) * left
                    + (hop_y + along_y) * up
                    + (hop_y - along_y) * down
                )
                change[i], pace[i] = running_cost[i] + effort[i] * (price / power) + moving, hop_x + hop_y
            # Integers order as positive floats do, and their maximum vectorises.
            ordered, highest = pace.view(np.int64), 0
            for i in range(nx):
                highest = max(highest, ordered[i])
            fastest = max(fastest, np.int64(highest).view(np.float64))
        dt = min(span, 0.4 / fastest, LONGEST_STEP)
        for j in range(ny):
            row, change = values[j], rates[0, j]
            for i in range(nx):
                row[i] += dt * change[i]
        span -= dt
        if not span > 0:
            return 0.0, step + 1
    return span, most
