"""Small problems that between them call every kernel, so that compiling or loading is over before real work begins."""

import numpy as np

from lab.diffusion.answer import Answer
from lab.diffusion.crowds import Passive, run_crowds
from lab.diffusion.density import steered_density
from lab.diffusion.problem import Problem
from lab.diffusion.refine import refine
from lab.diffusion.rejection import Rejection
from lab.diffusion.solution import Solution
from lab.diffusion.starts import draw_starts
from lab.experiments import finish
from lab.scene.edits import build
from solvers.jit import keep_going
from solvers.paths.crowd import drifting_paths, free_ground
from solvers.paths.pricing import terminal_costs
from solvers.walls import no_walls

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
    return Answer.of(next(refine(Problem.of(build(preset)), 1.0))).solution


def load_grid_kernels() -> None:
    solution = _solve(_LINE)
    steered_density(solution, keep_going)
    solution.slices.extrapolated(solution.slices)
    _solve(_PLANE)


def load_path_kernels() -> None:
    problem, particles = Problem.of(build(_LINE)), np.arange(4)
    world, starts = problem.motion.dynamics(0), draw_starts(problem.origin, no_walls(1.0, 0.0), 0, particles)
    terminal_costs(world, free_ground(world), drifting_paths(world, particles, starts)[-1])


def load_further_kernels(group: str) -> None:
    """Those that goals, and the experiments beyond `steer`, add."""
    if group == "finite":
        for scene in (
            {"experiment": "grid", "world": {"horizon": 2}, "grid": {"map": ["SG"], "samples": 9}},
            {"experiment": "game"},
        ):
            finish(build(scene, {"cost.lambda": 1}), (), keep_going)
        return
    goal, planning = {"cost.goal": "x > 0.9"}, {"mppi": {"samples": 2, "episodes": 1, "step": 0.2}}
    groups: dict[str, list[dict[str, object]]] = {
        "further": [
            {**goal, "sampling.trials": 4},
            {"experiment": "exit", "cost.running": None, **goal},
            {"experiment": "duality"},
            {"experiment": "radial", "world.cells": None, "start.spread": None, "cost.running": None},
            {"experiment": "hopf-cole"},
            {"experiment": "bridge", "end.at": 0.5, "end.iterations": 1},
        ],
        "cures": [{"experiment": "cures", "cures.budget": 200_000, **goal}],
        "mppi": [{"experiment": "mppi", **planning, "mppi.learn": True, "mppi.ending": "way", **goal}],
    }
    vehicle = {
        "experiment": "vehicle",
        "vehicle.kind": group,
        "world.y": [0, 1],
        "start.at": [0.5, 0.5],
        **goal,
        **planning,
    }
    for changes in groups.get(group, [vehicle]):
        finish(build(_LINE, {"sampling.crowd": 4, "paint": None} | changes), {"crowds"}, keep_going)


def load_all_kernels() -> None:
    load_grid_kernels()
    solution = _solve(_LINE)
    passive = Passive(solution.problem, 1.0, 0, 4, keep_going)
    run_crowds(solution, passive, keep_going)
    Rejection(passive, 4, 4)
