"""Faults that only bounds on a formula can find: a pole, an empty region, or more detail than can be integrated."""

import functools

import numpy as np

from lab.errors import InputError
from lab.fields.field import Field
from lab.fields.footprints import INSET, Footprint
from lab.fields.minima import lowest_places
from lab.fields.programs import program_of
from lab.fields.regions import region_of
from lab.fields.timeline import timeline_of
from lab.scene.continuous import ContinuousScene
from lab.scene.model import Scene
from lab.scene.paint import REGIONS, TIMELESS
from solvers.intervals.cells import boxes_of, means, rough_cells
from solvers.intervals.search import poles
from solvers.jit import Array
from solvers.mesh import Mesh

CELLS = {1: 2048, 2: 128}
CELLS_TRIED = 64
MOST_INTRICATE = 0.25
"""The share of those that may hold more detail than their integrals can follow."""


def check_fields(scene: Scene) -> None:
    """Raises InputError, naming the key."""
    # A grid world reads its formulas only at its cells, and an option its payoff only where the price may go.
    for key in scene.formulas if isinstance(scene, ContinuousScene) else ():
        if key.startswith("mechanism."):
            continue
        name, _, axis = key.rstrip("]").partition("[")
        field = Field.of(scene, name, int(axis or 0))
        assert field.formula
        timeline_of(field)
        if name in ("start.region", "end.region") and region_of(field).is_empty and not field.strokes:
            raise InputError(
                f"{name}: the region is empty: it takes in no part of the world; correct it, or leave it out"
            )
        if not field.formula.variables:
            continue
        _check_detail(key, _formula_alone(field))
        if name == "world.noise":  # to read it where it is least raises, if it is negative there
            times = np.linspace(0, 1, 9 if "t" in field.formula.variables else 1)
            x, y = np.nan_to_num(lowest_places(field, field.formula, times).T)
            field.formula_at(x, y, times)
        for point in () if name in REGIONS else _poles(_formula_alone(field)):
            if not _is_out_of_reach(scene, field, point):
                used = [k for k, each in enumerate("xyt") if each in field.formula.variables or (k, each) == (0, "r")]
                place = ", ".join(f"{'xyt'[k]} = {round(point[k], 6) + 0.0:.4g}" for k in used or [0])
                raise InputError(
                    f"{key}: the formula has a pole at {place}; bound it with min(…), or cover it with cost.walls"
                )


def _formula_alone(field: Field) -> Field:
    return Field(field.name, field.frame, field.formula, ())


@functools.lru_cache(maxsize=16)
def _poles(field: Field) -> Array:
    assert field.formula
    frame = field.frame
    # A drift may be infinite at an edge, as a Bessel process's is.
    inset = INSET * (field.name in ("world.potential", "world.drift"))
    sides = [
        frame.restore(axis, np.array([inset, 1 - inset]) * side)
        for axis, side in enumerate((frame.width, frame.height))
    ]
    times = np.full(2, TIMELESS[field.name]) if field.name in TIMELESS else np.array([inset, 1 - inset])
    return poles(program_of(field.formula), np.array([*sides, times * frame.horizon]))


def _is_out_of_reach(scene: Scene, field: Field, point: Array) -> bool:
    """Whether a wall surrounds a point, or a stroke has cleared the formula there, or paths end before it."""
    frame = field.frame
    x, y = (at + np.array([-1e-6, 1e-6]) for at in frame.reduce((point[0], point[1])))
    around = np.clip(x, INSET, frame.width - INSET), np.clip(y, INSET, abs(frame.height - INSET))[: frame.dimensions]
    times = np.array([point[2] / frame.horizon])
    covers = (Field.of(scene, name).sample(*around, times, np.bool_) for name in ("cost.walls", "cost.goal"))
    return any(each.all() for each in covers) or not field.unerased.sample(*around, times, np.bool_).any()


@functools.lru_cache(maxsize=32)
def _check_detail(key: str, field: Field) -> None:
    formula = field.formula
    assert formula
    frame, program = field.frame, program_of(formula, field.name in REGIONS)
    mesh = Mesh.covering(frame.width, frame.height, CELLS[frame.dimensions])
    times = np.linspace(0.03, 0.97, 5 if "t" in formula.variables else 1)
    cells = field.cells(mesh.xs, mesh.ys, times, Footprint.of(mesh))
    rough = rough_cells(program, cells)
    tried = rough[:: len(rough) // CELLS_TRIED + 1]
    intricate = means(program, boxes_of(cells, tried), sharing=mesh.size)[1]
    if intricate > MOST_INTRICATE * len(tried) and intricate / len(tried) * len(rough) > CELLS_TRIED:
        raise InputError(
            f"{key}: the formula is too intricate: parts of the world 1/{CELLS[frame.dimensions]:,} of it wide "
            "each take thousands of pieces to follow; smooth it, or narrow the world"
        )
