import threading
import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

import presets
from lab.sweeps.sweep import Point, Sweep, Varied
from main import main
from tests.widgets.driving import LEFT, PATIENCE
from widgets.drawing.theme import DARK
from widgets.render.size import Size
from widgets.render.sweep_figure import SweepFigure, sheet_of
from widgets.render.sweep_plot import plot_of


def figure_of(scene, varied, readouts):
    sweep = Sweep.plan(scene, [Varied.parse(text) for text in varied])
    points = [Point(values, said) for (values, _), said in zip(sweep.stops, readouts, strict=False)]
    return SweepFigure(sweep, points, next(iter(readouts[0])), DARK)


def plot_in(figure):
    return plot_of(figure.sweep, figure.points, figure.readout, figure.theme)


def finished(qtbot, window):
    dialog = window.sweeps.dialog
    qtbot.waitUntil(lambda: not dialog.runner.running, timeout=PATIENCE)
    return dialog


def choose(names, name):
    names.show_value(name)
    names.edited.emit()


@pytest.fixture
def infinite_horizon(monkeypatch):
    """Each sweep's second point runs until it is cancelled, which sets the event."""
    measure, cancelled = Sweep.measure, threading.Event()

    def stuck(sweep, place, checkpoint):
        try:
            while place:
                time.sleep(0.005)
                checkpoint()
        finally:
            if place:
                cancelled.set()
        return measure(sweep, place, checkpoint)

    monkeypatch.setattr(Sweep, "measure", stuck)
    return cancelled


def test_curves_are_sorted_and_have_gaps_bars_and_shapes_of_their_own(line):
    said = [{"a.value": value, "a.error": value and value / 10} for value in (3, 1, None, 6, 4)]
    figure = figure_of(line(), ["cost.lambda=10,0.1,1", "seed=0,1"], said)
    plot = plot_in(figure)
    first, second = plot.series
    np.testing.assert_allclose([first.x, first.y, first.error], [[0.1, 1, 10], [1, np.nan, 3], [0.1, np.nan, 0.3]])
    np.testing.assert_allclose(second.y, [4, np.nan, 6])
    assert first.marker != second.marker and first.style != second.style
    assert plot.x.logarithmic and not plot.y.logarithmic and plot.y.high > 6.6
    assert figure.notes == ["No a: value at cost.lambda = 1, seed = 0", "5 of 6 points"]


def test_what_is_no_number_is_a_category(line):
    plot = plot_in(figure_of(line(), ["start.at=[1],[0]"], [{"won": True}, {"won": False}]))
    assert [name for _, name in plot.x.marks(4)] == ["[1]", "[0]"]
    assert [plot.y.named[int(y)][1] for y in plot.series[0].y] == ["true", "false"]


@pytest.mark.parametrize("values", [(None, None), (0, 0), (5e-324, 1e30), (1e-320, 1e-310), (-1e30, 1), ("a", None)])
def test_awkward_readouts_are_drawn(qapp, line, tmp_path, values):
    figure = figure_of(line(), ["cost.lambda=1,2"], [{"a": value} for value in values])
    figure.write(tmp_path / "a.png", sheet_of(Size(64, 64)))
    axis = plot_in(figure).y
    assert axis.low < axis.high


def test_an_error_bar_is_as_long_as_the_error(qapp, line, tmp_path):
    def rows_inked(error):
        figure = figure_of(line(), ["seed=0,1,2"], [{"a": 0}, {"a": 5, "a_error": error}, {"a": 10}])
        figure.write(tmp_path / "a.png", sheet_of(Size(1280, 720)))
        image = QImage(str(tmp_path / "a.png"))
        blue, _, red, _ = np.frombuffer(image.constBits(), np.uint8).reshape(720, 1280, 4).astype(int).T
        return (blue > red + 60).sum(axis=1).max()

    assert rows_inked(4) == pytest.approx(2 * rows_inked(2), rel=0.03)


def test_the_command_writes_a_png_and_a_pdf(qapp, tmp_path):
    words = ["sweep", "spring", "cost.lambda=0.5,1", "--readout", "control.0", "-o"]
    assert main([*words, str(tmp_path / "a.png"), "--size", "801x451", "--theme", "light"]) == 0
    image = QImage(str(tmp_path / "a.png"))
    assert (image.width(), image.height(), image.pixelColor(0, 0).name()) == (801, 451, "#ffffff")
    assert main([*words, str(tmp_path / "a.pdf"), "--size", "85mm"]) == 0
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_one_click_sweeps_and_another_readout_solves_nothing(qtbot, launch, tmp_path):
    window = launch("spring")
    window.sweeps.ask.trigger()
    dialog = finished(qtbot, window)
    points = dialog.runner.points
    assert not dialog.isModal() and dialog.runner.sweep.keys == ["cost.lambda"]
    assert {point.values: point.readouts["value"] for point in points}[0.5,] == pytest.approx(2.217, abs=0.002)
    choose(dialog.form.readout, "ess_fraction")
    assert dialog.runner.points is points and dialog.chart.figure.readout == "ess_fraction"
    choose(dialog.form.second.key, "parameters.stiffness")
    assert len(plot_in(finished(qtbot, window).chart.figure).series) == 3
    assert dialog.chart.figure.readout == "ess_fraction"
    for name in ("a.csv", "a.png", "a.pdf"):
        dialog.write(tmp_path / name)
        assert (tmp_path / name).stat().st_size > 1000
    dialog.write(tmp_path / "absent" / "a.csv")
    assert "cannot write it" in dialog.fault.text()


def test_a_fault_is_shown_in_place_and_an_edit_is_noticed(qtbot, launch):
    window = launch("spring")
    window.sweeps.ask.trigger()
    dialog = finished(qtbot, window)
    values = dialog.form.first.values
    values.setText("1, -1")
    qtbot.keyClick(values, Qt.Key.Key_Return)
    assert dialog.fault.isVisible() and "greater than 0" in dialog.fault.text() and len(dialog.runner.points) == 7
    values.setText("1")
    window.session.editing.edit({"start.at": [0]})
    assert "has changed" in dialog.status.text()
    window.sweeps.ask.trigger()
    assert finished(qtbot, window) is dialog and not dialog.fault.isVisible()
    assert dialog.runner.points[0].readouts["control.0"] == pytest.approx(0, abs=1e-6)


def test_cancel_stops_the_solve_and_keeps_the_finished_points(qtbot, launch, infinite_horizon):
    window = launch("spring")
    window.library.open(presets.path_of("black-scholes"))
    window.sweeps.ask.trigger()
    dialog = window.sweeps.dialog
    qtbot.waitUntil(lambda: bool(dialog.runner.points), timeout=PATIENCE)
    qtbot.wait(50)
    qtbot.mouseClick(dialog.cancel, LEFT)
    assert infinite_horizon.wait(2)
    assert dialog.runner.sweep.keys == ["option.volatility"] and len(dialog.chart.figure.points) == 1
    assert "Stopped after 1 of 6" in dialog.status.text() and dialog.saves[".csv"].isEnabled()


@pytest.mark.parametrize("closing", ["dialog", "window"])
def test_closing_in_mid_sweep_ends_its_thread(qtbot, launch, infinite_horizon, closing):
    window = launch("spring")
    before = set(threading.enumerate())
    window.sweeps.ask.trigger()
    qtbot.waitUntil(lambda: bool(window.sweeps.dialog.runner.points), timeout=PATIENCE)
    (window if closing == "window" else window.sweeps.dialog).close()
    assert set(threading.enumerate()) <= before and window.sweeps.dialog is None
