"""Solving on finer and finer grids, until V is known well enough."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from lab.diffusion.doorways import grid_of, misses_a_slit
from lab.diffusion.endless import settle_on, settled
from lab.diffusion.ladder import closes_a_doorway, error_of, extrapolated, judged, meshes_for, tolerance_for
from lab.diffusion.level import FEWEST_IMPLICIT_STEPS, Level
from lab.diffusion.problem import Problem
from lab.diffusion.solution import Solution, value_of
from lab.diffusion.starts import quadrature
from lab.estimate import UNCONVERGED
from lab.scene.tables import cost_table
from solvers.grid.march import Method, Schedule, Slices
from solvers.jit import Array, Checkpoint, keep_going
from solvers.mesh import Mesh

SKETCH_CELLS = 48
"""With no walls to resolve, a plane is first solved on this grid, which takes a few milliseconds."""
GRIDS_BEFORE_GIVING_UP = 3
FINEST_FOR_PAINT = {1: 8192, 2: 256}
DREAD = "V is infinite: from θ = 1/λ on, no effort makes the chance of meeting a wall small enough."
TOO_NARROW = "No way was found, but a gap in the walls is narrower than the finest grid. Widen it, or narrow the world."
CHAIN_CELLS = {1: (2048, 16_384), 2: (256, 1024)}
"""For smooth costs, and among edges: the chain is used if log ψ changes by less than 1 across a cell of this grid."""
MOST_LOW_NOISE = 0.015
NEGLIGIBLE = 10
"""Paths that cost this many λ more than V add nothing to ψ."""
SINGLE = 2e-6
"""The share of V − S₀ that is lost by keeping log ψ in single precision, and in placing the times of jumps."""
ROUNDING = 1e-11
"""log ψ is known no better than this, which shows in V when λ dwarfs every cost."""

# Work is counted in explicit steps of one cell, of which a core takes some two thousand million a second.
FIRST_WORK = 3e7
QUICK_WORK = 1.2e8
MOST_WORK = 7e9
LOGARITHMIC_COST = 60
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
    """By the chain, or at low noise by steps in log ψ. If the one falls short, the other is tried too."""
    cells = CHAIN_CELLS[problem.frame.dimensions][_is_first_order(problem)]
    ladders = {each: _rungs(problem, lam, checkpoint, logarithmic=each) for each in (False, True)}
    solution = next(ladders[_steepness(problem, lam) > cells])
    if not solution.final:
        yield solution
        steepness = _steepness(problem, lam, solution.value)
        for solution in ladders[steepness > cells]:
            if not solution.final:
                yield solution
        allowed = 3 * tolerance_for(problem, _is_first_order(problem)) * _stake(problem, lam, solution.value)
        if _error(solution) > allowed and cells / 4 < steepness < 16 * cells and problem.cells is None:
            solution = min(solution, finest(ladders[steepness <= cells], solution), key=_error)
    # A cost that is far below λ changes nothing that the crowd does.
    stake = max(_stake(problem, lam, solution.value), 1e-3 * lam)
    yield replace(solution, error=judged(problem, solution.error, stake, solution.error == UNCONVERGED))


def _error(solution: Solution) -> float:
    return math.inf if solution.error is None else solution.error


def _is_first_order(problem: Problem) -> bool:
    return problem.has_edges or problem.terminal.field.jumps


def _steepness(problem: Problem, lam: float, value: float = math.inf) -> float:
    """About how fast log ψ changes along the crowd's way, per unit length; or 0 if steps in it would be too many."""
    noise = problem.motion.noise
    if noise > MOST_LOW_NOISE:
        return 0.0
    depth = abs((value - problem.least_cost) / problem.heat(lam)) if value < math.inf else 0.0
    speed = float(np.median(np.abs(problem.motion.table.values[..., ::8, ::8]).max(axis=(0, 1))))
    return max(math.sqrt(max(depth, 1) / noise), speed / noise)


def _rungs(problem: Problem, lam: float, checkpoint: Checkpoint, logarithmic: bool) -> Iterator[Solution]:
    first_order = _is_first_order(problem)
    tolerance, meshes = tolerance_for(problem, first_order), meshes_for(problem)
    sketched = logarithmic or (problem.frame.planar and not problem.walls.present)
    if sketched and not logarithmic:
        yield _sketch(Level(problem, lam, grid_of(problem.wall_field, SKETCH_CELLS), checkpoint))

    values: list[float] = []
    spacings: list[float] = []
    earlier: list[Solution] = []
    base_steps, shut = FEWEST_IMPLICIT_STEPS, 0
    for mesh, finer in zip(meshes, [*meshes[1:], None], strict=True):
        if closes_a_doorway(problem, mesh):
            continue
        level = Level(problem, lam, mesh, checkpoint)
        schedule = level.logarithmic() if logarithmic else level.explicit()
        if not (values or sketched) and mesh.size * schedule.steps > FIRST_WORK:
            sketch = _sketch(level)
            if sketched := sketch.value < math.inf and not closes_a_doorway(problem, mesh, _ceiling(sketch)):
                yield sketch
        if not logarithmic:
            attempt = _solve(level, schedule, base_steps, tolerance, earlier[-1].slices if earlier else None)
        elif values or mesh.size * schedule.steps * LOGARITHMIC_COST < 2 * MOST_WORK:
            attempt = _Attempt(schedule, level.backward(schedule), 0.0)
        else:
            attempt = _Attempt(level.implicit(base_steps), level.solve(level.implicit(base_steps)), UNCONVERGED)
        solution = Solution.of(level, attempt.schedule, attempt.slices)
        if closes_a_doorway(problem, mesh, _ceiling(solution)):
            continue
        costly = finer is None or (problem.cells is None and _is_too_costly(level, attempt.schedule, finer))
        if solution.value == math.inf:
            # A gap that stands only briefly may need a finer grid, so a few are tried before giving up.
            shut, blind = shut + 1, misses_a_slit(problem, mesh, math.inf)
            if finer and (shut < GRIDS_BEFORE_GIVING_UP or (blind and not costly)):
                continue
            yield replace(solution, error=0.0, final=True, fault=TOO_NARROW * blind)
            return
        values.append(solution.value)
        spacings.append(mesh.spacings[0])
        stake = _stake(problem, lam, solution.value)
        if (error := error_of(values, spacings, first_order, stake)) is not None:
            error = max(error + attempt.time_error, ROUNDING * abs(level.heat), SINGLE * stake)
        close = len(values) > 2 and error is not None and error <= tolerance * stake
        close = close and problem.cells is None and (logarithmic or _resolves_paint(level))
        last = finer is None or attempt.time_error == UNCONVERGED or (costly and len(values) > 1)
        limit = extrapolated(values, spacings) if last and not close else None
        if limit and limit.error and error is not None and limit.error + attempt.time_error < error:
            solution, error = replace(solution, value=limit.value), limit.error + attempt.time_error
        elif (close or last) and problem.moves and error is not None:
            error += _error_of_epochs(solution, checkpoint)
            close = close and error <= tolerance * stake
        blind = (close or last) and misses_a_slit(problem, mesh, _ceiling(solution))
        if last or (close and not blind):
            yield replace(
                solution, error=UNCONVERGED if blind else error, final=True, coarser=next(iter(earlier), None)
            )
            return
        yield replace(solution, error=error)
        earlier, base_steps = [*earlier[-1:], solution], _steps_for_depth(stake / abs(level.heat))


def _error_of_epochs(solution: Solution, checkpoint: Checkpoint) -> float:
    """From half as many on the same grid. Grids alone could miss it, where the errors in space and time cancel."""
    level = Level(replace(solution.problem, fineness=0.5), solution.lam, solution.mesh, checkpoint)
    like = solution.schedule
    if like.implicit:
        halvings = math.log2(like.steps / level.implicit(FEWEST_IMPLICIT_STEPS, 0, solution.slices).steps)
        schedule = level.implicit(FEWEST_IMPLICIT_STEPS, max(round(halvings), 0), solution.slices)
    else:
        schedule = level.explicit() if like.method is Method.EXPLICIT else level.logarithmic()
    return abs(value_of(level, level.log_psi_at_start(level.solve(schedule.ends_only()))) - solution.value)


def _ceiling(solution: Solution) -> float:
    return solution.value + NEGLIGIBLE * solution.problem.heat(solution.lam)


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
    enters it."""
    problem, mesh = level.problem, level.mesh
    if max(mesh.shape) >= FINEST_FOR_PAINT[problem.frame.dimensions] or not problem.running.jumps_in_space:
        return True
    rate = float(np.ptp(cost_table(problem.running).values)) * problem.frame.horizon / abs(level.heat)
    return rate * mesh.spacings[0] ** 2 < problem.motion.noise


def _stake(problem: Problem, lam: float, value: float) -> float:
    """V − S₀, or the rounding in V if that is larger."""
    return max(problem.error_scale(value), 1e-7 * lam, 1e-7 * abs(value))


def _steps_for_depth(depth: float) -> int:
    """Each implicit step has exponential tails, so a trip that costs many times λ needs more steps than that."""
    return FEWEST_IMPLICIT_STEPS * math.ceil(min(depth, 1e9) / 7.5)


def _is_too_costly(level: Level, schedule: Schedule, finer: Mesh) -> bool:
    growth = finer.size / level.mesh.size
    if level.rebuilding * growth * (3 if schedule.implicit else 1) > 1:
        return True
    if schedule.method is Method.LOGARITHMIC:
        return (
            finer.size * schedule.steps * math.sqrt(growth if finer.planar else growth**2) * LOGARITHMIC_COST
            > MOST_WORK
        )
    if schedule.implicit:
        return finer.size * schedule.steps * IMPLICIT_COST / 3 > MOST_WORK
    return finer.size * schedule.steps * (growth if finer.planar else growth**2) > MOST_WORK


def _solve(level: Level, explicit: Schedule, base_steps: int, tolerance: float, like: Slices | None) -> _Attempt:
    """By implicit steps where they are enough and cheaper, and otherwise by explicit ones."""
    work = level.mesh.size * explicit.steps
    affordable = max(int(min(work, MOST_WORK) / level.mesh.size / IMPLICIT_COST), FEWEST_IMPLICIT_STEPS)
    if work > MOST_WORK:
        return _implicit(level, min(base_steps, affordable), tolerance, affordable, like)
    if (
        work > QUICK_WORK + 2 * level.rebuilding * MOST_WORK
        and not (level.problem.has_edges and level.mesh.planar)
        and 2 * base_steps <= affordable
    ):
        attempt = _implicit(level, base_steps, tolerance, affordable // 2, like)
        if (
            attempt.time_error
            <= tolerance * _stake(level.problem, level.lam, value_of(level, level.log_psi_at_start(attempt.slices))) / 3
        ):
            return attempt
    return _Attempt(explicit, level.backward(explicit), 0.0)


def _implicit(level: Level, steps: int, tolerance: float, most_steps: int, like: Slices | None) -> _Attempt:
    """Extrapolated implicit steps, halved until two extrapolations agree."""

    def march(schedule: Schedule) -> Slices:
        slices = level.backward(schedule)
        values.append(value_of(level, level.log_psi_at_start(slices)))
        return slices

    values: list[float] = []
    march(level.implicit(steps, 0, like).ends_only())
    schedule = level.implicit(steps, 1, like)
    coarse = march(schedule)
    while True:
        fine = march(schedule.halved())
        earlier, later = 2 * values[-2] - values[-3], 2 * values[-1] - values[-2]
        error = abs(later - earlier) / (1 if level.problem.has_edges else 2)
        steps *= 2
        if not error > tolerance * _stake(level.problem, level.lam, later) / 3 or steps > most_steps:
            return _Attempt(schedule, coarse.extrapolated(fine), error)
        schedule, coarse = schedule.halved(), fine
