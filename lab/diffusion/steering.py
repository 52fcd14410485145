"""Steering a crowd by a solution, in steps that are short enough, and finding the bias that remains.

A few of the particles are run again through the same noise: with steps half as long, and by a grid half as fine.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.solution import Solution
from lab.fields.timeline import timeline_of
from lab.statistics.estimate import Estimate
from solvers.grid.interpolate import room_at
from solvers.grid.time_stepping import Method
from solvers.jit import Array, Checkpoint
from solvers.paths.crowd import changes_in, run_crowd
from solvers.paths.heun import Precision
from solvers.paths.path_costs import terminal_costs
from solvers.paths.policy import FeedbackPolicy
from solvers.paths.time_steps import APPROACH, TimeGrid

STEEPEST = 5.0
"""The most that a chain's log ψ is trusted to change over a cell in open ground."""
FEWEST_TWINS, MOST_TWINS, TWINNED_SHARE = 500, 4000, 0.1
TOLERANCE = 2e-3
"""Steps are halved until the crowd's cost changes by less than this share of V − S₀, or half its standard error."""
MOST_HALVINGS = 8
LARGE_BIAS = 0.01


@dataclass(frozen=True)
class Steered:
    """paths: (time, 2, particle). The rest are (particle,), and costs are the user's; ∞ for one that met a wall.

    martingale: a part of what each paid whose mean is zero. arrived: when each met the goal, or ∞.
    """

    paths: Array
    state_costs: Array
    efforts: Array
    martingale: Array
    arrived: Array
    work: float
    pieces: float

    @property
    def paid(self) -> Array:
        return self.state_costs + self.efforts


class Biases(NamedTuple):
    """Of a crowd's mean cost, and of its cost as the problem's θ weighs it."""

    mean: float
    at_theta: float


def policy_of(solution: Solution) -> FeedbackPolicy:
    """The optimal feedback of a solution, as particles read it."""
    slices, problem = solution.slices, solution.problem
    tops, power = (
        slices.tops + problem.least_to_go(slices.times) / solution.lam,
        problem.effective_lambda(solution.lam) / solution.lam,
    )
    steepest = (
        math.inf
        if solution.schedule.method is Method.LOGARITHMIC or problem.motion.is_split
        else STEEPEST * max(abs(power), 1)
    )
    return FeedbackPolicy(solution.mesh, slices.times, slices.logs, tops, power, steepest, _blur(solution))


def _blur(solution: Solution) -> float:
    """How far a wall that moves goes from one slice to the next."""
    speeds = np.abs(solution.problem.walls.speeds)
    if not speeds.any():
        return 0.0
    lag = max(np.quantile(np.diff(each), 0.9) for each in (solution.slices.times, solution.problem.walls.times))
    return float(np.quantile(speeds[speeds > 0], 0.8) * lag)


def steer(solution: Solution, seed: int, starts: Array, checkpoint: Checkpoint) -> tuple[Steered, Biases | None]:
    """A crowd that will soon be replaced takes long steps, and its biases are not looked for."""
    problem, count = solution.problem, starts.shape[1]
    if not solution.final:
        return _run(solution, Precision(0.7, 0.4, solution.mesh.spacings[0], 8), 1, seed, starts, checkpoint), None
    few = starts[:, : twins_of(count)]
    precision, pieces, scale = _precision_for(solution, few), 1, problem.error_scale(solution.value)
    trial = _run(solution, precision, pieces, seed, few, checkpoint)
    # Where nearly every step has to be cut short, it is quicker to cut them all.
    cuts = 2 ** math.ceil(math.log2(max(trial.pieces, 1)))
    if cuts > 2 and (even := _run(solution, precision, cuts, seed, few, checkpoint)).work < 1.2 * trial.work:
        trial, pieces = even, cuts
    scatter = trial.paid[np.isfinite(trial.paid)]
    tolerance = max(TOLERANCE * scale, float(scatter.std()) / math.sqrt(count) / 2 if len(scatter) else 0.0)
    for halvings in range(MOST_HALVINGS + 1):
        finer = _run(solution, precision.doubled(), 2 * pieces, seed, few, checkpoint)
        change, noise = _difference(trial, finer, problem.theta)
        affordable = (
            finer.work * (count / few.shape[1] + 2) < max(budgets.CROWD, budgets.EACH_OF_A_LARGE_CROWD * count)
            and halvings < MOST_HALVINGS
        )
        if not (affordable and abs(change) > max(tolerance, 2.5 * (noise or 0))):
            break
        trial, precision, pieces = finer, precision.doubled(), 2 * pieces
    # At first order, halving the steps removes half of their bias, and halving the cells half of theirs.
    twins = [(finer, 2.0)]
    margin = (
        2 if problem.cost_tables(solution.lam).clearance.hard_edges else 1
    )  # within dear paint it falls more slowly
    for coarser in solution.coarser:
        rough = replace(coarser, problem=problem if problem.infinite_horizon else coarser.problem)
        twin = _run(rough, precision, pieces, seed, few, checkpoint, coarsened=True)
        twins[1:] = [(twin, factor := margin / (rough.mesh.spacings[0] / solution.mesh.spacings[0] - 1))]
        # A large difference may be the coarse grid's alone, and the next grid then says more.
        if factor * significant(_difference(trial, twin, problem.theta)) < LARGE_BIAS * scale:
            break
    biases = (
        math.hypot(*(factor * significant(_difference(trial, twin, theta)) for twin, factor in twins))
        for theta in (0.0, problem.theta)
    )
    whole = trial if few.shape == starts.shape else _run(solution, precision, pieces, seed, starts, checkpoint)
    return whole, Biases(*biases)


def twins_of(count: int) -> int:
    """How many of a crowd are run again."""
    return min(max(FEWEST_TWINS, int(TWINNED_SHARE * count)), MOST_TWINS, count)


def significant(difference: Estimate) -> float:
    """The size of a difference, less most of what its noise would explain."""
    noise = difference.error or 0.0
    return math.sqrt(max(difference.value**2 - noise**2, 0.0) + noise**2 / 4)


def _difference(one: Steered, other: Steered, theta: float) -> Estimate:
    """In (1/θ)·log of the mean of exp(θ·paid), between two runs of the same particles."""
    both = np.isfinite(one.paid + other.paid)
    if not (theta and both.any()):
        return Estimate.of((one.paid + one.martingale)[both] - (other.paid + other.martingale)[both]) or Estimate(0.0)
    tilts = theta * np.array([one.paid[both], other.paid[both]])
    tops = tilts.max(axis=1, keepdims=True)
    means = (weights := np.exp(tilts - tops)).mean(axis=1, keepdims=True)
    noise = float(np.diff(weights / means, axis=0).std()) / math.sqrt(both.sum())
    return Estimate(np.diff(tops + np.log(means), axis=0).item() / theta, noise / abs(theta))


def _precision_for(solution: Solution, starts: Array) -> Precision:
    """Beside an obstacle, steps shorten to a small part of a pixel, and further for a start that is nearer still."""
    mesh, walls = solution.mesh, solution.problem.walls
    finest = mesh.spacings[0] / 128
    if walls.present:
        finest = min(finest, walls.raster.spacings[0] / 32)
        if solution.problem.origin.is_point:
            finest = min(finest, room_at(walls, *starts[:, 0]) / 8)
    return Precision(reach=0.3, relaxation=0.12, finest=max(finest, 2e-7), tries=32)


def _clock_for(solution: Solution, changes: Array, pieces: int) -> TimeGrid:
    """Toward each sudden change it steps from slice to slice, since those crowd there as much as is needed."""
    problem, slices = solution.problem, solution.slices.times
    landings = np.append(problem.walls.times[:-1][problem.walls.sudden], [] if problem.infinite_horizon else [1.0])
    sudden = np.union1d(landings, timeline_of(problem.running).events)
    ahead = np.append(sudden, np.inf)[sudden.searchsorted(slices)] - slices
    return TimeGrid.of(changes, pieces, slices[ahead < APPROACH], landings)


def _run(
    solution: Solution,
    precision: Precision,
    pieces: int,
    seed: int,
    starts: Array,
    checkpoint: Checkpoint,
    coarsened: bool = False,
) -> Steered:
    problem, lam, particles = solution.problem, solution.lam, np.arange(starts.shape[1])
    world, cost_tables = problem.motion.dynamics(seed), problem.cost_tables(lam)
    draft, pixels = precision.finest >= solution.mesh.spacings[0], max(cost_tables.running.shape[1:])
    # For a draft, a coarser table stays in cache. For a twin, it shows the table's own error.
    if (factor := pixels // (4 * max(solution.mesh.shape)) if draft else 2 * coarsened) > 1 and pixels > 400:
        cost_tables = cost_tables._replace(running=_coarsened(cost_tables.running, factor))
    clock, policy = (
        _clock_for(solution, changes_in(world, cost_tables), pieces),
        policy_of(solution)._replace(draft=draft),
    )
    crowd = run_crowd(world, cost_tables, policy, clock, precision, particles, starts, checkpoint, not draft)
    ends = terminal_costs(world, cost_tables, crowd.paths[-1])
    if problem.infinite_horizon:  # the few that are still on the way owe V
        going = np.isinf(crowd.arrived)
        places = np.ascontiguousarray(crowd.paths[-1][:, going], np.float64)
        ends[going] = -solution.log_psi_at(0.0, places) - problem.least_cost / lam
    state_costs = np.where(np.isinf(crowd.lost), (crowd.running + ends) * lam + problem.least_cost, np.inf)
    if len(lost := np.flatnonzero(crowd.lost < np.inf)):
        crowd.paths[:, :, lost] = ended(crowd.paths[:, :, lost], crowd.last_tick[lost])
    return Steered(
        crowd.paths, state_costs, crowd.effort * lam, crowd.martingale * lam, crowd.arrived, crowd.work, crowd.pieces
    )


def _coarsened(table: Array, factor: int) -> Array:
    for axis in (1, 2):
        count = max(table.shape[axis] // factor, 1)
        table = table.take(((np.arange(count) + 0.5) * table.shape[axis] / count).astype(int), axis)
    return table


def ended(paths: Array, last_tick: Array) -> Array:
    """The paths, with NaN from where each met a wall."""
    return np.where(np.arange(len(paths))[:, None, None] <= last_tick, paths, np.float32(np.nan))
