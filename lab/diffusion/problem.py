"""A scene as the solvers see it: everything that decides ψ except λ."""

import functools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lab.diffusion.terminal import Terminal, least_on
from lab.fields.field import Field
from lab.fields.footprints import POINT
from lab.fields.minima import least_running
from lab.fields.noise import NoisePattern
from lab.fields.regions import region_of
from lab.fields.tables import Layers, Resolution, cost_table, drift_table, moves
from lab.fields.timeline import timeline_of
from lab.fields.wall_tracing import wall_faces
from lab.scene.continuous import ContinuousScene
from lab.scene.frame import Frame
from lab.scene.model import Scene
from lab.scene.tables import Start
from solvers.grid.step_weights import longest_explicit_step
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.paths.clearance import find_clearance, may_be_hard
from solvers.paths.tables import Clearance, CostTables, Dynamics
from solvers.walls import Walls, no_walls

FAINTEST_TILT = 1e-5
CELLS_PER_FINENESS = {1: 256, 2: 64}


@dataclass(frozen=True)
class Motion:
    """How a particle moves when left alone. `noise` is in reduced units, and its `pattern` says how it varies."""

    noise: float
    potential: Field
    drifts: tuple[Field, ...]
    pattern: NoisePattern
    resolution: Resolution | None = None

    @classmethod
    def of(cls, scene: Scene) -> Motion:
        """A scene's noise, potential and drift."""
        frame, axes = scene.frame, scene.axes
        drifts = tuple(Field.of(scene, "world.drift", axis) for axis in range(len(axes)))
        noise = scene.noise * frame.horizon / frame.length**2
        return cls(noise, Field.of(scene, "world.potential"), drifts, NoisePattern.of(scene))

    @property
    def is_split(self) -> bool:
        """Whether it needs the split scheme. The chain takes only isotropic noise, between edges that reflect."""
        return not self.pattern.is_isotropic or any(self.potential.frame.periods)

    def noises_at(self, time: float, point: Array) -> Array:
        """Tᵢ along each axis, in reduced units."""
        shares = self.pattern.sample(point[:1], point[1:], np.array([time]), POINT)
        return self.noise * shares.ravel()[: len(self.drifts)]

    @property
    def temperature(self) -> float:
        """The noise in the user's units, which are the potential's."""
        frame = self.potential.frame
        return self.noise * frame.length**2 / frame.horizon

    @property
    def table(self) -> Layers:
        return drift_table(self.potential, self.drifts, self.temperature, self.resolution)

    @property
    def is_sharp(self) -> bool:
        return any(field.is_sharp for field in (self.potential, *self.drifts))

    @property
    def clearance(self) -> Clearance:
        """With nothing else in the way."""
        return _clearance(self, None, None, None, 0.0)

    def dynamics(self, seed: int) -> Dynamics:
        """The motion as tables that particles read, with the `seed` of their noise."""
        frame, (epochs, table) = self.potential.frame, self.table
        world = Dynamics(frame.width, frame.height, self.noise, table, epochs, seed, float(frame.planar))
        if not self.is_split:
            return world
        (ends, spreads), scales = self.pattern.spreads(self.resolution), self.pattern.scales
        noisy = scales[0] > 0, scales[-1] > 0
        return world._replace(spreads=spreads, spread_epochs=ends, boundaries=frame.boundaries, noisy=noisy)


@dataclass(frozen=True)
class StartLaw:
    """The law of the start, in reduced coordinates: even over the `region` if there is one, and else Gaussian."""

    at: tuple[float, float]
    spread: float
    region: Field

    @classmethod
    def of(cls, scene: ContinuousScene) -> StartLaw:
        """A scene's [start]."""
        frame, start = scene.frame, scene.start
        spread = start.spread if isinstance(start, Start) else 0.0
        return cls(frame.reduce(start.at), spread / frame.length, Field.of(scene, "start.region"))

    @property
    def is_region(self) -> bool:
        return not region_of(self.region).is_empty

    @property
    def is_point(self) -> bool:
        return not (self.spread or self.is_region)


@dataclass(frozen=True)
class Problem:
    frame: Frame
    motion: Motion
    running: Field
    terminal: Terminal
    wall_field: Field
    origin: StartLaw
    cells: int | None
    goal_field: Field
    theta: float
    infinite_horizon: bool
    """With no horizon, a path goes on until it meets the goal, and the frame's horizon is only a unit of time."""
    fineness: float = 1.0
    """The epochs on each grid, as a share of the usual number."""

    @classmethod
    def of(cls, scene: ContinuousScene) -> Problem:
        """The problem that a scene poses."""
        fields = Field.of(scene, "cost.running"), Terminal.of(scene), Field.of(scene, "cost.walls")
        goal, start = Field.of(scene, "cost.goal"), StartLaw.of(scene)
        return cls(scene.frame, Motion.of(scene), *fields, start, scene.cells, goal, scene.theta, scene.horizon is None)

    @classmethod
    def free(cls, scene: Scene) -> Problem:
        """Noise alone on a scene's axes, with no costs, for an experiment that supplies its own drift and start."""
        frame = scene.frame
        names = "cost.running", "cost.walls", "cost.goal", "start.region"
        running, walls, goal, region = (Field(name, frame, None, ()) for name in names)
        start = StartLaw((0.0, 0.0), 0.0, region)
        return cls(frame, Motion.of(scene), running, Terminal.of(scene), walls, start, None, goal, 0.0, False)

    @property
    def _changing(self) -> tuple[Field, ...]:
        return self.running, self.wall_field, self.motion.potential, *self.motion.drifts, *self.motion.pattern.fields

    @cached_property
    def moves(self) -> bool:
        return moves(*self._changing)

    def epochs_on(self, mesh: Mesh) -> Array:
        """Their ends. A finer grid has shorter ones, so that refinement sees the error in time as well."""
        fineness = self.fineness * max(mesh.shape) / CELLS_PER_FINENESS[self.frame.dimensions]
        return timeline_of(*self._changing).epochs(
            fineness, longest_explicit_step(min(mesh.spacings), self.motion.noise, 0.0)
        )

    def on(self, mesh: Mesh | None) -> Problem:
        """The same problem, with what moves in it followed as finely as a grid follows it, or else as is usual."""
        if not self.moves:
            return self
        resolution = mesh and Resolution(mesh, tuple(self.epochs_on(mesh).tolist()))
        return replace(self, motion=replace(self.motion, resolution=resolution))

    def coarse_where_unlike(self, other: Problem) -> Problem:
        """The same problem, with coarse tables for the fields that it does not share, whose fine ones take time."""

        def pick(own: Field, theirs: Field) -> Field:
            return own if own.cache_key == theirs.cache_key else replace(own, coarse=True)

        return replace(
            self,
            running=pick(self.running, other.running),
            wall_field=pick(self.wall_field, other.wall_field),
            goal_field=pick(self.goal_field, other.goal_field),
        )

    def lasting(self, horizon: float) -> Problem:
        """The same problem, in which nothing may change with time, over another span of it."""
        motion = self.motion
        noise, drifts = (
            motion.noise * horizon / self.frame.horizon,
            tuple(each.lasting(horizon) for each in motion.drifts),
        )
        motion = Motion(noise, motion.potential.lasting(horizon), drifts, motion.pattern.lasting(horizon))
        return replace(self, frame=motion.potential.frame, motion=motion, running=self.running.lasting(horizon))

    def effective_lambda(self, lam: float) -> float:
        """The λ at which the linear equation is solved: 1/λ − θ is its reciprocal, so it may be negative.

        At θ = 1/λ it is infinite. One far above every cost stands in for that.
        """
        if not self.theta:
            return lam
        coldness, least = 1 / lam - self.theta, FAINTEST_TILT / (_range_of_costs(self.terminal, self.running) or lam)
        return 1 / (coldness if abs(coldness) > least else least if coldness > 0 else -least)

    @cached_property
    def goal(self) -> Walls:
        return wall_faces(self.goal_field)

    @cached_property
    def walls(self) -> Walls:
        return wall_faces(self.wall_field, self.motion.resolution)

    @property
    def can_reject(self) -> bool:
        """Paths that end at different times have no least cost if there is a reward for lingering."""
        return not (self.goal.present and least_running(self.running).values.min() < 0)

    @property
    def missing_region(self) -> str:
        """Words for a goal, or ruin, that is set but lies on the world's edge or past it."""
        for field in (self.goal_field, self.wall_field):
            if field.formula and not (field.strokes or wall_faces(field).present):
                return f"{field.name} covers none of the world, whose edges reflect. Widen the world to take it in."
        return ""

    @property
    def has_edges(self) -> bool:
        """Whether ψ has kinks all the way, which slow convergence and spoil long implicit steps."""
        return self.running.jumps_in_space or self.walls.present or self.goal.present

    @property
    def least_cost(self) -> float:
        """S₀ = min Φ + ∫ min q dt."""
        return self._least_end + self._least_running_cost * self.frame.horizon

    def error_scale(self, value: float) -> float:
        """What an error in V is measured against: V − S₀, with the part of S₀ that had to be integrated over time."""
        epochs, lowest = least_running(self.running)
        swing = float(np.abs(lowest - np.median(lowest)) @ np.diff(epochs)) * self.frame.horizon
        return abs(value - self.least_cost) + swing

    def least_to_go(self, times: Array) -> Array:
        """What remains of S₀ at each time."""
        return self._least_end + self._least_running_cost * self.frame.horizon * (1 - times)

    @cached_property
    def _least_running_cost(self) -> float:
        """Its mean over time. A path that may end early need not pay any."""
        epochs, lowest = least_running(self.running)
        return 0.0 if self.goal.present else float(lowest @ np.diff(epochs))

    @cached_property
    def _least_end(self) -> float:
        return least_on(self.terminal, self.goal_field) if self.infinite_horizon else self.terminal.least

    def mesh(self, cells: int) -> Mesh:
        """The grid over the world with so many cells along the longer side, or in a phase plane along each."""
        frame = self.frame
        mesh = Mesh.covering(frame.width, frame.height, cells)._replace(boundaries=frame.boundaries)
        return mesh._replace(nx=cells, ny=cells) if frame.is_phase_plane else mesh

    def cost_tables(self, lam: float) -> CostTables:
        """The costs as particles read them, in units of λ and measured from their least values."""
        scale, (epochs, running) = self.frame.horizon / lam, cost_table(self.running, self.motion.resolution)
        hard = self.running.is_sharp and may_be_hard(_range_of(self.running) * scale)
        table = self.terminal.for_particles(self.effective_lambda(lam))
        return CostTables(
            walls=self.walls,
            goal=self.goal,
            running=running,
            epochs=epochs,
            least_running=self._least_running_cost,
            running_scale=scale,
            terminal=table.costs,
            stepwise=table.stepwise,
            target=self.terminal.target,
            weight=table.weight,
            least_terminal=self._least_end,
            terminal_scale=1 / lam,
            clearance=_clearance(
                self.motion,
                self.wall_field if self.walls.present else None,
                self.goal_field if self.goal.present else None,
                *((self.running, scale) if hard else (None, 0.0)),
            ),
        )


@functools.lru_cache(maxsize=4)
def _clearance(
    motion: Motion, walls: Field | None, goal: Field | None, running: Field | None, scale: float
) -> Clearance:
    world, resolution = motion.dynamics(0), motion.resolution
    regions = (wall_faces(each, resolution) if each else no_walls(world.width, world.height) for each in (walls, goal))
    return find_clearance(
        world,
        motion.is_sharp,
        [*regions],
        cost_table(running, resolution) if running else None,
        scale,
        any(each and each.coarse for each in (walls, goal, running)),
    )


@functools.lru_cache(maxsize=4)
def _range_of(running: Field) -> float:
    return float(cost_table(running).values.max() - least_running(running).values.min())


@functools.lru_cache(maxsize=4)
def _range_of_costs(terminal: Terminal, running: Field) -> float:
    mesh = Mesh.covering(running.frame.width, running.frame.height, 64)
    along_the_way = np.abs(cost_table(running).values).max() * running.frame.horizon
    return float(np.ptp(terminal.sample(mesh.xs, mesh.ys)) + along_the_way)
