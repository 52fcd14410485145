"""The optimal control u* = 2T ∇log ψ, read from the slices of a grid's answer."""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as single

from solvers.boundaries import PERIODIC
from solvers.elementary import either, greater, lesser
from solvers.jit import Array, helper, inline
from solvers.mesh import Mesh, per_unit


class FeedbackPolicy(NamedTuple):
    """With costs measured from their least values, log ψ = tops[time] + logs[time, y, x] at rising `times`.
    With no times, there is no control.

    power: ψ grows as this power of the distance from a wall. It is 1 unless there is a taste for risk.
    steepest: the most that log ψ is trusted to change over a cell in open ground.
    blur: how far from a wall that moves the slices may have it.
    draft: whether to look for obstacles only along the axes through a point, and only close by.
    """

    mesh: Mesh
    times: Array
    logs: Array
    tops: Array
    power: float = 1.0
    steepest: float = np.inf
    blur: float = 0.0
    draft: bool = False

    @classmethod
    def none(cls) -> FeedbackPolicy:
        """The policy of a passive crowd."""
        return cls(Mesh(1, 1, 1.0, 0.0), np.empty(0), np.empty((0, 1, 1), np.float32), np.empty(0))

    def room_for_slices(self) -> Array:
        """For two of them. Each has a border that mirrors or wraps its edges, though on a line only at the two ends."""
        return np.zeros((2, self.mesh.ny + 2 * self.mesh.planar, self.mesh.nx + 2), np.float32)


@helper
def blend_slices(policy: FeedbackPolicy, time: float, out: Array) -> float:
    """Write the slice at any time, and give its top. A cell that is shut in one neighbouring slice takes the other."""
    later, last = 1, len(policy.times) - 1
    while later < last and policy.times[later] < time - 1e-12:
        later += 1
    share = single(min((time - policy.times[later - 1]) / (policy.times[later] - policy.times[later - 1]), 1.0))
    ny, nx = policy.mesh.ny, policy.mesh.nx
    for j in range(len(out)):
        source = (j - 1) % ny if policy.mesh.boundaries[1] == PERIODIC else min(max(j - 1, 0), ny - 1)
        row = out[j, 1:]
        before, after = policy.logs[later - 1, source], policy.logs[later, source]
        for i in range(nx):
            row[i] = between(before[i], after[i], share)
        # Toward a steep Φ, log ψ falls as 1/(time left), and only reaches −Φ at the very end.
        for i in range(nx if later == last and share < 1 else 0):
            floor = before[i] / (single(1) - share)
            row[i] = either(floor > row[i], floor, row[i])
        out[j, 0], row[nx] = (row[nx - 1], row[0]) if policy.mesh.boundaries[0] == PERIODIC else (row[0], row[nx - 1])
    return float(policy.tops[later - 1] + share * (policy.tops[later] - policy.tops[later - 1]))


@inline
def between(before: Any, after: Any, share: Any) -> Any:
    """log ψ a `share` of the way between two slices. If one is −∞, the other."""
    return before + share * (after - before) if lesser(before, after) > single(-np.inf) else greater(before, after)


@inline
def sight_margin(policy: FeedbackPolicy) -> float:
    """Farther than this from any obstacle, the nine centres around a point are all in plain sight."""
    cell = max(policy.mesh.width / policy.mesh.nx, policy.mesh.height / policy.mesh.ny)
    return 1.2 * cell if policy.draft else 2.1 * cell + 1.5 * policy.blur


@inline
def locate(position: Any, cells_per_unit: single, cells: int) -> tuple[np.int32, single]:
    """The cell that holds a position, and how far through it that is."""
    place = single(position) * cells_per_unit
    cell = greater(lesser(np.int32(place), np.int32(cells - 1)), np.int32(0))
    return cell, place - single(cell)


@inline
def spline_rise(below: Any, own: Any, above: Any, share: single) -> Any:
    """The slope of the quadratic B-spline through a cell. It has no jumps, and is exact for a parabola."""
    return (own - below) * (single(1) - share) + (above - own) * share


@inline
def spline_value(below: Any, own: Any, above: Any, share: single) -> Any:
    """The quadratic B-spline through three cells, a `share` of the way through the middle one."""
    rest = single(1) - share
    return own + single(0.5) * ((below - own) * rest * rest + (above - own) * share * share)


@inline
def slope(slices: Array, share: float, mesh: Mesh, x: float, y: float) -> tuple[float, float]:
    """The gradient at `share` of the way from one slice to the next, away from obstacles."""
    per_x, per_y = per_unit(mesh.nx, mesh.width), per_unit(mesh.ny, mesh.height)
    (column, across), (row, up) = locate(x, per_x, mesh.nx), locate(y, per_y, mesh.ny)
    i, j, slope_x, slope_y = np.uint64(column), np.uint64(row), 0.0, 0.0
    one, two = np.uint64(1), np.uint64(2)
    for end in range(2):
        weight, first = share if end else 1 - share, slices[end, j]
        rise = spline_rise(first[i], first[i + one], first[i + two], across)
        if mesh.height > 0:
            second, third = slices[end, j + one], slices[end, j + two]
            middle = spline_rise(second[i], second[i + one], second[i + two], across)
            rise = spline_value(rise, middle, spline_rise(third[i], third[i + one], third[i + two], across), up)
            left = spline_rise(first[i], second[i], third[i], up)
            centre = spline_rise(first[i + one], second[i + one], third[i + one], up)
            right = spline_rise(first[i + two], second[i + two], third[i + two], up)
            slope_y += weight * spline_value(left, centre, right, across) * per_y
        slope_x += weight * rise * per_x
    return slope_x, slope_y
