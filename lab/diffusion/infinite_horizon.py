"""First-exit control with no horizon:  b·∇ψ + TΔψ = (q/λ)ψ,  with ψ = exp(−Φ/λ) on the goal."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.arrival_time import rounded_up, time_for_nearly_all
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import GridOutcome, refinements
from lab.diffusion.solution import STEADY, Solution
from solvers.elementary import log_mean_exp
from solvers.grid.interpolate import log_at
from solvers.grid.steady_state import solve_steady_logs
from solvers.grid.time_stepping import Slices
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

TIME_MARGIN = 1.5
UNBOUNDED_REWARD = (
    "There is no finite value: lingering in the reward gains more, the longer it lasts. Give the world a horizon."
)
INFINITE_UNDER_RISK = "V is infinite: at this θ the rare long waits outweigh all else."


def steady_solutions(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    """Ever better solutions of a problem with no horizon, the last of them `final`."""

    def attempt(mesh: Mesh) -> GridOutcome[Solution]:
        solution = solve_steady_on(Discretisation(problem, lam, mesh, checkpoint), checkpoint)
        error_scale = max(problem.error_scale(solution.value), 1e-7 * lam)
        return GridOutcome(solution, [solution.value], [error_scale], mesh.size / budgets.STEADY_GRID)

    earlier: list[Solution] = []
    for solution, (error,), final in refinements(
        problem, attempt, first_order=problem.frame.planar or problem.running.jumps
    ):
        if final or solution.value < math.inf:
            yield replace(solution, error=error, final=final, coarser=tuple(earlier) if final else ())
            earlier = [*earlier[-1:], solution]


def solve_steady_on(level: Discretisation, checkpoint: Checkpoint) -> Solution:
    """The solution on one grid, by a direct solve. Its V is ∞ if there is no finite one."""
    if not level.goal:
        return Solution.infinite(level, level.problem.missing_region)
    logs = solve_steady_logs(level.chain_of(0), level.goal.cells, level.log_on_goal, checkpoint)
    if np.isposinf(logs).any():
        return Solution.infinite(level, UNBOUNDED_REWARD if level.effective_lambda > 0 else INFINITE_UNDER_RISK)
    return Solution.of(level, STEADY, Slices.of(STEADY.times, np.stack([logs, logs])))


def playing_time(solution: Solution, checkpoint: Checkpoint) -> float:
    """The user's time in which 99% of the steered crowd arrives; or if none does, in which a passive one spreads."""
    problem = replace(solution.problem, theta=0.0)
    level = Discretisation(problem, solution.lam, solution.mesh, checkpoint)
    if not (level.goal and solution.value < math.inf):
        return rounded_up(problem.frame.horizon / 50)
    goal = level.goal.cells

    def at_start(rate: float) -> Array:
        logs = solve_steady_logs(level.chain_of(0, rate), goal, level.log_on_goal, checkpoint)
        return log_at(level.mesh, problem.walls, 0.0, logs, level.points)

    plain = at_start(0.0)
    seen = np.isfinite(plain)
    weights = level.weights[seen] / (level.weights[seen].sum() or 1)
    share = time_for_nearly_all(lambda rate: log_mean_exp(at_start(rate)[seen] - plain[seen], weights))
    return rounded_up(problem.frame.horizon * (share or 1 / 50))


def time_allowed(solution: Solution, checkpoint: Checkpoint) -> float | None:
    """For a sampler, which may be slower than the exact crowd. None if there is a horizon."""
    return rounded_up(TIME_MARGIN * playing_time(solution, checkpoint)) if solution.problem.infinite_horizon else None


def playable(solution: Solution, horizon: float | None) -> Solution:
    """A steady answer over a span of time, so that crowds can run in it. ψ does not depend on the unit of time."""
    return replace(solution, problem=solution.problem.lasting(horizon)) if horizon else solution
