"""Nothing thin, small or brief is missed, and what cannot be followed is refused by name."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from lab.errors import InputError
from lab.experiments import report
from lab.fields.field import Field
from lab.fields.footprints import Footprint
from lab.scene.edits import build

T = 0.1
ROOM = {"world.x": [-10, 10], "world.y": [-10, 10]}
FLASH = {"on": "cost.running", "value": 10, "shape": "rectangle", "during": [50, 50.4], "path": "-3 -3, 3 3"}


def plane(changes):
    world = {"x": [-2, 2], "y": [-2, 2], "noise": T, "horizon": 1}
    return build({"world": world, "cost": {"lambda": 1}, "start": {"at": [0, 0]}}, changes)


def assert_right(scene, value, crowd=3000, within=0.01):
    got = report(scene, crowd).readouts
    assert abs(got["value"] - value) <= 2 * got["value_error"] + 1e-5 * abs(value)
    assert got["value_error"] <= within * abs(value)
    if crowd:
        assert abs(got["crowd_cost"] - value) <= 3.5 * got["crowd_cost_error"] + 1e-5 * abs(value)
        assert got["crowd_cost_error"] <= 0.04 * abs(value)
    return got


@pytest.mark.parametrize(
    ("changes", "integral"),
    [
        ({"world.horizon": 10, "cost.running": "t % 1 < 0.25"}, 2.5),
        ({"cost.running": "1e6*(0.503 < t < 0.503001)"}, 1),
        ({"world.horizon": 1000, "cost.running": "exp(-t)"}, 1),
        ({"world.horizon": 16, "cost.running": "1 + cos(2*pi*t)"}, 16),
        ({"world.horizon": 100, "paint": [FLASH]}, 4),
    ],
)
def test_a_cost_that_is_the_same_everywhere_is_paid_as_its_integral(changes, integral):
    assert assert_right(plane(changes), integral)["passive_cost"] == pytest.approx(integral, rel=1e-3)


def test_a_brief_gust_carries_as_far_as_its_integral():
    gust = {"experiment": "duality", "world.drift": ["200*(0.5 < t < 0.502)", "0"], "cost.terminal": "x"}
    got = report(plane(gust | {"world.noise": 0.01})).readouts
    assert (got["overlap"], got["crowd_payoff"]) == pytest.approx([0.4, 0.4], abs=0.005)


def test_a_thin_door_that_opens_gives_what_the_painted_one_does():
    common = ROOM | {"world.noise": 0.5, "world.horizon": 10, "start.at": [-4, 0], "target": {"at": [4, 0]}}
    box = {"on": "cost.walls", "shape": "rectangle"}
    door = [box | {"path": f"-0.07 {y}, 0.07 {11 * y}"} for y in (-1, 1)]
    door.append(box | {"path": "-0.07 -2, 0.07 2", "during": [0, 3]})
    written = report(plane(common | {"cost.walls": "abs(x) < 0.07 and (abs(y) > 1 or t < 3)"}), 3000).readouts
    painted = report(plane(common | {"paint": door})).readouts
    assert [written["value"], written["crowd_cost"], painted["value"]] == pytest.approx([7.8] * 3, rel=0.02)


@pytest.mark.parametrize("instant", ["t == 0.4", "3*t == 1.2", "t % 0.7 == 0.4"])
def test_slits_at_an_instant_pass_their_share_of_a_gaussian(line, instant):
    chance = sum(np.diff(norm.cdf([at - 0.05, at + 0.05], -0.5, 0.2**0.5))[0] for at in (-1, 0.6))
    got = assert_right(
        line({"cost.walls": f"{instant} and min(abs(x + 1), abs(x - 0.6)) > 0.05"}), -0.5 * np.log(chance)
    )
    assert got["passive_lost"] == pytest.approx(1 - chance, abs=0.015)


@pytest.mark.parametrize(
    "wall",
    [
        {"cost.walls": "x == 0.3"},
        {"cost.walls": "0.3 < y < 0.300001"},
        {"cost.walls": "0.6*x + 0.8*y == 0.3"},
        {"paint": [{"on": "cost.walls", "radius": 1e-5, "path": "0.3 -3, 0.3 3"}]},
    ],
)
def test_a_wall_thinner_than_any_pixel_follows_the_method_of_images(wall):
    survival = 2 * norm.cdf(0.3 / np.sqrt(2 * T)) - 1
    got = report(plane(wall), 4000).readouts
    assert got["value"] == pytest.approx(-np.log(survival), rel=0.01)
    assert (got["passive_lost"], got["crowd_lost"]) == (pytest.approx(1 - survival, abs=0.025), 0)


def test_two_rooms_that_abut_have_no_wall_between_them():
    apart, joined = (
        report(plane({"start.at": [0.1, 0], "cost.walls": f"not ({rooms})"})).readouts["value"]
        for rooms in ("-1 < x < 0 or 0 < x < 1", "-1 < x < 1")
    )
    assert apart == pytest.approx(joined, rel=1e-6)


@pytest.mark.parametrize(
    ("reward", "mass"),
    [
        ({"cost.running": "-1e4*(hypot(x - 0.5, y) < 1e-4)"}, 1e4 * np.pi * 1e-8),
        ({"paint": [{"on": "cost.running", "value": -1e4, "radius": 1e-4, "path": "0.5 0"}]}, 1e4 * np.pi * 1e-8),
    ],
)
def test_a_faint_speck_of_reward_counts_for_the_time_spent_there(reward, mass):
    visits = quad(lambda t: norm.pdf(0.5, 0, np.sqrt(2 * T * t)) * norm.pdf(0, 0, np.sqrt(2 * T * t)), 0, 1)[0]
    assert report(plane(reward)).readouts["value"] == pytest.approx(-mass * visits, rel=0.1)


def test_a_narrow_well_counts_in_v_and_in_the_least_cost():
    width, density = 0.004, norm.pdf(1, 0, np.sqrt(2 * T)) * norm.pdf(0, 0, np.sqrt(2 * T))
    psi = 1 + density * quad(lambda r: 2 * np.pi * r * np.expm1(20 * np.exp(-((r / width) ** 2))), 0, 8 * width)[0]
    scene = plane({"cost.lambda": 0.1, "cost.terminal": f"-2*exp(-((x - 1)^2 + y^2)/{width}^2)"})
    assert assert_right(scene, -0.1 * np.log(psi), None)["acceptance"] == pytest.approx(psi * np.exp(-20), rel=0.03)


def test_a_start_region_smaller_than_a_pixel_is_where_the_crowd_starts():
    told = report(
        plane({"start.region": "hypot(x - 0.5, y - 0.5) < 2e-4", "cost.terminal": "(x-0.5)^2 + (y-0.5)^2"}), 2000
    )
    radii = np.hypot(*(told.arrays()["steered"][0] - 0.5).T)
    assert (radii.max(), np.median(radii)) == pytest.approx([2e-4, 2e-4 / 2**0.5], rel=0.03)
    assert told.readouts["value"] == pytest.approx(np.log(1 + 4 * T), rel=0.005)


def test_a_small_end_region_has_its_area_times_the_density():
    got = report(
        plane({"experiment": "condition", "end.region": "hypot(x - 1, y) < 0.002", "sampling.trials": 1})
    ).readouts
    assert got["chance"] == pytest.approx(np.pi * 0.002**2 * np.exp(-1 / (4 * T)) / (4 * np.pi * T), rel=0.02)


@pytest.mark.parametrize("barrier", ["0.4*(x > 0.3)", "2*(abs(x - 0.3) < 2e-4)"])
def test_a_step_or_a_thin_barrier_in_the_potential_follows_the_scale_function(line, barrier):
    ahead = 0.7 * np.exp(0.4 / 0.25) if "abs" not in barrier else 0.7 + 4e-4 * np.expm1(2 / 0.25)
    exits = {"experiment": "exit", "world.x": [-1.2, 1.2], "cost.walls": "x < -1", "cost.goal": "x > 1"}
    got = report(line(exits | {"world.potential": barrier}), 2000).readouts
    assert got["hit_probability"] == pytest.approx(0.5 / (1.3 + ahead), rel=0.003)
    if "abs" in barrier:  # particles step over it, and their figure says that it is not to be trusted
        assert got["crowd_hit_probability_error"] is None
        return
    assert abs(got["crowd_hit_probability"] - 0.5 / (1.3 + ahead)) < 3.5 * got["crowd_hit_probability_error"] < 0.08


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"start.region": "x > 3"}, "start.region: the region is empty"),
        ({"experiment": "condition", "end.region": "x == 1"}, "end.region: the region is empty"),
        ({"cost.terminal": "1/hypot(x - 0.3, y)"}, "cost.terminal: the formula has a pole at x = 0.3, y = 0"),
        ({"cost.running": "1/(t - 0.31)"}, "cost.running: the formula"),
        ({"world.drift": ["1/(x - 0.7)", "0"]}, r"world.drift\[0\]: the formula has a pole at x = 0.7"),
        ({"cost.running": "x*sin(1e6*t)"}, "cost.running: the formula changes too often"),
        ({"cost.running": "1e5*t % 1 < 0.5"}, "cost.running: the formula changes too often"),
        ({"cost.running": "sin(1e6*x)*sin(1e6*y)"}, "cost.running: the formula is too intricate"),
        ({"cost.walls": "abs(t - 0.5) < 1e-10"}, "write it like t == 1"),
        ({"cost.walls": "abs(x - 1) < 0.1 and abs(y - 0.3) > 1e-5"}, "cost.walls: it has a gap 2e-05 wide"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(changes, words):
    with pytest.raises(InputError, match=words):
        report(plane(changes))


def test_a_pole_within_a_wall_is_out_of_reach():
    walled = {"start.at": [1, 0], "cost.walls": "hypot(x, y) < 0.3"}
    pole, capped = (
        report(plane(walled | {"cost.running": each})).readouts["value"]
        for each in ("1/hypot(x, y)", "min(1/hypot(x, y), 4)")
    )
    assert pole == pytest.approx(capped, rel=1e-3)


def test_a_doorway_that_no_grid_can_open_is_not_taken_for_shut():
    scene = plane({"cost.walls": "abs(x - 0.3) < 0.002 and abs(y - 0.3) > 0.0012", "cost.terminal": "50*(x < 0.3)"})
    got = report(build(scene, {"world.cells": 600})).readouts
    assert (got["value_error"], "unconverged" in got["notice"]) == (None, True)


def test_a_wall_with_no_thickness_is_drawn():
    field, pixels = Field.of(plane({"cost.walls": "x + y == 0.3"}), "cost.walls"), (np.arange(100) + 0.5) / 100
    drawn = field.sample(pixels, pixels, dtype=np.float32, over=Footprint.sized(0.01, 0.01, "any"))[0]
    assert set(drawn[10:].sum(axis=1)) == {2}
