"""Logarithm and exponential as plain arithmetic, which vectorises where the C library's calls do not."""

from typing import Any

import numpy as np
from numpy import float32 as single

from solvers.jit import Array, Real, inline

LN2 = float(np.log(2))
FRACTION_BITS = 52
BIAS = 1023
_ROOT_HALF_BITS = int(np.float64(np.sqrt(0.5)).view(np.int64))
_SINGLE_ROOT_HALF_BITS = single(np.sqrt(0.5)).view(np.int32)
_ROUNDER = 1.5 * 2.0**FRACTION_BITS
"""Adding this leaves a number's nearest integer in the lowest bits."""


@inline
def bits_of(number: float) -> Any:
    """The 64 bits of a float, as an integer."""
    return np.float64(number).view(np.int64)


@inline
def from_bits(bits: Any) -> Any:
    """The float whose 64 bits these are."""
    return np.int64(bits).view(np.float64)


@inline
def greater(one: Real, other: Real) -> Real:
    """As max, which takes three times as long for its care over NaN."""
    return one if one > other else other


@inline
def lesser(one: Real, other: Real) -> Real:
    """The smaller of two numbers, in a form that vectorises."""
    return one if one < other else other


@inline
def either(wanted: bool, new: single, old: single) -> single:
    """To store over `old`. The sum keeps LLVM from making that a masked store, which on AMD is slower by far."""
    return (new if wanted else old) + single(0)


@inline
def log(number: Real) -> Real:
    """log of a positive normal number, to 1e-12; or in single precision, to that precision."""
    if isinstance(number, np.float32):
        exponent = np.int32(single(number).view(np.int32) - _SINGLE_ROOT_HALF_BITS) >> np.int32(23)
        part = np.int32(single(number).view(np.int32) - (exponent << np.int32(23))).view(single)
        return log_of_parts(part - single(1), np.int32(exponent))
    excess, whole = parts_of(number)
    return log_of_parts(excess, whole)


@inline
def parts_of(number: float) -> tuple[float, np.int32]:
    """A positive normal number as (1 + excess)·2^exponent, where the first factor lies between √½ and √2."""
    bits = bits_of(number)
    whole = (bits - _ROOT_HALF_BITS) & -(1 << FRACTION_BITS)
    exponent = np.int32(np.uint64(whole) >> np.uint64(32)) >> np.int32(FRACTION_BITS - 32)
    return from_bits(bits - whole) - 1, np.int32(exponent)


@inline
def log_of_parts(excess: Real, exponent: np.int32) -> Real:
    """In the precision of the `excess`. In a loop of its own, twice as many singles fit in a vector."""
    if isinstance(excess, np.float32):
        y = excess / (excess + single(2))
        return single(exponent) * single(LN2) + y * quartic(y * y, 2, 2 / 3, 2 / 5, 2 / 7, 2 / 9)
    z = excess / (excess + 2)
    w = z * z
    return exponent * LN2 + z * (
        2 + w * (2 / 3 + w * (2 / 5 + w * (2 / 7 + w * (2 / 9 + w * (2 / 11 + w * (2 / 13))))))
    )


@inline
def exp(power: Real) -> Real:
    """exp of a power that is at most 0, to 1e-12 of itself, where powers below −700 count as −700. In single precision,
    to 3e-7 and −69."""
    if isinstance(power, np.float32):
        halvings = greater(power * single(1 / LN2), single(-100))
        whole = np.floor(halvings + single(0.5))
        y = halvings - whole
        part = single(1) + y * quartic(y, 0.693147, 0.24022242, 0.05550734, 0.00967151, 0.00132647)
        return np.int32(single(part).view(np.int32) + np.int32(np.int32(whole) << np.int32(23))).view(single)
    bounded = greater(power, -700.0)
    rounded = bounded * (1 / LN2) + _ROUNDER
    z = bounded - (rounded - _ROUNDER) * LN2
    w = z * z  # Estrin's grouping, whose products do not wait for each other
    head, middle = 1 + z + w * (1 / 2 + z * (1 / 6)), 1 / 24 + z * (1 / 120) + w * (1 / 720 + z * (1 / 5040))
    tail = 1 / 40320 + z * (1 / 362880) + w * (1 / 3628800)
    return from_bits(bits_of(head + w * w * (middle + w * w * tail)) + (bits_of(rounded) << FRACTION_BITS))


@inline
def quartic(w: Real, a: float, b: float, c: float, d: float, e: float) -> Real:
    """In single precision."""
    return single(a) + w * (single(b) + w * (single(c) + w * (single(d) + w * single(e))))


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
