"""A scene's fields at the finest resolution that anything uses: what particles read, and the canvas shows."""

import functools
from collections.abc import Iterator

import numpy as np

from lab.scene.fields import Field
from lab.scene.frame import Frame
from lab.scene.timeline import breaks, middles
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.walls import Inside, Walls, no_walls, trace

# Layers in time and cells along the longer side, by (dimensions, whether the field varies in time).
_COST = {(1, False): (1, 16_384), (1, True): (512, 2048), (2, False): (1, 1024), (2, True): (100, 192)}
_DRIFT = {(1, False): (1, 4096), (1, True): (400, 1024), (2, False): (1, 256), (2, True): (200, 96)}
_WALLS = {(1, False): (1, 65_536), (1, True): (256, 4096), (2, False): (1, 2048), (2, True): (200, 512)}

_REGION = {(1, False): (1, 16_384), (2, False): (1, 512)}


def _resolution(choices: dict[tuple[int, bool], tuple[int, int]], frame: Frame, varies: bool) -> tuple[int, Mesh]:
    layers, cells = choices[frame.dimensions, varies]
    return layers, Mesh.covering(frame.width, frame.height, cells)


def _even_times(layers: int) -> Array:
    return middles(np.linspace(0, 1, layers + 1))


def cost_table(field: Field) -> Array:
    """(layers, ny, nx) of a cost, in the user's units."""
    return _cost_table(field.essence)


@functools.lru_cache(maxsize=4)
def _cost_table(field: Field) -> Array:
    if field.is_zero:
        return np.zeros((1, 1, 1), np.float32)
    layers, mesh = _resolution(_COST, field.frame, field.varies)
    return field.sample(mesh.xs, mesh.ys, _even_times(layers), np.float32)


@functools.lru_cache(maxsize=4)
def region_cells(field: Field) -> tuple[Mesh, Array]:
    """A fine grid, and the centres (2, n) of its cells that lie in a region."""
    mesh = _resolution(_REGION, field.frame, False)[1]
    if field.is_zero:
        return mesh, np.empty((2, 0))
    rows, columns = np.divmod(np.flatnonzero(field.sample(mesh.xs, mesh.ys, dtype=np.bool_)), mesh.nx)
    return mesh, np.array([mesh.xs[columns], mesh.ys[rows]])


def flow_along(axis: int, potential: Field, drift: Field, ends: Array, across: Array, times: Array) -> Array:
    """(time, y, x) of the reduced drift along an axis, averaged between each of the `ends` and the next."""
    frame = potential.frame

    def sample(field: Field, along: Array) -> Array:
        return field.sample(across, along, times) if axis else field.sample(along, across, times)

    flow = sample(drift, middles(ends))
    if not potential.is_zero:
        flow = flow - np.diff(sample(potential, ends), axis=2 - axis) / ((ends[1] - ends[0]) * frame.length)
    return flow * (frame.horizon / frame.length)


@functools.lru_cache(maxsize=2)
def drift_table(potential: Field, drifts: tuple[Field, ...]) -> Array:
    """(layers, 2, ny, nx) of the reduced drift, with one cell if it is the same everywhere."""
    fields = (potential, *drifts)
    layers, mesh = _resolution(_DRIFT, potential.frame, any(field.varies for field in fields))
    table = np.zeros((layers, 2, *mesh.shape), np.float32)
    for axis, drift in enumerate(drifts):
        ends = np.linspace(0, potential.frame.sides[axis], mesh.shape[1 - axis] + 1)
        # Just inside the edges, beyond which a formula need have no value.
        ends += (ends[-1] / 2 - ends) * 1e-9
        table[:, axis] = flow_along(axis, potential, drift, ends, (mesh.ys, mesh.xs)[axis], _even_times(layers))
    corner = table[:, :, :1, :1]
    return corner.copy() if (table == corner).all() else table


def wall_faces(field: Field) -> Walls:
    """Of the walls, or of a goal."""
    return _wall_faces(field.essence)


@functools.lru_cache(maxsize=8)
def _wall_faces(field: Field) -> Walls:
    if field.is_zero:
        return no_walls(field.frame.width, field.frame.height)
    most, mesh = _resolution(_WALLS, field.frame, field.varies)
    times = breaks(field, most)
    return trace(mesh, times, _epochs_of_walls(field, mesh, times))


def _epochs_of_walls(field: Field, mesh: Mesh, times: Array) -> Iterator[tuple[Array, Inside | None]]:
    if not field.varies:
        yield field.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0], _exact_shape(field)
        return
    # A wall fills all that it sweeps through in an epoch, or a thin one could step over a path.
    within = times[:-1, None] + np.diff(times)[:, None] * np.array([0.15, 0.5, 0.85])
    for batch in within if field.frame.planar else [within.ravel()]:
        for masks in field.sample(mesh.xs, mesh.ys, batch, np.bool_).reshape(-1, 3, *mesh.shape):
            yield masks[0] | masks[1] | masks[2], None


def _exact_shape(field: Field) -> Inside | None:
    if field.formula is None:
        return None
    frame = field.frame
    return lambda x, y: np.broadcast_to(
        field.formula_at(np.clip(x, 1e-9, frame.width - 1e-9), np.clip(y, 1e-9, abs(frame.height - 1e-9)), 0.5) != 0,
        x.shape,
    )
