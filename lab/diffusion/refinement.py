"""Finer and finer grids, and the error that their answers imply."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lab.diffusion.narrow_gaps import grid_of, keeps_gaps_open, misses_a_slit
from lab.diffusion.problem import Problem
from lab.errors import InputError
from lab.statistics.estimate import UNCONVERGED, Estimate
from solvers.jit import Array
from solvers.mesh import Mesh

CELL_COUNTS = {1: [int(256 * 2 ** (k / 2)) for k in range(15)], 2: [64, 96, 128, 192, 256, 384, 512, 768, 1024]}
SPLIT_CELL_COUNTS = {1: [int(96 * 2 ** (k / 2)) for k in range(14)], 2: [48, 64, 96, 128, 192, 256, 384, 512]}
TOLERANCE = {1: 5e-4, 2: 2e-3}
"""The error at which refinement stops, as a share of a figure's error scale."""
EDGE_TOLERANCE = {1: 1e-3, 2: 7.5e-3}
CONVERGED = 0.03
"""Where the work limit ends refinement, an error beyond this share is no longer believed."""
LOST = 0.2
ORDERS = np.linspace(0.35, 2, 166)


class GridOutcome[Found](NamedTuple):
    """What one grid gave. Each of its `figures` is to be known to a share of its `error_scales`.

    effort: the share that it took of the most that one grid may.
    step_error: what its time steps are known to add to each error; ∞ ends refinement. least_error: that of rounding.
    hidden_error: finds a further error that grids alone could miss. It is called only when refinement would stop.
    resolved: False if the grid must be finer, whatever the error.
    ceiling: a gap in the walls matters only to paths that would cost less than this.
    """

    found: Found
    figures: Sequence[float]
    error_scales: Sequence[float]
    effort: float
    step_error: float = 0.0
    least_error: float = 0.0
    hidden_error: Callable[[], float] | None = None
    resolved: bool = True
    ceiling: float = math.inf


class Refinement[Found](NamedTuple):
    """The `errors` are None until there is a coarser grid to compare with."""

    found: Found
    errors: list[float | None]
    final: bool


class GridReport[Found](NamedTuple):
    """One grid's outcome, with an estimate of each figure. A `blind` grid is the last, and misses a gap."""

    outcome: GridOutcome[Found]
    estimates: list[Estimate]
    final: bool
    blind: bool


def refinements[Found](
    problem: Problem, solve_on: Callable[[Mesh], GridOutcome[Found]], first_order: bool, tolerance: float | None = None
) -> Iterator[Refinement[Found]]:
    """Ever better answers, from grids that close no gap. Final errors that are too large are UNCONVERGED."""

    def solve_if_open(mesh: Mesh, _: Mesh | None) -> GridOutcome[Found] | None:
        return None if closes_a_gap(problem, mesh, math.inf) else solve_on(mesh)

    for outcome, estimates, final, blind in refine_meshes(problem, solve_if_open, first_order, tolerance):
        pairs = zip(estimates, outcome.error_scales, strict=True)
        errors = [judged(problem, each.error, scale, blind) if final else each.error for each, scale in pairs]
        yield Refinement(outcome.found, errors, final)


def refine_meshes[Found](
    problem: Problem,
    solve_on: Callable[[Mesh, Mesh | None], GridOutcome[Found] | None],
    first_order: bool,
    tolerance: float | None = None,
    extrapolate: bool = False,
) -> Iterator[GridReport[Found]]:
    """The one refinement loop: a report on each finer grid, until they agree or the next would take too long.

    `solve_on` takes a mesh and the next finer one, and gives None to skip it. If the work runs out, `extrapolate`
    allows Richardson's limit in place of the last figure.
    """
    meshes, tolerance = meshes_for(problem), tolerance or tolerance_for(problem, first_order)
    rows: list[list[float]] = []
    for mesh, finer in zip(meshes, [*meshes[1:], None], strict=True):
        if (outcome := solve_on(mesh, finer)) is None:
            continue
        rows.append([mesh.spacings[0], *outcome.figures])
        histories = [_history(rows, column + 1) for column in range(len(outcome.figures))]
        estimates = [
            _estimate(*history, first_order, scale, outcome)
            for history, scale in zip(histories, outcome.error_scales, strict=True)
        ]
        grids, automatic = min(len(values) for values, _ in histories), problem.cells is None
        close = automatic and grids > 2 and outcome.resolved and _within(estimates, outcome, tolerance)
        enough = 0.25 if grids > 2 and _within(estimates, outcome, CONVERGED) else 1
        costly = automatic and grids > 1 + math.isinf(outcome.figures[0]) and outcome.effort > enough
        last = finer is None or costly or outcome.step_error == UNCONVERGED
        if extrapolate and last and not close and (limit := _better_limit(*histories[0], estimates[0], outcome)):
            estimates = [limit]
        elif (close or last) and outcome.hidden_error and (error := estimates[0].error) is not None:
            estimates = [estimates[0]._replace(error=error + outcome.hidden_error())]
            close = close and _within(estimates, outcome, tolerance)
        blind = (close or last) and misses_a_slit(problem, mesh, outcome.ceiling)
        yield GridReport(outcome, estimates, final := last or (close and not blind), blind and final)
        if final:
            return


def _history(rows: list[list[float]], column: int) -> tuple[list[float], list[float]]:
    """One figure and the spacing, on the grids where it is finite just if it is so on the latest."""
    alike = [row for row in rows if math.isfinite(row[column]) == math.isfinite(rows[-1][column])]
    return [row[column] for row in alike], [row[0] for row in alike]


def _estimate[Found](
    values: list[float], spacings: list[float], first_order: bool, scale: float, outcome: GridOutcome[Found]
) -> Estimate:
    if not math.isfinite(values[-1]):
        return Estimate(values[-1], 0.0)
    error = error_of(values, spacings, first_order, scale)
    return Estimate(values[-1], None if error is None else max(error + outcome.step_error, outcome.least_error))


def _within[Found](estimates: list[Estimate], outcome: GridOutcome[Found], share: float) -> bool:
    pairs = zip(estimates, outcome.error_scales, strict=True)
    return all(each.error is not None and each.error <= share * scale for each, scale in pairs)


def _better_limit[Found](
    values: list[float], spacings: list[float], plain: Estimate, outcome: GridOutcome[Found]
) -> Estimate | None:
    limit = extrapolated(values, spacings) if plain.error else None
    if limit and limit.error and plain.error and limit.error + outcome.step_error < plain.error:
        return limit._replace(error=limit.error + outcome.step_error)
    return None


def judged(problem: Problem, error: float | None, error_scale: float, blind: bool) -> float:
    """The error of the last grid, which may be `blind` to a doorway. On a grid that the user chose, any size stands."""
    believed = error is not None and not blind and (error <= CONVERGED * error_scale or problem.cells is not None)
    return error if believed and error is not None else UNCONVERGED


def tolerance_for(problem: Problem, first_order: bool) -> float:
    """The error at which refinement stops, as a share of a figure's error scale."""
    return (EDGE_TOLERANCE if first_order else TOLERANCE)[problem.frame.dimensions]


def meshes_for(problem: Problem) -> list[Mesh]:
    """The grids to try, from the coarsest. They end at the user's own, if there is one."""
    if problem.motion.is_split:
        usual = [problem.mesh(cells) for cells in SPLIT_CELL_COUNTS[problem.frame.dimensions]]
    else:
        usual = [grid_of(problem.wall_field, cells) for cells in CELL_COUNTS[problem.frame.dimensions]]
    if problem.cells is None:
        return usual
    chosen = [problem.mesh(round(problem.cells * share)) for share in (0.5, 0.7, 1)]
    return [mesh for mesh in usual[:1] if mesh.size < chosen[0].size] + chosen


def closes_a_gap(problem: Problem, mesh: Mesh, ceiling: float = -math.inf) -> bool:
    """Raises InputError if the grid that does is the one that the user asked for."""
    closes = not keeps_gaps_open(problem, mesh, ceiling)
    if closes and problem.cells and mesh == problem.mesh(problem.cells):
        raise InputError(f"world.cells: {problem.cells} cells close a doorway; raise it, or leave it out")
    return closes


def error_of(
    values: Sequence[float] | Array, spacings: Sequence[float] | Array, first_order: bool, error_scale: float
) -> float | None:
    """From the last three grids, which span a factor of two, so that one chance agreement does not end refinement.

    At second order the error is a third of their difference, and at first order all of it; both get a margin of a half.
    Where the values creep one way more slowly than that, the order that they show is used.
    """
    if len(values) < 2:
        return None
    steps = np.diff(values[-4:])
    last_step = abs(float(steps[-1]))
    if len(values) == 2:
        return 3 * last_step
    whole_span = abs(float(values[-1] - values[-3]))
    # A coarsest grid that was simply lost says nothing of the finest, nor do those before a feature was resolved.
    sizes = np.abs(steps)
    plunging = len(steps) == 3 and 16 * sizes[2] < 2 * sizes[1] < sizes[0] > LOST / 2 * error_scale
    if plunging or (whole_span > LOST * error_scale and 4 * last_step < whole_span):
        return 2 * last_step
    error = max(last_step, whole_span * (1.5 if first_order else 0.5), first_order * float(np.ptp(values[-4:])) / 3)
    if (steps > 0).all() or (steps < 0).all():
        strides = (1, 2) if len(values) > 4 else (1,)
        error = max(error, 1.25 * min(_remainder(values[::-k][:3], spacings[::-k][:3]) for k in strides))
    return error


def extrapolated(values: Sequence[float], spacings: Sequence[float]) -> Estimate | None:
    """The limit by Richardson's rule, if the last five grids close in on it at one steady order."""
    steps = np.diff(values[-5:])
    if len(steps) < 4 or not ((steps > 0).all() or (steps < 0).all()):
        return None
    ends = range(len(values) - 2, len(values) + 1)
    remainders = np.array([_remainder(values[end - 3 : end][::-1], spacings[end - 3 : end][::-1]) for end in ends])
    limits = np.array(values[-3:]) + np.sign(steps[-1]) * remainders
    if np.ptp(limits) > remainders[-1] / 3:
        return None
    return Estimate(float(limits[-1]), float(1.5 * np.ptp(limits) + remainders[-1] / 4))


def _remainder(values: Sequence[float] | Array, spacings: Sequence[float] | Array) -> float:
    """By Richardson's rule, from three grids, the finest first."""
    fine, middle, coarse = np.power.outer(spacings, ORDERS)
    last, before = abs(values[0] - values[1]), abs(values[1] - values[2])
    order = np.abs((middle - fine) / (coarse - middle) - last / (before or math.inf)).argmin()
    return float(last * fine[order] / (middle[order] - fine[order]))
