"""Small promises that the larger tests lean on."""

import numpy as np
import pytest

from lab.diffusion import budgets, finite_horizon
from lab.errors import InputError
from lab.experiments import report, solve
from lab.files.document import Document
from lab.results.result import Result
from lab.results.update import Priority, Quality
from lab.runtime.snapshot import Snapshot
from lab.scene.edits import build
from lab.statistics.estimate import Estimate


def test_an_estimate_has_the_standard_error_and_adds_a_bias_in_quadrature():
    assert Estimate.of(np.array([1.0, 3, 5, 7])) == (4, pytest.approx((20 / 3 / 4) ** 0.5))
    assert Estimate(1, 3).widened(4) == (1, 5)
    assert Estimate(1, 3).widened(None) == (1, None)


def test_a_value_that_the_work_limit_cuts_short_is_unconverged(line, monkeypatch):
    monkeypatch.setattr(budgets, "VALUE_GRID", 1e6)
    slit = {"world.y": [-4, 4], "start.at": [-1, 0], "cost.walls": "abs(x) < 0.3 and abs(y - 2) > 0.2"}
    got = report(line(slit | {"cost.terminal": "30*((x - 1)^2 + y^2)", "world.noise": 0.08})).readouts
    assert (got["value"] > 0, got["value_error"]) == (True, None)
    assert "value is unconverged" in got["notice"]


def test_the_error_of_the_epochs_is_part_of_the_values(line, monkeypatch):
    moving = line({"cost.running": "(x - sin(3*t))^2"})
    monkeypatch.setattr(finite_horizon, "_error_of_epochs", lambda *_: 1e-4)
    with_it = report(moving).readouts["value_error"]
    monkeypatch.setattr(finite_horizon, "_error_of_epochs", lambda *_: 0.0)
    assert with_it - report(moving).readouts["value_error"] == pytest.approx(1e-4)


def test_a_picture_waits_for_a_newer_revision_to_have_the_parts_that_it_shows(line):
    shown, reads = Snapshot(1, line(), Result("answer", "crowds"), Priority.REFINEMENT), {"answer", "crowds"}
    assert not Snapshot(2, line(), Result("answer")).replaces(shown, reads)
    assert Snapshot(2, line(), Result("answer")).replaces(shown, {"answer"})
    assert Snapshot(2, line(), Result("answer"), finished=True).replaces(shown, reads)


def test_a_preview_stops_at_the_first_result_that_plays(line):
    scene = line({"cost.terminal": "x^2", "sampling.crowd": 100})
    preview, final = solve(scene, quality=Quality.PREVIEW), solve(scene, {"crowds"})
    assert (preview.answer.final, preview.plays, final.answer.final) == (False, True, True)


def test_an_edit_after_an_undo_leaves_nothing_to_redo(line):
    document = Document(line())
    document.edit({"seed": 1})
    document.undo()
    document.edit({"seed": 2})
    assert not document.can_redo


def test_a_view_may_name_another_experiments_layer_but_not_an_unknown_one(line):
    assert line({"view.layers": ["annealed"]}).view.layers == ("annealed",)
    with pytest.raises(InputError, match=r"view.layers\[1\]: there is no 'steerd'.*steered"):
        line({"view.layers": ["cost", "steerd"]})


def test_another_experiments_key_is_passed_over_only_at_its_default():
    assert build({"experiment": "game", "vehicle": {"kind": "robot"}, "paint": []}) == build({"experiment": "game"})
    with pytest.raises(InputError, match="vehicle: the game experiment has no use for it"):
        build({"experiment": "game", "vehicle": {"kind": "car"}})
