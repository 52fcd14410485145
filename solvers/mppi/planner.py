"""One plan: roll out around the last one, and move it by the perturbations' mean under the weights

w ∝ exp(−cost/temperature − control_cost_weight·planᵀ Σ⁻¹ ε)
"""

from typing import NamedTuple

import numpy as np

from solvers import elementary
from solvers.jit import Array, helper, kernel
from solvers.mppi.rollouts import COST, EFFORT, LASTED, ROWS, Model, Sampler, roll_out
from solvers.mppi.system import State, System
from solvers.paths.block_layout import BLOCK, PITCH

HUGE = 1e6
"""Past this many λ, single precision can no longer tell rollouts apart."""
PLANNED, NO_SURVIVOR, TOO_DEAR = range(3)


class Planner(NamedTuple):
    """`temperature` is in units of λ. If `ess` is not 0, the temperature adapts to keep that share of the samples.
    `smoothing` is a number of steps.
    """

    sampler: Sampler
    samples: int
    steps: int
    temperature: float
    control_cost_weight: float
    ess: float
    smoothing: float
    warm: bool


class Workspace(NamedTuple):
    perturbations: Array
    logs: Array
    weights: Array
    block: Array
    cells: Array
    lanes: Array

    @classmethod
    def of(cls, planner: Planner) -> Workspace:
        """Room for one plan's perturbations and costs."""
        blocks = -(-planner.samples // BLOCK)
        return cls(
            np.zeros((blocks, planner.steps, 2, BLOCK), np.float32),
            np.empty(planner.samples),
            np.zeros(blocks * BLOCK, np.float32),
            np.zeros(ROWS * PITCH, np.float32),
            np.empty(BLOCK, np.uint32),
            np.empty(BLOCK, np.float32),
        )


@kernel
def improve(
    system: System,
    model: Model,
    planner: Planner,
    state: State,
    tick: int,
    episode: int,
    plan: Array,
    fan: Array,
    work: Workspace,
) -> tuple[int, float, float]:
    """Improve a `plan` (step, 2), and give how that went, the ESS and the temperature. `fan` gets a few rollouts.

    If none survives, the plan moves toward those that lasted longest, so that the next try may find a way.
    """
    steps, logs, block, time = len(plan), work.logs, work.block, tick * planner.sampler.dt
    survivors, cheapest = 0, np.inf
    for number in range(len(work.perturbations)):
        first = number * BLOCK
        count, traces = min(planner.samples - first, BLOCK), fan[: 0 if number else len(fan)]
        stream, perturbations = (first, tick, episode), work.perturbations[number]
        roll_out(
            system, model, planner.sampler, state, time, plan, stream, count, perturbations, traces, block, work.cells
        )
        for p in range(count):
            cost, survived = block[COST + p], block[LASTED + p] == steps
            survivors += survived
            cheapest = min(cheapest, cost) if survived and cost < np.inf else cheapest
            log = -cost / planner.temperature - planner.control_cost_weight * block[EFFORT + p]
            logs[first + p] = log if survived and np.isfinite(log) else -np.inf
            work.weights[first + p] = block[LASTED + p]
    verdict = NO_SURVIVOR if not survivors else PLANNED if cheapest < HUGE else TOO_DEAR
    for k in range(len(logs) if verdict != PLANNED else 0):
        logs[k] = work.weights[k]
    sharpness = _sharpness_for(logs, planner.ess * len(logs), work.weights) if planner.ess and not verdict else 1.0
    ess = _weigh(logs, sharpness, work.weights)
    if verdict != TOO_DEAR:
        _shift(plan, work)
    return verdict, 0.0 if verdict else ess, planner.temperature / sharpness


@helper
def _weigh(logs: Array, sharpness: float, weights: Array) -> float:
    """Write weights that sum to 1, and give their ESS."""
    top, total, squares = -np.inf, 0.0, 0.0
    for k in range(len(logs)):
        top = max(top, logs[k])
    for k in range(len(logs)):
        power = sharpness * (logs[k] - top)
        weights[k] = elementary.exp(power) if power > -40 else 0.0
    for k in range(len(logs)):
        total, squares = total + weights[k], squares + weights[k] * weights[k]
    for k in range(len(logs)):
        weights[k] *= np.float32(1 / total)
    return total * total / squares


@helper
def _sharpness_for(logs: Array, ess: float, weights: Array) -> float:
    low, high = -9.0, 9.0
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if _weigh(logs, np.exp(middle), weights) > ess else (low, middle)
    return float(np.exp((low + high) / 2))


@helper
def _shift(plan: Array, work: Workspace) -> None:
    lanes = work.lanes
    for step in range(len(plan)):
        for axis in range(2):
            for p in range(BLOCK):
                lanes[p] = 0
            for number in range(len(work.perturbations)):
                perturbations, weights = work.perturbations[number, step, axis], work.weights[number * BLOCK :]
                for p in range(BLOCK):
                    lanes[p] += weights[p] * perturbations[p]
            for half in (128, 64, 32, 16, 8, 4, 2, 1):
                upper = lanes[half:]
                for p in range(half):
                    lanes[p] += upper[p]
            plan[step, axis] += lanes[0]


@helper
def smooth(plan: Array, steps: float) -> None:
    """A filter with no lag. Without it, the noise that a plan picks up spoils the next one's weights."""
    share = 1 / (1 + steps)
    for axis in range(2):
        mean = plan[-1, axis]
        for step in range(len(plan) - 1, -1, -1):
            mean += share * (plan[step, axis] - mean)
        for step in range(len(plan)):
            plan[step, axis] = mean = mean + share * (plan[step, axis] - mean)
        for step in range(len(plan) - 1, -1, -1):
            plan[step, axis] = mean = mean + share * (plan[step, axis] - mean)
