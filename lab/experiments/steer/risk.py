"""A taste for risk: V = (1/θ)·log E exp(θ·paid), against θ and against its series in cumulants."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from lab.diffusion.finite_horizon import value_like
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from solvers.jit import Array, Checkpoint

SEEKING, AVERSE = -3.0, 1.25
"""The range of θλ that the slider and the curve cover."""


@dataclass(frozen=True)
class RiskCurve:
    """`cumulants` are the first three of the passive cost; None if walls end any passive path."""

    lam: float
    thetas: Array
    values: Array
    cumulants: tuple[float, float, float] | None

    def expansion(self, terms: int, thetas: Array) -> Array:
        """V = κ₁ − κ₂·c/2 + κ₃·c²/6 − …, where c = 1/λ − θ."""
        kept = enumerate((self.cumulants or ())[:terms])
        return sum((each * (thetas - 1 / self.lam) ** n / math.factorial(n + 1) for n, each in kept), 0 * thetas)


def knows_thetas(problem: Problem, lam: float) -> bool:
    """Whether this problem's curve is remembered, and so costs no solve."""
    return bool(_known(problem, lam))


def against_theta(neutral: Solution, passive_paid: Array, checkpoint: Checkpoint) -> RiskCurve:
    """V at a range of θ, on the grid of the risk-neutral solution, with the passive cost's cumulants."""
    problem, lam = neutral.problem, neutral.lam
    leanings = np.linspace(SEEKING, AVERSE, 18)
    thetas = leanings[(leanings < 1) | (not problem.walls.present)] / lam
    known = _known(problem, lam)
    for theta in thetas.tolist():
        if theta not in known:
            known[theta] = value_like(neutral, replace(problem, theta=theta), checkpoint)
    cumulants = None
    if np.isfinite(passive_paid).all():
        apart = passive_paid - passive_paid.mean()
        cumulants = float(passive_paid.mean()), float(np.mean(apart**2)), float(np.mean(apart**3))
    return RiskCurve(lam, thetas, np.array([known[theta] for theta in thetas.tolist()]), cumulants)


@functools.lru_cache(maxsize=8)  # the neighbours in a deck are solved meanwhile
def _known(problem: Problem, lam: float) -> dict[float, float]:
    """Sliding θ finds the whole curve here."""
    return {}
