"""Drawing a field: its shading, its contours, and the arrows of the control."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath
lazy import contourpy

from lab.diffusion.solution import Solution
from lab.fields.field import ON_THE_LINE
from lab.fields.footprints import POINT
from lab.results.result import ControlResult, Result
from lab.scene.model import Scene
from solvers.jit import Array
from solvers.raster.compositing import Surface
from solvers.raster.field import Relief, shade_field
from widgets.drawing.context import MOST_PIXELS, DrawCache, DrawContext
from widgets.drawing.primitives import colour_table, image_of, pen, polyline
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import LIGHT, faded
from widgets.layers import shading
from widgets.layers.colour_scale import Shade, relief_table

RELIEF = 0.3
"""How high the brightest level stands, as a share of the plot's height."""
CONTOUR_CELLS = 110
ARROW_SPACING = 30


def draw_shade(context: DrawContext, shade: Shade | None) -> None:
    painter, viewport, state = context.painter, context.viewport, context.state
    if shade is None:
        painter.fillRect(viewport.plot, QColor(state.theme.field[0]))
        return
    if shade.blocky:
        table = colour_table(shade.ramp)
        draw_blocks(
            context, table[(np.clip(np.nan_to_num(shade.levels), 0, 1) * (len(table) - 1)).astype(int)], opaque=True
        )
        return
    scale = context.scale_within(MOST_PIXELS)
    stride = max(round(scale), 1) if context.hurried else 1  # a field is smooth, and a dense screen has rows to spare
    with context.surface(viewport.pixels(scale)) as surface:
        draw_relief(context, shade, relief_table(shade.ramp, state.theme), scale, stride, surface)


def draw_relief(context: DrawContext, shade: Shade, table: Array, scale: float, stride: int, surface: Surface) -> None:
    """A shade with contours is also lit from one side."""
    viewport, frame = context.viewport, context.state.frame
    shape, place, (width, height) = (
        viewport.pixels(scale),
        viewport.placement(scale),
        frame.sides if frame.planar else (1, 1),
    )
    place, relief = place._replace(across=place.across * width, down=place.down * height), Relief()
    if shade.contours:
        # Spread a little, so that none lies on a plateau at either end of the scale.
        gap, level = 1.01 * shade.contours[0], 0.5 + 1.01 * (shade.contours[1] - 0.5)
        lit = RELIEF * shape[0] * (-1 if context.state.theme is LIGHT else 1)  # where a higher tone is darker
        relief = Relief(lit, 1 / gap, -level / gap % 1, max(scale, 1.0) * (1.0 if stride == 1 else 1.2))
    shade_field(shade.levels, table, place, relief, shape, stride, surface)


def draw_blocks(context: DrawContext, colours: Array, opaque: bool) -> None:
    """(row, column) from the bottom up, as sharp cells over the whole world. Those out of view are left out."""
    whole, (rows, columns) = context.viewport.whole_plane(), colours.shape
    plot, wide, high = (
        context.viewport.plot.translated(-whole.topLeft()),
        whole.width() / columns,
        whole.height() / rows,
    )
    left, top = max(int(plot.left() / wide), 0), max(int(plot.top() / high), 0)
    seen = np.ascontiguousarray(colours[::-1][top : int(plot.bottom() / high) + 1, left : int(plot.right() / wide) + 1])
    box = QRectF(whole.left() + left * wide, whole.top() + top * high, seen.shape[1] * wide, seen.shape[0] * high)
    context.painter.save()
    context.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, wide * context.scale < 1)
    context.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    context.painter.drawImage(box, image_of(seen, opaque))
    context.painter.restore()


def dim_the_past(context: DrawContext) -> None:
    """On a line, V rolls in from the horizon as far as the present. Behind it the field fades, and paths take over."""
    plot, now = context.viewport.plot, context.viewport.to_canvas(context.state.time, 0)[0]
    past = QRectF(plot.left(), plot.top(), max(now - plot.left(), 0), plot.height())
    context.painter.fillRect(past, faded(context.state.theme.field[0], 1.0 if context.state.rolling_in else 0.45))


def contours[S: Scene, R: Result](
    make: Callable[[RenderState[S, R], DrawCache], Shade | None],
    part: str = "answer",
    colour: str = "exact",
    dashed: bool = False,
    opacity: float = 0.3,
) -> Callable[[DrawContext[S, R]], None]:
    """A layer of the lines of equal shade. They are traced again when that `part` of the result changes."""
    return lambda context: _stroke(
        context,
        f"{make.__name__} contours",
        getattr(context.state.result, part),
        lambda: _trace(context, make(context.state, context.cache)),
        faded(getattr(context.state.theme, colour), opacity),
        dashed,
    )


def _trace(context: DrawContext, shade: Shade | None) -> QPainterPath:
    state, viewport = context.state, context.viewport
    if shade is None:
        return QPainterPath()
    stride = max(1, max(shade.levels.shape) // (CONTOUR_CELLS if state.frame.planar else 160))
    xs, ys = (axis[stride // 2 :: stride] for axis in _centres(context, shade.levels))
    levels = np.ma.masked_invalid(shade.levels[stride // 2 :: stride, stride // 2 :: stride])
    apart, one = shade.contours or (0.1, 0.05)
    heights = np.arange(one % apart - apart * (0.5 // apart), 0.995, apart) + 1e-4
    # A PDF would keep the lines that are merely clipped.
    plot, cell = viewport.plot, max(xs[1] - xs[0], ys[0] - ys[1])
    levels[:, np.abs(xs - plot.center().x()) > plot.width() / 2 + cell] = np.ma.masked
    levels[np.abs(ys - plot.center().y()) > plot.height() / 2 + cell] = np.ma.masked
    tracer = contourpy.contour_generator(xs, ys, levels, line_type=contourpy.LineType.ChunkCombinedNan)
    gap = np.full((1, 2), np.nan)
    traced: Any = tracer.multi_lines(heights)
    lines = [part for ((points,),) in traced if points is not None for part in (points, gap)]
    return polyline(*np.concatenate(lines).T) if lines else QPainterPath()


def draw_arrows(context: DrawContext[Scene, ControlResult]) -> None:
    """u*, with lengths that saturate, on a scale set by the speed that the crowd's effort amounts to."""
    state, viewport = context.state, context.viewport

    def trace() -> QPainterPath:
        answer = state.result.answer
        if not (answer and answer.has_a_way):
            return QPainterPath()
        solution, plot = answer.solution, viewport.plot
        gaps = shading.shortfall(solution, state.time, context.cache)
        x, y = np.meshgrid(
            *(lattice(low, length) for low, length in ((plot.left(), plot.width()), (plot.top(), plot.height())))
        )
        whole, (rows, columns) = viewport.whole_plane(), gaps.shape
        i = np.clip(((x - whole.left()) / whole.width() * columns).astype(int), 1, columns - 2)
        j = np.clip(((whole.bottom() - y) / whole.height() * rows).astype(int), 1, rows - 2)
        motion, spacings = solution.problem.motion, solution.mesh.spacings
        gains = [
            motion.noise * share / h
            for share, h in zip(_noise_shares(context, solution, i, j, gaps), spacings, strict=True)
        ]
        depth = max((solution.value - solution.problem.least_cost) / solution.lam, 1e-9)
        typical = np.sqrt(2 * solution.problem.motion.noise * depth)
        with np.errstate(invalid="ignore"):
            up = (gaps[j - 1, i] - gaps[j + 1, i]) * gains[-1] * (rows / solution.mesh.shape[not state.frame.planar])
            across = (gaps[j, i - 1] - gaps[j, i + 1]) * gains[0] * state.frame.planar
            reach = 0.9 * ARROW_SPACING / (np.hypot(across, up) + typical + 0 * gaps[j, i])
            return arrows(x.ravel(), y.ravel(), (across * reach).ravel(), (-up * reach).ravel())

    _stroke(context, "arrows", state.result.answer, trace, faded(state.theme.exact, 0.75))


def _noise_shares(context: DrawContext, solution: Solution, i: Array, j: Array, plane: Array) -> list[Array | float]:
    """Of each axis, at some columns and rows of a plane that covers the canvas."""
    pattern, frame, (rows, columns) = solution.problem.motion.pattern, context.state.frame, plane.shape
    if pattern.is_uniform:
        return [*pattern.scales]
    across, up = (np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows
    if frame.planar:
        return [
            *pattern.sample(across * frame.width, up * frame.height, np.array([context.state.time]), POINT)[0][:, j, i]
        ]
    return [pattern.sample(up, ON_THE_LINE, across, POINT)[i, 0, 0, j]]


def _centres(context: DrawContext, plane: Array) -> tuple[Array, Array]:
    whole, (rows, columns) = context.viewport.whole_plane(), plane.shape
    return (
        whole.left() + (np.arange(columns) + 0.5) * whole.width() / columns,
        whole.bottom() - (np.arange(rows) + 0.5) * whole.height() / rows,
    )


def lattice(low: float, length: float) -> Array:
    count = max(int(length / ARROW_SPACING), 1)
    return low + (np.arange(count) + 0.5) * length / count


def arrows(x: Array, y: Array, dx: Array, dy: Array) -> QPainterPath:
    shown = np.hypot(dx, dy) > 1.5
    middle, arrow = x[shown] + 1j * y[shown], dx[shown] + 1j * dy[shown]
    tip, barb = (
        middle + arrow / 2,
        arrow / np.abs(arrow) * np.clip(np.abs(arrow) * 0.28, np.minimum(np.abs(arrow) * 0.45, 5), 8),
    )
    points = np.column_stack(
        [tip - arrow, tip, tip, tip - barb * np.exp(0.5j), tip, tip - barb * np.exp(-0.5j)]
    ).ravel()
    return polyline(points.real, points.imag, connect="pairs")


def _stroke(
    context: DrawContext,
    slot: str,
    source: object,
    trace: Callable[[], QPainterPath],
    colour: QColor,
    dashed: bool = False,
) -> None:
    state, line = context.state, pen(colour)
    if dashed:
        line.setDashPattern([4, 4])
    key = (
        context.viewport,
        state.field,
        state.scene.view.range,
        id(state.result.crowds),
        state.time * (state.frame.planar and not state.scene.is_steady),
    )
    context.trace(context.cache.recall(slot, source, key, trace), line)
