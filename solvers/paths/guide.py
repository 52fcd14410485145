"""The optimal control u* = 2T ∇log ψ, read from the slices of a grid's answer."""

from typing import Any, NamedTuple

import numpy as np

from solvers.elementary import either, greater, lesser
from solvers.jit import Array, helper, inline
from solvers.mesh import Mesh, between_centres, per_unit
from solvers.paths.world import Dynamics, Ground, rate_at
from solvers.walls import epoch_at, gap

PROBES = 8
BEYOND = 0.3
"""How far past a centre, in cells, a hard edge is looked for."""
CLOSEST = 0.4
"""Nearer to an obstacle than this, in cells, the push away from it grows no more."""

Pair = tuple[float, float]


class Guide(NamedTuple):
    """With costs measured from their least values, log ψ = tops[time] + logs[time, y, x] at rising `times`.
    With no times, there is no control.

    resolution: the length below which a particle's step is not worth halving.
    """

    mesh: Mesh
    times: Array
    logs: Array
    tops: Array
    resolution: float

    @classmethod
    def none(cls, mesh: Mesh, resolution: float = 0.0) -> "Guide":
        return cls(mesh, np.empty(0), np.empty((0, 1, 1), np.float32), np.empty(0), resolution)


@helper
def blend_slices(guide: Guide, time: float, out: Array) -> float:
    """Write the slice at any time, and give its top. A cell that is shut in one neighbouring slice takes the other."""
    later = 1
    while later < len(guide.times) - 1 and guide.times[later] < time:
        later += 1
    share = np.float32((time - guide.times[later - 1]) / (guide.times[later] - guide.times[later - 1]))
    before, after, flat = guide.logs[later - 1].reshape(-1), guide.logs[later].reshape(-1), out.reshape(-1)
    for k in range(len(flat)):
        flat[k] = _between(before[k], after[k], share)
    if later == len(guide.times) - 1 and share < 1:
        # Toward a steep Φ, log ψ falls as 1/(time left), and only reaches −Φ at the very end.
        for k in range(len(flat)):
            floor = before[k] / (np.float32(1) - share)
            flat[k] = either(floor > flat[k], floor, flat[k])
    return float(guide.tops[later - 1] + share * (guide.tops[later] - guide.tops[later - 1]))


@inline
def _between(before: Any, after: Any, share: Any) -> Any:
    return before + share * (after - before) if lesser(before, after) > np.float32(-np.inf) else greater(before, after)


@inline
def sight_margin(mesh: Mesh) -> float:
    """Farther than this from any obstacle, the four centres around a point are all in plain sight."""
    return 1.5 * max(mesh.width / mesh.nx, mesh.height / mesh.ny)


@inline
def slope(slices: Array, share: float, mesh: Mesh, x: float, y: float) -> tuple[float, float]:
    """The gradient at `share` of the way from one slice to the next, away from obstacles."""
    per_x, per_y = per_unit(mesh.nx, mesh.width), per_unit(mesh.ny, mesh.height)
    i0, i1, across = between_centres(x, per_x, mesh.nx)
    j0, j1, up = between_centres(y, per_y, mesh.ny)
    slope_x = slope_y = 0.0
    for end in range(2):
        corner, weight = slices[end, j0, i0], share if end else 1 - share
        along_x, along_y = slices[end, j0, i1] - corner, slices[end, j1, i0] - corner
        twist = slices[end, j1, i1] - corner - along_x - along_y
        slope_x += weight * (along_x + up * twist) * per_x
        slope_y += weight * (along_y + across * twist) * per_y
    return slope_x, slope_y


@inline
def opacity(ground: Ground, world: Dynamics, time: float, x: float, y: float, dx: float, dy: float) -> tuple[Any, Any]:
    """How many times ψ falls by e across cost higher than here, along a segment; and the share of the segment that
    comes before the first such fall."""
    here, length = rate_at(ground, world, time, x, y), np.sqrt(dx * dx + dy * dy)
    probes = min(int(length * max(ground.running.shape[1], ground.running.shape[2])) + 1, PROBES)
    depth, clear = 0.0, 1.0
    for probe in range(probes):
        share = (probe + 1) / probes
        excess = rate_at(ground, world, time, x + share * dx, y + share * dy) - here
        if excess > 0:
            depth += np.sqrt(excess / world.noise) * length / probes
            if depth > 1:
                clear = min(clear, (probe + 0.5) / probes)
    return depth, clear


@inline
def _stretch(
    ground: Ground,
    world: Dynamics,
    time: float,
    epoch: int,
    axis: int,
    at: float,
    across: float,
    ends: Pair,
    gain: float,
    edges: bool,
) -> tuple[float, float, bool]:
    """The free stretch around a point on a line, and whether ψ draws it through a hard edge.

    A hard edge bounds the stretch as a wall does, unless log ψ gains more from one end to the other than it costs.
    """
    low, high = gap(ground.walls, epoch, axis, at, across)
    drawn = False
    x, y = (across, at) if axis else (at, across)
    for way in range(2 if edges else 0):
        span = ends[way] - at + (ends[way] - ends[1 - way]) * BEYOND
        depth, clear = opacity(ground, world, time, x, y, 0.0 if axis else span, span if axis else 0.0)
        if depth > 1 and (gain if way else -gain) > 0.6 * depth:
            drawn = True
        elif depth > 1:
            low, high = (low, min(high, at + clear * span)) if way else (max(low, at + clear * span), high)
    return low, high, drawn


@inline
def _rise(at: float, ends: Pair, spacing: float, gain: float, low: float, high: float) -> float:
    """The slope of log ψ on a line. ψ is its distance from a near obstacle times a factor whose log is straight, or
    constant if the obstacle hides one of the ends."""
    first, second = ends
    rise, ratio = 0.0, 1.0
    if low > first - spacing:
        rise, ratio = 1 / max(at - low, spacing * CLOSEST), (second - low) / max(first - low, spacing / 1000)
    if high < second + spacing:
        rise -= 1 / max(high - at, spacing * CLOSEST)
        ratio *= max(high - second, spacing / 1000) / (high - first)
    if low < first - spacing / 16 and second + spacing / 16 < high and np.isfinite(gain):
        rise += (gain - (np.log(ratio) if ratio != 1 and second > first else 0.0)) / spacing
    return rise


@inline
def slope_near_obstacles(
    slices: Array,
    share: float,
    mesh: Mesh,
    ground: Ground,
    world: Dynamics,
    time: float,
    x: float,
    y: float,
    hasty: bool,
) -> tuple[float, float, bool]:
    """The gradient between two slices, using only centres in sight; and whether ψ draws the point through an edge.

    A `hasty` look skips the search for hard edges where the cost is the same all around, and may miss a thin one.
    """
    i0, i1, across = between_centres(x, per_unit(mesh.nx, mesh.width), mesh.nx)
    j0, j1, up = between_centres(y, per_unit(mesh.ny, mesh.height), mesh.ny)
    dx, dy = mesh.width / mesh.nx, mesh.height / mesh.ny
    at, spacings, shares = (x, y), (dx, dy), (np.float64(up), np.float64(across))
    ends = ((i0 + 0.5) * dx, (i1 + 0.5) * dx), ((j0 + 0.5) * dy, (j1 + 0.5) * dy)
    lower_left = _between(slices[0, j0, i0], slices[1, j0, i0], share)
    lower_right = _between(slices[0, j0, i1], slices[1, j0, i1], share)
    upper_left = _between(slices[0, j1, i0], slices[1, j1, i0], share)
    upper_right = _between(slices[0, j1, i1], slices[1, j1, i1], share)
    gains = (lower_right - lower_left, upper_right - upper_left), (upper_left - lower_left, upper_right - lower_right)
    epoch, drawn, edges = epoch_at(ground.walls, time), False, ground.hard_edges
    if edges and hasty:
        here, edges = rate_at(ground, world, time, x, y), False
        for side_x, side_y in ((-dx, -dy), (-dx, dy), (dx, -dy), (dx, dy)):
            edges |= rate_at(ground, world, time, x + side_x, y + side_y) != here
    sight_x = sight_y = (-np.inf, np.inf)
    total_x = total_y = weight_x = weight_y = 0.0
    # The line through the point (−1) shows how far it can see. The lines through centres in sight give the slope.
    for line in range(-1, 2 if mesh.height > 0 else 1):
        for axis in range(2 if mesh.height > 0 else 1):
            (low, high), sideways = (sight_y, sight_x) if axis else (sight_x, sight_y)
            place = at[1 - axis] if line < 0 else ends[1 - axis][line]
            gain = gains[axis][int(shares[axis] > 0.5) if line < 0 else line]
            spanned = low < ends[axis][0] and ends[axis][1] < high
            if spanned and not sideways[0] < place < sideways[1]:
                continue
            if spanned and (line < 0 or mesh.height > 0):
                low, high, pulled = _stretch(ground, world, time, epoch, axis, at[axis], place, ends[axis], gain, edges)
                drawn |= pulled
            if line < 0:
                sight_x, sight_y = (sight_x, (low, high)) if axis else ((low, high), sight_y)
            elif low < high:
                part = (shares[axis] if line else 1 - shares[axis]) + 1e-6
                rise = part * _rise(at[axis], ends[axis], spacings[axis], gain, low, high)
                if axis:
                    total_y, weight_y = total_y + rise, weight_y + part
                else:
                    total_x, weight_x = total_x + rise, weight_x + part
    return total_x / max(weight_x, 1e-9), total_y / max(weight_y, 1e-9), drawn
