"""Where the drift takes each centre in one step, what it pays on the way, and how far walls and goals are from it."""

from typing import NamedTuple

import numpy as np

from solvers.jit import Array, helper, inline, kernel
from solvers.mesh import Mesh, bilinear, inside, nearest_image
from solvers.references import by_reference
from solvers.walls import Walls, gap

CLEAR = 16
"""In place of a bit for each of the four centres around a foot: no barrier is near any of them."""
MOST_PARTS = 64
CLOSEST = 1e-3


class Terms(NamedTuple):
    """The equation in one epoch, in reduced units. drift: (2, …) and killing are tables of any fineness.
    noise: (2, ny, nx). on_goal: (ny, nx) log ψ for a path that arrives there."""

    drift: Array
    killing: Array
    noise: Array
    walls: Walls
    goal: Walls
    on_goal: Array


class Step(NamedTuple):
    """Lengths are in cells, and a barrier is a wall or the goal. For each axis:

    variances: (line, cell) of the noise in a whole step.
    barriers: (line, 4, cell) how far the next is down and up, which is 0 within one; and log ψ on those two.

    The rest end in (ny, nx). feet: (2 axes) where the drift leads, with the first centre at 0.
    sight: which centres around the foot it sees. ended: the share that it takes from a barrier, where log ψ is its
    `ending`. That is 1 if its path meets one, and less if one lies just ahead of the foot, before the next centre.
    paid: ∫k dt along the path. lasted: how long that went on.
    """

    mesh: Mesh
    noisy: tuple[bool, bool]
    variances: tuple[Array, Array]
    barriers: tuple[Array, Array]
    feet: Array
    sight: Array
    ended: Array
    ending: Array
    paid: Array
    lasted: Array

    @classmethod
    def of(cls, mesh: Mesh, terms: Terms, dt: float) -> Step:
        """Everything that a step of this length needs."""
        spacings = np.array([mesh.spacings[0], mesh.spacings[-1]])[:, None, None]
        along_x, along_y = terms.noise * (2 * dt / spacings**2)
        barriers = np.empty((mesh.ny, 4, mesh.nx)), np.empty((mesh.nx, 4, mesh.ny))
        ended, ending, paid, lasted = np.empty((4, *mesh.shape))
        feet, sight = np.empty((2, *mesh.shape)), np.empty(mesh.shape, np.uint8)
        noisy = bool(terms.noise[0].any()), bool(terms.noise[1].any())
        step = cls(mesh, noisy, (along_x, along_y.T.copy()), barriers, feet, sight, ended, ending, paid, lasted)
        _trace(terms, dt, step)
        return step


@helper
def _stretch(walls: Walls, axis: int, along: float, across: float) -> tuple[float, float]:
    return gap(walls, 0, axis, along, across) if len(walls.faces) else (-np.inf, np.inf)


@helper
def _free_share(walls: Walls, x: float, y: float, to_x: float, to_y: float) -> float:
    """How much of a short move, along x and then along y, comes before a face; ∞ if it meets none."""
    for axis in range(2 if walls.raster.height > 0 else 1):
        start, end = (y, to_y) if axis else (x, to_x)
        low, high = _stretch(walls, axis, start, to_x if axis else y)
        if not low < end < high:
            return ((high if end > start else low) - start) / (end - start) if low < high else 0.0
    return np.inf


@helper
def _find_barriers(terms: Terms, step: Step) -> None:
    mesh = step.mesh
    for j in range(mesh.ny):
        for i in range(mesh.nx):
            x, y = (i + 0.5) * mesh.width / mesh.nx, (j + 0.5) * mesh.height / mesh.ny
            for axis in range(2):
                along, across = (y, x) if axis else (x, y)
                per_unit = mesh.ny / mesh.height if axis else mesh.nx / mesh.width
                walls, goal = _stretch(terms.walls, axis, along, across), _stretch(terms.goal, axis, along, across)
                found = step.barriers[1][i, :, j] if axis else step.barriers[0][j, :, i]
                for way in range(2):
                    to_wall, to_goal = abs(walls[way] - along), abs(goal[way] - along)
                    room = min(to_wall, to_goal) if mesh.height > 0 or not axis else np.inf
                    found[way], found[2 + way] = max(room * per_unit, CLOSEST) if room else 0.0, -np.inf
                    if to_goal < to_wall:
                        face = (x, goal[way]) if axis else (goal[way], y)
                        found[2 + way] = bilinear(terms.on_goal, mesh, *inside(mesh, *face))


@helper
def _flow(terms: Terms, mesh: Mesh, x: float, y: float) -> tuple[float, float]:
    x, y = inside(mesh, x, y)
    return bilinear(terms.drift[0], mesh, x, y), bilinear(terms.drift[1], mesh, x, y)


@helper
def _rate(terms: Terms, mesh: Mesh, x: float, y: float) -> float:
    return bilinear(terms.killing, mesh, *inside(mesh, x, y))


@helper
def _sight_from(terms: Terms, step: Step, x: float, y: float, column: float, row: float) -> int:
    mesh, seen, nearest = step.mesh, 0, np.inf
    for corner in range(4):
        i, j = int(np.floor(column)) + (corner & 1), int(np.floor(row)) + (corner >> 1)
        i, j = i % mesh.nx, j % mesh.ny
        for way in range(2):
            nearest = min(nearest, step.barriers[0][j, way, i], step.barriers[1][i, way, j])
    for corner in range(4 if nearest <= 1 else 0):
        i, j = np.floor(column) + (corner & 1), np.floor(row) + (corner >> 1)
        centre = nearest_image(
            mesh, x, y, *inside(mesh, (i + 0.5) * mesh.width / mesh.nx, (j + 0.5) * mesh.height / mesh.ny)
        )
        seen |= (min(_free_share(terms.walls, x, y, *centre), _free_share(terms.goal, x, y, *centre)) > 1) << corner
    return seen if nearest <= 1 else CLEAR


@inline
def corner_share(sight: int, corner: int, across: float, up: float) -> float:
    """Its bilinear weight, or 0 if it is out of sight."""
    share = (across if corner & 1 else 1 - across) * (up if corner >> 1 else 1 - up) + 1e-12
    return share if sight == CLEAR or sight >> corner & 1 else 0.0


@helper
def _first_barrier(terms: Terms, mesh: Mesh, x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    """The share of a short move that comes before one, or ∞; and log ψ there."""
    to_wall, to_goal = _free_share(terms.walls, x, y, to_x, to_y), _free_share(terms.goal, x, y, to_x, to_y)
    if to_wall <= to_goal:
        return to_wall, -np.inf
    return to_goal, bilinear(terms.on_goal, mesh, *inside(mesh, x + to_goal * (to_x - x), y + to_goal * (to_y - y)))


@helper
def _barrier_ahead(terms: Terms, mesh: Mesh, x: float, y: float) -> tuple[float, float]:
    """How many cells along an axis it is to one that the drift is closing on, or ∞ if over one; and log ψ there."""
    (u, v), width, height = _flow(terms, mesh, x, y), mesh.width / mesh.nx, mesh.height / mesh.ny
    time, nearest = 0.2 / max(abs(u) / width, abs(v) / height if height else 0.0, 1e-30), (np.inf, -np.inf)
    later_x, later_y = x + u * time, y + v * time
    for dx, dy in ((np.sign(u) * width, 0.0), (0.0, np.sign(v) * height)):
        now = _first_barrier(terms, mesh, x, y, x + dx, y + dy)
        if _first_barrier(terms, mesh, later_x, later_y, later_x + dx, later_y + dy)[0] < now[0] < nearest[0]:
            nearest = now
    return nearest


@kernel
def _trace(terms: Terms, dt: float, step: Step) -> None:
    """By Runge and Kutta's rule, in parts no longer than a cell or two."""
    terms, step = by_reference(terms), by_reference(step)
    mesh, barred = step.mesh, len(terms.walls.faces) + len(terms.goal.faces) > 0
    per_x, per_y = mesh.nx / mesh.width, mesh.ny / mesh.height if mesh.height > 0 else 0.0
    _find_barriers(terms, step)
    for j in range(mesh.ny):
        for i in range(mesh.nx):
            x, y = (i + 0.5) / per_x, (j + 0.5) * mesh.height / mesh.ny
            u, v = _flow(terms, mesh, x, y)
            parts = min(int(max(abs(u) * per_x, abs(v) * per_y) * dt / 2) + 1, MOST_PARTS)
            part, rate, paid, lasted, ending, ended = dt / parts, _rate(terms, mesh, x, y), 0.0, 0.0, -np.inf, 0.0
            for number in range(parts):
                if number:
                    u, v = _flow(terms, mesh, x, y)
                u2, v2 = _flow(terms, mesh, x + u * part / 2, y + v * part / 2)
                u3, v3 = _flow(terms, mesh, x + u2 * part / 2, y + v2 * part / 2)
                u4, v4 = _flow(terms, mesh, x + u3 * part, y + v3 * part)
                to_x, to_y = inside(
                    mesh, x + (u + 2 * (u2 + u3) + u4) * part / 6, y + (v + 2 * (v2 + v3) + v4) * part / 6
                )
                if barred:
                    share, ending = _first_barrier(terms, mesh, x, y, *nearest_image(mesh, x, y, to_x, to_y))
                    if share <= 1:
                        paid, lasted, ended = paid + rate * share * part, lasted + share * part, 1.0
                        break
                middle = _rate(terms, mesh, x + (u + u2) * part / 4, y + (v + v2) * part / 4)
                x, y, later = to_x, to_y, _rate(terms, mesh, to_x, to_y)
                rate, paid, lasted = later, paid + (rate + 4 * middle + later) * part / 6, lasted + part
            column, row = x * per_x - 0.5, y * per_y - 0.5 * (mesh.height > 0)
            step.feet[0, j, i], step.feet[1, j, i] = column, row
            sight = 0 if ended else _sight_from(terms, step, x, y, column, row) if barred else CLEAR
            if 0 < sight < CLEAR - 1:
                (ahead, ending), hidden = _barrier_ahead(terms, mesh, x, y), 1.0
                for corner in range(4):
                    hidden -= corner_share(sight, corner, column % 1, row % 1)
                ended = hidden / (hidden + ahead) if hidden > 1e-6 else 0.0
            step.sight[j, i], step.ended[j, i], step.ending[j, i] = sight, ended if sight else 1.0, ending
            step.paid[j, i], step.lasted[j, i] = paid, lasted
