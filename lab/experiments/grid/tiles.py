"""What each cell of a grid world is. The ground is floor or ice, and a pit, a goal or a wall may stand on it.

Where the map, a formula and a picture differ, a wall comes before a goal, and a goal before a pit. Paint then puts its
own tile in place of any other. An eraser takes away the kinds that it names, but the window's, which always names the
walls, clears the cell.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lab.caching import for_latest
from lab.discrete.lattice import CLIFF, FLOOR, GOAL, ICE, PIT, WALL
from lab.experiments.grid.settings import GridScene
from lab.fields.field import Field, mark_of
from lab.scene.paint import Stroke
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.raster.strokes import ADD, ERASE, lay

_OF_LETTER = {".": FLOOR, "F": ICE, "#": WALL, "H": PIT, "C": CLIFF, "G": GOAL} | {
    str(k + 1): GOAL + k for k in range(9)
}
_OF_FIELD = {"cost.pit": PIT, "cost.goal": GOAL, "cost.walls": WALL}


def mesh_of(scene: GridScene) -> Mesh:
    """The map's cells, in reduced units."""
    frame = scene.frame
    return Mesh(*scene.grid.shape, frame.width, frame.height)


def tiles_of(scene: GridScene) -> Array:
    """(row, column), from the bottom up. Do not write to them."""
    return _latest_tiles(scene)


def _tiles_of(scene: GridScene) -> Array:
    mesh, rows = mesh_of(scene), scene.grid.map
    tiles = np.zeros(mesh.shape, np.uint8)
    if rows:
        letters, codes = "".join(rows[::-1]), np.zeros(128)
        codes[list(map(ord, _OF_LETTER))] = list(_OF_LETTER.values())
        codes[ord("S")] = ICE if "F" in letters and "." not in letters else FLOOR  # as on Gymnasium's lakes
        tiles[: len(rows), : len(rows[0])] = codes[np.frombuffer(letters.encode(), np.uint8)].reshape(len(rows), -1)
    icy = (tiles == ICE) | _unpainted(scene, "world.ice")
    standing = np.where(tiles > ICE, tiles, FLOOR)
    standing[_unpainted(scene, "cost.pit") & (standing == FLOOR)] = PIT
    standing[_unpainted(scene, "cost.goal") & (standing != WALL) & (standing < GOAL)] = GOAL
    standing[_unpainted(scene, "cost.walls")] = WALL
    if scene.paint:
        icy, standing = _painted(scene, icy, standing)
    return np.where(standing == FLOOR, icy * ICE, standing).astype(np.uint8)


_latest_tiles = for_latest(8, _tiles_of)


def _unpainted(scene: GridScene, name: str) -> Array:
    mesh, field = mesh_of(scene), replace(Field.of(scene, name), strokes=())
    return np.zeros(mesh.shape, np.bool_) if field.is_zero else field.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0]


def _painted(scene: GridScene, icy: Array, standing: Array) -> tuple[Array, Array]:
    mesh, field, strokes = mesh_of(scene), Field.of(scene, "cost.walls"), scene.paint

    def last(chosen: Callable[[Stroke], bool]) -> Array:
        """The number, from 1, of the last such stroke on each cell; or 0."""
        numbers, marks = np.zeros(mesh.shape), []
        for number, stroke in enumerate(strokes, 1):
            if chosen(stroke):
                mark = mark_of(field, stroke)
                marks += [mark._replace(mode=ERASE), mark._replace(mode=ADD, value=number)]
        lay(marks, mesh.xs, mesh.ys, numbers)
        return numbers.astype(np.intp)

    def erased(name: str) -> Array:
        return last(lambda stroke: stroke.erase and (name in stroke.on or "cost.walls" in stroke.on))

    iced, thawed = last(lambda stroke: not stroke.erase and "world.ice" in stroke.on), erased("world.ice")
    laid = last(lambda stroke: not stroke.erase and _tile_of(stroke) != FLOOR)
    fresh = np.array([FLOOR, *map(_tile_of, strokes)])[laid]
    walls, pits, goals = map(erased, ("cost.walls", "cost.pit", "cost.goal"))
    keeps_its_worth = (fresh == GOAL) & (standing > GOAL) & (goals == 0)
    standing = np.where((laid == 0) | keeps_its_worth, standing, fresh)
    cleared = np.select([standing == WALL, standing >= GOAL], [walls, goals], pits)
    return (iced > thawed) | (icy & (thawed == 0)), np.where(cleared > laid, FLOOR, standing)


def _tile_of(stroke: Stroke) -> int:
    return next((_OF_FIELD[name] for name in stroke.on[::-1] if name in _OF_FIELD), FLOOR)


def rewards_of(scene: GridScene, tiles: Array) -> Array:
    """(row, column) for ending a move in each cell."""
    grid, mesh = scene.grid, mesh_of(scene)
    own = np.array([*[grid.step] * PIT, grid.pit, grid.pit, *grid.goal * np.arange(1, 10)], np.float64)
    return own[tiles] - Field.of(scene, "cost.running").sample(mesh.xs, mesh.ys)[0]


def cell_at(scene: GridScene, point: tuple[float, ...]) -> tuple[int, int]:
    """The row and column of the cell nearest to a point."""
    column, row = (min(max(round(at), 0), side - 1) for at, side in zip(point, scene.grid.shape, strict=True))
    return row, column
