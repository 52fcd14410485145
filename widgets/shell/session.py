"""The open document, the worker that solves it, and the result so far. Every widget reads and edits through here."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from PySide6.QtCore import QObject, Qt, Signal

from lab import experiments, kernels
from lab.document import Document, same_but_for_view
from lab.errors import InputError
from lab.experiments import Parts
from lab.experiments.steer.problem import Problem
from lab.experiments.steer.run import Result
from lab.scene.edits import Changes
from lab.scene.frame import Frame
from lab.scene.model import Scene
from lab.worker import News, Worker
from widgets.moment import Moment
from widgets.theme import DARK, Theme


class Session(QObject):
    opened = Signal()
    """Another document is on show."""
    scene_changed = Signal()
    result_changed = Signal()
    refined = Signal(Result)
    """A finer answer to the same scene has replaced the given one."""
    theme_changed = Signal()
    edit_waits = Signal()
    refused = Signal(str)
    _news_waits = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document, self.theme = document, DARK
        self.result, self.fault = Result(), ""
        self.problem = Problem.of(document.scene)
        self.ready = False
        """Whether the kernels are loaded, so that the window may call them too."""
        self.revision = 0
        self.revisions: dict[str, int] = {}
        """The revision of the scene that each part of the result belongs to."""
        self._oldest_shown = self._finished = 0
        self._solving = document.scene
        self._news: deque[News] = deque()
        self._news_waits.connect(self.take_news, Qt.ConnectionType.QueuedConnection)
        self._waiting: tuple[Changes, object] | None = None
        self._worker = Worker(self._post, self._run)
        self._solve(afresh=True)

    @property
    def scene(self) -> Scene:
        return self.document.scene

    @property
    def busy(self) -> bool:
        return self._finished < self.revision

    @property
    def activity(self) -> str:
        """What the worker is doing, in a word or two."""
        answer = self.result.answer
        if not self.busy:
            return ""
        if answer is None or self.revisions["answer"] < self.revision:
            return "solving…"
        return "sampling…" if answer.solution.final else "refining…"

    def moment(self, time: float) -> Moment:
        return Moment(self.scene, self.problem, self.result, time, self.theme)

    def show(self, document: Document) -> None:
        self.send_edits()
        self.document = document
        self._solve(afresh=True)
        self.opened.emit()

    def edit(self, changes: Changes, gesture: object = None) -> None:
        """Apply changes. If they are refused, say why, and leave the scene as it was."""
        try:
            self.change(lambda: self.document.edit(changes, gesture))
        except InputError as error:
            self.refused.emit(str(error))

    def edit_soon(self, changes: Changes, gesture: object) -> None:
        """For a drag, whose every edit replaces the last: only the latest is made, once a frame."""
        self._waiting = changes, gesture
        self.edit_waits.emit()

    def change(self, action: Callable[[], None]) -> None:
        """Do something to the document, such as an undo, and follow it."""
        self.send_edits()
        action()
        if same_but_for_view(self.scene, self._solving):
            self.scene_changed.emit()
        else:
            self._solve(afresh=Frame.of(self.scene.world) != self.problem.frame)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.theme_changed.emit()

    def send_edits(self) -> None:
        """Make the edit that waits, if one does."""
        waiting, self._waiting = self._waiting, None
        if waiting:
            self.edit(*waiting)

    def take_news(self) -> None:
        """Take in what the worker has published. A frame does so at the last moment, to show the very latest."""
        while self._news:
            self._receive(self._news.popleft())

    def close(self) -> None:
        self._worker.close()

    def _solve(self, afresh: bool) -> None:
        self._solving, self.problem = self.scene, Problem.of(self.scene)
        self.revision += 1
        if afresh:
            self._oldest_shown, self.result, self.revisions, self.fault = self.revision, Result(), {}, ""
            self.result_changed.emit()
        self.scene_changed.emit()
        # Last, because the worker will at once compete for the interpreter.
        self._worker.submit(self._solving, self.revision, afresh)

    def _run(self, scene: Scene, checkpoint: Callable[[], None]) -> Iterator[Parts]:
        if not self.ready:
            kernels.prepare(checkpoint)
            self.ready = True
        yield from experiments.run(scene, checkpoint)

    def _post(self, news: News) -> None:
        self._news.append(news)
        self._news_waits.emit()

    def _receive(self, news: News) -> None:
        if news.revision < self._oldest_shown:
            return
        former = self.result
        parts = {name: part for name, part in news.parts.items() if self.revisions.get(name, 0) <= news.revision}
        finer = "answer" in parts and self.revisions.get("answer") == news.revision
        self.result = replace(former, **parts)
        self.revisions |= dict.fromkeys(parts, news.revision)
        if news.finished:
            self._finished = max(self._finished, news.revision)
        if news.fault and news.revision == self.revision:
            # What is on show belongs to an earlier scene, and must not pass for this one's answer.
            self._oldest_shown, self.result, self.revisions = news.revision, Result(), {}
            self.fault = _in_words(news.fault)
        elif "answer" in parts:
            self.fault = ""
        if finer:
            self.refined.emit(former)
        self.result_changed.emit()


def _in_words(fault: Exception) -> str:
    if isinstance(fault, InputError):
        return str(fault)
    logging.getLogger(__name__).error("The solver failed", exc_info=fault)
    return f"The solver failed ({type(fault).__name__}: {str(fault)[:200]}). The scene is unharmed."
