"""What a drag on the canvas does. Each takes the pointer's place, in the painter's units, and whether Shift is held."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF

from lab.scene.edits import Changes
from widgets.canvas.brushes import PAYOFF, Curve, Tool, Trail, rounded
from widgets.canvas.strip import payoff_strip
from widgets.canvas.viewport import Viewport
from widgets.moment import Moment
from widgets.shell.session import Session

Drag = Callable[[Viewport, QPointF, bool], None]
LEAST_SHOVE = 14


def painting(session: Session, tool: Tool, viewport: Viewport, start: QPointF) -> Drag:
    key, drawn = f"paint.{len(session.scene.paint)}", tool.brush is PAYOFF and not viewport.frame.planar
    trail = (
        Curve(payoff_strip(session.moment(0).as_edited), viewport, start)
        if drawn
        else Trail(tool, viewport, start, session.scene)
    )
    if "cost" not in session.scene.view.layers:
        session.edit({"view.layers": [*session.scene.view.layers, "cost"]})
    if not trail.is_empty:
        session.edit({key: trail.stroke}, trail)

    def carry_on(viewport: Viewport, point: QPointF, shift: bool) -> None:
        if trail.extend(viewport, point, shift):
            session.edit_soon({key: trail.stroke}, trail)

    return carry_on


def moving(session: Session, key: str, viewport: Viewport, offset: QPointF) -> Drag:
    """By the scale that the drag began with, since an option's axis follows its spot and strike."""
    world = session.scene.world

    def carry_on(_: Viewport, point: QPointF, __: bool) -> None:
        place = viewport.in_units(*viewport.from_canvas(point + offset))
        at = [
            rounded(part, 1 if session.scene.kind.finite else (high - low) / 1000)
            for part, (low, high) in zip(place, viewport.ranges, strict=True)
        ]
        lows, highs = np.transpose([world.x, world.y] if world.y else [world.x])
        inset = 0.5 * session.scene.kind.finite
        at = np.clip(at[-world.dimensions :], lows + inset, highs - inset).tolist()
        session.edit_soon({key: at if key.endswith(".at") else max(at[0], highs[0] / 1000)}, carry_on)

    return carry_on


def touching(
    session: Session, touch: Callable[[Moment, float, float], Changes], viewport: Viewport, start: QPointF
) -> Drag:
    def carry_on(viewport: Viewport, point: QPointF, _: bool) -> None:
        moment = session.moment(session.time).as_edited
        if moment.result.answer and (changes := touch(moment, *viewport.from_canvas(point))):
            session.edit_soon(changes, carry_on)

    carry_on(viewport, start, False)
    return carry_on


def shoving(session: Session, last: QPointF) -> Drag:
    """Each stretch of the drag is a shove at the time on show."""

    def carry_on(viewport: Viewport, point: QPointF, _: bool) -> None:
        nonlocal last
        if (point - last).manhattanLength() < LEAST_SHOVE:
            return
        before, after = (np.array(viewport.in_units(*viewport.from_canvas(each))) for each in (last, point))
        by = [float(f"{part:.3g}") for part in (after - before)[-viewport.frame.dimensions :]]
        shove, last = {"time": float(f"{session.time * viewport.frame.horizon:.4g}"), "by": by}, point
        session.edit({f"shove.{len(session.scene.shove)}": shove}, carry_on)

    return carry_on


def panning(session: Session, last: QPointF) -> Drag:
    def carry_on(viewport: Viewport, point: QPointF, _: bool) -> None:
        nonlocal last
        session.edit({"view.window": viewport.moved(point, 1, point - last)})
        last = point

    return carry_on
