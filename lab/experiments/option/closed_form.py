"""Prices that need no grid: Black and Scholes' formula, with a barrier by the method of images."""

import math
from collections.abc import Callable

import numpy as np
lazy from scipy.special import ndtr

from lab.experiments.option.settings import Option
from solvers.jit import Array

Payoff = Callable[[Array], Array]
NODES, NODES_FOR_ONE, REACH = 4000, 400_000, 9


def closed_form(option: Option, spots: Array, years: float, drawn: Payoff | None) -> Array:
    """The price at each spot, with `years` left. A `drawn` payoff is integrated against the lognormal law."""
    low, high = 0.0, math.inf
    if barrier := option.barrier:
        low, high = (0.0, barrier) if barrier > option.spot else (barrier, math.inf)

    def paying_between(spots: Array) -> Array:
        return _integral(option, spots, years, drawn, low, high) if drawn else _formula(option, spots, years, low, high)

    if not barrier:
        return paying_between(spots)
    power = 2 * option.rate / option.volatility**2 - 1
    with np.errstate(divide="ignore"):
        mirrored = paying_between(barrier**2 / spots)
        image = np.sign(mirrored) * np.exp(np.minimum(power * np.log(barrier / spots) + np.log(np.abs(mirrored)), 700))
    return np.where((spots > low) & (spots < high), paying_between(spots) - image, 0.0)


def _formula(option: Option, spots: Array, years: float, low: float, high: float) -> Array:

    sign, strike, spread = (1 if option.kind == "call" else -1), option.strike, option.volatility * math.sqrt(years)
    low, high = (max(low, strike), high) if sign > 0 else (low, min(high, strike))
    if option.kind == "drawn" or low >= high:
        return np.zeros_like(spots)

    def chance(shift: float) -> Array:
        with np.errstate(divide="ignore"):
            upper, lower = ((np.log(spots) - np.log(end) + option.rate * years) / spread + shift for end in (low, high))
        return np.where(lower > 0, ndtr(-lower) - ndtr(-upper), ndtr(upper) - ndtr(lower))  # in the tail that is exact

    return sign * (spots * chance(spread / 2) - strike * math.exp(-option.rate * years) * chance(-spread / 2))


def _integral(option: Option, spots: Array, years: float, payoff: Payoff, low: float, high: float) -> Array:
    spread = option.volatility * math.sqrt(years)
    middles = np.log(spots)[:, None] + option.rate * years - spread**2 / 2
    with np.errstate(divide="ignore"):
        first, last = (np.clip((np.log(end) - middles) / spread, -REACH, REACH + spread) for end in (low, high))
    nodes = NODES if len(spots) > 1 else NODES_FOR_ONE
    normals = first + (last - first) * (np.arange(nodes) + 0.5) / nodes
    weights = np.exp(-(normals**2) / 2) * (last - first) / nodes / math.sqrt(2 * math.pi)
    return math.exp(-option.rate * years) * (weights * payoff(np.exp(middles + spread * normals))).sum(axis=1)
