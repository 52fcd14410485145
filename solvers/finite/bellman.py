"""The soft Bellman backup of a Rule. States go through it in blocks, so that every loop is vectorised."""

import numpy as np

from solvers.elementary import exp, greater, log
from solvers.finite.process import BackupRule, Process
from solvers.jit import Array, fill, helper, inline, kernel
from solvers.threads import side_by_side

BLOCK, SHARED_FROM = 512, 20_000
TIE = 1e-9
"""At λ = 0, actions within this share of the best are chosen alike."""


def back_up(process: Process, rule: BackupRule, values: Array, shares: Array | None = None) -> None:
    """Fill values (step, state) backward from their last row. Terminal states keep what they hold.

    shares: (step, option, state) takes the chance of each option, if it is given.
    """
    whole = np.column_stack([process.bounds[:-1], process.bounds[1:]])[None]
    _back_up(process, rule, values, np.empty((0, 0, 0)) if shares is None else shares, whole, _room(process, rule))


def halves(process: Process, steps: int) -> list[Array] | None:
    """For `back_up_halves`: (step, kind, 2) the states that each of two threads must work out at each step, so as to
    end with its own half and never wait for the other. None if they would overlap by too much."""
    states = np.arange(process.acting)
    if len(process.bounds) > 8 or process.acting < SHARED_FROM:
        return None
    kinds, firsts, lasts = process.transitions.kinds, process.bounds[:-1], process.bounds[1:]
    nexts = np.where(process.nexts < process.acting, process.nexts, states)
    plans = []
    for upper in (False, True):
        cuts = [(firsts + lasts) // 2]
        needed = (states >= cuts[0][kinds]) == upper
        fringe = states[needed]
        for _ in range(steps - 1):
            fringe = np.unique((reached := nexts[:, fringe].ravel())[~needed[reached]])
            cut = cuts[-1].copy()
            (np.minimum if upper else np.maximum).at(cut, kinds[fringe], fringe + (not upper))
            fringe = np.concatenate([np.arange(*sorted(ends)) for ends in zip(cut, cuts[-1], strict=True)])
            needed[fringe] = True
            cuts.append(cut)
        ends = np.broadcast_arrays(*((cuts, lasts) if upper else (firsts, cuts)))
        plans.append(np.stack(ends, axis=2))
    return plans if sum(np.diff(plan).sum() for plan in plans) < 1.4 * steps * process.acting else None


def back_up_halves(process: Process, rule: BackupRule, values: Array, plans: list[Array]) -> None:
    """As `back_up`, on two cores. Where the threads overlap, they write the same numbers."""
    side_by_side(
        lambda plan: _back_up(process, rule, values, np.empty((0, 0, 0)), plan, _room(process, rule)), plans, True
    )


def _room(process: Process, rule: BackupRule) -> Array:
    outcomes = len(process.nexts)
    return np.empty((outcomes + max(outcomes, process.actions) + 2, BLOCK), np.float32 if rule.rough else np.float64)


def decide(process: Process, rule: BackupRule, later: Array) -> tuple[Array, Array]:
    """V (state,) and shares (option, state), one step before the values `later`."""
    values, shares = np.array([np.zeros(process.size), later]), np.empty((1, options_of(process, rule), process.acting))
    back_up(process, rule, values, shares)
    return values[0], shares[0]


def options_of(process: Process, rule: BackupRule) -> int:
    """How many terms a backup weighs at each state: outcomes if it is optimistic, and otherwise actions."""
    return len(process.nexts) if rule.optimistic else process.actions


@kernel
def _back_up(process: Process, rule: BackupRule, values: Array, shares: Array, spans: Array, work: Array) -> None:
    for step in range(len(values) - 2, -1, -1):
        for kind in range(len(process.bounds) - 1):
            begin, end = spans[min(step, len(spans) - 1), kind]
            for first in range(begin, end, BLOCK):
                count = min(BLOCK, end - first)
                _price_outcomes(process, rule.discount, first, count, values[step + 1], work)
                _soften(
                    process.transitions.table[kind], rule, count, work, values[step + 1, first:], values[step, first:]
                )
                for option in range(shares.shape[1]):
                    weights, totals, out = work[len(process.nexts) + option], work[-1], shares[step, option, first:]
                    for i in range(count):
                        out[i] = weights[i] / totals[i]


@helper
def _price_outcomes(process: Process, discount: float, first: int, count: int, later: Array, work: Array) -> None:
    """Each is measured from the state's own later value, which keeps the digits that a small λ needs."""
    own = later[first:]
    for outcome in range(len(process.nexts)):
        nexts, rewards, worth = process.nexts[outcome, first:], process.rewards[outcome, first:], work[outcome]
        for i in range(count):
            worth[i] = rewards[i] + (discount * later[nexts[i]] - own[i])


@helper
def _soften(chances: Array, rule: BackupRule, count: int, work: Array, later: Array, values: Array) -> None:
    """From the outcomes' worth in the first rows of `work`, to the options' weights in the next and their sum last."""
    (actions, outcomes), tops, totals, real = chances.shape, work[-2], work[-1], work.dtype.type
    options, negligible = outcomes if rule.optimistic else actions, real(-600 if work.itemsize == 8 else -60)
    fill(tops, count, -np.inf)
    fill(totals, count, 0.0)
    for option in range(options):
        row = work[outcomes + option]
        if not rule.optimistic:
            _expect(chances[option], count, work, row)
        else:
            worth, handicap = work[option], real(0 if _prior(chances, option) else np.inf)
            for i in range(count):
                row[i] = worth[i] - handicap
        for i in range(count):
            tops[i] = greater(tops[i], row[i]) + real(0)  # the sum keeps LLVM from a masked store, which is slow
    for option in range(options):
        row, prior = work[outcomes + option], real(_prior(chances, option) if rule.optimistic else 1 / actions)
        if rule.lam:
            coldness = real(1 / rule.lam)
            for i in range(count):
                power = (row[i] - tops[i]) * coldness
                row[i] = exp(power) * (prior if power > negligible else real(0))
                totals[i] += row[i]
        else:
            for i in range(count):
                row[i] = 1.0 if row[i] >= tops[i] - TIE * abs(later[i] + tops[i]) else 0.0
                totals[i] += row[i]
    for i in range(count):
        tops[i] += real(rule.lam) * log(totals[i])
    for i in range(count):
        values[i] = later[i] + tops[i] + rule.bonus


@inline
def _expect(chances: Array, count: int, work: Array, row: Array) -> None:
    """Four outcomes in one pass, where there are that many."""
    real, together = work.dtype.type, 4 * (len(chances) >= 4)
    if together:
        a, b, c, d = real(chances[0]), real(chances[1]), real(chances[2]), real(chances[3])
        for i in range(count):
            row[i] = a * work[0, i] + b * work[1, i] + c * work[2, i] + d * work[3, i]
    else:
        fill(row, count, 0.0)
    for outcome in range(together, len(chances)):
        for i in range(count):
            row[i] += real(chances[outcome]) * work[outcome, i]


@inline
def _prior(chances: Array, outcome: int) -> float:
    total = 0.0
    for action in range(len(chances)):
        total += chances[action, outcome]
    return total / len(chances)
