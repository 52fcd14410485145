"""On a line, the strip just past the horizon. It plots Φ, or another curve that a view chooses."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from lab.diffusion.arrival_time import rounded_up
from lab.diffusion.terminal import Terminal
from solvers.jit import Array
from widgets.drawing import numerals
from widgets.drawing.context import DrawContext
from widgets.drawing.primitives import pen, polyline, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded

WIDE = 72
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


def terminal_strip(state: RenderState) -> Strip:
    """Its ends are round, so that they seldom move while it is painted."""
    terminal = Terminal.of(state.scene)
    costs = terminal.sample((np.arange(256) + 0.5) / 256, np.zeros(1))
    low, high = (
        math.copysign(rounded_up(abs(end)), end) if end else 0.0 for end in (min(costs.min(), 0), max(costs.max(), 0))
    )
    return Strip(
        "end cost Φ", "terminal", lambda xs: terminal.sample(xs, np.zeros(1))[0], (low, high or float(not low))
    )


def value_at(strip: Strip, left: float, x: float) -> float:
    """What a place across the strip stands for."""
    low, high = strip.ends or (0.0, 1.0)
    return low + (high - low) * min(max((x - left - MARGIN) / (WIDE - 2 * MARGIN), 0.0), 1.0)


def draw_strip(context: DrawContext, strip: Strip) -> None:
    painter, box, theme = context.painter, context.viewport.strip, context.state.theme
    _draw_curve(context, strip)
    painter.setPen(pen(theme.line))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)


def draw_strip_label(context: DrawContext, strip: Strip) -> None:
    painter, box, theme = context.painter, context.viewport.strip, context.state.theme
    write(painter, box.center().x(), box.bottom() + 27, strip.label, getattr(theme, strip.colour), 12, anchor=0.5)
    low, high = strip.ends or (0, 0)
    for value, label in _ticks(low, high):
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
    ys[[0, -1]] = box.bottom(), box.top()
    painter.fillPath(polyline(np.array([zero, *across, zero]), np.pad(ys, 1, mode="edge")), faded(colour, 0.16))
    painter.strokePath(polyline(np.array(across), ys), pen(colour, 1.5))


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Zero, and the farthest round number from it."""
    ticks = numerals.even_ticks(low, high, 5)
    return [(0.0, "0"), max(ticks, key=lambda tick: abs(tick[0]))] if ticks else []
