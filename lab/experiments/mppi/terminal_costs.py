"""What the particle's rollouts pay where they stop short of the horizon."""

import math

import numpy as np

from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from lab.diffusion.start_law import anchor
from lab.experiments.mppi.settings import MppiScene
from lab.planning import distance_fields
from solvers.grid.time_stepping import slice_at
from solvers.mppi.rollouts import Ending

LAYERS, MOST_CELLS = 100, 4_000_000


def name_of_ending(scene: MppiScene) -> str:
    """`mppi.ending`, or its default for the scene."""
    return scene.mppi.ending or ("way" if scene.picture or scene.world.horizon is None else "terminal")


def ending_for(scene: MppiScene, solution: Solution, margin: float) -> Ending:
    """What a rollout pays where it stops short, in units of λ."""
    name = name_of_ending(scene)
    if name == "way":
        return _by_the_way(solution.problem, solution.lam, margin)
    return _by_oracle(solution) if name == "oracle" else Ending(distance_fields.NOWHERE[:0])


def _by_the_way(problem: Problem, lam: float, margin: float) -> Ending:
    """What the way would cost with no noise and no drift: an even walk to the goal, or to where Φ is least."""
    mesh, noise, start = problem.mesh(64), problem.motion.noise, anchor(problem)
    ends = problem.terminal.sample(mesh.xs, mesh.ys)
    row, column = np.unravel_index(ends.argmin(), ends.shape)
    best = problem.terminal.target if problem.terminal.field.is_zero else (float(mesh.xs[column]), float(mesh.ys[row]))
    way = distance_fields.way_to(
        problem.wall_field.cache_key,
        problem.goal_field.cache_key,
        best,
        None,
        distance_fields.WallAvoidance(2 * margin),
    )
    if problem.infinite_horizon:
        # At the best speed, effort equals the running cost. With none, keeping off the walls stands in for it.
        running_cost = float(np.median(problem.running.sample(mesh.xs, mesh.ys))) * problem.frame.horizon / lam
        return Ending(way.lengths, math.sqrt(max(running_cost / noise, 100.0)))
    # Φ counts as the parabola that is as high at the start.
    rise = float(problem.terminal.sample(np.array(start[:1]), np.array(start[1:]))[0, 0] - ends.min()) / lam
    weight = max(rise / max(math.dist(start, best), mesh.spacings[0]) ** 2, problem.terminal.weight / lam, 1e-9)
    return Ending(way.lengths, 0.0, 1 / (4 * noise), 1 / (4 * noise * weight))


def _by_oracle(solution: Solution) -> Ending:
    problem, slices = solution.problem, solution.slices
    layers = 1 if problem.infinite_horizon else min(max(MOST_CELLS // solution.mesh.size, 16), LAYERS)
    times = (np.arange(layers) + 0.5) / layers
    tops = np.interp(times, slices.times, slices.tops) + problem.least_to_go(times) / solution.lam
    table = np.array([-slice_at(slices.times, slices.logs, time) - top for time, top in zip(times, tops, strict=True)])
    known = np.isfinite(table)
    return Ending(np.where(known, table, table.max(where=known, initial=0)).astype(np.float32))
