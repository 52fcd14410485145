"""The two steady equations under the split scheme. Each is the fixed point of some steps, which GMRES finds."""

from dataclasses import replace
from typing import override

import numpy as np
lazy from scipy.sparse.linalg import LinearOperator, gmres

from lab.diffusion.problem import Problem
from lab.diffusion.splitting import SplitDiscretisation
from lab.experiments.exit.equations import ExitEquations
from lab.scene.formula import Formula
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh

MOST_MARCHES, RESIDUAL = 120, 1e-9
LONGEST_WAIT = 1e7
"""In spans. Rounding spoils a longer wait."""


def equations_on(problem: Problem, mesh: Mesh, checkpoint: Checkpoint) -> ExitEquations:
    """By the scheme that the motion needs."""
    return (SplitExitEquations if problem.motion.is_split else ExitEquations)(problem, mesh, checkpoint)


class SplitExitEquations(ExitEquations):
    _level: SplitDiscretisation
    _marches = 0

    @property
    @override
    def effort(self) -> float:
        return self._level.effort(self._level.usual_span, self._marches) / 2

    @override
    def _chances(self) -> Array:
        chances = self._fixed_point(self._level, (1.0, 0.0)) if self._level.goal else np.zeros(self._goal.shape)
        return np.clip(np.nan_to_num(chances), 0, 1)

    @override
    def _waits(self, rate: float) -> Array:
        level = self._level
        if not (level.goal or level.problem.walls.present):
            return np.full(self._goal.shape, np.inf)
        if rate:
            killing = replace(level.problem.running, formula=Formula(repr(rate / level.problem.frame.horizon)))
            level = SplitDiscretisation(replace(level.problem, running=killing), 1.0, level.mesh, self._checkpoint)
        waits = self._fixed_point(level, (0.0, 1.0))
        return np.where(
            np.abs(waits).max() < LONGEST_WAIT * level.usual_span.segments[0].end, np.maximum(waits, 0), np.inf
        )

    def _fixed_point(self, level: SplitDiscretisation, gains: tuple[float, float]) -> Array:
        """NaN if it is not found."""
        shape, span = level.mesh.shape, level.usual_span

        def march(values: Array, gains: tuple[float, float] = (0.0, 0.0)) -> Array:
            self._marches += 1
            return level.split_stepper.plainly(values.reshape(shape), span, gains=gains)[0].ravel()

        gained, size = march(np.zeros(shape), gains), level.mesh.size
        operator = LinearOperator((size, size), lambda values: values - march(values), dtype=float)
        found = gmres(operator, gained, rtol=RESIDUAL, restart=MOST_MARCHES, maxiter=2)[0]
        is_found = np.abs(operator @ found - gained).max() <= 1e-4 * np.abs(gained).max()
        return found.reshape(shape) if is_found else np.full(shape, np.nan)
