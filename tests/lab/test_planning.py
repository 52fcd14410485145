"""The experiments that sample, against closed forms."""

import json
import math

import numpy as np
import pytest
from scipy.stats import chi2

import presets
from lab import experiments
from lab.diffusion.finite_horizon import converged
from lab.diffusion.problem import Problem
from lab.diffusion.steering import policy_of
from lab.errors import InputError
from lab.experiments import Resumption, report, run, solve
from lab.experiments.cures import samplers
from lab.experiments.mppi.run import controller_for
from lab.experiments.vehicle.run import SYSTEMS
from lab.files.preset_file import read_preset
from lab.results.update import last_result
from lab.scene.edits import build
from lab.statistics.importance_weights import FEWEST_THAT_COUNT, weigh
from solvers.grid.eikonal import way_from
from solvers.jit import keep_going
from solvers.mppi.episode import CONTROL, ESS, FATE
from solvers.mppi.planner import Workspace, improve
from solvers.mppi.system import turned
from solvers.paths import noise
from solvers.sampling.weighted_paths import PathModel

SPRING = {"world.potential": "x^2/2", "cost.terminal": "2*(x-1)^2", "world.x": [-5, 5]}
MEAN, VARIANCE = -0.5 / math.e, 0.25 * (1 - math.exp(-2))
"""Of where a passive path ends on that spring."""
VALUE = 0.25 * math.log(1 + 8 * VARIANCE) + 2 * (MEAN - 1) ** 2 / (1 + 8 * VARIANCE)
BEST_CONTROL = -4 * (MEAN - 1) / math.e / (1 + 8 * VARIANCE)


def shipped(name, changes=None):
    return read_preset(presets.path_of(name), changes)


def readouts_of(name, changes=None):
    return report(shipped(name, changes)).readouts


@pytest.mark.parametrize("name", ["plain", "annealed", "iterated", "resampled", "exact"])
def test_each_error_bar_covers_the_truth_as_often_as_it_claims(line, name):
    problem = Problem.of(line(SPRING))
    makers = {
        "iterated": samplers.iterated(True),
        "exact": samplers.exact(policy_of(converged(problem, 0.5, keep_going))),
    }
    misses = []
    for seed in range(60):
        course = PathModel(problem.motion.dynamics(seed), problem.cost_tables(0.5), False)
        sample = makers.get(name, getattr(samplers, name))(samplers.Budget(problem, course, 0, 3000, keep_going))
        found = weigh(sample.logs, sample.per_start)
        misses.append(abs(0.5 * found.value + problem.least_cost - VALUE) / (0.5 * found.error))
    # Of 60 honest bars, 41 ± 3.6 hold the truth, and 57 ± 1.6 do at twice the width.
    assert 30 <= np.sum(np.array(misses) < 1) <= 52
    assert np.sum(np.array(misses) < 2) >= 52


def test_the_error_bar_holds_the_time_steps_error_where_that_is_all_there_is():
    exact = readouts_of("cures", {"cures.budget": 3_000_000})["estimates"]["exact"]
    assert abs(exact["value"] - 8.66736) < 2 * exact["error"] < 0.05


def test_feedback_cures_the_rare_crossing_and_a_plan_does_not():
    cured, uncured = (
        readouts_of("cures", {"cures": {"budget": 5_000_000, "law": law}}) for law in ("feedback", "open-loop")
    )
    assert cured["estimates"]["iterated"]["value"] == pytest.approx(8.66736, abs=0.087)
    assert cured["estimates"]["iterated"]["trusted"]
    assert not uncured["estimates"]["iterated"]["trusted"]


def test_a_healthy_ess_that_missed_the_rare_paths_is_not_trusted():
    got = readouts_of("cures", {"cures.budget": 200_000, "seed": 1})
    plain = got["estimates"]["plain"]
    assert plain["ess_fraction"] * 1000 > FEWEST_THAT_COUNT
    assert plain["value"] > 10
    assert not plain["trusted"]
    assert "plain: it missed the rare paths" in got["notice"]


@pytest.mark.parametrize(
    "changes", [{"start.spread": 0.4}, {"cost.walls": "x < -1"}, {"cost.goal": "x > 0.4", "cost.running": "1"}]
)
def test_the_estimates_meet_the_grid_with_a_spread_a_wall_or_a_goal(line, changes):
    got = report(line({**SPRING, "experiment": "cures", "cures.budget": 1_500_000, **changes})).readouts
    for each in got["estimates"].values():
        assert each["value"] == pytest.approx(got["value"], abs=4 * each["error"])
        assert each["error"] < 0.2


def first_control(line, look_ahead, rounds):
    scene = line({**SPRING, "experiment": "mppi", "mppi": {"samples": 20_000, "step": 0.025, "look_ahead": look_ahead}})
    controller = controller_for(scene, converged(Problem.of(scene), 0.5, keep_going))
    work, fan, firsts = Workspace.of(controller.planner), np.empty((0, 2, 1), np.float32), []
    for episode in range(0, 60 * rounds, rounds):
        plan, state = np.zeros((controller.planner.steps, 2), np.float32), tuple(controller.starts[0].tolist())
        for again in range(rounds):
            improve(controller.system, controller.model, controller.planner, state, 0, episode + again, plan, fan, work)
        firsts.append(10 * float(plan[0, 0]))
    return np.mean(firsts), np.std(firsts) / math.sqrt(len(firsts))


@pytest.mark.parametrize("rounds", [1, 4])
def test_mppis_first_control_tends_to_the_optimum_with_or_without_a_warm_start(line, rounds):
    (hasty, _), (fine, error) = (first_control(line, look_ahead, rounds) for look_ahead in (0.2, 1))
    assert abs(hasty - BEST_CONTROL) > 0.1
    assert fine == pytest.approx(BEST_CONTROL, abs=3 * error + 0.025 * BEST_CONTROL)
    assert error < 0.02


def test_regret_is_small_and_taking_out_the_luck_leaves_the_mean(line):
    got = report(
        line({**SPRING, "experiment": "mppi", "mppi": {"step": 0.05, "look_ahead": 1, "episodes": 400}})
    ).readouts
    assert 0 < got["regret"] < 0.08 - 3 * got["regret_error"]
    assert got["cost"] == pytest.approx(got["survivors_cost"], abs=3 * got["survivors_cost_error"])
    assert got["cost_error"] < got["survivors_cost_error"] / 3


def test_temperature_and_exploration_change_the_regret_but_never_v(line):
    base = {**SPRING, "experiment": "mppi", "mppi.step": 0.05}
    usual, hot, wide = (
        report(line(base | more)).readouts for more in ({}, {"mppi.temperature": 10}, {"mppi.exploration": 4})
    )
    assert usual["value"] == hot["value"] == wide["value"]
    assert min(hot["regret"], wide["regret"]) > usual["regret"] + 0.2


def test_the_temperature_adapts_to_hold_the_ess():
    episode = solve(shipped("mppi-particle", {"mppi.ess": 0.2, "mppi.episodes": 1}), (), keep_going).episode
    assert episode.track[:-1, ESS] == pytest.approx(0.2 * 2048, rel=0.05)


def test_a_dead_end_traps_a_short_look_ahead_unless_rollouts_end_on_the_way():
    trapped, freed, told = (
        readouts_of("mppi-dead-end", {"mppi.episodes": 4, "mppi.ending": ending})["regret"]
        for ending in (None, "way", "oracle")
    )
    assert trapped > 5
    assert max(freed, told) < 0.6


def test_a_learner_fits_the_drift_and_its_regret_falls():
    result = solve(shipped("mppi-learner"), (), keep_going)
    assert result.learned_drift.errors[0] == 1
    assert result.learned_drift.errors[-5:].mean() < 0.3
    assert result.costs_paid.regrets[-10:].mean() < result.costs_paid.regrets[0] / 10


def test_a_collision_makes_the_regret_null(line):
    got = report(line({"experiment": "mppi", "cost.walls": "abs(x + 0.5) > 0.4", "mppi.step": 0.1})).readouts
    assert got["collision_rate"] > 0
    assert got["regret"] is None
    assert "not comparable" in got["notice"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"cost.walls": "t > 0.5"}, "No rollout survives"), ({"cost.running": "1e14*(x < 3.9)"}, "costs too much")],
)
def test_a_planner_with_no_good_rollout_says_so_and_stays_finite(line, changes, words):
    scene = line({"experiment": "mppi", "mppi.episodes": 2, "world.cells": 64, **changes})
    readouts = report(scene).readouts
    assert words in readouts["notice"]
    json.dumps(readouts, allow_nan=False)
    episodes = (update.result.episode for update in run(scene, keep_going))
    assert np.isfinite(next(each for each in episodes if each and each.ended).track).all()


@pytest.mark.parametrize("kind", SYSTEMS)
def test_each_course_needs_both_samples_and_look_ahead(kind):
    rates = [
        readouts_of(f"mppi-{kind}", changes)["success_rate"]
        for changes in ({}, {"mppi.samples": 1}, {"mppi.look_ahead": 0.1})
    ]
    assert rates[0] >= 0.95
    assert max(rates[1:]) < 0.5


def test_the_robot_keeps_to_its_limits_and_off_the_walls():
    scene = shipped("mppi-robot", {"mppi.episodes": 1})
    track = solve(scene, (), keep_going).episode.track
    x, y = 9 * track[:, :2].T
    assert np.hypot(np.diff(x), np.diff(y)).max() <= 1.5 * 0.02 * 1.001
    assert np.abs(np.diff(np.unwrap(np.arctan2(track[:, 3], track[:, 2])))).max() <= 2.5 * 0.02 * 1.001
    assert np.hypot(np.maximum(np.abs(x - 2.05) - 0.25, 0), np.maximum(y - 3.4, 0)).min() > 0.16
    assert math.hypot(x[-1] - 8.1, y[-1] - 5.5) < 0.37


def test_a_lap_goes_all_the_way_round():
    x, y = 12 * solve(shipped("mppi-car", {"mppi.episodes": 1}), (), keep_going).episode.track[:, :2].T
    assert np.ptp(np.unwrap(np.arctan2(y - 2.8, x - 6))) == pytest.approx(2 * np.pi, abs=0.1)


def test_the_car_turns_no_harder_than_its_grip_allows(monkeypatch):
    monkeypatch.setattr("solvers.mppi.car.turned", turned.py_func)
    car = SYSTEMS["car"](0.02, 1.0, 1.0)
    for ice, grip in ((0.0, 10.0), (1.0, 3.0)):
        state, hardest = (0.0, 0.0, 1.0, 0.0, 5.0, 0.0, 0.0), 0.0
        for _ in range(50):
            after = car.move(state, (0.0, 1.0), (0.0, 0.0, ice))
            state, hardest = after, max(hardest, math.dist(state[4:6], after[4:6]) / 0.02)
        assert 0.7 * grip < hardest < 1.15 * grip


def test_an_edit_changes_only_the_future_of_the_ride_on_show():
    scene = shipped("mppi-robot", {"mppi.episodes": 1})
    former = solve(scene, (), keep_going)
    edited = build(scene, {"target.at": [8.4, 1]})
    result = last_result(experiments.run(edited, keep_going, Resumption(former, 0.25)))
    live, tick = result.live.track, former.episode.ticks // 4
    assert np.array_equal(live[: tick + 1, :FATE], former.episode.track[: tick + 1, :FATE])
    assert math.dist(9 * live[-1, :2], [8.4, 1]) < 0.37
    assert np.array_equal(result.episode.track, solve(edited, (), keep_going).episode.track)


def test_a_shove_moves_the_particle_by_its_size(line):
    still = {"experiment": "mppi", "world.noise": 1e-6, "mppi.episodes": 1, "world.cells": 64}
    episode = solve(line(still | {"shove": [{"time": 0.5, "by": 1.5}]}), (), keep_going).episode
    assert 8 * episode.track[[90, -1], 0] - 4 == pytest.approx([-0.5, 1.0], abs=0.02)
    assert np.abs(episode.track[:, CONTROL]).max() < 0.01


def test_the_way_is_the_straight_distance_and_bends_round_a_wall():
    seeds, slowness = np.zeros((201, 201), bool), np.ones((201, 201))
    seeds[0, 0], slowness[:150, 100] = True, np.inf
    way = way_from(seeds, slowness, 1.0)
    assert way[120, 50] == pytest.approx(130, rel=0.02)
    assert way[0, 200] == pytest.approx(2 * math.hypot(100, 150), rel=0.02)


def test_the_streams_of_imagined_and_true_noise_are_independent():
    streams = np.empty((4, 50, 2, 4000), np.float32)
    for out, (first, draw) in zip(
        streams,
        [(0, noise.IMAGINED), (0, noise.IMAGINED + 1), (1 << 24, noise.IMAGINED), (0, noise.TRULY)],
        strict=True,
    ):
        noise.fill_kicks(0, first, draw, out)
    for power in (1, 2):
        assert np.abs(np.corrcoef(streams.reshape(4, -1) ** power) - np.eye(4)).max() < 4 / math.sqrt(streams[0].size)


@pytest.mark.parametrize("dimensions", [1, 2, 7, 100, 3000])
def test_the_benchmark_in_any_dimension(dimensions):
    truth = -math.log(chi2(dimensions).expect(lambda s: 2 / (1 + 2 * s)))
    got = readouts_of("hjb-100d", {"world.dimensions": dimensions, "seed": dimensions})
    assert abs(got["value"] - truth) < 4 * got["value_error"] < 0.005
    assert got["radial_value"] == pytest.approx(truth, abs=0.005)


def test_a_running_cost_in_a_hundred_dimensions_meets_its_closed_form():
    got = readouts_of("hjb-100d", {"cost.terminal": None, "cost.running": "r^2/4"})
    assert abs(got["value"] - 50 * math.log(math.cosh(1))) < 4 * got["value_error"] < 0.03


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("mppi-particle", {"mppi.step": 1e-6}, "mppi.step: the limit"),
        ("mppi-robot", {"mppi.samples": 200_000, "mppi.look_ahead": 10}, "mppi.samples: the limit"),
        ("mppi-robot", {"mppi.learn": True}, "mppi.learn: the vehicle experiment has no use"),
        ("hjb-100d", {"cost.terminal": "x^2"}, "there is no variable x"),
        ("detour", {"world.dimensions": 3}, "world.dimensions: the steer experiment has no use"),
    ],
)
def test_bad_settings_are_refused_by_name(name, changes, words):
    with pytest.raises(InputError, match=words):
        readouts_of(name, changes)
