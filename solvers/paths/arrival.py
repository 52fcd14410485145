"""Whether a step touches the goal, and where the path is then taken to end."""

from solvers.jit import helper, inline
from solvers.paths.tables import CostTables, Pair, survival
from solvers.walls import Walls, gap, is_free

INSIDE = 3
"""Where Φ may jump, a path stops this many of the goal's pixels past its face, where a table reads the goal's own."""


@inline
def missing(cost_tables: CostTables, time: float, dt: float, start: Pair, end: Pair, noises: Pair) -> float:
    """The chance that a Brownian path between two points does not touch the goal."""
    return survival(cost_tables.goal, 0, time, dt, start, end, noises) if len(cost_tables.goal.faces) else 1.0


@inline
def _nearest_face(region: Walls, x: float, y: float, inside: float) -> tuple[float, float, float]:
    """How far the region is along either axis, and the point just inside it there."""
    (left, right), (below, above) = gap(region, 0, 0, x, y), gap(region, 0, 1, y, x)
    across = left - inside if x - left < right - x else right + inside
    up = below - inside if y - below < above - y else above + inside
    return (abs(across - x), across, y) if abs(across - x) <= abs(up - y) else (abs(up - y), x, up)


@helper
def meeting_place(
    cost_tables: CostTables, x: float, y: float, to_x: float, to_y: float, reach: float
) -> tuple[float, float]:
    """The point on the goal's face nearest to a step, if that is within `reach`; else the step's end."""
    goal = cost_tables.goal
    inside = goal.raster.width / goal.raster.nx * (INSIDE if cost_tables.stepwise else 1e-3)
    nearest_face = _nearest_face(goal, x, y, inside)
    if is_free(goal, 0, 0.0, to_x, to_y):
        other = _nearest_face(goal, to_x, to_y, inside)
        nearest_face = other if other[0] < nearest_face[0] else nearest_face
    return nearest_face[1:] if nearest_face[0] < reach + inside else (to_x, to_y)
