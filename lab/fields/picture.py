"""What an imported picture adds to the walls and to the running cost, at any places in the user's units."""

import functools
import math
from typing import NamedTuple

import numpy as np
lazy from scipy.ndimage import distance_transform_edt

from lab.scene.paint import ImportedPicture
from lab.scene.raster import Raster
from solvers.jit import Array

DISTANCE_NODES = 768
"""Distances to the walls are exact on a lattice with at least this many nodes along its longer side."""


class _Obstacles(NamedTuple):
    """All that decides which cells are solid. The robot's radius is not part of it, so changing that is quick."""

    data: Raster
    wall_level: float | None
    unknown_is_wall: bool
    outside_is_wall: bool
    cell: tuple[float, float]

    @classmethod
    def of(cls, picture: ImportedPicture) -> _Obstacles:
        rows, columns = picture.data.levels.shape
        cell = (picture.y[1] - picture.y[0]) / rows, (picture.x[1] - picture.x[0]) / columns
        return cls(picture.data, picture.wall_level, picture.unknown == "wall", picture.outside == "wall", cell)


def has_walls(picture: ImportedPicture) -> bool:
    """Whether a picture adds any wall."""
    return _solid(_Obstacles.of(picture)) is not None


def has_cost(picture: ImportedPicture) -> bool:
    """Whether a picture adds any running cost."""
    graded = picture.cost != 0 and _grades(_Obstacles.of(picture)) is not None
    return graded or (picture.inflation > 0 and has_walls(picture))


def typical_cost(picture: ImportedPicture) -> float:
    """A running cost that is usual in a picture, in the user's units; 0 if it has none."""
    grades = _grades(_Obstacles.of(picture))
    return max(picture.inflation, 0.0 if grades is None else abs(picture.cost) * float(np.abs(grades).max()) / 2)


def walls_at(picture: ImportedPicture, xs: Array, ys: Array) -> Array:
    """(y, x). Samples that are farther apart than the cells each stand for all those around, so no wall is missed."""
    obstacles = _Obstacles.of(picture)
    walls, (across, up) = _solid(obstacles), _shares(picture, xs, ys)
    assert walls is not None
    rows, columns = walls.shape
    walls = _any_around(_any_around(walls, up, 0), across, 1)
    if picture.robot_radius:
        walls |= between_nodes(_distances(obstacles), across, up) < picture.robot_radius
    if obstacles.outside_is_wall:
        return walls | _reaches_outside(across, columns) | _reaches_outside(up, rows)[:, None]
    return walls & _covered(across, up)


def cost_at(picture: ImportedPicture, xs: Array, ys: Array) -> Array:
    """(y, x) of the graded cells' cost, and of the inflation around the grown walls."""
    obstacles, (across, up) = _Obstacles.of(picture), _shares(picture, xs, ys)
    cost = np.zeros((len(ys), len(xs)), np.float32)
    if picture.cost and (grades := _grades(obstacles)) is not None:
        cost += picture.cost * grades[_cells(up, grades.shape[0])][:, _cells(across, grades.shape[1])]
    if picture.inflation and has_walls(picture):
        beyond = np.maximum(between_nodes(_distances(obstacles), across, up) - picture.robot_radius, 0)
        cost += picture.inflation * np.exp(-np.minimum(beyond / picture.falloff, 60))
    return cost * _covered(across, up)


@functools.lru_cache(maxsize=4)
def _solid(obstacles: _Obstacles) -> Array | None:
    levels = obstacles.data.levels
    solid = levels >= (np.inf if obstacles.wall_level is None else obstacles.wall_level)
    if obstacles.unknown_is_wall:
        solid |= np.isnan(levels)
    return solid if obstacles.outside_is_wall or solid.any() else None


@functools.lru_cache(maxsize=2)
def _grades(obstacles: _Obstacles) -> Array | None:
    """The levels of the cells that are neither walls nor unknown."""
    levels, solid = obstacles.data.levels, _solid(obstacles)
    grades = np.where(np.isfinite(levels) & (True if solid is None else ~solid), levels, np.float32(0))
    return grades if grades.any() else None


@functools.lru_cache(maxsize=2)
def _distances(obstacles: _Obstacles) -> Array:
    solid = _solid(obstacles)
    assert solid is not None
    return distances_to(solid, obstacles.cell, obstacles.outside_is_wall)


def distances_to(solid: Array, cell: tuple[float, float], outside_is_wall: bool = False) -> Array:
    """At the corners of the cells, cut finer. From such a corner the nearest point of a wall is a corner too."""

    cuts = math.ceil(DISTANCE_NODES / max(solid.shape))
    cells = np.pad(solid.repeat(cuts, axis=0).repeat(cuts, axis=1), 1, constant_values=outside_is_wall)
    touched = cells[1:, 1:] | cells[1:, :-1] | cells[:-1, 1:] | cells[:-1, :-1]
    return distance_transform_edt(~touched, sampling=np.divide(cell, cuts)).astype(np.float32)


def _shares(picture: ImportedPicture, xs: Array, ys: Array) -> tuple[Array, Array]:
    (left, right), (bottom, top) = picture.x, picture.y
    return (xs - left) / (right - left), (ys - bottom) / (top - bottom)


def _covered(across: Array, up: Array) -> Array:
    return (np.abs(across - 0.5) <= 0.5) & (np.abs(up - 0.5) <= 0.5)[:, None]


def _reaches_outside(shares: Array, count: int) -> Array:
    """As in `_any_around`, a coarse sample stands for each cell whose centre it spans, here the first one outside."""
    step = shares[1] - shares[0] if len(shares) > 1 else 0.0
    return np.abs(shares - 0.5) + max(step - 1 / count, 0) / 2 > 0.5


def _cells(shares: Array, count: int) -> Array:
    return np.clip(shares * count, 0, count - 1).astype(np.intp)


def _any_around(mask: Array, shares: Array, axis: int) -> Array:
    count, step = mask.shape[axis], shares[1] - shares[0] if len(shares) > 1 else 0.0
    if step * count <= 1:
        return mask.take(_cells(shares, count), axis)
    ends = np.clip((np.append(shares, shares[-1] + step) - step / 2) * count + 0.5, 0, count).astype(np.intp)
    beyond = np.zeros_like(mask.take([0], axis))
    return np.delete(np.logical_or.reduceat(np.append(mask, beyond, axis), ends, axis), -1, axis)


def between_nodes(nodes: Array, across: Array, up: Array) -> Array:
    """(y, x) by bilinear interpolation, at shares of the lattice's width and height."""
    for axis, shares in enumerate((up, across)):
        cells = nodes.shape[axis] - 1
        below = _cells(shares, cells)
        part = np.expand_dims(np.clip(shares * cells - below, 0, 1).astype(np.float32), 1 - axis)
        lower = nodes.take(below, axis)
        nodes = lower + part * (nodes.take(below + 1, axis) - lower)
    return nodes
