"""The experiments that sample, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

import presets
from lab.files.preset_file import read_preset
from main import main
from tests.widgets.driving import PATIENCE, drag, pick, point

BRIEF = {"cures": {"cures.budget": 200_000}, "hjb-100d": {}}
NAMES = ["cures", "hjb-100d", "mppi-learner", "mppi-car"]


def opened(qtbot, window, name, time=0.0):
    window.library.open(presets.path_of(name))
    window.playback.play(0)
    window.playback.seek(0)
    window.session.editing.edit(BRIEF.get(name, {"mppi.episodes": 2}))
    rest(qtbot, window)
    window.playback.seek(time)
    return window.session


def rest(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.results.busy, timeout=PATIENCE)
    assert not window.session.results.fault


def numbers(result):
    return result.episode.track[-1].tolist() if hasattr(result, "episode") else result.headline


@pytest.mark.parametrize("name", NAMES)
def test_each_answers_paint_and_survives_undo_and_saving(qtbot, window, tmp_path, name):
    session = opened(qtbot, window, name)
    session.editing.edit({"view.layers": list(session.view.layers)})
    before, plot = numbers(session.results.result), window.canvas.arrangement.viewport.plot
    pick(window, "penalty")
    drag(qtbot, window.canvas, *(QPoint(int(plot.center().x()), int(y)) for y in (plot.top() + 9, plot.bottom() - 9)))
    rest(qtbot, window)
    assert numbers(session.results.result) != before
    for time in (0, 0.3, 1):
        window.playback.seek(time)
        window.grab()
    window.playback.seek(0)
    window.library.save_to(tmp_path / "a.toml")
    assert read_preset(tmp_path / "a.toml") == session.editing.scene
    window.undo.trigger()
    rest(qtbot, window)
    assert numbers(session.results.result) == before


def test_a_shove_is_one_edit_that_leaves_the_past_alone(qtbot, window):
    session = opened(qtbot, window, "mppi-robot", 0.1)
    before = session.results.result.shown.track
    pick(window, "shove")
    drag(qtbot, window.canvas, point(window, 5, 1), point(window, 4.7, 1), point(window, 4.5, 1))
    rest(qtbot, window)
    after = session.results.result.shown.track
    assert np.array_equal(before[:60, :2], after[:60, :2])
    assert 9 * (after[69, 0] - before[69, 0]) == pytest.approx(-0.5, abs=0.05)
    window.playback.seek(0)
    assert session.results.result.shown is session.results.result.episode
    window.undo.trigger()
    assert not session.editing.scene.shove


@pytest.mark.parametrize("name", NAMES)
def test_each_renders_and_saves_its_arrays(qapp, tmp_path, name):
    small = [f"--set={key}={value}" for key, value in BRIEF.get(name, {"mppi.episodes": 2}).items()]
    tour = '--set=tour=[{seconds = 1, play = 1}, {seconds = 1, play = 1, set = ["seed=1"]}]'
    assert main(["render", name, "-o", str(tmp_path / "a.mp4"), "--size=640x360", "--seconds=0.2", tour, *small]) == 0
    assert main(["solve", name, "--crowd=50", "--out", str(tmp_path / "a.npz"), *small]) == 0
    arrays = np.load(tmp_path / "a.npz")
    assert len(arrays["iterated" if name == "cures" else "steered"]) == len(arrays["t"])
