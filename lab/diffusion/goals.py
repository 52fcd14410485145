"""The goal on a grid. In the plane a small one is met less often, as 1/log of its size, so that size must be kept."""

import numpy as np

from lab.scene.fields import Field
from lab.scene.regions import region_of
from lab.scene.tracing import wall_faces
from solvers.grid.goals import Goal
from solvers.grid.reach import Reach, reach_on
from solvers.mesh import Mesh

LARGEST_POINT = 0.75
"""The radius, in cells, up to which a goal is taken as a point."""
MOST_POINTS = 64


def goal_on(mesh: Mesh, field: Field, walls: Reach) -> Goal:
    goal = Goal.on(reach_on(mesh, wall_faces(field), 0), walls)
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
