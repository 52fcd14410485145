"""100,000 particles steered through the double well in 200 steps, beside JAX and a plain Numba loop on both cores.

All keep every path and what it paid, and read the control from the same slices of log ψ. The error is how far the
mean cost is from V. All take Heun's step, since Euler's is 1% off. The peers have the formulas written in.
"""

import json

import jax
import jax.numpy as jnp
import numba
import numpy as np

from benchmarks.smooth import BUMP, HORIZON, LAMBDA, NOISE, TRUE_VALUE
from benchmarks.timing import beside, fastest
from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.finite_horizon import converged
from lab.diffusion.problem import Problem
from lab.scene.edits import build
from solvers.grid.time_stepping import slice_at
from solvers.jit import keep_going

COUNT, STEPS = 100_000, 200
DT, PRICE = HORIZON / STEPS, LAMBDA / (4 * NOISE)
KICK = (2 * NOISE * DT) ** 0.5


def stepper(maths, compiled):
    @compiled
    def read(logs, x, y):
        """The velocity, and the rate of paying."""
        per_unit = len(logs) / 4
        across, up = (x + 2) * per_unit - 0.5, (y + 2) * per_unit - 0.5
        i = maths.int32(maths.minimum(maths.maximum(across, 0), len(logs) - 2))
        j = maths.int32(maths.minimum(maths.maximum(up, 0), len(logs) - 2))
        corner, right, above = logs[j, i], logs[j, i + 1], logs[j + 1, i]
        twist, gain = logs[j + 1, i + 1] - right - above + corner, 2 * NOISE * per_unit
        u, v = gain * (right - corner + (up - j) * twist), gain * (above - corner + (across - i) * twist)
        return u - 4 * x * (x * x - 1), v - 2 * y, 8 * maths.exp(-(x * x + y * y) / 0.18) + PRICE * (u * u + v * v)

    @compiled
    def step(logs, x, y, u, v, rate, kick_x, kick_y):
        x, y = x + u * DT + KICK * kick_x, y + v * DT + KICK * kick_y
        to_u, to_v, to_rate = read(logs, x, y)
        return x + (to_u - u) * DT / 2, y + (to_v - v) * DT / 2, to_u, to_v, to_rate, (rate + to_rate) * DT / 2

    return read, step


(numba_read, numba_step), (jax_read, jax_step) = stepper(np, numba.njit(fastmath=True)), stepper(jnp, lambda each: each)


@numba.njit(parallel=True, fastmath=True)
def plain_loop(slices, paths):
    paid, held = np.zeros(COUNT), np.empty((COUNT, 3))
    held[:, 0], held[:, 1], held[:, 2] = numba_read(slices[0], -1.0, 0.0)
    for t in range(STEPS):
        logs = slices[t + 1]
        for p in numba.prange(COUNT):
            kick_x, kick_y = np.random.standard_normal(), np.random.standard_normal()
            moved = numba_step(logs, paths[t, 0, p], paths[t, 1, p], held[p, 0], held[p, 1], held[p, 2], kick_x, kick_y)
            paths[t + 1, 0, p], paths[t + 1, 1, p], held[p, 0], held[p, 1], held[p, 2], step_cost = moved
            paid[p] += step_cost
    return np.mean(paid + 2 * ((paths[-1, 0] - 1) ** 2 + paths[-1, 1] ** 2))


@jax.jit
def scan(slices, key):
    def step(carried, given):
        *moved, step_cost = jax_step(given[0], *carried[:-1], *jax.random.normal(given[1], (2, COUNT)))
        return (*moved, carried[-1] + step_cost), tuple(moved[:2])

    x, y = -jnp.ones(COUNT), jnp.zeros(COUNT)
    start = x, y, *jax_read(slices[0], x, y), jnp.zeros(COUNT)
    (x, y, *_, paid), paths = jax.lax.scan(step, start, (slices[1:], jax.random.split(key, STEPS)))
    return jnp.mean(paid + 2 * ((x - 1) ** 2 + y**2)), paths


def measure() -> dict[str, object]:
    solution = converged(Problem.of(build(BUMP)), LAMBDA, keep_going)
    passive = PassiveCrowd(solution.problem, LAMBDA, 0, COUNT, keep_going)
    slices = np.array([slice_at(solution.slices.times, solution.slices.logs, t / STEPS) for t in range(STEPS + 1)])
    paths, on_device = np.zeros((STEPS + 1, 2, COUNT), np.float32), jnp.array(slices)
    paths[0, 0] = -1

    def psilab() -> float:
        return run_crowds(solution, passive, keep_going).cost_summary.paid.value

    def error_of(paid: float) -> float:
        return abs(float(paid) / TRUE_VALUE - 1)

    peers = {
        "Numba loop": lambda: plain_loop(slices, paths),
        "JAX": lambda: float(scan(on_device, jax.random.key(0))[0]),
    }
    return beside(fastest(psilab), error_of(psilab()), peers, error_of)


if __name__ == "__main__":
    print(json.dumps(measure()))
