"""Whether a grid is fine enough to keep every doorway open, and whether there is a way through at all."""

import functools

import numpy as np

from lab.diffusion.problem import Problem
from lab.diffusion.start_law import anchor
from lab.diffusion.terminal import Terminal
from lab.fields.field import Field
from lab.fields.wall_tracing import wall_faces
from solvers.grid.shortest_paths import Losses, distances_from, losses_on
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.walls import Walls

FINEST = {1: 8192, 2: 512}
"""Each grid is compared with this one. Only the last is checked for a doorway that is narrower still."""
BRIEF = 0.002
STRAY_CELLS = 3
DETOURED = 0.01
"""A grid that lengthens the way to this share of the world has closed a doorway, wherever the crowd is bound."""


def grid_of(walls: Field, cells: int) -> Mesh:
    """A grid with as many cells in all as a square one with `cells` a side, up to twice that along its longer side."""
    frame = walls.frame
    stretch = min((frame.width * frame.height) ** -0.5, 2) if frame.planar else 1
    return Mesh.covering(frame.width, frame.height, round(cells * stretch))


def keeps_gaps_open(problem: Problem, mesh: Mesh, ceiling: float = -np.inf) -> bool:
    """A real map is full of crevices, and a grid may lose those that no path would enter: where there is no reward,
    and ending costs more than the `ceiling`, which is well above V."""
    field = problem.wall_field
    # In a phase plane the drift, and not the shortest way, decides where a path can go.
    if not problem.walls.present or problem.frame.is_phase_plane or mesh.size >= _finest(field).size:
        return True
    if not mesh.planar:
        return _keeps_gaps_open(field, mesh)
    return not _loses_ways(problem, mesh, _finest(field), ceiling)


def misses_a_slit(problem: Problem, mesh: Mesh, ceiling: float) -> bool:
    """Whether a doorway that matters is too narrow for a grid, though the walls themselves are traced finely enough."""
    walls = wall_faces(problem.wall_field)
    if problem.frame.is_phase_plane or not (
        walls.present and narrowest_slit(problem.wall_field) < 2 * max(mesh.spacings)
    ):
        return False
    return not mesh.planar or (mesh.size < walls.raster.size and _loses_ways(problem, mesh, walls.raster, ceiling))


def _loses_ways(problem: Problem, mesh: Mesh, finer: Mesh, ceiling: float) -> bool:
    field = problem.wall_field
    for epoch in _epochs_watched(wall_faces(field)):
        lost, detoured = _losses(field, anchor(problem), mesh, finer, epoch)
        if lost.sum() > STRAY_CELLS and (detoured > DETOURED or _matters(problem, mesh, lost, ceiling)):
            return True
    return False


def _epochs_watched(walls: Walls) -> list[int]:
    """All that last, if they are few."""
    lasting = np.flatnonzero(np.diff(walls.times) > 1e-7)
    return (lasting if len(lasting) <= 8 else lasting[[0, len(lasting) // 2, -1]]).tolist()


@functools.lru_cache(maxsize=4)
def narrowest_slit(field: Field) -> float:
    """Of the gaps that stand still and, in the plane, keep their width from one line to the next."""
    walls = wall_faces(field)
    starts, faces = walls.first.ravel(), walls.faces
    run = starts.searchsorted(np.arange(len(faces)), "right") - 1
    lasting = np.diff(walls.times)[run // walls.first[0].size] > 1e-7
    still = (walls.speeds[1:] == 0) & (walls.speeds[:-1] == 0) & lasting[1:]
    gaps = np.flatnonzero((np.arange(len(faces) - 1) % 2 == 1) & (run[1:] == run[:-1]) & still)
    widths = faces[gaps + 1] - faces[gaps]
    if walls.raster.planar:
        order = np.lexsort((run[gaps], (faces[gaps] * 64).round(), widths.round(7)))
        widths, lines = widths[order], run[gaps][order]
        widths = widths[1:][(np.diff(lines) == 1) & (np.diff(widths) < 1e-6)]
    return float(widths.min(initial=np.inf))


def _matters(problem: Problem, mesh: Mesh, lost: Array, ceiling: float) -> bool:
    if ceiling == -np.inf:
        return False
    goal = problem.goal_field.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0]
    if (lost & goal).any():
        return True
    ending = problem.terminal.sample(mesh.xs, mesh.ys)
    running = problem.running.sample(mesh.xs, mesh.ys, np.linspace(0.05, 0.95, 7)).min(axis=0)
    worth_it = (ending - ending.min() + problem.least_cost < ceiling) & (not problem.infinite_horizon) | (
        running < min(np.median(running), 0)
    )
    return int((lost & worth_it).sum()) > STRAY_CELLS


def is_cut_off(problem: Problem) -> bool:
    """Whether walls that never move keep the start from the cheapest place to end."""
    walls = problem.walls
    still = walls.present and len(walls.times) == 2 and not (problem.infinite_horizon or problem.motion.is_split)
    return still and _cut_off(problem.wall_field, anchor(problem), problem.terminal)


def _finest(field: Field) -> Mesh:
    return grid_of(field, FINEST[field.frame.dimensions] // (2 if field.coarse else 1))


@functools.lru_cache(maxsize=8)
def _fine_distances(field: Field, start: tuple[float, float], finer: Mesh, epoch: int) -> Array:
    return distances_from(finer, wall_faces(field), epoch, np.array(start))


@functools.lru_cache(maxsize=32)
def _losses(field: Field, start: tuple[float, float], mesh: Mesh, finer: Mesh, epoch: int) -> Losses:
    return losses_on(mesh, wall_faces(field), epoch, np.array(start), _fine_distances(field, start, finer, epoch))


@functools.lru_cache(maxsize=32)
def _keeps_gaps_open(field: Field, mesh: Mesh) -> bool:
    walls = wall_faces(field)
    lasting = np.flatnonzero(np.diff(walls.times) > BRIEF)
    gaps = (np.diff(walls.faces[slice(*walls.first[epoch, 0, :2])])[1::2] for epoch in lasting)
    return all(gap.min(initial=1) > 3 * mesh.spacings[0] for gap in gaps) or mesh.nx >= 2048


@functools.lru_cache(maxsize=4)
def _cut_off(field: Field, start: tuple[float, float], terminal: Terminal) -> bool:
    mesh = _finest(field)
    costs, reached = terminal.sample(mesh.xs, mesh.ys), np.isfinite(_fine_distances(field, start, mesh, 0))
    return bool(reached.any() and costs.min(where=reached, initial=np.inf) - costs.min() > 1e-4 * np.ptp(costs))
