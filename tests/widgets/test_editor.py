import pytest
from PySide6.QtCore import Qt

from lab.scene.keys import keys_of, table_in
from tests.widgets.driving import LEFT, PATIENCE, settle
from widgets.editor.form import Row
from widgets.shell.sidebar import EDIT, TOUR


@pytest.fixture
def rows(window):
    """The editor's row for a key, with every section unfolded."""
    window.turn_to(TOUR)
    window.turn_to(EDIT)
    for section in window.sidebar.pages[EDIT].sections.values():
        if not section.heading.isChecked():
            section.heading.click()
    window.session.editing.edit({"parameters.a": 1})
    return {row.key(): row for row in window.sidebar.findChildren(Row)}


def retype(qtbot, row, text):
    box = row.input.focusProxy()
    box.selectAll()
    qtbot.keyClick(box, Qt.Key.Key_Delete)
    qtbot.keyClicks(box, text)
    qtbot.waitUntil(lambda: not row.input.pause.isActive())


def test_every_key_has_a_row(window, rows):
    def keys(table, prefix):
        for key, name in keys_of(table).items():
            inner = table_in(table.model_fields[name].annotation)
            yield from keys(inner, f"{prefix}{key}.") if inner else [prefix + key]

    assert {key.replace(".0.", ".").replace(".a.", ".") for key in rows} == set(
        keys(type(window.session.editing.scene), "")
    )


def test_a_formula_applies_as_typed_and_a_fault_leaves_the_last_good_scene(qtbot, window, rows):
    row, before = rows["cost.running"], settle(qtbot, window)
    retype(qtbot, row, "2")
    assert settle(qtbot, window) == pytest.approx(before + 2 * 3, rel=1e-3)
    qtbot.keyClicks(row.input.box, "*(b")
    qtbot.waitUntil(row.fault.isVisible)
    assert (row.fault.text()[:11], window.session.editing.scene.cost.running) == ("cannot read", "2")
    qtbot.keyClicks(row.input.box, ")")
    qtbot.waitUntil(row.offer.isVisible)
    qtbot.mouseClick(row.offer, LEFT)
    assert (window.session.editing.scene.cost.running, row.fault.isVisible()) == ("2*(b)", False)
    assert list(window.dials.bars) == ["parameters.a.value", "parameters.b.value"]


def test_a_fault_that_only_a_fine_grid_finds_is_marked_too(qtbot, window, rows):
    row, before = rows["cost.terminal"], settle(qtbot, window)
    retype(qtbot, row, "sqrt(abs(x) - 0.04)")
    qtbot.waitUntil(row.fault.isVisible, timeout=PATIENCE)
    assert "has no value" in row.fault.text()
    assert (settle(qtbot, window), window.session.results.fault) == (before, "")


def test_keys_that_must_change_together_can(qtbot, window, rows):
    retype(qtbot, rows["world.x"], "0, 5")
    assert ("outside" in rows["start.at"].fault.text(), window.session.editing.scene.world.x) == (True, (-3, 3))
    retype(qtbot, rows["start.at"], "1, 0")
    assert (window.session.editing.scene.world.x, window.session.editing.scene.start.at) == ((0, 5), (1, 0))
    retype(qtbot, rows["world.y"], "")
    assert (window.session.editing.scene.start.at, window.session.editing.scene.world.drift) == ((1,), ("1.35",))
    window.undo.trigger()
    assert rows["world.y"].input.line.text() == "-2.2, 2.2"


def test_steps_are_added_edited_and_previewed(qtbot, window, rows):
    window.turn_to(TOUR)
    steps = window.sidebar.pages[TOUR].steps
    steps.add.trigger()
    retype(qtbot, rows["tour.0.ramp"], "cost.lamda=0.1")
    assert window.replay.fault.startswith("tour[0]: cost.lamda")
    retype(qtbot, rows["tour.0.ramp"], "cost.lambda=0.1")
    steps.picked.emit(0)
    assert (window.session.editing.scene.cost.lambda_, window.session.editing.document.scene.cost.lambda_) == (0.1, 1)
    steps.remove.trigger()
    assert (window.session.editing.scene.cost.lambda_, window.tour_bar.isVisible()) == (1, False)
