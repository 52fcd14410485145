"""The Markov chain that stands for  ∂ψ/∂t + b·∇ψ + TΔψ = kψ  on a grid, with drift b, noise T and killing rate k.

A link between two centres is fitted to the steady equation along it: Scharfetter–Gummel's rates for the drift, and
the exact solution through fine samples of k for the killing. So a face of paint, like a face of wall, acts where it
stands and not at the nearest centre, and ψ decays through thick paint at its true rate on any grid.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solvers.grid.cut_cells import CutCells
from solvers.jit import Array, inline, kernel
from solvers.mesh import Mesh
from solvers.threads import side_by_side

STEEPEST_DECAY = 270.0
"""The most that log ψ falls from one centre to the next, which keeps every rate a normal number."""
SHARED_FROM = 30_000
"""Cells from which a second thread pays for itself."""
_FAINTEST = float(np.exp(-STEEPEST_DECAY))


class Killing(NamedTuple):
    """Samples of the killing rate, which may have either sign.

    centres: (ny, nx). lines: for each axis, the rate along the lines through the centres, an even number of samples
    a cell: (ny, nx·m), and in the plane also (ny·m, nx).
    """

    centres: Array
    lines: Sequence[Array]


class Chain(NamedTuple):
    """rates: (axes, 4, ny, nx) of a hop down, a hop up, death as the axis' links see it, and death at the centre.
    dead: (ny, nx) cells in walls.
    shared_rate: the killing common to all cells, which is applied exactly, apart from the chain.
    """

    rates: Array
    dead: Array
    shared_rate: float


def build_chain(
    mesh: Mesh, noise: float, flows: Sequence[Array], killing: Killing, cut_cells: CutCells, most_shared: float = np.inf
) -> Chain:
    """`flows` holds, for each axis, the drift on the links between centres: (ny, nx − 1), then (ny − 1, nx).

    Where paths end at different times, a common killing is no mere factor, and `most_shared` should be 0.
    """
    shared = min(most_shared, *(float(samples.min()) for samples in (killing.centres, *killing.lines)))
    rates = np.empty((len(mesh.spacings), 4, *mesh.shape))

    def fit(axis: int) -> None:
        fields = flows[axis], killing.lines[axis], killing.centres, cut_cells.distance[axis]
        _fit(axis, *fields, shared, mesh.spacings[axis], noise, np.empty((mesh.nx, 3)), rates[axis])

    side_by_side(fit, range(len(rates)), mesh.size >= SHARED_FROM)
    return Chain(rates, cut_cells.dead, shared)


def culling_chain(mesh: Mesh, shares: Array, dt: float) -> Chain:
    """For an instant, in which nothing moves, and one step of `dt` leaves each cell its share."""
    rates = np.zeros((len(mesh.spacings), 4, *mesh.shape))
    rates[0, 2] = (1 / np.maximum(shares, 1e-12) - 1) / dt
    return Chain(rates, shares == 0, 0.0)


def resisted(chain: Chain, logs: Sequence[Array], depths: Array) -> Chain:
    """With both hops along each link slowed by exp of its entry in `logs`, which are shaped as the flows are;
    and every hop out of a cell by exp of its entry in `depths`."""
    chain.rates[:, :2] *= np.exp(-np.minimum(depths, STEEPEST_DECAY))
    for axis, (rates, each) in enumerate(zip(chain.rates, logs, strict=True)):
        down, up = (rates[0, 1:], rates[1, :-1]) if axis else (rates[0, :, 1:], rates[1, :, :-1])
        factor = np.exp(-np.clip(each, -STEEPEST_DECAY, STEEPEST_DECAY))
        down *= factor
        up *= factor
    return chain


@inline
def _bernoulli(z: float) -> float:
    if abs(z) < 0.5:
        w = z * z
        return 1 - z / 2 + w * (1 / 12 - w * (1 / 720 - w * (1 / 30240 - w * (1 / 1209600))))
    return float(z / np.expm1(min(z, STEEPEST_DECAY)))


@inline
def _slab(square: float) -> tuple[float, float]:
    """z/sinh z and z·tanh(z/2), given z²: what a uniform slab passes on, and what it absorbs at each face."""
    if square < 0.01:
        passed = 1 - square * (1 / 6 - square * (7 / 360 - square * (31 / 15120)))
        return passed, square * (1 / 2 - square * (1 / 24 - square * (1 / 240)))
    z = np.sqrt(square)
    decay = np.exp(-min(z, STEEPEST_DECAY))
    return 2 * z * decay / (1 - decay * decay), z * (1 - decay) / (1 + decay)


@inline
def _link(
    samples: Array, begin: int, stride: int, count: int, shared: float, scale: float
) -> tuple[float, float, float]:
    """Join slabs in series, as resistors with leaks. Gives what passes, and the leak seen from each end."""
    last = samples[np.uint64(begin)]
    passed, absorbed = _slab((last - shared) * scale)
    through, near, far = passed, absorbed, absorbed
    for slab in range(1, count):
        rate = samples[np.uint64(begin + slab * stride)]
        if rate != last:
            last = rate
            passed, absorbed = _slab((last - shared) * scale)
        leak = far + absorbed
        share = 1 / (through + leak + passed)
        near += through * leak * share
        far = absorbed + passed * leak * share
        through = max(through * passed * share, _FAINTEST)
    return through, near, far


@kernel
def _fit(
    axis: int,
    flow: Array,
    lines: Array,
    centres: Array,
    distance: Array,
    shared: float,
    spacing: float,
    noise: float,
    carried: Array,
    out: Array,
) -> None:
    """The rates along one axis. What a cell needs of the link below it is `carried` from the cell that made it."""
    ny, nx = centres.shape
    samples, cells, stride = lines.reshape(-1), ny if axis else nx, nx if axis else 1
    pieces = len(samples) // centres.size
    half, unit = pieces // 2, noise / spacing**2
    scale, per_unit, to_peclet = 1 / (unit * pieces**2), 1 / unit, spacing / noise
    for j in range(ny):
        for i in range(nx):
            cell, first, slot = (j, j * nx * pieces + i, i) if axis else (i, (j * nx + i) * pieces, 0)
            down, down_leak, down_drift = carried[slot, 0], carried[slot, 1], carried[slot, 2]
            if cell == 0:
                through, near, far = _link(samples, first, stride, half, shared, scale)
                down, down_leak, down_drift = 0.0, (far + through * near / (through + near)) * pieces, 1.0
            inner = cell < cells - 1
            through, near, far = _link(samples, first + half * stride, stride, pieces if inner else half, shared, scale)
            if inner:
                peclet = flow[j, i] * to_peclet
                against = _bernoulli(abs(peclet))
                up, up_leak, up_drift = through * pieces, near * pieces, against + max(peclet, 0.0)
                carried[slot, 0], carried[slot, 1], carried[slot, 2] = up, far * pieces, against + max(-peclet, 0.0)
            else:
                up, up_leak, up_drift = 0.0, (near + through * far / (through + far)) * pieces, 1.0
            if distance[0, j, i] <= 1:
                down, down_leak = 0.0, down_leak * distance[0, j, i] + 1 / distance[0, j, i]
            if distance[1, j, i] <= 1:
                up, up_leak = 0.0, up_leak * distance[1, j, i] + 1 / distance[1, j, i]
            # Scaling a cell's equation keeps its steady state. This scale makes hops through even paint as fast as
            # free ones, so that the explicit step is also right to fourth order in time.
            passed, absorbed = _slab(min((centres[j, i] - shared) * per_unit, STEEPEST_DECAY**2))
            speed = unit / max(passed, down, up)
            out[0, j, i] = speed * down * down_drift
            out[1, j, i] = speed * up * up_drift
            out[2, j, i] = speed * (down_leak + up_leak)
            out[3, j, i] = unit * 2 * absorbed / passed
