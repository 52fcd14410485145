"""The steered crowd held against the survivors of rejection, at one time."""

import math
from typing import NamedTuple

import numpy as np

from lab.diffusion.rejection import Kept
from lab.scene.frame import Frame
from lab.statistics import same_law as law
from solvers.jit import Array
from solvers.paths.time_steps import positions_at, tick_at


class SameLaw(NamedTuple):
    """histograms: for each axis, the crowd's and the survivors'. distance: Kolmogorov and Smirnov's, in the worst of
    the axes. limit: what it stays within 19 times in 20, if the laws are the same. effective: the number of independent
    survivors that these are worth, which is 0 if there are none."""

    histograms: list[tuple[Array, Array]]
    distance: float
    limit: float
    effective: float

    @classmethod
    def of(cls, steered: Array, kept: Kept, frame: Frame, time: float) -> SameLaw:
        """`steered` are paths (time, 2, particle), and `time` a share of the horizon."""
        crowd, survivors = (positions_at(each, time, frame.periods) for each in (steered, kept.paths))
        sides = frame.sides
        pairs = [
            (law.histogram(crowd[axis], side), law.histogram(survivors[axis], side, kept.weights))
            for axis, side in enumerate(sides)
        ]
        effective, margin = kept.effective_at(tick_at(time)[0]), 1.0
        if kept.runs is not None and (runs := len(np.unique(kept.runs))) > 3:
            for axis, side in enumerate(sides):
                each = zip(np.split(survivors[axis], runs), np.split(kept.weights, runs), strict=True)
                scattered = law.size_by_scatter([law.histogram(places, side, weights) for places, weights in each])
                effective = min(effective, scattered)
            margin = math.sqrt((runs - 1) / (runs - 3))  # since that scatter is itself known only from a few runs
        if not effective:
            return cls(pairs, math.nan, math.nan, 0.0)
        limit = law.chance_distance(crowd.shape[1], effective / margin**2, len(pairs))
        return cls(pairs, max(law.distance(*pair) for pair in pairs), limit, effective)
