"""Conditioning by true rejection: passive path n is kept with chance exp(−(S − S₀)/λ), in the order of n."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.diffusion.crowds import PassiveCrowd, drifting, priced
from lab.diffusion.solution import Solution
from lab.diffusion.start_law import draw_starts
from lab.diffusion.steering import ended
from lab.statistics.importance_weights import effective_size
from solvers.elementary import normalised_weights
from solvers.grid.interpolate import log_at
from solvers.jit import Array, Checkpoint
from solvers.paths import noise
from solvers.paths.path_costs import terminal_costs

BATCH = 4096
SLACK = 0.5
"""In λ. A path that is priced takes shorter steps, and may end a little elsewhere."""
TRIALS_PER_UPDATE = 50_000
REMEMBERED = 500_000
DISCARDED = 60
"""So many are kept to be drawn."""


@dataclass(frozen=True)
class Kept:
    """paths: (time, 2, survivor). weights: (survivor,) sum to 1, and differ only for a spread start.

    discarded: (time, 2, n) a few of those that were thrown away, NaN from then on.
    If they were rejected in stages, `runs` (survivor,) says from which independent run each comes, and `ancestors`
    (time, survivor) is equal where two shared a path. The `family` (time, 2, n) are survivors that share an early
    ancestor with the `discarded`.
    """

    paths: Array
    weights: Array
    tried: int
    finished: bool
    discarded: Array | None = None
    runs: Array | None = None
    ancestors: Array | None = None
    family: Array | None = None

    @property
    def count(self) -> int:
        return self.paths.shape[2]

    @property
    def is_staged(self) -> bool:
        return self.runs is not None

    def effective_at(self, tick: int) -> float:
        """The effective number of survivors, where those that share an ancestor at a tick count as one."""
        if self.ancestors is None:
            return effective_size(self.weights)
        return effective_size(np.bincount(np.unique(self.ancestors[tick], return_inverse=True)[1], self.weights))


class Trials(NamedTuple):
    """(trial,) the most that each may pay and be kept, in units of λ; and the least that it is known to pay above S₀,
    in the user's units: at its end, and in all."""

    allowances: Array
    end_costs: Array
    costs: Array


class Rejection:
    """Trials so far. They stop at `wanted` kept, or `most` tried.

    The passive crowd is the first of them, unless they are to be taken `from_scratch`.
    """

    def __init__(self, passive: PassiveCrowd, wanted: int, most: int, from_scratch: bool = False) -> None:
        self._problem, self._lam, self._seed = passive.problem, passive.lam, passive.seed
        self._wanted, self._most = wanted, most if passive.problem.can_reject else 0
        self._survivors: list[Array] = []
        self.kept = self.tried = 0
        particles = np.arange(0 if from_scratch else min(passive.count, self._most))
        allowed, costs = self._allowances(particles), passive.priced.costs[particles]
        self._trials = [np.array([allowed, np.zeros(len(costs)), costs * self._lam], np.float32)]
        passed = particles[costs < allowed]
        self._admit(passed, passive.priced.crowd.paths.take(passed, axis=2), len(particles))
        some, crowd = np.arange(min(passive.count, self._most, 2 * DISCARDED)), passive.priced.crowd
        failed = some[passive.priced.costs[some] >= self._allowances(some)][:DISCARDED]
        self._discarded = ended(crowd.paths.take(failed, axis=2), crowd.last_tick[failed])

    @property
    def trials(self) -> Trials:
        """The first `REMEMBERED` or so."""
        self._trials = [np.concatenate(self._trials, axis=1)]
        return Trials(*self._trials[0])

    @property
    def finished(self) -> bool:
        return self.kept >= self._wanted or self.tried >= self._most

    def try_more(self, trials: int, checkpoint: Checkpoint) -> None:
        """Run about so many more passive paths, or until enough have survived."""
        problem, until = self._problem, self.tried + trials
        world, cost_tables = problem.motion.dynamics(self._seed), problem.cost_tables(self._lam)
        # Most paths fail on Φ alone, and need no more pricing.
        screened = not cost_tables.goal.present and (cost_tables.weight > 0 or cost_tables.terminal.size > 1)
        while not self.finished and self.tried < until:
            particles = np.arange(self.tried, min(self.tried + BATCH, self._most))
            allowed, least = self._allowances(particles), np.zeros(len(particles))
            if screened:
                starts = draw_starts(problem.origin, cost_tables.walls, self._seed, particles)
                ends = drifting(problem.motion, self._seed, particles, starts, checkpoint).paths[-1]
                least = terminal_costs(world, cost_tables, ends)
            hopeful, costs = np.flatnonzero(least < allowed + SLACK), least.copy()
            costs[hopeful] = self._price(particles[hopeful], allowed[hopeful], int(particles[-1]) + 1, checkpoint)
            if particles[0] < REMEMBERED:
                self._trials.append(np.array([allowed, least * self._lam, costs * self._lam], np.float32))

    def try_again(self, allowances: Array, least_costs: Array, most: int, checkpoint: Checkpoint) -> None:
        """Take the first trials, of which the least costs are known. It stops once it has had to run the `most`."""
        count = min(len(allowances), self._most)
        hopeful = np.flatnonzero(least_costs[:count] < (allowances[:count] + SLACK) * self._lam)
        tried = int(hopeful[most]) if len(hopeful) > most else count
        self._price(hopeful[:most], self._allowances(hopeful[:most]), tried, checkpoint)

    def _price(self, particles: Array, allowed: Array, tried: int, checkpoint: Checkpoint) -> Array:
        """Run some paths, admit those that pass, and give all their costs."""
        starts = draw_starts(self._problem.origin, self._problem.walls, self._seed, particles)
        run = priced(self._problem, self._lam, self._seed, particles, starts, checkpoint)
        passed = np.flatnonzero(run.costs < allowed)
        self._admit(particles[passed], run.crowd.paths.take(passed, axis=2), tried)
        return run.costs

    def survivors(self, solution: Solution) -> Kept:
        """The paths kept so far, weighted so that their start has the steered crowd's law."""
        self._survivors = [np.ascontiguousarray(np.concatenate(self._survivors, axis=2))]
        paths = self._survivors[0]
        weights = normalised_weights(start_correction(solution, paths[0]))
        return Kept(paths, weights, self.tried, self.finished, self._discarded)

    def _allowances(self, particles: Array) -> Array:
        """The most that each path may pay, in units of λ, and still be kept."""
        chances = np.empty(len(particles))
        noise.fill_uniform(self._seed, particles, noise.VERDICT, chances)
        return -np.log(chances)

    def _admit(self, particles: Array, paths: Array, tried: int) -> None:
        room = self._wanted - self.kept
        self._survivors.append(paths[:, :, :room])
        self.kept += min(len(particles), room)
        self.tried = int(particles[room - 1]) + 1 if len(particles) >= room else tried


def start_correction(solution: Solution, starts: Array) -> Array:
    """log 1/ψ(x₀, 0), up to a constant. Conditioning favours cheap starts, and this weight undoes that."""
    if solution.problem.origin.is_point:
        return np.zeros(starts.shape[1])
    points = np.ascontiguousarray(starts, np.float64)
    logs = log_at(solution.mesh, solution.problem.walls, 0.0, solution.slices.logs[0], points)
    return np.where(np.isfinite(logs), -logs, -np.inf)
