"""The inner loops of the grid engine. ψ has a border of one zero cell, and holds floats or packed numbers."""

import numpy as np

from solvers.elementary import log_of_parts
from solvers.grid.extended_range import HEADROOM, mix, mix_two, ratio_parts
from solvers.jit import Array, helper, inline, kernel
from solvers.threads import side_by_side

PIPELINE = 4
"""Explicit steps taken in one pass over the rows, each a row behind the last, so that the weights stay in cache."""
_SMALLEST_TRUSTED = int(np.float64(1 / HEADROOM).view(np.int64))
_SLACK = 2.0**30
"""Floats are rescaled once their top is off by this factor."""


@helper
def _explicit(psi: Array, weights: Array, first_row: int, steps: int, spare: Array) -> None:
    ny, nx = len(psi) - 2, weights.shape[3]
    middle = spare[PIPELINE, 1:]
    if len(weights) == 1:  # a line goes to and fro between its own row and a spare one
        source, target = psi[1], spare[PIPELINE]
        for _ in range(steps):
            _along_x(weights, 0, source, target[1:])
            source, target = target, source
        for i in range(nx + 2 if steps % 2 else 0):
            target[i] = source[i]
        return
    for done in range(0, steps, PIPELINE):
        depth = min(PIPELINE, steps - done)
        for front in range(ny + depth - 1):
            for stage in range(max(0, front - ny + 1), min(depth, front + 1)):
                j = front - stage
                row, k = psi[j + 1, 1:], first_row + j
                # The row below has moved on already; its former values wait in `spare`.
                below, above = spare[stage], psi[j + 2, 1:]
                down, stay, up = weights[1, 0, k], weights[1, 1, k], weights[1, 2, k]
                for i in range(nx):
                    own = row[i]
                    middle[i] = mix(down[i], below[i], stay[i], own, up[i], above[i])
                    below[i] = own
                _along_x(weights, k, spare[PIPELINE], row)


@inline
def _along_x(weights: Array, row: int, left: Array, out: Array) -> None:
    """`left` is a row with its border."""
    down, stay, up, middle, right = weights[0, 0, row], weights[0, 1, row], weights[0, 2, row], left[1:], left[2:]
    for i in range(len(stay)):
        out[i] = mix(down[i], left[i], stay[i], middle[i], up[i], right[i])


@helper
def _implicit(psi: Array, weights: Array, steps: int) -> None:
    ny, nx = weights.shape[2:]
    down, own, up = weights[0, 0], weights[0, 1], weights[0, 2]
    for _ in range(steps):
        if len(weights) == 2:
            for j in range(ny):
                row, below, hop, kept = psi[j + 1, 1:-1], psi[j, 1:-1], weights[1, 0, j], weights[1, 1, j]
                for i in range(nx):
                    row[i] = mix_two(kept[i], row[i], hop[i], below[i])
            for j in range(ny - 1, -1, -1):
                row, above, hop = psi[j + 1, 1:-1], psi[j + 2, 1:-1], weights[1, 2, j]
                for i in range(nx):
                    row[i] = mix_two(1.0, row[i], hop[i], above[i])
        # A solve along a row waits on itself, so four rows go side by side. Past the last row they repeat it, and
        # since each reads before any writes, the repeats are harmless.
        for j in range(0, ny, 4):
            a, b, c, d = j, min(j + 1, ny - 1), min(j + 2, ny - 1), min(j + 3, ny - 1)
            row_a, row_b, row_c, row_d = psi[a + 1, 1:], psi[b + 1, 1:], psi[c + 1, 1:], psi[d + 1, 1:]
            p = q = r = s = psi[0, 0]
            for i in range(nx):
                p = mix_two(down[a, i], p, own[a, i], row_a[i])
                q = mix_two(down[b, i], q, own[b, i], row_b[i])
                r = mix_two(down[c, i], r, own[c, i], row_c[i])
                s = mix_two(down[d, i], s, own[d, i], row_d[i])
                row_a[i], row_b[i], row_c[i], row_d[i] = p, q, r, s
            p = q = r = s = psi[0, 0]
            for back in range(nx):
                k = np.uint64(nx - 1 - back)
                p = mix_two(up[a, k], p, 1.0, row_a[k])
                q = mix_two(up[b, k], q, 1.0, row_b[k])
                r = mix_two(up[c, k], r, 1.0, row_c[k])
                s = mix_two(up[d, k], s, 1.0, row_d[k])
                row_a[k], row_b[k], row_c[k], row_d[k] = p, q, r, s


@kernel
def sweep_plainly(values: Array, weights: Array, implicit: bool, steps: int, spare: Array, first_row: int) -> None:
    """Steps with no rescaling, so that floats may have either sign. Explicit ones may take just some of the rows."""
    if implicit:
        _implicit(values, weights, steps)
    else:
        _explicit(values, weights, first_row, steps, spare)


def sweep_halves(psi: Array, weights: Array, steps: int) -> None:
    """Explicit steps in the plane, on two cores. Each takes half of the rows, and as many more as it takes steps."""

    def advance(half: tuple[Array, int]) -> None:
        sweep_plainly(half[0], weights, False, count, np.zeros((PIPELINE + 1, psi.shape[1]), psi.dtype), half[1])

    middle = len(psi) // 2
    most = max(middle // 5 // PIPELINE, 1) * PIPELINE
    for done in range(0, steps, most):
        count = min(most, steps - done)
        upper = psi[middle - count - 1 :].copy()
        side_by_side(advance, [(upper, middle - count - 1), (psi[: middle + count + 1], 0)], True)
        psi[middle:] = upper[count + 1 :]


@kernel
def sweep(
    psi: Array,
    weights: Array,
    implicit: bool,
    steps: Array,
    places: Array,
    spare: Array,
    exponents: Array,
    unit: float,
    out: Array,
    tops: Array,
) -> float:
    """For each entry of `steps`, take that many steps, then record log(max ψ/unit) in `tops`, and log(ψ/max ψ) at
    its place in `out`, unless that is −1.

    Gives the log of what floats were divided by on the way, or NaN if they ran out of range.
    """
    floats = isinstance(unit, float)
    flat, ordered = psi.reshape(-1), psi.reshape(-1).view(np.int64)
    (ny, nx), real = weights.shape[2:], out.dtype.type
    alive, divisor = 0, 0.0
    for own in weights[0, 1].reshape(-1):
        alive += own > 0
    for burst in range(len(steps)):
        if implicit:
            _implicit(psi, weights, steps[burst])
        else:
            _explicit(psi, weights, 0, steps[burst], spare)
        # Integers order as positive floats do, and their maximum vectorises.
        highest = trusted = 0
        for k in range(len(ordered)):
            highest, trusted = max(highest, ordered[k]), trusted + (ordered[k] > _SMALLEST_TRUSTED)
        if floats and (trusted < alive or highest <= _SMALLEST_TRUSTED):
            return np.nan
        ordered[0] = highest
        top = flat[0] if highest else unit
        ordered[0] = 0
        excess, exponent = ratio_parts(top, unit)
        tops[burst] = divisor + log_of_parts(excess, exponent) if highest else -np.inf
        for j in range(ny if places[burst] >= 0 else 0):
            row, logs, powers = psi[j + 1, 1:-1], out[places[burst], j], exponents[j]
            for i in range(nx):
                logs[i], powers[i] = ratio_parts(row[i], top)
        if places[burst] >= 0:
            logs, powers = out[places[burst]].reshape(-1), exponents.reshape(-1)
            for k in range(len(logs)):
                logs[k] = log_of_parts(logs[k], powers[k]) + (real(0) if logs[k] > -1 else real(-np.inf))
        if floats and not 1 / _SLACK < top / unit < _SLACK:
            divisor, root = tops[burst], np.sqrt(unit) / np.sqrt(top)  # the factor itself may be out of range
            for k in range(len(flat)):
                flat[k] = flat[k] * root * root
    return divisor
