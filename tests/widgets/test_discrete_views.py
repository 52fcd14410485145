import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF

from lab.discrete.lattice import PIT
from lab.experiments.grid.tiles import tiles_of
from lab.files.preset_file import read_preset
from main import main
from tests.widgets.driving import LEFT, PATIENCE, drag

SMALL = ["todorov", "lottery", "free-energy", "global-tilt", "t-maze", "stag-hunt"]


def settled(qtbot, window):
    window.session.editing.send_edits()
    qtbot.waitUntil(lambda: not window.session.results.busy, timeout=PATIENCE)
    assert not window.session.results.fault
    return window.session.results.result.headline.estimate.value


def cell(window, pane, column, row):
    viewport = window.canvas.arrangement.panes[pane]
    return QPointF(*viewport.to_canvas(*viewport.frame.reduce((column + 0.3, row - 0.3)))).toPoint()


def test_a_click_in_either_pane_inspects_or_paints_that_cell(qtbot, launch):
    window = launch("frozen-lake")
    before, session = settled(qtbot, window), window.session
    qtbot.mouseClick(window.canvas, LEFT, pos=cell(window, 1, 2, 0))
    assert (session.editing.scene.view.cell, session.editing.document.can_undo) == ((2, 0), False)
    assert window.panels.cards["cell"].card.rows[4].figure.endswith("(100%)")
    next(each for each in window.toolbox.tools.actions() if each.text() == "Pit").trigger()
    drag(qtbot, window.canvas, cell(window, 1, 2, 3), cell(window, 1, 3, 3))
    assert settled(qtbot, window) < before
    assert np.argwhere(tiles_of(session.editing.scene) == PIT).tolist() == [
        [0, 0],
        [1, 3],
        [2, 1],
        [2, 3],
        [3, 2],
        [3, 3],
    ]
    window.undo.trigger()
    assert settled(qtbot, window) == before


@pytest.mark.parametrize("horizon", [12, None])
def test_every_agent_can_be_shown_in_every_field(qtbot, launch, horizon):
    window = launch("q-learning")
    session, menu, pictures = window.session, window.pickers.menus["grid.right"], []
    session.editing.edit({"world.horizon": horizon, "grid.samples": 500, "view.panels": list(session.view.panels)})
    for place in range(menu.menu.count()):
        menu.menu.setCurrentIndex(place)
        menu.edited.emit()
        settled(qtbot, window)
        for field in session.view.shadings:
            session.editing.edit({"view.field": field})
            qtbot.mouseMove(window.canvas, cell(window, -1, 1, 0))
            window.grab()
        pictures.append(window.canvas.grab().toImage())
    assert all(one != other for k, one in enumerate(pictures) for other in pictures[:k])


def test_the_forward_message_still_shows_once_the_goal_is_within_reach(launch):
    window = launch("frozen-lake")
    levels = window.session.view.shadings["forward"].make(window.session.render_state(0.1), None).levels
    assert (levels > 0.2).sum() > 5


@pytest.mark.parametrize("name", SMALL)
def test_each_small_experiment_follows_lambda_and_survives_undo_and_saving(qtbot, launch, tmp_path, name):
    window = launch(name)
    before, session = settled(qtbot, window), window.session
    picture = window.canvas.grab().toImage()
    window.lambda_bar.slider.setValue(window.lambda_bar.slider.value() + 80)
    settled(qtbot, window)
    assert window.canvas.grab().toImage() != picture
    window.library.save_to(tmp_path / "a.toml")
    assert read_preset(tmp_path / "a.toml") == session.editing.scene
    window.undo.trigger()
    assert settled(qtbot, window) == before


def test_q_is_dragged_on_the_canvas(qtbot, launch):
    window = launch("free-energy")
    before, plot = settled(qtbot, window), window.canvas.arrangement.plot
    drag(qtbot, window.canvas, plot.center().toPoint(), plot.center().toPoint() + QPoint(int(plot.width() / 4), 0))
    assert settled(qtbot, window) < before
    assert window.session.editing.scene.evidence.q == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("name", ["casino", "grid-maze", *SMALL])
def test_each_renders_and_saves_its_arrays(qapp, tmp_path, name):
    assert main(["render", name, "-o", str(tmp_path / "a.mp4"), "--size=640x360", "--seconds=0.1"]) == 0
    assert main(["render", name, "-o", str(tmp_path / "a.pdf")]) == 0
    assert main(["solve", name, "--crowd=20", "--out", str(tmp_path / "a.npz")]) == 0
    assert np.load(tmp_path / "a.npz").files
