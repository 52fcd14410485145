"""The numbers under the cursor, at the point (a, b) of the canvas' plane."""

from collections.abc import Mapping

import numpy as np

from lab.movie import Movie
from solvers.grid.interpolate import free_points, slope_at
from solvers.grid.march import slice_at
from solvers.jit import Array
from widgets.moment import Moment
from widgets.numerals import number, power_of_ten


def place(moment: Moment, a: float, b: float, axis: str) -> list[str]:
    frame, (time, point) = moment.frame, _located(moment, a, b)
    parts = [] if frame.planar else [f"t {number(time * frame.horizon)}"]
    return parts + [f"{(axis, 'y')[k]} {number(float(frame.restore(k, point[k])))}" for k in range(frame.dimensions)]


def of_movies(moment: Moment, a: float, b: float, movies: Mapping[str, Movie]) -> list[str]:
    time, (x, y) = _located(moment, a, b)
    cells = {
        name: (np.abs(each.mesh.ys - y).argmin(), np.abs(each.mesh.xs - x).argmin()) for name, each in movies.items()
    }
    return [f"{name} {number(float(movie.at(time)[cells[name]]))}" for name, movie in movies.items()]


def of_control(moment: Moment, a: float, b: float) -> list[str]:
    """V, ψ, u* and q. On a line, a point past the horizon reads Φ."""
    problem, answer, (time, point) = moment.problem, moment.result.answer, _located(moment, a, b)
    if not moment.frame.planar and a > 1:
        return [f"Φ {number(float(problem.terminal.sample(point[:1], point[1:])[0, 0]))}"]
    if not (answer and answer.has_a_way):
        return []
    solution = answer.solution
    walls, slices, frame = solution.problem.walls, solution.slices, solution.problem.frame
    if not free_points(walls, time, point[:, None])[0]:
        return ["wall"]
    logs = slice_at(slices.times, slices.logs, time)
    log_psi = float(solution.log_psi_at(time, point[:, None])[0])
    gain = 2 * solution.problem.motion.noise * frame.length / frame.horizon
    control = gain * slope_at(solution.mesh, walls, time, logs, point)
    parts = [
        f"V {number(-solution.lam * log_psi)}",
        f"ψ {power_of_ten(log_psi / np.log(10)) if log_psi > -np.inf else 0}",
    ]
    if np.isfinite(control).all():
        parts.append(f"u* {', '.join(number(part, 2) for part in control)}")
    if cost := float(problem.running.sample(point[:1], point[1:], np.array([time]))[0, 0, 0]):
        parts.append(f"q {number(cost)}")
    return parts


def _located(moment: Moment, a: float, b: float) -> tuple[float, Array]:
    return (moment.time, np.array([a, b])) if moment.frame.planar else (min(a, 1.0), np.array([b, 0.0]))
