"""What the particle's rollouts pay where they stop short of the horizon."""

import math

import numpy as np

from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution
from lab.diffusion.starts import anchor
from lab.experiments.mppi import charts
from lab.scene.model import Scene
from solvers.grid.march import slice_at
from solvers.mppi.rollouts import Ending

LAYERS, MOST_CELLS = 100, 4_000_000


def name_of_ending(scene: Scene) -> str:
    return scene.mppi.ending or ("way" if scene.picture or scene.world.horizon is None else "terminal")


def ending_for(scene: Scene, solution: Solution, margin: float) -> Ending:
    name = name_of_ending(scene)
    if name == "way":
        return _by_the_way(solution.problem, solution.lam, margin)
    return _by_oracle(solution) if name == "oracle" else Ending(charts.NOWHERE[:0])


def _by_the_way(problem: Problem, lam: float, margin: float) -> Ending:
    """What the way would cost with no noise and no drift: an even walk to the goal, or to where Φ is least."""
    mesh, noise, start = problem.mesh(64), problem.motion.noise, anchor(problem)
    ends = problem.terminal.sample(mesh.xs, mesh.ys)
    row, column = np.unravel_index(ends.argmin(), ends.shape)
    best = problem.terminal.target if problem.terminal.field.is_zero else (float(mesh.xs[column]), float(mesh.ys[row]))
    way = charts.way_to(problem.wall_field.essence, problem.goal_field.essence, best, None, charts.Caution(2 * margin))
    if problem.endless:
        # At the best speed, effort costs as much as rent. With no rent, keeping off the walls stands in for it.
        rent = float(np.median(problem.running.sample(mesh.xs, mesh.ys))) * problem.frame.horizon / lam
        return Ending(way.lengths, math.sqrt(max(rent / noise, 100.0)))
    # Φ counts as the parabola that is as high at the start.
    rise = float(problem.terminal.sample(np.array(start[:1]), np.array(start[1:]))[0, 0] - ends.min()) / lam
    weight = max(rise / max(math.dist(start, best), mesh.spacings[0]) ** 2, problem.terminal.weight / lam, 1e-9)
    return Ending(way.lengths, 0.0, 1 / (4 * noise), 1 / (4 * noise * weight))


def _by_oracle(solution: Solution) -> Ending:
    problem, slices = solution.problem, solution.slices
    layers = 1 if problem.endless else min(max(MOST_CELLS // solution.mesh.size, 16), LAYERS)
    times = (np.arange(layers) + 0.5) / layers
    tops = np.interp(times, slices.times, slices.tops) + problem.least_to_go(times) / solution.lam
    table = np.array([-slice_at(slices.times, slices.logs, time) - top for time, top in zip(times, tops, strict=True)])
    known = np.isfinite(table)
    return Ending(np.where(known, table, table.max(where=known, initial=0)).astype(np.float32))
