import numpy as np
import pytest
from PySide6.QtCore import QPoint

from lab.diffusion.problem import Problem
from lab.experiments.steer.run import finish
from lab.scene.edits import build
from solvers.jit import keep_going
from tests.widgets.driving import LEFT, PATIENCE, drag, pick, point, settle


def test_the_field_and_crowd_follow_during_a_stroke_and_the_clock_stays(qtbot, window):
    session, before, time = window.session, settle(qtbot, window), window.playback.time
    former = session.results.result.crowds
    qtbot.mousePress(window.canvas, LEFT, pos=point(window, 1.3, 1.5))
    qtbot.mouseMove(window.canvas, point(window, 1.3, -1.5))
    qtbot.waitUntil(lambda: session.results.shown.revision == 3, timeout=PATIENCE)
    assert session.results.result.answer.solution.value > before + 1
    crowds = session.results.result.crowds
    assert np.abs(crowds.passive - former.passive).max() < 1e-5  # a preview's are those that were priced
    assert np.abs(crowds.steered - former.steered).max() > 0.01
    qtbot.mouseRelease(window.canvas, LEFT)
    assert session.editing.scene.paint[-1].path.points == pytest.approx(np.array([[1.3, 1.5], [1.3, -1.5]]), abs=0.02)
    assert window.playback.time == time


def test_one_drag_is_one_undo_step_and_reset_restores(qtbot, window):
    session, opened, before = window.session, window.session.editing.scene, settle(qtbot, window)
    drag(qtbot, window.canvas, *(point(window, 1, y) for y in (1, 0.5, 0, -1)))
    painted = session.editing.scene
    drag(
        qtbot,
        window.canvas,
        window.canvas.handles["target.at"].toPoint(),
        point(window, 2, 0.5),
        point(window, 2, 1),
    )
    assert session.editing.scene.target.at == pytest.approx((2, 1), abs=0.02)
    moved, slider = session.editing.scene, window.lambda_bar.slider
    drag(qtbot, slider, *(QPoint(slider.width() * tenths // 10, 8) for tenths in (5, 3, 1)))
    assert session.editing.scene.cost.lambda_ < 0.01
    for expected in (moved, painted, opened):
        window.undo.trigger()
        assert session.editing.scene == expected
    assert not window.undo.isEnabled()
    window.redo.trigger()
    assert session.editing.scene == painted
    window.reset.trigger()
    assert settle(qtbot, window) == before


def test_scrubbing_back_shows_the_same_picture(qtbot, window):
    qtbot.wait(300)

    def picture_at(place):
        window.transport.scrubber.setValue(place)
        return window.canvas.grab().toImage()

    first, later = picture_at(300), picture_at(800)
    assert picture_at(300) == first != later


def test_the_legend_switches_a_layer_and_solves_nothing(qtbot, window):
    layout = window.canvas.arrangement
    box = next(box for chip, box in zip(layout.chips, layout.chip_boxes, strict=True) if chip.label == "passive")
    qtbot.mouseClick(window.canvas, LEFT, pos=box.center().toPoint())
    assert window.session.editing.scene.view.layers == ("potential", "noise", "drift", "cost", "steered")
    assert (window.session.results.revision, window.undo.isEnabled()) == (1, False)


def test_a_saved_scene_reopens_with_the_same_numbers(qtbot, window, tmp_path):
    drag(qtbot, window.canvas, point(window, 1, 1), point(window, 1.2, 0))
    value, path = settle(qtbot, window), tmp_path / "mine.toml"
    assert window.library.save_to(path)
    saved, cost_summary = window.session.editing.scene, window.session.results.result.crowds.cost_summary
    window.library.new()
    window.library.open(window.library.recent[0])
    assert (window.session.editing.scene, settle(qtbot, window), window.session.results.result.crowds.cost_summary) == (
        saved,
        value,
        cost_summary,
    )


def test_bad_input_leaves_the_scene_as_it_was(qtbot, window, tmp_path, told):
    scene, path = window.session.editing.scene, tmp_path / "bad.toml"
    path.write_text("[world]\nx = [1, 0]")
    window.library.open(path)
    assert "world.x" in told[0][1]
    window.lambda_bar.entry.selectAll()
    qtbot.keyClicks(window.lambda_bar.entry, "-3\r")
    assert "cost.lambda" in window.message.text()
    assert window.session.editing.scene == scene


def test_closing_in_the_middle_of_a_solve_asks_and_then_stops_it(qtbot, window, told):
    window.session.editing.edit({"world.cells": 1500})
    qtbot.waitUntil(lambda: window.session.results.activity == "refining…", timeout=PATIENCE)
    assert window.close()
    assert "Save the changes" in told[0][0]
    assert not window.session.results.newest.result.answer.solution.final


def test_more_doubles_the_survivors(qtbot, window):
    qtbot.mouseClick(window.panels.cards["same-law"].offer, LEFT)
    settle(qtbot, window)
    assert window.session.results.result.kept.count == 200


def test_a_shape_is_painted_for_a_span_of_time(qtbot, window):
    pick(window, "wall", "ellipse")
    window.toolbox.span.ends[1].setValue(50)
    drag(qtbot, window.canvas, point(window, 1, 1), point(window, 1.5, 1.2), point(window, 2, 2))
    stroke = window.session.editing.scene.paint[-1]
    assert (stroke.on, stroke.shape, stroke.during) == (("cost.walls",), "ellipse", (0, 1.5))
    assert stroke.path.points == pytest.approx(np.array([[1, 1], [2, 2]]), abs=0.02)


def test_a_painted_start_holds_the_crowd_until_it_is_erased(qtbot, window):
    session, before = window.session, settle(qtbot, window)
    pick(window, "start", "rectangle")
    drag(qtbot, window.canvas, point(window, -2, 1), point(window, -1.5, 2))
    settle(qtbot, window)
    xs, ys = (
        session.editing.scene.frame.restore(axis, session.results.result.crowds.steered[0, axis]) for axis in range(2)
    )
    assert (xs.min(), xs.max(), ys.min(), ys.max()) == pytest.approx((-2, -1.5, 1, 2), abs=0.03)
    pick(window, "eraser")
    drag(qtbot, window.canvas, point(window, -2.2, 0.8), point(window, -1.3, 2.1))
    assert settle(qtbot, window) == pytest.approx(before)


def test_a_ghost_keeps_the_converged_answer_it_was_pinned_on(qtbot, window):
    session = window.session
    session.editing.edit({"cost.lambda": 0.3})
    window.comparison.switch.trigger()  # before anything of that scene is solved
    session.editing.edit({"cost.lambda": 3})
    converged = finish(build(session.editing.scene, {"cost.lambda": 0.3}), {"crowds"}, keep_going)
    qtbot.waitUntil(lambda: session.display.ghost.figure.value == converged.answer.solution.value, timeout=PATIENCE)
    assert np.array_equal(session.display.ghost.paths, converged.crowds.steered)
    assert settle(qtbot, window) > session.display.ghost.figure.value + 1


def test_a_parameter_slider_is_one_undo_step(qtbot, launch):
    window = launch("spring")
    slider, before = window.dials.bars["parameters.stiffness.value"].slider, settle(qtbot, window)
    drag(qtbot, slider, *(QPoint(slider.width() * tenths // 10, 8) for tenths in (3, 6, 11)))
    assert window.session.editing.scene.parameters["stiffness"].value == 6
    assert settle(qtbot, window) > before + 1
    window.undo.trigger()
    assert (settle(qtbot, window), window.undo.isEnabled()) == (before, False)


def test_search_finds_a_preset_and_switching_keeps_edits(qtbot, window):
    browser, first = window.sidebar.browser, window.session.editing.document
    window.session.editing.edit({"seed": 5})
    qtbot.keyClicks(browser.search, "UPSTREAM ride\r")
    assert window.session.editing.scene.title == "Ride the whirlpool"
    qtbot.keyClicks(browser.search, "\b" * 13 + "detour\r")
    assert (window.session.editing.document, window.session.editing.scene.seed) == (first, 5)


def test_the_next_preset_of_a_talk_is_already_solved(qtbot, launch):
    window = launch("slot", "spring", "detour")
    window.presentation.enter((1600, 900))
    assert (window.size().toTuple(), window.sidebar.isVisible()) == ((1600, 900), False)
    qtbot.waitUntil(lambda: window.deck.prepared, timeout=PATIENCE)
    for by, title in ((1, "A quadratic cost"), (-1, "End in the slot"), (-1, "End in the slot")):
        window.deck.step(by)
        assert (window.session.editing.scene.title, window.session.results.busy) == (title, False)
        assert window.session.results.result.answer.solution.problem == Problem.of(window.session.editing.scene)
    window.presentation.leave()
    assert window.sidebar.isVisible()


def test_painting_lands_under_the_pointer_in_a_presentation(qtbot, window):
    window.presentation.enter((1920, 1080))
    qtbot.wait(50)
    qtbot.mouseClick(window.canvas, LEFT, pos=point(window, 1, 1) * window.session.display.scale)
    assert window.session.editing.scene.paint[-1].path.points == pytest.approx(np.array([[1, 1]]), abs=0.02)
