"""The only way leads through a costly slab: V to 0.5% on a line, beside LAPACK's tridiagonal solver, factored once.

LAPACK has the fewest cells and steps that come that near, and keeps log ψ at each step. Its cells have their faces on
the slab's. It may use Crank and Nicolson's steps, which psilab does without because they can make ψ negative.
"""

import json
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import lapack

from benchmarks.accuracy import peer_curve, psilab_curve, row_of

NOISE, HORIZON, LAMBDA, TRUE_VALUE, ALLOWED = 0.1, 2, 0.05, 1.35163, 5e-3
"""The true value is by finite volumes on 32,768 cells, extrapolated in time."""
TOLL = {
    "world": {"x": [-2, 2], "noise": NOISE, "horizon": HORIZON},
    "cost": {"lambda": LAMBDA, "running": "100*(abs(x) < 0.0625)", "terminal": "20*(x-1)^2"},
    "start": {"at": [-1]},
}
STEPS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)


def march(implicitness: float, cells: int, steps: int) -> float:
    h, dt = 4 / cells, HORIZON / steps
    x = -2 + (np.arange(cells) + 0.5) * h
    hop = np.full(cells - 1, dt * implicitness * NOISE / h**2)
    killing = dt * implicitness * 100 * (np.abs(x) < 0.0625) / LAMBDA
    *factors, _ = lapack.dgttrf(-hop, 1 + killing + np.append(hop, 0) + np.append(0, hop), -hop)
    psi, logs = np.exp(-20 * (x - 1) ** 2 / LAMBDA), np.empty((steps, cells))
    with np.errstate(divide="ignore"):
        for number, kept in enumerate(logs):
            solved = lapack.dgttrs(*factors, psi)[0]
            if implicitness < 1:  # with Rannacher's start, in which two implicit half steps damp what would ring
                solved = 2 * solved - psi if number else lapack.dgttrs(*factors, solved)[0]
            psi = solved
            np.log(np.abs(psi), out=kept)
    return float(-LAMBDA * np.interp(-1, x, logs[-1]))


def measure() -> dict[str, object]:
    schemes: dict[str, Callable[[int, int], float]] = {
        "Crank–Nicolson": partial(march, 0.5),
        "extrapolated Euler": lambda cells, steps: 2 * march(1, cells, 2 * steps) - march(1, cells, steps),
    }
    peers = {
        f"LAPACK ({name}, {cells} cells)": peer_curve(
            ((f"{n} steps", partial(run, cells, n)) for n in STEPS), TRUE_VALUE
        )
        for name, run in schemes.items()
        for cells in (256, 512, 768, 1024, 1536, 2048, 4096)
    }
    return row_of(psilab_curve(TOLL, TRUE_VALUE), peers, ALLOWED)


if __name__ == "__main__":
    print(json.dumps(measure()))
