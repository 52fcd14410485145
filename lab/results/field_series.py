"""A field through time, in the user's units."""

import math
from dataclasses import dataclass

import numpy as np

from lab.diffusion.density import Density
from lab.diffusion.solution import Solution
from lab.scene.frame import Frame
from solvers.grid.time_stepping import slice_at
from solvers.jit import Array
from solvers.mesh import Mesh


@dataclass(frozen=True)
class FieldSeries:
    """values: (time, ny, nx) of a field in the user's units, at rising reduced `times`."""

    mesh: Mesh
    times: Array
    values: Array

    @classmethod
    def still(cls, mesh: Mesh, values: Array) -> FieldSeries:
        """One field (ny, nx) that stands for all time."""
        return cls(mesh, np.array([0.0, 1.0]), np.stack([values, values]))

    @classmethod
    def of_mass(cls, frame: Frame, mesh: Mesh, times: Array, mass: Array) -> FieldSeries:
        """A density, from the chance of each cell."""
        return cls(mesh, times, mass / np.float64(math.prod(mesh.spacings) * frame.length**frame.dimensions))

    @classmethod
    def of_density(cls, frame: Frame, density: Density) -> FieldSeries:
        """A density per unit of the user's length or area."""
        return cls.of_mass(frame, density.mesh, density.times, density.mass)

    @classmethod
    def of_value(cls, solution: Solution) -> FieldSeries:
        """V in the user's units; ∞ in walls."""
        slices = solution.slices
        return cls(solution.mesh, slices.times, -solution.lam * (slices.logs + slices.tops[:, None, None]))

    def at(self, time: float) -> Array:
        """(ny, nx) at a share of the horizon."""
        return slice_at(self.times, self.values, time)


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
