"""The numbers that a solution gives. The window and the command line both read them from here."""

import math
from dataclasses import dataclass

import numpy as np

from lab.diffusion.finite_horizon import log_psi_like
from lab.diffusion.narrow_gaps import is_cut_off
from lab.diffusion.solution import Solution
from solvers.elementary import log_mean_exp
from solvers.jit import Array, Checkpoint


@dataclass(frozen=True)
class ControlAnswer:
    """control: u* at the start, None where it is undefined. notice: what stands in the crowd's way, in words."""

    solution: Solution
    control: tuple[float, ...] | None
    log_acceptance: float
    notice: str

    @classmethod
    def of(cls, solution: Solution) -> ControlAnswer:
        """A solution with its control at the start, in the user's units, and its acceptance."""
        problem, frame = solution.problem, solution.problem.frame
        if solution.value == math.inf:
            inside = not len(solution.weights)
            blocked = (
                "There is no way to a goal."
                if problem.infinite_horizon
                else "There is no way through: every path meets a wall."
            )
            return cls(
                solution, None, -math.inf, "The start is inside a wall." if inside else solution.fault or blocked
            )
        control = solution.control_at(0.0, np.array(problem.origin.at)) * frame.length / frame.horizon
        cut_off = "There is no way through to the target, so the crowd gets as close as it can."
        return cls(
            solution,
            tuple(control.tolist()) if np.isfinite(control).all() else None,
            log_acceptance(solution, solution.log_psi, solution.lam),
            cut_off if is_cut_off(problem) else "",
        )

    @property
    def final(self) -> bool:
        return self.solution.final

    @property
    def has_a_way(self) -> bool:
        return self.solution.value < math.inf


def log_acceptance(solution: Solution, log_psi: Array, lam: float) -> float:
    """log E exp(−(S − S₀)/λ), from log ψ at the points of a solution's start."""
    log_mean = log_mean_exp(log_psi + solution.problem.least_cost / lam, solution.weights)
    return min(log_mean, 0.0) if solution.problem.can_reject else log_mean


def ess_limit(log_acceptance: float, log_acceptance_at_half: float) -> float:
    """The limit of ESS/K, which is ψ_λ² / ψ_{λ/2}."""
    return math.exp(min(2 * log_acceptance - log_acceptance_at_half, 0.0))


def exact_ess(answer: ControlAnswer, checkpoint: Checkpoint) -> float | None:
    """The limit of ESS/K, from one more solve at λ/2; None if there is no way through."""
    if not answer.has_a_way:
        return None
    solution, half = answer.solution, answer.solution.lam / 2
    return ess_limit(answer.log_acceptance, log_acceptance(solution, log_psi_like(solution, half, checkpoint), half))
