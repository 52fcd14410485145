"""Beside the canvas, the machine that the state describes: ghosts of both crowds, and one picked out with its push."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from lab.diffusion.answer import ControlAnswer
from lab.scene.dynamics import DynamicScene, Mechanism
from lab.scene.edits import Changes
from lab.scene.frame import Axis, Frame
from lab.scene.model import Scene
from solvers.jit import Array
from solvers.paths.time_steps import positions_at, tick_at
from widgets.drawing.context import DrawCache, DrawContext
from widgets.drawing.primitives import pen, polyline, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.drawing.viewport import BOTTOM, LEFT, RIGHT, Viewport
from widgets.layers import crowds
from widgets.layers.fields import arrows

SHARE = 0.34
"""Of the canvas' width."""
GHOSTS, TRACK_POINTS = 250, 200
BOB_RADIUS, LONGEST_ARROW = 8.0, 0.3
"""In the painter's units, and as a share of the drawing's width."""


def mechanism_of(scene: Scene) -> Mechanism | None:
    return scene.mechanism if isinstance(scene, DynamicScene) else None


def viewport_for(mechanism: Mechanism, area: QRectF, scale: float, top: float) -> Viewport:
    """In an `area` of its own."""
    frame = Frame.of([Axis("x", *mechanism.x), Axis("y", *mechanism.y)], 1.0)
    return Viewport.fitted(frame, area.adjusted(-LEFT, 0, RIGHT - 12, BOTTOM - 38), None, scale, top, 0)


def pick_particle(state: RenderState, a: float, b: float) -> Changes:
    """The one that is nearest to a point of the canvas."""
    if (paths := _leading_paths(state)) is None:
        return {}
    frame = state.frame
    if frame.planar:
        apart = np.hypot(*((positions_at(paths, state.time, frame.periods).T - (a, b)) / frame.sides).T)
    else:
        apart = np.abs(positions_at(paths, min(max(a, 0.0), 1.0), frame.periods)[0] - b)
    return {"view.particle": int(np.nan_to_num(apart, nan=np.inf).argmin())}


def draw_mechanism(canvas: DrawContext, viewport: Viewport) -> None:
    """In its own `viewport`, with a ring on the `canvas` around the particle that is picked."""
    painter, state, theme = canvas.painter, canvas.state, canvas.state.theme
    if not (mechanism := mechanism_of(state.scene)):
        return
    context = replace(canvas, viewport=viewport, cache=canvas.cache.recall("mechanism", None, None, DrawCache))
    painter.save()
    painter.setClipRect(viewport.plot)
    painter.fillRect(viewport.plot, QColor(theme.field[0]))
    if mechanism.track:
        along = np.outer((state.frame.width, state.frame.height), np.linspace(0, 1, TRACK_POINTS))
        painter.strokePath(polyline(*viewport.to_canvas(*_place(context, "track", along))), pen(theme.muted, 2.0))
    for colour, places in _ghosts(state).items():
        _draw_ghosts(context, mechanism, colour, places)
    picked = _picked(state)
    if picked is not None:
        _draw_picked(context, mechanism, picked)
    painter.restore()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(theme.line))
    painter.drawRect(viewport.plot.adjusted(-0.5, -0.5, 0.5, 0.5))
    if picked is not None:
        ring = QPointF(*canvas.viewport.to_canvas(*(picked if state.frame.planar else (state.time, picked[0]))))
        painter.setPen(pen(theme.text, 2.0))
        if canvas.viewport.plot.adjusted(6, 6, -6, -6).contains(ring):
            painter.drawEllipse(ring, 5.5, 5.5)


def _leading_paths(state: RenderState) -> Array | None:
    crowd = state.result.crowds
    return None if crowd is None else crowd.passive if crowd.steered is None else crowd.steered


def _picked(state: RenderState) -> Array | None:
    """Its state; None if there is none, or it has met a wall."""
    if (paths := _leading_paths(state)) is None:
        return None
    number = min(state.scene.view.particle, paths.shape[2] - 1)
    place = positions_at(paths[:, :, number : number + 1], state.time, state.frame.periods)[:, 0].astype(float)
    return place if np.isfinite(place).all() else None


def _ghosts(state: RenderState) -> dict[str, Array]:
    """By colour, the states of the first few of each crowd that the canvas shows."""
    crowd, periods, found = state.result.crowds, state.frame.periods, {}
    if crowd and "passive" in state.layers:
        going = crowd.last_tick[:GHOSTS] > tick_at(state.time)[0]
        found["passive"] = positions_at(crowd.passive[:, :, :GHOSTS], state.time, periods)[:, going]
    if crowd and crowd.steered is not None:
        found["steered"] = positions_at(crowd.steered[:, :, :GHOSTS], state.time, periods)
    return found


def _place(context: DrawContext, key: str, states: Array) -> Array:
    """(2, n) in the drawing, of the place at a key of the mechanism, for some reduced `states` (2, n)."""
    state, drawing = context.state, context.viewport.frame
    values = {
        "x": state.frame.restore(0, states[0]),
        "y": state.frame.restore(1, states[1]),
        "t": state.time * state.frame.horizon,
    }
    parts = (state.scene.formulas[f"mechanism.{key}[{axis}]"](values) + 0.0 * states[0] for axis in range(2))
    return (np.array([*parts]) - np.array(drawing.origin)[:, None]) / drawing.length


def _draw_ghosts(context: DrawContext, mechanism: Mechanism, colour: str, states: Array) -> None:
    amounts = np.full(states.shape[1], (GHOSTS / max(states.shape[1], 8)) ** 0.5, np.float32)
    for rod in range(len(mechanism.rods)):
        across, up = np.stack([_place(context, f"rods[{rod}][{end}]", states) for end in range(2)], axis=1)
        crowds.ink_lines(context, across, up, 0.05 * amounts, np.ones(1, np.float32), 1.3)
    for bob in range(len(mechanism.bobs)):
        crowds.draw_dots(context, colour, _place(context, f"bobs[{bob}]", states), 0.14 * amounts, 0.8 * BOB_RADIUS)


def _draw_picked(context: DrawContext, mechanism: Mechanism, picked: Array) -> None:
    painter, theme, plot = context.painter, context.state.theme, context.viewport.plot

    def point(key: str) -> QPointF:
        return QPointF(
            *context.viewport.to_canvas(*np.nan_to_num(_place(context, key, picked[:, None])[:, 0]).clip(-9, 9))
        )

    painter.setPen(pen(theme.text, 2.5))
    painter.drawLines(
        [QLineF(point(f"rods[{rod}][0]"), point(f"rods[{rod}][1]")) for rod in range(len(mechanism.rods))]
    )
    painter.setPen(pen(theme.text, 2.0))
    painter.setBrush(faded(theme.steered, 1.0))
    for bob in range(len(mechanism.bobs)):
        painter.drawEllipse(point(f"bobs[{bob}]"), BOB_RADIUS, BOB_RADIUS)
    if (push := _push(context, picked)) is not None:
        arrow, start = push * LONGEST_ARROW * plot.width() * (1, -1), point("bobs[0]")
        middle = (start.x(), start.y()) + arrow * (0.5 + BOB_RADIUS / max(float(np.hypot(*arrow)), 1e-9))
        painter.strokePath(arrows(*middle[:, None], *arrow[:, None]), pen(theme.exact, 2.5))
        write(painter, plot.left() + 8, plot.bottom() - 12, "→ the control u* on the ringed particle", theme.exact, 11)


def _push(context: DrawContext, picked: Array) -> Array | None:
    """The control as a vector in the drawing, whose length saturates at 1. In a phase plane it acts on a velocity, and
    so pushes the bob the way that the other axis moves it."""
    state, answer = context.state, context.state.result.answer
    if not (isinstance(answer, ControlAnswer) and answer.has_a_way):
        return None
    solution = answer.solution
    control = np.append(solution.control_at(state.time, picked), 0.0)[:2]
    control = control[::-1] if state.frame.is_phase_plane else control
    if not (size := float(np.hypot(*control))) < np.inf or not size:
        return None
    way = np.diff(_place(context, "bobs[0]", picked[:, None] + np.outer(control / size, [-1e-4, 1e-4])))[:, 0]
    nats = (state.result.crowds.cost_summary.effort if state.result.crowds else 0) / solution.lam or 1.0
    usual = np.sqrt(4 * solution.problem.motion.noise * nats * solution.problem.frame.horizon / state.frame.horizon)
    return np.nan_to_num(way / (np.hypot(*way) or 1)) * np.tanh(size / usual / 2)
