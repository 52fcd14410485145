"""A vehicle collides when its true distance from a wall is its radius, and not before."""

import numpy as np
import pytest

from lab.experiments import report, solve
from lab.fields.field import Field
from lab.planning.obstacles import Obstacles
from lab.scene.edits import build
from lab.scene.raster import Raster
from solvers.jit import keep_going
from solvers.mesh import Mesh
from solvers.mppi.episode import FATE
from solvers.mppi.plant import COLLIDED

CORRIDOR = {
    "experiment": "vehicle",
    "world": {"x": [0, 7], "y": [0, 2], "noise": 0.01},
    "cost": {"lambda": 1},
    "start": {"at": [1.5, 1]},
    "target": {"at": [6, 1], "radius": 0.2},
    "vehicle": {"radius": 0.28, "heading": 0, "jitter": 0},
    "mppi": {"episodes": 1},
}


def mapped(length=7, gap=(0, 200), **keys):
    """A map at 5 cm, with a passage 0.6 m wide over a `gap` of x."""
    levels = np.zeros((40, 20 * length))
    levels[:14, 20 * gap[0] : 20 * gap[1]] = levels[26:, 20 * gap[0] : 20 * gap[1]] = 1
    picture = {"x": [0, length], "y": [0, 2], "wall_level": 1, "data": Raster.of(levels)}
    return {"world.x": [0, length], "picture": picture | keys}


def painted(bottom, top, **more):
    return {"on": "cost.walls", "shape": "rectangle", "path": f"-1 {bottom}, 8 {top}"} | more


CORRIDORS = {
    "map": mapped(),
    "long map": mapped(90),
    "grown map": mapped(robot_radius=0.28),
    "erased map": mapped(data=Raster.of(np.ones((4, 14)))) | {"paint": [painted(0.7, 1.3, erase=True)]},
    "formula": {"cost.walls": "abs(y - 1) > 0.3"},
    "formula on a grown map": mapped(gap=(0, 0), robot_radius=0.2, outside="wall") | {"cost.walls": "abs(y - 1) > 0.3"},
    "paint": {"paint": [painted(-1, 0.7), painted(1.3, 3)]},
    "edges": {"world.y": [0.7, 1.3]},
}


def collides_at_once(changes):
    scene = build(CORRIDOR, {"world.horizon": 0.02, "mppi.samples": 8} | changes)
    return solve(scene, (), keep_going).episode.track[1, FATE] == COLLIDED


@pytest.mark.parametrize("changes", CORRIDORS.values(), ids=CORRIDORS)
def test_a_body_touches_a_straight_wall_at_its_radius(changes):
    touches = [collides_at_once(changes | {"start.at": [1.5, 1 + y]}) for y in (-0.024, -0.016, 0.016, 0.024)]
    assert touches == [True, False, False, True]


@pytest.mark.parametrize("kind", ["robot", "car", "quadrotor"])
@pytest.mark.parametrize("changes", [mapped(gap=(3, 4)), {"cost.walls": "x > 3 and y < 0.7"}])
def test_each_vehicle_touches_a_corner_at_its_radius(kind, changes):
    starts = [[3 - 0.8 * distance, 0.7 + 0.6 * distance] for distance in (0.275, 0.285)]
    assert [collides_at_once(changes | {"vehicle.kind": kind, "start.at": at}) for at in starts] == [True, False]


def test_a_robot_radius_beyond_the_bodys_still_counts():
    wide = mapped(robot_radius=0.25) | {"vehicle.radius": 0.1, "shove": [{"time": 0, "by": [0, 0.06]}]}
    assert (collides_at_once(wide), collides_at_once(wide | {"picture.robot_radius": 0.23})) == (True, False)


@pytest.mark.parametrize("radius", [0, 0.05])
def test_no_step_leaps_a_thin_wall(radius):
    shoved = {"vehicle.radius": radius, "shove": [{"time": 0, "by": [1, 0.3]}]}
    assert [collides_at_once(shoved | {"cost.walls": f"abs(x - {at}) < 0.004"}) for at in (2, 3)] == [True, False]


@pytest.mark.parametrize(
    "changes", [mapped(), mapped(gap=(3, 4)), CORRIDORS["formula"]], ids=["map", "door", "formula"]
)
def test_a_robot_with_2_cm_to_spare_arrives(changes):
    got = report(build(CORRIDOR, changes)).readouts
    assert (got["success_rate"], got["notice"]) == (1, None)


def test_a_robot_that_is_too_wide_is_told_so():
    assert "no way" in report(build(CORRIDOR, mapped(gap=(3, 4)) | {"vehicle.radius": 0.32})).readouts["notice"]


def test_the_planners_chart_is_the_euclidean_distance():
    walls = Field.of(build(CORRIDOR, {"world.y": [0, 7], "cost.walls": "hypot(x - 3, y - 4) < 1"}), "cost.walls")
    mesh = Mesh(200, 200, 1.0, 1.0)
    x, y, chart = 7 * mesh.xs, 7 * mesh.ys[:, None], 7 * Obstacles.of(walls, 0.04).distances(mesh)[0]
    true = np.minimum(np.hypot(x - 3, y - 4) - 1, 3.5 - np.maximum(np.abs(x - 3.5), np.abs(y - 3.5)))
    assert np.abs(chart - true)[true > 0.1].max() < 0.004
    assert (chart[true < -0.004] < 0).all()
