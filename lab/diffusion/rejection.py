"""Conditioning by true rejection: passive path n is kept with chance exp(−(S − S₀)/λ), in the order of n."""

from dataclasses import dataclass

import numpy as np

from lab.diffusion.crowds import PassiveCrowd, drifting, priced
from lab.diffusion.solution import Solution
from lab.diffusion.start_law import draw_starts
from solvers.elementary import normalised_weights
from solvers.grid.interpolate import log_at
from solvers.jit import Array, Checkpoint
from solvers.paths import noise
from solvers.paths.path_costs import terminal_costs

BATCH = 4096
SLACK = 0.5
"""In λ. A path that is priced takes shorter steps, and may end a little elsewhere."""
TRIALS_PER_UPDATE = 50_000


@dataclass(frozen=True)
class Kept:
    """paths: (time, 2, survivor). weights: (survivor,) sum to 1, and differ only for a spread start."""

    paths: Array
    weights: Array
    tried: int
    finished: bool

    @property
    def count(self) -> int:
        return self.paths.shape[2]


class Rejection:
    """Trials so far. The passive crowd is the first of them. They stop at `wanted` kept, or `most` tried."""

    def __init__(self, passive: PassiveCrowd, wanted: int, most: int) -> None:
        self._problem, self._lam, self._seed = passive.problem, passive.lam, passive.seed
        self._wanted, self._most = wanted, most if passive.problem.can_reject else 0
        self._survivors: list[Array] = []
        self.kept = self.tried = 0
        particles = np.arange(min(passive.count, self._most))
        passed = passive.priced.costs[particles] < self._allowances(particles)
        self._admit(particles[passed], passive.priced.crowd.paths.take(particles[passed], axis=2), len(particles))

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
            starts = draw_starts(problem.origin, cost_tables.walls, self._seed, particles)
            allowed, optimistic = self._allowances(particles), np.arange(len(particles))
            if screened:
                ends = drifting(problem.motion, self._seed, particles, starts, checkpoint).paths[-1]
                optimistic = np.flatnonzero(terminal_costs(world, cost_tables, ends) < allowed + SLACK)
            run = priced(problem, self._lam, self._seed, particles[optimistic], starts[:, optimistic], checkpoint)
            passed = run.costs < allowed[optimistic]
            self._admit(particles[optimistic[passed]], run.crowd.paths[:, :, passed], int(particles[-1]) + 1)

    def survivors(self, solution: Solution) -> Kept:
        """The paths kept so far, weighted so that their start has the steered crowd's law."""
        self._survivors = [np.ascontiguousarray(np.concatenate(self._survivors, axis=2))]
        paths = self._survivors[0]
        return Kept(paths, normalised_weights(start_correction(solution, paths[0])), self.tried, self.finished)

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
