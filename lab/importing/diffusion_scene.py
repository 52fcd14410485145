"""Choosing a start, a target, a noise, a horizon and a λ with which a crowd crosses an imported picture."""

import math
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import ndimage

from lab.diffusion.crowds import PassiveCrowd, run_crowds
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.errors import InputError
from lab.experiments.steer.settings import SteerScene
from lab.fields.picture import typical_cost
from lab.importing.indoors import indoors, main_area
from lab.importing.readers import Reading
from lab.scene.edits import Changes, build_as, edited
from solvers.grid.shortest_paths import distances_from
from solvers.jit import Array, Checkpoint

CELLS = 384
RIM = 0.01
"""The world reaches this share of its length past a map's open side, so that it holds some of the wall beyond."""
ROBOT_SPEED = 0.5
"""In metres a second. A picture that has no units is crossed at a speed of 1."""
DEPTH = 30
"""The trip's effort in units of λ. The crowd is then about a fifteenth of the trip wide."""
DEAR = 3
"""Crossing a typical cost is this many times as dear as the effort of moving."""
TRIAL_CROWD, ARRIVED, TRIALS = 300, 0.97, 5
ABOUT = "The green crowd finds its way across the imported picture. Drag either end, or paint on it."
UNREACHED = "The crowd does not reach the target. Move it or the start, or lower picture.robot_radius."


class _Trip(NamedTuple):
    """In reduced units. `room` is the target's distance from the walls, and `width` the way's typical width."""

    start: Array
    target: Array
    length: float
    room: float
    width: float


def stage(reading: Reading, title: str, changes: Changes, checkpoint: Checkpoint) -> tuple[SteerScene, list[str]]:
    """A `steer` scene that crosses a picture, and notes on what went wrong. `changes` are kept to."""
    picture = reading.picture
    (left, right), (bottom, top) = picture["x"], picture["y"]
    side = max(right - left, top - bottom)
    world = _extent(picture) | {"noise": side**2 / 100, "horizon": 1}
    middle = {"at": [(left + right) / 2, (bottom + top) / 2]}
    bare = {"title": title, "world": world, "cost": {"lambda": 1}, "start": middle, "target": middle}
    defaults = {"cost": 1.0, "falloff": _rounded(side / 50)}
    drafted = build_as(SteerScene, bare | {"picture": defaults | picture}, changes)
    problem = Problem.of(drafted)
    frame = problem.frame
    given = [key in changes or key.split(".")[0] in changes for key in ("start.at", "target.at")]
    trip = _plan(problem, *given)

    given_horizon = drafted.world.horizon if "world.horizon" in changes else None
    length = trip.length * frame.length
    duration = given_horizon or length / (ROBOT_SPEED if reading.in_metres else 1)
    # In a narrow way, keeping off the walls costs more than going forward unless the noise is low.
    depth = max(DEPTH, trip.length / trip.width)
    noise = drafted.noise if "world.noise" in changes else length**2 / (4 * depth * duration)
    # Among walls, time is the natural cost: 1 for each moment until the goal, with effort priced to match.
    first_exit = not (given_horizon or reading.priced) and drafted.picture and drafted.picture.wall_level is not None
    effort_rate = 1.0 if first_exit else (length / duration) ** 2 / 2
    typical = typical_cost(drafted.picture.model_copy(update={"inflation": 0})) if drafted.picture else 0
    chosen: dict[str, Any] = {"world.noise": _rounded(noise), "about": ABOUT, "sampling.trials": 50_000}
    if typical and reading.priced:
        effort_rate = typical / DEAR
    elif drafted.picture:
        chosen["picture.cost"] = _rounded(DEAR * effort_rate / (typical or 0.5))
    price = 2 * effort_rate / (length / duration) ** 2
    chosen["cost.lambda"] = lam = drafted.cost.lambda_ if "cost.lambda" in changes else _rounded(2 * noise * price)
    chosen["view.panels"] = ["same-law", "ledger", "about"]
    places = 3 - math.floor(math.log10(frame.length))
    for key, at in (("start.at", trip.start), ("target.at", trip.target)):
        chosen[key] = [round(float(frame.restore(axis, at[axis])), places) for axis in range(2)]
    reach = min(max(trip.room, 0.01), 0.05)

    if first_exit:
        chosen |= {"world.horizon": None, "cost.running": "1", "view.time": 0.45}
        chosen |= {"target.weight": 0, "target.radius": _rounded(0.6 * reach * frame.length)}
        return edited(edited(drafted, chosen), changes), [] if trip.room else [UNREACHED]
    chosen |= {"world.horizon": _rounded(duration), "view.time": _rounded(duration / 2)}
    weight = 4 * lam / (reach * frame.length) ** 2
    for _ in range(1 if "target.weight" in changes else TRIALS):
        scene = edited(edited(drafted, chosen | {"target.weight": _rounded(weight)}), changes)
        if not scene.target or _arrives(scene, reach, checkpoint):
            return scene, []
        weight *= 4
    return scene, [UNREACHED]


def _extent(picture: dict[str, Any]) -> dict[str, Any]:
    """The world's own edges reflect, so they must not stand for the wall beyond a map."""
    levels, (left, right), (bottom, top) = picture["data"].levels, picture["x"], picture["y"]
    cell = max(right - left, top - bottom) / max(levels.shape)
    rim = cell * math.ceil(RIM * max(levels.shape)) if picture.get("outside") == "wall" else 0.0

    def widened(end: float, edge: Array, by: float) -> float:
        return end if (edge >= 1).all() else float(f"{end + by:.12g}")

    return {
        "x": [widened(left, levels[:, 0], -rim), widened(right, levels[:, -1], rim)],
        "y": [widened(bottom, levels[0], -rim), widened(top, levels[-1], rim)],
    }


def _rounded(number: float) -> float:
    return float(f"{number:.2g}")


def _plan(problem: Problem, start_given: bool, target_given: bool) -> _Trip:
    """Two roomy, cheap places as far apart as there are, in the largest open area of the building."""
    mesh, walls = problem.mesh(CELLS), problem.walls
    blocked = problem.wall_field.sample(mesh.xs, mesh.ys, dtype=np.bool_)[0]
    picture = problem.wall_field.picture
    if blocked.all():
        if picture and picture.robot_radius:
            raise InputError(
                f"a robot of radius {picture.robot_radius:g} does not fit anywhere; lower picture.robot_radius"
            )
        raise InputError("it is all wall, so there is nowhere to start; look at picture.wall_level")
    inside = indoors(picture, problem.frame.restore(0, mesh.xs), problem.frame.restore(1, mesh.ys))
    room = ndimage.distance_transform_edt(np.pad(~blocked, 1))[1:-1, 1:-1] * mesh.spacings[0]
    costs = ndimage.uniform_filter(problem.running.sample(mesh.xs, mesh.ys)[0], CELLS // 30)

    def place(scores: Array) -> Array:
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        return np.array([mesh.xs[column], mesh.ys[row]])

    def cell(point: Array) -> tuple[int, int]:
        return int(np.abs(mesh.ys - point[1]).argmin()), int(np.abs(mesh.xs - point[0]).argmin())

    def farthest_from(point: Array) -> Array:
        distances = distances_from(mesh, walls, 0, point)
        reached = np.isfinite(distances)
        if not reached.any():
            raise InputError("start.at or target.at lies in a wall; move it, or leave it out to have it chosen")
        reached &= inside if (reached & inside).any() else True
        roomy = reached & (room >= min(np.quantile(room[reached], 0.6), 0.07))
        cheap = roomy & (costs <= np.quantile(costs[roomy], 0.4))
        return place(np.where(cheap, distances, -1))

    start, target = np.array(problem.origin.at), np.array(problem.terminal.target)
    if not (start_given or target_given):
        end = farthest_from(place(main_area(~blocked, inside) * (room + inside)))
        start, target = sorted((end, farthest_from(end)), key=lambda point: point[0])
    elif not start_given:
        start = farthest_from(target)
    elif not target_given:
        target = farthest_from(start)
    outward, back = (distances_from(mesh, walls, 0, end) for end in (start, target))
    length = float(outward[cell(target)])
    if length == math.inf:
        return _Trip(start, target, 1.0, 0.0, 1.0)
    # Ways along a grid's links are longer than the straight ones by up to √2.
    on_the_way = outward + back <= 1.05 * length + 2 * mesh.spacings[0]
    width = max(4 * float(np.median(room[on_the_way])), mesh.spacings[0])
    return _Trip(start, target, max(0.85 * length, 0.1), float(room[cell(target)]), width)


def _arrives(scene: SteerScene, reach: float, checkpoint: Checkpoint) -> bool:
    problem = Problem.of(scene)
    solution = next(each for each in refine(problem, scene.cost.lambda_, checkpoint) if each.error is not None)
    paths = run_crowds(
        solution, PassiveCrowd(problem, solution.lam, scene.seed, TRIAL_CROWD, checkpoint), checkpoint
    ).steered
    return paths is not None and bool(np.mean(np.hypot(*(paths[-1].T - problem.terminal.target).T) < reach) > ARRIVED)
