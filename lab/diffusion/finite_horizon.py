"""Solving on finer and finer grids, until V is known well enough."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.discretisation import FEWEST_IMPLICIT_STEPS, Discretisation
from lab.diffusion.infinite_horizon import solutions_from, solve_steady_on, steady_solutions
from lab.diffusion.narrow_gaps import grid_of
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import (
    GridOutcome,
    closes_a_gap,
    judged,
    meshes_for,
    refine_meshes,
    refinements,
    tolerance_for,
)
from lab.diffusion.solution import Solution, value_of
from lab.diffusion.splitting import discretise
from lab.diffusion.start_law import quadrature
from lab.fields.tables import cost_table
from lab.statistics.estimate import UNCONVERGED
from solvers.grid.time_stepping import Method, Schedule, Slices
from solvers.jit import Array, Checkpoint, keep_going
from solvers.mesh import Mesh

SKETCH_CELLS = 48
"""With no walls to resolve, a plane is first solved on this grid, which takes a few milliseconds."""
LINE_SKETCH_CELLS, SPLIT_SKETCH_CELLS = 128, 32
GRIDS_SKETCHED = 6
FINEST_FOR_PAINT = {1: 8192, 2: 256}
WALLS_UNDER_RISK = "V is infinite: from θ = 1/λ on, no effort makes the chance of meeting a wall small enough."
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
    """The last solution of `refine`."""
    solutions = refine(problem, lam, checkpoint)
    return finest(solutions, next(solutions))


def finest(solutions: Iterator[Solution], first: Solution) -> Solution:
    """The last of those that follow the `first`. The rest are let go as they come."""
    return deque(chain([first], solutions), maxlen=1).pop()


def _solutions(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    inside_a_wall = not len(quadrature(problem.origin, problem.walls, 1.0)[1])
    walls_under_risk = problem.walls.present and problem.theta * lam >= 1
    if inside_a_wall or walls_under_risk:
        level = Discretisation(problem, lam, meshes_for(problem)[0], checkpoint)
        return iter([Solution.infinite(level, "" if inside_a_wall else WALLS_UNDER_RISK)])
    if problem.infinite_horizon:
        return steady_solutions(problem, lam, checkpoint)
    return (_by_splitting if problem.motion.is_split else _by_the_better_method)(problem, lam, checkpoint)


def _by_splitting(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    def solve_on(mesh: Mesh) -> GridOutcome[Solution]:
        level = discretise(problem, lam, mesh, checkpoint)
        solution = Solution.of(level, schedule := level.affordable(), level.solve(schedule))
        scale = max(_error_scale(problem, lam, solution.value), 1e-3 * lam)
        return GridOutcome(solution, [solution.value], [scale], level.effort(schedule), least_error=SINGLE * scale)

    return solutions_from(refinements(problem, solve_on, _is_first_order(problem)))


def _by_the_better_method(problem: Problem, lam: float, checkpoint: Checkpoint) -> Iterator[Solution]:
    """By the chain, or at low noise by steps in log ψ. If the one falls short, the other is tried too."""
    cells = CHAIN_CELLS[problem.frame.dimensions][_is_first_order(problem)]
    methods = {each: _by_one_method(problem, lam, checkpoint, logarithmic=each) for each in (False, True)}
    solution = next(methods[_steepness(problem, lam) > cells])
    if not solution.final:
        yield solution
        steepness = _steepness(problem, lam, solution.value)
        for solution in methods[steepness > cells]:
            if not solution.final:
                yield solution
        allowed = 3 * tolerance_for(problem, _is_first_order(problem)) * _error_scale(problem, lam, solution.value)
        if _error(solution) > allowed and cells / 4 < steepness < 16 * cells and problem.cells is None:
            solution = min(solution, finest(methods[steepness <= cells], solution), key=_error)
    # A cost that is far below λ changes nothing that the crowd does.
    error_scale = max(_error_scale(problem, lam, solution.value), 1e-3 * lam)
    yield replace(solution, error=judged(problem, solution.error, error_scale, solution.error == UNCONVERGED))


def _error(solution: Solution) -> float:
    return math.inf if solution.error is None else solution.error


def _is_first_order(problem: Problem) -> bool:
    return problem.has_edges or problem.terminal.field.jumps


def _steepness(problem: Problem, lam: float, value: float = math.inf) -> float:
    """About how fast log ψ changes along the crowd's way, per unit length; or 0 if steps in it would be too many."""
    noise = problem.motion.noise
    if noise > MOST_LOW_NOISE:
        return 0.0
    depth = abs((value - problem.least_cost) / problem.effective_lambda(lam)) if value < math.inf else 0.0
    speed = float(np.median(np.abs(problem.motion.table.values[..., ::8, ::8]).max(axis=(0, 1))))
    return max(math.sqrt(max(depth, 1) / noise), speed / noise)


def _by_one_method(problem: Problem, lam: float, checkpoint: Checkpoint, logarithmic: bool) -> Iterator[Solution]:
    first_order = _is_first_order(problem)
    tolerance, earlier = tolerance_for(problem, first_order), list[Solution]()
    if not logarithmic and (sketch := _first_sketch(problem, lam, checkpoint)):
        yield sketch

    def solve_on(mesh: Mesh, finer: Mesh | None) -> GridOutcome[Solution] | None:
        if closes_a_gap(problem, mesh):
            return None
        level = Discretisation(problem, lam, mesh, checkpoint)
        solved = _solve_in_logs(level, not earlier) if logarithmic else _solve_by_chain(level, tolerance, earlier)
        solution = Solution.of(level, solved.schedule, solved.slices)
        if closes_a_gap(problem, mesh, _ceiling(solution)):
            return None
        scale, finite = _error_scale(problem, lam, solution.value), solution.value < math.inf
        return GridOutcome(
            solution,
            [solution.value],
            [scale],
            effort=math.inf if finer and _is_too_costly(level, solved.schedule, finer) else 0.0,
            step_error=solved.time_error if finite else 0.0,
            least_error=max(ROUNDING * abs(level.effective_lambda), SINGLE * scale),
            hidden_error=partial(_error_of_epochs, solution, checkpoint) if problem.moves and finite else None,
            resolved=logarithmic or not finite or _resolves_paint(level),
            ceiling=_ceiling(solution) if finite else math.inf,
        )

    for outcome, ((value, error),), final, blind in refine_meshes(problem, solve_on, first_order, extrapolate=True):
        solution = replace(outcome.found, value=value, error=error, final=final)
        if value == math.inf:  # a gap that stands only briefly may need a finer grid, so only the last one is believed
            yield from [replace(solution, fault=TOO_NARROW * blind)] * final
        elif final:
            yield replace(solution, error=UNCONVERGED if blind else error, coarser=tuple(earlier))
        else:
            yield solution
            earlier[:] = [*earlier[-1:], outcome.found]


def preview_sketch(problem: Problem, lam: float, checkpoint: Checkpoint) -> Solution | None:
    """An answer for a preview, several times as quick as the first of `refine`; or None where it would not do."""
    if (
        problem.motion.is_split
        and problem.frame.planar
        and not (problem.walls.present or problem.infinite_horizon or problem.cells)
    ):
        level = discretise(problem, lam, problem.mesh(SPLIT_SKETCH_CELLS), checkpoint)
        return Solution.of(level, schedule := level.affordable(), level.solve(schedule))
    if (
        problem.frame.planar
        or problem.walls.present
        or problem.infinite_horizon
        or problem.cells
        or problem.motion.is_split
    ):
        return None
    sketch = _sketch(Discretisation(replace(problem, fineness=0.5), lam, problem.mesh(LINE_SKETCH_CELLS), checkpoint))
    return sketch if sketch.value < math.inf and _steepness(problem, lam, sketch.value) < LINE_SKETCH_CELLS else None


def _first_sketch(problem: Problem, lam: float, checkpoint: Checkpoint) -> Solution | None:
    """A quick answer to show first, unless the first grid of the refinement is quick itself."""
    if problem.frame.planar and not problem.walls.present:
        return _sketch(Discretisation(problem, lam, grid_of(problem.wall_field, SKETCH_CELLS), checkpoint))
    open_meshes = (mesh for mesh in meshes_for(problem) if not closes_a_gap(problem, mesh))
    for mesh in islice(open_meshes, GRIDS_SKETCHED):
        level = Discretisation(problem, lam, mesh, checkpoint)
        if mesh.size * level.explicit().steps <= budgets.FIRST_GRID:
            return None
        if (sketch := _sketch(level)).value < math.inf and not closes_a_gap(problem, mesh, _ceiling(sketch)):
            return sketch
    return None


def _solve_in_logs(level: Discretisation, first: bool) -> _Attempt:
    """If even the `first` grid takes too many steps, implicit ones give an answer that is marked unconverged."""
    schedule = level.logarithmic()
    if not first or level.mesh.size * schedule.steps * budgets.LOGARITHMIC_STEP < 2 * budgets.VALUE_GRID:
        return _Attempt(schedule, level.backward(schedule), 0.0)
    schedule = level.implicit(FEWEST_IMPLICIT_STEPS)
    return _Attempt(schedule, level.solve(schedule), UNCONVERGED)


def _solve_by_chain(level: Discretisation, tolerance: float, earlier: list[Solution]) -> _Attempt:
    if not earlier:
        return _solve(level, level.explicit(), FEWEST_IMPLICIT_STEPS, tolerance, None)
    depth = _error_scale(level.problem, level.lam, earlier[-1].value) / abs(level.effective_lambda)
    return _solve(level, level.explicit(), _steps_for_depth(depth), tolerance, earlier[-1].slices)


def _error_of_epochs(solution: Solution, checkpoint: Checkpoint) -> float:
    """From half as many on the same grid. Grids alone could miss it, where the errors in space and time cancel."""
    level = Discretisation(replace(solution.problem, fineness=0.5), solution.lam, solution.mesh, checkpoint)
    like = solution.schedule
    if like.implicit:
        halvings = math.log2(like.steps / level.implicit(FEWEST_IMPLICIT_STEPS, 0, solution.slices).steps)
        schedule = level.implicit(FEWEST_IMPLICIT_STEPS, max(round(halvings), 0), solution.slices)
    else:
        schedule = level.explicit() if like.method is Method.EXPLICIT else level.logarithmic()
    return abs(value_of(level, level.log_psi_at_start(level.solve(schedule.ends_only()))) - solution.value)


def _ceiling(solution: Solution) -> float:
    return solution.value + NEGLIGIBLE * solution.problem.effective_lambda(solution.lam)


def _sketch(level: Discretisation) -> Solution:
    """A first answer, by whichever steps are quick."""
    schedule = level.explicit()
    if level.mesh.size * schedule.steps > budgets.FIRST_GRID:
        schedule = level.implicit(FEWEST_IMPLICIT_STEPS * (1 if level.mesh.planar else 4))
    return Solution.of(level, schedule, level.solve(schedule))


def log_psi_like(solution: Solution, lam: float, checkpoint: Checkpoint) -> Array:
    """log ψ at the start's points for another λ, by the same grid and steps."""
    return _log_psi_on(solution.discretised(lam, checkpoint), solution)


def value_like(solution: Solution, problem: Problem, checkpoint: Checkpoint) -> float:
    """V of another problem, by the same grid and steps."""
    level = discretise(problem, solution.lam, solution.mesh, checkpoint)
    return value_of(level, _log_psi_on(level, solution))


def _log_psi_on(level: Discretisation, like: Solution) -> Array:
    if level.problem.infinite_horizon:
        return solve_steady_on(level).log_psi
    schedule = like.schedule.ends_only()
    return level.log_psi_at_start(level.solve(schedule.halved() if schedule.implicit else schedule))


def _resolves_paint(level: Discretisation) -> bool:
    """V needs no more than it has, but to steer through dear paint the cells should be as fine as the depth to which ψ
    enters it."""
    problem, mesh = level.problem, level.mesh
    if max(mesh.shape) >= FINEST_FOR_PAINT[problem.frame.dimensions] or not problem.running.jumps_in_space:
        return True
    rate = float(np.ptp(cost_table(problem.running).values)) * problem.frame.horizon / abs(level.effective_lambda)
    return rate * mesh.spacings[0] ** 2 < problem.motion.noise


def _error_scale(problem: Problem, lam: float, value: float) -> float:
    """V − S₀, or the rounding in V if that is larger."""
    return max(problem.error_scale(value), 1e-7 * lam, 1e-7 * abs(value))


def _steps_for_depth(depth: float) -> int:
    """Each implicit step has exponential tails, so a trip that costs many times λ needs more steps than that."""
    return FEWEST_IMPLICIT_STEPS * math.ceil(min(depth, 1e9) / 7.5)


def _is_too_costly(level: Discretisation, schedule: Schedule, finer: Mesh) -> bool:
    growth = finer.size / level.mesh.size
    if level.rebuilding * growth * (3 if schedule.implicit else 1) > 1:
        return True
    if schedule.method is Method.LOGARITHMIC:
        return (
            finer.size * schedule.steps * math.sqrt(growth if finer.planar else growth**2) * budgets.LOGARITHMIC_STEP
            > budgets.VALUE_GRID
        )
    if schedule.implicit:
        return finer.size * schedule.steps * budgets.IMPLICIT_STEP / 3 > budgets.VALUE_GRID
    return finer.size * schedule.steps * (growth if finer.planar else growth**2) > budgets.VALUE_GRID


def _solve(
    level: Discretisation, explicit: Schedule, base_steps: int, tolerance: float, like: Slices | None
) -> _Attempt:
    """By implicit steps where they are enough and cheaper, and otherwise by explicit ones."""
    work = level.mesh.size * explicit.steps
    affordable = max(
        int(min(work, budgets.VALUE_GRID) / level.mesh.size / budgets.IMPLICIT_STEP), FEWEST_IMPLICIT_STEPS
    )
    if work > budgets.VALUE_GRID:
        return _implicit(level, min(base_steps, affordable), tolerance, affordable, like)
    if (
        work > budgets.EXPLICIT_WITHOUT_TRYING_IMPLICIT + 2 * level.rebuilding * budgets.VALUE_GRID
        and not (level.problem.has_edges and level.mesh.planar)
        and 2 * base_steps <= affordable
    ):
        attempt = _implicit(level, base_steps, tolerance, affordable // 2, like)
        if (
            attempt.time_error
            <= tolerance
            * _error_scale(level.problem, level.lam, value_of(level, level.log_psi_at_start(attempt.slices)))
            / 3
        ):
            return attempt
    return _Attempt(explicit, level.backward(explicit), 0.0)


def _implicit(level: Discretisation, steps: int, tolerance: float, most_steps: int, like: Slices | None) -> _Attempt:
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
        if not error > tolerance * _error_scale(level.problem, level.lam, later) / 3 or steps > most_steps:
            return _Attempt(schedule, coarse.extrapolated(fine), error)
        schedule, coarse = schedule.halved(), fine
