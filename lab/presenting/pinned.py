"""A pinned answer, to hold later ones against."""

import functools
from dataclasses import dataclass

import numpy as np

from lab.diffusion.steering import ended
from lab.results.result import Result
from lab.scene.frame import Frame
from lab.scene.model import Scene
from lab.statistics.estimate import Estimate
from solvers.jit import Array
from solvers.paths.time_steps import TIMES


@dataclass(frozen=True, eq=False)
class PinnedAnswer:
    """`paths` are the steered crowd's, or else the passive one's, in the reduced coordinates of `frame`.

    The fields themselves are let go.
    """

    frame: Frame
    symbol: str
    figure: Estimate
    paths: Array | None

    @classmethod
    def of(cls, scene: Scene, result: Result) -> PinnedAnswer | None:
        """A result's headline and crowd; None if it does not have them yet."""
        if not (result.headline and result.plays):
            return None
        if not (crowds := result.crowds):
            return cls(scene.frame, *result.headline, None)
        steers = crowds.steered is not None or crowds.cost_summary.lost
        paths = crowds.steered if steers else ended(crowds.passive, crowds.last_tick)
        return cls(scene.frame.lasting(crowds.horizon), *result.headline, paths)

    def paths_in(self, frame: Frame) -> Array | None:
        """The same places at the same times, in a world that has since been given other edges or another horizon."""
        if self.paths is None or frame.planar != self.frame.planar:
            return None
        return self.paths if frame == self.frame else _moved(self, frame)


@functools.lru_cache(maxsize=1)
def _moved(ghost: PinnedAnswer, frame: Frame) -> Array:
    assert ghost.paths is not None
    old = ghost.frame
    ticks = np.rint(np.interp(TIMES * frame.horizon / old.horizon, TIMES, np.arange(len(TIMES)))).astype(int)
    shift = (np.array(old.origin) - frame.origin)[:, None] / frame.length
    return ghost.paths[ticks] * np.float32(old.length / frame.length) + shift.astype(np.float32)
