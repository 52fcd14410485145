"""One step drawn from its tilted law, where no control is quick enough: the last before the horizon, or before a wall
appears. Its effort is the divergence of that law from the passive one."""

import numpy as np

from solvers.jit import Array, helper, inline
from solvers.mesh import inside, nearest_image, per_unit
from solvers.paths import block_layout as at
from solvers.paths import noise
from solvers.paths.policy import FeedbackPolicy, locate, spline_value
from solvers.paths.tables import CostTables, Dynamics, Pair, TimeStep, noises_of, rate_in, survival, terminal_at
from solvers.walls import epoch_at, is_free

BATCH = 8
MOST_BATCHES = 16
"""Times the least number of tries."""
DESPERATE_TRIES = 1000
"""While no step has been safe, tries go on at every scale."""
QUADRATIC_WITHIN = 0.1
OVERPAID = 15


@helper
def _terminal(cost_tables: CostTables, world: Dynamics, centre: Pair, spreads: Pair, dx: float, dy: float) -> float:
    return terminal_at(cost_tables, world, *inside(world, centre[0] + spreads[0] * dx, centre[1] + spreads[1] * dy))


@helper
def _land_on_quadratic(
    cost_tables: CostTables, world: Dynamics, place: Pair, spreads: Pair, spread: float, kick_x: float, kick_y: float
) -> tuple[float, float, float]:
    """The end and the effort of a last step about a place, where Φ is quadratic. Elsewhere the effort is NaN."""
    arm, (x, y), around = 2 * spread, place, (cost_tables, world, place, spreads)
    centre = _terminal(*around, 0.0, 0.0)
    left, right = _terminal(*around, -arm, 0.0), _terminal(*around, arm, 0.0)
    below, above = _terminal(*around, 0.0, -arm), _terminal(*around, 0.0, arm)
    slope_x, slope_y = (right - left) / (2 * arm), (above - below) / (2 * arm)
    bend_x, bend_y = (left + right - 2 * centre) / arm**2, (below + above - 2 * centre) / arm**2
    narrow_x, narrow_y = 1 / max(1 + bend_x * spread**2, 0.1), 1 / max(1 + bend_y * spread**2, 0.1)
    shift_x, shift_y = -slope_x * spread**2 * narrow_x, -slope_y * spread**2 * narrow_y
    step_x, step_y = shift_x + kick_x * np.sqrt(narrow_x), shift_y + kick_y * np.sqrt(narrow_y)
    allowed = QUADRATIC_WITHIN + 0.05 * (abs(bend_x) + abs(bend_y)) * spread**2
    # Where Φ may jump, the test must not depend on the kick, or it would favour the steps that miss a jump.
    far = 3 * spread
    for dx, dy in ((far, far), (-far, -far), (far, -far), (-far, far), (step_x, step_y)):
        model = centre + dx * (slope_x + bend_x * dx / 2) + dy * (slope_y + bend_y * dy / 2)
        if not abs(_terminal(*around, dx, dy) - model) < allowed:
            return x, y, np.nan
    effort = ((shift_x**2 + shift_y**2) / spread**2 + narrow_x + narrow_y - 2 - np.log(narrow_x * narrow_y)) / 2
    to_x, to_y = inside(world, x + spreads[0] * step_x, y + spreads[1] * step_y)
    return to_x, to_y, effort


@inline
def _survival(world: Dynamics, cost_tables: CostTables, step: TimeStep, start: Pair, end: Pair, spreads: Pair) -> float:
    """The chance of touching no wall during a step, and 0 if one appears over its end."""
    walls, finish = cost_tables.walls, step.begin + step.length
    if not len(walls.faces):
        return 1.0
    for epoch in range(step.wall_epoch + 1, epoch_at(walls, finish + 1e-12) + 1):
        if not is_free(walls, epoch, walls.times[epoch], *end):
            return 0.0
    end = nearest_image(world, start[0], start[1], end[0], end[1])
    return survival(walls, step.wall_epoch, step.begin, step.length, start, end, noises_of(world, spreads))


@helper
def _log_psi(logs: Array, policy: FeedbackPolicy, x: float, y: float) -> float:
    """A slice at a point; or beside a wall, the best centre nearby less one."""
    mesh = policy.mesh
    i, across = locate(x, per_unit(mesh.nx, mesh.width), mesh.nx)
    j, up = locate(y, per_unit(mesh.ny, mesh.height), mesh.ny)
    rise = 1 if mesh.height > 0 else 0
    below, level, above = logs[j, i : i + 3], logs[j + rise, i : i + 3], logs[j + 2 * rise, i : i + 3]
    lower, upper = (
        spline_value(below[0], below[1], below[2], across),
        spline_value(above[0], above[1], above[2], across),
    )
    smooth = spline_value(lower, spline_value(level[0], level[1], level[2], across), upper, up)
    if np.isfinite(smooth):
        return np.float64(smooth)
    best = -np.inf
    for k in range(3):
        best = max(best, below[k], level[k], above[k])
    return np.float64(level[1]) if level[1] > -np.inf else best - 1


@helper
def _land_by_choice(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    logs: Array,
    top: float,
    expected: float,
    fewest: int,
    particle: int,
    own: Array,
) -> tuple[float, float, float]:
    """Try steps around the steered one, and choose among them by weight. Gives the end, NaN if none is safe, and the
    effort. log ψ at the step's end is `top` + `logs`, and the tries go on until their mean weight is near
    exp(`expected`)."""
    x, y, dt, last = 1.0 * own[at.X], 1.0 * own[at.Y], step.length, step.begin + step.length > 1 - 1e-12
    spreads = 1.0 * own[at.SPREAD_X], 1.0 * own[at.SPREAD_Y]
    noisy_x, noisy_y = spreads[0] > 0, spreads[1] > 0 and world.height > 0
    variance, axes, most = 2 * world.noise * dt, noisy_x + noisy_y, MOST_BATCHES * fewest
    total, chosen_x, chosen_y, chosen_worth, tries = -np.inf, np.nan, np.nan, 0.0, 0
    while tries < (most if total > -np.inf else most + DESPERATE_TRIES):
        widening = 1.0 if tries < 2 * fewest else 2.0 if tries < 6 * fewest else 4.0
        if tries >= most:
            widening = 2.0 ** (tries % 11 - 4)
        kick_x, kick_y = noise.normals(world.seed, particle, step.key, noise.LANDING + tries)
        kick_x, kick_y = kick_x * np.sqrt(variance), kick_y * np.sqrt(variance)
        if not tries:
            kick_x, kick_y = 1.0 * own[at.KICK_X], 1.0 * own[at.KICK_Y]
        kick_x, kick_y = kick_x * noisy_x, kick_y * noisy_y
        # Every other wide try leaves the control out, in case it is the control that leads astray.
        trust = 0.0 if widening != 1 and tries & 1 else dt
        step_x, step_y = own[at.CONTROL_X] * trust + kick_x * widening, own[at.CONTROL_Y] * trust + kick_y * widening
        to_x, to_y = inside(
            world, x + own[at.DRIFT_X] * dt + spreads[0] * step_x, y + own[at.DRIFT_Y] * dt + spreads[1] * step_y
        )
        tries += 1
        chance = _survival(world, cost_tables, step, (x, y), (to_x, to_y), spreads)
        if chance > 0:
            worth = -terminal_at(cost_tables, world, to_x, to_y) if last else top + _log_psi(logs, policy, to_x, to_y)
            worth -= rate_in(step.running, cost_tables, world, to_x, to_y) * dt / 2
            odds = (kick_x**2 + kick_y**2 - step_x**2 - step_y**2) / (2 * variance)
            weight = worth + odds + np.log(chance * widening**axes)
            if weight > -np.inf:
                total = np.logaddexp(total, weight)
                if noise.uniform(world.seed, particle, step.key, noise.CHOICE + tries) < np.exp(weight - total):
                    chosen_x, chosen_y, chosen_worth = to_x, to_y, worth
        if tries % BATCH == 0 and tries >= fewest and total - np.log(tries) > max(expected - 2, -1e300):
            # A grid is least sure of ψ just outside a sharp target, so a dear end is tried against wider steps.
            settled = not last or chosen_worth > -OVERPAID or tries >= most // 2
            if settled:
                break
    return chosen_x, chosen_y, chosen_worth - total + np.log(tries)


@helper
def land(
    world: Dynamics,
    cost_tables: CostTables,
    policy: FeedbackPolicy,
    step: TimeStep,
    slices: Array,
    tops: Array,
    tries: int,
    particle: int,
    own: Array,
) -> None:
    """Take a particle through a step, with log ψ at its ends in `slices` and `tops`. With no safe way, it is lost."""
    dt, x, y = step.length, 1.0 * own[at.X], 1.0 * own[at.Y]
    spread, expected = (
        np.sqrt(2 * world.noise * dt),
        tops[0] + _log_psi(slices[0], policy, x, y) + own[at.RATE] * dt / 2,
    )
    to_x = to_y = effort = np.nan
    if step.begin + dt > 1 - 1e-12:
        centre, kick = (
            (x + own[at.DRIFT_X] * dt, y + own[at.DRIFT_Y] * dt),
            (1.0 * own[at.KICK_X], 1.0 * own[at.KICK_Y]),
        )
        spreads = 1.0 * own[at.SPREAD_X], 1.0 * own[at.SPREAD_Y]
        to_x, to_y, effort = _land_on_quadratic(cost_tables, world, centre, spreads, spread, kick[0], kick[1])
        # Φ may look quadratic, even flat, while ψ knows of somewhere far better just out of its reach.
        paid = terminal_at(cost_tables, world, to_x, to_y)
        overpaid = cost_tables.stepwise and (effort + paid + expected > 1 or (effort < 1e-6 and paid > OVERPAID))
        walled = len(cost_tables.walls.faces) > 0 and (
            own[at.ROOM] < 4 * spread or step.wall_epoch < len(cost_tables.walls.sudden) - 1
        )
        if overpaid or walled or own[at.ROOM] < np.sqrt((to_x - x) ** 2 + (to_y - y) ** 2):
            effort = np.nan
    if np.isnan(effort):
        to_x, to_y, effort = _land_by_choice(
            world, cost_tables, policy, step, slices[1], tops[1], expected, tries, particle, own
        )
    if np.isnan(to_x):
        own[at.FATE], own[at.ENDED] = at.LOST, step.begin + dt / 2
        return
    own[at.X], own[at.Y] = to_x, to_y
    own[at.EFFORT] += effort
    own[at.STATE_COST] += (own[at.RATE] + rate_in(step.running, cost_tables, world, to_x, to_y)) * dt / 2
