"""Walls as the places where fine lines along each axis enter and leave them. Grids and particles share these."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solvers.jit import Array, helper, inline, kernel
from solvers.mesh import Mesh, cell_holding, per_unit

BEFORE_THE_EDGE, PAST_THE_EDGE = -1.0, 2.0
"""The faces of a wall that runs on out of the world."""
SUDDEN_PIXELS = 4


class Walls(NamedTuple):
    """The walls of each epoch, a span of time in which each face keeps one speed.

    times: (epochs + 1,) the ends of the epochs.
    first: (epochs, 2, lines + 1) for each axis, where each line's run of `faces` begins.
    faces: as they stand in the middle of their epoch; rising along each line, and by turns entering and leaving a wall.
    speeds: of each face along its line.
    sudden: (epochs,) whether walls may appear or vanish at once, as the epoch begins.
    """

    raster: Mesh
    times: Array
    first: Array
    faces: Array
    speeds: Array
    sudden: Array

    @property
    def present(self) -> bool:
        return len(self.faces) > 0

    def held(self, epoch: int) -> Walls:
        """Those of one epoch, standing still for all time."""
        times, first = np.array([0.0, 1.0]), self.first[epoch : epoch + 1]
        return Walls(self.raster, times, first, self.faces, np.zeros_like(self.speeds), np.zeros(1, np.bool_))


class Faces(NamedTuple):
    """Of each face on the lines along one `axis`."""

    axis: int
    epoch: Array
    line: Array
    position: Array


def assemble(raster: Mesh, times: Array, found: Sequence[Faces], events: Array) -> Walls:
    """Walls from their faces, in any order. They are taken to move smoothly, except at the times of the `events`."""
    epochs, lines = len(times) - 1, max(raster.shape) + 1
    runs = np.concatenate([np.empty(0, np.intp), *((2 * each.epoch + each.axis) * lines + each.line for each in found)])
    positions = np.concatenate([np.empty(0), *(each.position for each in found)])
    order = np.lexsort((positions, runs))
    first = np.searchsorted(runs[order], np.arange(2 * epochs * lines)).astype(np.int32).reshape(epochs, 2, lines)
    sudden = events.searchsorted(times[:-1] + 1e-9) > events.searchsorted(times[:-1] - 1e-9)
    walls = Walls(raster, times, first, positions[order], np.zeros(len(order)), sudden)
    if epochs > 1:
        _find_speeds(walls)
        if not raster.planar:
            _mark_sudden(walls)
    return walls


def with_images(found: Sequence[Faces], axis: int, period: float) -> list[Faces]:
    """The faces, and for those along a periodic axis their images on either side, so that walls are seen round it."""
    along = [each for each in found if each.axis == axis]
    epoch, line, position = (np.concatenate([each[k] for each in along]) for k in (1, 2, 3))
    position = np.add.outer([-period, 0, period], np.clip(position, 0, period)).ravel()
    faces, counts = np.unique([np.tile(epoch, 3), np.tile(line, 3), position], axis=1, return_counts=True)
    epoch, line, position = faces[:, counts % 2 == 1]  # a wall that goes on past the seam has no face there
    return [*(each for each in found if each.axis != axis), Faces(axis, epoch.astype(int), line.astype(int), position)]


def no_walls(width: float, height: float) -> Walls:
    """Walls with no faces, in a world of these reduced sides."""
    return assemble(Mesh.covering(width, height, 8), np.array([0.0, 1.0]), [], np.empty(0))


@inline
def _nearest_alike(walls: Walls, face: int, own_begin: int, begin: int, end: int) -> int:
    """Of the faces from `begin` to `end` that look the same way as this one, the nearest; or −1."""
    best = -1
    for other in range(begin + (face - own_begin) % 2, end, 2):
        if best < 0 or abs(walls.faces[other] - walls.faces[face]) < abs(walls.faces[best] - walls.faces[face]):
            best = other
    return best


@inline
def _speed_toward(walls: Walls, epoch: int, other: int, axis: int, line: int, face: int) -> float:
    """From where a face stands in a neighbouring epoch; NaN if it is not there."""
    if not 0 <= other < len(walls.sudden) or walls.sudden[max(epoch, other)]:
        return np.nan
    begin, end = walls.first[epoch, axis, line], walls.first[epoch, axis, line + 1]
    their_begin, their_end = walls.first[other, axis, line], walls.first[other, axis, line + 1]
    match = _nearest_alike(walls, face, begin, their_begin, their_end)
    if match < 0 or _nearest_alike(walls, match, their_begin, begin, end) != face or not 0 < walls.faces[match] < 1:
        return np.nan
    apart = (walls.times[other] + walls.times[other + 1] - walls.times[epoch] - walls.times[epoch + 1]) / 2
    return (walls.faces[match] - walls.faces[face]) / apart


@kernel
def _find_speeds(walls: Walls) -> None:
    for epoch in range(len(walls.sudden)):
        for axis in range(2):
            for line in range(walls.first.shape[2] - 1):
                for face in range(walls.first[epoch, axis, line], walls.first[epoch, axis, line + 1]):
                    before = _speed_toward(walls, epoch, epoch - 1, axis, line, face)
                    after = _speed_toward(walls, epoch, epoch + 1, axis, line, face)
                    before, after = after if np.isnan(before) else before, before if np.isnan(after) else after
                    # The harmonic mean ignores a jump on one side.
                    if before * after > 0 and 0 < walls.faces[face] < 1:
                        walls.speeds[face] = 2 * before * after / (before + after)


@kernel
def _mark_sudden(walls: Walls) -> None:
    """On a line, find the epochs whose walls do not begin where the last ones ended."""
    pixel = walls.raster.width / walls.raster.nx
    for epoch in range(1, len(walls.sudden)):
        was, now = walls.first[epoch - 1, 0], walls.first[epoch, 0]
        since, until = (
            (walls.times[epoch] - walls.times[epoch - 1]) / 2,
            (walls.times[epoch + 1] - walls.times[epoch]) / 2,
        )
        walls.sudden[epoch] |= was[1] - was[0] != now[1] - now[0]
        for k in range(0 if walls.sudden[epoch] else now[1] - now[0]):
            old, new = was[0] + k, now[0] + k
            leap = walls.faces[new] - walls.speeds[new] * until - walls.faces[old] - walls.speeds[old] * since
            walls.sudden[epoch] |= abs(leap) > SUDDEN_PIXELS * pixel + abs(walls.speeds[new]) * until


@inline
def span_holding(ends: Array, time: float) -> int:
    """Which span between some rising `ends` holds a time, or is nearest to it."""
    low, high = 0, len(ends) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if ends[middle] <= time:
            low = middle
        else:
            high = middle
    return low


@inline
def epoch_at(walls: Walls, time: float) -> int:
    """The epoch that holds a share of the horizon."""
    return span_holding(walls.times, time)


@inline
def faces_of_line(walls: Walls, epoch: int, axis: int, across: float) -> tuple[int, int]:
    """The first face, and one past the last, on the line along an axis that is nearest to `across`."""
    lines, length = (walls.raster.nx, walls.raster.width) if axis else (walls.raster.ny, walls.raster.height)
    line = np.int64(cell_holding(across, per_unit(lines, length), lines))
    return walls.first[epoch, axis, line], walls.first[epoch, axis, line + 1]


class Gap(NamedTuple):
    """A free stretch along an axis, and the speeds of its two ends. In a wall it has no length."""

    low: float
    high: float
    low_speed: float
    high_speed: float


@inline
def gap_at(walls: Walls, epoch: int, time: float, axis: int, along: float, across: float) -> Gap:
    """The free stretch that holds a point, at a time within an epoch. A face that runs along the lines lies between two
    of them, so a point is in the wall only if it is so on both."""
    found = _gap_on_line(walls, epoch, time, axis, along, across)
    if found.low < found.high or walls.raster.height == 0:
        return found
    return _gap_on_next_line(walls, epoch, time, axis, along, across)


@helper
def _gap_on_next_line(walls: Walls, epoch: int, time: float, axis: int, along: float, across: float) -> Gap:
    pixel = walls.raster.width / walls.raster.nx if axis else walls.raster.height / walls.raster.ny
    return _gap_on_line(walls, epoch, time, axis, along, across + (pixel if across % pixel > pixel / 2 else -pixel))


@inline
def _gap_on_line(walls: Walls, epoch: int, time: float, axis: int, along: float, across: float) -> Gap:
    begin, end = faces_of_line(walls, epoch, axis, across)
    lead, ahead = time - (walls.times[epoch] + walls.times[epoch + 1]) / 2, begin
    while ahead < end and walls.faces[np.uint64(ahead)] + lead * walls.speeds[np.uint64(ahead)] <= along:
        ahead += 1
    if (ahead - begin) & 1:
        return Gap(np.float64(along), np.float64(along), 0.0, 0.0)
    low, low_speed = (walls.faces[ahead - 1], walls.speeds[ahead - 1]) if ahead > begin else (-np.inf, 0.0)
    high, high_speed = (walls.faces[ahead], walls.speeds[ahead]) if ahead < end else (np.inf, 0.0)
    return Gap(low + lead * low_speed, high + lead * high_speed, low_speed, high_speed)


@inline
def gap(walls: Walls, epoch: int, axis: int, along: float, across: float) -> tuple[float, float]:
    """Its ends on the nearest line, in the middle of an epoch."""
    found = _gap_on_line(walls, epoch, (walls.times[epoch] + walls.times[epoch + 1]) / 2, axis, along, across)
    return found.low, found.high


@helper
def is_free(walls: Walls, epoch: int, time: float, x: float, y: float) -> bool:
    """Whether a point in reduced coordinates is outside the walls at a time within an epoch."""
    along_x, along_y = gap_at(walls, epoch, time, 0, x, y), gap_at(walls, epoch, time, 1, y, x)
    return along_x.low < x < along_x.high and along_y.low < y < along_y.high
