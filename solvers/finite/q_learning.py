"""Soft Q-learning: Q(s, a) moves toward r + discount·V(s′) at each sampled step, and never sees the transitions.

The learner acts at random, and starts afresh from a random state every few steps. With a horizon it holds a Q for each
time, and since the dice do not change with time, one step teaches them all.
"""

import numpy as np

from solvers.elementary import exp, greater, log
from solvers.finite.process import BackupRule, Process
from solvers.jit import Array, fill, inline, kernel
from solvers.paths import noise

EPISODE = 8
MEMORY = 5.0
"""The step size is MEMORY/(MEMORY + n). n counts the times that a move had any but its most common outcome, so a sure
move is learned at once, and only a chancy one is averaged."""


class Learner:
    """q: (state, action, step). values: (state, step + 1). seen: (state, action, outcome) counts.

    With no horizon there is one step, whose successor is itself.
    """

    def __init__(self, process: Process, rule: BackupRule, horizon: int | None, seed: int) -> None:
        layers, self._given, self.samples = horizon or 1, (process, rule, seed, int(horizon is not None)), 0
        self.q, self.values = np.zeros((process.acting, process.actions, layers)), np.zeros((process.size, layers + 1))
        self.seen = np.zeros((process.acting, process.actions, len(process.nexts)))

    def learn(self, samples: int) -> None:
        """Carry on until this many steps have been sampled in all."""
        _learn(*self._given, self.samples, samples, self.q, self.values, self.seen, np.empty((2, self.q.shape[2])))
        self.samples = samples


@kernel
def _learn(
    process: Process,
    rule: BackupRule,
    seed: int,
    lag: int,
    first: int,
    last: int,
    q: Array,
    values: Array,
    seen: Array,
    work: Array,
) -> None:
    (acting, actions, layers), state = q.shape, len(q)
    for sample in range(first, last):
        if state >= acting or sample % EPISODE == 0:
            state = int(noise.uniform(seed, sample, 0, noise.START) * acting)
        draw = noise.uniform(seed, sample, 0, noise.CHANCE) * actions
        action, left, taken, visits, commonest = int(draw), draw % 1, 0, 0.0, 0.0
        for outcome in range(len(process.nexts)):
            chance = process.transitions.table[process.transitions.kinds[state], action, outcome]
            if left >= 0 and chance > 0:
                taken = outcome
            left, visits = left - chance, visits + seen[state, action, outcome]
            commonest = max(commonest, seen[state, action, outcome])
        seen[state, action, taken] += 1
        reward, target = process.rewards[taken, state], process.nexts[taken, state] + 0
        row, later, rate = q[state, action], values[target, lag:], MEMORY / (MEMORY + visits - commonest)
        for t in range(layers):
            row[t] += rate * (reward + rule.discount * later[t] - row[t])
        _soft_values(rule, q[state], work[0], work[1], values[state])
        state = target


@inline
def _soft_values(rule: BackupRule, q: Array, tops: Array, totals: Array, values: Array) -> None:
    actions, layers = q.shape
    fill(tops, layers, -np.inf)
    fill(totals, layers, 0.0)
    for action in range(actions):
        for t in range(layers):
            tops[t] = greater(tops[t], q[action, t]) + 0.0
    for action in range(actions):
        for t in range(layers):
            totals[t] += exp((q[action, t] - tops[t]) * (1 / rule.lam))
    for t in range(layers):
        values[t] = tops[t] + rule.lam * log(totals[t] / actions) + rule.bonus
