"""A mixture of Gaussians under noise. Time runs from noise to data: at time t the data have diffused for 1 − t."""

from dataclasses import dataclass

import numpy as np

from lab.experiments.guidance.settings import GuidanceScene
from lab.scene.frame import Frame
from solvers.jit import Array
from solvers.mesh import Mesh

FAINTEST = -300.0


@dataclass(frozen=True)
class Mixture:
    """In reduced units. `wanted` marks the components of the chosen class."""

    frame: Frame
    noise: float
    centres: Array
    spreads: Array
    weights: Array
    wanted: Array
    scale: float
    final: bool = True
    notice: str = ""

    @classmethod
    def of(cls, scene: GuidanceScene) -> Mixture:
        """A scene's components and guidance, in reduced units."""
        frame, parts = scene.frame, scene.component
        weights = np.array([part.weight for part in parts])
        return cls(
            frame,
            scene.world.noise * frame.horizon / frame.length**2,
            np.array([frame.reduce(part.at) for part in parts]),
            np.array([part.spread / frame.length for part in parts]),
            weights / weights.sum(),
            np.array([part.label == scene.guidance.label for part in parts]),
            scene.guidance.scale,
        )

    @property
    def share(self) -> float:
        """Of the chosen class in the data."""
        return float(self.weights[self.wanted].sum())

    def density(self, mesh: Mesh, times: Array, of_class: bool) -> Array:
        """(time, ny, nx) of p(x), or of p(x, class)."""
        (across, _), (up, _) = self._factors(0, mesh.xs, times), self._factors(1, mesh.ys, times)
        return (up * self._weights(of_class)).swapaxes(1, 2) @ across

    def score(self, mesh: Mesh, times: Array, of_class: bool) -> Array:
        """(time, 2, ny, nx) of the gradient of that density's log."""
        (across, d_across), (up, d_up) = self._factors(0, mesh.xs, times), self._factors(1, mesh.ys, times)
        up, d_up = ((each * self._weights(of_class)).swapaxes(1, 2) for each in (up, d_up))
        scores = np.empty((len(times), 2, *mesh.shape), np.float32)
        for k in range(len(times)):
            inverse = 1 / (up[k] @ across[k])
            scores[k] = (up[k] @ d_across[k]) * inverse, (d_up[k] @ across[k]) * inverse
        return scores

    def guided(self, mesh: Mesh, times: Array) -> Array:
        """log of p·h^scale, where h = p(class | x). The guided drift is 2T times its gradient."""
        plain, joint = (np.log(self.density(mesh, times, of_class)) for of_class in (False, True))
        return plain + self.scale * (joint - plain)

    def classify(self, points: Array) -> Array:
        """p(class | x) of data at `points` (2, n)."""
        across, up = (self._factors(axis, points[axis].astype(np.float64), np.ones(1))[0][0] for axis in range(2))
        each = across * up * self.weights[:, None]
        return each[self.wanted].sum(axis=0) / each.sum(axis=0)

    def _weights(self, of_class: bool) -> Array:
        return (self.weights * (self.wanted | (not of_class)))[:, None]

    def _factors(self, axis: int, places: Array, times: Array) -> tuple[Array, Array]:
        """(time, component, place) of each Gaussian along an axis, with its images in the edges; and its slope."""
        side = self.frame.sides[axis]
        variances = np.minimum(self.spreads**2 + 2 * self.noise * (1 - times[:, None]), 4 * side**2)[:, :, None]
        reach = int(np.ceil(2.5 * np.sqrt(variances.max()) / side))
        values, slopes = np.zeros((2, len(times), len(self.spreads), len(places)))
        for shift in 2 * side * np.arange(-reach, reach + 1):
            for sign in (1, -1):
                apart = places - (shift + sign * self.centres[:, axis, None])
                bell = np.exp(np.maximum(-(apart**2) / (2 * variances), FAINTEST - np.abs(apart))) / np.sqrt(
                    2 * np.pi * variances
                )
                values += bell
                slopes -= bell * apart / variances
        return values, slopes
