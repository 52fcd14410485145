"""The two pages of the editor: the scene's tables, and the steps of its tour."""

from typing import get_origin

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QToolButton, QWidget

from lab.scene.keys import field_at, keys_of, table_in
from lab.scene.model import Scene
from lab.scene.view import TourStep
from widgets.controls.basic import label
from widgets.drawing.theme import font
from widgets.editor.drafts import Drafts, is_within
from widgets.editor.form import Form, OptionalForm, Part, column_of, fault_label
from widgets.editor.lists import ListEditor
from widgets.presenting.replay import Replay
from widgets.state.session import Session

USUAL = ("cost", "channel", "parameters", "world", "start", "target", "mix", "end", "risk")
FOLDED = ("shove", "mechanism", "sampling", "view", "try", "paint")
"""An experiment's own tables come first, then the usual ones, and last these, which start folded away."""


class Page(QScrollArea):
    """It follows the scene only while it can be seen."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.drafts = Drafts(session, self)
        self._stray = fault_label()
        self.setAccessibleName(name)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        session.editing.scene_changed.connect(self._refresh)
        self.drafts.changed.connect(self._refresh)

    def fill(self, *widgets: QWidget) -> None:
        column = column_of(content := QWidget(), self._stray, *widgets, spacing=6)
        column.setContentsMargins(4, 0, 4, 8)
        column.addStretch()
        self.setWidget(content)

    def follow(self, faults: dict[str, str]) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            faults = dict(self.drafts.faults)
            self.follow(faults)
            self._stray.setText("\n".join(f"{key}: {words}" for key, words in faults.items()))
            self._stray.setVisible(bool(faults))


class Section(Part):
    """A part under a heading that folds it away. A fault within unfolds it."""

    def __init__(self, drafts: Drafts, keys: list[str], title: str, part: Part) -> None:
        super().__init__()
        self.part, self._keys, self._title = part, keys, title
        self.heading = QToolButton()
        self.heading.setObjectName("heading")
        self.heading.setCheckable(True)
        self.heading.setToolTip("Fold or unfold this section")
        self.heading.setChecked(keys[0] not in (*FOLDED, "format"))
        self.heading.setFont(font(12, bold=True))
        self.heading.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.heading.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.heading.clicked.connect(drafts.changed)
        column_of(self, self.heading, part, spacing=2)

    def follow(self, faults: dict[str, str]) -> None:
        unfolded = self.heading.isChecked() or any(is_within(each, key) for each in faults for key in self._keys)
        self.heading.setChecked(unfolded)
        self.heading.setText(f"{'▾' if unfolded else '▸'} {self._title}")
        self.part.setVisible(unfolded)
        if unfolded:
            self.part.follow(faults)


class ScenePage(Page):
    """Its sections are those of the experiment's own model."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Scene editor")
        loose = [key for key, name in keys_of(Scene).items() if not table_in(Scene.model_fields[name].annotation)]
        self.sections = {"": Section(self.drafts, loose, "Title and seed", Form(self.drafts, str, Scene, loose))}
        self._model: type[Scene] = Scene
        self._tables = column_of(tables := QWidget(), spacing=6)
        self.fill(tables, self.sections[""])

    def follow(self, faults: dict[str, str]) -> None:
        scene = self.drafts.scene
        if type(scene) is not self._model:
            self._build(type(scene))
        for key, section in self.sections.items():
            section.setVisible(key != "picture" or scene.imported_picture is not None)
            if not section.isHidden():
                section.follow(faults)

    def _build(self, model: type[Scene]) -> None:
        self._model, drafts, names = model, self.drafts, keys_of(model)
        for key in self.sections.keys() - {""}:
            (old := self.sections.pop(key)).hide()
            old.deleteLater()
        for key in dict.fromkeys(["picture", *(key for key in names if key not in USUAL + FOLDED), *USUAL, *FOLDED]):
            field = field_at(model, key)
            if key == "tour" or not (field and (table := table_in(field.annotation))):
                continue
            part: Part
            if get_origin(field.annotation) in (tuple, dict):
                part = ListEditor(drafts, key, table)
            elif field.default is None:
                part = OptionalForm(drafts, key.__str__, table, field.title or key)
            else:
                part = Form(drafts, key.__str__, table)
            self.sections[key] = Section(drafts, [key], field.title or key.capitalize(), part)
            self._tables.addWidget(self.sections[key])


class TourPage(Page):
    def __init__(self, session: Session, replay: Replay) -> None:
        super().__init__(session, "Tour editor")
        self._replay = replay
        self.steps = ListEditor(self.drafts, "tour", TourStep, rows=13)
        self.steps.picked.connect(replay.show_step)
        self._hint = label("A tour is a list of timed edits that starts from the scene. Record one, or add steps here.")
        self._hint.setWordWrap(True)
        self.fill(self._hint, self.steps)

    def follow(self, faults: dict[str, str]) -> None:
        self._hint.setVisible(not self.drafts.scene.tour)
        for line in self._replay.fault.splitlines()[:1]:
            step, _, words = line.partition(": ")
            key = step.replace("[", ".").removesuffix("]")
            faults.setdefault(key, words if key == f"tour.{self.steps.row}" else line)
        self.steps.follow(faults)
