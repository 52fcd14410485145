"""A preview reuses passive paths from before an edit. What it shows must still be the edited scene's own."""

from itertools import islice

import numpy as np
import pytest

from lab import experiments
from lab.diffusion.crowds import PassiveCrowd
from lab.diffusion.problem import Problem
from lab.diffusion.rejection import Rejection
from lab.experiments import Resumption
from lab.results.update import Priority, last_result
from lab.scene.edits import build
from solvers.jit import keep_going

PLANE = {
    "world": {"x": [-2, 2], "y": [-2, 2], "noise": 0.2, "horizon": 1, "drift": ["1.5", "0"], "cells": 64},
    "cost": {"lambda": 0.5},
    "start": {"at": [-1, 0]},
    "target": {"at": [0.8, 0], "weight": 2},
    "sampling": {"crowd": 3000, "rollouts": 3000, "kept": 600},
    "paint": [{"on": "cost.running", "value": 3, "radius": 0.4, "path": "0 -0.4"}],
}
STROKE = {"on": "cost.running", "radius": 0.3, "path": "-0.2 0.1, 0 1"}
EDITS = {
    "λ": {"cost.lambda": 0.8},
    "penalty": {"paint.1": STROKE | {"value": 4}},
    "reward": {"paint.1": STROKE | {"value": -0.2}},
    "eraser": {"paint.1": {"on": "cost.running", "erase": True, "radius": 0.5, "path": "0 -0.4"}},
    "wall": {"paint.1": {"on": "cost.walls", "radius": 0.1, "path": "0 0.4, 0 1"}},
    "target": {"target.at": [0.5, 0.6]},
    "start": {"start.at": [-0.7, 0.4]},
    "seed": {"seed": 5},
}


@pytest.fixture(scope="module")
def before():
    return last_result(experiments.run(build(PLANE), keep_going))


def updates_after(before, changes):
    return experiments.run(build(PLANE, changes), keep_going, Resumption(before, 0.0))


@pytest.mark.parametrize("edit", EDITS)
def test_a_preview_is_whole_and_agrees_with_the_edited_scene_solved_afresh(before, edit):
    field, whole = islice(updates_after(before, EDITS[edit]), 2)
    assert (field.priority, whole.priority) == (Priority.PREVIEW, Priority.REFINEMENT)
    preview, scene = whole.result, build(PLANE, EDITS[edit])
    assert preview.parts >= {"crowds", "kept", "density", "rollouts", "ess_fraction", "passive_cost", "log_acceptance"}
    fresh = experiments.solve(scene, {"ess_fraction"})
    assert preview.answer.solution.value == pytest.approx(fresh.answer.solution.value, rel=0.02)
    assert preview.ess_fraction == pytest.approx(fresh.ess_fraction, rel=0.05)

    count = len(preview.rollouts.costs)
    passive = PassiveCrowd(Problem.of(scene), scene.cost.lambda_, scene.seed, count, keep_going)
    weights, own = (np.exp(-costs / scene.cost.lambda_) for costs in (passive.paid, preview.rollouts.costs))
    assert own.mean() == pytest.approx(weights.mean(), rel=0.03)
    assert np.corrcoef(own, weights)[0, 1] > 0.97

    plain = Rejection(passive, 10_000, preview.kept.tried)
    plain.try_more(preview.kept.tried, keep_going)
    assert plain.kept > 20
    assert preview.kept.count == pytest.approx(plain.kept, rel=0.05)


def test_the_last_result_does_not_depend_on_what_came_before(before):
    edited = last_result(updates_after(before, EDITS["penalty"]))
    fresh = last_result(experiments.run(build(PLANE, EDITS["penalty"]), keep_going))
    assert edited.answer.solution.value == fresh.answer.solution.value
    assert edited.crowds.cost_summary == fresh.crowds.cost_summary
    assert np.array_equal(edited.kept.paths, fresh.kept.paths)
    assert np.array_equal(edited.rollouts.costs, fresh.rollouts.costs)
