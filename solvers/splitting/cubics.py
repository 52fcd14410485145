"""Reading between four values that stand a cell apart, in lines and planes that have a border of ghost cells."""

import numpy as np

from solvers.boundaries import PERIODIC
from solvers.elementary import greater, lesser
from solvers.jit import Array, Index, helper, inline

GHOSTS = 2


@inline
def limited_cubic(before: float, lower: float, upper: float, after: float, share: float) -> float:
    """Lagrange's, but bent by no more than thrice the lesser of the two bends, so that it ignores a kink beside it."""
    one, other = before - 2 * lower + upper, lower - 2 * upper + after
    most = 3 * lesser(abs(one), abs(other))
    bend = lesser(greater(((2 - share) * one + (1 + share) * other) * (1 / 3), -most), most)
    return lower + share * (upper - lower + (share - 1) * bend / 2)


@inline
def log_between(first: float, second: float, share: float) -> float:
    """Straight in the log; or where one of the two is zero, in the value."""
    if share == 0 or share == 1:
        return second if share else first
    if min(first, second) > -np.inf:
        return first + share * (second - first)
    return float(second + np.log(share) if second > first else first + np.log(1 - share))


@inline
def cubic_weights(share: float) -> tuple[float, float, float, float]:
    """Lagrange's, of the four values."""
    rest, sag = 1 - share, share * (1 - share) / 6
    return -sag * (1 + rest), rest + sag * 3 * rest, share + sag * 3 * share, -sag * (1 + share)


@inline
def original_of(cell: int, count: int, boundary: int) -> int:
    """The cell that a ghost stands for."""
    if boundary == PERIODIC:
        return cell % count
    return min(max(-1 - cell if cell < 0 else 2 * count - 1 - cell, 0), count - 1)


@helper
def fill_ghosts(line: Array, boundary: int) -> None:
    """From the cells within."""
    count = len(line) - 2 * GHOSTS
    for ghost in (-2, -1, count, count + 1):
        line[GHOSTS + ghost] = line[GHOSTS + original_of(ghost, count, boundary)]


@helper
def empty_ghosts(line: Array, boundary: int) -> None:
    """The transpose of `fill_ghosts`: what has landed on them goes to the cells within."""
    count = len(line) - 2 * GHOSTS
    for ghost in (-2, -1, count, count + 1):
        line[GHOSTS + original_of(ghost, count, boundary)] += line[GHOSTS + ghost]
        line[GHOSTS + ghost] = 0


@inline
def split_place(place: float) -> tuple[Index, float]:
    """The first of the four cells around a place, counted from the first ghost; and the share past the second."""
    whole = np.floor(place)
    return np.uint64(np.int64(whole) + GHOSTS - 1), place - whole
