"""Counted noise: every draw is a hash of the seed, the particle, the tick and its purpose, and needs no state."""

from typing import Any

import numpy as np
from numpy import float32 as single

from solvers.elementary import greater, log, quartic
from solvers.jit import Array, inline, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)

# What a draw is for. A whole increment is draw 0, and draw n halves node n of the tree below it, whose root is 1 and
# whose children are 2n and 2n + 1. Other purposes add their mark, and their node or their attempt times ATTEMPT.
ATTEMPT = 1 << 16
REDRAW, CHANCE, LANDING, CHOICE, START, VERDICT, ARRIVAL = (purpose << 26 for purpose in range(1, 8))
IMAGINED, TRULY, GUST, PIECE, CULLING = (purpose << 26 for purpose in range(8, 13))


@inline
def _scramble(state: Any) -> Any:
    """SplitMix64's output function."""
    state = (state ^ (state >> np.uint64(30))) * _FIRST
    state = (state ^ (state >> np.uint64(27))) * _SECOND
    return state ^ (state >> np.uint64(31))


@inline
def _bits(seed: int, particle: int, tick: int, draw: int) -> Any:
    stream = _scramble(_scramble(np.uint64(seed) + _GOLDEN) + np.uint64((tick << 32) + draw) * _GOLDEN)
    return _scramble(stream + np.uint64(particle) * _GOLDEN)


@inline
def uniform(seed: int, particle: int, tick: int, draw: int) -> float:
    """A number strictly between 0 and 1."""
    return float((np.int64(_bits(seed, particle, tick, draw) >> np.uint64(12)) + 0.5) * 2.0**-52)


@inline
def normals(seed: int, particle: int, tick: int, draw: int) -> tuple[float, float]:
    """Two independent standard normals. The tails reach 6.6."""
    chance, half = polar(seed, particle, tick, draw)
    one, other = box_muller(chance, half)
    return np.float64(one), np.float64(other)


@inline
def polar(seed: int, particle: int, tick: int, draw: int) -> tuple[single, single]:
    """A chance and half an angle. A loop that only takes these through `box_muller` fits twice as many to a vector."""
    bits = _bits(seed, particle, tick, draw)
    chance = (single(np.int32(bits >> np.uint64(33))) + single(0.5)) * single(2.0**-31)
    return chance, single(np.int32(bits)) * single(np.pi * 2.0**-32)


@inline
def box_muller(chance: single, half: single) -> tuple[single, single]:
    """Two independent standard normals, from a uniform `chance` and `half` a uniform angle."""
    radius = np.sqrt(greater(single(-2) * log(chance), single(0)))
    # Taylor series, whose last terms are adjusted to be right at the ends of the range.
    square = half * half
    sin = half * quartic(square, 1, -1 / 6, 1 / 120, -1 / 5040, 1 / 371_070)
    cos = single(1) + square * quartic(square, -1 / 2, 1 / 24, -1 / 720, 1 / 40_320, -1 / 3_696_000)
    return radius * (single(1) - single(2) * sin * sin), radius * single(2) * sin * cos


@kernel
def fill_normals(seed: int, particles: Array, tick: int, draw: int, first: Array, second: Array) -> None:
    """Write two standard normals for each particle, into `first` and `second`."""
    for p in range(len(particles)):
        first[p], second[p] = normals(seed, particles[p], tick, draw)


@kernel
def fill_kicks(seed: int, first: int, draw: int, out: Array) -> None:
    """out: (tick, 2, particle) of standard normals, for the particles from `first` on."""
    for tick in range(len(out)):
        along_x, along_y = out[tick, 0], out[tick, 1]
        for p in range(len(along_x)):
            along_x[p], along_y[p] = normals(seed, first + p, tick, draw)


@kernel
def fill_uniform(seed: int, particles: Array, draw: int, out: Array) -> None:
    """Write one uniform number between 0 and 1 for each particle."""
    for p in range(len(particles)):
        out[p] = uniform(seed, particles[p], 0, draw)


@inline
def halve(seed: int, particle: int, tick: int, spread: float, sideways: float, pending: Array, top: int) -> None:
    """Split the increment (node, x, y) on top of a stack at its Brownian midpoint. The first half ends on top."""
    node = int(pending[top, 0])
    wiggle_x, wiggle_y = normals(seed, particle, tick, node)
    wiggle_x, wiggle_y = wiggle_x * spread / 2, wiggle_y * spread / 2 * sideways
    half_x, half_y = pending[top, 1] / 2, pending[top, 2] / 2
    pending[top, 0], pending[top, 1], pending[top, 2] = 2 * node + 1, half_x - wiggle_x, half_y - wiggle_y
    pending[top + 1, 0], pending[top + 1, 1], pending[top + 1, 2] = 2 * node, half_x + wiggle_x, half_y + wiggle_y


@inline
def share_of(node: int) -> float:
    """The part of its tick that a node spans."""
    share = 1.0
    while node > 1:
        node, share = node >> 1, share / 2
    return share
