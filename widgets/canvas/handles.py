"""The rings that can be dragged: the start, the target, and whatever else a view offers."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from lab.scene.fields import Field
from lab.scene.regions import region_of
from widgets.canvas.stage import Stage
from widgets.canvas.viewport import Viewport
from widgets.drawing import fill_rounded, pen, text_width, write
from widgets.moment import Moment
from widgets.theme import faded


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


def usual_handles(moment: Moment) -> dict[str, Handle]:
    """By their keys. A region takes the place of its ring."""
    scene, handles = moment.scene, {}
    if not (moment.problem.origin.is_region or "start" in scene.kind.derived):
        handles["start.at"] = Handle(scene.start.at, "start")
    if scene.target:
        handles["target.at"] = Handle(scene.target.at, "goal" if scene.target.radius else "target", "terminal", True)
    if scene.mix.at:
        handles["mix.at"] = Handle(scene.mix.at, "other target", "terminal", True)
    if scene.end.at and region_of(Field.of(scene, "end.region")).is_empty:
        handles["end.at"] = Handle(scene.end.at, "end", "terminal", True)
    return handles


def draw_handles(stage: Stage, handles: dict[str, Handle]) -> None:
    painter, theme, viewport = stage.painter, stage.moment.theme, stage.viewport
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
            _name(stage, point, handle.name, colour)
    for name, colour in (("start", theme.text), ("end", theme.terminal)) if viewport.frame.planar else ():
        centres = region_of(Field.of(stage.moment.scene, f"{name}.region")).centres
        if centres.size:
            bottom = centres[:, centres[1] < centres[1].min() + 1e-3]
            lowest = QPointF(*viewport.to_canvas(*bottom[:, np.argsort(bottom[0])[bottom.shape[1] // 2]]))
            if within.contains(lowest):
                _name(stage, lowest - QPointF(0, 8), name, colour)
    painter.restore()


def _name(stage: Stage, point: QPointF, name: str, colour: str) -> None:
    plot, half = stage.viewport.plot, text_width(name, 11) / 2 + 5
    x = float(np.clip(point.x(), plot.left() + half, plot.right() - half))
    y = point.y() + (20 if point.y() + 32 < plot.bottom() else -20)
    fill_rounded(stage.painter, QRectF(x - half, y - 8, 2 * half, 16), faded(stage.moment.theme.field[0], 0.8), 8)
    write(stage.painter, x, y, name, colour, 11, anchor=0.5)
