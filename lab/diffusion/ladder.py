"""Finer and finer grids, and the error that their answers imply."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from lab.diffusion.doorways import grid_of, keeps_doorways_open, misses_a_slit
from lab.diffusion.problem import Problem
from lab.errors import InputError
from lab.estimate import UNCONVERGED, Estimate
from solvers.jit import Array
from solvers.mesh import Mesh

LADDER = {1: [int(256 * 2 ** (rung / 2)) for rung in range(15)], 2: [64, 96, 128, 192, 256, 384, 512, 768, 1024]}
TOLERANCE = {1: 5e-4, 2: 2e-3}
"""The error at which refinement stops, as a share of what is at stake."""
EDGE_TOLERANCE = {1: 1e-3, 2: 7.5e-3}
CONVERGED = 0.03
"""Where the work limit ends refinement, an error beyond this share is no longer believed."""
LOST = 0.2
ORDERS = np.linspace(0.35, 2, 166)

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
    tried: list[list[float]] = []
    for mesh in meshes:
        if closes_a_doorway(problem, mesh, math.inf):
            continue
        found, figures, stakes, effort = attempt(mesh)
        tried.append([mesh.spacings[0], *figures])
        spacings, *histories = np.array(tried).T
        errors = [
            error_of(values[np.isfinite(values)], spacings[np.isfinite(values)], first_order, stake)
            if np.isfinite(values[-1])
            else 0.0
            for values, stake in zip(histories, stakes, strict=True)
        ]
        close = all(
            error is not None and error <= tolerance * stake for error, stake in zip(errors, stakes, strict=True)
        )
        believed = all((error or 0) <= CONVERGED * stake for error, stake in zip(errors, stakes, strict=True))
        costly = len(tried) > 1 and effort > (0.25 if believed and len(tried) > 2 else 1)
        settled = close and len(tried) > 2
        last = mesh == meshes[-1] or (costly and problem.cells is None)
        blind = (last or settled) and misses_a_slit(problem, mesh, math.inf)
        final = last or (settled and not blind and problem.cells is None)
        if final:
            errors = [judged(problem, error, stake, blind) for error, stake in zip(errors, stakes, strict=True)]
        yield Rung(found, errors, final)
        if final:
            return


def judged(problem: Problem, error: float | None, stake: float, blind: bool) -> float:
    """The error of the last grid, which may be `blind` to a doorway. On a grid that the user chose, any size stands."""
    believed = error is not None and not blind and (error <= CONVERGED * stake or problem.cells is not None)
    return error if believed and error is not None else UNCONVERGED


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


def error_of(
    values: Sequence[float] | Array, spacings: Sequence[float] | Array, first_order: bool, stake: float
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
    plunging = len(steps) == 3 and 16 * sizes[2] < 2 * sizes[1] < sizes[0] > LOST * stake
    if plunging or (whole_span > LOST * stake and 4 * last_step < whole_span):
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
