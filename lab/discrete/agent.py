"""An agent: its values, its policy, the transition kernel that it believes in, and what it gets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.finite.bellman import decide
from solvers.finite.finite_horizon import BURST, ValueTable
from solvers.finite.forward import Spreading, Stretch, Walking, flows_of
from solvers.finite.infinite_horizon import PolicyChain
from solvers.finite.process import Process, TransitionKernel
from solvers.jit import Array, Checkpoint


class Returns(NamedTuple):
    """Expected rewards under the believed transitions and the true ones. `bonus` is its soft value's entropy term."""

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

    table: ValueTable
    believed: TransitionKernel
    acts: Array
    policy: Array | None = None
    chain: PolicyChain | None = None
    q: Array | None = None

    @classmethod
    def of(cls, table: ValueTable, chain: PolicyChain | None = None) -> Agent:
        """The agent that acts softly on a table of values."""
        process, optimistic = table.process, table.rule.optimistic
        policy = decide(process, table.rule, table.values[0])[1][None] if len(table.steps) == 1 else None
        transitions = process.as_chosen() if optimistic else process.transitions
        return cls(table, transitions, process.blame() if optimistic else as_aimed(process), policy, chain)

    @property
    def process(self) -> Process:
        return self.table.process

    @property
    def value(self) -> float:
        return float(self.table.values[0, self.process.start])

    @property
    def actual(self) -> TransitionKernel:
        return self.process.transitions._replace(table=self.acts @ self.process.transitions.table)

    @property
    def is_realistic(self) -> bool:
        return np.array_equal(self.believed.table, self.actual.table)

    def lead(
        self, steps: int, checkpoint: Checkpoint, *parties: Sequence[Spreading | Walking], bonus: bool = False
    ) -> None:
        """Take the first of the `parties` forward under the true transitions, and any second under the believed.

        With `bonus`, a spreading's extra is what the soft value adds for entropy.
        """
        done, held, stretches = 0, None, list[Stretch]()
        for count, shares in self._shares(steps, checkpoint):
            checkpoint(f"forward, {done / steps:.0%}")
            if shares is not held:
                extras = [self._bonuses(shares)] if bonus else []
                stretches = [
                    Stretch(0, flows_of(transitions, shares), *extras)
                    for transitions in (self.actual, self.believed)[: len(parties)]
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
        """Q and the policy at one state and step, with the outcomes that it believes in and the true ones."""
        process, rule, kind = self.process, self.table.rule, self.process.transitions.kinds[state]
        true, believed = process.transitions.table[kind], self.believed.table[self.believed.kinds[state]]
        worth = process.rewards[:, state] + rule.discount * self.table.after(step)[process.nexts[:, state]]
        if rule.optimistic:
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
        """One for the true transition kernel, and one for its own if that differs."""
        return [Spreading(self.process, discount, shown, floor) for _ in range(2 - self.is_realistic)]

    def returns_of(self, spreadings: list[Spreading]) -> Returns:
        """The expected rewards that some forward passes have gathered."""
        return Returns(
            self.chain.reward if self.chain else spreadings[-1].reward, spreadings[0].reward, spreadings[0].extra
        )

    def steady_returns(self) -> Returns:
        """The expected rewards with no horizon, by solving for them directly."""
        assert self.policy is not None
        process, discount, shares = self.process, self.table.rule.discount, self.policy[0]
        own = self.chain or PolicyChain(process, self.believed, shares, discount)
        true = own if self.is_realistic else PolicyChain(process, self.actual, shares, discount)
        return Returns(own.reward, true.reward, true.from_the_start(self._bonuses(self.policy)[0]))


def as_aimed(process: Process) -> Array:
    """The `acts` of an agent each of whose options is the action of that number."""
    return np.tile(np.eye(process.actions), (len(process.transitions.table), 1, 1))
