"""Solving on finer and finer grids, until V is known well enough."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lab.errors import InputError
from lab.experiments.steer.doorways import grid_of, keeps_doorways_open
from lab.experiments.steer.level import FEWEST_IMPLICIT_STEPS, Level
from lab.experiments.steer.problem import Problem
from lab.experiments.steer.starts import quadrature
from lab.scene.tables import cost_table
from solvers.grid.march import Schedule, Slices
from solvers.jit import Array, Checkpoint, keep_going
from solvers.mesh import Mesh

LADDER = {1: [int(256 * 2 ** (rung / 2)) for rung in range(15)], 2: [64, 96, 128, 192, 256, 384, 512, 768, 1024]}
SKETCH_CELLS = 48
"""With no walls to resolve, a plane is first solved on this grid, which takes a few milliseconds."""
GRIDS_BEFORE_GIVING_UP = 3
FINEST_FOR_PAINT = 2048
LOST = 0.2
NEGLIGIBLE = 10
"""Paths that cost this many λ more than V add nothing to ψ."""
ROUNDING = 1e-11
"""log ψ is known no better than this, which shows in V when λ dwarfs every cost."""
TOLERANCE = {1: 5e-4, 2: 2e-3}
"""The error at which refinement stops, as a share of V − S₀, which no constant added to the cost changes."""
EDGE_TOLERANCE = {1: 1e-3, 2: 7.5e-3}

# Work is counted in explicit steps of one cell, of which a core takes some two thousand million a second.
FIRST_WORK = 3e7
QUICK_WORK = 1.2e8
MOST_WORK = 7e9
IMPLICIT_COST = 30
"""The work of one base step of the three implicit marches that give an answer and its error."""


@dataclass(frozen=True)
class Solution:
    """ψ on one grid.

    value: V at the start, ∞ if no path avoids the walls. error: None until there is a coarser grid to compare with.
    log_psi, weights: at each point of the start's quadrature. seconds: spent on this grid and all before it.
    schedule: the steps taken; for implicit ones, the longer of the two that were extrapolated.
    """

    problem: Problem
    lam: float
    mesh: Mesh
    schedule: Schedule
    slices: Slices
    log_psi: Array
    weights: Array
    value: float
    error: float | None
    final: bool
    seconds: float


class _Attempt(NamedTuple):
    schedule: Schedule
    slices: Slices
    time_error: float


def refine(problem: Problem, lam: float, checkpoint: Checkpoint = keep_going) -> Iterator[Solution]:
    """Ever better solutions, the last of them `final`. None comes from a grid that closes a doorway."""
    began, seconds = time.perf_counter(), 0.0
    for solution in _climb(problem, lam, checkpoint):
        seconds += time.perf_counter() - began
        yield replace(solution, seconds=seconds)
        began = time.perf_counter()


def _climb(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    first_order = problem.has_edges or problem.terminal.field.jumps
    tolerance = (EDGE_TOLERANCE if first_order else TOLERANCE)[problem.frame.dimensions]
    meshes = _meshes(problem)
    if not len(quadrature(problem.origin, problem.walls, 1.0)[1]):
        yield replace(_sketch(Level(problem, lam, meshes[0], checkpoint)), error=0.0, final=True)
        return
    sketched = problem.frame.planar and not problem.walls.present
    if sketched:
        yield _sketch(Level(problem, lam, grid_of(problem.wall_field, SKETCH_CELLS), checkpoint))

    def closes_a_doorway(mesh: Mesh, value: float) -> bool:
        closes = not keeps_doorways_open(problem, mesh, value + NEGLIGIBLE * lam)
        if closes and mesh == meshes[-1]:
            raise InputError(f"world.cells: {problem.cells} cells close a doorway; raise it, or leave it out")
        return closes

    values: list[float] = []
    base_steps, shut = FEWEST_IMPLICIT_STEPS, 0
    for mesh, finer in zip(meshes, [*meshes[1:], None], strict=True):
        if closes_a_doorway(mesh, -math.inf):
            continue
        level = Level(problem, lam, mesh, checkpoint)
        explicit = level.explicit()
        if not (values or sketched) and mesh.size * explicit.steps > FIRST_WORK:
            sketch = _sketch(level)
            if sketched := sketch.value < math.inf and not closes_a_doorway(mesh, sketch.value):
                yield sketch
        attempt = _solve(level, explicit, base_steps, tolerance)
        solution = _solution(level, attempt)
        if closes_a_doorway(mesh, solution.value):
            continue
        if solution.value == math.inf:
            # A gap that stands only briefly may need a finer grid, so a few are tried before giving up.
            shut += 1
            if shut < GRIDS_BEFORE_GIVING_UP and finer:
                continue
            yield replace(solution, error=0.0, final=True)
            return
        values.append(solution.value)
        error, stake = _error(values, first_order, problem.least_cost), _stake(level, solution.value)
        error = None if error is None else error + attempt.time_error
        close = len(values) > 2 and error is not None and error <= tolerance * stake and _resolves_paint(level)
        costly = finer is not None and len(values) > 1 and _is_too_costly(level, attempt.schedule, finer)
        final = finer is None or (problem.cells is None and (close or costly))
        yield replace(solution, error=None if error is None else max(error, ROUNDING * lam), final=final)
        if final:
            return
        base_steps = _steps_for_depth(stake / lam)


def _sketch(level: Level) -> Solution:
    """A first answer, by whichever steps are quick."""
    schedule = level.explicit()
    if level.mesh.size * schedule.steps > FIRST_WORK:
        schedule = level.implicit(FEWEST_IMPLICIT_STEPS * (1 if level.mesh.planar else 4))
    return _solution(level, _Attempt(schedule, level.solve(schedule), math.inf))


def log_psi_like(solution: Solution, lam: float, checkpoint: Checkpoint) -> Array:
    """log ψ at the start's points for another λ, by the same grid and steps."""
    level = Level(solution.problem, lam, solution.mesh, checkpoint)
    schedule = solution.schedule.ends_only()
    return level.log_psi_at_start(level.solve(schedule.halved() if schedule.implicit else schedule))


def _meshes(problem: Problem) -> list[Mesh]:
    ladder = [grid_of(problem.wall_field, cells) for cells in LADDER[problem.frame.dimensions]]
    if problem.cells is None:
        return ladder
    chosen = [problem.mesh(round(problem.cells * share)) for share in (0.5, 0.7, 1)]
    return [mesh for mesh in ladder[:1] if mesh.size < chosen[0].size] + chosen


def _resolves_paint(level: Level) -> bool:
    """V needs no more than it has, but to steer through dear paint the cells should be as fine as the depth to which ψ
    enters it. On a line that is cheap."""
    problem, mesh = level.problem, level.mesh
    if mesh.planar or mesh.nx >= FINEST_FOR_PAINT:
        return True
    rate = float(np.ptp(cost_table(problem.running))) * problem.frame.horizon / level.lam
    return not problem.running.jumps or rate * mesh.spacings[0] ** 2 < problem.motion.noise


def _stake(level: Level, value: float) -> float:
    """V − S₀, or the rounding in V if that is larger."""
    return max(value - level.problem.least_cost, 1e-7 * level.lam, 1e-9 * abs(value))


def _steps_for_depth(depth: float) -> int:
    """Each implicit step has exponential tails, so a trip that costs many times λ needs more steps than that."""
    return FEWEST_IMPLICIT_STEPS * math.ceil(min(depth, 1e9) / 7.5)


def _is_too_costly(level: Level, schedule: Schedule, finer: Mesh) -> bool:
    growth = finer.size / level.mesh.size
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
        if attempt.time_error <= tolerance * _stake(level, _value(level, level.log_psi_at_start(attempt.slices))) / 3:
            return attempt
    return _Attempt(explicit, level.backward(explicit), 0.0)


def _implicit(level: Level, steps: int, tolerance: float, most_steps: int) -> _Attempt:
    """Extrapolated implicit steps, halved until two extrapolations agree."""

    def march(schedule: Schedule) -> Slices:
        slices = level.backward(schedule)
        values.append(_value(level, level.log_psi_at_start(slices)))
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


def _value(level: Level, log_psi: Array) -> float:
    """The mean of V over the start. A stray point in a crevice that sees no centre is left out."""
    seen = np.isfinite(log_psi)
    share = level.weights[seen].sum()
    return float(-level.lam * (level.weights[seen] @ log_psi[seen]) / share) + 0.0 if share > 0.99 else math.inf


def _solution(level: Level, attempt: _Attempt) -> Solution:
    log_psi = level.log_psi_at_start(attempt.slices)
    answer = attempt.schedule, attempt.slices, log_psi, level.weights, _value(level, log_psi)
    return Solution(level.problem, level.lam, level.mesh, *answer, error=None, final=False, seconds=0.0)


def _error(values: list[float], first_order: bool, least: float) -> float | None:
    """From the last three grids, which span a factor of two, so that one chance agreement does not end refinement.

    At second order the error is a third of their difference, and at first order all of it; both get a margin of a half.
    """
    if len(values) < 2:
        return None
    last_step = abs(values[-1] - values[-2])
    if len(values) == 2:
        return last_step * (3 if first_order else 1)
    whole_span = abs(values[-1] - values[-3])
    # A coarsest grid that was simply lost says nothing of the finest.
    lost = whole_span > LOST * abs(values[-1] - least) and 4 * last_step < whole_span
    return 2 * last_step if lost else max(last_step, whole_span * (1.5 if first_order else 0.5))
