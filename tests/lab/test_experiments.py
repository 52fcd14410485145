"""Each experiment beyond `steer`, against a closed form or a method that shares nothing with it."""

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid, quad
from scipy.stats import norm

import presets
from lab import experiments
from lab.diffusion.discretisation import Discretisation
from lab.errors import InputError
from lab.experiments import report, solve
from lab.files.preset_file import read_preset
from solvers.jit import keep_going


def shipped(name, changes=None):
    return read_preset(presets.path_of(name), changes)


def readouts_of(name, changes=None):
    return report(shipped(name, changes)).readouts


@pytest.mark.parametrize("world", [{}, {"world.y": [-3, 3], "start.at": [-0.7, 0.2], "cost.walls": None}])
def test_the_overlap_is_the_expected_payoff_and_stands_still(world):
    got = readouts_of(
        "duality",
        {"world.x": [-5, 5], "world.potential": "x^2/2", "cost.terminal": "sin(2*x)", "cost.running": "0.3"} | world,
    )
    mean, variance = -0.7 * np.exp(-2), 0.12**2 * np.exp(-4) + 0.25 * (1 - np.exp(-4))
    assert got["overlap"] == pytest.approx(np.sin(2 * mean) * np.exp(-2 * variance - 0.6), rel=5e-3)
    assert got["overlap_drift"] < 1e-13
    assert got["crowd_payoff"] == pytest.approx(got["overlap"], abs=4 * got["crowd_payoff_error"])


def test_a_crowd_that_never_crosses_the_barrier_is_said_to_have_missed():
    cold = readouts_of("duality", {"world.noise": 0.025})
    assert cold["crowd_payoff"] < cold["overlap"] / 100
    assert "missed the rare paths" in cold["notice"]
    assert readouts_of("duality")["notice"] is None


def test_the_overlap_stands_still_among_walls_that_come_and_go():
    assert (
        readouts_of("duality", {"cost.walls": "abs(t - 1) < 0.1 and abs(x + 1) < 0.3", "world.drift": "sin(3*t)"})[
            "overlap_drift"
        ]
        < 1e-13
    )


@pytest.mark.parametrize(("drift", "noise", "start"), [(-0.3, 0.1, 0.55), (-1, 0.01, 0.3), (2, 0.5, 0.02)])
def test_gamblers_ruin(drift, noise, start):
    got = readouts_of("gamblers-ruin", {"world.drift": drift, "world.noise": noise, "start.at": start})
    chance = np.expm1(-drift * start / noise) / np.expm1(-drift / noise)
    assert (got["hit_probability"], got["mean_exit_time"]) == pytest.approx(
        (chance, (chance - start) / drift), rel=3e-3, abs=0
    )
    assert got["crowd_hit_probability"] == pytest.approx(chance, abs=4 * got["crowd_hit_probability_error"] + 1e-9)
    assert got["crowd_exit_time"] == pytest.approx(
        got["mean_exit_time"], rel=0.01, abs=4 * got["crowd_exit_time_error"]
    )


def test_exits_from_a_painted_annulus():
    inner, outer, start = 0.4, 2.0, 1.0
    paint = [
        {"on": "cost.walls", "shape": "rectangle", "path": "-9 -9, 9 9"},
        {"on": "cost.walls", "erase": True, "radius": outer, "path": "0 0"},
        {"on": "cost.goal", "radius": inner, "path": "0 0"},
    ]
    got = readouts_of("harbour", {"paint": paint, "world.drift": None, "start.at": [0.6, 0.8]})
    chance = np.log(outer / start) / np.log(outer / inner)
    wait = (outer**2 - start**2 - chance * (outer**2 - inner**2)) / (4 * 0.15)
    assert (got["hit_probability"], got["mean_exit_time"]) == pytest.approx((chance, wait), rel=5e-3)
    assert (got["crowd_hit_probability"], got["crowd_exit_time"]) == pytest.approx((chance, wait), rel=0.04)


@pytest.mark.parametrize(
    ("noise", "world"), [(0.3, {}), (0.025, {}), (0.01, {}), (0.025, {"world.y": [0, 0.5], "start.at": [-1, 0.2]})]
)
def test_kramers_by_double_quadrature(noise, world):
    xs = np.linspace(-2, 1, 300_001)
    heights = (xs**2 - 1) ** 2 / noise
    behind = cumulative_trapezoid(np.exp(-heights), xs, initial=0)
    wait = np.trapezoid((np.exp(np.where(xs >= -1, heights, -np.inf)) * behind), xs) / noise
    got = readouts_of("kramers", {"world.noise": noise} | world)
    assert got["mean_exit_time"] == pytest.approx(wait, rel=5e-3)
    if not world:
        assert got["kramers_time"] == pytest.approx(2 * np.pi / np.sqrt(8 * 4) * np.exp(1 / noise), rel=2e-3)
    if noise > 0.2:
        assert got["crowd_exit_time"] == pytest.approx(wait, abs=4 * got["crowd_exit_time_error"])


@pytest.mark.parametrize(
    "option",
    [
        {"kind": "put", "spot": 42, "strike": 40, "rate": 0.1, "maturity": 0.5},
        {"strike": 150, "volatility": 0.9, "maturity": 8, "rate": -0.01},
        {"volatility": 0.01, "maturity": 0.02},
        {"barrier": 130},
        {"kind": "put", "barrier": 85},
        {"barrier": 99.5},
    ],
)
def test_an_option_is_its_payoff_under_the_lognormal_law(option):
    scene = shipped("black-scholes", {"option": option})
    terms, got = scene.option, report(scene).readouts
    spread, edge = terms.volatility * terms.maturity**0.5, np.log((terms.barrier or terms.spot) / terms.spot)

    def paid(z):
        x = terms.rate * terms.maturity - spread**2 / 2 + spread * z
        untouched = -np.expm1(min(-2 * edge * (edge - x) / spread**2, 0)) if edge else 1  # a Brownian bridge's chance
        return (
            norm.pdf(z)
            * untouched
            * max((terms.spot * np.exp(x) - terms.strike) * (1 if terms.kind == "call" else -1), 0)
        )

    price = np.exp(-terms.rate * terms.maturity) * sum(quad(paid, z, z + 0.5)[0] for z in np.arange(-9, 12, 0.5))
    assert (got["price"], got["closed_form"]) == (pytest.approx(price, rel=5e-4), pytest.approx(price, rel=1e-5))
    if spread < 1:
        assert got["crowd_price"] == pytest.approx(price, abs=4 * got["crowd_price_error"])


def test_a_drawn_butterfly_is_three_calls():
    drawn = {
        "option.kind": "drawn",
        "paint": [{"on": "cost.terminal", "shape": "curve", "path": "80 0, 100 20, 120 0"}],
    }
    calls = [readouts_of("black-scholes", {"option.strike": strike})["closed_form"] for strike in (80, 100, 120)]
    got = readouts_of("black-scholes", drawn)
    assert (got["price"], got["closed_form"]) == pytest.approx([np.dot(calls, [1, -2, 1])] * 2, rel=3e-4)


@pytest.mark.parametrize(
    ("changes", "within"),
    [
        ({"cost.lambda": 0.1}, 1e-3),
        ({"cost.running": "3*(abs(x) < 0.2)*(t < 1)"}, 3e-3),
        ({"cost.walls": "x < -1.3"}, 0.01),
    ],
)
def test_hjb_and_the_linear_equation_coincide(changes, within):
    got = readouts_of("hopf-cole", changes)
    assert got["hjb_value"] == pytest.approx(got["value"], rel=within)


@pytest.mark.parametrize(("channel", "speed"), [({"bound": 0.4}, 0.4), ({"power": 4}, 1.5 ** (1 / 3))])
def test_a_broken_channel_on_a_slope(channel, speed):
    """Far from the edges V is straight in x, so the best control is steady. The linear one's is 1.5, as α = 1."""
    slope = {"world.x": [-12, 12], "world.potential": None, "cost.terminal": "1.5*x", "start.at": 2, "channel": channel}
    got, power = readouts_of("hopf-cole", slope), channel.get("power", 2)

    def paid(control):
        return 1.5 * 2 + 2 * (control**power / power - 1.5 * control)

    assert (got["value"], got["hjb_value"]) == pytest.approx((3 - 1.5**2, paid(speed)), abs=5e-3)
    assert got["linear_loss"] == pytest.approx(paid(min(1.5, channel.get("bound", 9))) - paid(speed), abs=5e-3)


def test_with_no_noise_along_y_that_axis_pays_only_its_straight_run():
    free = {"cost.running": None, "world.x": [-4, 4], "start.at": [-1, -1], "target.at": [1, 1], "world.horizon": 1}
    got = readouts_of("no-noise", free | {"world.noise": 0.2, "cost.lambda": 0.4})
    run, jitter = 2 * 2**2 / (1 + 2 * 2 / 1), 0.4 / 2 * np.log(1 + 4 * 2 * 0.2 / 0.4)
    assert got["value"] == pytest.approx(2 * (run + jitter), rel=3e-3)
    assert got["hjb_value"] == pytest.approx(2 * run + jitter, abs=1.5 * got["hjb_value_error"])
    assert got["hjb_value_error"] < 0.05


def test_psi_mixes_with_no_new_solve_and_v_does_not(monkeypatch):
    line = {"world.y": None, "world.x": [-6, 6], "start.at": 0.2, "target.at": 2, "mix.at": -1}
    got = readouts_of("superpose", line | {"mix.share": 0.3})
    width = 1 + 4 * 3 * 0.1 * 3 / 0.3
    apart = [np.exp(-3 * (0.2 - at) ** 2 / 0.3 / width) / np.sqrt(width) for at in (2, -1)]
    assert got["value"] == pytest.approx(-0.3 * np.log(np.dot([0.7, 0.3], apart)), rel=1e-3)
    assert got["gap"] < 1e-4 < 0.5 < got["mixed_value_gap"]
    monkeypatch.delattr(Discretisation, "solve")
    monkeypatch.delattr(Discretisation, "backward")
    slid = next(experiments.run(shipped("superpose", line | {"mix.share": 0.9}), keep_going)).result.answer
    assert (slid.final, slid.solution.value) == (
        True,
        pytest.approx(-0.3 * np.log(np.dot([0.1, 0.9], apart)), rel=1e-3),
    )


@pytest.mark.parametrize(
    ("changes", "variance"),
    [
        ({"world.noise": 0.02, "start.at": -1, "end.at": 0.537, "world.horizon": 2}, 0.02),
        ({"end.spread": 0.5}, 0.5 - 0.25 / 1.25),
        ({"world.potential": "x^2"}, 0.25 * np.tanh(1)),
        ({"end": None, "cost.walls": "abs(x) > 0.5", "world.horizon": 2}, 1 / 12 - 1 / (2 * np.pi**2)),
        ({"end": {"region": "x > 0"}, "world.x": [-6, 6]}, 0.5 - 0.25 * 2 / np.pi),
    ],
)
def test_conditioned_and_steered_paths_have_the_known_midway_variance(changes, variance):
    scene = shipped("brownian-bridge", changes)
    result, length = solve(scene, (), keep_going), scene.world.x[1] - scene.world.x[0]
    assert result.midway.value == pytest.approx(variance, rel=2e-3)
    assert result.crowds.steered[97, 0].var() * length**2 == pytest.approx(variance, rel=0.06)
    if result.kept.count > 1000:
        assert result.kept.paths[97, 0].var() * length**2 == pytest.approx(variance, rel=0.12)


@pytest.mark.parametrize(("noise", "end"), [(0.01, {"at": 0, "spread": 0.6}), (0.4, {"at": 0.5, "spread": 0.2})])
def test_schrodingers_bridge_between_gaussians(noise, end):
    scene = shipped("gaussian-bridge", {"world.noise": noise, "start.at": [0], "end": end})
    got, covariance = report(scene, 10_000), np.hypot(0.3 * end["spread"], noise) - noise
    assert got.readouts["cross_covariance"] == pytest.approx(covariance, rel=2e-3)
    assert got.readouts["marginal_error"] < 1e-6
    starts, ends = got.arrays()["steered"][[0, -1], :, 0]
    assert (ends.mean(), ends.std(), np.cov(starts, ends)[0, 1]) == pytest.approx(
        (end["at"], end["spread"], covariance), abs=0.015
    )


def test_a_bridge_that_walls_forbid_says_so():
    got = readouts_of("gaussian-bridge", {"cost.walls": "abs(x - 0.3) < 0.05"})
    assert (got["marginal_error"] > 0.1, "cannot be matched" in got["notice"]) == (True, True)


def test_a_ring_becomes_a_cross_around_a_wall():
    got = report(shipped("morph", {"world.cells": 128}), 2000)
    x, y = np.abs(got.arrays()["steered"][-1] - [1.7, 0]).T
    assert np.mean((np.minimum(x, y) < 0.27) & (np.maximum(x, y) < 1.07)) > 0.99
    assert got.readouts["marginal_error"] < 1e-6


def test_guidance_at_scale_one_gives_the_class_and_at_others_does_not():
    exact, hard = (report(shipped("guidance", {"guidance.scale": scale}), 20_000) for scale in (1, 5))
    assert exact.readouts["distance"] < 0.004 < 0.1 < hard.readouts["distance"]
    assert exact.readouts["classifier_gap"] < 2e-3
    assert hard.readouts["crowd_purity"] == pytest.approx(hard.readouts["purity"], abs=0.005)
    for name in ("steered", "kept"):
        ends = exact.arrays()[name][-1]
        lower = ends[ends[:, 0] - ends[:, 1] > -1]
        assert (len(lower) / len(ends), *lower.mean(axis=0), *lower.std(axis=0)) == pytest.approx(
            (0.5, 0.5, -0.3, 0.4, 0.4), abs=0.02
        )


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("guidance", {"cost.walls": "x > 2"}, "cost: the guidance experiment has no use for it"),
        ("detour", {"option.spot": 90}, "option: the steer experiment has no use for it"),
        ("detour", {"world.horizon": None}, "world.horizon: is missing; add it, or a cost.goal"),
        ("way-out", {"cost.running": "t"}, "cost.running: it cannot depend on t"),
        ("kramers", {"cost.running": "1"}, "cost.running: the exit experiment has no use for it"),
        ("black-scholes", {"option.volatility": -1}, "option.volatility: should be greater"),
        ("superpose", {"mix.at": None}, "mix.at: is missing"),
    ],
)
def test_what_an_experiment_cannot_use_is_refused(name, changes, words):
    with pytest.raises(InputError, match=words):
        shipped(name, changes)


@pytest.mark.parametrize("changes", [{"cost.goal": None}, {"world.drift": "0", "start.at": 0.01}])
def test_exit_particles_agree_beside_a_reflecting_edge_and_wait_for_stragglers(changes):
    got = readouts_of("gamblers-ruin", changes)
    assert got["crowd_exit_time"] == pytest.approx(got["mean_exit_time"], abs=3 * got["crowd_exit_time_error"])


def test_a_goal_on_the_very_edge_is_explained():
    assert "Widen the world" in readouts_of("gamblers-ruin", {"world.x": [0, 1]})["notice"]
