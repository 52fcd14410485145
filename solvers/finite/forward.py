"""Going forward under a policy: the chance of each state, sampled walks, and the forward message of inference."""

from typing import NamedTuple

import numpy as np

from solvers.elementary import exp, log
from solvers.finite.process import BackupRule, Process, TransitionKernel
from solvers.jit import Array, Checkpoint, inline, kernel
from solvers.paths import noise


class Stretch(NamedTuple):
    """flows: (step, outcome, state) chances for some `steps`, or one set for them all. `extras` (step, state) are
    summed along the way, if there are any."""

    steps: int
    flows: Array
    extras: Array = np.zeros((0, 0))


def flows_of(transitions: TransitionKernel, shares: Array) -> Array:
    """(step, outcome, state), from the shares (step, option, state)."""
    flows = np.zeros((len(shares), transitions.table.shape[2], shares.shape[2]))
    _mix(transitions, shares, flows)
    return flows


class Spreading:
    """The law of the state, which is kept at each of the rising `shown` steps, as marginals (step, state).

    `reward` and `extra` are discounted sums so far. Only the states that hold more than `floor` are visited, so a
    crowd in a long maze costs as little as its own size.
    """

    def __init__(self, process: Process, discount: float, shown: Array, floor: float = 1e-30) -> None:
        self._given, self._shown, self._step = (process, discount, floor), shown, 0
        self._masses, self._lists = np.zeros((2, process.size)), np.empty((2, process.size + 1), np.uint32)
        self._masses[0, process.start] = 1
        self._tally = np.array([0.0, 0.0, 1.0])
        self.marginals = np.zeros((len(shown), process.size), np.float32)
        self.marginals[:1] = self._masses[0]

    @property
    def reward(self) -> float:
        return float(self._tally[0])

    @property
    def extra(self) -> float:
        return float(self._tally[1])

    def advance(self, stretch: Stretch) -> None:
        """Take the chance of each state through a stretch of steps."""
        slots, self._step = _slots(self._shown, self._step, stretch.steps), self._step + stretch.steps
        _spread(*self._given, *stretch[1:], slots, self._masses, self._lists, self._tally, self.marginals)


class Walking:
    """states: (step, walker) at the `shown` steps. `earned` and `lifetimes` are each walker's, so far."""

    def __init__(self, process: Process, discount: float, shown: Array, seed: int, count: int) -> None:
        self._given, self._shown, self._step = (process, discount, seed), shown, 0
        self._now = np.full(count, process.start, np.uint32)
        self.states = np.tile(self._now, (len(shown), 1))
        self.earned, self.lifetimes = np.zeros(count), np.zeros(count, np.int64)

    def advance(self, stretch: Stretch) -> None:
        """Take the walkers through a stretch of steps."""
        slots = _slots(self._shown, self._step, stretch.steps)
        _walk(*self._given, self._step, stretch.flows, slots, self._now, self.earned, self.lifetimes, self.states)
        self._step += stretch.steps


def forward_messages(process: Process, rule: BackupRule, shown: Array, checkpoint: Checkpoint) -> Array:
    """(step, state) of log α: the chance of being there under uniform actions, with all having gone well so far."""
    logs, messages = np.full((3, process.size), -np.inf), np.empty((len(shown), process.size))
    logs[0, process.start] = 0
    messages[0] = logs[0]
    with np.errstate(divide="ignore"):
        priors = np.log(process.passive[process.transitions.kinds].T) + rule.bonus / rule.lam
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


@kernel
def _mix(transitions: TransitionKernel, shares: Array, flows: Array) -> None:
    first = 0
    for last in range(1, len(transitions.kinds) + 1):
        if last < len(transitions.kinds) and transitions.kinds[last] == transitions.kinds[first]:
            continue
        table = transitions.table[transitions.kinds[first]]
        for step in range(len(shares)):
            for option in range(table.shape[0]):
                for outcome in range(table.shape[1]):
                    chance, given, out = (
                        table[option, outcome],
                        shares[step, option, first:],
                        flows[step, outcome, first:],
                    )
                    for i in range(last - first if chance else 0):
                        out[i] += chance * given[i]
        first = last


@kernel
def _spread(
    process: Process,
    discount: float,
    floor: float,
    flows: Array,
    extras: Array,
    slots: Array,
    masses: Array,
    lists: Array,
    tally: Array,
    marginals: Array,
) -> None:
    (outcomes, acting), mass, fresh, occupied, arrivals = process.nexts.shape, masses[0], masses[1], lists[0], lists[1]
    count = _list_occupied(mass[:acting], floor, occupied)
    for step in range(len(slots)):
        now, arrived, reward, extra, crowded = min(step, len(flows) - 1), 0, 0.0, 0.0, 8 * count > acting
        for outcome in range(outcomes):
            chances, nexts, rewards = flows[now, outcome], process.nexts[outcome], process.rewards[outcome]
            for state in occupied[:count]:
                flow, target = mass[state] * chances[state], nexts[state]
                if not crowded and fresh[target] == 0 and flow > 0:
                    arrivals[arrived], arrived = target, arrived + 1
                fresh[target] += flow
                reward += flow * rewards[state]
        for state in occupied[: count if len(extras) else 0]:
            extra += mass[state] * extras[now, state]
        for state in occupied[:count]:
            mass[state] = 0.0
        count = 0
        for state in arrivals[: _list_occupied(fresh, 0.0, arrivals) if crowded else arrived]:
            mass[state], fresh[state], occupied[count] = mass[state] * (state >= acting) + fresh[state], 0.0, state
            count += state < acting and mass[state] > floor
        tally[0], tally[1], tally[2] = tally[0] + tally[2] * reward, tally[1] + tally[2] * extra, tally[2] * discount
        if slots[step] >= 0:
            kept = marginals[slots[step]]
            for cell in range(len(kept)):
                kept[cell] = mass[cell]


@inline
def _list_occupied(mass: Array, floor: float, states: Array) -> int:
    count = 0
    for state in range(len(mass)):
        states[count] = state
        count += mass[state] > floor
    return count


@kernel
def _walk(
    process: Process,
    discount: float,
    seed: int,
    first: int,
    flows: Array,
    slots: Array,
    now: Array,
    earned: Array,
    lifetimes: Array,
    states: Array,
) -> None:
    outcomes, acting = process.nexts.shape
    for step in range(len(slots)):
        chances, weight = flows[min(step, len(flows) - 1)], discount ** float(first + step)
        for walker in range(len(now)):
            state = now[walker]
            if state >= acting:
                continue
            left, taken = noise.uniform(seed, walker, first + step, noise.CHOICE), 0
            for outcome in range(outcomes):
                chance = chances[outcome, state]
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
