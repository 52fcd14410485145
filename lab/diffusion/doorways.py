"""Whether a grid is fine enough to keep every doorway open, and whether there is a way through at all."""

import functools

import numpy as np

from lab.diffusion.problem import Problem, Terminal
from lab.diffusion.starts import anchor
from lab.scene.fields import Field
from lab.scene.tables import wall_faces
from solvers.grid.routes import Losses, distances_from, losses_on
from solvers.jit import Array
from solvers.mesh import Mesh

FINEST = {1: 8192, 2: 512}
"""A doorway narrower than a cell of this grid counts as shut."""
BRIEF = 0.002
STRAY_CELLS = 3
DETOURED = 0.01
"""A grid that lengthens the way to this share of the world has closed a doorway, wherever the crowd is bound."""


def grid_of(walls: Field, cells: int) -> Mesh:
    """A grid with as many cells in all as a square one with `cells` a side, up to twice that along its longer side."""
    frame = walls.frame
    stretch = min((frame.width * frame.height) ** -0.5, 2) if frame.planar else 1
    return Mesh.covering(frame.width, frame.height, round(cells * stretch))


def keeps_doorways_open(problem: Problem, mesh: Mesh, ceiling: float = -np.inf) -> bool:
    """A real map is full of crevices, and a grid may lose those that no path would enter: where there is no reward,
    and ending costs more than the `ceiling`, which is well above V."""
    field = problem.wall_field
    if not problem.walls.present or mesh.size >= _finest(field).size:
        return True
    if not mesh.planar:
        return _keeps_gaps_open(field, mesh)
    epochs = len(problem.walls.times) - 1
    for lost, detoured in (_losses(field, anchor(problem), mesh, each) for each in {0, epochs // 2, epochs - 1}):
        if lost.sum() > STRAY_CELLS and (detoured > DETOURED or _matters(problem, mesh, lost, ceiling)):
            return False
    return True


def _matters(problem: Problem, mesh: Mesh, lost: Array, ceiling: float) -> bool:
    if ceiling == -np.inf:
        return False
    goal = problem.goal_field.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0]
    if (lost & goal).any():
        return True
    ending = problem.terminal.sample(mesh.xs, mesh.ys)
    running = problem.running.sample(mesh.xs, mesh.ys, np.linspace(0.05, 0.95, 7)).min(axis=0)
    worth_it = (ending - ending.min() + problem.least_cost < ceiling) & (not problem.endless) | (
        running < min(np.median(running), 0)
    )
    return int((lost & worth_it).sum()) > STRAY_CELLS


def is_cut_off(problem: Problem) -> bool:
    """Whether walls that never move keep the start from the cheapest place to end."""
    walls = problem.walls
    still = walls.present and len(walls.times) == 2 and not problem.endless
    return still and _cut_off(problem.wall_field, anchor(problem), problem.terminal)


def _finest(field: Field) -> Mesh:
    return grid_of(field, FINEST[field.frame.dimensions])


@functools.lru_cache(maxsize=4)
def _fine_distances(field: Field, start: tuple[float, float], epoch: int) -> Array:
    return distances_from(_finest(field), wall_faces(field), epoch, np.array(start))


@functools.lru_cache(maxsize=32)
def _losses(field: Field, start: tuple[float, float], mesh: Mesh, epoch: int) -> Losses:
    return losses_on(mesh, wall_faces(field), epoch, np.array(start), _fine_distances(field, start, epoch))


@functools.lru_cache(maxsize=32)
def _keeps_gaps_open(field: Field, mesh: Mesh) -> bool:
    walls = wall_faces(field)
    lasting = np.flatnonzero(np.diff(walls.times) > BRIEF)
    gaps = (np.diff(walls.faces[slice(*walls.first[epoch, 0, :2])])[1::2] for epoch in lasting)
    return all(gap.min(initial=1) > 3 * mesh.spacings[0] for gap in gaps) or mesh.nx >= 2048


@functools.lru_cache(maxsize=4)
def _cut_off(field: Field, start: tuple[float, float], terminal: Terminal) -> bool:
    mesh = _finest(field)
    costs, reached = terminal.sample(mesh.xs, mesh.ys), np.isfinite(_fine_distances(field, start, 0))
    return bool(reached.any() and costs.min(where=reached, initial=np.inf) - costs.min() > 1e-4 * np.ptp(costs))
