"""First-exit control with no horizon:  b·∇ψ + TΔψ = (q/λ)ψ,  with ψ = exp(−Φ/λ) on the goal."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.diffusion.duration import rounded_up, time_for_nearly_all
from lab.diffusion.ladder import Attempt, climb
from lab.diffusion.level import Level
from lab.diffusion.problem import Problem
from lab.diffusion.solution import STEADY, Solution
from solvers.elementary import log_mean_exp
from solvers.grid.interpolate import log_at
from solvers.grid.march import Slices
from solvers.grid.steady import settle_logs
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

MOST_CELLS = 800_000
PATIENCE = 1.5
LINGERS = "There is no finite value: lingering in the reward gains more, the longer it lasts. Give the world a horizon."
DREADS = "V is infinite: at this θ the rare long waits outweigh all else."


def settled(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    def attempt(mesh: Mesh) -> Attempt[Solution]:
        solution = settle_on(Level(problem, lam, mesh, checkpoint), checkpoint)
        stake = max(problem.error_scale(solution.value), 1e-7 * lam)
        return Attempt(solution, [solution.value], [stake], mesh.size / MOST_CELLS)

    earlier: list[Solution] = []
    for solution, (error,), final in climb(problem, attempt, first_order=problem.frame.planar or problem.running.jumps):
        if final or solution.value < math.inf:
            yield replace(solution, error=error, final=final, coarser=earlier[0] if final and earlier else None)
            earlier = [*earlier[-1:], solution]


def settle_on(level: Level, checkpoint: Checkpoint) -> Solution:
    if not level.goal:
        return Solution.infinite(level, level.problem.missing_region)
    logs = settle_logs(level.chain_of(0), level.goal.cells, level.log_on_goal, checkpoint)
    if np.isposinf(logs).any():
        return Solution.infinite(level, LINGERS if level.heat > 0 else DREADS)
    return Solution.of(level, STEADY, Slices.of(STEADY.times, np.stack([logs, logs])))


def playing_time(solution: Solution, checkpoint: Checkpoint) -> float:
    """The user's time in which 99% of the steered crowd arrives; or if none does, in which a passive one spreads."""
    problem = replace(solution.problem, theta=0.0)
    level = Level(problem, solution.lam, solution.mesh, checkpoint)
    if not (level.goal and solution.value < math.inf):
        return rounded_up(problem.frame.horizon / 50)
    goal = level.goal.cells

    def at_start(rate: float) -> Array:
        logs = settle_logs(level.chain_of(0, rate), goal, level.log_on_goal, checkpoint)
        return log_at(level.mesh, problem.walls, 0.0, logs, level.points)

    plain = at_start(0.0)
    seen = np.isfinite(plain)
    weights = level.weights[seen] / (level.weights[seen].sum() or 1)
    share = time_for_nearly_all(lambda rate: log_mean_exp(at_start(rate)[seen] - plain[seen], weights))
    return rounded_up(problem.frame.horizon * (share or 1 / 50))


def time_allowed(solution: Solution, checkpoint: Checkpoint) -> float | None:
    """For a sampler, which may be slower than the exact crowd. None if there is a horizon."""
    return rounded_up(PATIENCE * playing_time(solution, checkpoint)) if solution.problem.endless else None


def playable(solution: Solution, horizon: float | None) -> Solution:
    """A steady answer over a span of time, so that crowds can run in it. ψ does not depend on the unit of time."""
    return replace(solution, problem=solution.problem.lasting(horizon)) if horizon else solution
