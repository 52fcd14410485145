"""The numbers under the cursor."""

import numpy as np

from solvers.grid.interpolate import free_points, log_at, slope_at
from solvers.grid.march import slice_at
from widgets.moment import Moment
from widgets.numerals import number, power_of_ten


def readout(moment: Moment, a: float, b: float) -> str:
    """For the point (a, b) of the canvas' plane. On a line, a point past the horizon reads Φ."""
    frame, problem, answer = moment.frame, moment.problem, moment.result.answer
    time, point = (moment.time, np.array([a, b])) if frame.planar else (min(a, 1.0), np.array([b, 0.0]))
    parts = [] if frame.planar else [f"t {number(time * frame.horizon)}"]
    parts += [f"{'xy'[axis]} {number(float(frame.restore(axis, point[axis])))}" for axis in range(frame.dimensions)]
    if not frame.planar and a > 1:
        return "   ".join([*parts, f"Φ {number(float(problem.terminal.sample(point[:1], point[1:])[0, 0]))}"])
    if not (answer and answer.has_a_way):
        return "   ".join(parts)
    solution = answer.solution
    walls, slices = solution.problem.walls, solution.slices
    if not free_points(walls, time, point[:, None])[0]:
        return "   ".join([*parts, "wall"])
    logs = slice_at(slices.times, slices.logs, time)
    log_psi = float(
        log_at(solution.mesh, walls, time, logs, point[:, None])[0] + np.interp(time, slices.times, slices.tops)
    )
    control = (
        2
        * solution.problem.motion.noise
        * frame.length
        / frame.horizon
        * slope_at(solution.mesh, walls, time, logs, point)
    )
    parts += [
        f"V {number(-solution.lam * log_psi)}",
        f"ψ {power_of_ten(log_psi / np.log(10)) if log_psi > -np.inf else 0}",
    ]
    if np.isfinite(control).all():
        parts.append(f"u* {', '.join(number(part, 2) for part in control)}")
    if cost := float(problem.running.sample(point[:1], point[1:], np.array([time]))[0, 0, 0]):
        parts.append(f"q {number(cost)}")
    return "   ".join(parts)
