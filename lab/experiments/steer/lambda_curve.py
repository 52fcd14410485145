"""The exact ESS and acceptance at every λ, an octave apart, from a coarse grid."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from lab.diffusion.answer import ess_limit, log_acceptance
from lab.diffusion.finite_horizon import log_psi_like
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from solvers.jit import Array, Checkpoint

FAINTEST_ESS = 1e-7
MOST_OCTAVES = 40
WORKABLE = 2e-3
"""An acceptance at which rejection finds enough survivors for a histogram in a second or so."""


@dataclass(frozen=True)
class LambdaCurve:
    lambdas: Array
    ess_fractions: Array
    log_acceptances: Array

    @property
    def workable_lambda(self) -> float | None:
        """The coldest λ at which rejection works. There is none if walls alone end nearly every path."""
        works = np.flatnonzero(self.log_acceptances >= math.log(WORKABLE))
        return float(f"{self.lambdas[works[0]]:.2g}") if len(works) else None


@functools.lru_cache(maxsize=8)  # the neighbours in a deck are solved meanwhile
def _known(problem: Problem) -> dict[int, float]:
    """The log acceptances found so far, by octave. Sliding λ finds them all here."""
    return {}


def knows_lambdas(problem: Problem) -> bool:
    """Whether this problem's curve is remembered, and so costs no solve."""
    return bool(_known(problem))


def against_lambda(solution: Solution, checkpoint: Checkpoint) -> LambdaCurve:
    """From where λ no longer matters, down to where no sample could have an ESS above 1."""
    known = _known(solution.problem)

    def at(octave: int) -> float:
        if octave not in known:
            known[octave] = log_acceptance(solution, log_psi_like(solution, 2.0**octave, checkpoint), 2.0**octave)
        return known[octave]

    here = round(math.log2(solution.lam))
    hottest = coldest = here
    while hottest < here + MOST_OCTAVES and (hottest < here + 2 or at(hottest) - at(hottest - 1) > 0.03):
        hottest += 1
    while coldest > here - MOST_OCTAVES // 2 and ess_limit(at(coldest), at(coldest - 1)) > FAINTEST_ESS:
        coldest -= 1
    octaves = range(coldest, hottest + 1)
    return LambdaCurve(
        2.0 ** np.array(octaves),
        np.array([ess_limit(at(octave), at(octave - 1)) for octave in octaves]),
        np.array([at(octave) for octave in octaves]),
    )
