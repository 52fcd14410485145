"""Values with no horizon, by Newton's method: each step evaluates the present policy with one sparse solve.

Without a discount the solves leak a little. A policy that never ends then has a vast value, and no singular matrix.
"""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import dijkstra
lazy from scipy.sparse.linalg import splu

from solvers.finite.bellman import TIE, back_up, decide
from solvers.finite.forward import flows_of
from solvers.finite.process import BackupRule, Process, TransitionKernel
from solvers.jit import Array, Checkpoint

LEAK, FOR_EVER, VAST = 1e-13, 1e11, 1e5
"""A sum is infinite if the walk lasts FOR_EVER and it has passed VAST times the largest reward."""
TOLERANCE, MOST_ROUNDS, SWEEPS = 1e-9, 80, 24
SKETCH_WORK = 600_000


class SteadyValues(NamedTuple):
    """`values` (state,) is None if they are infinite, with the `sign` of that, or if they never settled, with 0."""

    values: Array | None
    sign: int = 0
    chain: PolicyChain | None = None


class PolicyChain:
    """The walk of a steady policy, factored once for any number of sums along it."""

    def __init__(self, process: Process, transitions: TransitionKernel, shares: Array, discount: float) -> None:
        self._process, acting = process, process.acting
        self.flows = flows_of(transitions, shares[None])[0]
        goes_on = (process.nexts < acting) & (self.flows > 0)
        links = self.flows[goes_on] * min(discount, 1 - LEAK), (goes_on.nonzero()[1], process.nexts[goes_on])
        matrix = sparse.identity(acting, format="csc") - sparse.csc_array(links, shape=(acting, acting))
        # The diagonal dominates, so no pivoting need spoil an ordering that suits the lattice.
        self._factors = splu(matrix, "MMD_AT_PLUS_A", 0.0, relax=1, panel_size=1, options={"SymmetricMode": True})
        self.lifetimes = self.sums(np.ones(acting))

    def sums(self, earnings: Array) -> Array:
        """What each acting state goes on to gather, of what each earns in a step."""
        return self._factors.solve(earnings)

    def from_the_start(self, earnings: Array) -> float:
        """The expected sum of `earnings` (state,) from the start; ±∞ if it has no end."""
        process = self._process
        total = float(self.sums(earnings)[process.start])
        infinite_horizon = self.lifetimes[process.start] > FOR_EVER and abs(total) > VAST * np.abs(earnings).max()
        return math.copysign(math.inf, total) if infinite_horizon else total

    @property
    def reward(self) -> float:
        return self.from_the_start((self.flows * self._process.rewards).sum(axis=0))


def sketch(process: Process, rule: BackupRule) -> Array:
    """Values in a few milliseconds, by some sweeps from a guess. They are finite even where the true ones are not."""
    sweeps = np.zeros((min(max(SKETCH_WORK // process.size, 2), 300), process.size))
    sweeps[-1] = _first_guess(process, rule)
    back_up(process, rule, sweeps)
    return sweeps[0].copy()


def solve_values(process: Process, rule: BackupRule, checkpoint: Checkpoint) -> SteadyValues:
    """The fixed point of the backup, with no values if there is none."""
    acting, scale = process.acting, float(np.abs(process.rewards).max(initial=0)) + rule.bonus
    transitions, sweeps = (
        process.as_chosen() if rule.optimistic else process.transitions,
        np.zeros((SWEEPS + 1, process.size)),
    )
    values = _first_guess(process, rule)
    for number in range(1, MOST_ROUNDS + 1):
        checkpoint(f"policy iteration, round {number}")
        sweeps[-1] = values
        back_up(process, rule, sweeps)
        values, shares = decide(process, rule, sweeps[0])
        chain = PolicyChain(process, transitions, shares, rule.discount)
        residual = (values - sweeps[0])[:acting]
        step, size = chain.sums(residual), float(np.abs(values).max())
        values[:acting] = sweeps[0, :acting] + step
        if chain.lifetimes.max() > FOR_EVER and np.abs(values).max() > VAST * scale:
            # Any policy's value is a lower bound, so a vast one settles the matter; a vast loss may yet be mended.
            if values.max() > VAST * scale or number > 12:
                return SteadyValues(None, 1 if values.max() > VAST * scale else -1)
        elif np.abs(step).max() <= TOLERANCE * size:
            return SteadyValues(values, chain=chain)
        elif np.abs(residual).max() <= (2e-15 if rule.lam else 2 * TIE) * (size + rule.lam):  # only rounding is left
            return SteadyValues(sweeps[0].copy(), chain=chain)
    return SteadyValues(None)


def _first_guess(process: Process, rule: BackupRule) -> Array:
    """The cheapest way to an end, if any outcome could be chosen. It points the first policy toward one."""
    passive = process.passive[process.transitions.kinds].T
    possible = passive > 0
    if process.size == process.acting:
        return np.zeros(process.size)
    tolls = np.maximum(-process.rewards - rule.bonus, 0) * (process.nexts < process.acting)
    # A soft agent pays for a straight way in entropy too, though no more than a wandering one would cost it.
    tolls = tolls + np.minimum(rule.lam * math.log(process.actions), np.sqrt(rule.lam * tolls))
    links = tolls[possible] + 1e-300, (process.nexts[possible], possible.nonzero()[1])
    graph = sparse.csr_array(links, shape=(process.size, process.size))
    ways = dijkstra(graph, indices=np.arange(process.acting, process.size), min_only=True)
    ways = np.where(np.isfinite(ways) & (ways > 1e-200), ways, 0)
    if rule.discount < 1 and (most := tolls.max() / (1 - rule.discount)):
        ways = -most * np.expm1(-ways / most)
    return -ways
