"""A Schrödinger bridge from a ring to a cross on 128² cells, to an L1 marginal error of 1e-6, beside ott-jax and POT.

ott-jax has its grid geometry and its kernel mode (its log mode is far slower), with or without momentum, in either
precision. POT has a dense kernel on just the
cells that hold mass. psilab's time includes building its steps.
"""

import json
from collections.abc import Callable
from itertools import product

import jax
import numpy as np
import ot
from ott.geometry import grid
from ott.problems.linear import linear_problem
from ott.solvers.linear import acceleration, sinkhorn

from benchmarks.timing import beside, fastest
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.problem import Problem
from lab.experiments.bridge.sinkhorn import Sinkhorn
from lab.scene.edits import build
from lab.scene.model import Scene
from solvers.jit import keep_going

CELLS, NOISE, ALLOWED = 128, 0.02, 1e-6
SCENE = build(
    {
        "world": {"x": [-2, 2], "y": [-2, 2], "noise": NOISE, "horizon": 1},
        "cost": {"lambda": 1},
        "start": {"at": [0, 0]},
    }
)
WALLED = build(SCENE, {"cost.walls": "hypot(x + 0.25, abs(y) - 0.5) < 0.12"})
"""Two pillars between the ring and the cross. No peer has walls."""
AXIS = (np.arange(CELLS) + 0.5) * 4 / CELLS - 2
X, Y = np.meshgrid(AXIS, AXIS)
RING = np.abs(np.hypot(X + 0.2, Y) - 1) < 0.15
CROSS = (np.minimum(np.abs(X - 0.2), np.abs(Y)) < 0.15) & (np.maximum(np.abs(X - 0.2), np.abs(Y)) < 1.2)
START, END = RING / RING.sum(), CROSS / CROSS.sum()


def psilab(scene: Scene = SCENE) -> list[float]:
    problem = Problem.of(scene)
    level = Discretisation(problem, 1.0, problem.mesh(CELLS), keep_going)
    fitting = Sinkhorn(level.stepper, level.affordable(), START, END)
    any(fitting.errors[-1] < ALLOWED for _ in fitting.iterate(10_000))
    return fitting.errors


def ott_jax(dtype: type, logs: bool, momentum: bool) -> Callable[[], float]:
    solver = sinkhorn.Sinkhorn(
        logs, 0.9 * ALLOWED, max_iterations=1500, momentum=acceleration.Momentum(start=20) if momentum else None
    )

    @jax.jit
    def solve(axis: jax.Array, start: jax.Array, end: jax.Array) -> jax.Array:
        return solver(linear_problem.LinearProblem(grid.Grid(x=[axis, axis], epsilon=4 * NOISE), start, end)).errors

    def run() -> float:
        with jax.enable_x64(dtype is np.float64):
            errors = np.asarray(solve(*(each.ravel().astype(dtype) for each in (AXIS, START, END))))
        return float(np.nan_to_num(errors[errors != -1][-1], nan=1))

    return run


def pot() -> Callable[[], float]:
    costs = ot.dist(np.column_stack([X[RING], Y[RING]]), np.column_stack([X[CROSS], Y[CROSS]]))

    def run() -> float:
        plan = ot.sinkhorn(
            START[RING], END[CROSS], costs, 4 * NOISE, stopThr=ALLOWED / CROSS.sum() ** 0.5, numItermax=10_000
        )
        return float(np.abs(plan.sum(axis=0) - END[CROSS]).sum())

    return run


def measure() -> dict[str, object]:
    peers = {"POT": pot()}
    for (dtype, logs), momentum in product(((np.float32, False), (np.float64, False)), (False, True)):
        peers[f"ott-jax ({dtype.__name__}, {'log' if logs else 'kernel'}{', momentum' * momentum})"] = ott_jax(
            dtype, logs, momentum
        )
    errors = psilab()
    return beside(fastest(psilab), errors[-1], peers, float, ALLOWED) | {
        "iterations": len(errors),
        "seconds_among_walls": fastest(lambda: psilab(WALLED)),
        "error_among_walls": psilab(WALLED)[-1],
    }


if __name__ == "__main__":
    print(json.dumps(measure()))
