"""When a field changes, so that a solver can hold it still in between and miss nothing brief."""

import functools
from dataclasses import replace

import numpy as np

from lab.scene.fields import Field
from solvers.jit import Array
from solvers.mesh import Mesh

# Times and cells at which a field is watched, by dimension. Walls are cheap to sample, and matter most.
_PROBES = {1: (2000, 256), 2: (500, 64)}
_WALL_PROBES = {1: (4000, 1024), 2: (1000, 128)}


def breaks(field: Field, most: int) -> Array:
    """Rising times from 0 to 1 that bound the epochs: one wherever paint comes or goes, and up to `most` more.

    Of those, leaps get a break each, and the rest share evenly.
    """
    moving = replace(field, strokes=(), picture=None) if field.frame.planar else field
    return np.unique(
        np.concatenate(
            [
                [0.0, 1.0],
                [] if field.switches is None else field.switches,
                _moves(moving, most) if moving.varies else [],
            ]
        )
    )


def _moves(field: Field, most: int) -> Array:
    change = _change(field)
    moments = np.flatnonzero(change)
    if len(moments) >= most:
        due = np.cumsum(change[moments] / change.sum() + 1 / len(moments)) / 2
        moments = np.unique(moments[np.searchsorted(due, np.arange(1, most) / most)])
    return (moments + 1) / (len(change) + 1)


def middles(ends: Array) -> Array:
    return (ends[:-1] + ends[1:]) / 2


@functools.lru_cache(maxsize=8)
def _change(field: Field) -> Array:
    """How much the field differs from each probed time to the next."""
    walls = field.name == "cost.walls"
    count, cells = (_WALL_PROBES if walls else _PROBES)[field.frame.dimensions]
    mesh = Mesh.covering(field.frame.width, field.frame.height, cells)
    times = middles(np.linspace(0, 1, count + 1))
    samples = field.sample(mesh.xs, mesh.ys, times, np.bool_ if walls else np.float32).reshape(-1, mesh.size)
    return np.abs(np.diff(samples, axis=0)).sum(axis=1, dtype=np.int32 if walls else None).astype(np.float64)
