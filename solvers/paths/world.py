"""What moves a particle and what it pays, as tables that kernels read. A table's layers divide time evenly."""

from typing import Any, NamedTuple

import numpy as np

from solvers.jit import Array, Real, fill, helper, inline
from solvers.mesh import between_centres, cell_holding, per_unit
from solvers.walls import Walls, gap, is_free


class Dynamics(NamedTuple):
    """dX = b dt + √(2T) dW in a box that reflects. drift: (layers, 2, ny, nx), with one cell if uniform.

    sideways: the kicks along y as a share of those along x. It is 0 on a line.
    """

    width: float
    height: float
    noise: float
    drift: Array
    seed: int
    sideways: float


class Ground(NamedTuple):
    """The costs, which in units of λ are

        running:  (running[layer, y, x] − least_running)·running_scale
        terminal: (terminal[y, x] + weight·|x − target|² − least_terminal)·terminal_scale

    clearance: (layers, ny, nx) the distance to the nearest wall or hard edge, where cost leaps within one tick's
    stride. hard_edges: whether there is any such edge.
    """

    walls: Walls
    running: Array
    least_running: float
    running_scale: float
    terminal: Array
    target: tuple[float, float]
    weight: float
    least_terminal: float
    terminal_scale: float
    clearance: Array
    hard_edges: bool


@inline
def fold(position: float, side: float) -> float:
    """Reflect a position into [0, side]."""
    return float(abs(position - 2 * side * np.floor(position * (0.5 / side) + 0.5))) if side > 0 else 0.0


@inline
def layer(table: Array, time: float) -> int:
    return min(int(time * len(table)), len(table) - 1)


@inline
def nearest(plane: Array, world: Dynamics, x: float, y: float) -> Any:
    ny, nx = plane.shape
    return plane[cell_holding(y, per_unit(ny, world.height), ny), cell_holding(x, per_unit(nx, world.width), nx)]


@helper
def gather_nearest(
    plane: Array, world: Dynamics, xs: Array, ys: Array, cells: Array, out: Array, located: bool = False
) -> None:
    """`nearest` for many points. `cells` is room to work in, unless they are `located` there already."""
    ny, nx = plane.shape
    flat = plane.reshape(-1)
    if len(flat) == 1:
        fill(out, len(xs), flat[0])
        return
    per_x, per_y = per_unit(nx, world.width), per_unit(ny, world.height)
    for p in range(0 if located else len(xs)):
        cells[p] = np.uint32(cell_holding(ys[p], per_y, ny) * np.uint32(nx)) + cell_holding(xs[p], per_x, nx)
    for p in range(len(xs)):
        out[p] = flat[cells[p]]


@helper
def list_equal(values: Array, count: int, wanted: Real, out: Array) -> int:
    """List in `out` which of the first `count` values equal the wanted one, and give their number."""
    found = 0
    for p in range(count):
        found += values[p] == wanted
    listed = 0
    for p in range(count if found else 0):
        out[listed] = p
        listed += values[p] == wanted
    return found


@inline
def bilinear(plane: Array, world: Dynamics, x: float, y: float) -> float:
    ny, nx = plane.shape
    i0, i1, across = between_centres(x, per_unit(nx, world.width), nx)
    j0, j1, up = between_centres(y, per_unit(ny, world.height), ny)
    lower = plane[j0, i0] + across * (plane[j0, i1] - plane[j0, i0])
    upper = plane[j1, i0] + across * (plane[j1, i1] - plane[j1, i0])
    return np.float64(lower + up * (upper - lower))


@inline
def drift_at(world: Dynamics, time: float, x: float, y: float) -> tuple[float, float]:
    field = world.drift[layer(world.drift, time)]
    return bilinear(field[0], world, x, y), bilinear(field[1], world, x, y) if world.height > 0 else 0.0


@inline
def rate_at(ground: Ground, world: Dynamics, time: float, x: float, y: float) -> float:
    return float(
        (nearest(ground.running[layer(ground.running, time)], world, x, y) - ground.least_running)
        * ground.running_scale
    )


@inline
def terminal_at(ground: Ground, world: Dynamics, x: float, y: float) -> float:
    pull = ground.weight * ((x - ground.target[0]) ** 2 + (y - ground.target[1]) ** 2)
    return (bilinear(ground.terminal, world, x, y) + pull - ground.least_terminal) * ground.terminal_scale


@inline
def clearance_at(ground: Ground, world: Dynamics, time: float, x: float, y: float) -> float:
    return np.float64(nearest(ground.clearance[layer(ground.clearance, time)], world, x, y))


@inline
def _stays_within(free: tuple[float, float], start: float, end: float, variance: float) -> float:
    """The chance that a Brownian bridge keeps to a free stretch."""
    low, high = free
    if not (low < start < high and low < end < high):
        return 0.0
    chance = 1.0
    for odds in ((start - low) * (end - low), (high - start) * (high - end)):
        if odds < 6 * variance:
            chance *= 1 - np.exp(-2 * odds / variance)
    return chance


@inline
def survival(walls: Walls, epoch: int, x: float, y: float, to_x: float, to_y: float, variance: float) -> float:
    """The chance that a Brownian path between two points touches no wall.

    Moving along x and then along y gives the exact chance beside a straight wall at any angle. The middle of the
    straight line must be free too, so that a path as drawn cuts no corner.
    """
    chance = _stays_within(gap(walls, epoch, 0, x, y), x, to_x, variance)
    if chance > 0:
        chance *= _stays_within(gap(walls, epoch, 1, y, to_x), y, to_y, variance)
    if chance > 0 and not is_free(walls, epoch, to_x, to_y):
        return 0.0
    if chance > 0 and walls.raster.height > 0:
        middle_x, middle_y = (x + to_x) / 2, (y + to_y) / 2
        left, right = gap(walls, epoch, 0, middle_x, middle_y)
        return chance if left < middle_x < right else 0.0
    return chance
