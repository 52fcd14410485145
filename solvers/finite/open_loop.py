"""The best plan without feedback, q(a₁)·q(a₂)⋯, by coordinate ascent on the same bound as soft value iteration.

Each sweep goes backward and gives one step its best q, with the others held. The bound never falls, but it may stop at
a local maximum, so the ascent is begun twice.
"""

from typing import NamedTuple

import numpy as np

from solvers.elementary import exp, log
from solvers.finite.forward import Spreading, Stretch, flows_of
from solvers.finite.process import BackupRule, Process
from solvers.jit import Array, Checkpoint, fill, kernel

MOST_SWEEPS, MOST_WORK, TOLERANCE = 200, 8_000_000, 1e-9


class Plan(NamedTuple):
    """shares: (step, action). values: (step, state) of the bound from there on, under this plan."""

    shares: Array
    values: Array

    def everywhere(self, process: Process) -> Array:
        """(step, action, state)."""
        return np.repeat(self.shares[:, :, None], process.acting, axis=2)


def best_plan(process: Process, rule: BackupRule, beginnings: list[Array], checkpoint: Checkpoint) -> Plan:
    """Each of the `beginnings` is a guess at the marginals (step, state)."""
    plans = [_ascend(process, rule, marginals, checkpoint) for marginals in beginnings]
    return max(plans, key=lambda plan: plan.values[0, process.start])


def _ascend(process: Process, rule: BackupRule, marginals: Array, checkpoint: Checkpoint) -> Plan:
    steps, bound = len(marginals) - 1, -np.inf
    plan = Plan(np.empty((steps, process.actions)), np.zeros(marginals.shape))
    for _ in range(min(max(MOST_WORK // marginals.size, 3), MOST_SWEEPS)):
        checkpoint("planning without feedback")
        _improve(process, rule, marginals, np.empty((process.actions, process.acting)), *plan)
        before, bound = bound, plan.values[0, process.start]
        if bound - before <= TOLERANCE * abs(bound):
            break
        law = Spreading(process, 1.0, np.arange(steps + 1), 1e-12)
        law.advance(Stretch(steps, flows_of(process.transitions, plan.everywhere(process))))
        marginals = law.marginals
    return plan


@kernel
def _improve(process: Process, rule: BackupRule, marginals: Array, q: Array, shares: Array, values: Array) -> None:
    (outcomes, acting), actions = process.nexts.shape, len(q)
    for step in range(len(shares) - 1, -1, -1):
        plan, later, alive = shares[step], values[step + 1], 1e-300
        fill(plan, actions, 0.0)
        for state in range(acting):
            table, here = process.transitions.table[process.transitions.kinds[state]], float(marginals[step, state])
            alive += here
            for action in range(actions):
                worth = 0.0
                for k in range(outcomes):
                    worth += table[action, k] * (
                        process.rewards[k, state] + rule.discount * later[process.nexts[k, state]]
                    )
                q[action, state], plan[action] = worth, plan[action] + here * worth
        top, total, price = -np.inf, 0.0, -rule.bonus
        for action in range(actions):
            top = max(top, plan[action])
        for action in range(actions):
            plan[action] = exp((plan[action] - top) / alive / rule.lam)
            total += plan[action]
        for action in range(actions):
            plan[action] /= total
            price += rule.lam * plan[action] * log(plan[action] * actions + 1e-300)
        fill(values[step], acting, -price)
        for action in range(actions):
            for state in range(acting):
                values[step, state] += plan[action] * q[action, state]
