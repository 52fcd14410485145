"""One step drawn from its tilted law, for the ticks in which no control is quick enough: the last before the horizon,
and those in which an obstacle comes or goes. Its effort is the divergence of that law from the passive one."""

import numpy as np

from solvers.jit import Array, helper, inline
from solvers.paths import noise
from solvers.paths import state as at
from solvers.paths.clock import TICKS, TIMES
from solvers.paths.guide import opacity
from solvers.paths.world import Dynamics, Ground, bilinear, fold, nearest, rate_at, survival, terminal_at
from solvers.walls import epoch_at, is_free

BATCH = 8
MOST_TRIES = 128
DESPERATE_TRIES = 1000
"""While no step has been safe, tries go on at every scale."""
QUADRATIC_WITHIN = 0.2
OVERPAID = 15
OPAQUE = 3


@inline
def _terminal(ground: Ground, world: Dynamics, x: float, y: float) -> float:
    return terminal_at(ground, world, fold(x, world.width), fold(y, world.height))


@inline
def _land_on_quadratic(
    ground: Ground, world: Dynamics, x: float, y: float, spread: float, kick_x: float, kick_y: float
) -> tuple[float, float, float]:
    """The end and the effort of a last step about (x, y), where Φ is quadratic. Elsewhere the effort is NaN."""
    arm = 2 * spread
    centre = _terminal(ground, world, x, y)
    left, right = _terminal(ground, world, x - arm, y), _terminal(ground, world, x + arm, y)
    below, above = _terminal(ground, world, x, y - arm), _terminal(ground, world, x, y + arm)
    slope_x, slope_y = (right - left) / (2 * arm), (above - below) / (2 * arm)
    bend_x, bend_y = (left + right - 2 * centre) / arm**2, (below + above - 2 * centre) / arm**2
    narrow_x, narrow_y = 1 / max(1 + bend_x * spread**2, 0.1), 1 / max(1 + bend_y * spread**2, 0.1)
    shift_x, shift_y = -slope_x * spread**2 * narrow_x, -slope_y * spread**2 * narrow_y
    step_x, step_y = shift_x + kick_x * np.sqrt(narrow_x), shift_y + kick_y * np.sqrt(narrow_y)
    allowed = QUADRATIC_WITHIN + 0.01 * (abs(bend_x) + abs(bend_y)) * spread**2
    for dx, dy in ((spread, spread), (-spread, -spread), (step_x, step_y)):
        model = centre + dx * (slope_x + bend_x * dx / 2) + dy * (slope_y + bend_y * dy / 2)
        if not abs(_terminal(ground, world, x + dx, y + dy) - model) < allowed:
            return x, y, np.nan
    effort = ((shift_x**2 + shift_y**2) / spread**2 + narrow_x + narrow_y - 2 - np.log(narrow_x * narrow_y)) / 2
    return fold(x + step_x, world.width), fold(y + step_y, world.height), effort


@inline
def _survival_through(
    ground: Ground, tick: int, x: float, y: float, to_x: float, to_y: float, variance: float
) -> float:
    """The chance of touching no wall during a tick, and 0 if one would catch the end during the next."""
    walls, begin, end = ground.walls, TIMES[tick], TIMES[tick + 1]
    chance = 1.0
    for epoch in range(epoch_at(walls, begin), epoch_at(walls, TIMES[min(tick + 2, TICKS)]) + 1):
        overlap = min(end, walls.times[epoch + 1]) - max(begin, walls.times[epoch])
        if overlap > 0:
            # Shared out like this, a face that stands in several epochs counts just as if it stood in one.
            chance *= survival(walls, epoch, x, y, to_x, to_y, variance) ** (overlap / (end - begin))
        else:
            chance *= is_free(walls, epoch, to_x, to_y)
    return chance


@inline
def _clear_of_edges(
    ground: Ground, world: Dynamics, tick: int, x: float, y: float, to_x: float, to_y: float, variance: float
) -> float:
    """The chance that the bridge between two points does not stray into an opaque edge of cost beside them."""
    reach, chance = 2 * np.sqrt(variance), 1.0
    for way in range(4 if world.height > 0 else 2):
        span, odds = reach if way & 1 else -reach, 2 * reach**2 / variance
        for time, at_x, at_y in ((TIMES[tick], x, y), (TIMES[tick + 1], to_x, to_y)):
            depth, clear = opacity(ground, world, time, at_x, at_y, span * (way < 2), span * (way >= 2))
            odds *= clear if depth > OPAQUE else 1.0
        chance *= 1 - np.exp(-odds)
    return chance


@inline
def _land_by_choice(
    ground: Ground,
    world: Dynamics,
    slices: Array,
    tops: Array,
    expected: float,
    particle: int,
    tick: int,
    start: tuple[float, float],
    drift: tuple[float, float],
    control: tuple[float, float],
    kick: tuple[float, float],
) -> tuple[float, float, float]:
    """Try steps around the steered one, and choose among them by weight. Gives the end, NaN if none is safe, and the
    effort. `slices` and `tops` hold log ψ at both ends of the tick, and the tries go on
    until their mean weight is near exp(`expected`)."""
    (x, y), dt, end = start, TIMES[tick + 1] - TIMES[tick], TIMES[tick + 1]
    variance, axes = 2 * world.noise * dt, 2 if world.height > 0 else 1
    total, chosen_x, chosen_y, chosen_worth, tries = -np.inf, np.nan, np.nan, 0.0, 0
    while tries < (MOST_TRIES if total > -np.inf else DESPERATE_TRIES):
        draw = noise.LANDING + tries * noise.ATTEMPT
        widening = 1.0 if tries < 2 * BATCH else 2.0 if tries < 6 * BATCH else 4.0
        if tries >= MOST_TRIES:
            widening = 2.0 ** (tries % 11 - 4)
        kick_x, kick_y = noise.normals(world.seed, particle, tick, draw)
        kick_x, kick_y = (kick_x * np.sqrt(variance), kick_y * np.sqrt(variance) * (axes - 1)) if tries else kick
        # Every other wide try leaves the control out, in case it is the control that leads astray.
        trust = 0.0 if widening != 1 and tries & 1 else dt
        step_x, step_y = control[0] * trust + kick_x * widening, control[1] * trust + kick_y * widening
        to_x, to_y = fold(x + drift[0] * dt + step_x, world.width), fold(y + drift[1] * dt + step_y, world.height)
        tries += 1
        chance = _survival_through(ground, tick, x, y, to_x, to_y, variance) if len(ground.walls.faces) else 1.0
        if chance > 0 and ground.hard_edges and tick < TICKS - 1:
            chance *= _clear_of_edges(ground, world, tick, x, y, to_x, to_y, variance)
        if chance > 0:
            if tick == TICKS - 1:
                worth = -terminal_at(ground, world, to_x, to_y)
            else:
                worth = tops[1] + _read_or_best(slices[1], world, to_x, to_y)
            worth -= rate_at(ground, world, end, to_x, to_y) * dt / 2
            odds = (kick_x**2 + kick_y**2 - step_x**2 - step_y**2) / (2 * variance)
            weight = worth + odds + np.log(chance * widening**axes)
            if weight > -np.inf:
                total = np.logaddexp(total, weight)
                if noise.uniform(world.seed, particle, tick, noise.CHOICE + tries) < np.exp(weight - total):
                    chosen_x, chosen_y, chosen_worth = to_x, to_y, worth
        if tries % BATCH == 0 and total - np.log(tries) > max(expected - 2, -1e300):
            # A grid is least sure of ψ just outside a sharp target, so a dear end is tried against wider steps.
            settled = tick < TICKS - 1 or chosen_worth > -OVERPAID or tries >= MOST_TRIES // 2
            if settled:
                break
    return chosen_x, chosen_y, chosen_worth - total + np.log(tries)


@inline
def _read_or_best(logs: Array, world: Dynamics, x: float, y: float) -> float:
    """A slice at a point, or beside a wall, the best centre nearby less one."""
    smooth = bilinear(logs, world, x, y)
    if np.isfinite(smooth):
        return smooth
    dx, dy = world.width / logs.shape[1], world.height / logs.shape[0]
    best = -np.inf
    for shift_x, shift_y in ((-dx, -dy), (-dx, dy), (dx, -dy), (dx, dy)):
        best = max(best, nearest(logs, world, x + shift_x / 2, y + shift_y / 2))
    return best - 1


@helper
def land(
    world: Dynamics, ground: Ground, slices: Array, tops: Array, particles: Array, tick: int, block: Array, which: Array
) -> None:
    """Take some of a block's particles through a tick. One that has no safe step ends."""
    dt, end, last = TIMES[tick + 1] - TIMES[tick], TIMES[tick + 1], tick == TICKS - 1
    spread = np.sqrt(2 * world.noise * dt)
    for p in which:
        own = block[p:]
        x, y, kick = np.float64(own[at.X]), np.float64(own[at.Y]), (1.0 * own[at.KICK_X], 1.0 * own[at.KICK_Y])
        if np.isnan(x):
            continue
        drift, control = (
            (1.0 * own[at.DRIFT_X], 1.0 * own[at.DRIFT_Y]),
            (1.0 * own[at.CONTROL_X], 1.0 * own[at.CONTROL_Y]),
        )
        expected = tops[0] + nearest(slices[0], world, x, y) + own[at.RATE] * dt / 2
        to_x = to_y = effort = np.nan
        if last:
            to_x, to_y, effort = _land_on_quadratic(ground, world, x + drift[0] * dt, y + drift[1] * dt, spread, *kick)
            # Φ may look quadratic, even flat, while ψ knows of somewhere far better just out of its reach.
            overpaid = effort + terminal_at(ground, world, to_x, to_y) + expected > OVERPAID
            overpaid |= effort < 1e-6 and terminal_at(ground, world, to_x, to_y) > OVERPAID
            if overpaid or own[at.CLEARANCE] < np.sqrt((to_x - x) ** 2 + (to_y - y) ** 2) + spread:
                effort = np.nan
        if np.isnan(effort):
            to_x, to_y, effort = _land_by_choice(
                ground, world, slices, tops, expected, particles[p], tick, (x, y), drift, control, kick
            )
        own[at.X], own[at.Y], own[at.CLEARANCE] = to_x, to_y, -np.inf
        if np.isnan(to_x):
            own[at.STATE_COST] = np.inf
            continue
        own[at.EFFORT] += effort
        own[at.STATE_COST] += (own[at.RATE] + rate_at(ground, world, end, to_x, to_y)) * dt / 2
        if last:
            own[at.STATE_COST] += terminal_at(ground, world, to_x, to_y)
