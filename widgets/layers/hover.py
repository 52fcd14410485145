"""The numbers under the cursor, at the point (a, b) of the canvas' plane."""

from collections.abc import Mapping

import numpy as np

from lab.results.field_series import FieldSeries
from lab.results.result import ControlResult
from lab.scene.continuous import ContinuousScene
from solvers.grid.interpolate import free_points
from solvers.jit import Array
from widgets.drawing.numerals import number, power_of_ten
from widgets.drawing.render_state import RenderState


def place(state: RenderState, a: float, b: float) -> list[str]:
    frame, (time, point) = state.frame, _located(state, a, b)
    parts = [] if frame.planar else [f"t {number(time * frame.horizon)}"]
    return parts + [
        f"{axis.symbol} {number(float(frame.restore(k, point[k])))} {axis.unit}".strip()
        for k, axis in enumerate(state.scene.axes)
    ]


def of_fields(state: RenderState, a: float, b: float, named_fields: Mapping[str, FieldSeries]) -> list[str]:
    time, (x, y) = _located(state, a, b)
    cells = {
        name: (np.abs(each.mesh.ys - y).argmin(), np.abs(each.mesh.xs - x).argmin())
        for name, each in named_fields.items()
    }
    return [
        f"{name} {number(float(field_series.at(time)[cells[name]]))}" for name, field_series in named_fields.items()
    ]


def of_control(state: RenderState[ContinuousScene, ControlResult], a: float, b: float) -> list[str]:
    """V, ψ, u* and q. On a line, a point past the horizon reads Φ."""
    problem, answer, (time, point) = state.problem, state.result.answer, _located(state, a, b)
    if not state.frame.planar and a > 1:
        return [f"Φ {number(float(problem.terminal.sample(point[:1], point[1:])[0, 0]))}"]
    if not (answer and answer.has_a_way):
        return []
    solution = answer.solution
    walls, frame = solution.problem.walls, solution.problem.frame
    if not free_points(walls, time, point[:, None])[0]:
        return ["wall"]
    log_psi = float(solution.log_psi_at(time, point[:, None])[0])
    control = solution.control_at(time, point) * (frame.length / frame.horizon)
    parts = [
        f"V {number(-solution.lam * log_psi)}",
        f"ψ {power_of_ten(log_psi / np.log(10)) if log_psi > -np.inf else 0}",
    ]
    if np.isfinite(control).all():
        parts.append(f"u* {', '.join(number(part, 2) for part in control)}")
    if cost := float(problem.running.sample(point[:1], point[1:], np.array([time]))[0, 0, 0]):
        parts.append(f"q {number(cost)}")
    if not (motion := solution.problem.motion).pattern.is_uniform:
        parts.append(f"T {number(float(motion.noises_at(time, point).max()) * frame.length**2 / frame.horizon)}")
    return parts


def _located(state: RenderState, a: float, b: float) -> tuple[float, Array]:
    return (state.time, np.array([a, b])) if state.frame.planar else (min(a, 1.0), np.array([b, 0.0]))
