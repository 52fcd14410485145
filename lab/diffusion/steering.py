"""Steering a crowd by a solution, in steps that are short enough, and finding the bias that remains.

A few of the particles are run again through the same noise: with steps half as long, and by a grid half as fine.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lab.diffusion.solution import Solution
from lab.estimate import Estimate
from lab.scene.timeline import timeline_of
from solvers.grid.interpolate import room_at
from solvers.grid.march import Method
from solvers.jit import Array, Checkpoint
from solvers.paths.brisk import Precision
from solvers.paths.clock import APPROACH, Clock
from solvers.paths.crowd import changes_in, run_crowd
from solvers.paths.guide import Guide
from solvers.paths.pricing import terminal_costs

STEEPEST = 5.0
"""The most that a chain's log ψ is trusted to change over a cell in open ground."""
FEWEST_TWINS, TWINNED_SHARE = 500, 0.1
TOLERANCE = 2e-3
"""Steps are halved until the crowd's cost changes by less than this share of V − S₀, or half its standard error."""
MOST_HALVINGS = 8
MOST_WORK, MOST_WORK_EACH = 6e8, 6e4
"""For a crowd, or for each of a large one, in plain steps of a particle. A core takes some fifty million a second."""


@dataclass(frozen=True)
class Steered:
    """paths: (time, 2, particle). The rest are (particle,), and costs are the user's; ∞ for one that met a wall.

    luck: a part of what each paid whose mean is zero. arrived: when each met the goal, or ∞.
    """

    paths: Array
    state_costs: Array
    efforts: Array
    luck: Array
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


def guide_of(solution: Solution) -> Guide:
    slices, problem = solution.slices, solution.problem
    tops, power = (
        slices.tops + problem.least_to_go(slices.times) / solution.lam,
        problem.heat(solution.lam) / solution.lam,
    )
    steepest = math.inf if solution.schedule.method is Method.LOGARITHMIC else STEEPEST * max(abs(power), 1)
    return Guide(solution.mesh, slices.times, slices.logs, tops, power, steepest, _blur(solution))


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
            finer.work * (count / few.shape[1] + 2) < max(MOST_WORK, MOST_WORK_EACH * count)
            and halvings < MOST_HALVINGS
        )
        if not (affordable and abs(change) > max(tolerance, 2.5 * (noise or 0))):
            break
        trial, precision, pieces = finer, precision.doubled(), 2 * pieces
    # At first order, halving the steps removes half of their bias, and halving the cells half of theirs.
    twins = [(finer, 2.0)]
    if coarser := solution.coarser:
        rough = replace(coarser, problem=problem if problem.endless else coarser.problem)
        growth = rough.mesh.spacings[0] / solution.mesh.spacings[0]
        margin = 2 if problem.ground(solution.lam).clearance.hard_edges else 1  # within dear paint it falls more slowly
        twins.append((_run(rough, precision, pieces, seed, few, checkpoint, coarsened=True), margin / (growth - 1)))
    biases = (
        math.hypot(*(factor * significant(_difference(trial, twin, theta)) for twin, factor in twins))
        for theta in (0.0, problem.theta)
    )
    whole = trial if few.shape == starts.shape else _run(solution, precision, pieces, seed, starts, checkpoint)
    return whole, Biases(*biases)


def twins_of(count: int) -> int:
    """How many of a crowd are run again."""
    return min(max(FEWEST_TWINS, int(TWINNED_SHARE * count)), count)


def significant(difference: Estimate) -> float:
    """The size of a difference, less most of what its noise would explain."""
    noise = difference.error or 0.0
    return math.sqrt(max(difference.value**2 - noise**2, 0.0) + noise**2 / 4)


def _difference(one: Steered, other: Steered, theta: float) -> Estimate:
    """In (1/θ)·log of the mean of exp(θ·paid), between two runs of the same particles."""
    both = np.isfinite(one.paid + other.paid)
    if not (theta and both.any()):
        return Estimate.of((one.paid + one.luck)[both] - (other.paid + other.luck)[both]) or Estimate(0.0)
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


def _clock_for(solution: Solution, changes: Array, pieces: int) -> Clock:
    """Toward each sudden change it steps from slice to slice, since those crowd there as much as is needed."""
    problem, slices = solution.problem, solution.slices.times
    landings = np.append(problem.walls.times[:-1][problem.walls.sudden], [] if problem.endless else [1.0])
    sudden = np.union1d(landings, timeline_of(problem.running).events)
    ahead = np.append(sudden, np.inf)[sudden.searchsorted(slices)] - slices
    return Clock.of(changes, pieces, slices[ahead < APPROACH], landings)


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
    world, ground = problem.motion.dynamics(seed), problem.ground(lam)
    hasty, pixels = precision.finest >= solution.mesh.spacings[0], max(ground.running.shape[1:])
    # For a draft, a coarser table stays in cache. For a twin, it shows the table's own error.
    if (factor := pixels // (4 * max(solution.mesh.shape)) if hasty else 2 * coarsened) > 1 and pixels > 400:
        ground = ground._replace(running=_coarsened(ground.running, factor))
    clock, guide = _clock_for(solution, changes_in(world, ground), pieces), guide_of(solution)._replace(hasty=hasty)
    crowd = run_crowd(world, ground, guide, clock, precision, particles, starts, checkpoint, not hasty)
    ends = terminal_costs(world, ground, crowd.paths[-1])
    if problem.endless:  # the few that are still on the way owe V
        going = np.isinf(crowd.arrived)
        places = np.ascontiguousarray(crowd.paths[-1][:, going], np.float64)
        ends[going] = -solution.log_psi_at(0.0, places) - problem.least_cost / lam
    state_costs = np.where(np.isinf(crowd.lost), (crowd.running + ends) * lam + problem.least_cost, np.inf)
    if len(lost := np.flatnonzero(crowd.lost < np.inf)):
        crowd.paths[:, :, lost] = ended(crowd.paths[:, :, lost], crowd.last_tick[lost])
    return Steered(
        crowd.paths, state_costs, crowd.effort * lam, crowd.luck * lam, crowd.arrived, crowd.work, crowd.pieces
    )


def _coarsened(table: Array, factor: int) -> Array:
    for axis in (1, 2):
        count = max(table.shape[axis] // factor, 1)
        table = table.take(((np.arange(count) + 0.5) * table.shape[axis] / count).astype(int), axis)
    return table


def ended(paths: Array, last_tick: Array) -> Array:
    """The paths, with NaN from where each met a wall."""
    return np.where(np.arange(len(paths))[:, None, None] <= last_tick, paths, np.float32(np.nan))
