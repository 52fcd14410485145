import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSettings, Qt

import presets
from lab.document import Document
from widgets.canvas.furniture import handles
from widgets.shell import library
from widgets.shell.window import Window

LEFT, PATIENCE = Qt.MouseButton.LeftButton, 120_000


@pytest.fixture
def told(monkeypatch):
    """What the user has been told in dialogs. They answer Discard."""
    messages = []
    monkeypatch.setattr(library, "tell", lambda _, *words: messages.append(words) or library.Choice.Discard)
    return messages


@pytest.fixture
def window(qtbot, tmp_path, told):
    document = Document.open(presets.path_of("detour"), {"sampling.crowd": 1000, "sampling.kept": 100})
    made = Window([document], QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat))
    made.resize(1280, 720)
    made.show()
    made.playback.play(0)
    settle(qtbot, made)
    yield made
    made.close()
    made.deleteLater()


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.busy, timeout=PATIENCE)
    return window.session.result.answer.solution.value


def point(window, x, y):
    return QPoint(
        *map(round, window.canvas.arrangement.viewport.to_canvas(*window.session.problem.frame.reduce((x, y))))
    )


def drag(qtbot, widget, *points):
    qtbot.mousePress(widget, LEFT, pos=points[0])
    for place in points[1:]:
        qtbot.mouseMove(widget, place)
        qtbot.wait(30)
    qtbot.mouseRelease(widget, LEFT, pos=points[-1])


def test_the_field_and_crowd_follow_during_a_stroke_and_the_clock_stays(qtbot, window):
    session, before, time = window.session, settle(qtbot, window), window.playback.time
    former = session.result.crowds
    qtbot.mousePress(window.canvas, LEFT, pos=point(window, 1.3, 1.5))
    qtbot.mouseMove(window.canvas, point(window, 1.3, -1.5))
    qtbot.waitUntil(lambda: session.revisions["crowds"] == 3, timeout=PATIENCE)
    assert session.result.answer.solution.value > before + 1
    assert np.array_equal(session.result.crowds.passive, former.passive)
    assert not np.array_equal(session.result.crowds.steered, former.steered)
    qtbot.mouseRelease(window.canvas, LEFT)
    assert session.scene.paint[-1].path.points == pytest.approx(np.array([[1.3, 1.5], [1.3, -1.5]]), abs=0.02)
    assert window.playback.time == time


def test_one_drag_is_one_undo_step_and_reset_restores(qtbot, window):
    session, opened, before = window.session, window.session.scene, settle(qtbot, window)
    drag(qtbot, window.canvas, *(point(window, 1, y) for y in (1, 0.5, 0, -1)))
    painted = session.scene
    drag(
        qtbot,
        window.canvas,
        handles(session.moment(0), window.canvas.arrangement.viewport)["target.at"].toPoint(),
        point(window, 2, 0.5),
        point(window, 2, 1),
    )
    assert session.scene.target.at == pytest.approx((2, 1), abs=0.02)
    moved, slider = session.scene, window.lambda_bar.slider
    drag(qtbot, slider, *(QPoint(slider.width() * tenths // 10, 8) for tenths in (5, 3, 1)))
    assert session.scene.cost.lambda_ < 0.01
    for expected in (moved, painted, opened):
        window.undo.trigger()
        assert session.scene == expected
    assert not window.undo.isEnabled()
    window.redo.trigger()
    assert session.scene == painted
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
    assert window.session.scene.view.layers == ("cost", "steered")
    assert (window.session.revision, window.undo.isEnabled()) == (1, False)


def test_a_saved_scene_reopens_with_the_same_numbers(qtbot, window, tmp_path):
    drag(qtbot, window.canvas, point(window, 1, 1), point(window, 1.2, 0))
    value, path = settle(qtbot, window), tmp_path / "mine.toml"
    assert window.library.save_to(path)
    saved, bill = window.session.scene, window.session.result.crowds.bill
    window.library.new()
    window.library.open(window.library.recent[0])
    assert (window.session.scene, settle(qtbot, window), window.session.result.crowds.bill) == (saved, value, bill)


def test_bad_input_leaves_the_scene_as_it_was(qtbot, window, tmp_path, told):
    scene, path = window.session.scene, tmp_path / "bad.toml"
    path.write_text("[world]\nx = [1, 0]")
    window.library.open(path)
    assert "world.x" in told[0][1]
    window.lambda_bar.entry.selectAll()
    qtbot.keyClicks(window.lambda_bar.entry, "-3\r")
    assert "cost.lambda" in window.message.text()
    assert window.session.scene == scene


def test_closing_in_the_middle_of_a_solve_asks_and_then_stops_it(qtbot, window, told):
    window.session.edit({"world.cells": 1500})
    qtbot.waitUntil(lambda: window.session.activity == "refining…", timeout=PATIENCE)
    assert window.close()
    assert "Save the changes" in told[0][0]
    assert not window.session.result.answer.solution.final


def test_more_doubles_the_survivors(qtbot, window):
    qtbot.mouseClick(window.panels.cards["same-law"].offer, LEFT)
    settle(qtbot, window)
    assert window.session.result.kept.count == 200
