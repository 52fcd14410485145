"""A long way round seven walls, with V to 2%, beside Devito. Neither time includes finding the walls.

psilab's is that of its first answer within 2%. Devito needs float64 for the range of ψ. It has the fastest grid, step,
stencil and language that come as near, walls at the cells' faces, and the same number of slices. Its grids begin at
128², the coarsest on which the walls have their true thickness.
"""

import json
import math
from collections.abc import Callable
from itertools import product

import devito
import numpy as np
from scipy.special import erf

from benchmarks.timing import beside, fastest
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from lab.scene.edits import build

NOISE, HORIZON, LAMBDA, WEIGHT, TRUE_VALUE, ALLOWED = 0.1, 3, 0.004, 50, 2.35471, 0.02
SCENE = {
    "world": {"x": [-2, 2], "y": [-2, 2], "noise": NOISE, "horizon": HORIZON},
    "cost": {
        "lambda": LAMBDA,
        "terminal": f"{WEIGHT}*((x-1.75)^2 + (y-1.5)^2)",
        "walls": "abs(x) < 1.75 and ((cos(2*pi*x) > 0.980785 and y < 1.5) or (cos(2*pi*x) < -0.980785 and y > -1.5))",
    },
    "start": {"at": [-1.75, 1.5]},
}
HEADROOM = 1e250


def error_of(value: float) -> float:
    return abs(value / TRUE_VALUE - 1)


def psilab() -> Solution:
    return next(each for each in refine(Problem.of(build(SCENE)), LAMBDA) if error_of(each.value) <= ALLOWED)


def devito_solver(cells: int, slices: int, hop: float, split: bool, language: str) -> Callable[[], float]:
    """`hop` is T·dt/h². A `split` step sweeps one axis after the other, which at 1/6 is of fourth order."""
    h, edges = 4 / cells, np.linspace(-2, 2, cells + 1)
    x, y = np.meshgrid(*[edges[1:] - h / 2] * 2, indexing="ij")
    wave = np.cos(2 * np.pi * x)
    walls = (np.abs(x) < 1.75) & (((wave > 0.980785) & (y < 1.5)) | ((wave < -0.980785) & (y > -1.5)))
    between = math.ceil(HORIZON * NOISE / (hop * h * h) / (slices - 1))
    hop, grid = HORIZON * NOISE / (between * (slices - 1) * h * h), devito.Grid((cells, cells), dtype=np.float64)
    psi = devito.TimeFunction(name="psi", grid=grid, space_order=1)
    sparse_time = devito.ConditionalDimension("kept", parent=grid.time_dim, factor=between)
    kept = devito.TimeFunction(name="slices", grid=grid, save=slices, time_dim=sparse_time, space_order=0)
    moving, stay_x, stay_y, half = (
        devito.Function(name=name, grid=grid, space_order=1) for name in ("moving", "stay_x", "stay_y", "half")
    )
    beyond, (i, j), t = np.pad(-1.0 * walls, 1, constant_values=1), grid.dimensions, grid.stepping_dim
    # A wall mirrors ψ with its sign changed, and an edge without.
    stays = [
        1 - 2 * hop + hop * each
        for each in (beyond[2:, 1:-1] + beyond[:-2, 1:-1], beyond[1:-1, 2:] + beyond[1:-1, :-2])
    ]
    moving.data[:], stay_x.data[:], stay_y.data[:] = hop * ~walls, stays[0] + (stays[1] - 1) * (not split), stays[1]
    across = stay_x * psi + moving * (psi[t, i - 1, j] + psi[t, i + 1, j])
    if split:
        steps = [
            devito.Eq(half, across),
            devito.Eq(psi.forward, stay_y * half + moving * (half[i, j - 1] + half[i, j + 1])),
        ]
    else:
        steps = [devito.Eq(psi.forward, across + moving * (psi[t, i, j - 1] + psi[t, i, j + 1]))]
    operator = devito.Operator([*steps, devito.Eq(kept, psi)], language=language)
    scale = math.sqrt(WEIGHT / LAMBDA)
    terminal = np.outer(
        *(np.diff(erf(scale * (edges - at))) * math.sqrt(math.pi) / (2 * scale * h) for at in (1.75, 1.5))
    )

    def solve() -> float:
        psi.data[0] = terminal * HEADROOM
        operator.apply(time_M=between * (slices - 1))
        near = np.array(kept.data[-1])[cells // 16 - 1 : cells // 16 + 1, cells * 7 // 8 - 1 : cells * 7 // 8 + 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(np.nan_to_num(-LAMBDA * (np.log(near).mean() - math.log(HEADROOM))))

    return solve


def measure() -> dict[str, object]:
    devito.configuration["log-level"] = "ERROR"
    solution = psilab()
    slices, peers = len(solution.slices.times), {}
    for cells, (share, split), language in product((128, 256), ((4, False), (5, False), (6, True)), ("C", "openmp")):
        name = f"Devito ({cells}², h²/{share}T, {'split' if split else 'five-point'}, {language})"
        peers[name] = devito_solver(cells, slices, 1 / share, split, language)
    row = beside(fastest(psilab), error_of(solution.value), peers, error_of, ALLOWED)
    return row | {"cells": solution.mesh.nx, "slices": slices}


if __name__ == "__main__":
    print(json.dumps(measure()))
