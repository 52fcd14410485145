"""What a drag on the canvas does. Each takes the pointer's place, in the painter's units, and whether Shift is held."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF

from lab.scene.discrete import DiscreteScene
from lab.scene.edits import Changes
from lab.scene.keys import read_key
from widgets.drawing.numerals import rounded
from widgets.drawing.render_state import RenderState
from widgets.drawing.viewport import Viewport
from widgets.layers.brushes import PAYOFF, Curve, Tool, Trail
from widgets.state.session import Session

Drag = Callable[[Viewport, QPointF, bool], None]
LEAST_SHOVE = 14


def painting(session: Session, tool: Tool, viewport: Viewport, start: QPointF) -> Drag:
    key, drawn = f"paint.{len(session.editing.scene.strokes)}", tool.brush is PAYOFF and not viewport.frame.planar
    trail = (
        Curve(session.view.strip(session.render_state(0).as_edited), viewport, start)
        if drawn and session.view.strip
        else Trail(tool, viewport, start, session.editing.scene)
    )
    if "cost" not in session.editing.scene.view.layers:
        session.editing.edit({"view.layers": [*session.editing.scene.view.layers, "cost"]})
    if not trail.is_empty:
        session.editing.edit({key: trail.stroke}, trail)

    def carry_on(viewport: Viewport, point: QPointF, shift: bool) -> None:
        if trail.extend(viewport, point, shift):
            session.editing.edit_soon({key: trail.stroke}, trail)

    return carry_on


def moving(session: Session, key: str, viewport: Viewport, offset: QPointF) -> Drag:
    """By the scale that the drag began with, since an option's axis follows its spot and strike."""
    lows, highs = np.transpose([axis.bounds for axis in session.editing.scene.axes])

    def carry_on(_: Viewport, point: QPointF, __: bool) -> None:
        place = viewport.in_units(*viewport.from_canvas(point + offset))
        at = [
            rounded(part, 1 if isinstance(session.editing.scene, DiscreteScene) else (high - low) / 1000)
            for part, (low, high) in zip(place, viewport.ranges, strict=True)
        ]
        inset = 0.5 * isinstance(session.editing.scene, DiscreteScene)
        at = np.clip(at[-len(lows) :], lows + inset, highs - inset).tolist()
        session.editing.edit_soon({key: at if key.endswith(".at") else max(at[0], highs[0] / 1000)}, carry_on)

    return carry_on


def touching(
    session: Session, touch: Callable[[RenderState, float, float], Changes], viewport: Viewport, start: QPointF
) -> Drag:
    def carry_on(viewport: Viewport, point: QPointF, _: bool) -> None:
        state = session.render_state(session.playback.time).as_edited
        if state.result.answer and (changes := touch(state, *viewport.from_canvas(point))):
            session.editing.edit_soon(changes, carry_on)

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
        shove, last = {"time": float(f"{session.playback.time * viewport.frame.horizon:.4g}"), "by": by}, point
        session.editing.edit({f"shove.{len(read_key(session.editing.scene, 'shove'))}": shove}, carry_on)

    return carry_on


def panning(session: Session, last: QPointF) -> Drag:
    def carry_on(viewport: Viewport, point: QPointF, _: bool) -> None:
        nonlocal last
        session.editing.edit({"view.window": viewport.moved(point, 1, point - last)})
        last = point

    return carry_on
