"""A start or end region as small boxes, however small the region itself is."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lab.fields.field import MIDWAY, Field, mark_of
from lab.fields.footprints import Footprint
from lab.fields.programs import program_of
from solvers.intervals.arithmetic import HIGH, LOW, bounds
from solvers.intervals.cells import boxes_of, rough_cells
from solvers.intervals.search import halved
from solvers.jit import Array
from solvers.mesh import Mesh

PIXELS = {1: 16_384, 2: 512}
UNDECIDED = 2e-3
"""The boxes on a region's rim are cut until they hold this share of its area. Each then counts as its centre does."""
MOST_ON_THE_RIM = 60_000
MOST_HALVINGS = 60


class Region(NamedTuple):
    """centres, sides: (2, box) in reduced coordinates. areas: (box,)."""

    centres: Array
    sides: Array
    areas: Array

    @property
    def is_empty(self) -> bool:
        return not len(self.areas)


@functools.lru_cache(maxsize=4)
def region_of(field: Field) -> Region:
    """The boxes that cover where a field is not zero, in reduced coordinates."""
    frame, parts = field.frame, [(np.empty((2, 0)), np.empty((2, 0)))]
    if not field.is_zero:
        parts += [_painted(field), *([_by_formula(field)] if field.formula else [])]
    centres, sides = (np.concatenate(each, axis=1) for each in zip(*parts, strict=True))
    return Region(centres, sides, sides[: frame.dimensions].prod(axis=0))


def _paint_grid(field: Field) -> tuple[Array, Array, Mesh]:
    """Pixels over just the part of the world that strokes cover."""
    frame, marks = field.frame, [mark_of(field, stroke) for stroke in field.strokes]
    corner = np.array([frame.width, frame.height])
    low = np.clip(np.min([mark.points.min(axis=0) - mark.radius for mark in marks], axis=0), 0, corner)
    high = np.clip(np.max([mark.points.max(axis=0) + mark.radius for mark in marks], axis=0), 0, corner)
    low, high = np.where(frame.periods, 0, low), np.where(frame.periods, corner, high)
    width, height = np.maximum(high - low, 1e-12) * (corner > 0)
    mesh = Mesh.covering(float(width), float(height), PIXELS[frame.dimensions])
    return low[0] + mesh.xs, low[1] + mesh.ys, mesh


def _painted(field: Field) -> tuple[Array, Array]:
    if not field.strokes:
        return np.empty((2, 0)), np.empty((2, 0))
    xs, ys, mesh = _paint_grid(field)
    covered = replace(field, formula=None).sample(xs, ys, dtype=np.bool_, over=Footprint.of(mesh, "centre"))
    rows, columns = np.divmod(np.flatnonzero(covered), mesh.nx)
    return np.array([xs[columns], ys[rows]]), np.tile([[mesh.width / mesh.nx], [mesh.height / mesh.ny]], len(rows))


def _by_formula(field: Field) -> tuple[Array, Array]:
    """What no stroke covers of the formula's region."""
    assert field.formula
    frame, program = field.frame, program_of(field.formula, True)
    mesh = Mesh.covering(frame.width, frame.height, PIXELS[frame.dimensions])
    cells, within = field.cells(mesh.xs, mesh.ys, MIDWAY, Footprint.of(mesh)), np.zeros((1, *mesh.shape), np.bool_)
    rim = boxes_of(cells, rough_cells(program, cells, within))
    inside = [boxes_of(cells, np.flatnonzero(within))]

    def area(boxes: Array) -> float:
        return float(np.diff(boxes[:, : frame.dimensions]).prod(axis=1).sum())

    for _ in range(MOST_HALVINGS):
        if len(rim) > MOST_ON_THE_RIM or area(rim) <= UNDECIDED * sum(map(area, inside)):
            break
        rim = halved(rim, bounds(program, rim), np.full(3, frame.length))
        found = bounds(program, rim)
        inside.append(rim[found[:, LOW] > 0])
        rim = rim[found[:, LOW] < found[:, HIGH]]
    # Each is sampled somewhere else in its box, or the rim of a straight edge would be all in or all out.
    shares = (np.arange(1, len(rim) + 1)[:, None] * [0.7548777, 0.5698403, 0.0]) % 1
    points = rim[:, :, 0] + shares * np.diff(rim)[:, :, 0]
    inside.append(rim[bounds(program, np.stack([points, points], axis=2))[:, LOW] > 0])
    boxes = (np.concatenate(inside)[:, :2] - np.array(frame.origin)[:, None]) / frame.length
    boxes = boxes[np.diff(boxes[:, : frame.dimensions]).min(axis=(1, 2), initial=1) > 1e-12]
    centres, sides = boxes.mean(axis=2).T, np.diff(boxes)[:, :, 0].T
    if not field.strokes:
        return centres, sides
    xs, ys, mesh = _paint_grid(field)
    covered = replace(field, formula=None).sample(xs, ys, dtype=np.bool_)[0]
    covered = np.pad(covered | ~field.unerased.sample(xs, ys, dtype=np.bool_)[0], 1)
    column, row = (
        np.clip(np.rint((at - pixels[0]) / (size or 1)) + 1, 0, len(pixels) + 1).astype(int)
        for at, pixels, size in zip(centres, (xs, ys), (mesh.width / mesh.nx, mesh.height / mesh.ny), strict=True)
    )
    return centres[:, ~covered[row, column]], sides[:, ~covered[row, column]]
