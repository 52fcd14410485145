"""On a line, the strip just past the horizon. It shades Φ, or plots a curve that a view chooses."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from solvers.jit import Array
from widgets import numerals
from widgets.canvas.stage import Stage
from widgets.drawing import image_of, pen, polyline, rgb, write
from widgets.moment import Moment
from widgets.theme import faded

NARROW, WIDE = 22, 84
MARGIN = 4


class Strip(NamedTuple):
    """`sample` takes even reduced places. `ends` are its values at the strip's left and right, if they are fixed."""

    label: str
    colour: str
    sample: Callable[[Array], Array]
    ends: tuple[float, float] | None = None


def payoff_strip(moment: Moment) -> Strip:
    """Its scale is the formula's, so drawing over that leaves it alone."""
    terminal, places = moment.problem.terminal, (np.arange(256) + 0.5) / 256
    plain = replace(terminal, field=replace(terminal.field, strokes=())).sample(places, np.zeros(1))
    low, high = min(float(plain.min()), 0.0), max(float(plain.max()), 0.0)
    if low == high:
        high = moment.frame.length / 4 if moment.scene.experiment == "option" else 1.0
    ends = (min(low, -high / 4), high)
    return Strip("payoff", "terminal", lambda xs: terminal.sample(xs, np.zeros(1))[0], ends)


def value_at(strip: Strip, left: float, x: float) -> float:
    """What a place across the strip stands for."""
    low, high = strip.ends or (0.0, 1.0)
    return low + (high - low) * min(max((x - left - MARGIN) / (WIDE - 2 * MARGIN), 0.0), 1.0)


def draw_strip(stage: Stage, strip: Strip | None) -> None:
    painter, box, theme = stage.painter, stage.viewport.strip, stage.moment.theme
    (_draw_curve(stage, strip) if strip else _draw_shaded(stage))
    painter.setPen(pen(theme.line))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)


def draw_strip_label(stage: Stage, strip: Strip | None) -> None:
    painter, box, theme = stage.painter, stage.viewport.strip, stage.moment.theme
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


def _draw_curve(stage: Stage, strip: Strip) -> None:
    painter, box, colour = stage.painter, stage.viewport.strip, getattr(stage.moment.theme, strip.colour)
    places = stage.viewport.pixel_centres(1.0)[1]
    values = strip.sample(places)
    low, high = strip.ends or (min(float(values.min()), 0.0), float(values.max()))
    zero, *across = (
        box.left() + MARGIN + np.clip((np.append(0.0, values) - low) / (high - low or 1), 0, 1) * (WIDE - 2 * MARGIN)
    )
    ys = stage.viewport.to_canvas(0, places)[1]
    painter.fillRect(box, QColor(stage.moment.theme.field[0]))
    painter.fillPath(polyline(np.array([zero, *across, zero]), np.pad(ys, 1, mode="edge")), faded(colour, 0.3))
    painter.strokePath(polyline(np.array(across), ys), pen(colour, 1.6))


def _draw_shaded(stage: Stage) -> None:
    terminal, theme = stage.moment.problem.terminal, stage.moment.theme

    def shade() -> Array:
        costs = terminal.sample(stage.viewport.pixel_centres(stage.scale)[1], np.zeros(1))[0, ::-1]
        share = np.sqrt((costs - costs.min()) / (np.ptp(costs) or 1))[:, None] * 0.8
        red, green, blue = (rgb(theme.field[0]) * (1 - share) + rgb(theme.terminal) * share).astype(np.uint32).T
        return (0xFF000000 | red << 16 | green << 8 | blue)[:, None]

    pixels = stage.memory.recall("strip", None, (terminal, stage.looks), shade)
    stage.painter.drawImage(stage.viewport.strip, image_of(pixels, opaque=True))
