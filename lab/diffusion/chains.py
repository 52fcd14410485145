"""A problem's fields on one grid, epoch by epoch: as a Markov chain, or as the terms of the equation for log ψ."""

import copy
import functools
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lab.diffusion.problem import Motion, Problem
from lab.fields.field import Field
from lab.fields.footprints import POINT, Footprint
from lab.fields.tables import flow_along
from lab.fields.timeline import INSTANT, middles
from solvers.grid.chain import Chain, Killing, build_chain, culling_chain, resisted
from solvers.grid.cut_cells import CutCells, cut_cells_on, free_shares
from solvers.grid.goals import Goal
from solvers.grid.low_noise import Terms
from solvers.jit import Array
from solvers.mesh import Mesh

LINE_SAMPLES_AT_ONCE = 2**19
Sampler = Callable[[Array], Array]
"""Takes the ends of some epochs to (epoch, ny, nx)."""


class Chains:
    """`lam` is the λ of the linear equation."""

    def __init__(self, problem: Problem, lam: float, mesh: Mesh, epochs: Array, goal: Goal | None) -> None:
        self.problem, self._mesh, self.epochs, self._goal = problem, mesh, epochs, goal
        self._scale, running = problem.frame.horizon / lam, problem.running
        cell, pieces = Footprint.of(mesh), _pieces_for(running, mesh)
        paint = Footprint(grain=max(mesh.spacings) / pieces, speck=cell.speck)
        along_x, along_y = mesh.divided(pieces, 1), mesh.divided(1, pieces)
        self._centres = self._by_epoch(running, mesh, paint)
        self._means = self._by_epoch(running, mesh, cell, in_time=True)
        self._lines = [
            self._by_epoch(running, along_x, paint._replace(width=along_x.spacings[0])),
            self._by_epoch(running, along_y, paint._replace(height=along_y.spacings[-1])),
        ][: len(mesh.spacings)]
        self._latest: tuple[object, Chain] | None = None
        self._flows = [
            self._batched(functools.partial(_flow, problem.motion, mesh, axis)) for axis in range(len(mesh.spacings))
        ]

    def at_lambda(self, lam: float) -> Chains:
        """The chains at another λ, from the same samples."""
        other = copy.copy(self)
        other._scale = self.problem.frame.horizon / lam
        return other

    def _batched(self, sample: Sampler) -> Callable[[int], Array]:
        """A line is sampled for many epochs at once, and a plane for one at a time."""
        size = 1 if self._mesh.planar else max(LINE_SAMPLES_AT_ONCE // max(self._mesh.nx, 4096), 1)
        epochs = self.epochs  # to hold `self` would make a cycle, and keep its arrays until that is collected
        batch = functools.lru_cache(maxsize=1)(lambda first: sample(epochs[first : first + size + 1]))
        return lambda epoch: (samples := batch(epoch - epoch % size))[min(epoch % size, len(samples) - 1)]

    def _by_epoch(self, field: Field, grid: Mesh, over: Footprint, in_time: bool = False) -> Callable[[int], Array]:
        def sample(ends: Array) -> Array:
            return field.sample(grid.xs, grid.ys, middles(ends), over=over.during(ends) if in_time else over)

        return self._batched(sample)

    def flows(self, epoch: int) -> list[Array]:
        """For each axis, the drift on the links between centres."""
        return [flow(epoch) for flow in self._flows]

    def _wall_epoch(self, epoch: int) -> int:
        return int(self.problem.walls.times.searchsorted(self.epochs[epoch : epoch + 2].mean())) - 1

    def _cut_cells(self, epoch: int) -> CutCells:
        return cut_cells_on(self._mesh, self.problem.walls, self._wall_epoch(epoch))

    def _free_shares(self, epoch: int) -> Array | None:
        """Of each cell, if the epoch is an instant at which walls stand."""
        walls, wall_epoch = self.problem.walls, self._wall_epoch(epoch)
        instant = walls.times[wall_epoch + 1] - walls.times[wall_epoch] < 2.5 * INSTANT
        return free_shares(self._mesh, walls, wall_epoch) if instant else None

    def _killing(self, epoch: int, added: float) -> Killing:
        centres, lines = self._centres(epoch), [line(epoch) for line in self._lines]
        if self.problem.running.formula and self.problem.running.is_sharp:
            centres, lines = _with_what_they_miss(centres, lines, self._means(epoch))
        centres, *lines = (each * self._scale + added if added else each * self._scale for each in (centres, *lines))
        return Killing(centres, lines)

    def chain(self, epoch: int, added: float = 0.0) -> Chain:
        """With an `added` killing rate. The latest is kept for another pass."""
        latest, key = self._latest, (epoch, added, self._scale)
        if not (latest and latest[0] == key):
            self._latest = latest = key, self._built(epoch, added)
        return latest[1]

    def _built(self, epoch: int, added: float) -> Chain:
        problem, mesh, goal = self.problem, self._mesh, self._goal
        if (shares := self._free_shares(epoch)) is not None:
            chain = culling_chain(mesh, shares, float(self.epochs[epoch + 1] - self.epochs[epoch]))
        else:
            fields = self.flows(epoch), self._killing(epoch, added), self._cut_cells(epoch)
            chain = build_chain(
                mesh, problem.motion.noise, *fields, 0.0 if goal or problem.infinite_horizon else np.inf
            )
            if problem.motion.potential.is_sharp:
                chain = resisted(chain, *self._hidden_relief(epoch))
        return goal.absorbing(chain._replace(dead=chain.dead & ~goal.cells)) if goal else chain

    def _hidden_relief(self, epoch: int) -> tuple[list[Array], Array]:
        """What the potential U does between the centres, as logs. A link resists as its mean of exp(U/T), over what a
        straight U would give. A cell that hides a well holds particles as its mean of exp(−U/T)."""
        mesh, motion, time = self._mesh, self.problem.motion, middles(self.epochs[epoch : epoch + 2])
        noise = motion.temperature

        def heights(xs: Array, ys: Array, over: Footprint = POINT) -> Array:
            return motion.potential.sample(xs, ys, time, over=over)[0] / noise

        centres, barriers = heights(mesh.xs, mesh.ys), []
        for axis, spacing in enumerate(mesh.spacings):
            links = (mesh.xs, middles(mesh.ys)) if axis else (middles(mesh.xs), mesh.ys)
            lower, upper = (centres[:-1], centres[1:]) if axis else (centres[:, :-1], centres[:, 1:])
            rise, true = (
                np.maximum(np.abs(upper - lower), 1e-9),
                heights(*links, Footprint.along(axis, spacing, -1 / noise)),
            )
            straight = np.maximum(lower, upper) + np.log(-np.expm1(-rise) / rise)
            barriers.append(np.where(true == heights(*links), 0.0, true - straight))
        wells = heights(mesh.xs, mesh.ys, Footprint.of(mesh)._replace(coldness=1 / noise))
        around = sliding_window_view(np.pad(centres, 1, mode="edge"), (3, 3)).min(axis=(2, 3))
        return barriers, np.where(wells < around, centres - wells, 0.0)

    def terms(self, epoch: int) -> Terms:
        """The terms of the equation for log ψ in an epoch, in reduced units."""
        mesh, shares, cut_cells = self._mesh, self._free_shares(epoch), self._cut_cells(epoch)
        drift = np.zeros((2, *mesh.shape))
        for axis, flow in enumerate(self.flows(epoch)):
            ends = np.pad(flow, np.roll([(0, 0), (1, 1)], axis, axis=0), mode="reflect", reflect_type="odd")
            drift[axis] = (ends[1:] + ends[:-1]) / 2 if axis else (ends[:, 1:] + ends[:, :-1]) / 2
        dead = cut_cells.dead if shares is None else shares == 0
        return Terms(
            drift,
            self._means(epoch) * self._scale,
            cut_cells.distance,
            dead & ~self._goal.cells if self._goal else dead,
        )


def _flow(motion: Motion, mesh: Mesh, axis: int, ends: Array) -> Array:
    along, across = (mesh.ys, mesh.xs) if axis else (mesh.xs, mesh.ys)
    return flow_along(axis, motion.potential, motion.drifts[axis], along, across, middles(ends), POINT.during(ends))


def _pieces_for(running: Field, mesh: Mesh) -> int:
    """Samples of the cost in each cell, along a line through the centres."""
    if not running.is_sharp or not (running.jumps_in_space or running.formula):
        return 2
    per_side = (256 if max(mesh.shape) < 64 else 512) if mesh.planar else 2048 if running.varies else 32_768
    if running.picture and max(mesh.shape) >= 64:
        per_side = max(per_side, max(running.picture.data.levels.shape) // 2)
    return 2 * max(1, round(per_side / max(mesh.shape)))


def _with_what_they_miss(centres: Array, lines: list[Array], means: Array) -> tuple[Array, list[Array]]:
    """A small or brief cost may touch no line through the centres. A cell whose mean lies outside all that was seen
    in it and around it takes that mean throughout."""
    rows, columns = np.nonzero(means != centres)
    (ny, nx), near = centres.shape, np.array([-1, 0, 1])
    around = np.clip(rows[:, None, None] + near[:, None], 0, ny - 1), np.clip(columns[:, None, None] + near, 0, nx - 1)
    pieces = np.arange(lines[0].shape[1] // nx)
    within = [
        (rows[:, None], columns[:, None] * len(pieces) + pieces),
        (rows[:, None] * len(pieces) + pieces, columns[:, None]),
    ]
    seen = np.hstack([centres[around].reshape(-1, 9), *(line[at] for line, at in zip(lines, within, strict=False))])
    own = means[rows, columns]
    missed = (own > seen.max(axis=1, initial=-np.inf)) | (own < seen.min(axis=1, initial=np.inf))
    if missed.any():
        centres, lines = centres.copy(), [line.copy() for line in lines]
        centres[rows[missed], columns[missed]] = own[missed]
        for line, (up, across) in zip(lines, within, strict=False):
            line[up[missed], across[missed]] = own[missed, None]
    return centres, lines
