"""A whole schedule at once. Where the two axes do not interact, it is one matrix along each."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solvers.jit import Array

MOST_CELLS = 1024
FAINTEST_ENTRY, FAINTEST = 1e-100, 1e-85
"""Entries below the first are lost, lest their products be denormal. A result below the second might feel that."""


@dataclass(frozen=True)
class SeparablePropagator:
    """ψ at time 0 is `along_y` @ ψ @ `along_x`ᵀ · exp(`gain`), of ψ at the horizon."""

    along_x: Array
    along_y: Array
    gain: float

    @classmethod
    def of(cls, weights: Array, steps: int, gain: float) -> SeparablePropagator | None:
        """From the weights (axes, 3, ny, nx) of an explicit step. None unless all lines along an axis are alike."""
        lines = [weights[0], *(each.swapaxes(1, 2) for each in weights[1:])]
        if max(weights.shape[2:]) > MOST_CELLS or any(np.abs(each - each[:, :1]).max() > 1e-14 for each in lines):
            return None
        matrices = [
            _power(np.diag(down[1:], -1) + np.diag(own) + np.diag(up[:-1], 1), steps)
            for down, own, up in (each[:, 0] for each in lines)
        ]
        return cls(matrices[0], matrices[1] if len(matrices) > 1 else np.ones((1, 1)), gain)

    def between(self, source: Array, target: Array, forward: bool) -> Callable[[Array], Array | None]:
        """Takes logs on the `source` cells to those on the `target` cells at the other end of time; or to None, where
        floats are too narrow for that. Only the rows and columns that hold such cells are worked on."""
        (rows, columns), (to_rows, to_columns) = ((each.any(axis=1), each.any(axis=0)) for each in (source, target))
        along_x, along_y = (self.along_x.T, self.along_y.T) if forward else (self.along_x, self.along_y)
        left, right = along_y[np.ix_(to_rows, rows)], along_x[np.ix_(to_columns, columns)].T.copy()
        given, wanted = (
            np.flatnonzero(source[np.ix_(rows, columns)]),
            np.flatnonzero(target[np.ix_(to_rows, to_columns)]),
        )
        field = np.zeros((left.shape[1], len(right)))

        def carry(logs: Array) -> Array | None:
            if (top := logs.max(initial=-np.inf)) == -np.inf:
                return None
            field.ravel()[given] = np.exp(np.maximum(logs - top, math.log(FAINTEST_ENTRY)))
            found = (left @ field @ right).ravel()[wanted]
            return np.log(found) + (top + self.gain) if found.min(initial=1) > FAINTEST else None

        return carry


def _power(matrix: Array, exponent: int) -> Array:
    power = matrix
    for bit in f"{exponent:b}"[1:]:
        power = _trimmed(power @ power)
        power = _trimmed(power @ matrix) if bit == "1" else power
    return power


def _trimmed(matrix: Array) -> Array:
    return matrix * (matrix > FAINTEST_ENTRY)
