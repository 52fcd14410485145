"""Values up to a finite horizon, within a budget of memory: some steps are kept, and the rest worked out again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from solvers.finite.bellman import back_up, back_up_halves, halves, options_of
from solvers.finite.process import BackupRule, Process
from solvers.jit import Array, Checkpoint, keep_going

MOST_KEPT, BURST = 4_000_000, 1_000_000
"""In states times steps: what is stored, and what is done between two checkpoints."""


@dataclass(frozen=True)
class ValueTable:
    """values: (step, state) at the rising `steps`. A steady table has one row, which is its own successor."""

    process: Process
    rule: BackupRule
    steps: Array
    values: Array

    @classmethod
    def solve(
        cls,
        process: Process,
        rule: BackupRule,
        horizon: int,
        final: Array | None = None,
        checkpoint: Checkpoint = keep_going,
    ) -> ValueTable:
        """`final` is what each state is worth at the horizon, if not zero."""
        stride = min(math.ceil(horizon * process.size / MOST_KEPT), math.isqrt(horizon))
        steps = np.append(np.arange(0, horizon, stride), horizon)
        values = np.zeros((len(steps), process.size))
        values[-1] = 0 if final is None else final
        table, burst = cls(process, rule, steps, values), max(BURST // process.size, 1) if stride == 1 else 1
        plans = halves(process, max(BURST // process.size, 1))
        for last in range(len(steps) - 1, 0, -burst):
            checkpoint(f"backward, {1 - steps[last] / horizon:.0%}")
            if stride == 1:
                table._fill(values[max(last - burst, 0) : last + 1], plans, checkpoint)
            else:
                values[last - 1] = table._before(last, plans, checkpoint)[0]
        return table

    def after(self, step: int) -> Array:
        """V one step later, or at the first step since then that was kept."""
        return self.values[min(int(self.steps.searchsorted(step + 1)), len(self.steps) - 1)]

    def shares(self, checkpoint: Checkpoint) -> Iterator[Array]:
        """(step, option, state), for one stretch of time after another."""
        process, burst = self.process, max(BURST // 4 // self.process.size, 1)
        whole = len(self.steps) > self.steps[-1]
        for values in (
            [self.values] if whole else (self._before(k, None, checkpoint) for k in range(1, len(self.steps)))
        ):
            for first in range(0, len(values) - 1, burst):
                stretch = values[first : first + burst + 1].copy()
                shares = np.empty((len(stretch) - 1, options_of(process, self.rule), process.acting))
                back_up(process, self.rule, stretch, shares)
                yield shares

    def _before(self, kept: int, plans: list[Array] | None, checkpoint: Checkpoint) -> Array:
        """Every step from the kept one before this one."""
        values = np.zeros((self.steps[kept] - self.steps[kept - 1] + 1, self.process.size))
        values[-1] = self.values[kept]
        self._fill(values, plans, checkpoint)
        return values

    def _fill(self, values: Array, plans: list[Array] | None, checkpoint: Checkpoint) -> None:
        burst = max(BURST // self.process.size, 1)
        for last in range(len(values) - 1, 0, -burst):
            checkpoint()
            stretch = values[max(last - burst, 0) : last + 1]
            if plans:
                back_up_halves(self.process, self.rule, stretch, plans)
            else:
                back_up(self.process, self.rule, stretch)
