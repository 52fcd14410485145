"""The bar that leads along the guided path. The settings keep the place, so the path can be left and resumed."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QSizePolicy

import presets
from lab.presenting.lessons import CLOSING_WORDS, LESSONS, Lesson
from widgets.controls.basic import action, label, push_button, restyle
from widgets.drawing.numerals import number
from widgets.drawing.theme import font
from widgets.files.library import Library
from widgets.state.session import Session


class GuidedPath(QFrame):
    def __init__(self, session: Session, library: Library, settings: QSettings) -> None:
        super().__init__()
        self._session, self._library, self._settings = session, library, settings
        saved = str(settings.value("lesson", ""))
        self.place = int(saved) % len(LESSONS) if saved.isdecimal() else 0
        self.done = self._has_read = False
        self.switch = action(self, "&Guided Path", self._switch, ["F3"], "Follow the argument, step by step")
        self.switch.setCheckable(True)

        self.setObjectName("offer")
        self._heading, self._words = label(role="figure"), label()
        self._task, self.reading = label(role="figure"), label()
        self._heading.setFont(font(13, bold=True))
        for each in (self._words, self._task):
            each.setWordWrap(True)
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back, self.next = push_button("Back", "The step before"), push_button("Next", "The next step")
        leave = push_button("Leave", "Help ▸ Guided Path comes back to this step")
        top = QHBoxLayout()
        for widget in (self._heading, self.back, self.next, leave):
            top.addWidget(widget, int(widget is self._heading))
        self.back.clicked.connect(lambda: self.turn_to(self.place - 1))
        self.next.clicked.connect(lambda: self.turn_to(self.place + 1))
        leave.clicked.connect(self.switch.trigger)
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 5, 6, 7)
        grid.setVerticalSpacing(3)
        grid.addLayout(top, 0, 0, 1, 2)
        grid.addWidget(self._words, 1, 0, 1, 2)
        grid.addWidget(self._task, 2, 0)
        grid.addWidget(self.reading, 2, 1)
        grid.setColumnStretch(0, 1)
        self.hide()
        session.results.changed.connect(self._read)
        session.editing.opened.connect(self._read)

    @property
    def lesson(self) -> Lesson:
        return LESSONS[self.place]

    def turn_to(self, place: int) -> None:
        """Past the last step the path ends, and begins again the next time."""
        self.place, self.done, self._has_read = place % len(LESSONS), False, False
        self._settings.setValue("lesson", self.place)
        if place == len(LESSONS):
            self.switch.trigger()
            self._session.editing.noted.emit(CLOSING_WORDS)
            return
        self._heading.setText(f"{self.lesson.chapter}  ·  {place + 1} of {len(LESSONS)}")
        self._words.setText(self.lesson.words)
        self._task.setText(self.lesson.task)
        self.back.setEnabled(place > 0)
        self.next.setText("Finish" if place + 1 == len(LESSONS) else "Next")
        self._library.open_afresh(presets.path_of(self.lesson.preset))
        self._read()

    def _switch(self) -> None:
        self.setVisible(self.switch.isChecked())
        if self.switch.isChecked():
            self.turn_to(self.place)

    def _read(self) -> None:
        session, lesson = self._session, self.lesson
        if self.isHidden():
            return
        document = session.editing.document
        if document.source != presets.path_of(lesson.preset).resolve():
            self.switch.trigger()  # another scene has been chosen
            return
        if session.editing.scene.experiment != document.opened.experiment:
            self.reading.setText("Reset the scene to go on")
            return
        figure = lesson.read(session.results.result)
        if figure is None and session.results.busy and self._has_read:
            return  # the last reading stands until the next is known
        self._has_read = figure is not None
        self.done |= lesson.is_met_by(figure) and bool((answer := session.results.result.answer) and answer.final)
        self.reading.setText(f"{'✓  ' * self.done}{lesson.reading}: {'…' if figure is None else number(figure)}")
        restyle(self.reading, "role", "done" if self.done else "figure")
