"""A scene's fields as tables, which particles read."""

import functools
from typing import NamedTuple

import numpy as np

from lab.fields.field import Field
from lab.fields.footprints import POINT, Footprint
from lab.fields.timeline import middles, timeline_of
from solvers.jit import Array
from solvers.mesh import Mesh

# Cells along the longer side, by dimension.
COST_CELLS = {1: 16_384, 2: 1024}
COARSE_COST_CELLS = {1: 512, 2: 256}
DRIFT_CELLS = {1: 4096, 2: 256}
NARROW_DRIFT_CELLS = {1: 16_384, 2: 512}
STEPPED_DRIFT_CELLS = {1: 1024, 2: 256}
"""A step in the potential is spread over two cells, which particles cross in steps that are shorter still."""
USUAL_GRID, USUAL_FINENESS = {1: 512, 2: 96}, {1: 4.0, 2: 1.5}
"""How finely what moves is followed, apart from any grid."""
MOST_ENTRIES = 1.2e7
"""In all the layers of a table."""
ALWAYS = np.array([0.0, 1.0])


class Resolution(NamedTuple):
    """How finely a grid follows the fields that move: their tables and walls follow them as finely, in its `epochs`."""

    grid: Mesh
    epochs: tuple[float, ...]


class Layers(NamedTuple):
    """values: (layer, …) a field's mean in each of the `epochs`, whose ends rise from 0 to 1."""

    epochs: Array
    values: Array


def moves(*fields: Field) -> bool:
    """Whether any changes little by little, and not just at a few instants."""
    return any(field.varies for field in fields) and bool(timeline_of(*fields).density.any())


def layout_for(fields: tuple[Field, ...], cells: int, resolution: Resolution | None) -> tuple[Array, Mesh]:
    """The epochs and the cells of a table of some fields."""
    frame = fields[0].frame
    epochs = (
        np.array(resolution.epochs) if resolution else timeline_of(*fields).epochs(USUAL_FINENESS[frame.dimensions])
    )
    if not any(
        field.strokes or field.picture or (field.formula and field.formula.variables - {"t"}) for field in fields
    ):
        return epochs, Mesh(1, 1, frame.width, frame.height)
    if moves(*fields):
        grid = max(resolution.grid.shape) if resolution else USUAL_GRID[frame.dimensions]
        cells = min(cells, grid * (2 if frame.planar else 4))
    affordable = int((MOST_ENTRIES / (len(epochs) - 1)) ** (1 / frame.dimensions))
    return epochs, Mesh.covering(frame.width, frame.height, min(cells, affordable))


def cost_table(field: Field, resolution: Resolution | None = None, coldness: float = 0.0) -> Layers:
    """(layer, ny, nx) of a cost, in the user's units."""
    return _cost_table(field.cache_key, resolution if moves(field) else None, coldness if field.formula else 0.0)


@functools.lru_cache(maxsize=4)
def _cost_table(field: Field, resolution: Resolution | None, coldness: float) -> Layers:
    if field.is_zero:
        return Layers(ALWAYS, np.zeros((1, 1, 1), np.float32))
    epochs, mesh = layout_for(
        (field,), (COARSE_COST_CELLS if field.coarse else COST_CELLS)[field.frame.dimensions], resolution
    )
    over = Footprint.of(mesh).during(epochs)._replace(coldness=coldness)
    return Layers(epochs, field.sample(mesh.xs, mesh.ys, middles(epochs), np.float32, over))


def flow_along(
    axis: int, potential: Field, drift: Field, ends: Array, across: Array, times: Array, heights: Footprint = POINT
) -> Array:
    """(time, y, x) of the reduced drift along an axis, averaged between each of the `ends` and the next.

    The potential is read at the ends, over the footprint of the `heights`."""
    frame, step = potential.frame, float(ends[1] - ends[0])

    def sample(field: Field, along: Array, over: Footprint) -> Array:
        return field.sample(*((across, along) if axis else (along, across)), times, over=over)

    flow = sample(drift, middles(ends), Footprint.along(axis, step)._replace(durations=heights.durations))
    if not potential.is_zero:
        flow = flow - np.diff(sample(potential, ends, heights), axis=2 - axis) / (step * frame.length)
    return flow * (frame.horizon / frame.length)


def drift_at(potential: Field, drifts: tuple[Field, ...], mesh: Mesh, times: Array, noise: float = 0.0) -> Array:
    """(time, 2, ny, nx) of the reduced drift, each the mean between two of the `times`. Given the user's `noise`, a
    barrier that is thinner than a cell keeps its resistance, which is the mean of exp(U/T)."""
    table = np.zeros((len(times) - 1, 2, *mesh.shape), np.float32)
    for axis, drift in enumerate(drifts):
        ends = np.linspace(0, potential.frame.sides[axis], mesh.shape[1 - axis] + 1)
        # Just inside the edges, beyond which a formula need have no value.
        ends += (ends[-1] / 2 - ends) * 1e-9
        heights = (Footprint.along(axis, mesh.spacings[axis], -1 / noise) if noise else POINT).during(times)
        table[:, axis] = flow_along(axis, potential, drift, ends, (mesh.ys, mesh.xs)[axis], middles(times), heights)
    return table


def drift_table(potential: Field, drifts: tuple[Field, ...], noise: float, resolution: Resolution | None) -> Layers:
    """(layer, 2, ny, nx) of the reduced drift, with one cell if it is the same everywhere. `noise` is the user's."""
    sharp = any(field.is_sharp for field in (potential, *drifts))
    return _drift_table(potential, drifts, noise * sharp, resolution if moves(potential, *drifts) else None)


@functools.lru_cache(maxsize=3)
def _drift_table(potential: Field, drifts: tuple[Field, ...], noise: float, resolution: Resolution | None) -> Layers:
    frame = potential.frame
    cells = (
        STEPPED_DRIFT_CELLS if potential.jumps_in_space and noise else NARROW_DRIFT_CELLS if noise else DRIFT_CELLS
    )[frame.dimensions]
    epochs, mesh = layout_for((potential, *drifts), cells, resolution)
    table = drift_at(potential, drifts, mesh, epochs, noise)
    corner = table[:, :, :1, :1]
    return Layers(epochs, corner.copy() if (table == corner).all() else table)
