"""On a line, the strip just past the horizon. It shades Φ, or plots a curve that a view chooses."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from lab.diffusion.terminal import Terminal
from solvers.jit import Array
from widgets.drawing import numerals
from widgets.drawing.context import DrawContext
from widgets.drawing.primitives import image_of, pen, polyline, rgb, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded

NARROW, WIDE = 22, 84
MARGIN = 4


class Strip(NamedTuple):
    """`sample` takes even reduced places. `ends` are its values at the strip's left and right, if they are fixed."""

    label: str
    colour: str
    sample: Callable[[Array], Array]
    ends: tuple[float, float] | None = None


def payoff_strip(state: RenderState, usual_top: float = 1.0) -> Strip:
    """Its scale is the formula's, so drawing over that leaves it alone. With no formula it reaches the `usual_top`."""
    terminal, places = Terminal.of(state.scene), (np.arange(256) + 0.5) / 256
    plain = replace(terminal, field=replace(terminal.field, strokes=())).sample(places, np.zeros(1))
    low, high = min(float(plain.min()), 0.0), max(float(plain.max()), 0.0)
    if low == high:
        high = usual_top
    ends = (min(low, -high / 4), high)
    return Strip("payoff", "terminal", lambda xs: terminal.sample(xs, np.zeros(1))[0], ends)


def value_at(strip: Strip, left: float, x: float) -> float:
    """What a place across the strip stands for."""
    low, high = strip.ends or (0.0, 1.0)
    return low + (high - low) * min(max((x - left - MARGIN) / (WIDE - 2 * MARGIN), 0.0), 1.0)


def draw_strip(context: DrawContext, strip: Strip | None) -> None:
    painter, box, theme = context.painter, context.viewport.strip, context.state.theme
    (_draw_curve(context, strip) if strip else _draw_shaded(context))
    painter.setPen(pen(theme.line))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)


def draw_strip_label(context: DrawContext, strip: Strip | None) -> None:
    painter, box, theme = context.painter, context.viewport.strip, context.state.theme
    if not strip:
        write(painter, box.center().x(), box.bottom() + 12, "Φ", theme.terminal, 12, anchor=0.5)
        return
    write(painter, box.center().x(), box.bottom() + 27, strip.label, getattr(theme, strip.colour), 12, anchor=0.5)
    low, high = strip.ends or (0, 0)
    for value, label in numerals.even_ticks(low, high, 3)[::2][-2:] if high > low else ():
        x = box.left() + MARGIN + (value - low) / (high - low) * (WIDE - 2 * MARGIN)
        write(
            painter,
            min(max(x, box.left() + 14), box.right() - 4),
            box.bottom() + 12,
            label,
            theme.muted,
            11,
            anchor=0.5,
        )


def _draw_curve(context: DrawContext, strip: Strip) -> None:
    painter, box, colour = context.painter, context.viewport.strip, getattr(context.state.theme, strip.colour)
    places = context.viewport.pixel_centres(1.0)[1]
    values = strip.sample(places)
    low, high = strip.ends or (min(float(values.min()), 0.0), float(values.max()))
    zero, *across = (
        box.left() + MARGIN + np.clip((np.append(0.0, values) - low) / (high - low or 1), 0, 1) * (WIDE - 2 * MARGIN)
    )
    ys = context.viewport.to_canvas(0, places)[1]
    painter.fillRect(box, QColor(context.state.theme.field[0]))
    painter.fillPath(polyline(np.array([zero, *across, zero]), np.pad(ys, 1, mode="edge")), faded(colour, 0.3))
    painter.strokePath(polyline(np.array(across), ys), pen(colour, 1.6))


def _draw_shaded(context: DrawContext) -> None:
    terminal, theme = Terminal.of(context.state.scene), context.state.theme

    def shade() -> Array:
        costs = terminal.sample(context.viewport.pixel_centres(context.scale)[1], np.zeros(1))[0, ::-1]
        share = np.sqrt((costs - costs.min()) / (np.ptp(costs) or 1))[:, None] * 0.8
        red, green, blue = (rgb(theme.field[0]) * (1 - share) + rgb(theme.terminal) * share).astype(np.uint32).T
        return (0xFF000000 | red << 16 | green << 8 | blue)[:, None]

    pixels = context.cache.recall("strip", None, (terminal, context.looks), shade)
    context.painter.drawImage(context.viewport.strip, image_of(pixels, opaque=True))
