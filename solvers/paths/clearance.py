"""How far each place is from a wall, the goal, or a jump in the cost or the drift. Steps shorten only near those."""

from collections.abc import Sequence

import numpy as np

from solvers.boundaries import REFLECTING
from solvers.jit import Array, kernel
from solvers.mesh import Mesh
from solvers.paths.tables import Clearance, Dynamics
from solvers.paths.time_steps import LONGEST_TICK
from solvers.walls import Walls, epoch_at

LAYERS = 128
FORESIGHT = 2 * LONGEST_TICK
"""A layer of a planner's table also holds whatever will stand there this soon after it."""
_FAR = np.full((1, 1, 1), np.inf, np.float32)
OPEN = Clearance(np.array([0.0, 1.0]), _FAR, _FAR, False)
MOST_ENTRIES = 3e6
MOST_LAYERS, MOST_CELLS = {1: 2048, 2: 128}, {1: 4096, 2: 320}
HARD = 1.0
"""A jump in the cost is hard if it is worth this many λ in one tick."""
FELT = 0.3
"""A jump in the drift counts if it changes the log chance of a tick's step by this much."""


def may_be_hard(jump: float) -> bool:
    """Of a jump in the cost, in λ for the whole horizon."""
    return jump * LONGEST_TICK > HARD


def find_clearance(
    world: Dynamics,
    sharp_drift: bool,
    regions: Sequence[Walls],
    running: tuple[Array, Array] | None,
    scale: float,
    coarse: bool,
) -> Clearance:
    """`regions` are the walls and the goal. If the cost may have hard edges, it is given as its epochs and its table,
    and `scale` takes it to units of λ. A `coarse` table is half as fine."""
    drift_rooms, hard, walls = _rooms_in_drift(world, sharp_drift), running is not None, regions[0]
    if not (any(region.present for region in regions) or hard or drift_rooms is not None):
        return OPEN
    epochs, costs = running or (OPEN.epochs, OPEN.rooms)
    dimensions, ends = 1 + walls.raster.planar, np.union1d(walls.times, epochs)
    ends = np.append(ends[: -1 : len(ends) // MOST_LAYERS[dimensions] + 1], 1.0)
    cells = min(int((MOST_ENTRIES / (len(ends) - 1)) ** (1 / dimensions)), MOST_CELLS[dimensions] // (1 + coarse))
    mesh = Mesh.covering(world.width, world.height, cells)._replace(boundaries=world.boundaries)
    cell, table = min(mesh.spacings), np.full((len(ends) - 1, *mesh.shape), np.inf, np.float32)
    if hard:
        firsts, lasts = epochs.searchsorted(ends[:-1], "right") - 1, epochs.searchsorted(ends[1:])
        depth = 2 * np.sqrt(world.noise / scale) / cell  # twice that to which ψ enters a cost of 1
        for layer, first, last in zip(table, firsts, lasts, strict=True):
            for each in costs[first:last]:
                _mark_jumps(each, HARD / (scale * LONGEST_TICK), depth, world.width / each.shape[1] / cell, layer)
        hard = bool(table.min() < np.inf)
    edges = table.copy() if hard and any(region.present for region in regions) else None
    if drift_rooms is not None:
        np.minimum(table, _least_within(drift_rooms, mesh) / np.float32(cell), out=table)
    for region in regions:
        _mark_walls(region, ends, 0.0, table)
    if table.min() == np.inf:
        return OPEN
    rooms = _rooms_around(table, mesh)
    return Clearance(ends, rooms, (rooms if edges is None else _rooms_around(edges, mesh)) if hard else _FAR, hard)


def _rooms_around(table: Array, mesh: Mesh) -> Array:
    """From the rooms, in cells, at the features themselves. It uses the table up."""
    for axis in range(len(mesh.spacings)):  # a cell is as near as its neighbours are
        lower, upper = (table[:, :-1], table[:, 1:]) if axis else (table[..., :-1], table[..., 1:])
        both = np.minimum(lower, upper)
        lower[...] = both
        np.minimum(upper, both, out=upper)
    _spread(table)
    for axis in np.flatnonzero(mesh.periods).tolist():  # again with the seam in the middle
        half = table.shape[2 - axis] // 2
        _spread(table := np.roll(table, half, 2 - axis))
        table = np.roll(table, -half, 2 - axis)
    # Steps along axes and diagonals overstate a distance by up to 8%.
    return table * np.float32(0.92 * min(mesh.spacings))


def _rooms_in_drift(world: Dynamics, sharp: bool) -> Array | None:
    """(ny, nx) T/|jump| at each jump in the drift. An edge that the drift presses against is one too."""
    drift = world.drift
    if not drift.any():
        return None
    if drift[0].size == 2:
        drift = np.broadcast_to(drift, (len(drift), 2, 256 if world.height else 1, 256))
    jumps: Array = np.zeros(drift.shape[2:], np.float32)
    to_steps = np.sqrt(2 * LONGEST_TICK / world.noise)
    for axis in range(2 if world.height else 1):
        flows, out = (drift[:, 1].swapaxes(1, 2), jumps.T) if axis else (drift[:, 0], jumps)
        for edge, outward in ((0, -1), (-1, 1)) if world.boundaries[axis] == REFLECTING else ():
            pressing = (outward * flows[..., edge]).max(axis=0)
            out[:, edge] = np.maximum(out[:, edge], pressing * (pressing * to_steps > 1))
        for component in range(2 if sharp else 0):
            rises = np.diff(drift[:, 1 - component].swapaxes(1, 2) if axis else drift[:, component], axis=2)
            bends = np.abs(np.diff(rises, axis=2))
            bends *= 2 * bends > np.abs(rises[..., 1:]) + np.abs(rises[..., :-1])
            out[:, 1:-1] = np.maximum(out[:, 1:-1], bends.max(axis=0))
    felt = jumps * to_steps > FELT
    if not felt.any():
        return None
    rooms = np.divide(world.noise, jumps, out=np.full(jumps.shape, np.inf, np.float32), where=felt)
    pixel = np.float32(world.width / jumps.shape[1])
    # The table spreads a step in the potential over two pixels. A low one can be crossed in a few strides.
    return np.maximum(rooms, np.minimum(5 * rooms, 2 * pixel) if sharp else pixel / 2)


def _least_within(values: Array, mesh: Mesh) -> Array:
    """On another grid, the least of the values in each cell."""
    for axis, count in enumerate(mesh.shape):
        values = np.minimum.reduceat(values, np.arange(count) * values.shape[axis] // count, axis)
    return values


def distance_to(walls: Walls, mesh: Mesh) -> Array:
    """(layers, ny, nx), negative in a cell that a wall touches. The layers divide time evenly."""
    table = np.full((LAYERS if len(walls.times) > 2 else 1, *mesh.shape), np.inf, np.float32)
    _mark_walls(walls, np.linspace(0, 1, len(table) + 1), FORESIGHT, table)
    _spread(table)
    return np.minimum((table * np.float32(0.96) - np.float32(0.5)) * np.float32(min(mesh.spacings)), np.float32(2))


@kernel
def _mark_jumps(costs: Array, least: float, depth: float, pixel: float, rooms: Array) -> None:
    """Where the cost jumps by more than the `least`, the room is `depth` over the root of the jump, or two pixels."""
    (rows, columns), (ny, nx) = costs.shape, rooms.shape
    for j in range(rows):
        below, row, above = costs[max(j - 1, 0)], costs[j], costs[min(j + 1, rows - 1)]
        changes = 0
        for i in range(1, columns):
            changes += (abs(row[i] - row[i - 1]) + abs(below[i] - above[i]) + abs(above[i] - row[i])) > least / 2
        for i in range(columns if changes else 0):
            before, after = row[max(i - 1, 0)], row[min(i + 1, columns - 1)]
            if before == after and below[i] == above[i] and after == row[i]:
                continue
            for one, other in ((before - row[i], after - row[i]), (below[i] - row[i], above[i] - row[i])):
                jump = abs(one + other)
                if jump > least and 2 * jump > abs(one) + abs(other):
                    for up in range(j * ny // rows, ((j + 1) * ny - 1) // rows + 1):
                        for across in range(i * nx // columns, ((i + 1) * nx - 1) // columns + 1):
                            rooms[up, across] = min(rooms[up, across], max(depth / np.sqrt(jump), 2 * pixel))


@kernel
def _mark_walls(walls: Walls, ends: Array, foresight: float, table: Array) -> None:
    raster = walls.raster
    for layer in range(len(table) if len(walls.faces) else 0):
        for epoch in range(
            epoch_at(walls, ends[layer] + 1e-13), epoch_at(walls, ends[layer + 1] + foresight - 1e-13) + 1
        ):
            lead = (walls.times[epoch + 1] - walls.times[epoch]) / 2
            for axis in range(2 if raster.height > 0 else 1):
                plane = table[layer, :, ::1].T if axis else table[layer, :, ::1]
                (breadth, count), lines = plane.shape, raster.nx if axis else raster.ny
                per_unit = count / (raster.height if axis else raster.width)
                for line in range(lines):
                    row = plane[line * breadth // lines]
                    for face in range(walls.first[epoch, axis, line], walls.first[epoch, axis, line + 1], 2):
                        enter = (walls.faces[face] - abs(walls.speeds[face]) * lead) * per_unit
                        leave = (walls.faces[face + 1] + abs(walls.speeds[face + 1]) * lead) * per_unit
                        if leave < -1 or enter > count + 1:  # an image, on a periodic axis
                            continue
                        first, last = int(min(max(enter, 0.0), count - 1)), int(min(max(leave, 0.0), count - 1))
                        # The lines along x have marked all but the walls that run between them.
                        for cell in range(first, last + 1, max(last - first, 1) if axis else 1):
                            row[cell] = 0


@kernel
def _spread(table: Array) -> None:
    """Lower each cell to any other plus its distance in cells, by one pass up the rows and one down."""
    layers, ny, nx = table.shape
    one, diagonal = np.float32(1), np.float32(np.sqrt(2))
    for layer in range(layers):
        for visit in range(2 * ny - 1):
            j = visit if visit < ny else 2 * ny - 2 - visit
            row = table[layer, j]
            if visit:
                done = table[layer, j - 1 if visit < ny else j + 1]
                for i in range(nx):
                    slanted = min(done[max(i - 1, 0)], done[min(i + 1, nx - 1)]) + diagonal
                    row[i] = min(row[i], done[i] + one, slanted)
            left, right = row[0], row[nx - 1]
            for i in range(nx):
                left, right = min(left + one, row[i]), min(right + one, row[nx - 1 - i])
                row[i] = min(row[i], left)
                row[nx - 1 - i] = min(row[nx - 1 - i], right)
