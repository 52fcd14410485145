"""What truly happens in one tick, with all that the planner does not know: noise, gusts and shoves."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, helper, inline
from solvers.mppi.collision import NO_CELLS, OccupiedCells, collides
from solvers.mppi.rollouts import Model
from solvers.mppi.system import Felt, Pair, State, System, clip
from solvers.paths import noise
from solvers.paths.arrival import meeting_place, missing
from solvers.paths.fixed_step import heun_step
from solvers.paths.tables import Dynamics, channels, drift_in, nearest, spreads_at, terminal_at
from solvers.walls import span_holding

UNDER_WAY, ARRIVED, COLLIDED = range(3)


class Plant(NamedTuple):
    """shoves: (tick, 2) displacements. A particle takes `pieces` steps in a tick; a vehicle has none, but has `jitter`
    in its controls, and gusts of a reduced speed that change in `gust_ticks`. Beside the walls of its model, a
    vehicle can hit the `cells` of a map."""

    world: Dynamics
    shoves: Array
    pieces: int = 0
    jitter: float = 0.0
    gusts: float = 0.0
    gust_ticks: float = 1.0
    cells: OccupiedCells = NO_CELLS


@inline
def felt_at(world: Dynamics, model: Model, time: float, x: float, y: float) -> Felt:
    """The drift at a point in reduced units, and 1 if it is on ice."""
    flow_x, flow_y = drift_in(world.drift[span_holding(world.epochs, time)], world, x, y)
    return flow_x, flow_y, 1.0 * nearest(model.ice[0], world, x, y)


@helper
def gust_at(plant: Plant, episode: int, tick: int) -> Pair:
    """The gust's velocity at a tick, in reduced units. It changes smoothly."""
    knot = tick / plant.gust_ticks
    before = noise.normals(plant.world.seed, episode, int(knot), noise.GUST)
    after = noise.normals(plant.world.seed, episode, int(knot) + 1, noise.GUST)
    old, new = plant.gusts * np.cos(knot % 1 * np.pi / 2), plant.gusts * np.sin(knot % 1 * np.pi / 2)
    return old * before[0] + new * after[0], old * before[1] + new * after[1]


@helper
def diffuse(
    plant: Plant, model: Model, state: State, control: Pair, dt: float, tick: int, episode: int
) -> tuple[State, int, float, Pair]:
    """A particle's state, its fate, what it paid in units of λ, and the noise that it met."""
    world, cost_tables, piece = plant.world, model.cost_tables, dt / plant.pieces
    x, y, paid, fate, noise_x, noise_y = state[0], state[1], 0.0, UNDER_WAY, 0.0, 0.0
    spread, shove = np.sqrt(2 * world.noise * piece), plant.shoves[tick]
    along_x, along_y = channels(world)
    for part in range(plant.pieces):
        draw = noise.TRULY + 4 * part
        kick_x, kick_y = noise.normals(world.seed, episode, tick, draw)
        kick_x, kick_y = spread * along_x * kick_x, spread * along_y * kick_y
        noise_x, noise_y = noise_x + kick_x, noise_y + kick_y
        spread_x, spread_y = spreads_at(world, tick * dt + part * piece, x, y)
        push_x = control[0] * piece + kick_x + (shove[0] / plant.pieces / spread_x if spread_x else 0.0)
        push_y = control[1] * piece + kick_y + (shove[1] / plant.pieces / spread_y if spread_y else 0.0)
        to_x, to_y, cost, chance, missed = heun_step(
            world, cost_tables, tick * dt + part * piece, piece, (x, y), (push_x, push_y)
        )
        cost += (control[0] ** 2 + control[1] ** 2) * piece / (4 * world.noise)
        if noise.uniform(world.seed, episode, tick, draw + 1) > chance:
            fate = COLLIDED
        elif noise.uniform(world.seed, episode, tick, draw + 2) > missed:
            fate, (to_x, to_y) = ARRIVED, meeting_place(cost_tables, x, y, to_x, to_y, 1.0)
            cost = cost / 2 + terminal_at(cost_tables, world, to_x, to_y)
        x, y, paid = to_x, to_y, paid + cost
        if fate:
            break
    if not (fate or model.infinite_horizon) and tick == len(plant.shoves) - 1:
        fate, paid = ARRIVED, paid + terminal_at(cost_tables, world, x, y)
    return (x, y, 1.0, 0.0, 0.0, 0.0, 0.0), fate, paid, (noise_x, noise_y)


@helper
def drive(
    system: System, plant: Plant, model: Model, state: State, control: Pair, dt: float, tick: int, episode: int
) -> tuple[State, int, float, Pair]:
    """A vehicle's state, its fate, the laps that it gained, and the gust that it met."""
    world, walls, time, x, y = plant.world, model.cost_tables.walls, (tick + 1) * dt, state[0], state[1]
    slip_u, slip_v = noise.normals(world.seed, episode, tick, noise.TRULY)
    flow_x, flow_y, ice = felt_at(world, model, tick * dt, x, y)
    gust = gust_at(plant, episode, tick)
    obeyed = clip(control[0] + plant.jitter * slip_u, 1.0), clip(control[1] + plant.jitter * slip_v, 1.0)
    after = system.move(state, obeyed, (flow_x + gust[0], flow_y + gust[1], ice))
    to_x, to_y = after[0] + plant.shoves[tick, 0], after[1] + plant.shoves[tick, 1]
    fate, laps, ending = UNDER_WAY, 0.0, model.ending
    if collides(walls, plant.cells, time, model.radius, x, y, to_x, to_y):
        to_x, to_y = min(max(to_x, 0.0), world.width), min(max(to_y, 0.0), world.height)
        fate = COLLIDED
    elif missing(model.cost_tables, 0.0, dt, (x, y), (to_x, to_y), (0.0, 0.0)) == 0:
        fate = ARRIVED
    elif ending.lap:
        table = ending.table[0]
        laps = np.rint((nearest(table, world, to_x, to_y) - nearest(table, world, x, y)) / ending.lap)
    return (to_x, to_y, after[2], after[3], after[4], after[5], after[6]), fate, laps, gust
