"""Small problems that between them call the kernels of a diffusion, so that these are compiled or loaded."""

from dataclasses import replace

import numpy as np

from lab.diffusion.answer import ControlAnswer
from lab.diffusion.density import steered_density
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.diffusion.solution import STEADY, Solution
from lab.diffusion.splitting import SplitDiscretisation
from lab.diffusion.start_law import draw_starts
from lab.fields.checks import check_fields
from lab.fields.minima import lowest_places
from lab.fields.wall_tracing import wall_faces
from lab.scene.continuous import ControlScene
from lab.scene.model import Scene
from lab.scene.tables import Start
from solvers.grid.chain import culling_chain
from solvers.grid.sweeps import sweep_halves
from solvers.grid.time_stepping import Method, Stepper
from solvers.jit import keep_going
from solvers.mesh import Mesh
from solvers.paths import noise
from solvers.paths.crowd import drifting_paths
from solvers.paths.culling import run_culled
from solvers.paths.path_costs import terminal_costs, tick_costs
from solvers.paths.policy import FeedbackPolicy
from solvers.paths.time_steps import TICKS


class _Tiny(ControlScene):
    start: Start


_LINE = {
    "world": {"x": [0, 1], "noise": 0.01, "horizon": 1, "cells": 32},
    "cost": {"lambda": 1},
    "start": {"at": [0.5]},
    "paint": [{"on": "cost.running", "value": 1, "radius": 0.1, "path": "0.3"}],
}
_WALLED_LINE = _LINE | {
    "cost": {"lambda": 1, "terminal": "1000*x"},
    "start": {"at": [0.5], "spread": 0.05},
    "paint": [
        {"on": "cost.running", "value": 1000, "radius": 0.1, "path": "0.3"},
        {"on": "cost.walls", "radius": 0.1, "path": "0.9"},
    ],
}
_QUIET_PLANE = {
    "world": {"x": [0, 1], "y": [0, 0.002], "noise": 1e-9, "horizon": 1, "cells": 32},
    "cost": {"lambda": 1, "running": "abs(x - 0.5)", "walls": "x > 0.9"},
    "start": {"at": [0.5, 0.001]},
}


def is_plain(scene: Scene) -> bool:
    """Whether a scene needs no more than the plain kernels and those of paths."""
    return (
        isinstance(scene, ControlScene)
        and not (has_formulas(scene) or scene.imported_picture)
        and all(stroke.on == ("cost.running",) for stroke in scene.strokes)
    )


def has_formulas(scene: Scene) -> bool:
    """Apart from constants, which need no bounds."""
    return any(formula.variables for formula in scene.formulas.values())


def _solve(preset: object) -> Solution:
    return ControlAnswer.of(next(refine(Problem.of(_Tiny.model_validate(preset)), 1.0))).solution


def load_plain_kernels() -> None:
    """Call those that solve for ψ and its density on open ground, and that price paths."""
    solution, paths = _solve(_LINE), np.zeros((TICKS + 1, 2, 1), np.float32)
    steered_density(solution, keep_going)
    world, cost_tables = solution.problem.motion.dynamics(0), solution.problem.cost_tables(1.0)
    terminal_costs(world, cost_tables, paths[-1])
    tick_costs(world, cost_tables, paths, np.ones(1))
    noise.fill_uniform(0, np.arange(1), 0, np.empty(1))


def load_sweep_kernels() -> None:
    """Call the slowest of those to compile, so that a second core can take them on."""
    mesh = Mesh(8, 1, 1.0, 0.0)
    chain, schedule = culling_chain(mesh, np.ones(mesh.shape), 1.0), replace(STEADY, method=Method.EXPLICIT)
    Stepper(lambda _: chain).backward(np.zeros(mesh.shape), schedule)


def load_formula_kernels() -> None:
    """Call those that bound formulas."""
    scene = _Tiny.model_validate(_QUIET_PLANE)
    check_fields(scene)
    problem = Problem.of(scene)
    lowest_places(problem.running, scene.formulas["cost.running"])
    wall_faces(problem.wall_field)


def load_grid_kernels() -> None:
    """Call the rest of those that solve for ψ: among walls, over a vast range, and at low noise."""
    solution = _solve(_WALLED_LINE)
    draw_starts(solution.problem.origin, solution.problem.walls, 0, np.arange(1))
    solution.problem.cost_tables(1.0)
    solution.slices.extrapolated(solution.slices)
    for kind in (np.float64, np.int64):
        sweep_halves(np.zeros((12, 3), kind), np.zeros((2, 3, 10, 1)), 1)
    _solve(_QUIET_PLANE)


def load_splitting_kernels() -> None:
    """Call those for noise that differs by axis or by place, and for periodic axes."""
    problem = Problem.of(_Tiny.model_validate(_LINE))
    level = SplitDiscretisation(problem, 1.0, problem.mesh(8), keep_going)
    level.backward(level.span(1))


def load_path_kernels() -> None:
    """Call the particle stepper."""
    world = Problem.of(_Tiny.model_validate(_LINE)).motion.dynamics(0)
    drifting_paths(world, np.arange(1), np.zeros((2, 1)))


def load_culling_kernels() -> None:
    """Call those that reject in stages."""
    problem = Problem.of(_Tiny.model_validate(_LINE))
    guess = FeedbackPolicy(problem.mesh(8), np.array([0.0, 1.0]), np.zeros((2, 1, 8), np.float32), np.zeros(2))
    run_culled(
        problem.motion.dynamics(0), problem.cost_tables(1.0), guess, 1.0, np.arange(1), np.zeros((2, 1)), keep_going
    )
