"""A scene as the solvers see it: everything that decides ψ except λ."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from lab.scene.fields import Field
from lab.scene.frame import Frame
from lab.scene.model import Scene
from lab.scene.tables import cost_table, drift_table, region_cells, wall_faces
from solvers.jit import Array
from solvers.mesh import Mesh
from solvers.paths.clearance import find_clearance
from solvers.paths.world import Dynamics, Ground
from solvers.walls import Walls

ZOOMS = 3
FAINTEST_TILT = 1e-5


@dataclass(frozen=True)
class Motion:
    """How a particle moves when left alone. `noise` is in reduced units."""

    noise: float
    potential: Field
    drifts: tuple[Field, ...]

    @property
    def table(self) -> Array:
        return drift_table(self.potential, self.drifts)

    def dynamics(self, seed: int) -> Dynamics:
        frame = self.potential.frame
        return Dynamics(frame.width, frame.height, self.noise, self.table, seed, float(frame.planar))


@dataclass(frozen=True)
class Terminal:
    """Φ: a field, plus weight·|x − target|² in reduced coordinates."""

    field: Field
    target: tuple[float, float]
    weight: float

    def sample(self, xs: Array, ys: Array) -> Array:
        across, up = self.weight * (xs - self.target[0]) ** 2, self.weight * (ys[:, None] - self.target[1]) ** 2
        return across + up if self.field.is_zero else self.field.sample(xs, ys)[0] + across + up

    def for_particles(self) -> tuple[Array, float]:
        """A table of Φ, and the weight of the pull toward the target that comes on top."""
        return cost_table(self.field)[0], self.weight


@dataclass(frozen=True)
class Origin:
    """The law of the start, in reduced coordinates: even over the `region` if there is one, and else Gaussian."""

    at: tuple[float, float]
    spread: float
    region: Field

    @property
    def is_region(self) -> bool:
        return region_cells(self.region)[1].size > 0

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
    origin: Origin
    cells: int | None
    goal_field: Field
    theta: float
    endless: bool
    """With no horizon, a path goes on until it meets the goal, and the frame's horizon is only a unit of time."""

    @classmethod
    def of(cls, scene: Scene) -> "Problem":
        frame, world = Frame.of(scene.world), scene.world
        drifts = tuple(Field.of(scene, "world.drift", axis) for axis in range(frame.dimensions))
        motion = Motion(world.noise * frame.horizon / frame.length**2, Field.of(scene, "world.potential"), drifts)
        target, weight = (scene.target.at, scene.target.weight) if scene.target else (frame.origin, 0.0)
        terminal = Terminal(Field.of(scene, "cost.terminal"), frame.reduce(target), weight * frame.length**2)
        origin = Origin(
            frame.reduce(scene.start.at), scene.start.spread / frame.length, Field.of(scene, "start.region")
        )
        running, walls = Field.of(scene, "cost.running"), Field.of(scene, "cost.walls")
        goal, theta = Field.of(scene, "cost.goal"), scene.risk.theta if scene.risk else 0.0
        return cls(frame, motion, running, terminal, walls, origin, world.cells, goal, theta, world.horizon is None)

    def lasting(self, horizon: float) -> "Problem":
        """The same problem, in which nothing may change with time, over another span of it."""
        motion = self.motion
        noise, drifts = (
            motion.noise * horizon / self.frame.horizon,
            tuple(each.lasting(horizon) for each in motion.drifts),
        )
        motion = Motion(noise, motion.potential.lasting(horizon), drifts)
        return replace(self, frame=motion.potential.frame, motion=motion, running=self.running.lasting(horizon))

    def heat(self, lam: float) -> float:
        """The λ at which the linear equation is solved: 1/λ − θ is its reciprocal, so it may be negative.

        At θ = 1/λ it is infinite. One far above every cost stands in for that.
        """
        if not self.theta:
            return lam
        coldness, least = 1 / lam - self.theta, FAINTEST_TILT / (_range_of_costs(self) or lam)
        return 1 / (coldness if abs(coldness) > least else least if coldness > 0 else -least)

    @property
    def goal(self) -> Walls:
        return wall_faces(self.goal_field)

    @property
    def can_reject(self) -> bool:
        """Paths that end at different times have no least cost if there is a reward for lingering."""
        return not (self.goal.present and _least_running(self.running) < 0)

    @property
    def walls(self) -> Walls:
        return wall_faces(self.wall_field)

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
        return self.running.jumps or self.walls.present or self.goal.present

    @property
    def least_cost(self) -> float:
        """S₀ = min Φ + ∫ min q dt."""
        return self._least_end + self._least_rent * self.frame.horizon

    def least_to_go(self, times: Array) -> Array:
        """What remains of S₀ at each time."""
        return self._least_end + self._least_rent * self.frame.horizon * (1 - times)

    @property
    def _least_rent(self) -> float:
        """A path that may end early need not pay any."""
        return 0.0 if self.goal.present else _least_running(self.running)

    @property
    def _least_end(self) -> float:
        return _least_on(self.terminal, self.goal_field) if self.endless else _least_terminal(self.terminal)

    def mesh(self, cells: int) -> Mesh:
        return Mesh.covering(self.frame.width, self.frame.height, cells)

    def ground(self, lam: float) -> Ground:
        """The costs as particles read them, in units of λ and measured from their least values."""
        scale, terminal = self.frame.horizon / lam, self.terminal
        clearance, hard_edges = _clearance(self.wall_field, self.running, scale)
        table, weight = terminal.for_particles()
        return Ground(
            walls=self.walls,
            running=cost_table(self.running),
            least_running=self._least_rent,
            running_scale=scale,
            terminal=table,
            target=terminal.target,
            weight=weight,
            least_terminal=self._least_end,
            terminal_scale=1 / lam,
            clearance=clearance,
            hard_edges=hard_edges,
        )


@functools.lru_cache(maxsize=4)
def _clearance(walls: Field, running: Field, scale: float) -> tuple[Array, bool]:
    return find_clearance(wall_faces(walls), cost_table(running), scale)


@functools.lru_cache(maxsize=4)
def _least_running(running: Field) -> float:
    return float(cost_table(running).min(axis=(1, 2)).mean(dtype=np.float64))


@functools.lru_cache(maxsize=4)
def _range_of_costs(problem: Problem) -> float:
    mesh = problem.mesh(64)
    return float(
        np.ptp(problem.terminal.sample(mesh.xs, mesh.ys))
        + np.abs(cost_table(problem.running)).max() * problem.frame.horizon
    )


@functools.lru_cache(maxsize=4)
def _least_on(terminal: Terminal, region: Field) -> float:
    if terminal.field.is_zero and not terminal.weight:
        return 0.0
    mesh = Mesh.covering(region.frame.width, region.frame.height, 512 if region.frame.planar else 16_384)
    within = terminal.sample(mesh.xs, mesh.ys)[region.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0]]
    return float(within.min()) if len(within) else _least_terminal(terminal)


@functools.lru_cache(maxsize=4)
def _least_terminal(terminal: Terminal) -> float:
    """min Φ, by a look at the whole world and then closer and closer ones around the best point."""
    frame = terminal.field.frame
    mesh = Mesh.covering(frame.width, frame.height, (384 if terminal.field.jumps else 128) if frame.planar else 8192)
    axes, least = [mesh.xs, mesh.ys], np.inf
    for _ in range(ZOOMS + 1):
        values = terminal.sample(*axes)
        best = np.unravel_index(values.argmin(), values.shape)[::-1]
        least = min(least, float(values.min()))
        for axis, side in enumerate(frame.sides):
            at, step = axes[axis][best[axis]], axes[axis][1] - axes[axis][0]
            axes[axis] = np.linspace(max(at - step, 1e-9), min(at + step, side - 1e-9), 33)
    return least
