"""The planner's charts: how near the walls are, where the goal is, and how long the way to it is. In reduced units."""

import functools
from typing import NamedTuple

import numpy as np

from lab.fields.field import Field
from lab.fields.wall_tracing import wall_faces
from lab.planning.obstacles import Obstacles
from solvers.grid.eikonal import way_from
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.paths.clearance import distance_to

NOWHERE = np.zeros((1, 1, 1), np.float32)
SQUEEZE = 4.0
"""Squeezing past a wall counts as up to this many times as far."""
CELLS_IN_RADIUS, MOST_CELLS = 40, 2048
"""How finely a vehicle's rollouts read the room among still walls, where the way is tight."""


class WallAvoidance(NamedTuple):
    """A body would rather keep a `clearance` from the walls. Within a `margin` of one its rollouts pay, at most
    what `margin_cost` times the length would cost in the open."""

    clearance: float
    margin: float = 1.0
    margin_cost: float = 0.0


class Way(NamedTuple):
    """lengths: (1, ny, nx) to the goal or the finish. lap: that of a circuit, or 0. reached: where one exists."""

    mesh: Mesh
    lengths: Array
    reached: Array
    lap: float = 0.0

    def cell(self, at: tuple[float, float]) -> tuple[int, int]:
        """The row and column nearest to a point in reduced coordinates."""
        return int(np.abs(self.mesh.ys - at[1]).argmin()), int(np.abs(self.mesh.xs - at[0]).argmin())

    def length_from(self, at: tuple[float, float]) -> float | None:
        """The reduced length of the shortest way from a point; None if there is none."""
        return float(self.lengths[0][self.cell(at)]) if self.reached[self.cell(at)] else None


def mesh_for(walls: Field) -> Mesh:
    """A grid that is fine enough to hold these walls."""
    cells = 2048 if not walls.frame.planar else 128 if walls.varies else 640 if walls.picture else 256
    return Mesh.covering(walls.frame.width, walls.frame.height, cells)


@functools.lru_cache(maxsize=2)
def room_within(walls: Field, radius: float | None, tight: bool = False) -> Array:
    """(layers, ny, nx) of the distance to the walls. A vehicle has a `radius`, and for it the edges are walls too."""
    mesh = mesh_for(walls)
    if not radius:
        return _room_on(mesh, walls, radius)
    if tight and not walls.varies:
        cells = max(mesh.nx, mesh.ny, round(min(CELLS_IN_RADIUS / radius, MOST_CELLS)))
        mesh = Mesh.covering(mesh.width, mesh.height, cells)
    # A rollout reads the nearest centre, which may have more room than it has itself.
    return _room_on(mesh, walls, radius) - np.float32(0.7 * min(max(mesh.spacings), radius / CELLS_IN_RADIUS))


@functools.lru_cache(maxsize=4)
def _room_on(mesh: Mesh, walls: Field, radius: float | None) -> Array:
    if radius is not None:
        return Obstacles.of(walls, radius).distances(mesh)
    return NOWHERE + 2 if walls.is_zero else distance_to(wall_faces(walls), mesh)


@functools.lru_cache(maxsize=4)
def chart_of(region: Field, mesh: Mesh) -> Array:
    """(1, ny, nx) of 1 within a region that stands still."""
    return NOWHERE if region.is_zero else region.sample(mesh.xs, mesh.ys, dtype=np.bool_).astype(np.float32)


@functools.lru_cache(maxsize=4)
def way_to(
    walls: Field, goal: Field, place: tuple[float, float], radius: float | None, avoidance: WallAvoidance
) -> Way:
    """To the goal if there is one, and else to a `place`."""
    mesh = mesh_for(walls)
    slowness = _slowness(walls, radius, avoidance)
    seeds = np.broadcast_to(chart_of(goal, mesh)[0] > 0, mesh.shape) & np.isfinite(slowness)
    if not seeds.any():
        apart = np.hypot(mesh.xs - place[0], mesh.ys[:, None] - place[1]) + 2 * np.isinf(slowness)
        seeds = apart == apart.min()
    return _closed(mesh, way_from(seeds, slowness, mesh.spacings[0]), 0.0)


@functools.lru_cache(maxsize=4)
def way_round(
    walls: Field, start: tuple[float, float], heading: tuple[float, float], radius: float, avoidance: WallAvoidance
) -> Way:
    """To a finish line that crosses the track just behind the start, and is reached from behind."""
    mesh = mesh_for(walls)
    slowness, cell = _slowness(walls, radius, avoidance), mesh.spacings[0]
    (left, right), (along, across) = finish_line(walls, start, heading, radius), _aligned(mesh, start, heading)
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


def finish_line(
    walls: Field, start: tuple[float, float], heading: tuple[float, float], radius: float
) -> tuple[float, float]:
    """How far the track runs to the right (negative) and to the left of the start."""
    mesh = mesh_for(walls)
    along, across = _aligned(mesh, start, heading)
    cell = max(mesh.spacings)
    shut = across[(np.abs(along + 3 * cell) < cell) & (_standing(walls, radius) < 0.51 * cell)]
    return float(shut[shut < 0].max(initial=-2)), float(shut[shut >= 0].min(initial=2))


def _aligned(mesh: Mesh, origin: tuple[float, float], heading: tuple[float, float]) -> tuple[Array, Array]:
    xs, ys = mesh.xs - origin[0], mesh.ys[:, None] - origin[1]
    return xs * heading[0] + ys * heading[1], ys * heading[0] - xs * heading[1]


def _standing(walls: Field, radius: float | None) -> Array:
    """The room among the walls that never move away."""
    mesh = mesh_for(walls)
    return np.broadcast_to(_room_on(mesh, walls, radius).max(axis=0), mesh.shape)


def _slowness(walls: Field, radius: float | None, avoidance: WallAvoidance) -> Array:
    room, cell = _standing(walls, radius), max(mesh_for(walls).spacings)
    # A passage that just fits may miss every centre by most of a cell, and a thin wall by half of one.
    least = 0.0 if radius is None else max(radius - 0.75 * cell, 0.51 * cell)
    spare = room - (radius or 0)
    tight, penetration = np.clip(1 - spare / avoidance.clearance, 0, 2), np.clip(1 - spare / avoidance.margin, 0, 1)
    # Unless the way counts what rollouts will pay in a narrow door, waiting in front of it always looks cheaper.
    return np.where(room > least, 1 + np.maximum(SQUEEZE * tight**2, avoidance.margin_cost * penetration**2), np.inf)


def _closed(mesh: Mesh, lengths: Array, lap: float) -> Way:
    """A cell with no way takes the length of its worst neighbour with one, so that a look between cells stays sane."""
    reached = np.isfinite(lengths)
    known = np.pad(np.where(reached, lengths, -1).astype(np.float32), 1, mode="edge")
    across = np.maximum(np.maximum(known[:, :-2], known[:, 2:]), known[:, 1:-1])
    worst = np.maximum(np.maximum(across[:-2], across[2:]), across[1:-1])
    lengths = np.where(reached, known[1:-1, 1:-1], np.where(worst < 0, known.max(initial=0), worst))
    return Way(mesh, np.ascontiguousarray(lengths[None], np.float32), reached, lap)
