"""An agent: its values, its policy, the dice that it believes in, and what it gets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from solvers.finite.bellman import decide
from solvers.finite.forward import Spreading, Stretch
from solvers.finite.horizon import BURST, Table
from solvers.finite.process import Dice, Process
from solvers.finite.steady import Chain
from solvers.jit import Array, Checkpoint


class Returns(NamedTuple):
    """Expected rewards under the believed dice and the true ones. `bonus` is what its soft value adds for entropy."""

    promised: float
    achieved: float
    bonus: float


class Choice(NamedTuple):
    """In one state. By action: `q` and `policy`. By action and outcome: the `believed` and the `true` chances."""

    q: Array
    policy: Array
    believed: Array
    true: Array


@dataclass(frozen=True)
class Agent:
    """It chooses among options, which `acts` (kind, option, action) turns into actions.

    `policy` (step, option, state) is None where it follows from the table, and has one step if it is steady. `chain`
    is that of its beliefs where these have no horizon, and `q` (state, action, step) is a learner's own.
    """

    table: Table
    believed: Dice
    acts: Array
    policy: Array | None = None
    chain: Chain | None = None
    q: Array | None = None

    @classmethod
    def of(cls, table: Table, chain: Chain | None = None) -> "Agent":
        process, hopeful = table.process, table.rule.hopeful
        policy = decide(process, table.rule, table.values[0])[1][None] if chain else None
        dice = process.as_chosen() if hopeful else process.dice
        return cls(table, dice, process.blame() if hopeful else as_aimed(process), policy, chain)

    @property
    def process(self) -> Process:
        return self.table.process

    @property
    def value(self) -> float:
        return float(self.table.values[0, self.process.start])

    @property
    def actual(self) -> Dice:
        return self.process.dice._replace(table=self.acts @ self.process.dice.table)

    @property
    def is_realistic(self) -> bool:
        return np.array_equal(self.believed.table, self.actual.table)

    def stretches(self, steps: int, checkpoint: Checkpoint) -> Iterator[Stretch]:
        done = 0
        for stretch in self._stretches(steps, checkpoint):
            checkpoint(f"forward, {done / steps:.0%}")
            yield stretch
            done += stretch.steps

    def _stretches(self, steps: int, checkpoint: Checkpoint) -> Iterator[Stretch]:
        if self.policy is None:
            yield from (Stretch(len(shares), shares) for shares in self.table.shares(checkpoint))
            return
        burst = max(BURST // self.process.size, 50)
        for first in range(0, steps, burst):
            shares = self.policy[first : first + burst] if len(self.policy) > 1 else self.policy
            yield Stretch(min(burst, steps - first), shares)

    def shares_at(self, step: int) -> Array:
        """(option, state)."""
        if self.policy is None:
            return decide(self.process, self.table.rule, self.table.after(step))[1]
        return self.policy[min(step, len(self.policy) - 1)]

    def actions_at(self, step: int) -> Array:
        """(action, state)."""
        shares, bounds = self.shares_at(step), self.process.bounds
        return np.hstack([acts.T @ shares[:, bounds[kind] : bounds[kind + 1]] for kind, acts in enumerate(self.acts)])

    def choice(self, step: int, state: int) -> Choice:
        process, rule, kind = self.process, self.table.rule, self.process.dice.kinds[state]
        true, believed = process.dice.table[kind], self.believed.table[self.believed.kinds[state]]
        worth = process.rewards[:, state] + rule.discount * self.table.after(step)[process.nexts[:, state]]
        if rule.hopeful:
            # An option is an outcome, and each action stands for those that may come of it.
            given = self.acts[kind].T * process.passive[kind]
            logs = np.log(given / given.sum(axis=1, keepdims=True), out=np.full(given.shape, -np.inf), where=given > 0)
            logs = logs + (worth - worth.max()) / rule.lam
            q = np.logaddexp.reduce(logs, axis=1)
            believed, q = np.exp(logs - q[:, None]), worth.max() + rule.lam * q
        else:
            q = true @ worth if self.q is None else self.q[state, :, min(step, self.q.shape[2] - 1)]
        return Choice(q, self.shares_at(step)[:, state] @ self.acts[kind], believed, true)

    def spreadings(self, discount: float, shown: Array, floor: float = 1e-30) -> list[Spreading]:
        """Under the true dice, and then under its own if those are others."""
        every = [self.actual] if self.is_realistic else [self.actual, self.believed]
        return [Spreading(self.process, dice, discount, shown, floor) for dice in every]

    def returns_of(self, spreadings: list[Spreading]) -> Returns:
        rule, true = self.table.rule, spreadings[0]
        promised = self.chain.reward if self.chain else spreadings[-1].reward
        return Returns(promised, true.reward, rule.bonus * true.lifetime - rule.lam * true.divergence)

    def steady_returns(self) -> Returns:
        assert self.policy is not None
        process, rule, shares = self.process, self.table.rule, self.policy[0]
        own = self.chain or Chain(process, self.believed, shares, rule.discount)
        true = own if self.is_realistic else Chain(process, self.actual, shares, rule.discount)
        bonus = true.from_the_start(rule.bonus - rule.lam * xlogy(shares, shares * len(shares)).sum(axis=0))
        return Returns(own.reward, true.reward, bonus if math.isfinite(bonus) else math.nan)


def as_aimed(process: Process) -> Array:
    """The `acts` of an agent each of whose options is the action of that number."""
    return np.tile(np.eye(process.actions), (len(process.dice.table), 1, 1))
