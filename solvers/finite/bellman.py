"""The soft Bellman backup of a Rule. States go through it in blocks, so that every loop is vectorised."""

import numpy as np

from solvers.elementary import exp, log
from solvers.finite.process import Process, Rule
from solvers.jit import Array, fill, helper, kernel

BLOCK = 256
TIE = 1e-9
"""At λ = 0, actions within this share of the best are chosen alike."""
NEGLIGIBLE = -600.0


def back_up(process: Process, rule: Rule, values: Array, shares: Array | None = None) -> None:
    """Fill values (step, state) backward from their last row. Terminal states keep what they hold.

    shares: (step, option, state) takes the chance of each option, if it is given.
    """
    outcomes = len(process.nexts)
    work = np.empty((outcomes + max(outcomes, process.actions) + 2, BLOCK))
    _back_up(process, rule, values, np.empty((0, 0, 0)) if shares is None else shares, work)


def decide(process: Process, rule: Rule, later: Array) -> tuple[Array, Array]:
    """V (state,) and shares (option, state), one step before the values `later`."""
    values, shares = np.array([np.zeros(process.size), later]), np.empty((1, options_of(process, rule), process.acting))
    back_up(process, rule, values, shares)
    return values[0], shares[0]


def options_of(process: Process, rule: Rule) -> int:
    return len(process.nexts) if rule.hopeful else process.actions


@kernel
def _back_up(process: Process, rule: Rule, values: Array, shares: Array, work: Array) -> None:
    for step in range(len(values) - 2, -1, -1):
        for kind in range(len(process.bounds) - 1):
            for first in range(process.bounds[kind], process.bounds[kind + 1], BLOCK):
                count = min(BLOCK, process.bounds[kind + 1] - first)
                _price_outcomes(process, rule.discount, first, count, values[step + 1], work)
                _soften(process.dice.table[kind], rule, count, work, values[step, first:])
                for option in range(shares.shape[1]):
                    weights, totals, out = work[len(process.nexts) + option], work[-1], shares[step, option, first:]
                    for i in range(count):
                        out[i] = weights[i] / totals[i]


@helper
def _price_outcomes(process: Process, discount: float, first: int, count: int, later: Array, work: Array) -> None:
    for outcome in range(len(process.nexts)):
        nexts, rewards, worth = process.nexts[outcome, first:], process.rewards[outcome, first:], work[outcome]
        for i in range(count):
            worth[i] = rewards[i] + discount * later[nexts[i]]


@helper
def _soften(chances: Array, rule: Rule, count: int, work: Array, values: Array) -> None:
    """From the outcomes' worth in the first rows of `work`, to the options' weights in the next and their sum last."""
    (actions, outcomes), tops, totals = chances.shape, work[-2], work[-1]
    options = outcomes if rule.hopeful else actions
    fill(tops, count, -np.inf)
    fill(totals, count, 0.0)
    for option in range(options):
        row = work[outcomes + option]
        fill(row, count, -np.inf if rule.hopeful and not _prior(chances, option) else 0.0)
        for outcome in range(outcomes):
            chance, worth = 1.0 * (outcome == option) if rule.hopeful else chances[option, outcome], work[outcome]
            for i in range(count if chance else 0):
                row[i] += chance * worth[i]
        for i in range(count):
            tops[i] = max(tops[i], row[i])
    for option in range(options):
        row, prior = work[outcomes + option], _prior(chances, option) if rule.hopeful else 1 / actions
        if rule.lam:
            coldness = 1 / rule.lam
            for i in range(count):
                power = (row[i] - tops[i]) * coldness
                row[i] = exp(power) * (prior if power > NEGLIGIBLE else 0.0)
        else:
            for i in range(count):
                row[i] = 1.0 if row[i] >= tops[i] - TIE * abs(tops[i]) else 0.0
        for i in range(count):
            totals[i] += row[i]
    for i in range(count):
        values[i] = tops[i] + rule.lam * log(totals[i]) + rule.bonus


@helper
def _prior(chances: Array, outcome: int) -> float:
    total = 0.0
    for action in range(len(chances)):
        total += chances[action, outcome]
    return total / len(chances)
