"""The mechanism beside the canvas, and the Noise brush."""

import numpy as np

from lab.files.preset_file import read_preset
from solvers.paths.time_steps import positions_at
from tests.widgets.driving import LEFT, drag, pick, point, settle


def test_a_click_picks_a_particle_and_the_mechanism_draws_its_bob(qtbot, launch):
    window = launch("pendulum")
    window.playback.seek(0.15)
    state = window.session.render_state(0.15)
    frame, places = state.frame, positions_at(state.result.crowds.steered, 0.15, state.frame.periods)
    fastest = int(places[1].argmax())
    angle, speed = (float(frame.restore(axis, places[axis, fastest])) for axis in range(2))
    pick(window, "inspect")
    qtbot.mouseClick(window.canvas, LEFT, pos=point(window, angle, speed + 0.02))
    assert window.session.editing.scene.view.particle == fastest
    drawing = window.canvas.arrangement.mechanism
    bob = drawing.to_canvas(*drawing.frame.reduce((np.sin(angle), -np.cos(angle))))
    colour = window.canvas.grab().toImage().pixelColor(*map(round, bob))
    assert colour.name() == state.theme.steered.lower()


def test_a_storm_painted_on_the_way_lowers_v_and_is_saved(qtbot, launch, tmp_path):
    window = launch("storm", changes={"cost.lambda": 0.3})
    before = settle(qtbot, window)
    pick(window, "noise")
    drag(qtbot, window.canvas, point(window, -2.3, -0.5), point(window, -1.5, 0.5))
    assert settle(qtbot, window) < 0.97 * before
    window.session.editing.document.save(tmp_path / "a.toml")
    assert read_preset(tmp_path / "a.toml").paint == window.session.editing.scene.paint
