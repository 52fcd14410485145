"""A finite decision process, and the ways to value it."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array


class TransitionKernel(NamedTuple):
    """table: (kind, option, outcome) chances. kinds: (state,) which table each state uses."""

    kinds: Array
    table: Array


class Process(NamedTuple):
    """Each state that acts has a few outcomes: nexts and rewards are (outcome, state), and `transitions` gives
    their chances under each action. The states from `acting` up to `size` are terminal.

    The states of one kind are numbered in a run, between two `bounds`, so that a backup reads one small table.
    """

    nexts: Array
    rewards: Array
    transitions: TransitionKernel
    bounds: Array
    size: int
    start: int

    @classmethod
    def of(cls, nexts: Array, rewards: Array, kinds: Array, chances: Array, size: int, start: int) -> Process:
        """`kinds` must not fall."""
        transitions = TransitionKernel(
            np.ascontiguousarray(kinds, np.uint32), np.ascontiguousarray(chances, np.float64)
        )
        bounds = np.searchsorted(kinds, np.arange(len(chances) + 1))
        nexts, rewards = np.ascontiguousarray(nexts, np.uint32), np.ascontiguousarray(rewards, np.float64)
        return cls(nexts, rewards, transitions, bounds, int(size), int(start))

    @property
    def acting(self) -> int:
        return self.nexts.shape[1]

    @property
    def actions(self) -> int:
        return self.transitions.table.shape[1]

    @property
    def passive(self) -> Array:
        """(kind, outcome) under a uniform choice of action."""
        return self.transitions.table.mean(axis=1)

    def as_chosen(self) -> TransitionKernel:
        """For an agent whose options are the outcomes themselves."""
        return self.transitions._replace(table=np.tile(np.eye(len(self.nexts)), (len(self.transitions.table), 1, 1)))

    def blame(self) -> Array:
        """(kind, outcome, action): the chance that an outcome came of each action, if those were chosen uniformly."""
        table = self.transitions.table.swapaxes(1, 2)
        totals = table.sum(axis=2, keepdims=True)
        return np.divide(table, totals, out=np.zeros(table.shape), where=totals > 0)


class BackupRule(NamedTuple):
    """V = λ·log mean exp(option/λ) + bonus, and at λ = 0 the greatest option.

    The options are the actions, each worth Q = E[r + discount·V′]. If the rule is `optimistic` they are the outcomes,
    each worth r + discount·V′ and weighted by its passive chance: that is exact inference, which tilts the dice too.
    A `rough` one weighs them in single precision, which is twice as fast, and errs by about 1e-7·λ a step.
    """

    lam: float
    optimistic: bool = False
    discount: float = 1.0
    bonus: float = 0.0
    rough: bool = False
