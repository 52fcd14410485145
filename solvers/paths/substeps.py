"""A step in as many pieces as one particle needs, where the motion is stiff or an obstacle is near.

The step is halved at Brownian midpoints, again and again, so the noise is the same whatever the control and the grid.
"""

import numpy as np

from solvers.jit import Array, helper, inline
from solvers.mesh import inside, nearest_image
from solvers.paths import block_layout as at
from solvers.paths import noise
from solvers.paths.arrival import meeting_place, missing
from solvers.paths.heun import MEMORY, WILD, Precision
from solvers.paths.near_walls import slope_near_walls
from solvers.paths.policy import FeedbackPolicy
from solvers.paths.tables import (
    CostTables,
    Dynamics,
    TimeStep,
    drift_in,
    nearest,
    noises_of,
    rate_in,
    spreads_in,
    survival,
)
from solvers.walls import is_free

DEEPEST = 22
DEEPEST_IF_STIFF = 12
MOST_PIECES = 5000
"""A passive particle that has taken so many is caught where the drift is stiff, and waits there for the step's end."""
REDRAWS = 12
CLOSEST = 1.0
"""A step that ends nearer to a wall than this share of its noise feels the push of one that ends there."""


@helper
def _read(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    slices: Array,
    share: float,
    closest: float,
    x: float,
    y: float,
    own: Array,
) -> None:
    """Leave the fields at a point in a particle's TO_ rows. The room of a steered one is its true distance."""
    room: float = np.float64(nearest(step.rooms, world, x, y))
    room = room if room > 0 else world.width / step.rooms.shape[1]
    own[at.TO_DRIFT_X], own[at.TO_DRIFT_Y] = drift_in(step.drift, world, x, y)
    if len(policy.times):
        slope_x, slope_y, distance = slope_near_walls(world, cost_tables, policy, step, slices, share, closest, x, y)
        spread_x, spread_y = spreads_in(step.spreads, world, x, y)
        own[at.TO_CONTROL_X] = 2 * world.noise * spread_x * slope_x if spread_x else 0.0
        own[at.TO_CONTROL_Y] = 2 * world.noise * spread_y * slope_y if spread_y else 0.0
        room = min(room, distance)
    own[at.TO_RATE], own[at.TO_ROOM] = rate_in(step.running, cost_tables, world, x, y), room


@inline
def _keep_reading(own: Array) -> None:
    for row in range(0, at.READINGS * at.PITCH, at.PITCH):
        own[row] = own[at.TO_DRIFT_X + row]


@helper
def _set_free(world: Dynamics, cost_tables: CostTables, step: TimeStep, particle: int, own: Array) -> bool:
    """A wall's faces are known to a pixel, so one that moves may catch a steered particle, which then steps aside."""
    walls, x, y = cost_tables.walls, 1.0 * own[at.X], 1.0 * own[at.Y]
    for attempt in range(48):
        away = walls.raster.width / walls.raster.nx * 1.2**attempt / 100 if attempt else 0.0
        kick_x, kick_y = noise.normals(world.seed, particle, step.key, noise.CHOICE + attempt * noise.ATTEMPT)
        to_x, to_y = inside(world, x + away * kick_x, y + away * kick_y)
        if is_free(walls, step.wall_epoch, step.begin, to_x, to_y):
            own[at.X], own[at.Y] = to_x, to_y
            own[at.EFFORT] += attempt > 0
            return True
    return False


@helper
def adaptive_substeps(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    precision: Precision,
    step: TimeStep,
    slices: Array,
    particles: Array,
    block: Array,
    which: Array,
    pending: Array,
    moving: bool,
) -> None:
    """Take some of a block's particles through a step, with log ψ at its two ends in `slices`. Unless they are
    `moving`, they only read the fields."""
    for p in which:
        if block[at.FATE + p] == at.GOING:
            _cross(world, cost_tables, policy, precision, step, slices, particles[p], block[p:], pending, moving)


@inline
def _cross(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    precision: Precision,
    step: TimeStep,
    slices: Array,
    particle: int,
    own: Array,
    pending: Array,
    moving: bool,
) -> None:
    walled, steered, gain = len(cost_tables.walls.faces) > 0, len(policy.times) > 0, 2 * world.noise
    cell, pixel = world.width / step.rooms.shape[1], world.width / cost_tables.walls.raster.nx
    if walled and steered and own[at.STALE] and not _set_free(world, cost_tables, step, particle, own):
        own[at.FATE], own[at.ENDED] = at.LOST, step.begin
        return
    x, y, top, passed, counted, attempt = 1.0 * own[at.X], 1.0 * own[at.Y], 0, 0.0, 0.0, 0
    pending[0, 0], pending[0, 1], pending[0, 2] = 1, own[at.KICK_X], own[at.KICK_Y]
    spent = own[at.SUBSTEPS] + MOST_PIECES
    while top >= 0:
        if own[at.STALE]:
            _read(world, cost_tables, policy, step, slices, passed, precision.finest / 2, x, y, own)
            _keep_reading(own)
            own[at.STALE] = 0
        if not moving:
            return
        if own[at.SUBSTEPS] > spent and not steered:
            own[at.STATE_COST] += own[at.RATE] * (1 - passed) * step.length
            break
        node = int(pending[top, 0])
        share, room = noise.share_of(node), 1.0 * own[at.ROOM]
        dt, time = share * step.length, step.begin + passed * step.length
        spread_x, spread_y = spreads = spreads_in(step.spreads, world, x, y)
        deviation, gliding = np.sqrt(gain * dt), dt * (attempt < REDRAWS // 2)
        spread, noises = deviation * max(spread_x, spread_y), noises_of(world, spreads)
        glide_x = (own[at.DRIFT_X] + spread_x * own[at.CONTROL_X]) * gliding
        glide_y = (own[at.DRIFT_Y] + spread_y * own[at.CONTROL_Y]) * gliding
        glide = np.sqrt(glide_x**2 + glide_y**2)
        divisible = node < 1 << DEEPEST and max(spread, glide / 2) > precision.finest and not attempt
        stiff = own[at.STIFFNESS] * dt > precision.relaxation and node < 1 << DEEPEST_IF_STIFF
        stiff &= not (attempt or policy.draft)
        if not (stiff or (divisible and (spread > precision.reach * room or 2 * glide > max(room, cell)))):
            if passed >= counted:  # once for each step that is tried, whatever its noise then leads to
                own[at.MARTINGALE] += (own[at.CONTROL_X] * pending[top, 1] + own[at.CONTROL_Y] * pending[top, 2]) / gain
                counted = passed + share
            kick_x, kick_y = spread_x * pending[top, 1], spread_y * pending[top, 2]
            to_x, to_y = inside(world, x + glide_x + kick_x, y + glide_y + kick_y)
            end = nearest_image(world, x, y, to_x, to_y)
            stride = np.sqrt((end[0] - x) ** 2 + (end[1] - y) ** 2)
            near, chance = room < stride + 2.5 * spread or room < 1.01 * cell, 1.0
            # The control keeps a path off the walls, so the chance of a touch counts only where it cannot be followed.
            exposed, draw = not (steered and spread <= precision.reach * room), attempt << DEEPEST + 1 | node
            if near and walled and (exposed or stride > 0.7 * room):
                chance = survival(cost_tables.walls, step.wall_epoch, time, dt, (x, y), end, noises)
            touched = chance == 0
            if exposed and 0 < chance < 1:
                touched = noise.uniform(world.seed, particle, step.key, noise.CHANCE + draw) > chance
            # Along an axis with no noise, nothing can keep a steered path from a wall that the drift takes it to.
            if touched and (not steered or (attempt == REDRAWS // 2 - 1 and spread_x * spread_y == 0)):
                own[at.FATE], own[at.ENDED] = at.LOST, time + dt / 2
                break
            closest = max(precision.finest / 2, CLOSEST * spread)
            if not touched:
                _read(world, cost_tables, policy, step, slices, passed + share, closest, to_x, to_y, own)
                if own[at.TO_ROOM] == 0:
                    touched, chance = True, 0.0
                elif steered and (own[at.TO_RATE] - own[at.RATE]) * dt > 1:  # a hard edge, which ψ may draw it through
                    drawn = own[at.CONTROL_X] * (end[0] - x) + own[at.CONTROL_Y] * (end[1] - y) > 0
                    drawn &= own[at.TO_CONTROL_X] * (end[0] - x) + own[at.TO_CONTROL_Y] * (end[1] - y) > 0
                    drawn |= spread_x * spread_y == 0
                    touched = divisible or not drawn
            # Within a pixel the two axes may disagree on a face, and a step then meets one that neither has in sight.
            unseen = touched and chance == 0 and spread < min(pixel / 4, precision.reach * room / 2)
            divisible &= not unseen
            if touched and not divisible and attempt < REDRAWS:
                # Drawing again conditions the step on being safe. That costs −log P(safe), which is the mean of
                # 1 + 1/2 + … over the failures.
                attempt += 1
                own[at.EFFORT] += 0.0 if unseen else 1 / attempt
                kick_x, kick_y = noise.normals(world.seed, particle, step.key, noise.REDRAW + draw)
                pending[top, 1], pending[top, 2] = kick_x * deviation, kick_y * deviation * world.sideways
                continue
            if touched and not divisible:  # the last resort is to stand still
                own[at.STATE_COST] += own[at.RATE] * dt
                own[at.STALE], top, passed, attempt = 1, top - 1, passed + share, 0
                continue
            control_x, control_y = own[at.TO_CONTROL_X], own[at.TO_CONTROL_Y]
            bend_x = (own[at.TO_DRIFT_X] + spread_x * control_x) * gliding - glide_x
            bend_y = (own[at.TO_DRIFT_Y] + spread_y * control_y) * gliding - glide_y
            bend = np.sqrt(bend_x**2 + bend_y**2)
            stiffness = bend / dt / max(stride, spread, 1e-30)
            wild = (stiffness * dt > WILD or stride > max(room, cell)) and node < 1 << DEEPEST_IF_STIFF + 4
            if not (divisible and (touched or wild)):
                own[at.STIFFNESS] = max(stiffness, MEMORY * own[at.STIFFNESS])
                if near:
                    missed = missing(cost_tables, time, dt, (x, y), end, noises)
                    if missed < 1 and noise.uniform(world.seed, particle, step.key, noise.ARRIVAL + draw) > missed:
                        own[at.FATE], own[at.ENDED], dt = at.ARRIVED, time + dt / 2, dt / 2
                        to_x, to_y = meeting_place(cost_tables, x, y, end[0], end[1], stride + 3 * spread)
                        own[at.TO_RATE], top, bend = own[at.RATE], 0, np.inf
                squares = own[at.CONTROL_X] ** 2 + own[at.CONTROL_Y] ** 2 + control_x**2 + control_y**2
                own[at.EFFORT] += squares * dt / (4 * gain)
                own[at.STATE_COST] += (own[at.RATE] + own[at.TO_RATE]) * dt / 2
                own[at.SUBSTEPS] += 1
                _keep_reading(own)
                own[at.STALE] = own[at.ROOM] < 2 * spread and spread > precision.finest
                correct = 0.5 if bend < min(own[at.ROOM], 2 * max(spread, stride)) and (steered or not near) else 0.0
                x, y = inside(world, to_x + bend_x * correct, to_y + bend_y * correct)
                if (
                    own[at.ROOM] < 4 * pixel
                    and correct
                    and walled
                    and not is_free(cost_tables.walls, step.wall_epoch, time + dt, x, y)
                ):
                    x, y = to_x, to_y
                top, passed, attempt = top - 1, passed + share, 0
                continue
        noise.halve(world.seed, particle, step.key, deviation, world.sideways, pending, top)
        top += 1
    own[at.X], own[at.Y] = x, y
