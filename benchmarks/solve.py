"""A double well with a penalty on the pass, on a fixed grid, beside Devito and py-pde.
All keep the same number of slices.

psilab's time includes sampling the formulas and building its steps. Devito's leaves out its set-up and compilation; it
has float32, the longest stable explicit step, and the faster of one thread and OpenMP.
"""

import json
import math
import sys
from collections.abc import Callable
from itertools import pairwise

import devito
import numpy as np
import pde
from scipy.interpolate import RectBivariateSpline

from benchmarks.timing import beside, fastest
from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.discretisation import FEWEST_IMPLICIT_STEPS, Discretisation
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from lab.fields import field
from lab.scene.edits import build
from solvers.jit import keep_going

NOISE, HORIZON, LAMBDA = 0.25, 2, 0.5
BUMP = {
    "world": {"x": [-2, 2], "y": [-2, 2], "noise": NOISE, "horizon": HORIZON, "potential": "(x^2-1)^2 + y^2"},
    "cost": {"lambda": LAMBDA, "running": "8*exp(-(x^2 + y^2)/0.18)", "terminal": "2*((x-1)^2 + y^2)"},
    "start": {"at": [-1, 0]},
}
TRUE_VALUE = 3.71589
"""By finite volumes on 256² and 512² cells, extrapolated in time and space."""


def psilab(cells: int) -> Solution:
    field.forget_samples()
    problem = Problem.of(build(BUMP))
    level = Discretisation(problem, LAMBDA, problem.mesh(cells), keep_going)
    schedule = level.implicit(FEWEST_IMPLICIT_STEPS)
    slices = level.solve(schedule)
    log_psi = level.log_psi_at_start(slices)
    value = float(-LAMBDA * log_psi[0])
    return Solution(problem, LAMBDA, level.mesh, schedule, slices, log_psi, level.weights, value, None, True, 0.0)


def devito_solver(cells: int, slices: int, language: str) -> Callable[[], float]:
    h = 4 / cells
    centres = -2 + (np.arange(cells) + 0.5) * h
    x, y = centres[:, None], centres[None, :]
    grid = devito.Grid((cells, cells), (4 - h, 4 - h), dtype=np.float32)
    between = math.ceil(HORIZON * (4 * NOISE / h**2 + 8 / LAMBDA) / (slices - 1))
    steps = between * (slices - 1)
    psi = devito.TimeFunction(name="psi", grid=grid, space_order=2)
    sparse_time = devito.ConditionalDimension("kept", parent=grid.time_dim, factor=between)
    kept = devito.TimeFunction(name="slices", grid=grid, save=slices, time_dim=sparse_time, space_order=0)
    (i, j), t = grid.dimensions, grid.stepping_dim
    drift_x = devito.Function(name="drift_x", dimensions=(i,), shape=(cells,), grid=grid)
    drift_y = devito.Function(name="drift_y", dimensions=(j,), shape=(cells,), grid=grid)
    killing = devito.Function(name="killing", grid=grid)
    drift_x.data[:], drift_y.data[:] = -4 * centres * (centres**2 - 1), -2 * centres
    killing.data[:] = 8 * np.exp(-(x**2 + y**2) / 0.18) / LAMBDA
    change = NOISE * psi.laplace + drift_x * psi.dxc + drift_y * psi.dyc - killing * psi
    mirrors = [devito.Eq(psi[t, outside, j], psi[t, inside, j]) for outside, inside in ((-1, 0), (cells, cells - 1))]
    mirrors += [devito.Eq(psi[t, i, outside], psi[t, i, inside]) for outside, inside in ((-1, 0), (cells, cells - 1))]
    equations = [*mirrors, devito.Eq(psi.forward, psi + HORIZON / steps * change), devito.Eq(kept, psi)]
    operator = devito.Operator(equations, language=language, subs=grid.spacing_map)
    terminal = np.exp(-2 * ((x - 1) ** 2 + y**2) / LAMBDA)

    def solve() -> float:
        psi.data[0] = terminal
        operator.apply(time_M=steps)
        near = np.s_[cells // 4 - 3 : cells // 4 + 3], np.s_[cells // 2 - 3 : cells // 2 + 3]
        spline = RectBivariateSpline(centres[near[0]], centres[near[1]], np.log(np.array(kept.data[-1])[near]))
        return float(-LAMBDA * spline(-1, 0)[0, 0])

    return solve


def py_pde_solver(cells: int, slices: int) -> Callable[[], float]:
    grid = pde.CartesianGrid([[-2, 2], [-2, 2]], cells)
    terminal = pde.ScalarField.from_expression(grid, f"exp(-2*((x - 1)**2 + y**2)/{LAMBDA})")
    given = {"bx": "-4*x*(x**2 - 1)", "by": "-2*y", "k": f"8*exp(-(x**2 + y**2)/0.18)/{LAMBDA}"}
    equation = pde.PDE(
        {"psi": f"{NOISE}*laplace(psi) + bx*d_dx(psi) + by*d_dy(psi) - k*psi"},
        consts={name: pde.ScalarField.from_expression(grid, text) for name, text in given.items()},
    )
    between = math.ceil(HORIZON * (4 * NOISE * (cells / 4) ** 2 + 8 / LAMBDA) / (slices - 1))
    step = pde.solvers.EulerSolver(equation, adaptive=False).make_stepper(terminal, HORIZON / between / (slices - 1))

    def solve() -> float:
        psi, kept = terminal.copy(), []
        for begin, end in pairwise(np.linspace(0, HORIZON, slices)):
            step(psi, begin, end)
            kept.append(psi.data.copy())
        return float(-LAMBDA * np.log(psi.interpolate(np.array([-1.0, 0.0]))))

    return solve


def measure(cells: int) -> dict[str, object]:
    devito.configuration["log-level"] = "ERROR"
    solution = psilab(cells)
    value, slices = solution.value, len(solution.slices.times)
    crowd = run_crowds(
        solution, PassiveCrowd(solution.problem, LAMBDA, 0, 100_000, keep_going), keep_going
    ).cost_summary.paid.value
    seconds = fastest(lambda: psilab(cells), 10)
    peers = {f"Devito ({language})": devito_solver(cells, slices, language) for language in ("C", "openmp")}
    peers["py-pde"] = py_pde_solver(cells, slices)
    ladder = min(list(refine(Problem.of(build(BUMP, {"world.cells": cells})), LAMBDA))[-1].seconds for _ in range(3))
    return beside(seconds, abs(value / TRUE_VALUE - 1), peers, lambda found: abs(found / TRUE_VALUE - 1)) | {
        "slices": slices,
        "error_of_crowd_steered_by_them": abs(crowd / TRUE_VALUE - 1),
        "seconds_with_error_estimate": ladder,
    }


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]))))
