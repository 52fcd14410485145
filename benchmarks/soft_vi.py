"""1,000 steps of soft value iteration on a slippery 256² world, beside JAX. The error is the worst in V, anywhere.

Each precision races its own kind: psilab's double precision is the truth, which JAX in float64 checks, and its single
precision is what the window draws first. JAX has the same table of transitions, and also a stencil written for this one
lattice. The ratio is the lower of the two.
"""

import json
from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.mazes import lake
from benchmarks.timing import beside, fastest
from lab.discrete.lattice import ICE, WALL
from lab.experiments.grid.agents import Agents
from lab.experiments.grid.run import agents_of
from lab.experiments.grid.tiles import rewards_of, tiles_of
from lab.scene.edits import build
from solvers.finite.finite_horizon import ValueTable
from solvers.jit import keep_going

STEPS, LAMBDA, SLIP = 1000, 0.1, 0.2
GRID = {"map": lake(256), "slip": SLIP, "step": -0.01, "goal": 20, "pit": -20}
SCENE = build({"experiment": "grid", "world": {"horizon": STEPS}, "cost": {"lambda": LAMBDA}, "grid": GRID})


def soft_max(worth: list[jax.Array]) -> jax.Array:
    worth = jax.lax.optimization_barrier(worth)  # or XLA works each out again wherever it is used
    q = [(1 - SLIP) * worth[k] + SLIP / 2 * (worth[k - 1] + worth[k - 3]) for k in range(4)]
    top = jnp.maximum(jnp.maximum(q[0], q[1]), jnp.maximum(q[2], q[3]))
    return top + LAMBDA * jnp.log(sum(jnp.exp((each - top) * (1 / LAMBDA)) for each in q) / 4)


def iterated(step: Callable[[jax.Array], jax.Array], zeros: jax.Array) -> Callable[[], np.ndarray]:
    run = jax.jit(lambda values: jax.lax.scan(lambda later, _: (step(later), None), values, None, STEPS)[0])
    return lambda: np.asarray(run(zeros))


def by_table(all_agents: Agents, dtype: type) -> Callable[[], np.ndarray]:
    process = all_agents.process
    nexts, rewards = jnp.array(process.nexts), jnp.array(process.rewards, dtype)

    def step(later: jax.Array) -> jax.Array:
        worth = [rewards[k] + later.at[nexts[k]].get(mode="promise_in_bounds") for k in range(4)]
        return jnp.pad(soft_max(worth), (0, process.size - process.acting))

    return iterated(step, jnp.zeros(process.size, dtype))


def by_stencil(all_agents: Agents, dtype: type) -> Callable[[], np.ndarray]:
    def around(plane: jax.Array) -> list[jax.Array]:
        padded = jnp.pad(plane, 1, mode="edge")
        return [padded[1:-1, 2:], padded[2:, 1:-1], padded[1:-1, :-2], padded[:-2, 1:-1]]

    tiles = tiles_of(SCENE)
    blocked, acts, rewards = (
        around(jnp.array(tiles == WALL)),
        jnp.array(tiles <= ICE),
        jnp.array(rewards_of(SCENE, tiles), dtype),
    )

    def step(later: jax.Array) -> jax.Array:
        here = rewards + later
        return jnp.where(
            acts,
            soft_max([jnp.where(*each, here) for each in zip(map(jnp.invert, blocked), around(here), strict=True)]),
            0,
        )

    run = iterated(step, jnp.zeros(tiles.shape, dtype))
    return lambda: run().ravel()[all_agents.lattice.cells]


def measure() -> dict[str, object]:
    jax.config.update("jax_enable_x64", True)
    all_agents = agents_of(SCENE, keep_going)

    def psilab(rough: bool = True) -> np.ndarray:
        return ValueTable.solve(all_agents.process, all_agents.rule._replace(rough=rough), STEPS).values[0]

    def error_of(values: np.ndarray, plant: np.ndarray = psilab(False)) -> float:  # noqa: B008
        return float(np.abs(values - plant).max())

    makers = {"table": by_table, "stencil": by_stencil}
    single, double = (
        beside(
            fastest(partial(psilab, rough)),
            error_of(psilab(rough)),
            {f"JAX ({name}, {dtype.__name__})": make(all_agents, dtype) for name, make in makers.items()},
            error_of,
        )
        for rough, dtype in ((True, np.float32), (False, np.float64))
    )
    both = {
        f"{kind}_{name}": each for kind, row in (("float32", single), ("float64", double)) for name, each in row.items()
    }
    return both | {"ratio": min(single["ratio"], double["ratio"])}


if __name__ == "__main__":
    print(json.dumps(measure()))
