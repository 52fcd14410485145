"""A sample stands for a cell. Where a formula or a stroke is finer than that, the sample says what the cell holds."""

import functools
from typing import Literal, NamedTuple

import numpy as np

from lab.fields.programs import program_of
from lab.scene.evaluation import evaluate
from lab.scene.formula import Formula
from lab.scene.frame import Frame
from lab.scene.paint import REGIONS, TIMELESS
from lab.scene.types import LARGEST
from solvers.intervals.cells import Cells, boxes_of, means, rough_cells, witnesses
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.raster.strokes import ADD, ELLIPSE, RECTANGLE, STROKE, RasterStroke

FIRST_CELLS, FIRST_EPOCHS = {1: 256, 2: 96}, 128
INSET = 1e-9
"""Cells stop this far short of the world's edges and of the ends of their spans, where a formula may jump or fail."""


class Footprint(NamedTuple):
    """The size of a sample's cell, in reduced units. `durations` has one for each time, or none.

    reading: a cost is always its mean over the cell; with a `coldness` c, that is −log(mean exp(−c·cost))/c. A region
    may instead be read at the `centre`, or as whether it holds `any` of the cell.
    grain: paint that is thinner is spread to this width. speck: paint that is smaller each way is spread over this.
    """

    width: float = 0.0
    height: float = 0.0
    durations: tuple[float, ...] = ()
    reading: Literal["mean", "centre", "any"] = "mean"
    coldness: float = 0.0
    grain: float = 0.0
    speck: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def of(cls, mesh: Mesh, reading: Literal["mean", "centre", "any"] = "mean") -> Footprint:
        """That of a cell of a mesh."""
        return cls.sized(mesh.width / mesh.nx, mesh.height / mesh.ny, reading)

    @classmethod
    def sized(cls, width: float, height: float, reading: Literal["mean", "centre", "any"] = "mean") -> Footprint:
        """That of a cell with these sides, in reduced units."""
        return cls(width, height, reading=reading, grain=max(width, height), speck=(width, height))

    @classmethod
    def along(cls, axis: int, length: float, coldness: float = 0.0) -> Footprint:
        """A stretch of a line."""
        return cls(0.0 if axis else length, length if axis else 0.0, coldness=coldness, grain=length)

    def during(self, ends: Array) -> Footprint:
        """The same, over each of the spans between some rising times."""
        return self._replace(durations=tuple(np.diff(ends).tolist()))

    @property
    def has_extent(self) -> bool:
        return bool(self.width or self.height or self.durations)


POINT = Footprint()


def cells_around(frame: Frame, xs: Array, ys: Array, times: Array, over: Footprint) -> Cells:
    """The ends of the cell that each sample stands for, along x, y and t, in the user's units."""

    def ends(centres: Array, sizes: Array | float, side: float) -> Array:
        low, high = centres - sizes / 2, centres + sizes / 2
        return np.clip(np.column_stack([low, high]), INSET * side, (1 - INSET) * side)

    spans = ends(times, np.maximum(np.array(over.durations or 0.0) - INSET, 0), 1.0) if over.durations else None
    return Cells(
        frame.restore(0, ends(xs, over.width, frame.width)),
        frame.restore(1, ends(ys, over.height, frame.height)),
        frame.horizon * (np.column_stack([times, times]) if spans is None else spans),
    )


@functools.lru_cache(maxsize=32)
def is_rough(name: str, formula: Formula, frame: Frame) -> bool:
    """Whether a formula is anywhere finer than the first grids, or may come and go between their epochs."""
    if not formula.variables - {"t"}:
        return False
    mesh = Mesh.covering(frame.width, frame.height, FIRST_CELLS[frame.dimensions])
    ends = np.linspace(0, 1, FIRST_EPOCHS + 1 if "t" in formula.variables else 2)
    # The cells overlap, since a kink that lay just between two would be in neither.
    cell = Footprint.sized(1.01 * mesh.width / mesh.nx, 1.01 * mesh.height / mesh.ny)
    over, times = cell.during(ends), (ends[1:] + ends[:-1]) / 2
    if name in TIMELESS:
        over, times = cell, np.array([TIMELESS[name]])
    return bool(len(rough_cells(program_of(formula), cells_around(frame, mesh.xs, mesh.ys, times, over))))


def read_cells(name: str, formula: Formula, cells: Cells, over: Footprint, values: Array) -> None:
    """Put right, in `values` (t, y, x), each cell that its centre cannot stand for. A region's are all filled in."""
    region = name in REGIONS
    program, used = program_of(formula, region), formula.variables | {"x" if "r" in formula.variables else ""}
    # Along an axis that the formula does not use, one cell serves for all.
    cells = Cells(*(ends if axis in used else ends[:1] for axis, ends in zip("xyt", cells, strict=True)))
    found: Array = values[: len(cells.t), : len(cells.y), : len(cells.x)]
    if region:
        found = np.empty(found.shape, np.bool_)
    rough = rough_cells(program, cells, found) if region else rough_cells(program, cells)
    if not (region or len(rough)):
        return
    boxes, found = boxes_of(cells, rough), np.ascontiguousarray(found, values.dtype)
    if not region or over.reading == "mean":
        mean = means(program, boxes, over.coldness)[0]
        known = np.abs(mean) <= LARGEST
        found.ravel()[rough[known]] = mean[known]
    elif over.reading == "any":
        found.ravel()[rough] = np.isfinite(witnesses(program, boxes)[:, 0])
    elif len(rough):
        found.ravel()[rough] = evaluate(name, formula, dict(zip("xyt", boxes.mean(axis=2).T, strict=True))) != 0
    values[...] = found


def widened(mark: RasterStroke, over: Footprint, region: bool) -> RasterStroke:
    """A mark that samples cannot miss. A cost is thinned as it spreads, so that its integral stays the same."""
    if mark.mode != ADD or not over.grain:
        return mark
    if mark.shape == STROKE and 2 * mark.radius >= max(1.42 * over.grain, *over.speck):
        return mark
    low, high = mark.points.min(axis=0) - mark.radius, mark.points.max(axis=0) + mark.radius
    sides = high - low
    if mark.shape == STROKE:
        length = float(np.hypot(*np.diff(mark.points, axis=0).T).sum())
        area = min(mark.radius * (2 * length + np.pi * mark.radius), sides.prod())
    else:
        area = sides.prod() * (np.pi / 4 if mark.shape == ELLIPSE else 1.0)
    if (sides < over.speck).all():
        wider = np.array(over.speck)
    elif mark.shape == STROKE:
        radius = max(mark.radius, over.grain * (0.71 if region else 0.5))
        return mark._replace(radius=radius, value=mark.value * (1 if region else mark.radius / radius))
    else:
        wider = np.maximum(sides, (over.grain, over.grain if over.speck[1] else 0.0))  # on a line, the other is time
    if (wider == sides).all() or not wider.all():
        return mark
    corners = (low + high) / 2 + np.outer([-0.5, 0.5], wider)
    return RasterStroke(corners, 0.0, mark.value * (1 if region else area / wider.prod()), ADD, RECTANGLE)
