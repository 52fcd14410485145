from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QImage, QPainter

import presets
from lab.files.preset_file import read_preset
from main import main
from tests.widgets.driving import LEFT, PATIENCE, drag
from widgets.drawing.context import DrawCache, DrawContext
from widgets.drawing.viewport import Viewport
from widgets.render.figure import Figure
from widgets.render.picture import draw_plot
from widgets.render.size import Size
from widgets.views import view_of

ONE_OF_EACH = [
    "duality", "gamblers-ruin", "harbour", "kramers", "black-scholes", "hopf-cole", "superpose", "risk-spring",
    "brownian-bridge", "gaussian-bridge", "guidance", "way-out",
]  # fmt: skip


NOTHING_TO_DRAW = {"kramers": "contours", "hopf-cole": "linear", "risk-spring": "kept discarded"}
"""The chance is 1 everywhere; the channel is whole; and no path is kept under risk."""
PLAIN = {"view.panels": [], "view.split": None, "view.range": None}


def assert_each_part_shows(window, field, empty):
    """The field, and for the first field each layer too, changes many pixels of the plot."""
    state, view = window.session.render_state(0.6), window.session.view

    def pixels(field, *layers):
        figure = Figure(Size(480, 300), state.theme, {"view.field": field, "view.layers": layers, **PLAIN})
        scene = figure.viewed(state.scene)
        image = QImage(240, 150, QImage.Format.Format_RGB32)
        image.fill(0)
        with QPainter(image) as painter:
            viewport = Viewport.filling(state.frame, QRectF(image.rect()))
            draw_plot(DrawContext(painter, viewport, replace(state, scene=scene), DrawCache(), 1.0, False))
        return np.array(image.constBits()).view(np.uint32)

    bare = pixels("none")
    assert field == "cost" or (pixels(field) != bare).sum() > 200, field
    layers = {name for name in state.scene.view.layers if view.layers[name].applies(state.scene)}
    for layer in layers - {"cost", *(empty or "").split()} if field == next(iter(view.shadings)) else ():
        assert (pixels("none", layer) != bare).sum() > 20, layer


def settled(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.results.busy, timeout=PATIENCE)
    assert not window.session.results.fault
    return window.session.results.result.headline.estimate.value


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_each_experiment_answers_an_edit_and_survives_undo_saving_and_a_tour(qtbot, launch, tmp_path, name):
    window = launch(name, changes={"world.cells": 96} if name == "way-out" else None)
    session, canvas, before = window.session, window.canvas, settled(qtbot, window)
    window.playback.play(0)
    view = session.view
    session.editing.edit({"view.layers": list(view.layers), "view.panels": list(view.panels)})
    window.recorder.switch.trigger()
    viewport = canvas.arrangement.viewport
    box = viewport.strip if view.strip and view.brushes[0] in ("payoff", "end") else viewport.plot
    first = (
        next(iter(canvas.handles.values())).toPoint()
        if not view.brushes
        else (box.center() + box.topRight()).toPoint() / 2 - QPoint(int(box.width() / 4), 0)
    )
    drag(qtbot, canvas, first, first + QPoint(3, 60), first + QPoint(12, 130))
    edited = settled(qtbot, window)
    assert edited != before
    for field in view.shadings:
        session.editing.edit({"view.field": field})
        qtbot.mouseMove(canvas, viewport.plot.center().toPoint())
        window.grab()
        assert_each_part_shows(window, field, NOTHING_TO_DRAW.get(name))
    window.library.save_to(tmp_path / "a.toml")
    assert (read_preset(tmp_path / "a.toml"), settled(qtbot, window)) == (session.editing.scene, before)
    window.undo.trigger()
    assert settled(qtbot, window) == edited
    window.redo.trigger()
    window.replay.seek(1e9)
    assert settled(qtbot, window) == edited


@pytest.mark.parametrize("name", ["duality", "harbour", "black-scholes", "guidance"])
def test_each_kind_of_result_renders_and_is_saved(qapp, tmp_path, name):
    small = ["--set=sampling.crowd=500"]
    assert main(["render", name, "-o", str(tmp_path / "a.mp4"), "--size=640x360", "--seconds=0.2", *small]) == 0
    assert main(["solve", name, "--crowd=50", "--out", str(tmp_path / "a.npz")]) == 0
    arrays, axes = np.load(tmp_path / "a.npz"), len(read_preset(presets.path_of(name)).axes)
    assert arrays["passive"].shape == (len(arrays["t"]), 50, axes)


def test_a_term_of_the_dictionary_lights_up_its_object(qtbot, launch):
    window = launch("dictionary")
    card, pictures = window.panels.cards["dictionary"], []
    for row, name in enumerate(view_of(window.session.editing.scene).terms):
        qtbot.mouseClick(card, LEFT, pos=QPoint(60, card.height() - 8 - 32 * (7 - row) + 16))
        assert window.session.editing.scene.view.term == name
        pictures.append(window.canvas.grab().toImage())
    assert all(one != other for k, one in enumerate(pictures) for other in pictures[:k])
    assert window.session.results.revision == 1


def test_in_duality_the_density_shades_the_past_and_the_expectation_the_future(launch):
    window = launch("duality")
    window.playback.seek(0.5)
    image, viewport = window.canvas.grab().toImage(), window.canvas.arrangement.viewport
    past, future = (image.pixelColor(*map(round, viewport.to_canvas(*at))) for at in ((0.3, 0.27), (0.8, 0.75)))
    assert (past.blue() > past.red() + 30, future.red() > future.blue() + 30) == (True, True)
