"""The goal on a grid. In the plane a small one is met less often, as 1/log of its size, so that size must be kept."""

import numpy as np

from lab.fields.field import Field
from lab.fields.regions import region_of
from lab.fields.wall_tracing import wall_faces
from solvers.grid.cut_cells import CutCells, cut_cells_on
from solvers.grid.goals import Goal
from solvers.mesh import Mesh

LARGEST_POINT = 0.75
"""The radius, in cells, up to which a goal is taken as a point."""
MOST_POINTS = 64


def goal_on(mesh: Mesh, field: Field, walls: CutCells) -> Goal:
    """The goal's cells and the lengths of the links into them. A goal smaller than a cell keeps its size."""
    goal = Goal.on(cut_cells_on(mesh, wall_faces(field), 0), walls)
    for row, column in goal.isolated()[:MOST_POINTS] if mesh.planar else ():
        centres, sides, areas = region_of(field)
        centres, sides = (each / np.array(mesh.spacings)[:, None] for each in (centres, sides))
        near = (np.abs(centres - [[column + 0.5], [row + 0.5]]) < 2).all(axis=0)
        if not near.any():
            continue
        # An ellipse absorbs as a disc whose radius is the mean of its half axes.
        radius = float(
            ((centres + sides / 2)[:, near].max(axis=1) - (centres - sides / 2)[:, near].min(axis=1)).sum() / 4
        )
        i, j = np.average(centres[:, near], axis=1, weights=areas[near]).astype(int)
        if radius < LARGEST_POINT and not walls.dead[j, i]:
            goal = goal.with_point(j, i, radius)
    return goal
