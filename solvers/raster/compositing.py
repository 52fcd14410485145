"""Laying one picture over part of another, in premultiplied ARGB. What is blank costs almost nothing."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as single

from solvers.jit import Array, inline, kernel

RUN = 32
"""Pixels are looked at in runs of this many."""


class Surface(NamedTuple):
    """The part of an image (row, column) whose corner is at `top` and `left`."""

    pixels: Array
    top: int = 0
    left: int = 0


@inline
def argb(alpha: single, red: single, green: single, blue: single) -> np.int32:
    """A pixel from an opacity between 0 and 1, and colours from 0 to 255 that are already multiplied by it."""
    high = np.int32(alpha * single(255)) << 24 | np.int32(red) << 16
    return np.int32(high | np.int32(green) << 8 | np.int32(blue))


@inline
def over(pixel: np.int32, under: np.int32) -> np.int32:
    """Two channels are scaled by each multiplication."""
    rest, mask = np.int32(256 - (pixel >> 24 & 255)), np.int32(0x00FF00FF)
    low, high = np.int32(np.int32(under & mask) * rest), np.int32(np.int32(under >> 8 & mask) * rest)
    return np.int32(pixel + np.int32(low >> 8 & mask) + np.int32(high & ~mask))


@inline
def next_marked(row: Array, start: int) -> tuple[int, int]:
    """The ends of the next stretch of a row of int32 that is not blank. They are equal if there is none."""
    first = last = len(row)
    for at in range(start, len(row), RUN):
        bits, run = np.int32(0), row[min(at, max(len(row) - RUN, 0)) :]
        if len(run) >= RUN:
            for i in range(RUN):
                bits = np.int32(bits | run[i])
        if bits or len(run) < RUN:
            first = min(first, at)
        elif first < at:
            return first, at
    return first, last


@kernel
def lay_over(source: Array, columns: int, surface: Surface) -> None:
    """The first `columns` of the source."""
    for j in range(len(source)):
        last = 0
        while last < columns:
            first, last = next_marked(source[j, :columns], last)
            marks, out = source[j, first:last], surface.pixels[surface.top + j, surface.left + first :]
            for i in range(len(marks)):
                out[i] = over(marks[i], out[i])
