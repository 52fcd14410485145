"""The distance from the origin after each step X′ = pull·X + width·ξ, and how likely a free step was to do the same."""

import numpy as np

from solvers.jit import Array, kernel


@kernel
def walk(pulls: Array, widths: Array, spreads: Array, along: Array, rest: Array, radii: Array, logs: Array) -> None:
    """along, rest: (step, path) ξ along X, and the squared length of the rest of it. `along` becomes that of X′.

    `logs` gain the log of a free step's chance over this one's, but for the factor (width/spread)^d.
    """
    for step in range(len(pulls)):
        before, after, ahead, aside = radii[step], radii[step + 1], along[step], rest[step]
        pull, width, precision = pulls[step], widths[step], 0.5 / spreads[step] ** 2
        for p in range(len(logs)):
            forward, sideways = pull * before[p] + width * ahead[p], width * width * aside[p]
            logs[p] += (ahead[p] ** 2 + aside[p]) / 2 - ((forward - before[p]) ** 2 + sideways) * precision
            ahead[p], after[p] = forward, np.sqrt(forward * forward + sideways)
