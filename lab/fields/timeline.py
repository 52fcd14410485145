"""When fields change. Time is cut into epochs, in each of which a solver may hold them still."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lab.errors import InputError
from lab.fields.field import Field, mark_of
from lab.fields.footprints import INSET, Footprint, cells_around
from lab.fields.programs import parts_in_time_alone, program_of
from lab.scene.formula import Formula
from lab.scene.frame import PAINT_ASPECT, Frame
from solvers.intervals.arithmetic import CHANGE, CROSSING, HIGH, LOW, SHARPNESS, Program, bounds
from solvers.intervals.cells import boxes_of
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.raster.strokes import RECTANGLE

USUAL_EPOCHS = 64
"""What a field that changes steadily gets, at a `fineness` of 1."""
MOST_CHANGES = 4096
"""Jumps in a formula, or the epochs that it needs at the least."""
EPOCHS_PER_FEATURE = 2
INSTANT = 2 * INSET
"""Half the span that stands for an instant."""
BRIEFEST = 10 * INSET
HALVINGS = 46
MOST_STROKES_TIMED = 512
_WATCHED_CELLS = {1: 64, 2: 8}
_WHOLE = np.array([0.0, 1.0])


class Timeline(NamedTuple):
    """events: the times of jumps and kinks. Between `knots`, each unit of time needs `density` epochs."""

    events: Array = np.empty(0)
    knots: Array = _WHOLE
    density: Array = np.zeros(1)

    def epochs(self, fineness: float, step: float = 0.0) -> Array:
        """Their rising ends, from 0 to 1. Any that is longer than two of a solver's `step` holds whole ones."""
        ends = np.union1d(self.events, _WHOLE)
        if not self.density.any():
            return ends
        due = np.concatenate([[0], np.cumsum((self.density + 1e-9) * np.diff(self.knots))]) * fineness
        marks = np.interp(ends, self.knots, due)
        counts = np.maximum(np.ceil(np.diff(marks) - 1e-6), 1).astype(int)
        places = np.concatenate([[0], np.cumsum(counts)])
        times = np.interp(np.interp(np.arange(places[-1] + 1), places, marks), due, self.knots)
        if step:
            steps = np.concatenate([[0], np.cumsum(np.ceil(np.diff(ends) / step))])
            taken = np.interp(times, ends, steps)
            roomy = np.minimum(np.diff(taken, prepend=0), np.diff(taken, append=0)) > 2
            times = np.where(roomy, np.interp(taken.round(), steps, ends), times)
        times[places] = ends
        return np.unique(times)


def middles(ends: Array) -> Array:
    """(n − 1,) the midpoints between n ends."""
    return (ends[:-1] + ends[1:]) / 2


def timeline_of(*fields: Field) -> Timeline:
    """When and how fast some fields change, in shares of the horizon."""
    return _timeline_of(tuple(field for field in fields if field.varies))


@functools.lru_cache(maxsize=16)
def _timeline_of(fields: tuple[Field, ...]) -> Timeline:
    parts: list[Timeline] = []
    for field in fields:
        if field.formula and "t" in field.formula.variables:
            parts.append(_of_formula(field.name, field.formula, field.frame))
        parts.append(_of_paint(field))
    return _merged(parts)


def _merged(parts: Iterable[Timeline]) -> Timeline:
    parts = [Timeline(), *parts]
    events, knots = (np.unique(np.concatenate(each)) for each in zip(*(part[:2] for part in parts), strict=True))
    # Two fields that jump at one time may place it a rounding apart.
    events = events[np.diff(events, prepend=0) > INSET / 2]
    density = np.max([part.density[part.knots.searchsorted(knots[:-1], "right") - 1] for part in parts], axis=0)
    return Timeline(events[events < 1 - INSET / 2], knots, density)


def _of_paint(field: Field) -> Timeline:
    if field.frame.planar:
        return Timeline() if field.switches is None else Timeline(field.switches)
    timed = [stroke for stroke in field.strokes if stroke.path.points.shape[1] == 2]
    if len(timed) > MOST_STROKES_TIMED:
        return Timeline(density=np.array([4.0 * USUAL_EPOCHS]))
    parts = []
    for mark in (mark_of(field, stroke) for stroke in timed):
        times = mark.points[:, 1]
        span = np.clip(np.array([times.min() - mark.radius, times.max() + mark.radius]) / PAINT_ASPECT, 0, 1)
        if span[1] > span[0]:
            density = 0.0 if mark.shape == RECTANGLE else max(8 / (span[1] - span[0]), USUAL_EPOCHS)
            parts.append(Timeline(span, np.array([0, *span, 1]), np.array([0, density, 0])))
    return _merged(parts)


@functools.lru_cache(maxsize=16)
def _of_formula(name: str, formula: Formula, frame: Frame) -> Timeline:
    jumps = [_jumps(name, program_of(formula, part=part), frame) for part in parts_in_time_alone(formula)]
    events = _merged(map(Timeline, jumps)).events
    if name == "cost.walls" and program_of(formula).equates:
        every = np.concatenate(
            [events, [each for each in _WHOLE if any((np.abs(some - each) < 1e-12).any() for some in jumps)]]
        )
        instants = np.array([time for time in every if _is_instant(formula, time, frame)])
        events = np.concatenate([np.setdiff1d(events, instants), instants - INSTANT, instants + INSTANT])
        events = np.unique(events[(events > 0) & (events < 1)])
    program, knots = program_of(formula, name == "cost.walls"), np.union1d(events, np.linspace(0, 1, 17))
    knots = knots[np.diff(knots, prepend=-1) > INSET / 2]
    for _ in range(HALVINGS):
        if len(knots) > 4 * MOST_CHANGES:
            raise _too_often(name)
        needed, features = _epochs_needed(program, frame, knots)
        crowded = ((needed > 2) | (features > 1)) & (np.diff(knots) > 8 * INSET)
        if not crowded.any():
            break
        knots = np.union1d(knots, middles(knots)[crowded])
    else:
        needed = _epochs_needed(program, frame, knots)[0]
    if needed.sum() > MOST_CHANGES:
        raise _too_often(name)
    return Timeline(events, knots, needed / np.diff(knots))


def _too_often(name: str) -> InputError:
    return InputError(
        f"{name}: the formula changes too often: the limit is {MOST_CHANGES:,} jumps, or about "
        f"{MOST_CHANGES // 14} oscillations, within the horizon; slow it down, or shorten world.horizon"
    )


def _in_time(program: Program, frame: Frame, spans: Array, settled: bool = False) -> Array:
    boxes = np.zeros((len(spans), 3, 2))
    boxes[:, 2] = spans * frame.horizon
    return bounds(program, boxes, settled)


def _jumps(name: str, program: Program, frame: Frame) -> Array:
    """The times at which a function of time alone may jump or have a kink."""
    spans = _WHOLE[None]
    for _ in range(HALVINGS):
        halves = spans.mean(axis=1)
        spans = np.column_stack([spans[:, 0], halves, halves, spans[:, 1]]).reshape(-1, 2)
        # A kink that lies exactly at the end of a span would be in neither.
        spans = spans[_in_time(program, frame, spans + np.array([-1e-14, 1e-14]))[:, CROSSING + 2] > 0]
        if len(spans) > 4 * MOST_CHANGES:
            raise _too_often(name)
    times = np.unique(spans.mean(axis=1).round(13))
    times = times[np.diff(times, prepend=-1) > 1e-12]
    if (np.diff(times) < BRIEFEST).any():
        raise InputError(
            f"{name}: something in it lasts less than {BRIEFEST:g} of the horizon; lengthen that, or for a wall at one "
            "instant write it like t == 1"
        )
    if len(times) > MOST_CHANGES:
        raise _too_often(name)
    return times


def at_instant(formula: Formula, time: float, frame: Frame) -> Formula:
    """The formula at the very time of a jump, which rounding may keep any number from being."""
    span = np.array([[time - 1e-12, time + 1e-12]])
    parts = {part: program_of(formula, part=part) for part in parts_in_time_alone(formula)}
    return formula.with_numbers(
        {part: float(_in_time(each, frame, span, True)[0, LOW]) for part, each in parts.items()}
    )


def _is_instant(formula: Formula, time: float, frame: Frame) -> bool:
    """Whether some part of a formula has a value at this time that it has neither just before nor just after."""
    spans = time + np.array([[-INSTANT, -INSTANT], [-1e-12, 1e-12], [INSTANT, INSTANT]])
    for part in parts_in_time_alone(formula):
        before, at, after = _in_time(program_of(formula, part=part), frame, spans, True)[:, LOW]
        if min(abs(at - before), abs(at - after)) > 1e-3 * max(abs(at), 1):
            return True
    return False


def _epochs_needed(program: Program, frame: Frame, knots: Array) -> tuple[Array, Array]:
    """For each span: more where the field changes more, and enough for every wave that passes a place, whose number
    is given too."""
    mesh = Mesh.covering(frame.width, frame.height, _WATCHED_CELLS[frame.dimensions])

    def watch(over: Footprint) -> Array:
        cells = cells_around(frame, mesh.xs, mesh.ys, middles(knots), over.during(knots))
        boxes = boxes_of(cells, np.arange(mesh.size * (len(knots) - 1)))
        return np.nan_to_num(bounds(program, boxes), posinf=1e100, neginf=-1e100).reshape(-1, mesh.size, 12)

    in_cells, features = watch(Footprint.of(mesh)), watch(Footprint())[:, :, SHARPNESS + 2].max(axis=1)
    ranges = in_cells[:, :, HIGH] - in_cells[:, :, LOW]
    change = np.minimum(in_cells[:, :, CHANGE + 2], np.where(ranges < 1e100, ranges, 0)).sum(axis=1)
    # An edge that moves changes a cell as much in a short span as in a long one.
    moving = (in_cells[:, :, CROSSING + 2] > 0).any(axis=1)
    lengths = np.diff(knots)
    weights = (lengths > 2.5 * INSTANT) * np.sqrt(
        change * lengths * np.where(moving, np.minimum(lengths * USUAL_EPOCHS, 1), 1)
    )
    shared = USUAL_EPOCHS * weights / (weights.sum() or 1)
    return np.maximum(shared, EPOCHS_PER_FEATURE * np.minimum(features, 1) * (weights > 0)), features
