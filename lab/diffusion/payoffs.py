"""The backward equation with no logarithm: the expectation of a payoff of either sign."""

from collections.abc import Callable

import numpy as np

from lab.diffusion.level import Level, pieces_for
from solvers.grid.terminal import project
from solvers.jit import Array

FLOOR = 1e-200


def payoff_on(level: Level, sample: Callable[[Array, Array], Array], jumps: bool) -> Array:
    """(ny, nx) of a payoff's mean around each centre, so that a kink or a step counts where it stands."""
    pieces = pieces_for(level.mesh, jumps)
    fine = level.mesh.divided(pieces, pieces)
    samples = sample(fine.xs, fine.ys)
    least = samples.min()
    lifted = np.exp(project(np.log(samples - least + FLOOR), level.last_reach))
    means = np.maximum(lifted - 2 * FLOOR, 0) + least
    return np.where(level.last_reach.dead, 0.0, means)
