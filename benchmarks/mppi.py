"""One plan for the particle, beside pytorch-mppi and JAX: the same drift, costs, noise and temperature, in float32.

pytorch-mppi has the fastest of one thread or two, and of eager or compiled. Each one's mean first control is given, to
show that they solve the same problem.
"""

import json
import sys
from collections.abc import Callable
from itertools import count, product

import jax
import jax.numpy as jnp
import numpy as np
import torch
from pytorch_mppi import MPPI

from benchmarks.timing import beside, fastest
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.experiments.mppi.run import controller_for
from lab.scene.edits import build
from solvers.mppi.planner import Workspace, improve

NOISE, LAMBDA, STEP, STEPS, SIDE, REPEATS = 0.25, 0.5, 0.04, 50, 6.0, 40
START = [-1.0, 0.3]
SCENE = {
    "experiment": "mppi",
    "world": {"x": [-3, 3], "y": [-3, 3], "noise": NOISE, "horizon": STEP * STEPS, "potential": "(x^2 + y^2)/2"},
    "cost": {"lambda": LAMBDA, "running": "8*exp(-(x^2 + y^2)/0.18)", "terminal": "(x-1)^2 + y^2"},
    "start": {"at": START},
}

Plan = Callable[[], np.ndarray]


def psilab(samples: int) -> Plan:
    scene = build(SCENE, {"mppi": {"samples": samples, "step": STEP, "look_ahead": STEP * STEPS}})
    controller = controller_for(scene, next(refine(Problem.of(scene), LAMBDA)))
    work, episodes, fan = Workspace.of(controller.planner), count(), np.empty((18, 2, 120), np.float32)

    def plan() -> np.ndarray:
        controls = np.zeros((STEPS, 2), np.float32)
        state = tuple(controller.starts[0].tolist())
        improve(controller.system, controller.model, controller.planner, state, 0, next(episodes), controls, fan, work)
        return controls[0] * SIDE / controller.horizon

    return plan


def peer(samples: int, compiled: bool) -> Plan:
    planner = MPPI(
        lambda state, control: state + (control - state) * STEP,
        lambda state, _: 8 * STEP * torch.exp(-(state**2).sum(-1) / 0.18),
        2,
        torch.eye(2) * (2 * NOISE / STEP),
        num_samples=samples,
        horizon=STEPS,
        terminal_state_cost=lambda states, _: (states[..., -1, 0] - 1) ** 2 + states[..., -1, 1] ** 2,
        lambda_=LAMBDA,
    )
    if compiled:
        planner.compile()

    def plan() -> np.ndarray:
        planner.U = torch.zeros(STEPS, 2)
        with torch.no_grad():
            return planner.command(torch.tensor(START)).numpy()

    return plan


def scan(samples: int) -> Plan:
    @jax.jit
    def improve(key: jax.Array) -> jax.Array:
        def step(carried: tuple, control: jax.Array) -> tuple:
            state = carried[0] + (control - carried[0]) * STEP
            return (state, carried[1] + 8 * STEP * jnp.exp(-(state[0] ** 2 + state[1] ** 2) / 0.18)), None

        controls = jax.random.normal(key, (STEPS, 2, samples)) * np.sqrt(2 * NOISE / STEP)
        (state, cost), _ = jax.lax.scan(
            step, (jnp.array(START)[:, None] + jnp.zeros(samples), jnp.zeros(samples)), controls
        )
        return controls @ jax.nn.softmax(-(cost + (state[0] - 1) ** 2 + state[1] ** 2) / LAMBDA)

    keys = iter(list(jax.random.split(jax.random.key(0), 1000)))
    return lambda: np.asarray(improve(next(keys)))[0]


def first_control(plan: Plan) -> str:
    controls = np.array([plan() for _ in range(10 * REPEATS)])
    (x, y), error = controls.mean(axis=0), controls.std(axis=0).max() / np.sqrt(len(controls))
    return f"{x:.3f}, {y:.3f} ± {error:.3f}"


def measure(samples: int) -> dict[str, object]:
    def on(threads: int, plan: Plan) -> Plan:
        return lambda: torch.set_num_threads(threads) or plan()

    ours, peers = psilab(samples), {"JAX scan": scan(samples)}
    for threads, compiled in product((1, 2), (False, True)):
        peers[f"pytorch-mppi ({threads}, {'compiled' if compiled else 'eager'})"] = on(threads, peer(samples, compiled))
    controls = {"": ours, "pytorch_mppi_": peer(samples, False), "jax_": scan(samples)}
    said = beside(fastest(ours, REPEATS), None, peers)
    return said | {f"{name}first_control": first_control(plan) for name, plan in controls.items()}


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]))))
