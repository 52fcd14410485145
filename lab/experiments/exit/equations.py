"""Two steady equations:  Lh = 0  with h = 1 on the goal and 0 on the walls, and  Lτ = −1  with τ = 0 on both."""

import math
from dataclasses import dataclass

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.arrival_time import time_for_nearly_all
from lab.diffusion.problem import Problem
from lab.diffusion.splitting import discretise
from lab.results.field_series import FieldSeries
from lab.statistics.estimate import Estimate
from solvers.grid.interpolate import log_at
from solvers.grid.steady_state import FOREVER, solve_steady, solve_steady_logs
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

TOO_LONG = "The mean wait is too long for a number to hold. Raise the noise."


@dataclass(frozen=True)
class ExitAnswer:
    """The fields, and their means over the start. Times are the user's."""

    hit_field: FieldSeries
    time_field: FieldSeries
    hit: Estimate
    time: Estimate
    notice: str
    final: bool = False


class ExitEquations:
    """The equations on one grid."""

    def __init__(self, problem: Problem, mesh: Mesh, checkpoint: Checkpoint) -> None:
        self._level, self._checkpoint = discretise(problem, 1.0, mesh, checkpoint), checkpoint
        self._goal = self._level.goal.cells if self._level.goal else np.zeros(mesh.shape, bool)

    def odds(self) -> ExitAnswer:
        """The chance of the goal and the mean exit time, as fields and as means over the start."""
        mesh, times = self._level.mesh, self._times()
        hit = self._chances()
        problem, chance, wait = self._level.problem, min(self._mean(hit), 1.0), self._mean(times)
        notice = problem.missing_region
        if wait == math.inf and (problem.goal.present or problem.walls.present):
            notice = TOO_LONG
            chance = math.nan if problem.goal.present and problem.walls.present else float(problem.goal.present)
        elif wait == math.inf:
            notice = notice or "No path ever leaves. Paint a goal, or ruin."
        return ExitAnswer(
            FieldSeries.still(mesh, hit), FieldSeries.still(mesh, times), Estimate(chance), Estimate(wait), notice
        )

    def mean_time(self) -> float:
        """The mean exit time from the start, in the user's units; ∞ if no path leaves."""
        return self._mean(self._times())

    def time_for_nearly_all(self) -> float | None:
        """E exp(−sτ) is 1 − s·w, where (s − L)w = 1."""
        share = time_for_nearly_all(lambda rate: math.log(max(1 - rate * self._mean(self._waits(rate)), 1e-15)))
        return share and share * self._level.problem.frame.horizon

    @property
    def effort(self) -> float:
        """The share that `odds` took of the most that one grid may."""
        return 2 * self._level.mesh.size / budgets.STEADY_GRID

    def _chances(self) -> Array:
        logs = solve_steady_logs(self._level.chain_of(0), self._goal, np.zeros(self._goal.shape), self._checkpoint)
        return np.exp(np.minimum(logs, 0))

    def _waits(self, rate: float) -> Array:
        chain = self._level.chain_of(0)._replace(shared_rate=rate)
        return solve_steady(chain, self._goal, np.zeros(self._goal.shape), 1.0, self._checkpoint)

    def _times(self) -> Array:
        waits = self._waits(0.0)
        return np.where(waits < FOREVER, waits * self._level.problem.frame.horizon, np.inf)

    def _mean(self, values: Array) -> float:
        level = self._level
        with np.errstate(divide="ignore"):
            logs = np.log(np.minimum(values, 1e300))
        at_start = np.exp(log_at(level.mesh, level.problem.walls, 0.0, logs, level.points))
        return math.inf if (at_start > 1e290).any() else float(level.weights @ at_start)
