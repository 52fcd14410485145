"""The one particle stepper: dX = (b + u) dt + √(2T) dW. Each tick is crossed briskly, carefully, or by a landing."""

import numpy as np

from solvers.jit import Array, helper, kernel
from solvers.paths import noise
from solvers.paths import state as at
from solvers.paths.brisk import cross_briskly
from solvers.paths.careful import cross_carefully
from solvers.paths.clock import TICKS, TIMES
from solvers.paths.guide import Guide, blend_slices
from solvers.paths.landing import land
from solvers.paths.world import Dynamics, Ground, clearance_at, drift_at, fold, list_equal
from solvers.walls import epoch_at

LANDING_REACH = 2.5
"""While obstacles change, a particle within this many deviations of a tick's noise from one is landed."""


@kernel
def advance(
    world: Dynamics,
    ground: Ground,
    guide: Guide,
    particles: Array,
    ticks: tuple[int, int],
    group: tuple[int, int],
    paths: Array,
    blocks: Array,
    slices: Array,
    tops: Array,
    cells: Array,
    pending: Array,
) -> None:
    """Fill `paths` (time, 2, particle) over a range of ticks, for a range of blocks.

    The last four arguments are room to work in."""
    steered = len(guide.times) > 0
    for tick in range(*ticks):
        length = TIMES[tick + 1] - TIMES[tick]
        spread = np.sqrt(2 * world.noise * length)
        if steered and tick > ticks[0]:
            _copy(slices[1].reshape(-1), slices[0].reshape(-1))
            tops[0] = tops[1]
        for end in range(1 if tick > ticks[0] else 0, 2 if steered else 0):
            tops[end] = blend_slices(guide, TIMES[tick + end], slices[end])
        last = steered and tick == TICKS - 1
        walls_change = epoch_at(ground.walls, TIMES[tick]) != epoch_at(ground.walls, TIMES[min(tick + 2, TICKS)])
        obstacles_change = walls_change or (ground.hard_edges and len(ground.running) > 1)
        for number in range(*group):
            block, first = blocks[number], number * at.BLOCK
            own = particles[first : first + at.BLOCK]
            _draw_kicks(world.seed, own, tick, spread, spread * world.sideways, block)
            if steered or world.drift[0].size > 2:
                # An unread clearance marks a particle that has just started or landed.
                which = list_equal(block[at.CLEARANCE :], len(own), np.float32(-np.inf), cells)
                if which:
                    cross_carefully(world, ground, guide, slices, own, tick, 0.0, block, cells[:which], pending)
                if last or obstacles_change:
                    # Who lands must not depend on the kick, since a landing draws the whole step afresh.
                    _mark_near(world, ground, tick, np.inf if last else LANDING_REACH * spread, len(own), block)
                    which = list_equal(block[at.EASY :], len(own), np.float32(0), cells)
                    land(world, ground, slices, tops, own, tick, block, cells[:which])
                if not last:
                    cross_briskly(world, ground, guide, slices[1], tick, block, cells)
                    for p in range(at.BLOCK if obstacles_change else 0):
                        block[at.EASY + p] += block[at.CLEARANCE + p] == -np.inf
                    which = list_equal(block[at.EASY :], len(own), np.float32(0), cells)
                    if which:
                        cross_carefully(world, ground, guide, slices, own, tick, length, block, cells[:which], pending)
            else:
                wind_x, wind_y = drift_at(world, TIMES[tick] + length / 2, 0.0, 0.0)
                for p in range(at.BLOCK):
                    block[at.X + p] = fold(block[at.X + p] + block[at.KICK_X + p] + wind_x * length, world.width)
                    block[at.Y + p] = fold(block[at.Y + p] + block[at.KICK_Y + p] + wind_y * length, world.height)
            for axis in range(2):
                _copy(block[at.Y if axis else at.X :], paths[tick + 1, axis, first : first + at.BLOCK])


@helper
def _mark_near(world: Dynamics, ground: Ground, tick: int, reach: float, count: int, block: Array) -> None:
    """Clear EASY for each particle that this tick could take to an obstacle, and set it for the rest."""
    length = TIMES[tick + 1] - TIMES[tick]
    for p in range(count):
        own = block[p:]
        glide = (
            np.sqrt((own[at.DRIFT_X] + own[at.CONTROL_X]) ** 2 + (own[at.DRIFT_Y] + own[at.CONTROL_Y]) ** 2) * length
        )
        own[at.EASY] = own[at.X] >= 0 and clearance_at(ground, world, TIMES[tick], own[at.X], own[at.Y]) > reach + glide


@helper
def _draw_kicks(seed: int, particles: Array, tick: int, spread_x: float, spread_y: float, block: Array) -> None:
    for p in range(len(particles)):
        block[at.KICK_X + p], block[at.KICK_Y + p] = noise.polar(seed, particles[p], tick, 0)
    for p in range(len(particles)):
        kick_x, kick_y = noise.box_muller(block[at.KICK_X + p], block[at.KICK_Y + p])
        block[at.KICK_X + p], block[at.KICK_Y + p] = kick_x * np.float32(spread_x), kick_y * np.float32(spread_y)


@helper
def _copy(source: Array, out: Array) -> None:
    for k in range(len(out)):
        out[k] = source[k]
