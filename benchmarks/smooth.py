"""A double well with a penalty on the pass, to a given error in V, beside Devito and py-pde.

Each keeps about as many slices as psilab, and samples the formulas within its time. Compiling is left out. Devito has
float32, the longest stable explicit step, and one thread or OpenMP.
"""

import json
import math
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import devito
import numpy as np
import pde
from scipy.interpolate import RectBivariateSpline

from benchmarks.accuracy import Point, peer_curve, psilab_curve, row_of

NOISE, HORIZON, LAMBDA = 0.25, 2, 0.5
BUMP = {
    "world": {"x": [-2, 2], "y": [-2, 2], "noise": NOISE, "horizon": HORIZON, "potential": "(x^2-1)^2 + y^2"},
    "cost": {"lambda": LAMBDA, "running": "8*exp(-(x^2 + y^2)/0.18)", "terminal": "2*((x-1)^2 + y^2)"},
    "start": {"at": [-1, 0]},
}
SLICES = 200
TRUE_VALUE = 3.71589
"""By finite volumes on 256² and 512² cells, extrapolated in time and space."""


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
    change = NOISE * psi.laplace + drift_x * psi.dxc + drift_y * psi.dyc - killing * psi
    mirrors = [devito.Eq(psi[t, outside, j], psi[t, inside, j]) for outside, inside in ((-1, 0), (cells, cells - 1))]
    mirrors += [devito.Eq(psi[t, i, outside], psi[t, i, inside]) for outside, inside in ((-1, 0), (cells, cells - 1))]
    equations = [*mirrors, devito.Eq(psi.forward, psi + HORIZON / steps * change), devito.Eq(kept, psi)]
    operator = devito.Operator(equations, language=language, subs=grid.spacing_map)

    def solve() -> float:
        drift_x.data[:], drift_y.data[:] = -4 * centres * (centres**2 - 1), -2 * centres
        killing.data[:] = 8 * np.exp(-(x**2 + y**2) / 0.18) / LAMBDA
        psi.data[0] = np.exp(-2 * ((x - 1) ** 2 + y**2) / LAMBDA)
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


def curves(allowed: float) -> tuple[list[Point], dict[str, list[Point]]]:
    """psilab's, and each peer's on grids that go a little past the `allowed` error."""
    devito.configuration["log-level"] = "ERROR"
    finest = 96 if allowed >= 5e-3 else 192 if allowed >= 1e-3 else 320
    grids = [cells for cells in (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 288, 320) if cells <= finest]
    makers = {f"Devito ({language})": partial(devito_solver, language=language) for language in ("C", "openmp")}
    peers = {
        name: peer_curve(((f"{cells}²", make(cells, SLICES)) for cells in grids), TRUE_VALUE)
        for name, make in makers.items()
    }
    peers["py-pde"] = peer_curve(
        ((f"{n}²", py_pde_solver(n, SLICES)) for n in (32, 64, 128) if n <= finest), TRUE_VALUE
    )
    return psilab_curve(BUMP, TRUE_VALUE), peers


if __name__ == "__main__":
    allowed = float(sys.argv[1])
    print(json.dumps(row_of(*curves(allowed), allowed)))
