"""Finer and finer grids, and the error that their answers imply."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from lab.diffusion.doorways import grid_of, keeps_doorways_open
from lab.diffusion.problem import Problem
from lab.errors import InputError
from solvers.mesh import Mesh

LADDER = {1: [int(256 * 2 ** (rung / 2)) for rung in range(15)], 2: [64, 96, 128, 192, 256, 384, 512, 768, 1024]}
TOLERANCE = {1: 5e-4, 2: 2e-3}
"""The error at which refinement stops, as a share of what is at stake."""
EDGE_TOLERANCE = {1: 1e-3, 2: 7.5e-3}
LOST = 0.2

Found = TypeVar("Found")


class Attempt(NamedTuple, Generic[Found]):
    """What one grid gave. Each of its `figures` is to be known to a share of its `stakes`.

    `effort` is the share that it took of the most that one grid may.
    """

    found: Found
    figures: Sequence[float]
    stakes: Sequence[float]
    effort: float


class Rung(NamedTuple, Generic[Found]):
    """The `errors` are None until there is a coarser grid to compare with."""

    found: Found
    errors: list[float | None]
    final: bool


def climb(
    problem: Problem, attempt: Callable[[Mesh], Attempt[Found]], first_order: bool, tolerance: float | None = None
) -> Iterator[Rung[Found]]:
    """Ever better answers, from grids that close no doorway, until they agree or the next would take too long."""
    meshes, tolerance = meshes_for(problem), tolerance or tolerance_for(problem, first_order)
    tried: list[Sequence[float]] = []
    for mesh in meshes:
        if closes_a_doorway(problem, mesh, math.inf):
            continue
        found, figures, stakes, effort = attempt(mesh)
        tried.append(figures)
        errors = [
            0.0
            if math.isinf(history[-1])
            else error_of(list(filter(math.isfinite, history)), first_order, history[-1] - stake)
            for history, stake in zip(zip(*tried, strict=True), stakes, strict=True)
        ]
        close = all(
            error is not None and error <= tolerance * stake for error, stake in zip(errors, stakes, strict=True)
        )
        settled = (close and len(tried) > 2) or (len(tried) > 1 and effort > 0.25)
        final = mesh == meshes[-1] or (settled and problem.cells is None)
        yield Rung(found, errors, final)
        if final:
            return


def tolerance_for(problem: Problem, first_order: bool) -> float:
    return (EDGE_TOLERANCE if first_order else TOLERANCE)[problem.frame.dimensions]


def meshes_for(problem: Problem) -> list[Mesh]:
    ladder = [grid_of(problem.wall_field, cells) for cells in LADDER[problem.frame.dimensions]]
    if problem.cells is None:
        return ladder
    chosen = [problem.mesh(round(problem.cells * share)) for share in (0.5, 0.7, 1)]
    return [mesh for mesh in ladder[:1] if mesh.size < chosen[0].size] + chosen


def closes_a_doorway(problem: Problem, mesh: Mesh, ceiling: float = -math.inf) -> bool:
    """Raises InputError if the grid that does is the one that the user asked for."""
    closes = not keeps_doorways_open(problem, mesh, ceiling)
    if closes and problem.cells and mesh == problem.mesh(problem.cells):
        raise InputError(f"world.cells: {problem.cells} cells close a doorway; raise it, or leave it out")
    return closes


def error_of(values: list[float], first_order: bool, least: float) -> float | None:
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
