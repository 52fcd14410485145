"""A tick in as many pieces as one particle needs, where the motion is stiff or an obstacle is near.

The tick is halved at Brownian midpoints, again and again, so the noise is the same whatever the control and the grid.
"""

import numpy as np

from solvers.jit import Array, helper, inline
from solvers.paths import noise
from solvers.paths import state as at
from solvers.paths.brisk import STIFF
from solvers.paths.clock import TIMES
from solvers.paths.guide import Guide, Pair, opacity, sight_margin, slope, slope_near_obstacles
from solvers.paths.world import Dynamics, Ground, clearance_at, drift_at, fold, nearest, rate_at, survival
from solvers.walls import epoch_at

DEEPEST = 12
REDRAWS = 12
STEEPEST = 5.0
"""The most that log ψ is trusted to change over a cell in open ground."""


@inline
def _is_blocked(
    world: Dynamics, ground: Ground, logs: Array, time: float, dt: float, start: Pair, end: Pair, drawn: bool
) -> bool:
    """Whether a step meets a wall, or a hard edge that ψ does not draw it through."""
    (x, y), (to_x, to_y) = start, end
    if len(ground.walls.faces) and survival(ground.walls, epoch_at(ground.walls, time), x, y, to_x, to_y, 0.0) == 0:
        return True
    if not ground.hard_edges or drawn:
        return False
    rise = rate_at(ground, world, time, to_x, to_y) - rate_at(ground, world, time, x, y)
    depth = opacity(ground, world, time, x, y, to_x - x, to_y - y)[0]
    gain = nearest(logs, world, to_x, to_y) - nearest(logs, world, x, y)
    return bool((rise * dt > 1 or depth > 2.5) and not max(0.6 * depth, 1.0) < gain < np.inf)


@helper
def cross_carefully(
    world: Dynamics,
    ground: Ground,
    guide: Guide,
    slices: Array,
    particles: Array,
    tick: int,
    length: float,
    block: Array,
    which: Array,
    pending: Array,
) -> None:
    """Take some of a block's particles through a tick, with log ψ at its two ends in `slices`.

    With a `length` of 0 they stay where they are, and only read the fields afresh.
    """
    gain, margin = 2 * world.noise, sight_margin(guide.mesh)
    finest = max(guide.resolution, np.sqrt(gain * length) / 12)
    hasty = guide.resolution > 0.75 * guide.mesh.width / guide.mesh.nx
    for p in which:
        own = block[p:]
        x, y = 1.0 * own[at.X], 1.0 * own[at.Y]
        pending[0, 0], pending[0, 1], pending[0, 2] = 1, own[at.KICK_X] * (length > 0), own[at.KICK_Y] * (length > 0)
        top, passed = 0 if x >= 0 else -1, 0.0
        while top >= 0:
            node = int(pending[top, 0])
            share = noise.share_of(node) if length else 0.0
            dt, time = share * length, TIMES[tick] + passed * length
            spread = np.sqrt(gain * dt)
            glide_x, glide_y = (own[at.DRIFT_X] + own[at.CONTROL_X]) * dt, (own[at.DRIFT_Y] + own[at.CONTROL_Y]) * dt
            to_x = fold(x + glide_x + pending[top, 1], world.width)
            to_y = fold(y + glide_y + pending[top, 2], world.height)
            stride = np.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
            clearance = clearance_at(ground, world, time, to_x, to_y)
            room = min(own[at.CLEARANCE], clearance)
            near = room < stride / 2 + spread and length > 0
            divisible = node < 1 << DEEPEST and max(spread**2, (glide_x**2 + glide_y**2) / 4) > finest**2
            if not (near and divisible):
                for attempt in range(1, REDRAWS + 1 if near else 0):
                    if not _is_blocked(world, ground, slices[1], time, dt, (x, y), (to_x, to_y), own[at.DRAWN] > 0):
                        break
                    # Drawing again conditions the step on being safe. That costs −log P(safe), which is the mean
                    # of 1 + 1/2 + … over the failures. The last resort is to stand still.
                    own[at.EFFORT] += 1 / attempt
                    draw = noise.REDRAW + attempt * noise.ATTEMPT + node
                    kick_x, kick_y = noise.normals(world.seed, particles[p], tick, draw)
                    kicked, gliding = spread * (attempt < REDRAWS), attempt < REDRAWS // 2
                    to_x = fold(x + gliding * glide_x + kick_x * kicked, world.width)
                    to_y = fold(y + gliding * glide_y + kick_y * kicked, world.height)
                drift_x, drift_y = drift_at(world, time + dt, to_x, to_y)
                slope_x, slope_y, drawn = 0.0, 0.0, False
                if len(guide.times):
                    slope_x, slope_y = slope(slices, passed + share, guide.mesh, to_x, to_y)
                    # Only the front that an explicit step leaves past a sharp Φ is steeper than this.
                    steepest = STEEPEST * guide.mesh.nx / guide.mesh.width
                    if np.isfinite(slope_x + slope_y):
                        slope_x, slope_y = (
                            min(max(slope_x, -steepest), steepest),
                            min(max(slope_y, -steepest), steepest),
                        )
                    if clearance < margin or not np.isfinite(slope_x + slope_y):
                        slope_x, slope_y, drawn = slope_near_obstacles(
                            slices, passed + share, guide.mesh, ground, world, time + dt, to_x, to_y, hasty
                        )
                control_x, control_y = gain * slope_x, gain * slope_y
                bend_x, bend_y = (drift_x + control_x) * dt - glide_x, (drift_y + control_y) * dt - glide_y
                bend = np.sqrt(bend_x**2 + bend_y**2)
                if not (divisible and bend > STIFF * spread):
                    rate = rate_at(ground, world, time + dt, to_x, to_y)
                    squares = own[at.CONTROL_X] ** 2 + own[at.CONTROL_Y] ** 2 + control_x**2 + control_y**2
                    own[at.EFFORT] += squares * dt / (4 * gain)
                    own[at.STATE_COST] += (own[at.RATE] + rate) * dt / 2
                    own[at.DRIFT_X], own[at.DRIFT_Y], own[at.RATE], own[at.DRAWN] = drift_x, drift_y, rate, drawn
                    own[at.CONTROL_X], own[at.CONTROL_Y], own[at.CLEARANCE] = control_x, control_y, clearance
                    correct = 0.5 if not near and bend < min(room, 2 * max(spread, stride)) else 0.0
                    x, y = fold(to_x + bend_x * correct, world.width), fold(to_y + bend_y * correct, world.height)
                    top, passed = top - 1, passed + share
                    continue
            noise.halve(world.seed, particles[p], tick, spread, world.sideways, pending, top)
            top += 1
        own[at.X], own[at.Y] = x, y
