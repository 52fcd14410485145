"""A pendulum with noise on its speed alone, to 0.5% in V, beside Devito and JAX.

The peers step ψ in float32, with the longest stable step, and keep no slices. Devito has leapfrog steps and differences
of order 4 or 8. JAX has Runge–Kutta steps and Fourier derivatives, as dense matrices. Compiling is left out.
"""

import json
import math
from collections.abc import Callable

import devito
import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.accuracy import peer_curve, psilab_curve, row_of

NOISE, HORIZON, FRICTION, START, FASTEST = 0.1, 10, 0.1, 0.3, 6
PENDULUM = {
    "world": {
        "x": ["-pi", "pi"],
        "y": [-FASTEST, FASTEST],
        "periodic": ["x"],
        "noise": [0, NOISE],
        "horizon": HORIZON,
        "drift": ["y", f"-sin(x) - {FRICTION}*y"],
    },
    "cost": {"lambda": 1, "running": "1 + cos(x)"},
    "start": {"at": [START, 0]},
}
TRUE_VALUE = 13.92
"""By Fourier collocation."""
ALLOWED = 5e-3


def nodes(cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The start is the first along x, and the middle one along y."""
    shares = np.arange(cells) / cells
    return START + 2 * np.pi * shares[:, None], FASTEST * (2 * shares[None, :] - 1)


def devito_solver(cells: int, order: int) -> Callable[[], float]:
    dx, dy = 2 * np.pi / cells, 2 * FASTEST / cells
    grid = devito.Grid((cells, cells), (dx * (cells - 1), dy * (cells - 1)), dtype=np.float32)
    steps = math.ceil(HORIZON * ({4: 1.38, 8: 1.74}[order] * (FASTEST / dx + 1.6 / dy) + 7 * NOISE / dy**2))
    psi = devito.TimeFunction(name="psi", grid=grid, space_order=order, time_order=2)
    speed, force, killing = (devito.Function(name=name, grid=grid) for name in ("speed", "force", "killing"))
    (_, j), t, dt = grid.dimensions, grid.stepping_dim, HORIZON / steps
    wraps = [
        devito.Eq(psi[t, outside, j], psi[t, outside % cells, j])
        for k in range(order // 2)
        for outside in (-1 - k, cells + k)
    ]
    change = speed * psi.dxc + force * psi.dyc + NOISE * psi.backward.dy2
    leap = devito.Eq(psi.forward, (psi.backward * (1 - dt * killing) + 2 * dt * change) / (1 + dt * killing))
    operator = devito.Operator([*wraps, leap], subs=grid.spacing_map)

    def solve() -> float:
        x, y = nodes(cells)
        speed.data[:], force.data[:], killing.data[:] = y + 0 * x, -np.sin(x) - FRICTION * y, 1 + np.cos(x) + 0 * y
        psi.data[0], psi.data[1] = 1, np.exp(-dt * killing.data)
        operator.apply(time_m=1, time_M=steps - 1)
        return -math.log(abs(float(psi.data[steps % 3][0, cells // 2])))

    return solve


def jax_solver(cells: int) -> Callable[[], float]:
    waves = np.fft.fftfreq(cells, 1 / cells)

    def derivative(factors: np.ndarray) -> jax.Array:
        return jnp.asarray(np.fft.ifft(factors[:, None] * np.fft.fft(np.eye(cells), axis=0), axis=0).real)

    along_y = waves * np.pi / FASTEST
    by_x, by_y, by_yy = derivative(1j * waves), derivative(1j * along_y).T, derivative(-NOISE * along_y**2).T
    steps = math.ceil(HORIZON * (FASTEST * cells / 2 + 1.6 * abs(along_y).max()) / 2.8)
    dt = HORIZON / steps

    @jax.jit
    def march(x: jax.Array, y: jax.Array) -> jax.Array:
        force, killing = -jnp.sin(x) - FRICTION * y, 1 + jnp.cos(x)

        def step(_: int, psi: jax.Array) -> jax.Array:
            stage = psi
            for divisor in (4, 3, 2, 1):
                stage = psi + dt / divisor * (
                    y * (by_x @ stage) + force * (stage @ by_y) + stage @ by_yy - killing * stage
                )
            return stage

        return jax.lax.fori_loop(0, steps, step, jnp.ones((cells, cells)))[0, cells // 2]

    return lambda: -math.log(abs(float(march(*nodes(cells)))))


if __name__ == "__main__":
    devito.configuration["log-level"] = "ERROR"
    peers = {
        f"Devito (order {order})": peer_curve(((f"{n}²", devito_solver(n, order)) for n in grids), TRUE_VALUE)
        for order, grids in ((4, (48, 64, 80, 96, 128)), (8, (32, 40, 48, 64, 80)))
    }
    peers["JAX"] = peer_curve(((f"{n}²", jax_solver(n)) for n in (24, 32, 40, 48, 64)), TRUE_VALUE)
    print(json.dumps(row_of(psilab_curve(PENDULUM, TRUE_VALUE), peers, ALLOWED)))
