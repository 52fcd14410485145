"""Every control can be found, understood and used, with or without a mouse, in the smallest window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
    QTabBar,
    QWidget,
)

import presets
from lab.experiments import experiment_of
from lab.files.document import Document
from lab.files.preset_file import read_preset
from lab.runtime.kernels import TINY
from lab.scene.edits import build
from lab.scene.experiment_list import EXPERIMENTS
from lab.scene.schema import names_on_view
from widgets.editor.pages import Section
from widgets.layers.brushes import BRUSHES
from widgets.shell.shortcuts import ShortcutsDialog
from widgets.shell.sidebar import EDIT, TOUR
from widgets.views import view_of

CONTROLS = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit)
PARTS_OF = (QTabBar, QAbstractSpinBox, QLineEdit)


def one_scene_of_each_experiment():
    return {scene.experiment: scene for scene in (read_preset(presets.path_of(name)) for name in presets.names())}


def controls_in(parent):
    shown = (each for each in parent.findChildren(QWidget) if each.isVisible() and isinstance(each, CONTROLS))
    return [each for each in shown if not (isinstance(each, QScrollBar) or isinstance(each.parent(), PARTS_OF))]


def tip_of(widget):
    """Qt shows that of the nearest parent that has one."""
    return widget and (widget.toolTip() or tip_of(widget.parentWidget()))


def check(parent):
    controls = controls_in(parent)
    assert len(controls) > 5
    for control in controls:
        words = control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())
        assert words, (control, control.parent())
        assert tip_of(control), words
        assert control.focusPolicy() & Qt.FocusPolicy.TabFocus, words


def test_the_lists_agree():
    scenes = one_scene_of_each_experiment()
    assert set(EXPERIMENTS) == set(scenes)
    for name, scene in scenes.items():
        view, parts = view_of(scene), vars(experiment_of(scene).result()).keys()
        assert set(names_on_view(name, "layers")) == set(view.layers), name
        assert set(names_on_view(name, "panels")) == {*view.panels, "about"}, name
        for each in (*view.layers.values(), *view.shadings.values(), *view.panels.values()):
            assert set(each.reads) <= parts, name
        if (changes := experiment_of(scene).warm_up(scene)) is not None:
            assert build(TINY, {"experiment": name, **changes}).experiment == name


def test_each_control_has_a_name_a_tooltip_and_keyboard_reach_and_all_fit_the_window(window):
    window.guide.switch.trigger()
    check(window)
    window.turn_to(TOUR)
    window.library.open(presets.path_of("tour-detour"))
    check(window)
    window.turn_to(EDIT)
    for section in window.findChildren(Section):
        section.heading.setChecked(True)
    for name, scene in one_scene_of_each_experiment().items():
        window.library.show(Document(scene))
        QApplication.processEvents()
        check(window)
        assert window.size().toTuple() == (1280, 720), name
    window.sweeps.ask.trigger()
    for dialog in (window.sweeps.dialog, window.exports.ask(".png"), window.exports.ask(".mp4")):
        check(dialog)
        dialog.reject()


def test_tab_visits_each_control_and_space_or_return_presses_it(qtbot, window):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    window.guide.switch.trigger()
    window.playback.play(0)
    QApplication.processEvents()
    wanted, visited = {each for each in controls_in(window) if each.isEnabled()}, set()
    for _ in range(len(wanted) + 5):
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        visited.add(window.focusWidget())
    assert wanted <= visited
    window.guide.next.setFocus()
    for place, key in enumerate((Qt.Key.Key_Space, Qt.Key.Key_Return), 1):
        qtbot.keyClick(window.guide.next, key)
        assert window.guide.place == place


def test_help_lists_the_key_of_every_brush(window):
    text = ShortcutsDialog(window).page.toPlainText()
    assert all(f"{brush.label}\n{brush.shortcut}\n" in text for brush in BRUSHES.values())


def test_markup_in_a_preset_stays_text(window):
    markup = "<img src=a><b>&amp; [*]</b>"
    window.session.editing.edit(
        {"title": markup, "about": markup, "try": [{"label": markup[:11], "set": f"{markup}=1"}]}
    )
    window.sidebar.about.buttons[0].click()
    holding = [each for each in window.findChildren(QLabel) if "<img" in each.text()]
    assert window.message in holding
    assert window.sidebar.about.explanation.words == markup
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in holding)
    assert window.windowHandle().title().startswith(markup)
    assert not any("<img" in each.toolTip() for each in window.findChildren(QWidget))


def test_escape_drops_a_number_that_is_half_typed(qtbot, window):
    entry = window.lambda_bar.entry
    qtbot.keyClicks(entry, "23")
    qtbot.keyClick(entry, Qt.Key.Key_Escape)
    qtbot.keyClick(entry, Qt.Key.Key_Return)
    assert (entry.text(), window.session.editing.scene.cost.lambda_) == ("1", 1)


def test_a_typed_value_may_take_its_own_slider_away(qtbot, launch):
    window = launch("lottery")
    (entry := window.dials.bars["lottery.chance"].entry).selectAll()
    qtbot.keyClicks(entry, "0")
    qtbot.keyClick(entry, Qt.Key.Key_Return)
    assert (window.session.editing.scene.lottery.chance, "lottery.chance" in window.dials.bars) == (0, False)
