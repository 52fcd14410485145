"""Small problems that between them call the kernels of a diffusion, so that these are compiled or loaded."""

import numpy as np

from lab.diffusion.answer import ControlAnswer
from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.density import steered_density
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.diffusion.rejection import Rejection
from lab.diffusion.solution import Solution
from lab.diffusion.start_law import draw_starts
from lab.scene.continuous import ControlScene
from lab.scene.tables import Start
from solvers.jit import keep_going
from solvers.paths.crowd import drifting_paths, zero_costs
from solvers.paths.path_costs import terminal_costs
from solvers.walls import no_walls


class _Tiny(ControlScene):
    start: Start


_LINE = {
    "world": {"x": [0, 1], "noise": 0.01, "horizon": 1, "cells": 32},
    "cost": {"lambda": 1, "running": "x"},
    "start": {"at": [0.5], "spread": 0.05},
    "paint": [
        {"on": "cost.running", "value": 1000, "radius": 0.1, "path": "0.3"},
        {"on": "cost.walls", "radius": 0.1, "path": "0.9"},
    ],
}
_PLANE = {
    "world": {"x": [0, 1], "y": [0, 0.002], "noise": 1e-9, "horizon": 1, "cells": 32},
    "cost": {"lambda": 1, "walls": "x > 0.9"},
    "start": {"at": [0.5, 0.001]},
}


def _solve(preset: object) -> Solution:
    return ControlAnswer.of(next(refine(Problem.of(_Tiny.model_validate(preset)), 1.0))).solution


def load_grid_kernels() -> None:
    """Call the kernels that solve for ψ and its density."""
    solution = _solve(_LINE)
    steered_density(solution, keep_going)
    solution.slices.extrapolated(solution.slices)
    _solve(_PLANE)


def load_path_kernels() -> None:
    """Call the kernels that step particles."""
    problem, particles = Problem.of(_Tiny.model_validate(_LINE)), np.arange(4)
    world, starts = problem.motion.dynamics(0), draw_starts(problem.origin, no_walls(1.0, 0.0), 0, particles)
    terminal_costs(world, zero_costs(world), drifting_paths(world, particles, starts)[-1])


def load_all_kernels() -> None:
    """Call those of the grid, of both crowds and of rejection."""
    load_grid_kernels()
    solution = _solve(_LINE)
    passive = PassiveCrowd(solution.problem, 1.0, 0, 4, keep_going)
    run_crowds(solution, passive, keep_going)
    Rejection(passive, 4, 4)
