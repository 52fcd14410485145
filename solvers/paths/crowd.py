"""Running a crowd from its start to the horizon."""

import math
import time
from dataclasses import dataclass

import numpy as np

from solvers.jit import Array, Checkpoint, keep_going
from solvers.mesh import Mesh
from solvers.paths import state as at
from solvers.paths import stepper
from solvers.paths.careful import DEEPEST
from solvers.paths.clearance import OPEN
from solvers.paths.clock import TICKS
from solvers.paths.guide import Guide
from solvers.paths.recycling import recycled
from solvers.paths.world import Dynamics, Ground
from solvers.threads import side_by_side
from solvers.walls import no_walls

BURST_STEPS = 520_000
GROUP_BLOCKS = 20
QUICK_SECONDS = 0.03
"""A stiff drift can make a tick a thousand times as dear, so a burst grows only while it takes less than this."""


@dataclass(frozen=True)
class SteeredCrowd:
    """paths: (time, 2, particle). state_cost, above its least value, and effort: (particle,) in units of λ.
    tally: (time, 2, particle) those two so far, if it was asked for.
    """

    paths: Array
    state_cost: Array
    effort: Array
    tally: Array | None


def run_steered(
    world: Dynamics,
    ground: Ground,
    guide: Guide,
    particles: Array,
    starts: Array,
    checkpoint: Checkpoint = keep_going,
    both_cores: bool = False,
    tallied: bool = False,
) -> SteeredCrowd:
    """`particles` are the numbers that select each one's noise, and `starts` (2, particle) where they begin."""
    tally = np.zeros((TICKS + 1, 2, math.ceil(len(particles) / at.BLOCK), at.BLOCK), np.float32) if tallied else None
    paths, blocks = _run(world, ground, guide, particles, starts, checkpoint, both_cores, tally)
    paid = (blocks[:, row : row + at.BLOCK].ravel()[: len(particles)] for row in (at.STATE_COST, at.EFFORT))
    state_cost, effort = (nats.astype(np.float64) for nats in paid)
    tally = None if tally is None else tally.reshape(TICKS + 1, 2, -1)[:, :, : len(particles)]
    return SteeredCrowd(paths, state_cost, effort, tally)


def run_passive(world: Dynamics, particles: Array, starts: Array, checkpoint: Checkpoint = keep_going) -> Array:
    """Paths (time, 2, particle) with no control. They ignore walls: pricing ends them."""
    flat = np.zeros((1, 1, 1), np.float32)
    free = Ground(no_walls(world.width, world.height), flat, 0.0, 0.0, flat[0], (0.0, 0.0), 0.0, 0.0, 0.0, OPEN, False)
    ny, nx = world.drift.shape[2:]
    unguided = Guide.none(Mesh(nx, ny, world.width, world.height), world.width / nx / 2)
    return _run(world, free, unguided, particles, starts, checkpoint, False, None)[0]


def _run(
    world: Dynamics,
    ground: Ground,
    guide: Guide,
    particles: Array,
    starts: Array,
    checkpoint: Checkpoint,
    both_cores: bool,
    tally: Array | None,
) -> tuple[Array, Array]:
    count = len(particles)
    paths = recycled((TICKS + 1, 2, count))
    paths[0] = starts
    blocks = np.zeros((math.ceil(count / at.BLOCK), at.ROWS * at.PITCH), np.float32)
    for row, values in ((at.X, starts[0]), (at.Y, starts[1]), (at.CLEARANCE, np.full(count, -np.inf))):
        blocks[:, row : row + at.BLOCK] = np.resize(values, (len(blocks), at.BLOCK))
    # A group's state stays in cache from tick to tick, but each group blends the slices for itself.
    size = max(GROUP_BLOCKS, guide.mesh.size // 2000 * bool(len(guide.times)))
    groups = [(first, min(first + size, len(blocks))) for first in range(0, len(blocks), size)]
    longest = max(1, BURST_STEPS // (size * at.BLOCK)) if tally is None else 1

    def run_some(some: list[tuple[int, int]]) -> None:
        slices, tops = np.empty((2, *guide.logs.shape[1:]), np.float32), np.empty(2)
        room = slices, tops, np.empty(at.BLOCK + 1, np.uint32), np.empty((DEEPEST + 2, 3))
        burst = 1
        for group in some:
            done = 0
            while done < TICKS:
                checkpoint()
                began, ticks = time.perf_counter(), (done, min(done + burst, TICKS))
                stepper.advance(world, ground, guide, particles, ticks, group, paths, blocks, *room)
                done, burst = ticks[1], min(10 * burst, longest) if time.perf_counter() - began < QUICK_SECONDS else 1
                if tally is not None:
                    for kind, row in enumerate((at.STATE_COST, at.EFFORT)):
                        tally[done, kind, slice(*group)] = blocks[slice(*group), row : row + at.BLOCK]

    side_by_side(run_some, [groups[1::2], groups[::2]], both_cores and len(groups) > 1)
    return paths, blocks
