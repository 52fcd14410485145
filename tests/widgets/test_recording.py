import pytest
from PySide6.QtCore import QPoint

from lab.files.preset_file import read_preset
from lab.presenting.tour import Tour
from lab.scene.edits import build
from tests.widgets.driving import LEFT, PATIENCE, drag, pick, point


def untimed(scene):
    return build(scene, {"view.time": None, "tour": None})


def test_a_replayed_tour_ends_in_the_scene_that_its_recording_ended_in(qtbot, window, tmp_path):
    session, opened, slider = window.session, window.session.editing.scene, window.lambda_bar.slider
    window.recorder.switch.trigger()
    window.playback.play(1)
    qtbot.wait(100)
    drag(qtbot, window.canvas, *(point(window, 1, y) for y in (1, 0.5, 0, -1)))
    drag(qtbot, slider, *(QPoint(slider.width() * tenths // 10, 8) for tenths in (5, 3, 2, 4)))
    pick(window, "wall", "rectangle")
    drag(qtbot, window.canvas, point(window, -1, 1), point(window, 0, 1.5), point(window, 0, 2))
    window.undo.trigger()
    window.comparison.switch.trigger()
    drag(qtbot, window.canvas, point(window, 2.1, 0), point(window, 2, 0.5), point(window, 2, 1))
    session.editing.edit({"view.layers": ["cost", "arrows"], "parameters.a": 2, "cost.running": "a*y^2"})
    window.canvas.zoom(1.4)
    window.playback.play(0)
    drag(qtbot, window.transport.scrubber, QPoint(50, 8), QPoint(90, 8), QPoint(200, 8))
    ended, time = session.editing.scene, window.playback.time
    window.recorder.switch.trigger()
    assert untimed(session.editing.scene) == untimed(opened) != untimed(ended)

    window.library.save_to(tmp_path / "take.toml")
    tour = Tour(read_preset(tmp_path / "take.toml"))
    assert (untimed(tour.end.scene), tour.end.time) == (untimed(ended), pytest.approx(time, abs=1e-4))
    assert len(tour.end.ghost.paint) == 2
    window.tour_bar.play.trigger()
    assert session.editing.scene.paint == opened.paint
    qtbot.waitUntil(lambda: not window.replay.playing, timeout=PATIENCE)
    assert (untimed(session.editing.scene), window.playback.time) == (untimed(ended), tour.end.time)
    assert not session.editing.document.modified


def test_painting_during_a_tour_leaves_the_preset_alone(qtbot, launch):
    window = launch("tour-detour")
    preset = window.session.editing.document
    window.replay.seek(6)
    qtbot.mouseClick(window.canvas, LEFT, pos=point(window, 1, 1))
    assert (len(window.session.editing.scene.paint), window.session.editing.stand_in) == (2, None)
    assert (preset.modified, window.library.documents) == (False, [preset, window.session.editing.document])


def test_recording_more_goes_on_from_the_end(launch):
    window = launch("tour-detour")
    steps = window.session.editing.scene.tour
    window.recorder.more.trigger()
    window.session.editing.edit({"paint.0.value": 3})
    window.recorder.switch.trigger()
    scene = window.session.editing.scene
    assert (scene.paint, scene.tour[: len(steps)], Tour(scene).end.scene.paint[0].value) == ((), steps, 3)
