"""An imported picture as a grid world, with a start and a goal as far apart as there are."""

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import breadth_first_order

from lab.discrete.lattice import ICE, neighbours
from lab.errors import InputError
from lab.experiments.grid.settings import LONGEST_SIDE, GridScene
from lab.experiments.grid.tiles import tiles_of
from lab.importing.indoors import indoors, main_area
from lab.importing.readers import Reading
from lab.scene.edits import Changes, build_as, edited
from solvers.jit import Array

SIDES, ENOUGH = (96, 192, 384, LONGEST_SIDE), 0.75
"""The longer side is the first of these that leaves open ENOUGH of the largest area, so that no door is closed."""
DARKEST = 10
"""What a black cell of a shaded picture costs, in steps."""
ABOUT = "Each step costs 1 until the goal. Drag the start, or paint goals, walls, pits and ice."


def stage_grid(reading: Reading, title: str, changes: Changes) -> tuple[GridScene, list[str]]:
    """A `grid` scene from a picture, and notes on what was chosen. `changes` are kept to."""
    levels = reading.picture["data"].levels
    block = _block(levels)

    def sized(size: list[int]) -> GridScene:
        extent = {axis: [-0.5, side - 0.5] for axis, side in zip("xy", size, strict=True)}
        picture = {"cost": 0 if "wall_level" in reading.picture else DARKEST} | reading.picture | extent
        grid = {"size": size, "step": -1, "goal": 0, "pit": -10 * sum(size), "left": "variational", "right": "hard"}
        view = {"time": 0.5, "panels": ["returns", "cell", "about"]}
        tables = {"cost": {"lambda": 1}, "grid": grid, "picture": picture, "view": view}
        return build_as(GridScene, {"title": title, "about": ABOUT, "experiment": "grid"} | tables, changes)

    def within(longest: int) -> GridScene:
        shrink = max(block, max(levels.shape) / longest)
        return sized([max(round(side / shrink), 1) for side in levels.shape[::-1]])

    scene = within(LONGEST_SIDE)
    if scene.grid.size and "grid.size" in changes:
        scene = sized(list(scene.grid.size))
    else:
        share = _largest_area(scene).mean()
        scene = next(each for each in map(within, SIDES) if _largest_area(each).mean() >= ENOUGH * share)
    area = _largest_area(scene)
    if area.sum() < 2:
        raise InputError("it is all wall, so there is nowhere to go; look at picture.wall_level and grid.size")
    inside = area & _indoors(scene)
    inside = inside if inside.sum() > 1 else area
    goal = _farthest(area, inside, int(inside.argmax()))
    (start_x, start_y), (goal_x, goal_y) = sorted(
        divmod(each, area.shape[1])[::-1] for each in (goal, _farthest(area, inside, goal))
    )
    flag = {"on": "cost.goal", "radius": 0.5, "path": f"{goal_x} {goal_y}"}
    ends = {"start.at": [start_x, start_y], "paint": [] if scene.cost.goal else [flag]}
    return edited(scene, ends | dict(changes)), [
        "It has {} × {} cells; grid.size chooses others.".format(*scene.grid.shape)
    ]


def _block(levels: Array) -> int:
    """The side of the squares that an enlarged picture is made of."""
    known = np.nan_to_num(levels, nan=-1)
    edges = [np.flatnonzero((each[1:] != each[:-1]).any(axis=1)) + 1 for each in (known, known.T)]
    return int(np.gcd.reduce(np.concatenate([*edges, levels.shape]))) if any(map(len, edges)) else 1


def _largest_area(scene: GridScene) -> Array:
    return main_area(tiles_of(scene) <= ICE, _indoors(scene))


def _indoors(scene: GridScene) -> Array:
    columns, rows = scene.grid.shape
    return indoors(scene.picture, np.arange(float(columns)), np.arange(float(rows)))


def _farthest(area: Array, among: Array, cell: int) -> int:
    cells = np.flatnonzero(area)
    aims = neighbours(cells, area.shape)
    ends = np.broadcast_to(cells, aims.shape)[area.ravel()[aims]], aims[area.ravel()[aims]]
    order = breadth_first_order(csr_array((np.ones(len(ends[0])), ends), (area.size, area.size)), cell)[0]
    return int(order[among.ravel()[order]][-1])
