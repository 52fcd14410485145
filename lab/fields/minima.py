"""The least that a path can pay. Samples find a broad minimum, and bounds on the formula find a narrow one."""

import functools
from dataclasses import replace

import numpy as np

from lab.fields.field import MIDWAY, Field
from lab.fields.footprints import Footprint
from lab.fields.programs import program_of
from lab.fields.tables import Layers, cost_table
from lab.fields.timeline import middles
from lab.scene.formula import Formula
from solvers.intervals.arithmetic import LOW, bounds
from solvers.intervals.cells import boxes_of
from solvers.intervals.search import least
from solvers.jit import Array


def lowest_places(field: Field, formula: Formula, times: Array = MIDWAY) -> Array:
    """(time, 2) where a formula is least in a field's world, in reduced coordinates; NaN where that is a pole."""
    return _lowest_places(Field(field.name, field.frame, None, ()), formula, tuple(times.tolist()))


@functools.lru_cache(maxsize=8)
def _lowest_places(field: Field, formula: Formula, when: tuple[float, ...]) -> Array:
    times = np.array(when)
    frame, program = field.frame, program_of(formula)
    whole = field.cells(np.array([frame.width / 2]), np.array([frame.height / 2]), times, Footprint(2.0, 2.0))
    boxes = boxes_of(whole, np.arange(len(times)))
    places = least(program, boxes, 1e-7 if len(times) == 1 else 1e-3)[1]
    around = places[:, :, None] + 1e-6 * np.diff(boxes) * [-1, 1]
    places[np.isinf(bounds(program, around)[:, LOW])] = np.nan
    return (places[:, :2] - frame.origin) / frame.length


@functools.lru_cache(maxsize=4)
def least_running(running: Field) -> Layers:
    """min q in each epoch."""
    # A fine table of a smooth formula takes longer than the first grids do, and its bounds say more.
    smooth = bool(running.formula and running.frame.planar) and not (running.is_sharp or running.varies)
    epochs, table = cost_table(replace(running, coarse=True) if smooth else running)
    lowest = table.min(axis=(1, 2)).astype(np.float64)
    if running.formula and (smooth or running.is_sharp) and running.formula.variables - {"t"}:
        times = middles(epochs)
        for layer, (x, y) in enumerate(lowest_places(running, running.formula, times)):
            if not np.isnan(x):
                there = running.sample(np.array([x]), np.array([y]), times[layer : layer + 1])
                lowest[layer] = min(lowest[layer], there.item())
    return Layers(epochs, lowest)
