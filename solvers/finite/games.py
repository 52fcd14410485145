"""Every logit equilibrium of a 2×2 game, as x, the log odds of row's first action.

Row answers q with x = gain(q)/λ, where gain is what its first action earns over its second, and column answers
p = σ(x) alike. So x is a root of x − row(column(x)). That map's slope has one peak, so there are at most three roots.
"""

import math

import numpy as np

from solvers.jit import Array, helper, kernel

ROOT, TURN, PEAK = range(3)
Gains = tuple[float, float, float, float]
"""Row's gain when column plays its first action and its second; then column's, against row's first and second."""


def equilibria(gains: Gains, lambdas: Array) -> Array:
    """(λ, 3) rising roots. Where there is only one, all three are the same."""
    roots = np.empty((len(lambdas), 3))
    _find(gains, lambdas, roots)
    return roots


def principal(gains: Gains, lambdas: Array, roots: Array) -> Array:
    """Which root lies on the branch from uniform play, for falling `lambdas`, the first of which has only one."""
    chosen, triple = np.ones(len(lambdas), int), roots[:, 0] < roots[:, 2]
    for k in range(1, len(lambdas)):
        chosen[k] = chosen[k - 1]
        if triple[k] and not triple[k - 1]:
            # Two roots are born as one. The branch is the third, or in a pitchfork, carries straight on.
            warm, cold, born = lambdas[k - 1], lambdas[k], roots[k]
            for _ in range(6):
                finer = np.geomspace(warm, cold, 17)
                found = equilibria(gains, finer)
                first = max(int(np.argmax(found[:, 0] < found[:, 2])), 1)
                warm, cold, born = finer[first - 1], finer[first], found[first]
            below, above = np.diff(born)
            chosen[k] = 1 if max(below, above) < 3 * min(below, above) else 0 if below > above else 2
    return chosen


@helper
def _chance(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


@helper
def _log_slope(odds: float) -> float:
    return -abs(odds) - 2 * math.log1p(math.exp(-abs(odds)))


@helper
def _measure(gains: Gains, lam: float, x: float, wanted: int) -> float:
    """What is zero at a ROOT, at a TURN of the map between two roots, or at the PEAK of its slope."""
    row, column, p = (gains[0] - gains[1]) / lam, (gains[2] - gains[3]) / lam, _chance(x)
    y = gains[3] / lam + column * p
    if wanted == ROOT:
        return x - gains[1] / lam - row * _chance(y)
    if wanted == TURN:
        return math.log(row * column) + _log_slope(x) + _log_slope(y)
    return math.tanh(x / 2) + math.tanh(y / 2) * column * p * (1 - p)


@helper
def _bisect(gains: Gains, lam: float, wanted: int, negative: float, positive: float) -> float:
    for _ in range(110 if wanted == ROOT else 50):
        middle = (negative + positive) / 2
        if middle in (negative, positive):
            break
        negative, positive = (middle, positive) if _measure(gains, lam, middle, wanted) < 0 else (negative, middle)
    return (negative + positive) / 2


@kernel
def _find(gains: Gains, lambdas: Array, roots: Array) -> None:
    for k, lam in enumerate(lambdas):
        reach = max(abs(gains[0]), abs(gains[1])) / lam + 200
        roots[k, 0] = roots[k, 1] = roots[k, 2] = _bisect(gains, lam, ROOT, -reach, reach)
        if (gains[0] - gains[1]) * (gains[2] - gains[3]) <= 0:
            continue
        peak = _bisect(gains, lam, PEAK, -reach, reach)
        left, right = (
            _bisect(gains, lam, TURN, -reach, peak),
            _bisect(gains, lam, TURN, reach, peak),
        )
        if _measure(gains, lam, left, ROOT) > 0 > _measure(gains, lam, right, ROOT):
            roots[k, 0] = _bisect(gains, lam, ROOT, -reach, left)
            roots[k, 1] = _bisect(gains, lam, ROOT, right, left)
            roots[k, 2] = _bisect(gains, lam, ROOT, right, reach)
