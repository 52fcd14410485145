"""What each cell of a grid world is: first by the map, then by formulas and a picture, then by the last paint on it."""

from dataclasses import replace

import numpy as np

from lab.scene.fields import Field, mark_of
from lab.scene.frame import Frame
from lab.scene.model import Scene
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.raster.strokes import ADD, ERASE, lay

FLOOR, ICE, WALL, PIT, CLIFF, GOAL = range(6)
"""GOAL + k is a goal worth k + 1 times the usual."""
_OF_LETTER = {".": FLOOR, "F": ICE, "#": WALL, "H": PIT, "C": CLIFF, "G": GOAL} | {
    str(k + 1): GOAL + k for k in range(9)
}
_OF_FIELD = {"world.ice": ICE, "cost.pit": PIT, "cost.goal": GOAL, "cost.walls": WALL}


def mesh_of(scene: Scene) -> Mesh:
    frame = Frame.of(scene.world)
    return Mesh(*scene.grid.shape, frame.width, frame.height)


def tiles_of(scene: Scene) -> Array:
    """(row, column), from the bottom up."""
    mesh, rows = mesh_of(scene), scene.grid.map
    tiles = np.zeros(mesh.shape)
    if rows:
        letters, codes = "".join(rows[::-1]), np.zeros(128)
        codes[list(map(ord, _OF_LETTER))] = list(_OF_LETTER.values())
        codes[ord("S")] = ICE if "F" in letters and "." not in letters else FLOOR  # as on Gymnasium's lakes
        tiles[: len(rows), : len(rows[0])] = codes[np.frombuffer(letters.encode(), np.uint8)].reshape(len(rows), -1)
    for name, tile in _OF_FIELD.items():
        field = replace(Field.of(scene, name), strokes=())
        if not field.is_zero:
            tiles[field.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0]] = tile
    marks = []
    for stroke in scene.paint:
        if painted := [_OF_FIELD[name] for name in stroke.on if name in _OF_FIELD]:
            mark = mark_of(field, stroke)
            marks += [mark._replace(mode=ERASE), mark._replace(mode=ADD, value=0 if stroke.erase else painted[-1])]
    lay(marks, mesh.xs, mesh.ys, tiles)
    return tiles.astype(np.uint8)


def rewards_of(scene: Scene, tiles: Array) -> Array:
    """(row, column) for ending a move in each cell."""
    grid, mesh = scene.grid, mesh_of(scene)
    own = np.array([*[grid.step] * PIT, grid.pit, grid.pit, *grid.goal * np.arange(1, 10)], np.float64)
    return own[tiles] - Field.of(scene, "cost.running").sample(mesh.xs, mesh.ys)[0]


def cell_at(scene: Scene, point: tuple[float, ...]) -> tuple[int, int]:
    """The row and column of the cell nearest to a point."""
    column, row = (min(max(round(at), 0), side - 1) for at, side in zip(point, scene.grid.shape, strict=True))
    return row, column
