"""One time step of a chain, axis by axis, as weights that are never negative.

Explicit steps are most accurate at dt = h²/6T, where the leading errors in space and time cancel. Implicit (Euler)
steps may be as long as one likes, but make long trips too cheap.
"""

from typing import NamedTuple

import numpy as np

from solvers.grid.chain import Chain
from solvers.jit import Array, inline, kernel

LEAST_STAY = 0.1


class StepWeights(NamedTuple):
    """weights: (axes, 3, ny, nx) of the cell below, the cell itself and the cell above.

    For an implicit step they are the factors of the tridiagonal solve. The y axis is swept first.
    """

    weights: Array
    implicit: bool

    def transposed(self) -> StepWeights:
        """The exact transpose. In the plane it acts on transposed arrays, which reverses the order of the sweeps."""
        flipped = np.zeros_like(self.weights)
        for axis, (weights, out) in enumerate(zip(self.weights, flipped, strict=True)):
            (down, own, up), out = (weights.swapaxes(1, 2), out.swapaxes(1, 2)) if axis else (weights, out)
            if self.implicit:
                down, up = (np.divide(hop, own, out=np.zeros_like(own), where=own > 0) for hop in (down, up))
            out[0, :, 1:], out[1], out[2, :, :-1] = up[:, :-1], own, down[:, 1:]
            if self.implicit:
                out[::2] *= own
        if len(flipped) == 2:
            flipped = np.ascontiguousarray(flipped[::-1].swapaxes(2, 3))
        return StepWeights(flipped, self.implicit)


def longest_explicit_step(spacing: float, noise: float, fastest_drift: float) -> float:
    """h²/6T, or less where the drift would leave a cell too small a chance of staying put."""
    half_peclet = max(fastest_drift * spacing / noise / 2, 1e-6)
    return float(spacing**2 / noise * min(1 / 6, (1 - LEAST_STAY) * np.tanh(half_peclet) / (2 * half_peclet)))


def build_step(chain: Chain, dt: float, implicit: bool, spent: StepWeights | None = None) -> StepWeights:
    """`spent` is a step that is no longer needed. Using its memory again saves more than the arithmetic costs."""
    weights = spent.weights if spent else np.empty((len(chain.rates), 3, *chain.dead.shape))
    _share_killing(chain.rates, dt, implicit, weights)
    if implicit:
        _factorise(chain.rates, chain.dead, dt, weights)
    else:
        _weigh(chain.rates, chain.dead, dt, weights)
    return StepWeights(weights, implicit)


@inline
def _half_of(loss: float, implicit: bool) -> float:
    """The divisor for each of two sweeps that lets ψ decay into a slab as it would in one dimension."""
    return float(loss / 2 + np.sqrt(1 + loss * loss / 4) if implicit else np.sqrt(1 + loss))


@kernel
def _share_killing(rates: Array, dt: float, implicit: bool, weights: Array) -> None:
    """Leave in each cell's own weight the divisor of its sweep. Both axes see the killing at the centre: halve it."""
    for j in range(rates.shape[2]):
        if len(rates) == 1:
            for i in range(rates.shape[3]):
                weights[0, 1, j, i] = 1 + dt * rates[0, 2, j, i]
            continue
        seen_x, seen_y, centre_x, centre_y = rates[0, 2, j], rates[1, 2, j], rates[0, 3, j], rates[1, 3, j]
        out_x, out_y = weights[0, 1, j], weights[1, 1, j]
        for i in range(len(out_x)):
            whole_x, whole_y = 1 + dt * seen_x[i], 1 + dt * seen_y[i]
            along_x = whole_x / (1 + dt * centre_x[i]) * _half_of(dt * centre_x[i], implicit)
            along_y = whole_y / (1 + dt * centre_y[i]) * _half_of(dt * centre_y[i], implicit)
            total = max(along_x * along_y, np.sqrt(min(whole_x, whole_y)))
            along_x = min(max(along_x, 1.0), total)
            out_x[i], out_y[i] = along_x, total / along_x


@kernel
def _weigh(rates: Array, dead: Array, dt: float, weights: Array) -> None:
    for axis in range(len(rates)):
        for j in range(len(dead)):
            for i in range(dead.shape[1]):
                down, up = dt * rates[axis, 0, j, i], dt * rates[axis, 1, j, i]
                kept = 0.0 if dead[j, i] else 1 / (weights[axis, 1, j, i] * max(down + up, 1.0))
                weights[axis, 0, j, i] = kept * down
                weights[axis, 1, j, i] = kept * max(1 - down - up, 0.0)
                weights[axis, 2, j, i] = kept * up


@inline
def _eliminate(rates: Array, dead: Array, dt: float, weights: Array, j: int, i: int, returned: float) -> None:
    """One cell's factors, given the share of a hop down that comes straight back."""
    down, up = dt * rates[0, j, i], dt * rates[1, j, i]
    own = (1 - dead[j, i]) / (weights[1, j, i] + up + down * (1 - returned))
    weights[0, j, i], weights[1, j, i], weights[2, j, i] = own * down, own, own * up


@kernel
def _factorise(rates: Array, dead: Array, dt: float, weights: Array) -> None:
    ny, nx = dead.shape
    # Each cell of a row waits on the last, so several rows go side by side.
    for first in range(0, ny, 4):
        for i in range(nx):
            for j in range(first, min(first + 4, ny)):
                _eliminate(rates[0], dead, dt, weights[0], j, i, weights[0, 2, j, i - 1] if i else 0.0)
    for j in range(ny if len(rates) == 2 else 0):
        below = weights[1, 2, j - 1] if j else rates[1, 0, 0]  # no hop leaves the first row downward
        for i in range(nx):
            _eliminate(rates[1], dead, dt, weights[1], j, i, below[i])
