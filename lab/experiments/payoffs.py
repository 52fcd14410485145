"""The backward equation with no logarithm: the expectation of a payoff of either sign."""

from collections.abc import Callable

import numpy as np

from lab.experiments.steer.level import Level, pieces_for
from solvers.grid.terminal import project
from solvers.jit import Array


def payoff_on(level: Level, sample: Callable[[Array, Array], Array], jumps: bool) -> Array:
    """(ny, nx) of a payoff's mean around each centre, so that a kink or a step counts where it stands."""
    pieces = pieces_for(level.mesh, jumps)
    fine = level.mesh.divided(pieces, pieces)
    samples = sample(fine.xs, fine.ys)
    least = samples.min()
    means = np.exp(project(np.log(samples - least + 1e-200), level.last_reach)) + least
    return np.where(level.last_reach.dead, 0.0, means)
