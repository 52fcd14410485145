"""The two pages of the editor: the scene's tables, and the steps of its tour."""

from typing import get_origin

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QToolButton, QWidget

from lab.scene.keys import keys_of, table_in
from lab.scene.model import Scene
from lab.scene.showing import Step
from widgets.editor.drafts import Drafts, is_within
from widgets.editor.form import Form, OptionalForm, Part, column_of, fault_label
from widgets.editor.lists import ListEditor
from widgets.shell.controls import label
from widgets.shell.replay import Replay
from widgets.shell.session import Session
from widgets.theme import font

USUAL = ("cost", "channel", "parameters", "world", "start", "target", "mix", "end", "risk")
FOLDED = ("shove", "sampling", "view", "try", "paint")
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
        session.scene_changed.connect(self._refresh)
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
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Scene editor")
        drafts, fields = self.drafts, {key: Scene.model_fields[name] for key, name in keys_of(Scene).items()}
        self.sections: dict[str, Section] = {}
        for key in dict.fromkeys(["picture", *(key for key in fields if key not in USUAL + FOLDED), *USUAL, *FOLDED]):
            field = fields[key]
            if key == "tour" or not (table := table_in(field.annotation)):
                continue
            part: Part
            if get_origin(field.annotation) in (tuple, dict):
                part = ListEditor(drafts, key, table)
            elif field.default is None:
                part = OptionalForm(drafts, key.__str__, table, field)
            else:
                part = Form(drafts, key.__str__, table)
            self.sections[key] = Section(drafts, [key], field.title or key, part)
        loose = [key for key, field in fields.items() if not table_in(field.annotation)]
        self.sections[""] = Section(drafts, loose, "Title and seed", Form(drafts, str, Scene, loose))
        self.fill(*self.sections.values())

    def follow(self, faults: dict[str, str]) -> None:
        scene = self.drafts.scene
        for key, section in self.sections.items():
            useful = not key or (scene.kind.reads(key) and (key != "picture" or scene.picture is not None))
            section.setVisible(useful or any(is_within(each, key) for each in faults))
            if not section.isHidden():
                section.follow(faults)


class TourPage(Page):
    def __init__(self, session: Session, replay: Replay) -> None:
        super().__init__(session, "Tour editor")
        self._replay = replay
        self.steps = ListEditor(self.drafts, "tour", Step, rows=13)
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
