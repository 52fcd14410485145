"""A double well on 4,096 cells, with V to 0.05%, beside LAPACK's tridiagonal solver, factored once.

Each takes the fewest steps that come that near, and keeps log ψ at each. Each time includes sampling the formulas. The
peer may use Crank and Nicolson's steps, which psilab does without because they can make ψ negative.
"""

import json
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import lapack

from benchmarks.timing import beside, fastest
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.problem import Problem
from lab.fields import field
from lab.scene.edits import build
from solvers.jit import keep_going

CELLS, NOISE, HORIZON, LAMBDA, TRUE_VALUE, ALLOWED = 4096, 0.25, 2, 0.5, 2.07871, 5e-4
SCENE = build(
    {
        "world": {"x": [-2, 2], "noise": NOISE, "horizon": HORIZON, "potential": "(x^2-1)^2"},
        "cost": {"lambda": LAMBDA, "terminal": "2*(x-1)^2"},
        "start": {"at": [-1]},
    }
)


def error_of(value: float) -> float:
    return abs(value / TRUE_VALUE - 1)


def psilab(steps: int) -> float:
    field.forget_samples()
    problem = Problem.of(SCENE)
    level = Discretisation(problem, LAMBDA, problem.mesh(CELLS), keep_going)
    return float(-LAMBDA * level.log_psi_at_start(level.solve(level.implicit(steps)))[0])


def peer(implicitness: float, steps: int) -> float:
    h, dt = 4 / CELLS, HORIZON / steps
    x = -2 + (np.arange(CELLS) + 0.5) * h
    flow = -np.diff((x**2 - 1) ** 2) / (2 * h * h)
    up, down = dt * implicitness * (NOISE / h**2 + flow), dt * implicitness * (NOISE / h**2 - flow)
    *factors, _ = lapack.dgttrf(-down, 1 + np.append(up, 0) + np.append(0, down), -up)
    psi, logs = np.exp(-2 * (x - 1) ** 2 / LAMBDA), np.empty((steps, CELLS), np.float32)
    for kept in logs:
        solved = lapack.dgttrs(*factors, psi)[0]
        psi = solved if implicitness == 1 else 2 * solved - psi
        np.log(np.abs(psi, dtype=np.float32), out=kept)
    return float(-LAMBDA * np.interp(-1, x, logs[-1]))


def fewest(solve: Callable[[int], float], least: int) -> int:
    """From which on the error stays allowed, so that a lucky cancellation does not count."""
    return next(n for n in range(least, 200) if all(error_of(solve(k)) <= ALLOWED for k in (n, n + 1, 2 * n)))


def measure() -> dict[str, object]:
    steps = fewest(psilab, 12)
    schemes = {"Crank–Nicolson": partial(peer, 0.5), "extrapolated Euler": lambda n: 2 * peer(1, 2 * n) - peer(1, n)}
    peers = {
        f"LAPACK ({name}, {n} steps)": partial(run, n) for name, run in schemes.items() for n in [fewest(run, steps)]
    }
    return beside(fastest(partial(psilab, steps), 50), error_of(psilab(steps)), peers, error_of) | {"steps": steps}


if __name__ == "__main__":
    print(json.dumps(measure()))
