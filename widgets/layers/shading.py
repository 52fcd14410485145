"""The fields that can shade the canvas, each as levels from 0 to 1 on a scale that holds still while time plays."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.diffusion.solution import Solution
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult, Result
from lab.scene.continuous import ContinuousScene
from lab.scene.model import Scene
from solvers.grid.time_stepping import slice_at
from solvers.jit import Array
from solvers.paths.time_steps import TIMES
from widgets.drawing import numerals
from widgets.drawing.context import DrawCache
from widgets.drawing.render_state import RenderState
from widgets.layers.colour_scale import Shade, chosen_ramp, chosen_range, shade_of

MOST_CELLS = 320
TIME_COLUMNS = 320
SAMPLED, TICK_STRIDE = 128, 11
SURROUNDINGS = 0.6
"""V's colours go this much further than the crowd does, as a share of what it meets."""


def on_plane(times: Array, slices: Array, time: float, cache: DrawCache, slot: str) -> Array:
    """Slices (time, ny, nx) as the canvas shows them: the one at `time`, or on a line, all of them side by side."""
    if slices.shape[1] > 1:
        return cache.recall(slot, slices, time, lambda: slice_at(times, slices, time))

    def side_by_side() -> Array:
        line = slices[:, 0, :: max(1, slices.shape[2] // (2 * MOST_CELLS))]
        places = np.interp((np.arange(TIME_COLUMNS) + 0.5) / TIME_COLUMNS, times, np.arange(len(times)))
        before = places.astype(int)
        share = (places - before).astype(np.float32)[:, None]
        with np.errstate(invalid="ignore"):
            blend = line[before] + share * (line[before + 1] - line[before])
        return np.ascontiguousarray(np.where(np.isfinite(blend), blend, line[np.rint(places).astype(int)]).T)

    return cache.recall(slot, slices, None, side_by_side)


def shortfall(solution: Solution, time: float, cache: DrawCache) -> Array:
    """(V − its least value anywhere, ever)/λ on the plane; ∞ in walls."""
    slices = solution.slices
    logs = on_plane(slices.times, slices.logs, time, cache, "logs")
    when = time if solution.mesh.planar else (np.arange(TIME_COLUMNS) + 0.5) / TIME_COLUMNS
    return np.float32(slices.tops.max() - np.interp(when, slices.times, slices.tops)) - logs


def _half_way(solution: Solution) -> float:
    """The shortfall that is shaded half way: that of the start, so the crowd's whole descent can be seen."""
    return max(solution.slices.tops.max() + solution.value / solution.lam, 1e-6)


def of_series(
    state: RenderState,
    cache: DrawCache,
    field_series: FieldSeries,
    title: str,
    ramp: tuple[str, ...],
    ends: tuple[float, float] | None = None,
    peaked: bool = False,
) -> Shade:
    """Between the `ends`, or else the field's own. One that is `peaked` is shaded by its root, up to its usual peak."""

    def own_ends() -> tuple[float, float]:
        finite = np.where(np.isfinite(field_series.values), field_series.values, 0)
        peaks = finite.max(axis=(1, 2))
        return min(float(finite.min()), 0.0), float(1.5 * np.median(peaks) if peaked else peaks.max())

    values = on_plane(field_series.times, field_series.values, state.time, cache, title)
    ends = ends or cache.recall(f"{title} ends", field_series, None, own_ends)
    return shade_of(state, values, title, ramp, ends, peaked=peaked)


def _met_by(solution: Solution, crowds: Crowds | None) -> tuple[float, float]:
    """The range of the shortfall that a crowd meets, with room above for what surrounds it."""
    slices, (rows, columns), mesh = solution.slices, solution.mesh.shape, solution.mesh
    start = _half_way(solution)
    low, high = 0.0, 1.2 * start
    if crowds and crowds.steered is not None:
        places, times = crowds.steered[:-1:TICK_STRIDE, :, :SAMPLED], TIMES[:-1:TICK_STRIDE, None]
        seen, places = np.isfinite(places[:, 0]), np.nan_to_num(places)
        layer = np.minimum(slices.times.searchsorted(times), len(slices.times) - 1)
        row = np.clip(places[:, 1] * (rows / (mesh.height or 1)), 0, rows - 1).astype(int)
        column = np.clip(places[:, 0] * (columns / mesh.width), 0, columns - 1).astype(int)
        met = (slices.tops.max() - slices.tops[layer] - slices.logs[layer, row, column])[seen]
        if len(met := np.sort(met[np.isfinite(met)])) and met[-1 - len(met) // 50] > met[0]:
            low, high = min(float(met[0]), start), max(float(met[-1 - len(met) // 50]), start)
    return low, high + SURROUNDINGS * (high - low)


def value(
    state: RenderState[Scene, ControlResult],
    cache: DrawCache,
    other: FieldSeries | None = None,
    quiet: bool = False,
    scaled_to: Crowds | None = None,
) -> Shade | None:
    """V, or an `other` value on the same scale. One that is `quiet` lies under a blue crowd."""
    answer, crowds = state.result.answer, scaled_to or state.result.crowds or state.crowds
    if not (answer and answer.has_a_way):
        return None
    solution = answer.solution
    lam, least = solution.lam, -solution.lam * float(solution.slices.tops.max())
    low, high = cache.recall("V met", solution, id(crowds), lambda: _met_by(solution, crowds))
    if other:
        above = on_plane(other.times, other.values, state.time, cache, "other") - least
    else:
        above = shortfall(solution, state.time, cache) * lam
    ends = least + lam * low, least + lam * high
    return shade_of(
        state, above, "V", state.theme.quiet_field if quiet else state.theme.field, ends, base=least, falling=True
    )


def desirability(state: RenderState[Scene, ControlResult], cache: DrawCache) -> Shade | None:
    answer = state.result.answer
    if not (answer and answer.has_a_way):
        return None
    solution = answer.solution
    gaps, top = np.maximum(shortfall(solution, state.time, cache), 0), solution.slices.tops.max()
    title = "ψ" if state.scene.temperature else "h"
    if ends := chosen_range(state):
        return shade_of(state, np.exp(np.minimum(top - gaps.astype(np.float64), 80)), title, state.theme.field, ends)
    # ψ itself would be black nearly everywhere, so the scale is a power of it.
    power = 1 / _half_way(solution)
    ticks = [
        (level, numerals.power_of_ten((top + math.log(level) / power) / math.log(10))) for level in (1, 0.7, 0.4, 0.1)
    ]
    levels = np.where(gaps < np.inf, np.exp(-np.float32(power) * gaps), np.float32(np.nan))
    return Shade(levels, chosen_ramp(state, state.theme.field), title, ticks, (0.1, 0.1))


def density(state: RenderState, cache: DrawCache, ramp: tuple[str, ...] | None = None) -> Shade | None:
    exact, frame = state.result.density, state.frame
    if exact is None:
        return None
    cell = math.prod(exact.mesh.spacings) * frame.length**frame.dimensions
    values, ends = (
        on_plane(exact.times, exact.mass, state.time, cache, "mass") / cell,
        (0, 1.5 * exact.typical_peak / cell),
    )
    return shade_of(state, values, "density", ramp or state.theme.density, ends, peaked=True)


def cost(state: RenderState[ContinuousScene], cache: DrawCache) -> Shade:
    """What standing still would cost: Φ, and q for a whole horizon. On a line Φ has its strip, so this is q alone."""
    problem, frame = state.problem, state.frame
    mesh = problem.mesh(MOST_CELLS)

    def at(times: Array) -> Array:
        running = problem.running.sample(mesh.xs, mesh.ys, times)
        return running * frame.horizon + problem.terminal.sample(mesh.xs, mesh.ys) if frame.planar else running

    def scale() -> tuple[float, float]:
        costs = at(np.linspace(0.01, 0.99, 9 if frame.planar else 100))
        return float(costs.min()), float(costs.max() - costs.min()) or 1.0

    least, span = cache.recall("cost scale", None, problem, scale)
    times = np.array([state.time]) if frame.planar else (np.arange(TIME_COLUMNS) + 0.5) / TIME_COLUMNS
    costs = at(times)[0] if frame.planar else np.broadcast_to(at(times)[:, 0].T, (mesh.nx, TIME_COLUMNS))
    title = "Φ + ∫q" if frame.planar else "q"
    return shade_of(state, costs, title, state.theme.cost, (least, least + span), peaked=True)


@dataclass(frozen=True)
class Shading[S: Scene = Scene, R: Result = Result]:
    """On a line, one that `rolls_in` from the horizon fades behind the present."""

    label: str
    help: str
    make: Callable[[RenderState[S, R], DrawCache], Shade | None]
    reads: tuple[str, ...] = ()
    rolls_in: bool = False
