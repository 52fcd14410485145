"""The rings that can be dragged: the start, the target, and whatever else a view offers."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from lab.fields.field import Field
from lab.fields.regions import region_of
from lab.scene.continuous import ContinuousScene, EndScene
from lab.scene.tables import GoalTarget
from widgets.drawing.context import DrawContext
from widgets.drawing.primitives import fill_rounded, pen, text_width, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.drawing.viewport import Viewport


class Handle(NamedTuple):
    """`at` is in the user's units. On a line, one `at_the_end` sits on the strip. `colour` names the theme's."""

    at: tuple[float, ...]
    name: str
    colour: str = "text"
    at_the_end: bool = False

    def place(self, viewport: Viewport) -> QPointF:
        a, b = viewport.frame.reduce(self.at)
        if viewport.frame.planar:
            return QPointF(*viewport.to_canvas(a, b))
        left, y = viewport.to_canvas(0, a)
        return QPointF(viewport.strip.left() + 11 if self.at_the_end else left + 8, y)


def usual_handles(state: RenderState) -> dict[str, Handle]:
    """The start, the target and the end, by their keys. A region takes the place of its ring."""
    scene, handles = state.scene, {}
    if not isinstance(scene, ContinuousScene):
        return {}
    if region_of(Field.of(scene, "start.region")).is_empty:
        handles["start.at"] = Handle(scene.start.at, "start")
    if target := scene.aim:
        name = "goal" if isinstance(target, GoalTarget) and target.radius else "target"
        handles["target.at"] = Handle(target.at, name, "terminal", True)
    if isinstance(scene, EndScene) and scene.end.at and region_of(Field.of(scene, "end.region")).is_empty:
        handles["end.at"] = Handle(scene.end.at, "end", "terminal", True)
    return handles


def draw_handles(context: DrawContext, handles: dict[str, Handle]) -> None:
    painter, theme, viewport = context.painter, context.state.theme, context.viewport
    within = viewport.plot.united(viewport.strip).adjusted(-1, -1, 1, 1)
    painter.save()
    painter.setClipRect(viewport.lively)
    for handle in handles.values():
        point, colour = handle.place(viewport), getattr(theme, handle.colour)
        if not within.contains(point):
            continue
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for stroke in (pen(faded(theme.field[0], 0.7), 4.5), pen(colour, 1.8)):
            painter.setPen(stroke)
            for radius in (8.5, 2.5) if handle.at_the_end else (6.5,):
                painter.drawEllipse(point, radius, radius)
        if viewport.frame.planar:
            _name(context, point, handle.name, colour)
    for name, colour in (("start", theme.text), ("end", theme.terminal)) if viewport.frame.planar else ():
        if f"{name}.at" in handles or (region := Field.of(context.state.scene, f"{name}.region")).is_zero:
            continue
        if (centres := region_of(region).centres).size:
            bottom = centres[:, centres[1] < centres[1].min() + 1e-3]
            lowest = QPointF(*viewport.to_canvas(*bottom[:, np.argsort(bottom[0])[bottom.shape[1] // 2]]))
            if within.contains(lowest):
                _name(context, lowest - QPointF(0, 8), name, colour)
    painter.restore()


def _name(context: DrawContext, point: QPointF, name: str, colour: str) -> None:
    plot, half = context.viewport.plot, text_width(name, 11) / 2 + 5
    x = float(np.clip(point.x(), plot.left() + half, plot.right() - half))
    y = point.y() + (20 if point.y() + 32 < plot.bottom() else -20)
    fill_rounded(context.painter, QRectF(x - half, y - 8, 2 * half, 16), faded(context.state.theme.field[0], 0.8), 8)
    write(context.painter, x, y, name, colour, 11, anchor=0.5)
