"""Which parts of a map lie inside its building, when the ground outside is free too."""

import numpy as np
lazy from scipy import ndimage

from lab.fields.picture import has_walls, walls_at
from lab.scene.paint import ImportedPicture
from solvers.jit import Array

OF_WALLS, OF_MAP = 0.15, 0.03
"""Walls are a building if they enclose this share of the box that holds most of them, or one space that is this share
of the map. Pillars and crates do neither."""


def indoors(picture: ImportedPicture | None, xs: Array, ys: Array) -> Array:
    """(y, x) the places that have a wall in each of eight directions, which an open door changes for only a few. With
    no building, every place. Unknown ground encloses nothing."""
    built = picture and picture.model_copy(update={"unknown": "free", "outside": "free", "robot_radius": 0.0})
    if not (built and has_walls(built)):
        return np.ones((len(ys), len(xs)), np.bool_)
    walls = walls_at(built, xs, ys)
    # Thickened, so that no diagonal slips between two cells of a slanting wall.
    thick = ndimage.binary_dilation(walls)
    enclosed = ~walls
    for rows in (slice(None), slice(None, None, -1)):
        enclosed[rows] &= np.logical_or.accumulate(walls[rows], axis=0)
        enclosed[:, rows] &= np.logical_or.accumulate(walls[:, rows], axis=1)
        for columns in (slice(None), slice(None, None, -1)):
            enclosed[rows, columns] &= _behind_diagonally(thick[rows, columns])
    if enclosed.any():
        low, high = np.quantile(np.nonzero(walls), [0.05, 0.95], axis=1)
        largest = main_area(enclosed, enclosed)
        if enclosed.sum() >= OF_WALLS * np.prod(high - low + 1) or largest.mean() >= OF_MAP:
            return enclosed
    return np.ones_like(walls)


def main_area(free: Array, inside: Array) -> Array:
    """The connected part of the `free` cells that has the most of them `inside`, or if none has any, the largest."""
    areas, count = ndimage.label(free)
    counted = areas[free & inside] if (free & inside).any() else areas[free]
    return areas == np.bincount(counted).argmax() if count else free


def _behind_diagonally(walls: Array) -> Array:
    seen = walls.copy()
    for row in range(1, len(seen)):
        seen[row, 1:] |= seen[row - 1, :-1]
    return seen
