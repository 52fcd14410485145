"""Where paths end, for the two kinds of bridge."""

from dataclasses import dataclass
from typing import override

import numpy as np

from lab.diffusion.problem import Problem, StartLaw
from lab.diffusion.start_law import quadrature
from lab.diffusion.terminal import Terminal, TerminalTable
from lab.fields.field import Field
from lab.fields.footprints import POINT, Footprint
from lab.fields.tables import cost_table
from lab.scene.continuous import EndScene
from solvers.grid.interpolate import deposit
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.walls import Walls

FORBIDDEN = 1e7
"""The cost, in units of λ, of ending where no path may."""


@dataclass(frozen=True, eq=False)
class Tabled(Terminal):
    """A Φ that is known only on a grid, as particles read it."""

    mesh: Mesh
    costs: Array

    __eq__, __hash__ = object.__eq__, object.__hash__

    @override
    def sample(self, xs: Array, ys: Array, over: Footprint = POINT) -> Array:
        mesh = self.mesh
        columns = np.clip((xs * mesh.nx / mesh.width).astype(int), 0, mesh.nx - 1)
        rows = np.clip((ys * mesh.ny / (mesh.height or 1)).astype(int), 0, mesh.ny - 1)
        return self.costs[rows][:, columns].astype(np.float64)

    @override
    def for_particles(self, lam: float) -> TerminalTable:
        return TerminalTable(self.costs, 0.0, False)


@dataclass(frozen=True)
class Within(Terminal):
    """The Φ for which exp(−Φ/λ) is 1 in the region that is its field, and 0 elsewhere."""

    lam: float

    def _of(self, shares: Array) -> Array:
        return -self.lam * np.maximum(log_of(np.minimum(shares, 1)), -FORBIDDEN)

    @override
    def sample(self, xs: Array, ys: Array, over: Footprint = POINT) -> Array:
        return self._of(
            self.field.sample(xs, ys, over=over._replace(coldness=0.0))[0] if over.has_extent else self._at(xs, ys)
        )

    def _at(self, xs: Array, ys: Array) -> Array:
        return self.field.sample(xs, ys, dtype=np.bool_)[0].astype(float)

    @override
    def for_particles(self, lam: float) -> TerminalTable:
        return TerminalTable(self._of(cost_table(self.field).values[0]).astype(np.float32), 0.0, True)

    @property
    def least(self) -> float:
        return 0.0


def end_of(scene: EndScene, problem: Problem) -> StartLaw | None:
    """The law of the end, if the scene has one."""
    frame, end = problem.frame, scene.end
    law = StartLaw(frame.reduce(end.at or frame.origin), end.spread / frame.length, Field.of(scene, "end.region"))
    return law if end.at or law.is_region else None


def mass_on(mesh: Mesh, law: StartLaw, walls: Walls, at_the_end: bool) -> Array:
    """(ny, nx) the chance of each cell, under a law that the first or the last of the walls cut away."""
    epoch = len(walls.times) - 2 if at_the_end else 0
    standing = walls.held(epoch)
    mass = deposit(mesh, standing, np.zeros(mesh.shape, np.float32), *quadrature(law, standing, min(mesh.spacings)))
    return mass / (mass.sum() or 1)


def log_of(mass: Array) -> Array:
    """The log of each mass, with −∞ for none."""
    return np.log(mass, out=np.full(mass.shape, -np.inf), where=mass > 0)
