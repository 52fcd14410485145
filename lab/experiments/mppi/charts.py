"""The planner's charts: how near the walls are, where the goal is, and how long the way to it is. In reduced units."""

import functools
from typing import NamedTuple

import numpy as np

from lab.scene.fields import Field
from lab.scene.tables import wall_faces
from solvers.grid.eikonal import way_from
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.paths.clearance import distance_to

NOWHERE = np.zeros((1, 1, 1), np.float32)
SQUEEZE = 4.0
"""Squeezing past a wall counts as up to this many times as far."""


class Way(NamedTuple):
    """lengths: (1, ny, nx) to the goal or the finish. lap: that of a circuit, or 0. reached: where one exists."""

    mesh: Mesh
    lengths: Array
    reached: Array
    lap: float = 0.0

    def cell(self, at: tuple[float, float]) -> tuple[int, int]:
        return int(np.abs(self.mesh.ys - at[1]).argmin()), int(np.abs(self.mesh.xs - at[0]).argmin())

    def length_from(self, at: tuple[float, float]) -> float | None:
        return float(self.lengths[0][self.cell(at)]) if self.reached[self.cell(at)] else None


def mesh_for(walls: Field) -> Mesh:
    cells = 2048 if not walls.frame.planar else 128 if walls.varies else 640 if walls.picture else 256
    return Mesh.covering(walls.frame.width, walls.frame.height, cells)


@functools.lru_cache(maxsize=2)
def room_within(walls: Field, fenced: bool) -> Array:
    return distance_to(wall_faces(walls), mesh_for(walls), fenced) if fenced or not walls.is_zero else NOWHERE + 2


@functools.lru_cache(maxsize=4)
def chart_of(region: Field, mesh: Mesh) -> Array:
    """(1, ny, nx) of 1 within a region that stands still."""
    return NOWHERE if region.is_zero else region.sample(mesh.xs, mesh.ys, dtype=np.bool_).astype(np.float32)


@functools.lru_cache(maxsize=2)
def way_to(walls: Field, fenced: bool, goal: Field, place: tuple[float, float], radius: float, berth: float) -> Way:
    """To the goal if there is one, and else to a `place`, for a body that would rather keep a `berth` from walls."""
    mesh = mesh_for(walls)
    slowness = _slowness(walls, fenced, radius, berth)
    seeds = np.broadcast_to(chart_of(goal, mesh)[0] > 0, mesh.shape) & np.isfinite(slowness)
    if not seeds.any():
        apart = np.hypot(mesh.xs - place[0], mesh.ys[:, None] - place[1]) + 2 * np.isinf(slowness)
        seeds = apart == apart.min()
    return _closed(mesh, way_from(seeds, slowness, mesh.spacings[0]), 0.0)


@functools.lru_cache(maxsize=2)
def way_round(
    walls: Field, start: tuple[float, float], heading: tuple[float, float], radius: float, berth: float
) -> Way:
    """To a finish line that crosses the track just behind the start, and is reached from behind."""
    mesh = mesh_for(walls)
    slowness, cell = _slowness(walls, True, radius, berth), mesh.spacings[0]
    (left, right), (along, across) = finish_line(walls, start, heading), _aligned(mesh, start, heading)
    on_line = (across > left - cell) & (across < right + cell) & np.isfinite(slowness)
    fence, seeds = (
        on_line & (along > -4 * cell) & (along <= -2 * cell),
        on_line & (along > -6 * cell) & (along <= -4 * cell),
    )
    lengths = way_from(seeds, np.where(fence, np.inf, slowness), cell)
    beyond = lengths[on_line & (along > -2 * cell) & (along <= 0)]
    lap = float(beyond.min(initial=np.inf)) + 3 * cell
    lengths[fence] = 0
    # With nothing to go round, the way back is a short hop.
    return _closed(mesh, lengths, lap) if 40 * cell < lap < np.inf else _closed(mesh, lengths + np.inf, 0.0)


def finish_line(walls: Field, start: tuple[float, float], heading: tuple[float, float]) -> tuple[float, float]:
    """How far the track runs to the right (negative) and to the left of the start."""
    mesh = mesh_for(walls)
    along, across = _aligned(mesh, start, heading)
    shut = across[(np.abs(along + 3 * mesh.spacings[0]) < mesh.spacings[0]) & (_standing(walls, True) < 0)]
    return float(shut[shut < 0].max(initial=-2)), float(shut[shut >= 0].min(initial=2))


def _aligned(mesh: Mesh, origin: tuple[float, float], heading: tuple[float, float]) -> tuple[Array, Array]:
    xs, ys = mesh.xs - origin[0], mesh.ys[:, None] - origin[1]
    return xs * heading[0] + ys * heading[1], ys * heading[0] - xs * heading[1]


def _standing(walls: Field, fenced: bool) -> Array:
    """The room among the walls that never move away."""
    return np.broadcast_to(room_within(walls, fenced).max(axis=0), mesh_for(walls).shape)


def _slowness(walls: Field, fenced: bool, radius: float, berth: float) -> Array:
    room = _standing(walls, fenced)
    tight = np.clip((radius + berth - room) / berth, 0, None)
    return np.where(
        room > max(radius - mesh_for(walls).spacings[0], 0), 1 + SQUEEZE * np.minimum(tight, 2) ** 2, np.inf
    )


def _closed(mesh: Mesh, lengths: Array, lap: float) -> Way:
    """A cell with no way takes the length of its worst neighbour with one, so that a look between cells stays sane."""
    reached = np.isfinite(lengths)
    known = np.pad(np.where(reached, lengths, -1).astype(np.float32), 1, mode="edge")
    across = np.maximum(np.maximum(known[:, :-2], known[:, 2:]), known[:, 1:-1])
    worst = np.maximum(np.maximum(across[:-2], across[2:]), across[1:-1])
    lengths = np.where(reached, known[1:-1, 1:-1], np.where(worst < 0, max(known.max(), 0), worst))
    return Way(mesh, np.ascontiguousarray(lengths[None], np.float32), reached, lap)
