"""A scene as the solvers see it: everything that decides ψ except λ."""

import functools
from dataclasses import dataclass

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
        return Dynamics(frame.width, frame.height, self.noise, self.table, seed)


@dataclass(frozen=True)
class Terminal:
    """Φ: a field, plus weight·|x − target|² in reduced coordinates."""

    field: Field
    target: tuple[float, float]
    weight: float

    def sample(self, xs: Array, ys: Array) -> Array:
        across, up = self.weight * (xs - self.target[0]) ** 2, self.weight * (ys[:, None] - self.target[1]) ** 2
        return across + up if self.field.is_zero else self.field.sample(xs, ys)[0] + across + up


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
        return cls(frame, motion, running, terminal, walls, origin, world.cells)

    @property
    def walls(self) -> Walls:
        return wall_faces(self.wall_field)

    @property
    def has_edges(self) -> bool:
        """Whether ψ has kinks all the way, which slow convergence and spoil long implicit steps."""
        return self.running.jumps or self.walls.present

    @property
    def least_cost(self) -> float:
        """S₀ = min Φ + ∫ min q dt."""
        return _least_terminal(self.terminal) + _least_running(self.running) * self.frame.horizon

    def least_to_go(self, times: Array) -> Array:
        """What remains of S₀ at each time."""
        return _least_terminal(self.terminal) + _least_running(self.running) * self.frame.horizon * (1 - times)

    def mesh(self, cells: int) -> Mesh:
        return Mesh.covering(self.frame.width, self.frame.height, cells)

    def ground(self, lam: float) -> Ground:
        """The costs as particles read them, in units of λ and measured from their least values."""
        scale, terminal = self.frame.horizon / lam, self.terminal
        clearance, hard_edges = _clearance(self.wall_field, self.running, scale)
        return Ground(
            walls=self.walls,
            running=cost_table(self.running),
            least_running=_least_running(self.running),
            running_scale=scale,
            terminal=cost_table(terminal.field)[0],
            target=terminal.target,
            weight=terminal.weight,
            least_terminal=_least_terminal(terminal),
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
