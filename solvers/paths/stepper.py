"""The one particle stepper: dX = (b + u) dt + √(2T) dW. Each tick is crossed briskly, carefully, or by a landing."""

import numpy as np

from solvers.jit import Array, kernel
from solvers.paths import noise
from solvers.paths import state as at
from solvers.paths.brisk import cross_briskly
from solvers.paths.careful import cross_carefully
from solvers.paths.clock import TICKS, TIMES
from solvers.paths.guide import Guide, blend_slices
from solvers.paths.landing import land
from solvers.paths.world import Dynamics, Ground, fold, list_equal
from solvers.walls import epoch_at


@kernel
def advance(
    world: Dynamics,
    ground: Ground,
    guide: Guide,
    particles: Array,
    ticks: tuple[int, int],
    paths: Array,
    blocks: Array,
    slices: Array,
    tops: Array,
    cells: Array,
    pending: Array,
) -> None:
    """Fill `paths` (time, 2, particle) over a range of ticks. The last four arguments are room to work in."""
    steered = len(guide.times) > 0
    for tick in range(*ticks):
        length = TIMES[tick + 1] - TIMES[tick]
        spread = np.sqrt(2 * world.noise * length)
        for end in range(2 if steered else 0):
            tops[end] = blend_slices(guide, TIMES[tick + end], slices[end])
        last = steered and tick == TICKS - 1
        walls_change = epoch_at(ground.walls, TIMES[tick]) != epoch_at(ground.walls, TIMES[min(tick + 2, TICKS)])
        obstacles_change = walls_change or (ground.hard_edges and len(ground.running) > 1)
        for number in range(len(blocks)):
            block, first = blocks[number], number * at.BLOCK
            own = particles[first : first + at.BLOCK]
            for p in range(len(own)):
                kick_x, kick_y = noise.normals(world.seed, own[p], tick, 0)
                block[at.KICK_X + p], block[at.KICK_Y + p] = kick_x * spread, kick_y * spread * (world.height > 0)
            if steered or len(world.drift):
                # An unread clearance marks a particle that has just started or landed.
                which = list_equal(block[at.CLEARANCE :], len(own), np.float32(-np.inf), cells)
                cross_carefully(world, ground, guide, slices, own, tick, 0.0, block, cells[:which], pending)
                if last:
                    block[at.EASY : at.EASY + at.BLOCK] = 0
                else:
                    cross_briskly(world, ground, guide, slices[1], tick, block, cells)
                which = list_equal(block[at.EASY :], len(own), np.float32(0), cells)
                if last or obstacles_change:
                    land(world, ground, slices, tops, own, tick, block, cells[:which])
                else:
                    cross_carefully(world, ground, guide, slices, own, tick, length, block, cells[:which], pending)
            else:
                for p in range(at.BLOCK):
                    block[at.X + p] = fold(np.float64(block[at.X + p] + block[at.KICK_X + p]), world.width)
                    block[at.Y + p] = fold(np.float64(block[at.Y + p] + block[at.KICK_Y + p]), world.height)
            xs, ys = paths[tick + 1, 0, first:], paths[tick + 1, 1, first:]
            for p in range(len(own)):
                xs[p], ys[p] = block[at.X + p], block[at.Y + p]
