"""Logarithm and exponential as plain arithmetic, which vectorises where the C library's calls do not."""

from typing import Any

import numpy as np

from solvers.jit import Array, inline

LN2 = float(np.log(2))
FRACTION_BITS = 52
BIAS = 1023
_ROOT_HALF_BITS = int(np.float64(np.sqrt(0.5)).view(np.int64))


@inline
def bits_of(number: float) -> Any:
    return np.float64(number).view(np.int64)


@inline
def from_bits(bits: Any) -> Any:
    return np.int64(bits).view(np.float64)


@inline
def log(number: float) -> Any:
    """log of a positive normal number, to 1e-12."""
    bits = bits_of(number)
    exponent = (bits - _ROOT_HALF_BITS) >> FRACTION_BITS
    fraction = from_bits(bits - (exponent << FRACTION_BITS))
    z = (fraction - 1) / (fraction + 1)
    w = z * z
    series = 2 + w * (2 / 3 + w * (2 / 5 + w * (2 / 7 + w * (2 / 9 + w * (2 / 11 + w * (2 / 13))))))
    return np.int32(exponent) * LN2 + z * series


@inline
def exp(power: float) -> Any:
    """exp of a power that is at most 0, to 1e-12 of itself. Powers below -700 count as -700."""
    power = max(power, -700.0)
    exponent = np.floor(power * (1 / LN2) + 0.5)
    z = power - exponent * LN2
    tail = 1 / 720 + z * (1 / 5040 + z * (1 / 40320 + z * (1 / 362880 + z * (1 / 3628800))))
    series = 1 + z * (1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120 + z * tail)))))
    return series * from_bits((np.int64(np.int32(exponent)) + BIAS) << FRACTION_BITS)


def log_mean_exp(logs: Array, weights: Array) -> float:
    """log Σ weights·exp(logs), for weights that sum to 1, without losing a result close to the largest log."""
    top = float(logs.max(initial=-np.inf))
    if top == -np.inf:
        return top
    shortfall = float(np.sum(weights * np.expm1(logs - top)))
    return top + float(np.log1p(shortfall) if shortfall > -0.5 else np.log(np.sum(weights * np.exp(logs - top))))


def normalised_weights(logs: Array) -> Array:
    """exp(logs), scaled to sum to 1; all zero if every log is −∞."""
    top = logs.max(initial=-np.inf)
    if top == -np.inf:
        return np.zeros(logs.shape)
    weights = np.exp(logs.astype(np.float64) - top)
    return weights / weights.sum()
