"""Whether a grid is fine enough to keep every doorway open, and whether there is a way through at all."""

import functools

import numpy as np

from lab.experiments.steer.problem import Problem, Terminal
from lab.scene.fields import Field
from lab.scene.tables import wall_faces
from solvers.grid.routes import closes_a_doorway, distances_from
from solvers.jit import Array
from solvers.mesh import Mesh

FINEST = {1: 8192, 2: 512}
"""A doorway narrower than a cell of this grid counts as shut."""
BRIEF = 0.002


def grid_of(walls: Field, cells: int) -> Mesh:
    """A grid with as many cells in all as a square one with `cells` a side, up to twice that along its longer side."""
    frame = walls.frame
    stretch = min((frame.width * frame.height) ** -0.5, 2) if frame.planar else 1
    return Mesh.covering(frame.width, frame.height, round(cells * stretch))


def keeps_doorways_open(problem: Problem, mesh: Mesh) -> bool:
    return not problem.walls.present or _keeps_open(problem.wall_field, problem.origin.at, mesh)


def is_cut_off(problem: Problem) -> bool:
    """Whether walls that never move keep the start from the cheapest place to end."""
    walls = problem.walls
    return walls.present and len(walls.times) == 2 and _cut_off(problem.wall_field, problem.origin.at, problem.terminal)


def _finest(field: Field) -> Mesh:
    return grid_of(field, FINEST[field.frame.dimensions])


@functools.lru_cache(maxsize=4)
def _fine_distances(field: Field, start: tuple[float, float], epoch: int) -> Array:
    return distances_from(_finest(field), wall_faces(field), epoch, np.array(start))


@functools.lru_cache(maxsize=32)
def _keeps_open(field: Field, start: tuple[float, float], mesh: Mesh) -> bool:
    walls = wall_faces(field)
    if mesh.size >= _finest(field).size:
        return True
    if not mesh.planar:
        lasting = np.flatnonzero(np.diff(walls.times) > BRIEF)
        gaps = (np.diff(walls.faces[slice(*walls.first[epoch, 0, :2])])[1::2] for epoch in lasting)
        return all(gap.min(initial=1) > 3 * mesh.spacings[0] for gap in gaps) or mesh.nx >= 2048
    epochs = len(walls.times) - 1
    return not any(
        closes_a_doorway(mesh, walls, epoch, np.array(start), _fine_distances(field, start, epoch))
        for epoch in {0, epochs // 2, epochs - 1}
    )


@functools.lru_cache(maxsize=4)
def _cut_off(field: Field, start: tuple[float, float], terminal: Terminal) -> bool:
    mesh = _finest(field)
    costs, reached = terminal.sample(mesh.xs, mesh.ys), np.isfinite(_fine_distances(field, start, 0))
    return bool(reached.any() and costs.min(where=reached, initial=np.inf) - costs.min() > 1e-4 * np.ptp(costs))
