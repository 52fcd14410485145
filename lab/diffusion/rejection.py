"""Conditioning by true rejection: passive path n is kept with chance exp(−(S − S₀)/λ), in the order of n."""

from dataclasses import dataclass

import numpy as np

from lab.diffusion.crowds import Passive, drifting, priced
from lab.diffusion.solution import Solution
from lab.diffusion.starts import draw_starts
from solvers.elementary import normalised_weights
from solvers.grid.interpolate import log_at
from solvers.jit import Array, Checkpoint
from solvers.paths import noise
from solvers.paths.pricing import terminal_costs

BATCH = 4096
SLACK = 0.5
"""In λ. A path that is priced takes shorter steps, and may end a little elsewhere."""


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

    def __init__(self, passive: Passive, wanted: int, most: int) -> None:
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
        problem, until = self._problem, self.tried + trials
        world, ground = problem.motion.dynamics(self._seed), problem.ground(self._lam)
        # Most paths fail on Φ alone, and need no more pricing.
        screened = not ground.goal.present and (ground.weight > 0 or ground.terminal.size > 1)
        while not self.finished and self.tried < until:
            particles = np.arange(self.tried, min(self.tried + BATCH, self._most))
            starts = draw_starts(problem.origin, ground.walls, self._seed, particles)
            allowed, hopeful = self._allowances(particles), np.arange(len(particles))
            if screened:
                ends = drifting(problem.motion, self._seed, particles, starts, checkpoint).paths[-1]
                hopeful = np.flatnonzero(terminal_costs(world, ground, ends) < allowed + SLACK)
            run = priced(problem, self._lam, self._seed, particles[hopeful], starts[:, hopeful], checkpoint)
            passed = run.costs < allowed[hopeful]
            self._admit(particles[hopeful[passed]], run.crowd.paths[:, :, passed], int(particles[-1]) + 1)

    def survivors(self, solution: Solution) -> Kept:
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
