"""First-exit control with no horizon:  b·∇ψ + TΔψ = (q/λ)ψ,  with ψ = exp(−Φ/λ) on the goal."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.arrival_time import NEARLY_ALL, rounded_up, time_for_nearly_all
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import GridOutcome, Refinement, refinements
from lab.diffusion.solution import STEADY, Solution
from lab.diffusion.splitting import SplitDiscretisation, discretise
from solvers.elementary import log_mean_exp
from solvers.grid.interpolate import log_at
from solvers.grid.steady_state import solve_steady_logs
from solvers.grid.time_stepping import Slices
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

TIME_MARGIN = 1.5
LONGEST_WAIT = 400
UNBOUNDED_REWARD = (
    "There is no finite value: lingering in the reward gains more, the longer it lasts. Give the world a horizon."
)
INFINITE_UNDER_RISK = "V is infinite: at this θ the rare long waits outweigh all else."


def steady_solutions(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    """Ever better solutions of a problem with no horizon, the last of them `final`."""

    def attempt(mesh: Mesh) -> GridOutcome[Solution]:
        solution = solve_steady_on(level := discretise(problem, lam, mesh, checkpoint))
        error_scale, effort = max(problem.error_scale(solution.value), 1e-7 * lam), mesh.size / budgets.STEADY_GRID
        if isinstance(level, SplitDiscretisation):
            effort = level.effort(level.usual_span, level.spans_taken)
        return GridOutcome(solution, [solution.value], [error_scale], effort, step_error=solution.error or 0.0)

    return solutions_from(refinements(problem, attempt, first_order=problem.frame.planar or problem.running.jumps))


def solutions_from(refined: Iterator[Refinement[Solution]]) -> Iterator[Solution]:
    """Each with its error, and the last with the two before it. An infinite V is believed only of the last."""
    earlier: list[Solution] = []
    for solution, (error,), final in refined:
        if final or solution.value < math.inf:
            yield replace(solution, error=error, final=final, coarser=tuple(earlier) if final else ())
            earlier = [*earlier[-1:], solution]


def solve_steady_on(level: Discretisation) -> Solution:
    """The solution on one grid. Its V is ∞ if there is no finite one."""
    if not level.goal:
        return Solution.infinite(level, level.problem.missing_region)
    logs, error = level.steady_logs()
    if np.isposinf(logs).any():
        return Solution.infinite(level, UNBOUNDED_REWARD if level.effective_lambda > 0 else INFINITE_UNDER_RISK)
    solution = Solution.of(level, STEADY, Slices.of(STEADY.times, np.stack([logs, logs])))
    return replace(solution, error=error * abs(level.effective_lambda))


def playing_time(solution: Solution, checkpoint: Checkpoint) -> float:
    """The user's time in which 99% of the steered crowd arrives; or if none does, in which a passive one spreads."""
    problem = replace(solution.problem, theta=0.0)
    level = discretise(problem, solution.lam, solution.mesh, checkpoint)
    if not (level.goal and solution.value < math.inf):
        return rounded_up(problem.frame.horizon / 50)
    if isinstance(level, SplitDiscretisation):
        return rounded_up(problem.frame.horizon * _time_to_empty(level, solution.slices))
    goal = level.goal.cells

    def at_start(rate: float) -> Array:
        logs = solve_steady_logs(level.chain_of(0, rate), goal, level.log_on_goal, checkpoint)
        return log_at(level.mesh, problem.walls, 0.0, logs, level.points)

    plain = at_start(0.0)
    seen = np.isfinite(plain)
    weights = level.weights[seen] / (level.weights[seen].sum() or 1)
    share = time_for_nearly_all(lambda rate: log_mean_exp(at_start(rate)[seen] - plain[seen], weights))
    return rounded_up(problem.frame.horizon * (share or 1 / 50))


def _time_to_empty(level: SplitDiscretisation, guide: Slices) -> float:
    """By following the steered crowd's law. The wait is given up after `LONGEST_WAIT` spans."""
    span, mass = level.usual_span, None
    for spans in range(1, LONGEST_WAIT + 1):  # noqa: B007
        mass = (level.steered_mass(span, guide) if mass is None else level.split_stepper.steered(mass, span, guide))[-1]
        if mass.sum() < 1 - NEARLY_ALL:
            break
    return spans * span.segments[0].end


def time_allowed(solution: Solution, checkpoint: Checkpoint) -> float | None:
    """For a sampler, which may be slower than the exact crowd. None if there is a horizon."""
    return rounded_up(TIME_MARGIN * playing_time(solution, checkpoint)) if solution.problem.infinite_horizon else None


def playable(solution: Solution, horizon: float | None) -> Solution:
    """A steady answer over a span of time, so that crowds can run in it. ψ does not depend on the unit of time."""
    return replace(solution, problem=solution.problem.lasting(horizon)) if horizon else solution
