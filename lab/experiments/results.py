"""What the results of all the experiments have in common, so that one code draws and saves them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lab.experiments import finish
from lab.experiments.steer.crowds import Crowds
from lab.experiments.steer.density import Density
from lab.experiments.steer.rejection import Kept
from lab.experiments.steer.rollouts import ended
from lab.scene.edits import build
from lab.scene.frame import Frame
from lab.scene.model import Scene
from solvers.grid.march import slice_at
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.clock import TIMES


class Figure(NamedTuple):
    """A number, and an estimate of its error if there is one yet."""

    value: float
    error: float | None = None

    def readouts(self, name: str) -> dict[str, float | None]:
        known = math.isfinite(self.value)
        return {name: self.value if known else None, f"{name}_error": self.error if known else None}


@dataclass(frozen=True)
class Movie:
    """values: (time, ny, nx) of a field in the user's units, at rising reduced `times`."""

    mesh: Mesh
    times: Array
    values: Array

    @classmethod
    def still(cls, mesh: Mesh, values: Array) -> "Movie":
        return cls(mesh, np.array([0.0, 1.0]), np.stack([values, values]))

    @classmethod
    def of_mass(cls, frame: Frame, mesh: Mesh, times: Array, mass: Array) -> "Movie":
        """A density, from the chance of each cell."""
        return cls(mesh, times, mass / np.float64(math.prod(mesh.spacings) * frame.length**frame.dimensions))

    def at(self, time: float) -> Array:
        return slice_at(self.times, self.values, time)


@dataclass(frozen=True)
class Result:
    """All that is known so far. While the user edits, the later parts may belong to a slightly older scene.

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
    def headline(self) -> tuple[str, Figure] | None:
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
        # Systematic resampling, which leaves equally weighted survivors as they are.
        picks = np.searchsorted(np.cumsum(kept.weights), (np.arange(kept.count) + 0.5) / max(kept.count, 1))
        paths["kept"] = kept.paths[:, :, np.minimum(picks, kept.count - 1)]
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


def resampled(values: Array, mesh: Mesh, other: Mesh) -> Array:
    """(…, ny, nx) on another grid over the same rectangle, by straight lines between the centres."""
    if mesh == other:
        return values
    for axis, old, new in ((-1, mesh.nx, other.nx), (-2, mesh.ny, other.ny)):
        places = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        below, share = places.astype(int), (places % 1).reshape(-1, *[1] * (-1 - axis))
        lower, upper = values.take(below, axis), values.take(np.minimum(below + 1, old - 1), axis)
        with np.errstate(invalid="ignore"):
            blend = lower + share * (upper - lower)
        values = np.where(np.isfinite(blend), blend, np.where(share > 0.5, upper, lower))
    return values
