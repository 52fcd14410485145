"""The gradient of log ψ beside a wall, where ψ is its distance from the wall times a factor whose log is smooth.

A jump to a cost that ψ barely enters acts as a wall that stands as deep in that cost as ψ reaches.
"""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, helper, inline
from solvers.paths.policy import FeedbackPolicy, between, sight_margin, slope
from solvers.paths.tables import CostTables, Dynamics, TimeStep, nearest
from solvers.references import by_reference
from solvers.walls import Gap, gap_at

SIGHT, EDGE_SIGHT = 6.0, 2.5
"""In cells: how far off a wall, and a jump in the cost, is taken into account."""


class _View(NamedTuple):
    """log ψ is read at `share` of the way between the `slices`. A slice has the walls where they stand in the middle of
    the epoch that follows it, which is later by this `lag`. `cheapest` is the least running cost nearby."""

    slices: Array
    share: float
    time: float
    lag: float
    cheapest: float


@inline
def _open() -> Gap:
    return Gap(-np.inf, np.inf, 0.0, 0.0)


@inline
def _log_at_centre(view: _View, planar: bool, axis: int, along: int, across: int) -> float:
    row, column = (along + 1, across + 1) if axis else (across + planar, along + 1)
    j, i = np.uint64(row), np.uint64(column)
    return np.float64(between(view.slices[0, j, i], view.slices[1, j, i], np.float32(view.share)))


@helper
def _march(
    costs: Array, axis: int, line: int, place: float, way: int, most: float, base: float, opacity: float, enough: float
) -> tuple[float, float]:
    """Along a line of the cost's pixels, each of which takes √((q − base)·opacity) from log ψ: how far it is until
    `enough` has been taken, or ∞ if that is beyond the `most`; and how much was."""
    count, depth, gone = costs.shape[0] if axis else costs.shape[1], 0.0, 0.0
    pixel = min(int(place), count - 1)
    length = pixel + 1 - place if way > 0 else place - pixel
    while gone < most and 0 <= pixel < count:
        excess = (costs[pixel, line] if axis else costs[line, pixel]) - base
        if excess > 0:
            decay = np.sqrt(excess * opacity)
            if depth + decay * length >= enough:
                return gone + (enough - depth) / decay, enough
            depth += decay * min(length, most - gone)
        gone, pixel, length = gone + length, pixel + way, 1.0
    return np.inf, depth


@inline
def _free_stretch(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    view: _View,
    axis: int,
    along: float,
    across: float,
) -> Gap:
    """Along an axis from a point. A hard edge bounds it as a wall does, unless ψ draws the point through."""
    free = (
        gap_at(cost_tables.walls, step.wall_epoch, view.time, axis, along, across)
        if len(cost_tables.walls.faces)
        else _open()
    )
    if not (view.cheapest < np.inf and free.low < free.high):
        return free
    return _within_edges(world, cost_tables, policy, step, view, axis, along, across, free)


@helper
def _within_edges(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    view: _View,
    axis: int,
    along: float,
    across: float,
    free: Gap,
) -> Gap:
    mesh, costs, low, high = policy.mesh, step.running, free.low, free.high
    side, breadth = (mesh.height, mesh.width) if axis else (mesh.width, mesh.height)
    (cells, lines), (pixels, rows) = (mesh.ny, mesh.nx) if axis else (mesh.nx, mesh.ny), costs.shape
    pixels, rows = (pixels, rows) if axis else (rows, pixels)
    share, pixel = across / breadth if breadth > 0 else 0.0, side / pixels
    row, line = min(int(share * rows), rows - 1), min(int(share * lines), lines - 1)
    opacity, place = cost_tables.running_scale / policy.power / world.noise * pixel**2, along / side * cells - 0.5
    start, per_cell = along / pixel, pixels / cells
    own = nearest(costs, world, across if axis else along, along if axis else across)
    for way in (-1, 1):
        far = _march(
            costs, axis, row, start, way, (1.0 if policy.draft else EDGE_SIGHT) * per_cell, view.cheapest, opacity, 1.0
        )[0]
        if far == np.inf:
            continue
        edge = place + way * far / per_cell
        beyond = min(max(int(np.ceil(edge) if way > 0 else np.floor(edge)), 0), cells - 1)
        before = min(max(int(np.floor(place) if way > 0 else np.ceil(place)), 0), cells - 1)
        gain = _log_at_centre(view, mesh.height > 0, axis, beyond, line)
        gain = (gain - _log_at_centre(view, mesh.height > 0, axis, before, line)) / policy.power
        depth = _march(costs, axis, row, start, way, abs(beyond - place) * per_cell, 1.0 * own, opacity, np.inf)[1]
        if not gain > 0.6 * depth - 0.3 or beyond == before:
            low, high = (low, min(high, along + far * pixel)) if way > 0 else (max(low, along - far * pixel), high)
    return Gap(low, high, free.low_speed, free.high_speed)


@inline
def _regular_slope(
    policy: FeedbackPolicy, view: _View, axis: int, along: float, line: int, own: Gap, theirs: Gap, closest: float
) -> float:
    """What a line of centres adds to the push of the walls that the point sees itself; NaN if it has nothing to say."""
    mesh, power = policy.mesh, policy.power
    cells = mesh.ny if axis else mesh.nx
    h = (mesh.height if axis else mesh.width) / cells
    blur = min(policy.blur, (theirs.high - theirs.low) / 4)
    first = int(max(np.ceil((theirs.low + blur * (theirs.low_speed != 0)) / h - 0.45), 0.0))
    last = int(min(np.floor((theirs.high - blur * (theirs.high_speed != 0)) / h - 0.55), cells - 1))
    lower = min(max(int(np.floor(along / h - 0.5)), first), last - 1)
    if lower < first:
        return np.nan
    rise = _log_at_centre(view, mesh.height > 0, axis, lower + 1, line)
    rise = (rise - _log_at_centre(view, mesh.height > 0, axis, lower, line)) / h
    sight = SIGHT * h + 3 * policy.blur
    for way, mine, face, speed in (
        (1.0, own.low, theirs.low, theirs.low_speed),
        (-1.0, own.high, theirs.high, theirs.high_speed),
    ):
        sees, distance = way * (along - mine) < sight, way * (along - face)
        if distance < sight:
            stood = face + min(max(speed * view.lag, -blur / 2), blur / 2)
            rise -= power * np.log(((lower + 1.5) * h - stood) / ((lower + 0.5) * h - stood)) / h
            rise += 0.0 if sees else power * way / max(distance, h / 2)
        elif sees and way * (along - mine) > h:  # past a corner, where the line has felt the wall already
            rise -= power * way / max(way * (along - mine), closest)
    return rise


@inline
def slope_near_walls(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    slices: Array,
    share: float,
    closest: float,
    x: float,
    y: float,
) -> tuple[float, float, float]:
    """The gradient at `share` of the way through a step, from centres in sight; and how far the nearest obstacle is
    along the axes. Nearer to one than the `closest`, the push away from it grows no more."""
    mesh, planar = policy.mesh, policy.mesh.height > 0
    spacings, margin = (mesh.width / mesh.nx, mesh.height / mesh.ny), sight_margin(policy)
    slope_x, slope_y = slope(slices, share, mesh, x, y)
    smooth = np.isfinite(slope_x + slope_y)
    if smooth:  # only the front that an explicit step leaves past a sharp Φ is steeper than this
        steepest = policy.steepest / spacings[0]
        slope_x, slope_y = min(max(slope_x, -steepest), steepest), min(max(slope_y, -steepest), steepest)
        if nearest(step.rooms, world, x, y) > margin:
            return slope_x, slope_y, np.inf
    cheapest, dearest = np.inf, -np.inf
    beside_an_edge = policy.power > 0 and nearest(step.to_edges, world, x, y) < (EDGE_SIGHT + 1) * spacings[0]
    for corner in range(5 if beside_an_edge else 0):
        dx, dy = (corner & 1) * 2 - 1, (corner & 2) - 1
        around = (x + dx * spacings[0], y + dy * spacings[1]) if corner < 4 else (x, y)
        cost = nearest(step.running, world, *around)
        cheapest, dearest = min(cheapest, cost), max(dearest, cost)
    if policy.draft and cheapest == dearest:
        cheapest = np.inf
    lag = (cost_tables.walls.times[step.wall_epoch + 1] - cost_tables.walls.times[step.wall_epoch]) / 2
    view = by_reference(_View(slices, share, step.begin + share * step.length, lag, cheapest))
    row = _free_stretch(world, cost_tables, policy, step, view, 0, x, y)
    column = _free_stretch(world, cost_tables, policy, step, view, 1, y, x) if planar else _open()
    across, up = min(x - row.low, row.high - x), min(y - column.low, column.high - y)
    distance = 1 / np.sqrt(1 / across**2 + 1 / up**2)
    # A thin wall, or a corner, may hide a centre that neither axis looks toward.
    if smooth and distance > margin and (policy.draft or not planar or nearest(step.rooms, world, x, y) > margin / 2):
        return slope_x, slope_y, distance
    for axis in range(1 + planar):
        (along, own), (aside, sideways) = ((y, column), (x, row)) if axis else ((x, row), (y, column))
        h, breadth, lines = spacings[axis], spacings[1 - axis], mesh.nx if axis else mesh.ny
        place = aside / breadth - 0.5 if planar else 0.0
        total = weight = 0.0
        for line in range(int(np.floor(place)), int(np.floor(place)) + 1 + planar):
            centre, part = (line + 0.5) * breadth, 1.001 - abs(place - line)
            if not (0 <= line < lines and sideways.low < centre < sideways.high and own.low < own.high):
                continue
            theirs = (
                _free_stretch(world, cost_tables, policy, step, view, axis, along, centre)
                if planar and not policy.draft
                else own
            )
            rise = _regular_slope(policy, view, axis, along, line, own, theirs, closest)
            if theirs.low < theirs.high and np.isfinite(rise):
                total, weight = total + part * rise, weight + part
        rise = total / weight if weight else 0.0
        for way, face in ((1.0, own.low), (-1.0, own.high)):
            if 0 < way * (along - face) < SIGHT * h + 3 * policy.blur:
                rise += policy.power * way / max(way * (along - face), closest)
        slope_x, slope_y = (slope_x, rise) if axis else (rise, slope_y if smooth else 0.0)
    return slope_x, slope_y, distance
