"""A positive field of any range, as it is stepped: in floats while they can hold it, and otherwise packed."""

import numpy as np

from solvers.grid.chain import SHARED_FROM
from solvers.grid.extended_range import HEADROOM, ONE, fit_in_floats, floats_from, pack, packed_from
from solvers.grid.sweeps import PIPELINE, sweep, sweep_halves
from solvers.jit import Array

FLOAT_RANGE = 1000.0
"""Of the logs that are begun in floats, which are twice as fast."""
FEWEST_SHARED_STEPS, FEWEST_SHARED_ROWS = 12, 100
"""For explicit steps on two cores. The steps are those between two slices."""


class WideField:
    """It starts from `logs` (ny, nx), whose top is 0. `log_unit` is the log of what that top stands for."""

    def __init__(self, logs: Array, log_unit: float) -> None:
        if logs.min(where=logs > -np.inf, initial=0) > -FLOAT_RANGE:
            root = np.exp(logs.astype(np.float64) / 2)
            inner = HEADROOM * root * root
        else:
            inner = pack(logs)
        self._values = np.zeros((len(logs) + 2, logs.shape[1] + 2), inner.dtype)
        self._values[1:-1, 1:-1] = inner
        self._exponents, self.log_unit = np.empty(logs.shape, np.int32), log_unit

    @property
    def is_packed(self) -> bool:
        return bool(self._values.dtype == np.int64)

    def advance(self, weights: Array, implicit: bool, steps: Array, places: Array, out: Array) -> Array:
        """Take each entry of `steps`, and record a slice at its place in `out`. Gives the log of each one's top."""
        if self.is_packed and fit_in_floats(self._values, int(np.count_nonzero(weights[0, 1]))):
            self._values, top = floats_from(self._values)
            self.log_unit += top
        rows, columns = weights.shape[2:]
        is_large = rows * columns >= SHARED_FROM and rows >= FEWEST_SHARED_ROWS
        if implicit or not is_large or steps.mean() < FEWEST_SHARED_STEPS:
            return self._advance(weights, implicit, steps, places, out)
        pairs = zip(steps.tolist(), places[:, None], strict=True)
        return np.concatenate([self._advance(weights, False, 0 * at, at, out, count) for count, at in pairs])

    def _advance(
        self, weights: Array, implicit: bool, steps: Array, places: Array, out: Array, shared_steps: int = 0
    ) -> Array:
        values, unit = (self._values, ONE) if self.is_packed else (self._values.copy(), HEADROOM)
        tops, spare = np.empty(len(steps)), np.zeros((PIPELINE + 1, values.shape[1]), values.dtype)
        sweep_halves(values, weights, shared_steps)
        divisor = sweep(values, weights, implicit, steps, places, spare, self._exponents, unit, out, tops)
        if np.isnan(divisor):
            self._values = packed_from(self._values)
            return self._advance(weights, implicit, steps, places, out, shared_steps)
        tops += self.log_unit
        self._values, self.log_unit = values, self.log_unit + divisor
        return tops
