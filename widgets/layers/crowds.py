"""Drawing paths. In the plane a crowd is dots with short trails; on a line, past paths and a present histogram."""

import functools

import numpy as np

from lab.diffusion.steering import ended
from lab.experiments.steer.settings import SteerScene
from lab.experiments.steer.study import SteerResult
from solvers.jit import Array
from solvers.paths.time_steps import TICKS, TIMES, tick_at
from solvers.raster.compositing import Surface
from solvers.raster.splat import develop, ink_dots, ink_paths
from widgets.drawing.context import MOST_PIXELS, DrawContext
from widgets.drawing.primitives import Style, pen, polyline, rgb
from widgets.drawing.theme import faded

DOT_RADIUS = 1.6
DOT_HEIGHT = 540
"""In a plot of any other height, the dots grow or shrink with it."""
TRAILED = 500
TRAIL_TICKS = 9
FADE_TICKS = 25
PATHS_ON_A_LINE, PATHS_IN_A_DRAG = 200, 64
"""A drag shows fewer, since it draws them afresh in each frame."""
PROFILE_BINS = 110
PROFILE_WIDTH = 13
"""In the painter's units, of a crowd that is spread evenly over the line."""
_CLOCK = TIMES.astype(np.float32)
_FADING = np.linspace(0.4, 0, (TRAIL_TICKS + 1) // 2, dtype=np.float32)


def positions_at(paths: Array, time: float) -> Array:
    """(2, particle) between two ticks."""
    tick, share = tick_at(time)
    return paths[tick] + np.float32(share) * (paths[tick + 1] - paths[tick])


def draw_ghost(context: DrawContext) -> None:
    ghost = context.state.ghost
    if ghost and (paths := ghost.paths_in(context.state.frame)) is not None:
        draw_crowd(context, "ghost", paths, None, 0.5, "dashed")


def draw_steered(context: DrawContext) -> None:
    crowds = context.state.result.crowds
    if crowds and crowds.steered is not None:
        draw_crowd(context, "steered", crowds.steered, None, 0.8, "fill")


def draw_passive(context: DrawContext) -> None:
    if crowds := context.state.result.crowds:
        draw_crowd(context, "passive", crowds.passive, crowds.last_tick, 0.55, "outline")


def draw_kept(context: DrawContext) -> None:
    kept = context.state.result.kept
    if kept and kept.count:
        draw_crowd(context, "exact", kept.paths, None, 0.9 if context.state.frame.planar else 0.45, "outline")


def draw_rollouts(context: DrawContext[SteerScene, SteerResult]) -> None:
    """Whole paths, as opaque as they are heavy, and their weighted mean over the exact one."""
    result, theme = context.state.result, context.state.theme
    if rollouts := result.rollouts:
        heaviest = rollouts.drawn_weights.max() or 1.0
        faintest = min(3 / len(rollouts.drawn_weights), 0.03)
        amounts = rollouts.drawn_weights / heaviest * min(5 / max(rollouts.ess, 1) ** 0.7, 2.5) + faintest
        stride = 4 if context.state.newer_scene else 1  # a drag draws them afresh in each frame
        pixels = context.cache.recall(
            "rollouts",
            rollouts,
            context.looks,
            lambda: whole_paths(context, rollouts.drawn, amounts, "passive", stride),
        )
        context.lay(pixels)
    if result.density and not context.state.scene.theta:  # with risk, it is not the rollouts' law
        _draw_mean(context, result.density.times, result.density.mean, theme.exact, 4.0, dashed=False)
    if rollouts and rollouts.mean is not None:
        _draw_mean(context, TIMES, rollouts.mean, theme.text, 1.8, dashed=True)


def _draw_mean(context: DrawContext, times: Array, mean: Array, colour: str, width: float, dashed: bool) -> None:
    a, b = mean.T if context.state.frame.planar else (times, mean[:, 0])
    xs, ys = context.viewport.to_canvas(a, b)
    near = context.viewport.plot.adjusted(-20, -20, 20, 20)  # a PDF would keep what is merely clipped
    xs[(xs < near.left()) | (xs > near.right()) | (ys < near.top()) | (ys > near.bottom())] = np.nan
    context.painter.strokePath(polyline(xs, ys), pen(colour, width, dashed))


def _sheet(context: DrawContext) -> Array:
    shape = context.viewport.pixels(context.scale_within(MOST_PIXELS))
    return context.cache.recall("sheet", None, shape, lambda: np.zeros(shape, np.float32))


def _develop(context: DrawContext, colour: str, surface: Surface) -> None:
    theme = context.state.theme
    develop(_sheet(context), rgb(getattr(theme, colour)), rgb(getattr(theme, f"{colour}_dense")), surface)


def draw_ink(context: DrawContext, colour: str) -> None:
    with context.surface(_sheet(context).shape) as surface:
        _develop(context, colour, surface)


def whole_paths(context: DrawContext, paths: Array, amounts: Array, colour: str, stride: int = 1) -> Array:
    """An image of paths from start to horizon, through every `stride`th point."""
    ink_whole_paths(context, paths, amounts, _CLOCK, stride)
    _develop(context, colour, surface := Surface(np.zeros(_sheet(context).shape, np.int32)))
    return surface.pixels


def ink_whole_paths(context: DrawContext, paths: Array, amounts: Array, times: Array, stride: int = 1) -> None:
    scale, sheet = context.scale_within(MOST_PIXELS), _sheet(context)
    xs, ys = np.ascontiguousarray(paths[::stride, 0]), np.ascontiguousarray(paths[::stride, 1])
    a, b = (xs, ys) if context.state.frame.planar else (np.repeat(times[::stride, None], xs.shape[1], axis=1), xs)
    steady = np.ones(len(a), np.float32)
    ink_paths(a, b, amounts.astype(np.float32), steady, context.viewport.placement(scale), scale, sheet)


def draw_crowd(
    context: DrawContext,
    colour: str,
    paths: Array,
    last_tick: Array | None,
    opacity: float,
    style: Style,
    trails: bool = True,
) -> None:
    """`colour` names one of the theme's. A path whose last tick is −1 is left out."""
    if last_tick is None:
        last_tick = np.full(paths.shape[2], TICKS)
    if context.state.frame.planar:
        _draw_trailed(context, colour, paths, last_tick, opacity, trails)
    else:
        _draw_history(context, colour, paths, last_tick, opacity)
        _draw_profile(context, colour, paths, last_tick, style)


def draw_dots(context: DrawContext, colour: str, places: Array, amounts: Array, radius: float) -> None:
    """places: (2, dot). Whatever is already inked on the sheet is drawn with them."""
    scale = context.scale_within(MOST_PIXELS)
    ink_dots(
        places[0], places[1], amounts, context.viewport.placement(scale), max(radius * scale, 1.0), _sheet(context)
    )
    draw_ink(context, colour)


def _draw_trailed(
    context: DrawContext, colour: str, paths: Array, last_tick: Array, opacity: float, trailed: bool
) -> None:
    (tick, share), scale, sheet = tick_at(context.state.time), context.scale_within(MOST_PIXELS), _sheet(context)
    now, count = positions_at(paths, context.state.time), paths.shape[2]
    size = context.viewport.box[3] / DOT_HEIGHT
    amounts = np.full(count, opacity * min((10_000 / count) ** 0.45, 4) * min(size, 1) ** 0.5, np.float32)
    # A path that met a wall stays where it was last seen, and fades.
    if len(gone := np.flatnonzero(last_tick <= tick)):
        now[:, gone] = paths[last_tick[gone], :, gone].T
        amounts[gone] *= np.maximum(1 - (tick + share - last_tick[gone]) / FADE_TICKS, 0) * (last_tick[gone] >= 0)
    place = context.viewport.placement(scale)

    if trailed:
        first, weights = _trail_weights(tick, share)
        xs, ys = (weights @ paths[first : tick + 2, axis, :TRAILED] for axis in (0, 1))
        ink_paths(xs, ys, amounts[:TRAILED] * (last_tick[:TRAILED] > tick), _FADING, place, scale, sheet)
    draw_dots(context, colour, now, amounts, DOT_RADIUS * size**0.6)


@functools.lru_cache(maxsize=1)
def _trail_weights(tick: int, share: float) -> tuple[int, Array]:
    """Each point of a trail is the mean of the path since then, which shows the heading and not the jitter.
    Gives a first tick, and (point, tick) the weights of the ticks from there to the next."""
    first, back = max(tick + 1 - TRAIL_TICKS, 0), np.arange(TRAIL_TICKS)
    places = np.where(back <= tick, tick + share - back, 0)
    between = np.maximum(1 - np.abs(places[:, None] - np.arange(first, tick + 2)), 0)
    return first, (between.cumsum(axis=0) / (back[:, None] + 1))[::2].astype(np.float32)


def _draw_history(context: DrawContext, colour: str, paths: Array, last_tick: Array, opacity: float) -> None:
    plot = context.viewport.plot
    count = PATHS_IN_A_DRAG if context.state.newer_scene else PATHS_ON_A_LINE
    last_tick = last_tick[:count]

    def ink() -> Array:
        amounts = np.full(len(last_tick), opacity * 0.27 * (PATHS_ON_A_LINE / len(last_tick)) ** 0.5)
        return whole_paths(context, ended(paths[:, :, :count], last_tick), amounts, colour, stride=2)

    pixels = context.cache.recall(f"{colour} history", paths, (context.looks, last_tick.tobytes()), ink)
    context.lay(pixels, (context.viewport.to_canvas(context.state.time, 0)[0] - plot.left()) / plot.width())


def _draw_profile(context: DrawContext, colour: str, paths: Array, last_tick: Array, style: Style) -> None:
    """The whole crowd at the present time, as a histogram that stands on the line of the present."""
    time, tint = context.state.time, getattr(context.state.theme, colour)
    xs = positions_at(paths, time)[0]
    xs = xs[(last_tick > tick_at(time)[0]) & (xs <= 1)]
    counts = np.bincount(np.minimum((xs * PROFILE_BINS).astype(int), PROFILE_BINS - 1), minlength=PROFILE_BINS)
    widths = np.convolve(counts, [0.25, 0.5, 0.25], "same") * (PROFILE_WIDTH * PROFILE_BINS / paths.shape[2])
    widths = 110 * np.tanh(widths / 110)
    now, ys = context.viewport.to_canvas(time, (np.arange(PROFILE_BINS) + 0.5) / PROFILE_BINS)
    # Near the horizon there is no room ahead, so the histogram swings back over the past.
    room = context.viewport.plot.right() - now
    outline = polyline(
        now + np.concatenate([[0], widths, [0]]) * min(max((room - 45) / 6, -1), 1),
        np.concatenate([ys[:1], ys, ys[-1:]]),
    )
    if style == "fill":
        context.painter.fillPath(outline, faded(tint, 0.5))
    context.painter.strokePath(outline, pen(tint, 1.4, dashed=style == "dashed"))
