"""An agent: its values, its policy, the dice that it believes in, and what it gets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.finite.bellman import decide
from solvers.finite.forward import Spreading, Stretch, Walking, flows_of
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
        policy = decide(process, table.rule, table.values[0])[1][None] if len(table.steps) == 1 else None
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

    def lead(
        self, steps: int, checkpoint: Checkpoint, *parties: Sequence[Spreading | Walking], bonus: bool = False
    ) -> None:
        """Take the first of the `parties` forward under the true dice, and any second under the believed ones.

        With `bonus`, a spreading's extra is what the soft value adds for entropy.
        """
        done, held, stretches = 0, None, list[Stretch]()
        for count, shares in self._shares(steps, checkpoint):
            checkpoint(f"forward, {done / steps:.0%}")
            if shares is not held:
                extras = [self._bonuses(shares)] if bonus else []
                stretches = [
                    Stretch(0, flows_of(dice, shares), *extras) for dice in (self.actual, self.believed)[: len(parties)]
                ]
            for party, stretch in zip(parties, stretches, strict=True):
                for member in party:
                    member.advance(stretch._replace(steps=count))
            done, held = done + count, shares

    def _shares(self, steps: int, checkpoint: Checkpoint) -> Iterator[tuple[int, Array]]:
        if self.policy is None:
            yield from ((len(shares), shares) for shares in self.table.shares(checkpoint))
            return
        burst = max(BURST // self.process.size, 50)
        for first in range(0, steps, burst):
            yield min(burst, steps - first), self.policy[first : first + burst] if len(self.policy) > 1 else self.policy

    def _bonuses(self, shares: Array) -> Array:
        rule = self.table.rule
        return rule.bonus - rule.lam * (shares * np.log(shares * shares.shape[1] + 1e-300)).sum(axis=1)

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
        """One for the true dice, and one for its own if those are others."""
        return [Spreading(self.process, discount, shown, floor) for _ in range(2 - self.is_realistic)]

    def returns_of(self, spreadings: list[Spreading]) -> Returns:
        return Returns(
            self.chain.reward if self.chain else spreadings[-1].reward, spreadings[0].reward, spreadings[0].extra
        )

    def steady_returns(self) -> Returns:
        assert self.policy is not None
        process, discount, shares = self.process, self.table.rule.discount, self.policy[0]
        own = self.chain or Chain(process, self.believed, shares, discount)
        true = own if self.is_realistic else Chain(process, self.actual, shares, discount)
        return Returns(own.reward, true.reward, true.from_the_start(self._bonuses(self.policy)[0]))


def as_aimed(process: Process) -> Array:
    """The `acts` of an agent each of whose options is the action of that number."""
    return np.tile(np.eye(process.actions), (len(process.dice.table), 1, 1))
