"""The exact law of the steered crowd: ψ times the forward density under killing, started from ρ₀/ψ(·, 0)."""

from dataclasses import dataclass

import numpy as np
lazy from scipy import ndimage

from lab.diffusion.solution import Solution
from lab.diffusion.splitting import SplitDiscretisation
from solvers.grid.interpolate import deposit
from solvers.grid.time_stepping import Method
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh, mean_position, wrapped

FAINTEST = np.float32(-50)
"""The log of a share of the peak that counts as none."""
NEGLIGIBLE = -100.0
"""The log of a mass that no digit feels. With that in each cell in place of none, plain floats can hold the density."""


@dataclass(frozen=True)
class Density:
    """mass: (time, ny, nx) the chance of each cell. marginals: (time, cells) for each axis. mean: (time, 2).
    typical_peak: the median over time of the largest mass, which a colour scale can hold on to.
    """

    mesh: Mesh
    times: Array
    mass: Array
    marginals: tuple[Array, Array]
    mean: Array
    typical_peak: float

    @classmethod
    def of(cls, mesh: Mesh, times: Array, mass: Array) -> Density:
        """The density whose `mass` (time, ny, nx) sums to 1 at each time, with its marginals and mean."""
        along_x, along_y = mass.sum(axis=1), mass.sum(axis=2)
        given = zip((mesh.xs, mesh.ys), (along_x, along_y), mesh.periods, strict=True)
        mean = np.column_stack([mean_position(*each) for each in given])
        return cls(mesh, times, mass, (along_x, along_y), mean, float(np.median(mass.max(axis=(1, 2)))))

    def variance(self, axis: int) -> Array:
        """(time,)"""
        shares = self.marginals[axis].astype(np.float64)
        centres = wrapped((self.mesh.xs, self.mesh.ys)[axis] - self.mean[:, axis, None], self.mesh.periods[axis])
        return (shares * centres**2).sum(axis=1)


def steered_density(solution: Solution, checkpoint: Checkpoint, stride: int = 1) -> Density:
    """The exact law of the steered crowd, at one in `stride` of the solution's slices."""
    mesh, schedule, psi = solution.mesh, solution.schedule, solution.slices.logs
    level = solution.discretised(solution.lam, checkpoint)
    if isinstance(level, SplitDiscretisation):
        return _followed(level, solution, stride)
    if solution.problem.infinite_horizon:
        schedule = level.affordable()
    elif stride > 1:
        psi = psi[schedule.kept.searchsorted(schedule.thinned(stride).kept)]
    start = deposit(mesh, solution.problem.walls, psi[0], level.points, level.weights)
    log_start = np.full(mesh.shape, -np.inf if schedule.method is Method.LOGARITHMIC else NEGLIGIBLE)
    log_start[start > 0] = np.log(start[start > 0]) - psi[0][start > 0]
    forward = level.forward(log_start, schedule.thinned(stride))
    mass = forward.logs
    mass += psi[:1] if solution.problem.infinite_horizon else psi
    mass -= np.maximum(mass.max(axis=(1, 2), keepdims=True), np.float32(-1e38))
    np.exp(np.maximum(mass, FAINTEST, out=mass), out=mass)
    mass *= mass > 2 * np.exp(FAINTEST)
    mass /= np.maximum(mass.sum(axis=(1, 2), keepdims=True), 1)
    return Density.of(mesh, forward.times, mass)


def _followed(level: SplitDiscretisation, solution: Solution, stride: int) -> Density:
    """By the steered drift itself, since a forward density with no noise along an axis is too sharp for logs."""
    schedule = (level.affordable() if solution.problem.infinite_horizon else solution.schedule).thinned(stride)
    mass = level.steered_mass(schedule, solution.slices)
    arrived = np.maximum(-np.diff(mass.sum(axis=(1, 2), keepdims=True), axis=0, prepend=1), 0)
    np.maximum(mass, 0, out=mass)
    if level.goal:  # what has left since the last slice stays on the goal's rim, where the crowd is now
        rim = mass * (ndimage.binary_dilation(level.goal.cells) & ~level.goal.cells)
        mass += np.cumsum(arrived * rim / np.maximum(rim.sum(axis=(1, 2), keepdims=True), 1e-30), axis=0)
    mass /= np.maximum(mass.sum(axis=(1, 2), keepdims=True), 1e-30)
    return Density.of(solution.mesh, schedule.times, mass)
