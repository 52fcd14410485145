"""The fields that can shade the canvas, each as levels from 0 to 1 on a scale that holds still while time plays."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lab.diffusion.solution import Solution
from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult, Result
from lab.scene.continuous import ContinuousScene
from lab.scene.model import Scene
from solvers.grid.time_stepping import slice_at
from solvers.jit import Array
from widgets.drawing import numerals
from widgets.drawing.context import DrawCache
from widgets.drawing.render_state import RenderState

MOST_CELLS = 320
TIME_COLUMNS = 320


@dataclass(frozen=True)
class Shade:
    """levels: (b, a) over the whole plane, from the bottom up. ticks: a level and its label, for the colour bar."""

    levels: Array
    ramp: tuple[str, ...]
    title: str
    ticks: list[tuple[float, str]]
    blocky: bool = False
    """Whether its cells are drawn as they are, and not smoothed."""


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


def _spaced(ticks: list[tuple[float, str]]) -> list[tuple[float, str]]:
    kept: list[tuple[float, str]] = []
    for level, label in ticks:
        if 0 <= level <= 1 and all(abs(level - other) > 0.12 for other, _ in kept):
            kept.append((level, label))
    return kept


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

    low, high = ends or cache.recall(f"{title} ends", field_series, None, own_ends)
    span, power = high - low if high > low else 1.0, 0.5 if peaked else 1.0
    values = on_plane(field_series.times, field_series.values, state.time, cache, title)
    places = [tick for share in (1, 0.2)[: 1 + peaked] for tick in numerals.even_ticks(low, low + span * share, 4)]
    ticks = _spaced([(max((place - low) / span, 0) ** power, label) for place, label in places])
    return Shade(np.clip((values - low) / span, 0, 1) ** power, ramp, title, ticks)


def value(state: RenderState[Scene, ControlResult], cache: DrawCache, other: FieldSeries | None = None) -> Shade | None:
    """V, or an `other` value on the same scale."""
    answer = state.result.answer
    if not (answer and answer.has_a_way):
        return None
    solution = answer.solution
    half, least = _half_way(solution), -solution.lam * solution.slices.tops.max()

    def level(gap: Array | float) -> Array:
        return np.float32(half) / (np.float32(half) + np.maximum(gap, 0))

    reach = half * solution.lam
    places = [tick for span in (1, 3, 12) for tick in numerals.even_ticks(least, least + span * reach, 4)]
    ticks = _spaced([(float(level((place - least) / solution.lam)), label) for place, label in places])
    if other:
        gaps = (on_plane(other.times, other.values, state.time, cache, "other") - least) / solution.lam
    else:
        gaps = shortfall(solution, state.time, cache)
    return Shade(level(gaps), state.theme.field, "V", ticks)


def desirability(state: RenderState[Scene, ControlResult], cache: DrawCache) -> Shade | None:
    answer = state.result.answer
    if not (answer and answer.has_a_way):
        return None
    solution = answer.solution
    # ψ itself would be black nearly everywhere, so the scale is a power of it.
    power, top = 1 / _half_way(solution), solution.slices.tops.max()
    ticks = [
        (level, numerals.power_of_ten((top + math.log(level) / power) / math.log(10))) for level in (1, 0.7, 0.4, 0.1)
    ]
    return Shade(
        np.exp(-np.float32(power) * np.maximum(shortfall(solution, state.time, cache), 0)),
        state.theme.field,
        "ψ" if state.scene.effort_price else "h",
        ticks,
    )


def density(state: RenderState, cache: DrawCache) -> Shade | None:
    exact, frame = state.result.density, state.frame
    if exact is None:
        return None
    top = 1.5 * exact.typical_peak
    top_density = top / (math.prod(exact.mesh.spacings) * frame.length**frame.dimensions)
    places = [tick for share in (1, 0.2) for tick in numerals.even_ticks(0, top_density * share, 4)]
    ticks = _spaced([(math.sqrt(place / top_density), label) for place, label in places])
    mass = on_plane(exact.times, exact.mass, state.time, cache, "mass")
    return Shade(np.sqrt(np.clip(mass / np.float32(top), 0, 1)), state.theme.density, "density", ticks)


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
    places = [tick for share in (1, 0.2) for tick in numerals.even_ticks(least, least + span * share, 4)]
    ticks = _spaced([(math.sqrt(max(place - least, 0) / span), label) for place, label in places])
    title = "Φ + ∫q" if frame.planar else "q"
    return Shade(np.sqrt(np.clip((costs - least) / span, 0, 1)), state.theme.cost, title, ticks)


@dataclass(frozen=True)
class Shading[S: Scene = Scene, R: Result = Result]:
    """On a line, one that `rolls_in` from the horizon fades behind the present."""

    label: str
    help: str
    make: Callable[[RenderState[S, R], DrawCache], Shade | None]
    reads: tuple[str, ...] = ()
    rolls_in: bool = False
