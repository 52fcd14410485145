"""What lets a picture explain itself: the world's own motion, colours, panes, typeset words and plots to explore."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from lab.errors import InputError
from lab.files.preset_file import locate, read_preset
from tests.widgets.driving import LEFT, settle
from widgets.drawing.context import DrawCache
from widgets.drawing.theme import DARK
from widgets.drawing.typeset import paragraph, prose_and_equations
from widgets.panels.explorer import Explorer
from widgets.plots.plot import Axis, Plot, Series
from widgets.views import view_of


def pieces_of(text):
    return [piece.words or "formula" for _, piece in paragraph(text, 1000, 13, DARK.text, DARK).placed]


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        (r"Here $u^* = \steered{2T}\nabla\psi$.", ["Here", "formula", "."]),
        ("costs $5 or $6", ["costs", "$5", "or", "$6"]),
        (r"a $\nonsense{x}$ b", ["a", r"$\nonsense{x}$", "b"]),
        (r"$\frac{1$", [r"$\frac{1$"]),
        ("<b>bold</b> &amp;", ["<b>bold</b>", "&amp;"]),
    ],
)
def test_only_sound_mathematics_between_dollars_is_typeset(qapp, text, pieces):
    assert pieces_of(text) == pieces


def test_displayed_equations_are_taken_out_of_the_words():
    assert prose_and_equations("One $x$.\n$$a = b$$\n$$c$$") == ("One $x$.", ["a = b", "c"])


def test_the_central_scenes_each_have_equations_of_their_own():
    scenes = [read_preset(locate(name)) for name in ("slot", "rollouts", "rejection", "detour")]
    shown = [equation for scene in scenes for equation in view_of(scene).explanation_of(scene)[1]]
    assert len(set(shown)) == len(shown) >= 4


@pytest.mark.parametrize(
    ("changes", "drawn"), [({}, set()), ({"world.drift": "1"}, {"drift"}), ({"world.potential": "x^2"}, {"potential"})]
)
def test_a_scene_that_names_no_layers_shows_the_motion_that_it_has(line, changes, drawn):
    scene = line(changes)
    shown = {name for name in scene.view.layers if view_of(scene).layers[name].applies(scene)}
    assert shown & {"drift", "potential"} == drawn


def test_a_chosen_range_sets_the_ends_of_the_colour_bar(qtbot, window):
    window.session.editing.edit({"view.range": [0, 50], "view.colours": "viridis"})
    state = window.session.render_state(0.0)
    shade = window.session.view.shadings["value"].make(state, DrawCache())
    assert {label: round(level, 6) for level, label in shade.ticks}.items() >= {"0": 1, "50": 0}.items()
    assert shade.ramp[0] == "#440154"
    column, row = (np.array(state.frame.reduce(state.scene.start.at)) * shade.levels.shape[1]).astype(int)
    assert 50 * (1 - shade.levels[row, column]) == pytest.approx(settle(qtbot, window), rel=0.05)


def test_two_crowds_stand_side_by_side_in_equal_panes(qtbot, window):
    window.session.editing.edit({"view.split": ["passive", "steered"], "view.time": 1.5})
    picture = window.canvas.grab().toImage()
    pixels = np.array(picture.constBits()).reshape(picture.height(), picture.width(), 4).astype(int)
    blue, green, red, _ = np.moveaxis(pixels, -1, 0)
    is_green, counts = (green > red + 60) & (green > blue + 30), []
    for pane in window.canvas.arrangement.panes:
        left, top, width, height = map(int, pane.box)
        counts.append(is_green[top : top + height, left : left + width].sum())
    assert 20 * counts[0] < counts[1]


def test_a_layer_cannot_stand_beside_a_field(line):
    with pytest.raises(InputError, match=r"view\.split: give two layers"):
        line({"view.split": ["steered", "density"]})


def test_an_explored_plot_reads_values_on_log_axes_and_follows_its_source(qtbot, window):
    xs, scales = np.array([1.0, 10, 100]), [2]

    def source():
        return Plot(Axis("λ", 1, 100), Axis("V", 1, 1000), [Series("exact", xs, scales[-1] * xs, DARK.exact, "line")])

    explorer = Explorer(window, window.session.display, "A plot", source)
    explorer.show()
    for box in explorer.logarithmic:
        box.click()
    scales.append(3)
    explorer.refresh()
    explorer.read_at(explorer.graph.getPlotItem().getViewBox().mapViewToScene(QPointF(1.05, 1.4)))
    assert explorer.reading.text() == "exact:  λ = 10,  V = 30"


def test_a_click_in_the_browser_opens_a_scene_or_folds_a_topic(qtbot, window):
    listed = window.sidebar.browser.list

    def click(row):
        qtbot.mouseClick(listed.viewport(), LEFT, pos=listed.visualItemRect(listed.item(row)).center())
        qtbot.wait(50)

    rows, title = listed.count(), listed.item(2).text()
    click(2)
    assert window.session.editing.scene.title == title
    click(0)
    assert listed.count() == rows - 12
