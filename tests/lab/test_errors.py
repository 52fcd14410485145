"""Each stated error holds all that it should, and a figure that cannot be vouched for has none."""

import numpy as np
import pytest
from scipy.stats import norm

from lab.experiments import report
from lab.statistics.estimate import UNCONVERGED, UNSURE, Estimate
from tests.lab.known_scenes import trial
from widgets.views.figures import figure

PLANE = {"world.x": [-2, 2], "world.y": [-2, 2], "start.at": [-1, 0]}
WELLS = {"experiment": "exit", "world.x": [-2, 2], "world.horizon": None, "cost.goal": "x > 1"}


def assert_paid(got, value, name="crowd_cost", error_within=0.02):
    assert abs(got[name] - value) <= 3.5 * got[f"{name}_error"] <= 3.5 * error_within * abs(value)


def test_scenes_with_known_answers_lie_within_their_errors():
    outcomes = [trial(seed, planar_share=0.15)[0] for seed in range(40)]
    assert set(outcomes) <= {"within", "within 3 times"}
    assert outcomes.count("within") >= 38


@pytest.mark.parametrize("noise", [1e-3, 1e-5, 1e-8])
@pytest.mark.parametrize("world", [{"start.at": [-1]}, PLANE], ids=["line", "plane"])
def test_low_noise_follows_riccati(line, noise, world):
    scene = line(
        world
        | {
            "world.noise": noise,
            "cost.lambda": 2 * noise,
            "target": {"at": [1, 0][: len(world["start.at"])], "weight": 5},
        }
    )
    got, value = report(scene, 2000).readouts, 20 / 11 + len(world["start.at"]) * noise * np.log(11)
    assert abs(got["value"] - value) <= got["value_error"] <= 2e-3 * value
    assert got["crowd_cost"] == pytest.approx(value, rel=0.005)


def test_at_low_noise_the_exact_density_goes_with_the_crowd(line):
    wind = {"world.drift": ["-y", "x"], "world.noise": 1e-5, "cost.lambda": 2e-5, "target": {"at": [1, 0], "weight": 5}}
    arrays = report(line(PLANE | wind), 200).arrays()
    shares = arrays["density"][120] / arrays["density"][120].sum()
    middle = shares.sum(axis=1) @ arrays["x"], shares.sum(axis=0) @ arrays["y"]
    assert middle == pytest.approx(arrays["steered"][120].mean(axis=0), abs=0.04)


def test_at_low_noise_the_way_round_a_wall_is_the_shortest(line):
    corner = {"cost.walls": "abs(x) < 0.2 and y < 0.6", "world.noise": 2e-5, "cost.lambda": 4e-5, "world.cells": 200}
    got = report(line(PLANE | corner | {"target": {"at": [1, 0], "weight": 1e4}})).readouts
    assert abs(got["value"] - 2.4**2 / 2) <= got["value_error"] < 0.1 * got["value"]


def test_a_narrow_corridor_that_moves_fast(line):
    """As in `known_scenes.moving_frame`, with the first mode alone."""
    half, speed, noise = 0.1, 2.0, 0.1
    mode, tilt = np.pi / (2 * half), speed / (2 * noise)
    value = (
        speed**2 / (4 * noise) + noise * mode**2 - np.log(2 * mode * np.cosh(tilt * half) / (mode**2 + tilt**2) / half)
    )
    corridor = {"world.x": [-2, 2], "world.noise": noise, "cost.lambda": 1, "start.at": -1}
    got = report(line(corridor | {"cost.walls": f"abs(x + 1 - {speed}*t) > {half}"}), 1000).readouts
    assert abs(got["value"] - value) <= got["value_error"] <= 0.01 * value
    assert_paid(got, value, error_within=0.03)


def test_over_a_long_horizon_the_crowd_pays_v(line):
    rate = np.sqrt(2)
    spring = {"world.x": [-3, 3], "world.noise": 0.1, "world.horizon": 100, "cost.lambda": 0.2, "start.at": 1}
    got = report(line(spring | {"cost.running": "x^2"}), 5000).readouts
    assert_paid(got, 1 / rate + 0.1 * (100 * rate - np.log(2)), error_within=0.005)


def test_from_a_start_beside_a_wall_the_crowd_pays_v(line):
    got = report(line(PLANE | {"world.noise": 0.1, "cost.walls": "x < -1.001"}), 8000).readouts
    value = -0.5 * np.log(2 * norm.cdf(0.001 / 0.2**0.5) - 1)
    assert got["value"] == pytest.approx(value, rel=0.003)
    assert_paid(got, value, error_within=0.01)


def test_a_crowd_that_seeks_risk_beside_a_wall_pays_v_by_its_own_measure(line):
    value = -np.log(2 * norm.cdf(0.3 / 0.5**0.5) - 1) / (1 / 0.5 + 2)
    assert_paid(report(line({"cost.walls": "x < -0.8", "risk.theta": -2}), 10_000).readouts, value, "crowd_risk_cost")


def test_a_reward_for_lingering_is_collected(line):
    lingering = {"world.x": [-2, 2], "world.noise": 0.1, "world.horizon": None, "cost.lambda": 1, "start.at": 0}
    got = report(line(lingering | {"cost.running": "-0.24", "cost.goal": "abs(x) > 1"}), 3000).readouts
    assert_paid(got, np.log(np.cos(np.sqrt(2.4))), error_within=0.06)


def test_the_crowd_crosses_a_cusp_at_the_true_rate(line):
    got = report(line(WELLS | {"world.noise": 0.15, "world.potential": "(abs(x) - 1)^2", "start.at": -1})).readouts
    assert got["mean_exit_time"] == pytest.approx(596, rel=0.002)
    assert_paid(got, 596, "crowd_exit_time", 0.07)


@pytest.mark.parametrize("radius", [0.01, 1e-5])
def test_a_small_goal_is_met_as_in_an_annulus(line, radius):
    ring = {"world.noise": 1, "cost.walls": "hypot(x, y) > 1.8", "cost.goal": f"hypot(x, y) < {radius}"}
    got, chance = report(line(WELLS | PLANE | ring), 10_000).readouts, np.log(1.8) / np.log(1.8 / radius)
    assert abs(got["hit_probability"] - chance) <= got["hit_probability_error"] <= 0.03 * chance
    if radius > 1e-3:
        assert_paid(got, chance, "crowd_hit_probability", 0.1)
    else:  # particles see the whole of its pixel
        assert got["crowd_hit_probability_error"] is None


def test_a_mean_wait_that_rests_on_rare_paths_has_no_error(line):
    got = report(line(WELLS | {"world.noise": 0.1, "world.potential": "(x^2 - 1)^2", "start.at": 0.7}), 1000).readouts
    assert (got["mean_exit_time"], got["crowd_exit_time_error"]) == (pytest.approx(3.365, rel=0.002), None)
    assert "crowd_exit_time has missed the rare paths" in got["notice"]


def test_an_end_that_is_rare_is_not_impossible(line):
    rare = {"experiment": "condition", "world.x": [-2, 2], "world.noise": 3e-4, "start.at": 0, "end.region": "x > 1"}
    got = report(line(rare | {"sampling.trials": 1})).readouts
    assert (got["log_chance"], got["notice"]) == (pytest.approx(norm.logsf(1 / 6e-4**0.5), rel=1e-3), None)


def test_a_cold_bridge_has_the_gaussian_covariance(line):
    ends = {"start": {"at": -1, "spread": 0.3}, "end": {"at": 1, "spread": 0.4}}
    got = report(line(ends | {"experiment": "bridge", "world.x": [-3, 3], "world.noise": 5e-5})).readouts
    assert abs(got["cross_covariance"] - (np.hypot(0.12, 5e-5) - 5e-5)) <= got["cross_covariance_error"] < 1e-3


def test_a_figure_that_cannot_be_vouched_for_is_shown_with_no_error():
    assert [figure(Estimate(1.5, each)) for each in (UNCONVERGED, UNSURE)] == ["≈ 1.5, unconverged", "1.5, unsure"]


def test_a_drift_that_is_stiff_at_the_start_is_followed_at_low_noise(line):
    """dX = dt/X from near 0 gives X² = 2t."""
    bessel = {"world.x": [0, 3], "world.noise": 1e-5, "world.potential": "-log(x + 1e-7)", "start.at": 0}
    got = report(line(bessel | {"cost.terminal": "x^2", "cost.lambda": 1})).readouts
    assert got["value"] == pytest.approx(2, rel=2e-3)
