from operator import attrgetter

import numpy as np
import pytest
from scipy import stats

import presets
from lab import experiments
from lab.experiments import report
from lab.experiments.steer.run import finish
from lab.experiments.steer.study import SteerResult
from lab.files.preset_file import read_preset
from lab.presenting.tour import Tour
from lab.results.update import last_result
from lab.scene.edits import build
from lab.scene.text import parse_setting
from solvers.jit import keep_going


def finished_result(scene):
    return last_result(experiments.run(scene, keep_going))


def test_a_rendered_result_is_the_windows_last(line):
    scene = line({"cost.terminal": "4*(x < 0)", "start.spread": 0.2, "sampling.crowd": 500})
    shown, drawn = (
        last_result(experiments.run(scene, keep_going)),
        experiments.solve(scene, vars(SteerResult()), keep_going),
    )
    for part in (
        "crowds.steered",
        "kept.paths",
        "kept.weights",
        "density.mass",
        "rollouts.costs",
        "curve.ess_fractions",
    ):
        assert np.array_equal(attrgetter(part)(shown), attrgetter(part)(drawn))


WELL = {"world.x": [-2, 2], "world.potential": "(x^2-1)^2", "world.noise": 0.5, "cost.terminal": "(x-1)^2"}


GATED = {"cost.walls": "abs(t-0.5) < 0.05 and x < -0.2", "cost.terminal": "1.5*(x-1)^2"}


@pytest.mark.parametrize("changes", [{}, {"start.spread": 0.4}, GATED])
def test_kept_steered_and_exact_are_one_law(line, changes):
    told = report(line(WELL | changes), 30_000)
    arrays = told.arrays()
    for tick in (20, 90, 150, 200):
        kept, steered, passive = (arrays[name][tick, :, 0] for name in ("kept", "steered", "passive"))
        cumulative = np.cumsum(arrays["density"][tick]) * (h := arrays["x"][1] - arrays["x"][0])
        assert stats.ks_2samp(kept, steered).statistic < 2.2 / len(kept) ** 0.5
        assert np.abs(np.searchsorted(np.sort(steered), arrays["x"] + h / 2) / len(steered) - cumulative).max() < 0.02
    assert stats.ks_2samp(kept, passive[np.isfinite(passive)]).statistic > 0.2
    assert len(kept) == pytest.approx(30_000 * told.readouts["acceptance"], abs=4 * len(kept) ** 0.5)


def test_with_no_cost_the_two_crowds_are_the_same_particles(line):
    arrays = report(line(), 500).arrays()
    assert arrays["steered"] == pytest.approx(arrays["passive"], abs=1e-3)


def test_no_particle_crosses_a_wall(line):
    changes = {"world.x": [-2, 2], "world.y": [-2, 2], "start.at": [-0.5, 0], "cost.walls": "abs(x + y) < 0.01"}
    arrays = report(line(changes | {"cost.terminal": "(x-1)^2"}), 5000).arrays()
    assert arrays["steered"].sum(axis=2).max() < -0.01
    assert np.nanmax(arrays["passive"].sum(axis=2)) < -0.01
    reflected = 2 * stats.norm.sf(0.49 / 2**0.5, scale=0.5**0.5)
    assert np.isnan(arrays["passive"][-1, :, 0]).mean() == pytest.approx(reflected, abs=0.025)


@pytest.mark.parametrize("name", presets.names())
def test_in_each_shipped_preset_the_crowd_pays_v_and_every_suggestion_and_step_applies(name):
    scene = read_preset(presets.path_of(name))
    if scene.experiment == "steer":
        readouts = report(build(scene, {"sampling.kept": 1}), 10_000).readouts
        assert readouts["crowd_risk_cost" if scene.risk else "crowd_cost"] == pytest.approx(readouts["value"], rel=0.03)
    tried = scene
    for each in scene.suggestions:
        tried, before = build(tried, dict(map(parse_setting, each.set))), tried
        assert tried != before
    assert (Tour(scene).seconds > 10) == name.startswith("tour")


@pytest.mark.parametrize(("noise", "sign"), [(0.4, -1), (0.03, 1)])
def test_the_late_choice_flips_with_noise(noise, sign):
    scene = read_preset(presets.path_of("late-choice"), {"world.noise": noise})
    assert sign * finish(scene, (), keep_going).answer.control[0] > 0.05


@pytest.mark.parametrize("name", ["detour", "slot", "maze", "double-well", "double-slit"])
def test_each_preset_about_sampling_keeps_its_panels_alive(name):
    result = finished_result(read_preset(presets.path_of(name), {"sampling.trials": 100_000}))
    paid = result.crowds.cost_summary.paid
    assert paid.value == pytest.approx(result.answer.solution.value, rel=0.03)
    assert result.passive_cost.paid.value > 2 * paid.value
    if name == "maze":
        assert result.kept.is_staged
        assert result.curve.workable_lambda > 1
    else:
        assert result.kept.count >= 500
        assert result.rollouts.ess >= 10
        assert result.rollouts.ess == pytest.approx(result.ess_fraction * len(result.rollouts.costs), rel=0.5)


def test_more_survivors_follow_the_first_in_order(line):
    few, many = (
        finished_result(line(WELL | {"sampling.kept": count, "sampling.crowd": 100})).kept for count in (50, 900)
    )
    assert (few.count, many.count) == (50, 900)
    assert np.array_equal(few.paths, many.paths[:, :, :50])
