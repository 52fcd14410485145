"""What a drag on the canvas does. Each takes the pointer's place, in the painter's units, and whether Shift is held."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF

from widgets.canvas.brushes import Tool, Trail, rounded
from widgets.canvas.viewport import Viewport
from widgets.shell.session import Session

Drag = Callable[[Viewport, QPointF, bool], None]


def painting(session: Session, tool: Tool, viewport: Viewport, start: QPointF) -> Drag:
    trail, key = Trail(tool, viewport, start, session.problem.origin.is_region), f"paint.{len(session.scene.paint)}"
    if "cost" not in session.scene.view.layers:
        session.edit({"view.layers": [*session.scene.view.layers, "cost"]})
    if not trail.is_empty:
        session.edit({key: trail.stroke}, trail)

    def carry_on(viewport: Viewport, point: QPointF, shift: bool) -> None:
        if trail.extend(viewport, point, shift):
            session.edit_soon({key: trail.stroke}, trail)

    return carry_on


def moving(session: Session, key: str, offset: QPointF) -> Drag:
    def carry_on(viewport: Viewport, point: QPointF, _: bool) -> None:
        world, place = session.scene.world, viewport.in_units(*viewport.from_canvas(point + offset))
        at = [rounded(part, (high - low) / 1000) for part, (low, high) in zip(place, viewport.ranges, strict=True)]
        lows, highs = np.transpose([world.x, world.y] if world.y else [world.x])
        session.edit_soon({key: np.clip(at[-world.dimensions :], lows, highs).tolist()}, carry_on)

    return carry_on


def panning(session: Session, last: QPointF) -> Drag:
    def carry_on(viewport: Viewport, point: QPointF, _: bool) -> None:
        nonlocal last
        session.edit({"view.window": viewport.moved(point, 1, point - last)})
        last = point

    return carry_on
