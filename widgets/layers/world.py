"""Drawing how the world moves when nobody steers: its drift as streamlines, and its potential as relief."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from lab.diffusion.problem import Motion
from lab.fields.field import ON_THE_LINE, Field
from lab.fields.tables import drift_at
from lab.scene.model import Scene
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.raster.compositing import Surface
from widgets.drawing.context import MOST_PIXELS, DrawContext
from widgets.drawing.numerals import even_ticks, number
from widgets.drawing.primitives import fill_rounded, pen, polyline, text_width, write
from widgets.drawing.theme import faded
from widgets.layers import crowds, fields
from widgets.layers.colour_scale import Shade, terrain_table

CELLS, MOMENTS = 96, 64
"""A field that changes is followed at so many moments."""
SPACING, STEP = 44, 6.0
"""In the painter's units: between the streamlines, and between the points of one at about the greatest speed."""
POINTS, VISIBLE, CYCLES = 28, 11, 3
"""Of a streamline, a stretch is visible. It runs the whole length so many times in a horizon."""
PROFILE_WIDTH, LINE_CELLS = 84, 400
STEEPEST_SHARE = 0.6
"""A potential is scaled to the height below which this share of the world lies. Its rim would dwarf the rest."""
_TAPER = np.linspace(0.08, 1, VISIBLE - 1, dtype=np.float32) ** 1.5


def has_drift(scene: Scene) -> bool:
    return any(not Field.of(scene, "world.drift", axis).is_zero for axis in range(len(scene.axes)))


def has_potential(scene: Scene) -> bool:
    return not Field.of(scene, "world.potential").is_zero


def _moment(context: DrawContext, *changing: Field) -> Array:
    """The ends of a short span around the time on show, or of all time if nothing changes."""
    if not any(field.varies for field in changing):
        return np.array([0.0, 1.0])
    return (min(int(context.state.time * MOMENTS), MOMENTS - 1) + np.arange(2)) / MOMENTS


def draw_drift(context: DrawContext) -> None:
    """Streaks, brightest at the head, that follow the whole drift. The faster it is, the longer they are."""
    state, motion = (
        context.state,
        context.cache.recall("motion", context.state.scene, None, lambda: Motion.of(context.state.scene)),
    )
    span = _moment(context, motion.potential, *motion.drifts) if state.frame.planar else np.linspace(0, 1, MOMENTS + 1)
    key = motion, context.viewport, span[0], span[1]
    lines, phases = context.cache.recall("streamlines", None, key, lambda: _streamlines(context, motion, span))
    along = (phases + np.float32(CYCLES * state.time)) % 1
    first, share = np.divmod(along * (POINTS - VISIBLE - 1), 1)
    places, each = first.astype(int) + np.arange(VISIBLE + 1)[:, None], np.arange(len(phases))
    stretch = lines[:, places, each]
    across, up = stretch[:, :-1] + share * np.diff(stretch, axis=1)
    crowds.ink_lines(context, across, up, 1.25 * np.sqrt(np.sin(np.pi * along).clip(0)), _TAPER, 1.15)
    crowds.draw_ink(context, "muted")


def _streamlines(context: DrawContext, motion: Motion, span: Array) -> tuple[Array, Array]:
    """(2, point, line) in the canvas' plane, by the midpoint rule; and (line,) where each streak starts out."""
    frame, viewport = context.state.frame, context.viewport
    mesh = Mesh.covering(frame.width, frame.height, CELLS)
    table = drift_at(motion.potential, motion.drifts, mesh, span)
    if frame.planar:
        flow, sides = table[0], frame.sides
    else:  # across which time runs, for as long as the crowd takes
        rise = table[:, 0, 0].T * (frame.horizon / motion.potential.frame.horizon)
        flow, sides = np.array([np.ones_like(rise), rise]), (1.0, 1.0)
    zoom, cells = np.array(viewport.zoom)[:, None], np.array(flow.shape[:0:-1])[:, None]
    speeds = np.hypot(*(flow * zoom[:, :, None]))
    flow = flow * (1.5 * STEP / (speeds + 0.5 * np.quantile(speeds, 0.9) + 1e-30))

    def step_at(points: Array) -> Array:
        column, row = np.clip(points * cells / np.array(sides)[:, None], 0, cells - 1).astype(int)
        return flow[:, row, column]

    counts, random = (np.array(viewport.box[2:]) // SPACING + 2).astype(int), np.random.default_rng(0)
    lattice = np.indices(counts).reshape(2, -1)
    middle = np.array(viewport.window)[:, :1] + (lattice + random.random(lattice.shape) - 0.5) * SPACING / zoom
    lines = [middle]
    for way in (-1, 1):
        for _ in range(POINTS // 2):
            lines.append(lines[-1] + way * step_at(lines[-1] + way * step_at(lines[-1]) / 2))
        lines.reverse()
    return np.stack(lines[::-1], axis=1).astype(np.float32), random.random(lattice.shape[1], np.float32)


def draw_potential(context: DrawContext) -> None:
    """In the plane, as terrain. On a line, high ground is grey, and a profile stands at the left edge."""
    state, potential = context.state, Field.of(context.state.scene, "world.potential")
    time, scale = _moment(context, potential).mean(keepdims=True), context.scale_within(MOST_PIXELS)
    mesh = Mesh.covering(state.frame.width, state.frame.height, 2 * CELLS if state.frame.planar else LINE_CELLS)

    def terrain() -> Array:
        times = time if mesh.planar else (np.arange(MOMENTS) + 0.5) / MOMENTS
        heights = potential.sample(mesh.xs, mesh.ys, times)
        heights = heights[0] if mesh.planar else np.repeat(heights[:, 0].T, 2, axis=1)
        low, high = _usual_range(heights)
        levels = 1.3 * np.tanh((heights - low) / (high - low) / 1.3)
        shade, shape = Shade(levels, (), "", [], (0.125, 0.06) if mesh.planar else None), context.viewport.pixels(scale)
        fields.draw_relief(
            context, shade, terrain_table(state.theme), scale, 1, surface := Surface(np.empty(shape, np.int32))
        )
        return surface.pixels

    context.lay(context.cache.recall("terrain", None, (potential, context.looks, time[0] * mesh.planar), terrain))
    if not mesh.planar:
        _draw_profile(context, mesh.xs, potential.sample(mesh.xs, ON_THE_LINE, time)[0, 0])


def _usual_range(heights: Array) -> tuple[float, float]:
    low, usual, high = np.quantile(heights, [0, STEEPEST_SHARE, 1]).tolist()
    return low, max(usual, low + (high - low) / 50) if usual > low + 1e-3 * (high - low) else high + (high == low)


def _draw_profile(context: DrawContext, xs: Array, heights: Array) -> None:
    painter, plot, theme = context.painter, context.viewport.plot, context.state.theme
    (low, high), ys = _usual_range(heights), context.viewport.to_canvas(0, xs)[1]
    width = min(PROFILE_WIDTH, plot.width() / 8)
    across = plot.left() + 3 + np.minimum((heights - low) / (high - low) / 1.6, 1) * width
    painter.fillPath(
        polyline(np.pad(across, 1, constant_values=plot.left()), np.pad(ys, 1, mode="edge")), faded(theme.passive, 0.14)
    )
    painter.strokePath(polyline(across, ys), pen(faded(theme.passive, 0.85), 1.4))
    if plot.width() < 300:
        return
    for value, _ in even_ticks(low, low + 1.6 * (high - low), 2)[-1:]:
        x, words = plot.left() + 3 + (value - low) / (high - low) / 1.6 * width, f"U = {number(value)}"
        painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.top() + 5))
        left = max(x - text_width(words, 11) / 2, plot.left() + 6)
        fill_rounded(
            painter, QRectF(left - 4, plot.top() + 6, text_width(words, 11) + 8, 15), faded(theme.card, 0.8), 4
        )
        write(painter, left, plot.top() + 13.5, words, theme.text, 11)
