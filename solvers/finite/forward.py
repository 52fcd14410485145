"""Going forward under a policy: the chance of each state, sampled walks, and the forward message of inference."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from solvers.elementary import exp, log
from solvers.finite.process import Dice, Process, Rule
from solvers.jit import Array, Checkpoint, inline, kernel
from solvers.paths import noise


class Stretch(NamedTuple):
    """shares: (step, option, state) for some `steps`, or one set for them all."""

    steps: int
    shares: Array


class Spreading:
    """The law of the state, which is kept at each of the rising `shown` steps, as marginals (step, state).

    `reward`, `lifetime` and the policy's `divergence` from uniform are discounted sums so far. Only the states that
    hold more than `floor` are visited, so a crowd in a long maze costs as little as its own size.
    """

    def __init__(self, process: Process, dice: Dice, discount: float, shown: Array, floor: float = 1e-30) -> None:
        self._given, self._shown, self._step = (process, dice, discount, floor), shown, 0
        self._masses, self._lists = np.zeros((2, process.size)), np.empty((2, process.acting), np.uint32)
        self._masses[0, process.start] = 1
        self._tally = np.array([0.0, 0.0, 0.0, 1.0])
        self.marginals = np.zeros((len(shown), process.size), np.float32)
        self.marginals[:1] = self._masses[0]

    def advance(self, stretch: Stretch) -> None:
        slots, self._step = _slots(self._shown, self._step, stretch.steps), self._step + stretch.steps
        _spread(*self._given, stretch.shares, slots, self._masses, self._lists, self._tally, self.marginals)

    def through(self, stretches: Iterable[Stretch]) -> "Spreading":
        for stretch in stretches:
            self.advance(stretch)
        return self

    reward = property(lambda self: float(self._tally[0]))
    divergence = property(lambda self: float(self._tally[1]))
    lifetime = property(lambda self: float(self._tally[2]))


class Walking:
    """states: (step, walker) at the `shown` steps. `earned` and `lifetimes` are each walker's, so far."""

    def __init__(self, process: Process, dice: Dice, discount: float, shown: Array, seed: int, count: int) -> None:
        self._given, self._shown, self._step = (process, dice, discount, seed), shown, 0
        self._now = np.full(count, process.start, np.uint32)
        self.states = np.tile(self._now, (len(shown), 1))
        self.earned, self.lifetimes = np.zeros(count), np.zeros(count, np.int64)

    def advance(self, stretch: Stretch) -> None:
        slots = _slots(self._shown, self._step, stretch.steps)
        _walk(*self._given, self._step, stretch.shares, slots, self._now, self.earned, self.lifetimes, self.states)
        self._step += stretch.steps


def forward_messages(process: Process, rule: Rule, shown: Array, checkpoint: Checkpoint) -> Array:
    """(step, state) of log α: the chance of being there under uniform actions, with all having gone well so far."""
    logs, messages = np.full((3, process.size), -np.inf), np.empty((len(shown), process.size))
    logs[0, process.start] = 0
    messages[0] = logs[0]
    with np.errstate(divide="ignore"):
        priors = np.log(process.passive[process.dice.kinds].T) + rule.bonus / rule.lam
    burst = max(500_000 // process.size, 1)
    for first in range(0, shown[-1], burst):
        checkpoint()
        slots = _slots(shown, first, min(burst, shown[-1] - first))
        _pass_forward(process, priors, rule.discount, rule.discount**first / rule.lam, slots, logs, messages)
    return messages


def _slots(shown: Array, first: int, steps: int) -> Array:
    """For each step from the first, the place among the `shown` of the one that it leads to, or −1."""
    slots, places = np.full(steps, -1), np.flatnonzero((shown > first) & (shown <= first + steps))
    slots[shown[places] - first - 1] = places
    return slots


@inline
def _chance(dice: Dice, shares: Array, state: int, outcome: int) -> float:
    chance = 0.0
    for option in range(len(shares)):
        chance += shares[option, state] * dice.table[dice.kinds[state], option, outcome]
    return chance


@kernel
def _spread(
    process: Process,
    dice: Dice,
    discount: float,
    floor: float,
    shares: Array,
    slots: Array,
    masses: Array,
    lists: Array,
    tally: Array,
    marginals: Array,
) -> None:
    (outcomes, acting), mass, fresh, occupied, arrivals = process.nexts.shape, masses[0], masses[1], lists[0], lists[1]
    count = 0
    for state in range(acting):
        occupied[count] = state
        count += mass[state] > 0
    for step in range(len(slots)):
        chosen, arrived, reward, divergence, alive = shares[min(step, len(shares) - 1)], 0, 0.0, 0.0, 0.0
        for state in occupied[:count]:
            here, mass[state] = mass[state], 0.0
            if here < floor:
                continue
            alive += here
            for option in range(len(chosen)):
                divergence += here * chosen[option, state] * log(chosen[option, state] * len(chosen) + 1e-300)
            for outcome in range(outcomes):
                flow, target = here * _chance(dice, chosen, state, outcome), process.nexts[outcome, state]
                reward += flow * process.rewards[outcome, state]
                if target >= acting:
                    mass[target] += flow
                elif flow > 0:
                    if fresh[target] == 0:
                        arrivals[arrived], arrived = target, arrived + 1
                    fresh[target] += flow
        occupied, arrivals, count = arrivals, occupied, arrived
        for state in occupied[:count]:
            mass[state], fresh[state] = fresh[state], 0.0
        tally[0], tally[1] = tally[0] + tally[3] * reward, tally[1] + tally[3] * divergence
        tally[2], tally[3] = tally[2] + tally[3] * alive, tally[3] * discount
        for state in range(len(mass) if slots[step] >= 0 else 0):
            marginals[slots[step], state] = mass[state]


@kernel
def _walk(
    process: Process,
    dice: Dice,
    discount: float,
    seed: int,
    first: int,
    shares: Array,
    slots: Array,
    now: Array,
    earned: Array,
    lifetimes: Array,
    states: Array,
) -> None:
    outcomes, acting = process.nexts.shape
    for step in range(len(slots)):
        chosen, weight = shares[min(step, len(shares) - 1)], discount ** float(first + step)
        for walker in range(len(now)):
            state = now[walker]
            if state >= acting:
                continue
            left, taken = noise.uniform(seed, walker, first + step, noise.CHOICE), 0
            for outcome in range(outcomes):
                chance = _chance(dice, chosen, state, outcome)
                if left > 0 and chance > 0:
                    taken = outcome
                left -= chance
            now[walker] = process.nexts[taken, state]
            earned[walker] += weight * process.rewards[taken, state]
            lifetimes[walker] += 1
        for walker in range(len(now) if slots[step] >= 0 else 0):
            states[slots[step], walker] = now[walker]


@kernel
def _pass_forward(
    process: Process, priors: Array, discount: float, coldness: float, slots: Array, logs: Array, messages: Array
) -> None:
    (outcomes, acting), now, tops, sums = process.nexts.shape, logs[0], logs[1], logs[2]
    for step in range(len(slots)):
        for state in range(len(now)):
            tops[state], sums[state] = (now[state], 1.0) if state >= acting else (-np.inf, 0.0)
        for outcome in range(outcomes):
            for state in range(acting):
                term = now[state] + priors[outcome, state] + coldness * process.rewards[outcome, state]
                if term > -np.inf:
                    target = process.nexts[outcome, state]
                    lesser = exp(-abs(term - tops[target]))
                    sums[target] = sums[target] * lesser + 1 if term > tops[target] else sums[target] + lesser
                    tops[target] = max(tops[target], term)
        for state in range(len(now)):
            now[state] = tops[state] + log(max(sums[state], 1.0))
        coldness *= discount
        for state in range(len(now) if slots[step] >= 0 else 0):
            messages[slots[step], state] = now[state]
