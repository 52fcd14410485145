"""What the results of all the experiments have in common, so that one code draws and saves them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.diffusion.density import Density
from lab.diffusion.rejection import Kept
from lab.diffusion.steering import ended
from lab.estimate import Estimate
from lab.experiments import finish
from lab.movie import Movie, resampled
from lab.scene.edits import build
from lab.scene.frame import Frame
from lab.scene.model import Scene
from lab.weighing import systematic_picks
from solvers.jit import Array, Checkpoint
from solvers.paths.clock import TIMES


@dataclass(frozen=True)
class Result:
    """All that is known so far of one scene.

    An `answer` says whether it is `final`, and has a `notice` of what stands in its way. `density` is the exact law of
    the `kept` paths, and `log_acceptance` their exact share.
    """

    answer: Any = None
    crowds: Crowds | None = None
    density: Density | None = None
    kept: Kept | None = None
    log_acceptance: float | None = None

    @property
    def horizon(self) -> float | None:
        """The user's time at the end of the clock, once that is known."""
        return self.crowds.horizon if self.crowds else None

    @property
    def plays(self) -> bool:
        """Whether there is yet anything that moves with time."""
        return self.crowds is not None

    @property
    def rests_from(self) -> float:
        """The share of the clock after which nothing moves."""
        return 1.0

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        """The one number to compare two results by, with its symbol."""
        raise NotImplementedError


class Report(NamedTuple):
    """In the `readouts`, a number that is infinite or undefined is None."""

    readouts: dict[str, Any]
    arrays: Callable[[], dict[str, Array]]


def reporting(
    readouts: Callable[[Any], dict[str, Any]], movies: Callable[[Any, Frame], Mapping[str, Movie]]
) -> Callable[[Scene, int | None, Checkpoint], Report]:
    """The report of an experiment whose last result holds all that it says."""

    def report(scene: Scene, crowd: int | None, checkpoint: Checkpoint) -> Report:
        result = finish(build(scene, {"sampling.crowd": crowd} if crowd else {}), (), checkpoint)
        frame = Frame.of(scene.world).lasting(result.crowds.horizon)
        paths = paths_of(result.crowds, result.kept) if crowd else {}
        said = readouts(result)
        said.setdefault("notice", result.answer.notice or None)
        return Report(said, lambda: arrays_of(frame, movies(result, frame), paths))

    return report


def paths_of(crowds: Crowds, kept: Kept | None) -> dict[str, Array]:
    paths = {"passive": ended(crowds.passive, crowds.last_tick)}
    if crowds.steered is not None:
        paths["steered"] = crowds.steered
    if kept:
        paths["kept"] = kept.paths[:, :, systematic_picks(kept.weights)]
    return paths


def arrays_of(frame: Frame, movies: Mapping[str, Movie], paths: Mapping[str, Array]) -> dict[str, Array]:
    """Fields (time, x, y), all on the first one's grid, and paths (time, particle, dimension), all at the times `t`."""
    first = next(iter(movies.values()))
    # Paths exist only at the ticks of their clock, whereas fields can be read between their slices.
    times = TIMES if paths else max((movie.times for movie in movies.values()), key=len)
    arrays = {"t": times * frame.horizon, "x": frame.restore(0, first.mesh.xs)}
    if frame.planar:
        arrays["y"] = frame.restore(1, first.mesh.ys)
    for name, movie in movies.items():
        field = np.stack([resampled(movie.at(time), movie.mesh, first.mesh) for time in times]).swapaxes(1, 2)
        arrays[name] = field if frame.planar else field[:, :, 0]
    axes = range(frame.dimensions)
    return arrays | {name: np.stack([frame.restore(k, each[:, k]) for k in axes], -1) for name, each in paths.items()}
