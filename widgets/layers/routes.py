"""Drawing whole paths, from start to horizon: a long exposure, weighted rollouts, and what rejection threw away."""

import numpy as np
from PySide6.QtCore import QRectF
lazy from scipy import ndimage

from lab.diffusion.steering import ended
from lab.experiments.steer.settings import SteerScene
from lab.experiments.steer.study import SteerResult
from solvers.jit import Array
from solvers.paths.time_steps import TIMES
from solvers.raster.compositing import Surface
from widgets.drawing.context import MOST_PIXELS, DrawContext
from widgets.drawing.primitives import pen, polyline
from widgets.drawing.theme import faded
from widgets.layers import crowds, fields
from widgets.layers.colour_scale import Shade, glow_table

EXPOSURE_CELLS, EXPOSED, TRACED = 160, 3000, 4
HEAVIEST = 12
"""So many rollouts are also drawn thick, as far as they are heavy."""
CROSS = 3.0


def draw_exposure(context: DrawContext) -> None:
    """Of the steered crowd, or if there is none, of the passive one."""
    if crowd := context.state.result.crowds:
        if crowd.steered is not None:
            expose(context, "steered", crowd.steered)
        else:
            expose(context, "passive", crowd.passive, crowd.last_tick)


def expose(context: DrawContext, colour: str, paths: Array, last_tick: Array | None = None) -> None:
    """Where paths spend their time, as a glow, with a few of them traced."""
    frame, scale = context.state.frame, context.scale_within(MOST_PIXELS)

    def glow() -> tuple[Array, Array]:
        some = paths[:, :, :EXPOSED] if last_tick is None else ended(paths[:, :, :EXPOSED], last_tick[:EXPOSED])
        moving = np.isfinite(some[1:, 0]) & (some[1:] != some[:-1]).any(axis=1)
        shape = np.maximum(np.rint(np.array(frame.sides[::-1]) * EXPOSURE_CELLS), 2).astype(int)
        row, column = (
            np.clip(some[1:, axis][moving] * (count / frame.sides[axis]), 0, count - 1).astype(int)
            for axis, count in zip((1, 0), shape, strict=True)
        )
        visits = ndimage.gaussian_filter(
            np.bincount(row * shape[1] + column, None, shape.prod()).reshape(shape), 1.0, output=float
        )
        usual = float(np.median(visits[row, column])) if len(row) else 1.0
        shade, pixels = (
            Shade(visits / (visits + 0.6 * usual), (), "", []),
            np.empty(context.viewport.pixels(scale), np.int32),
        )
        fields.draw_relief(context, shade, glow_table(getattr(context.state.theme, colour)), scale, 1, Surface(pixels))
        traced = some[:, :, np.flatnonzero(moving[0])[:TRACED]]
        return pixels, crowds.whole_paths(context, traced, np.full(traced.shape[2], 1.1), colour, stride=2)

    for pixels in context.cache.recall(f"{colour} exposure", paths, context.looks, glow):
        context.lay(pixels)


def draw_rollouts(context: DrawContext[SteerScene, SteerResult]) -> None:
    """Whole paths, as bold as they are heavy, and their weighted mean over the exact one."""
    result, theme = context.state.result, context.state.theme
    if rollouts := result.rollouts:

        def ink() -> Array:
            shares = rollouts.drawn_weights / (rollouts.drawn_weights.max() or 1.0)
            boldness, stride = min(7 / max(rollouts.ess, 1) ** 0.62, 4), 4 if context.state.newer_scene else 2
            crowds.ink_whole_paths(context, rollouts.drawn, shares * boldness + 2 / max(len(shares), 50), stride=stride)
            thick = rollouts.drawn[:, :, :HEAVIEST], np.maximum(shares[:HEAVIEST] * boldness - 0.8, 0)
            crowds.ink_whole_paths(context, *thick, stride=stride, width=2.0)
            return crowds.developed(context, "passive")

        context.lay(context.cache.recall("rollouts", rollouts, context.looks, ink))
    if result.density and not context.state.scene.theta:  # with risk, it is not the rollouts' law
        _draw_mean(context, result.density.times, result.density.mean, theme.exact, 4.0, dashed=False)
    if rollouts and rollouts.mean is not None:
        _draw_mean(context, TIMES, rollouts.mean, theme.steered, 2.0, dashed=True)


def _draw_mean(context: DrawContext, times: Array, mean: Array, colour: str, width: float, dashed: bool) -> None:
    a, b = mean.T if context.state.frame.planar else (times, mean[:, 0])
    xs, ys = context.viewport.to_canvas(a, b)
    xs[~_within(context.viewport.plot, xs, ys)] = np.nan
    context.painter.strokePath(crowds.path_through(context, xs, ys), pen(colour, width, dashed))


def _within(plot: QRectF, xs: Array, ys: Array) -> Array:
    """A PDF would keep what is merely clipped."""
    near = plot.adjusted(-20, -20, 20, 20)
    return (xs >= near.left()) & (xs <= near.right()) & (ys >= near.top()) & (ys <= near.bottom())


def draw_discarded(context: DrawContext) -> None:
    """Each ends in a cross. In stages they are the dead branches of a family tree, whose survivors are drawn too."""
    kept, viewport = context.state.result.kept, context.viewport
    apart = "kept" in (context.state.scene.view.split or ()) and "kept" not in context.state.layers
    if apart or not kept or (paths := kept.discarded) is None:
        return

    def ink() -> list[Array]:
        images = [
            crowds.whole_paths(
                context, paths, np.full(paths.shape[2], 0.7 if kept.is_staged else 0.28), "passive", stride=2
            )
        ]
        if (family := kept.family) is not None:
            images.append(crowds.whole_paths(context, family, np.full(family.shape[2], 1.6), "exact", stride=2))
        return images

    for pixels in context.cache.recall("discarded", paths, context.looks, ink):
        context.lay(pixels)
    last = np.isfinite(paths[:, 0]).sum(axis=0) - 1
    x, y = paths[last, :, np.arange(len(last))].T
    xs, ys = viewport.to_canvas(*((x, y) if context.state.frame.planar else (TIMES[last], x)))
    centres = (np.minimum(xs, viewport.plot.right() - 2 * CROSS) + 1j * ys)[_within(viewport.plot, xs, ys)]
    ends = (centres[:, None] + CROSS * np.array([-1 - 1j, 1 + 1j, -1 + 1j, 1 - 1j])).ravel()
    context.painter.strokePath(
        polyline(ends.real, ends.imag, "pairs"), pen(faded(context.state.theme.penalty, 0.9), 1.3)
    )
