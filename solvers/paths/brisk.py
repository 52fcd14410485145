"""A whole tick in one step of Heun's method, for a block of particles at once.

Arithmetic and table look-ups are kept in separate loops, since only the first vectorises.
"""

import numpy as np
from numpy import float32 as single

from solvers.elementary import either, greater, lesser
from solvers.jit import Array, fill, helper, inline
from solvers.mesh import per_unit
from solvers.paths import state as at
from solvers.paths.clock import TIMES
from solvers.paths.guide import Guide, sight_margin
from solvers.paths.world import Dynamics, Ground, gather_nearest, layer

STIFF = 0.4
"""A step is too long if the change of velocity over it would move a particle by this share of its noise."""


@inline
def _fold(position: single, side: single) -> single:
    periods = np.floor(position * (single(0.5) / side if side > 0 else single(0)) + single(0.5))
    return single(abs(position - (side + side) * periods))


@inline
def _locate(position: single, cells_per_unit: single, cells: int) -> tuple[np.int32, single]:
    """The lower of two neighbouring centres, and the place between them: beyond 0 or 1 in the half cell at an edge."""
    place = position * cells_per_unit - single(0.5)
    lower = greater(lesser(np.int32(place), np.int32(cells - 2)), np.int32(0))
    return lower, place - single(lower)


@helper
def _gather_corners(plane: Array, world: Dynamics, block: Array, cells: Array, located: bool) -> None:
    ny, nx = plane.shape
    per_x, per_y = per_unit(nx, world.width), per_unit(ny, world.height)
    for p in range(0 if located else at.BLOCK):
        i, block[at.ACROSS + p] = _locate(block[at.TO_X + p], per_x, nx)
        j, block[at.UP + p] = _locate(block[at.TO_Y + p], per_y, ny)
        cells[p] = np.int32(np.int32(j * np.int32(nx)) + i)
    lower = plane.reshape(-1)
    upper = lower[nx if ny > 1 else 0 :]
    lower_next, upper_next = lower[1:], upper[1:]
    for p in range(at.BLOCK):
        cell = cells[p]
        block[at.LOWER_LEFT + p], block[at.LOWER_RIGHT + p] = lower[cell], lower_next[cell]
        block[at.UPPER_LEFT + p], block[at.UPPER_RIGHT + p] = upper[cell], upper_next[cell]


@inline
def _patch(block: Array, p: int) -> tuple[single, single, single]:
    """The value between four gathered centres, and its rise per cell along each axis. The edges reflect."""
    across, up = (
        lesser(greater(block[at.ACROSS + p], single(0)), single(1)),
        lesser(greater(block[at.UP + p], single(0)), single(1)),
    )
    corner = block[at.LOWER_LEFT + p]
    along_x, along_y = block[at.LOWER_RIGHT + p] - corner, block[at.UPPER_LEFT + p] - corner
    twist = block[at.UPPER_RIGHT + p] - corner - along_x - along_y
    rise_x, rise_y = along_x + up * twist, along_y + across * twist
    value = corner + across * along_x + up * rise_y
    return value, rise_x * single(across == block[at.ACROSS + p]), rise_y * single(up == block[at.UP + p])


@helper
def cross_briskly(
    world: Dynamics, ground: Ground, guide: Guide, logs: Array, tick: int, block: Array, cells: Array
) -> None:
    """Move each particle for which one step is enough, and mark it EASY. `logs` is log ψ at the tick's end."""
    dt, end = single(TIMES[tick + 1] - TIMES[tick]), TIMES[tick + 1]
    width, height = single(world.width), single(world.height)
    for p in range(at.BLOCK):
        step_x = (block[at.DRIFT_X + p] + block[at.CONTROL_X + p]) * dt + block[at.KICK_X + p]
        step_y = (block[at.DRIFT_Y + p] + block[at.CONTROL_Y + p]) * dt + block[at.KICK_Y + p]
        x, y = _fold(block[at.X + p] + step_x, width), _fold(block[at.Y + p] + step_y, height)
        # An ended particle is NaN, which must not become an index.
        block[at.TO_X + p], block[at.TO_Y + p] = x if x >= 0 else single(0), y if y >= 0 else single(0)
        block[at.SPARE + p] = step_x * step_x + step_y * step_y
    drift = world.drift[layer(world.drift, end)]
    for axis in range(2 if height > 0 else 1):
        out = block[at.TO_DRIFT_Y if axis else at.TO_DRIFT_X :]
        if drift.size == 2:
            fill(out, at.BLOCK, drift[axis, 0, 0])
            continue
        _gather_corners(drift[axis], world, block, cells, axis > 0)
        for p in range(at.BLOCK):
            block[at.EASY + p] = _patch(block, p)[0]
        for p in range(at.BLOCK):
            out[p] = block[at.EASY + p]
    if len(guide.times):
        _gather_corners(logs, world, block, cells, False)
        gain_x = single(2 * world.noise) * per_unit(guide.mesh.nx, world.width)
        gain_y = single(2 * world.noise) * per_unit(guide.mesh.ny, world.height)
        for p in range(at.BLOCK):
            _, rise_x, rise_y = _patch(block, p)
            block[at.TO_CONTROL_X + p], block[at.TO_CONTROL_Y + p] = gain_x * rise_x, gain_y * rise_y
    xs, ys = block[at.TO_X : at.TO_X + at.BLOCK], block[at.TO_Y :]
    gather_nearest(ground.running[layer(ground.running, end)], world, xs, ys, cells, block[at.TO_RATE :])
    gather_nearest(
        ground.clearance[layer(ground.clearance, TIMES[tick])], world, xs, ys, cells, block[at.TO_CLEARANCE :]
    )

    spread, margin = single(np.sqrt(2 * world.noise * dt)), single(sight_margin(guide.mesh))
    # Where the tick would not be halved anyway, only a wild step is left to careful hands.
    limit = single(((STIFF if spread > guide.resolution else 2) * spread / dt) ** 2)
    half, effort_rate = dt * single(0.5), single(dt / (8 * world.noise))
    least, scale = single(ground.least_running), single(ground.running_scale)
    for p in range(at.BLOCK):
        was_x, was_y = block[at.CONTROL_X + p], block[at.CONTROL_Y + p]
        control_x, control_y = block[at.TO_CONTROL_X + p], block[at.TO_CONTROL_Y + p]
        bend_x = block[at.TO_DRIFT_X + p] + control_x - block[at.DRIFT_X + p] - was_x
        bend_y = block[at.TO_DRIFT_Y + p] + control_y - block[at.DRIFT_Y + p] - was_y
        clearance = block[at.TO_CLEARANCE + p]
        room = lesser(clearance, block[at.CLEARANCE + p]) - spread
        easy = (bend_x * bend_x + bend_y * bend_y <= limit) & (clearance > margin) & (block[at.X + p] >= 0)
        easy &= (room > 0) & (single(4) * room * room > block[at.SPARE + p])
        rate = (block[at.TO_RATE + p] - least) * scale
        squares = was_x * was_x + was_y * was_y + control_x * control_x + control_y * control_y
        block[at.EASY + p] = single(easy)
        block[at.STATE_COST + p] += (block[at.RATE + p] + rate) * half if easy else single(0)
        block[at.EFFORT + p] += squares * effort_rate if easy else single(0)
        _update(block, at.X + p, easy, _fold(block[at.TO_X + p] + bend_x * half, width))
        _update(block, at.Y + p, easy, _fold(block[at.TO_Y + p] + bend_y * half, height))
        _update(block, at.DRIFT_X + p, easy, block[at.TO_DRIFT_X + p])
        _update(block, at.DRIFT_Y + p, easy, block[at.TO_DRIFT_Y + p])
        _update(block, at.CONTROL_X + p, easy, control_x)
        _update(block, at.CONTROL_Y + p, easy, control_y)
        _update(block, at.RATE + p, easy, rate)
        _update(block, at.CLEARANCE + p, easy, clearance)


@inline
def _update(block: Array, place: int, wanted: bool, value: single) -> None:
    block[place] = either(wanted, value, block[place])
