"""What stands around the plot: axes, the colour bar, the legend, and the handles of the start and the target."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from lab.scene.discrete import DiscreteScene
from lab.scene.edits import Changes
from widgets.drawing import numerals
from widgets.drawing.context import DrawContext
from widgets.drawing.primitives import (
    Style,
    colour_table,
    draw_swatch,
    fill_rounded,
    image_of,
    pen,
    text_width,
    write,
)
from widgets.drawing.theme import Theme, faded
from widgets.drawing.viewport import Viewport
from widgets.layers.colour_scale import Shade

CHIP_HEIGHT = 24


@dataclass(frozen=True)
class Chip:
    """An entry of the legend. A click on it makes its `changes`, or offers its `choices` by their words."""

    label: str
    help: str
    colour: str
    style: Style | None
    on: bool
    changes: Changes
    choices: Mapping[str, Changes] = field(default_factory=dict)


def lay_out_chips(chips: list[Chip], area: QRectF) -> list[QRectF]:
    """Centred rows along the top of the canvas, with a gap between the fields and the layers."""
    rows: list[list[QRectF]] = [[]]
    widths = [text_width(chip.label, 12) + (31 if chip.style else 16) for chip in chips]
    x, room = 0.0, area.width() - 12
    # Two rows are the fields and the layers, if the layers fit in one.
    parted = sum(width for width, chip in zip(widths, chips, strict=True) if chip.style) <= room < sum(widths) + 10
    for before, chip, width in zip([None, *chips], chips, widths, strict=False):
        first_layer = bool(before and chip.style and not before.style)
        x += 10 * first_layer
        if (x + width > room and rows[-1]) or (parted and first_layer):
            rows.append([])
            x = 0
        rows[-1].append(QRectF(x, area.top() + 8 + (len(rows) - 1) * CHIP_HEIGHT, width, CHIP_HEIGHT))
        x += width
    return [box.translated(area.center().x() - row[-1].right() / 2, 0) for row in rows for box in row]


def draw_chips(painter: QPainter, chips: list[Chip], boxes: list[QRectF], theme: Theme) -> None:
    for chip, box in zip(chips, boxes, strict=True):
        y = box.center().y()
        if chip.style:
            draw_swatch(painter, box.left() + 5, y, faded(chip.colour, 1 if chip.on else 0.3), chip.style)
        elif chip.on:
            fill_rounded(painter, box.adjusted(1, 1, -1, -1), theme.raised, 6)
        write(
            painter,
            box.left() + (24 if chip.style else 8),
            y,
            chip.label,
            theme.text if chip.on else faded(theme.muted, 0.75),
        )


def draw_axes(context: DrawContext, below: bool, beside: bool) -> None:
    painter, viewport, theme = context.painter, context.viewport, context.state.theme
    plot, (across, up), names = (
        viewport.plot,
        viewport.ranges,
        ("time t", *(axis.label for axis in context.state.scene.axes))[-2:],
    )

    def ticks(ends: tuple[float, float], most: float) -> list[tuple[float, str]]:
        found = numerals.even_ticks(*ends, max(int(most), 4))
        return [
            ((place - ends[0]) / (ends[1] - ends[0]), label)
            for place, label in found
            if not (isinstance(context.state.scene, DiscreteScene) and "." in label)
        ]

    if below:
        for share, label in ticks(across, plot.width() / 85):
            write(painter, plot.left() + share * plot.width(), plot.bottom() + 12, label, theme.muted, 11, anchor=0.5)
        write(painter, plot.center().x(), plot.bottom() + 27, names[0], theme.muted, anchor=0.5)
    if beside:
        for share, label in ticks(up, plot.height() / 65):
            x, y = max(plot.left() - 7, text_width(label, 11) + 2), plot.bottom() - share * plot.height()
            write(painter, x, y, label, theme.muted, 11, anchor=1)
        painter.save()
        painter.translate(plot.left() - 36, plot.center().y() - 14)
        painter.rotate(-90 * (len(names[1]) > 2))
        write(painter, 0, 0, names[1], theme.muted, anchor=0.5)
        painter.restore()


def colour_bar(viewport: Viewport) -> QRectF:
    plot = viewport.plot
    height = min(plot.height() - 22, max(220, 0.4 * plot.height()))
    return QRectF(
        max(plot.right(), viewport.strip.right() * bool(viewport.strip_width)) + 9, plot.top() + 22, 10, height
    )


def draw_colour_bar(context: DrawContext, shade: Shade) -> None:
    painter, plot, theme, bar = (
        context.painter,
        context.viewport.plot,
        context.state.theme,
        colour_bar(context.viewport),
    )
    left, height = bar.left(), bar.height()
    painter.drawImage(bar, image_of(colour_table(shade.ramp)[::-8, None].copy(), opaque=True))
    painter.setPen(pen(theme.line))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(bar)
    write(
        painter,
        left,
        plot.top() + 7,
        shade.title,
        theme.text,
        12 if len(shade.title) < 7 else 11 if len(shade.title) < 9 else 10,
    )
    for level, label in shade.ticks:
        write(painter, bar.right() + 4, bar.bottom() - level * height, label, theme.muted, 11 if len(label) < 7 else 9)


def draw_present(context: DrawContext) -> None:
    """The time on show: a line across the plot, or in the plane a note in its corner."""
    painter, plot, state = context.painter, context.viewport.plot, context.state
    if state.frame.planar:
        words = f"t = {state.clock}"
        box = QRectF(plot.left() + 5, plot.top() + 5, text_width(re.sub(r"\d", "0", words), 12) + 12, 19)
        fill_rounded(painter, box, faded(state.theme.field[0], 0.65), 6)
        write(painter, box.left() + 6, box.center().y(), words, state.theme.muted)
    else:
        x = context.viewport.to_canvas(state.time, 0)[0]
        painter.setPen(pen(faded(state.theme.text, 0.45)))
        painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))
