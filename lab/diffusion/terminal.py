"""The terminal cost Φ, as the grid and the particles read it."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.fields.field import Field
from lab.fields.footprints import POINT, Footprint
from lab.fields.minima import lowest_places
from lab.fields.tables import cost_table
from lab.scene.continuous import ContinuousScene
from lab.scene.model import Scene
from solvers.grid.cut_cells import CutCells
from solvers.grid.terminal import project
from solvers.jit import Array
from solvers.mesh import Mesh, wrapped

ZOOMS, ZOOM = 3, 48


class TerminalTable(NamedTuple):
    """Φ is `costs` (ny, nx) plus a pull of this `weight` toward the target. A `stepwise` table is read cell by cell,
    and any other between its centres."""

    costs: Array
    weight: float
    stepwise: bool


@dataclass(frozen=True)
class Terminal:
    """Φ: a field, plus weight·|x − target|² in reduced coordinates."""

    field: Field
    target: tuple[float, float]
    weight: float

    @classmethod
    def of(cls, scene: Scene) -> Terminal:
        """A scene's terminal cost, with the pull of its target if it has one."""
        frame, field = scene.frame, Field.of(scene, "cost.terminal")
        if isinstance(scene, ContinuousScene) and (target := scene.aim):
            return cls(field, frame.reduce(target.at), target.weight * frame.length**2)
        return cls(field, (0.0, 0.0), 0.0)

    def sample(self, xs: Array, ys: Array, over: Footprint = POINT) -> Array:
        """Φ (ny, nx) in the user's units, at reduced coordinates."""
        offsets = zip((xs - self.target[0], ys[:, None] - self.target[1]), self.field.frame.periods, strict=True)
        across, up = (self.weight * wrapped(*each) ** 2 for each in offsets)
        return across + up if self.field.is_zero else self.field.sample(xs, ys, over=over)[0] + across + up

    def for_particles(self, lam: float) -> TerminalTable:
        """Φ as a table. A cell that hides detail holds −λ log of its mean of exp(−Φ/λ)."""
        sharp = self.field.is_sharp
        return TerminalTable(cost_table(self.field, coldness=sharp / lam).values[0], self.weight, sharp)

    @property
    def least(self) -> float:
        return _least(self)

    def pieces_for(self, mesh: Mesh) -> int:
        """How many samples a cell needs along each side. Each grid has others, so that refinement sees their error."""
        cells = max(mesh.shape)
        if not mesh.planar:
            return max(-(-(65_536 if self.field.is_sharp else 4096) // cells), 3)
        if self.field.is_sharp:
            return 7 if cells <= 96 else 5 if cells <= 256 else 3
        return (3 if cells <= 256 else 2 if cells <= 512 else 1) if self.field.formula else -(-192 // cells)

    def log_psi_on(self, mesh: Mesh, lam: float, cut_cells: CutCells) -> Array:
        """(ny, nx) the log of the mean of exp(−Φ/λ) around each centre."""

        def logs_on(fine: Mesh, columns: slice = slice(None), rows: slice = slice(None)) -> Array:
            over = Footprint.of(fine)._replace(coldness=1 / lam)
            return self.sample(fine.xs[columns], fine.ys[rows], over) * (-1 / lam)

        pieces = self.pieces_for(mesh)
        logs = project(logs_on(mesh.divided(pieces, pieces)), cut_cells)

        # A cold ψ can be a spike between the samples, so the cells around the best are sampled again, far closer.
        best = divmod(int(logs.argmax()), mesh.nx)
        inner, outer = (
            tuple(slice(max(k - r, 0), min(k + r + 1, n)) for k, n in zip(best, mesh.shape, strict=True))
            for r in (1, 2)
        )
        if logs[best] > logs[outer].min() + 2 and pieces < ZOOM:
            rows, columns = (slice(each.start * ZOOM, each.stop * ZOOM) for each in outer)
            nearby = CutCells(cut_cells.distance[..., outer[0], outer[1]].copy(), cut_cells.dead[outer])
            closer = np.empty_like(logs)
            closer[outer] = project(logs_on(mesh.divided(ZOOM, ZOOM), columns, rows), nearby)
            logs[inner] = closer[inner]
        return logs

    def log_psi_at_centres(self, mesh: Mesh, lam: float) -> Array:
        """(ny, nx) of −Φ/λ. A cell that holds something finer than the centres can show takes its mean instead."""
        centres = self.sample(mesh.xs, mesh.ys) * (-1 / lam)
        if not self.field.is_sharp:
            return centres
        means = self.sample(mesh.xs, mesh.ys, Footprint.of(mesh)._replace(coldness=1 / lam)) * (-1 / lam)
        padded = np.pad(centres, 1, mode="edge")
        around = np.stack([padded[j : j + mesh.ny, i : i + mesh.nx] for j in range(3) for i in range(3)])
        return np.where(means > around.max(axis=0), means, centres)


@functools.lru_cache(maxsize=4)
def least_on(terminal: Terminal, region: Field) -> float:
    """The least Φ within a region, in the user's units; or anywhere, if the region is empty."""
    if terminal.field.is_zero and not terminal.weight:
        return 0.0
    mesh = Mesh.covering(region.frame.width, region.frame.height, 512 if region.frame.planar else 16_384)
    touched = region.sample(mesh.xs, mesh.ys, dtype=np.bool_, over=Footprint.of(mesh, "any"))[0]
    within = terminal.sample(mesh.xs, mesh.ys)[touched]
    return float(within.min()) if len(within) else terminal.least


@functools.lru_cache(maxsize=4)
def _least(terminal: Terminal) -> float:
    """min Φ, by a look at the whole world and then closer and closer ones around the best point."""
    field, frame = terminal.field, terminal.field.frame
    mesh = Mesh.covering(frame.width, frame.height, (384 if field.jumps else 128) if frame.planar else 8192)
    axes, least = [mesh.xs, mesh.ys], np.inf
    for _ in range(ZOOMS + 1):
        values = terminal.sample(axes[0], axes[1])
        best = np.unravel_index(values.argmin(), values.shape)[::-1]
        least = min(least, float(values.min()))
        for axis, side in enumerate(frame.sides):
            at, step = axes[axis][best[axis]], axes[axis][1] - axes[axis][0]
            axes[axis] = np.linspace(max(at - step, 1e-9), min(at + step, side - 1e-9), 33)
    if field.formula and field.is_sharp:
        x, y = (float(frame.restore(axis, at)) for axis, at in enumerate(terminal.target))
        pull = f"{terminal.weight / frame.length**2!r} * ((x - {x!r})^2 + (y - {y!r})^2)"
        ((x, y),) = lowest_places(field, field.formula.plus(pull))
        if not np.isnan(x):
            least = min(least, terminal.sample(np.array([x]), np.array([y])).item())
    return least
