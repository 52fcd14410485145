"""Drawing paths. In the plane a crowd is dots with short trails; on a line, past paths and a present histogram."""

import functools

import numpy as np
from PySide6.QtGui import QPainterPath

from lab.diffusion.steering import ended
from solvers.jit import Array
from solvers.mesh import wrapped
from solvers.paths.time_steps import TICKS, TIMES, positions_at, tick_at
from solvers.raster.compositing import Surface
from solvers.raster.splat import develop, ink_dots, ink_paths
from widgets.drawing.context import MOST_PIXELS, DrawContext
from widgets.drawing.primitives import Style, pen, polyline, rgb
from widgets.drawing.theme import faded

DOT_RADIUS, RING_RADIUS, RINGS = 1.6, 3.4, 400
DOT_HEIGHT = 540
"""In a plot of any other height, the dots grow or shrink with it."""
TRAILED = 500
TRAIL_TICKS = 9
FADE_TICKS = 25
PATHS_ON_A_LINE, PATHS_IN_A_DRAG = 200, 64
"""A drag shows fewer, since it draws them afresh in each frame."""
BOLD_PATHS = 20
PROFILE_BINS = 110
PROFILE_WIDTH = 13
"""In the painter's units, of a crowd that is spread evenly over the line."""
_CLOCK = TIMES.astype(np.float32)
_FADING = np.linspace(0.4, 0, (TRAIL_TICKS + 1) // 2, dtype=np.float32)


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
    """Rings, or on a line a few bold paths, which stay distinct over the steered crowd."""
    kept, planar = context.state.result.kept, context.state.frame.planar
    if not (kept and kept.count):
        return
    if planar:
        draw_rings(context, "exact", kept.paths[:, :, :: kept.count // RINGS + 1])
    else:
        draw_crowd(context, "exact", kept.paths, None, 0.8, "outline", bold="steered" in context.state.layers)


def draw_rings(context: DrawContext, colour: str, paths: Array) -> None:
    radius, amounts = (
        RING_RADIUS * (context.viewport.box[3] / DOT_HEIGHT) ** 0.6,
        np.full(paths.shape[2], 3.0, np.float32),
    )
    draw_dots(
        context,
        colour,
        positions_at(paths, context.state.time, context.state.frame.periods),
        amounts,
        radius,
        hollow=True,
    )


def _sheet(context: DrawContext) -> Array:
    shape = context.viewport.pixels(context.scale_within(MOST_PIXELS))
    return context.cache.recall("sheet", None, shape, lambda: np.zeros(shape, np.float32))


def _develop(context: DrawContext, colour: str, surface: Surface, rivals: Array | None = None) -> None:
    theme, sheet = context.state.theme, _sheet(context)
    plain = getattr(theme, colour)
    rivals = np.zeros((1, sheet.shape[1]), np.float32) if rivals is None else rivals
    develop(sheet, rgb(plain), rgb(getattr(theme, f"{colour}_dense", plain)), rivals, surface)


def draw_ink(context: DrawContext, colour: str, rivals: Array | None = None) -> None:
    with context.surface(_sheet(context).shape) as surface:
        _develop(context, colour, surface, rivals)


def developed(context: DrawContext, colour: str) -> Array:
    """What has been inked, as an image to keep."""
    _develop(context, colour, surface := Surface(np.zeros(_sheet(context).shape, np.int32)))
    return surface.pixels


def _rivals(context: DrawContext) -> Array | None:
    """The ink of the crowds that this picture has had so far. Those that are dimmed take no part."""
    if context.painter.opacity() < 1:
        return None
    shape = _sheet(context).shape
    rivals = context.cache.recall("rivals", None, shape, lambda: np.zeros(shape, np.float32))
    context.cache.recall("rivals cleared", context.drawing, None, lambda: rivals.fill(0))
    return rivals


def whole_paths(context: DrawContext, paths: Array, amounts: Array, colour: str, stride: int = 1) -> Array:
    """An image of paths from start to horizon, through every `stride`th point."""
    ink_whole_paths(context, paths, amounts, stride=stride)
    return developed(context, colour)


def ink_whole_paths(
    context: DrawContext, paths: Array, amounts: Array, times: Array = _CLOCK, stride: int = 1, width: float = 1.0
) -> None:
    xs, ys = paths[::stride, 0], paths[::stride, 1]
    a, b = (xs, ys) if context.state.frame.planar else (np.repeat(times[::stride, None], xs.shape[1], axis=1), xs)
    ink_lines(context, a, b, amounts, np.ones(len(a), np.float32), width)


def ink_lines(context: DrawContext, a: Array, b: Array, amounts: Array, fading: Array, width: float = 1.0) -> None:
    """Lines (point, line) in the canvas' plane. Each stretch has its line's amount of ink, times its own `fading`."""
    scale = context.scale_within(MOST_PIXELS)
    a, b, amounts = (np.ascontiguousarray(each, np.float32) for each in (a, b, amounts))
    place, frame = context.viewport.placement(scale), context.viewport.frame
    across, up = frame.periods if frame.planar else frame.periods[::-1]
    longest = abs(place.across) * (across / 2 or np.inf), abs(place.down) * (up / 2 or np.inf)  # not across a seam
    ink_paths(a, b, amounts, fading, place, width * scale, longest, _sheet(context))


def path_through(context: DrawContext, xs: Array, ys: Array) -> QPainterPath:
    """A line through some points of the canvas, broken where it crosses a periodic edge."""
    frame, (across, up) = context.viewport.frame, context.viewport.zoom
    wide, high = frame.periods if frame.planar else frame.periods[::-1]
    leaps = (np.abs(np.diff(xs)) > (wide * across / 2 or np.inf)) | (np.abs(np.diff(ys)) > (high * up / 2 or np.inf))
    xs, ys = (np.insert(np.asarray(each, float), np.flatnonzero(leaps) + 1, np.nan) for each in (xs, ys))
    return polyline(xs, ys)


def draw_crowd(
    context: DrawContext,
    colour: str,
    paths: Array,
    last_tick: Array | None,
    opacity: float,
    style: Style,
    trails: bool = True,
    bold: bool = False,
) -> None:
    """`colour` names one of the theme's. A path whose last tick is −1 is left out. A line has few paths if `bold`."""
    if last_tick is None:
        last_tick = np.full(paths.shape[2], TICKS)
    if context.state.frame.planar:
        _draw_trailed(context, colour, paths, last_tick, opacity, trails)
    else:
        _draw_history(context, colour, paths, last_tick, opacity, bold)
        _draw_profile(context, colour, paths, last_tick, style)


def draw_dots(
    context: DrawContext, colour: str, places: Array, amounts: Array, radius: float, hollow: bool = False
) -> None:
    """places: (2, dot). Whatever is already inked on the sheet is drawn with them."""
    scale, (a, b) = context.scale_within(MOST_PIXELS), np.ascontiguousarray(places, np.float32)
    ink_dots(a, b, amounts, context.viewport.placement(scale), max(radius * scale, 1.0), hollow, _sheet(context))
    draw_ink(context, colour, _rivals(context))


def _draw_trailed(
    context: DrawContext, colour: str, paths: Array, last_tick: Array, opacity: float, trailed: bool
) -> None:
    tick, share = tick_at(context.state.time)
    now, count = positions_at(paths, context.state.time, context.state.frame.periods), paths.shape[2]
    size = context.viewport.box[3] / DOT_HEIGHT
    amounts = np.full(count, opacity * min((10_000 / count) ** 0.45, 4) * min(size, 1) ** 0.5, np.float32)
    # A path that met a wall stays where it was last seen, and fades.
    if len(gone := np.flatnonzero(last_tick <= tick)):
        now[:, gone] = paths[last_tick[gone], :, gone].T
        amounts[gone] *= np.maximum(1 - (tick + share - last_tick[gone]) / FADE_TICKS, 0) * (last_tick[gone] >= 0)

    if trailed:
        first, weights = _trail_weights(tick, share)
        heads, recent = now[:, :TRAILED], paths[first : tick + 2, :, :TRAILED]
        xs, ys = (
            heads[axis] + weights @ wrapped(recent[:, axis] - heads[axis], period)
            for axis, period in enumerate(context.state.frame.periods)
        )
        ink_lines(context, xs, ys, amounts[:TRAILED] * (last_tick[:TRAILED] > tick), _FADING)
    draw_dots(context, colour, now, amounts, DOT_RADIUS * size**0.6)


@functools.lru_cache(maxsize=1)
def _trail_weights(tick: int, share: float) -> tuple[int, Array]:
    """Each point of a trail is the mean of the path since then, which shows the heading and not the jitter.
    Gives a first tick, and (point, tick) the weights of the ticks from there to the next."""
    first, back = max(tick + 1 - TRAIL_TICKS, 0), np.arange(TRAIL_TICKS)
    places = np.where(back <= tick, tick + share - back, 0)
    between = np.maximum(1 - np.abs(places[:, None] - np.arange(first, tick + 2)), 0)
    return first, (between.cumsum(axis=0) / (back[:, None] + 1))[::2].astype(np.float32)


def _draw_history(
    context: DrawContext, colour: str, paths: Array, last_tick: Array, opacity: float, bold: bool = False
) -> None:
    """Many faint paths and a few that can be followed; or if `bold`, only the latter, which let others show between."""
    plot, count = context.viewport.plot, PATHS_IN_A_DRAG if context.state.newer_scene else PATHS_ON_A_LINE
    some = slice(None, None, max(paths.shape[2] // BOLD_PATHS, 1)) if bold else slice(count)
    last_tick = last_tick[some]

    def ink() -> Array:
        amounts = np.full(len(last_tick), 2.4 if bold else opacity * 0.2 * (PATHS_ON_A_LINE / len(last_tick)) ** 0.5)
        amounts[:3] = np.maximum(amounts[:3], 1.6 * opacity)
        return whole_paths(context, ended(paths[:, :, some], last_tick), amounts, colour, stride=2)

    pixels = context.cache.recall(f"{colour} history", paths, (context.looks, bold, last_tick.tobytes()), ink)
    context.lay(pixels, (context.viewport.to_canvas(context.state.time, 0)[0] - plot.left()) / plot.width())


def _draw_profile(context: DrawContext, colour: str, paths: Array, last_tick: Array, style: Style) -> None:
    """The whole crowd at the present time, as a histogram that stands on the line of the present."""
    time, tint = context.state.time, getattr(context.state.theme, colour)
    xs = positions_at(paths, time, context.state.frame.periods)[0]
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
        context.painter.fillPath(outline, faded(context.state.theme.card, 0.8))  # or a blue field would tint it
        context.painter.fillPath(outline, faded(tint, 0.55))
    context.painter.strokePath(outline, pen(tint, 1.4, dashed=style == "dashed"))
