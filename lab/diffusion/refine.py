"""Solving on finer and finer grids, until V is known well enough."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from lab.diffusion.doorways import grid_of
from lab.diffusion.endless import settle_on, settled
from lab.diffusion.ladder import closes_a_doorway, error_of, meshes_for, tolerance_for
from lab.diffusion.level import FEWEST_IMPLICIT_STEPS, Level
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution, value_of
from lab.diffusion.starts import quadrature
from lab.scene.tables import cost_table
from solvers.grid.march import Schedule, Slices
from solvers.jit import Array, Checkpoint, keep_going
from solvers.mesh import Mesh

SKETCH_CELLS = 48
"""With no walls to resolve, a plane is first solved on this grid, which takes a few milliseconds."""
GRIDS_BEFORE_GIVING_UP = 3
FINEST_FOR_PAINT = 2048
DREAD = "V is infinite: from θ = 1/λ on, no effort makes the chance of meeting a wall small enough."
NEGLIGIBLE = 10
"""Paths that cost this many λ more than V add nothing to ψ."""
ROUNDING = 1e-11
"""log ψ is known no better than this, which shows in V when λ dwarfs every cost."""

# Work is counted in explicit steps of one cell, of which a core takes some two thousand million a second.
FIRST_WORK = 3e7
QUICK_WORK = 1.2e8
MOST_WORK = 7e9
IMPLICIT_COST = 30
"""The work of one base step of the three implicit marches that give an answer and its error."""


class _Attempt(NamedTuple):
    schedule: Schedule
    slices: Slices
    time_error: float


def refine(problem: Problem, lam: float, checkpoint: Checkpoint = keep_going) -> Iterator[Solution]:
    """Ever better solutions, the last of them `final`. None comes from a grid that closes a doorway."""
    began, seconds = time.perf_counter(), 0.0
    for solution in _solutions(problem, lam, checkpoint):
        seconds += time.perf_counter() - began
        yield replace(solution, seconds=seconds)
        began = time.perf_counter()


def converged(problem: Problem, lam: float, checkpoint: Checkpoint) -> Solution:
    solutions = refine(problem, lam, checkpoint)
    return finest(solutions, next(solutions))


def finest(solutions: Iterator[Solution], first: Solution) -> Solution:
    """The last of those that follow the `first`. The rest are let go as they come."""
    return deque(chain([first], solutions), maxlen=1).pop()


def _solutions(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    inside_a_wall = not len(quadrature(problem.origin, problem.walls, 1.0)[1])
    dreads_walls = problem.walls.present and problem.theta * lam >= 1
    if inside_a_wall or dreads_walls:
        level = Level(problem, lam, meshes_for(problem)[0], checkpoint)
        return iter([Solution.infinite(level, "" if inside_a_wall else DREAD)])
    return (settled if problem.endless else _climb)(problem, lam, checkpoint)


def _climb(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    first_order = problem.has_edges or problem.terminal.field.jumps
    tolerance, meshes = tolerance_for(problem, first_order), meshes_for(problem)
    sketched = problem.frame.planar and not problem.walls.present
    if sketched:
        yield _sketch(Level(problem, lam, grid_of(problem.wall_field, SKETCH_CELLS), checkpoint))

    values: list[float] = []
    base_steps, shut = FEWEST_IMPLICIT_STEPS, 0
    for mesh, finer in zip(meshes, [*meshes[1:], None], strict=True):
        if closes_a_doorway(problem, mesh):
            continue
        level = Level(problem, lam, mesh, checkpoint)
        explicit = level.explicit()
        if not (values or sketched) and mesh.size * explicit.steps > FIRST_WORK:
            sketch = _sketch(level)
            if sketched := sketch.value < math.inf and not closes_a_doorway(
                problem, mesh, sketch.value + NEGLIGIBLE * level.heat
            ):
                yield sketch
        attempt = _solve(level, explicit, base_steps, tolerance)
        solution = Solution.of(level, attempt.schedule, attempt.slices)
        if closes_a_doorway(problem, mesh, solution.value + NEGLIGIBLE * level.heat):
            continue
        if solution.value == math.inf:
            # A gap that stands only briefly may need a finer grid, so a few are tried before giving up.
            shut += 1
            if shut < GRIDS_BEFORE_GIVING_UP and finer:
                continue
            yield replace(solution, error=0.0, final=True)
            return
        values.append(solution.value)
        error, stake = error_of(values, first_order, problem.least_cost), _stake(level, solution.value)
        error = None if error is None else error + attempt.time_error
        close = len(values) > 2 and error is not None and error <= tolerance * stake and _resolves_paint(level)
        costly = finer is not None and len(values) > 1 and _is_too_costly(level, attempt.schedule, finer)
        final = finer is None or (problem.cells is None and (close or costly))
        yield replace(solution, error=None if error is None else max(error, ROUNDING * abs(level.heat)), final=final)
        if final:
            return
        base_steps = _steps_for_depth(stake / abs(level.heat))


def _sketch(level: Level) -> Solution:
    """A first answer, by whichever steps are quick."""
    schedule = level.explicit()
    if level.mesh.size * schedule.steps > FIRST_WORK:
        schedule = level.implicit(FEWEST_IMPLICIT_STEPS * (1 if level.mesh.planar else 4))
    return Solution.of(level, schedule, level.solve(schedule))


def log_psi_like(solution: Solution, lam: float, checkpoint: Checkpoint) -> Array:
    """log ψ at the start's points for another λ, by the same grid and steps."""
    return _log_psi_on(Level(solution.problem, lam, solution.mesh, checkpoint), solution, checkpoint)


def value_like(solution: Solution, problem: Problem, checkpoint: Checkpoint) -> float:
    """V of another problem, by the same grid and steps."""
    level = Level(problem, solution.lam, solution.mesh, checkpoint)
    return value_of(level, _log_psi_on(level, solution, checkpoint))


def _log_psi_on(level: Level, like: Solution, checkpoint: Checkpoint) -> Array:
    if level.problem.endless:
        return settle_on(level, checkpoint).log_psi
    schedule = like.schedule.ends_only()
    return level.log_psi_at_start(level.solve(schedule.halved() if schedule.implicit else schedule))


def _resolves_paint(level: Level) -> bool:
    """V needs no more than it has, but to steer through dear paint the cells should be as fine as the depth to which ψ
    enters it. On a line that is cheap."""
    problem, mesh = level.problem, level.mesh
    if mesh.planar or mesh.nx >= FINEST_FOR_PAINT:
        return True
    rate = float(np.ptp(cost_table(problem.running))) * problem.frame.horizon / abs(level.heat)
    return not problem.running.jumps or rate * mesh.spacings[0] ** 2 < problem.motion.noise


def _stake(level: Level, value: float) -> float:
    """V − S₀, or the rounding in V if that is larger."""
    return max(value - level.problem.least_cost, 1e-7 * level.lam, 1e-9 * abs(value))


def _steps_for_depth(depth: float) -> int:
    """Each implicit step has exponential tails, so a trip that costs many times λ needs more steps than that."""
    return FEWEST_IMPLICIT_STEPS * math.ceil(min(depth, 1e9) / 7.5)


def _is_too_costly(level: Level, schedule: Schedule, finer: Mesh) -> bool:
    growth = finer.size / level.mesh.size
    if level.rebuilding * growth * (3 if schedule.implicit else 1) > 1:
        return True
    if schedule.implicit:
        return finer.size * schedule.steps * IMPLICIT_COST / 3 > MOST_WORK
    return finer.size * schedule.steps * (growth if finer.planar else growth**2) > MOST_WORK


def _solve(level: Level, explicit: Schedule, base_steps: int, tolerance: float) -> _Attempt:
    """By implicit steps where they are enough and cheaper, and otherwise by explicit ones."""
    work = level.mesh.size * explicit.steps
    affordable = max(int(min(work, MOST_WORK) / level.mesh.size / IMPLICIT_COST), FEWEST_IMPLICIT_STEPS)
    if work > MOST_WORK:
        return _implicit(level, min(base_steps, affordable), tolerance, affordable)
    if work > QUICK_WORK and not (level.problem.has_edges and level.mesh.planar) and 2 * base_steps <= affordable:
        attempt = _implicit(level, base_steps, tolerance, affordable // 2)
        if attempt.time_error <= tolerance * _stake(level, value_of(level, level.log_psi_at_start(attempt.slices))) / 3:
            return attempt
    return _Attempt(explicit, level.backward(explicit), 0.0)


def _implicit(level: Level, steps: int, tolerance: float, most_steps: int) -> _Attempt:
    """Extrapolated implicit steps, halved until two extrapolations agree."""

    def march(schedule: Schedule) -> Slices:
        slices = level.backward(schedule)
        values.append(value_of(level, level.log_psi_at_start(slices)))
        return slices

    values: list[float] = []
    march(level.implicit(steps).ends_only())
    schedule = level.implicit(steps, halvings=1)
    coarse = march(schedule)
    while True:
        fine = march(schedule.halved())
        earlier, later = 2 * values[-2] - values[-3], 2 * values[-1] - values[-2]
        error = abs(later - earlier) / (1 if level.problem.has_edges else 2)
        steps *= 2
        if not error > tolerance * _stake(level, later) / 3 or steps > most_steps:
            return _Attempt(schedule, coarse.extrapolated(fine), error)
        schedule, coarse = schedule.halved(), fine
