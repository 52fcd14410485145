"""The backward equation with no logarithm: the expectation of a payoff of either sign."""

import math
from collections.abc import Callable
from typing import override

import numpy as np

from lab.diffusion.discretisation import Discretisation
from lab.diffusion.terminal import Terminal, TerminalTable
from lab.fields.footprints import Footprint
from solvers.grid.terminal import project
from solvers.jit import Array

FLOOR = 1e-200


class Payoff(Terminal):
    """A Φ whose own mean is wanted, and not that of exp(−Φ/λ)."""

    @override
    def for_particles(self, lam: float) -> TerminalTable:
        return super().for_particles(math.inf)


def payoff_on(level: Discretisation, sample: Callable[[Array, Array, Footprint], Array], pieces: int) -> Array:
    """(ny, nx) of a payoff's mean around each centre, so that a kink or a step counts where it stands."""
    fine = level.mesh.divided(pieces, pieces)
    samples = sample(fine.xs, fine.ys, Footprint.of(fine))
    if level.problem.motion.is_split:  # whose cubics need no tents, which would reflect at a periodic edge
        means = samples.reshape(level.mesh.ny, -1, level.mesh.nx, pieces).mean(axis=(1, 3))
        return np.where(level.final_cut_cells.dead, 0.0, means)
    least = samples.min()
    lifted = np.exp(project(np.log(samples - least + FLOOR), level.final_cut_cells))
    means = np.maximum(lifted - 2 * FLOOR, 0) + least
    return np.where(level.final_cut_cells.dead, 0.0, means)
