"""What a vehicle can hit, in reduced units: the walls of formulas and paint, a picture's cells, and the edges."""

import functools
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lab.fields import picture
from lab.fields.field import Field
from lab.fields.wall_tracing import wall_faces
from lab.scene.paint import ImportedPicture
from lab.scene.raster import LONGEST_SIDE
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.mppi.collision import NO_CELLS, OccupiedCells, distances_on
from solvers.walls import Walls

ERASED_CELLS = 1024
"""Under an eraser, a picture's cells are cut to about this many along the world's longer side."""


class Obstacles(NamedTuple):
    """`drawn` is the walls without the picture, and `pictured` the picture, less what is erased, with walls that have
    not grown. `grown` is the part of picture.robot_radius that the body does not account for."""

    drawn: Field
    pictured: Field | None
    grown: float

    @classmethod
    def of(cls, walls: Field, radius: float) -> Obstacles:
        """What a body of this reduced `radius` can hit."""
        if not walls.picture:
            return cls(walls, None, 0.0)
        grown = max(walls.picture.robot_radius / walls.frame.length - radius, 0.0)
        erasers = tuple(stroke for stroke in walls.strokes if stroke.erase)
        bare = walls.picture.model_copy(update={"robot_radius": 0.0})
        if any(stroke.during for stroke in erasers):  # a door that opens in the picture: only tracing follows time
            return cls(replace(walls, picture=_grown(bare, grown * walls.frame.length)), None, 0.0)
        pictured = replace(walls, formula=None, strokes=erasers, picture=bare).cache_key
        return cls(replace(walls, picture=None), pictured, grown)

    @property
    def faces(self) -> Walls:
        return wall_faces(self.drawn)

    @property
    def cells(self) -> OccupiedCells:
        return _cells_of(self.pictured)._replace(grown=self.grown) if self.pictured else NO_CELLS

    def distances(self, mesh: Mesh) -> Array:
        """(layers, ny, nx) from each centre to the nearest of them; negative within one."""
        table = distances_on(mesh, self.faces)
        return np.minimum(table, _from_cells(self.pictured, mesh) - np.float32(self.grown)) if self.pictured else table


def _grown(picture: ImportedPicture, distance: float) -> ImportedPicture:
    return picture.model_copy(update={"robot_radius": distance})


@functools.lru_cache(maxsize=2)
def _cells_of(pictured: Field) -> OccupiedCells:
    """The picture's own cells, continued over the whole world unless that would take too many."""
    picture, frame = pictured.picture, pictured.frame
    assert picture
    corners = np.array([frame.reduce(corner) for corner in zip(picture.x, picture.y, strict=True)])
    axes = []
    for (low, high), count, side in zip(corners.T, picture.data.levels.shape[::-1], frame.sides, strict=True):
        size = (high - low) / count
        size /= math.ceil(size * ERASED_CELLS) if pictured.strokes else math.ceil(size * 8 / side)
        size *= math.ceil(side / size / (1.1 * LONGEST_SIDE))
        first, last = math.floor(-low / size + 1e-6), math.ceil((side - low) / size - 1e-6)
        axes.append((low + first * size, size, low + (np.arange(first, last) + 0.5) * size))
    (left, width, xs), (bottom, height, ys) = axes
    solid = np.array(pictured.sample(xs, ys, dtype=np.bool_)[0], order="C")
    return OccupiedCells(solid, float(left), float(bottom), float(width), float(height))


@functools.lru_cache(maxsize=4)
def _from_cells(pictured: Field, mesh: Mesh) -> Array:
    cells = _cells_of(pictured)
    if not cells.solid.any():
        return np.full(mesh.shape, np.inf, np.float32)
    rows, columns = cells.solid.shape
    across, up = (mesh.xs - cells.left) / (columns * cells.width), (mesh.ys - cells.bottom) / (rows * cells.height)
    distances = picture.between_nodes(picture.distances_to(cells.solid, (cells.height, cells.width)), across, up)
    return np.where(distances > 0, distances, np.float32(-mesh.spacings[0] / 2))
