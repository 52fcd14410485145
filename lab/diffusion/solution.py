"""ψ on one grid, with the value that it gives."""

import math
from dataclasses import dataclass, field

import numpy as np

from lab.diffusion.chains import Chains
from lab.diffusion.discretisation import SMALL_GRID, Discretisation
from lab.diffusion.problem import Problem
from lab.diffusion.splitting import discretise
from lab.statistics.estimate import Estimate
from solvers.grid.interpolate import log_at, slope_at
from solvers.grid.time_stepping import Method, Schedule, Segment, Slices, slice_at
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

STEADY = Schedule([Segment(0, 0.0, 1.0, 1)], Method.IMPLICIT, np.arange(2))
"""Stands for the steps of an answer that took none."""


@dataclass(frozen=True)
class Solution:
    """`slices` hold ψ = exp(−V/λ), with or without a taste for risk.

    value: V at the start, ∞ if no path avoids the walls. error: None until there is a coarser grid to compare with.
    log_psi, weights: at each point of the start's quadrature. seconds: spent on this grid and all before it.
    schedule: the steps taken; for implicit ones, the longer of the two that were extrapolated.
    fault: why V is infinite, where it is not simply that walls are in the way.
    coarser: beside a final solution, the two before it, the first from a grid about half as fine.
    chains: on its grid, if that is small.
    """

    problem: Problem
    lam: float
    mesh: Mesh
    schedule: Schedule
    slices: Slices
    log_psi: Array
    weights: Array
    value: float
    error: float | None = None
    final: bool = False
    seconds: float = 0.0
    fault: str = ""
    coarser: tuple[Solution, ...] = ()
    chains: Chains | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, level: Discretisation, schedule: Schedule, slices: Slices) -> Solution:
        """The solution that some slices of log ψ at the effective λ amount to."""
        log_psi = level.log_psi_at_start(slices)
        answer = (
            schedule,
            slices.raised(level.effective_lambda / level.lam),
            log_psi,
            level.weights,
            value_of(level, log_psi),
        )
        return cls(
            level.problem,
            level.lam,
            level.mesh,
            *answer,
            chains=level.chains if level.mesh.size <= SMALL_GRID else None,
        )

    def discretised(self, lam: float, checkpoint: Checkpoint) -> Discretisation:
        """Its problem on its grid, at any λ."""
        chains = self.chains if self.chains and self.chains.problem is self.problem else None
        return discretise(self.problem, lam, self.mesh, checkpoint, chains=chains)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.error)

    def log_psi_at(self, time: float, points: Array) -> Array:
        """−V/λ at `points` (2, n)."""
        slices = self.slices
        logs = log_at(self.mesh, self.problem.walls, time, slice_at(slices.times, slices.logs, time), points)
        return logs + np.interp(time, slices.times, slices.tops)

    def control_at(self, time: float, point: Array) -> Array:
        """u*ᵢ = 2Tᵢ ∂ᵢ log ψ at one point, in reduced units; NaN where it is undefined."""
        logs, noises = slice_at(self.slices.times, self.slices.logs, time), self.problem.motion.noises_at(time, point)
        return np.where(noises > 0, 2 * noises * slope_at(self.mesh, self.problem.walls, time, logs, point), 0)

    @classmethod
    def infinite(cls, level: Discretisation, fault: str = "") -> Solution:
        """The final solution in which ψ is 0 everywhere. `fault` says why."""
        nowhere = Slices.of(STEADY.times, np.full((2, *level.mesh.shape), -np.inf))
        answer = STEADY, nowhere, np.full(len(level.weights), -np.inf), level.weights, math.inf
        return cls(level.problem, level.lam, level.mesh, *answer, error=0.0, final=True, fault=fault)


def value_of(level: Discretisation, log_psi: Array) -> float:
    """The mean of V over the start. A stray point in a crevice that sees no centre is left out."""
    seen = np.isfinite(log_psi)
    share = level.weights[seen].sum()
    return float(-level.lam * (level.weights[seen] @ log_psi[seen]) / share) + 0.0 if share > 0.99 else math.inf
