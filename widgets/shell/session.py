"""The open document, the worker that solves it, and the result so far. Every widget reads and edits through here."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from lab import experiments, kernels
from lab.diffusion.problem import Problem
from lab.document import Document, same_answer
from lab.errors import InputError
from lab.experiments import Parts
from lab.experiments.results import Result
from lab.ghost import Ghost
from lab.scene.edits import Changes, build
from lab.scene.model import Scene
from lab.tour import Cue
from lab.worker import News, Worker
from solvers.jit import Checkpoint
from widgets.moment import Moment
from widgets.theme import DARK, Theme
from widgets.views import view_of

PROMPT_SECONDS, LULL_SECONDS = 0.028, 0.08
"""After the first, a drag's edit does not wait for the next frame. After the second with no move, it is at rest."""


class Session(QObject):
    leaving = Signal()
    opened = Signal()
    """Another document is on show."""
    forked = Signal(Document)
    """The user has taken over from this one's tour, in a new document."""
    scene_changed = Signal()
    result_changed = Signal()
    refined = Signal(object)
    """A finer answer to the same scene has replaced the given one."""
    theme_changed = Signal()
    edit_waits = Signal()
    refused = Signal(str)
    noted = Signal(str)
    closing = Signal()
    _news_waits = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document, self.theme = document, DARK
        self.scale, self.presenting, self.closed = 1.0, False, False
        self.cue: Cue | None = None
        self._tour_view: dict[str, object] = {}
        self.ghost: Ghost | None = None
        self.view = view_of(document.scene)
        self.result: Any = self._no_result()
        self.fault = self._doing = ""
        self.problem = Problem.of(document.scene)
        self.compiling = kernels.need_compiling()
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
        self._last_moved = self._last_sent = 0.0
        self.time = self._taken_over_at = 0.0
        """The time on show, from which a live experiment carries on after an edit."""
        self._worker = Worker(self._post, self._run)
        self._solve(afresh=True)

    @property
    def scene(self) -> Scene:
        return self.cue.scene if self.cue else self.document.scene

    @property
    def busy(self) -> bool:
        return self._finished < self.revision

    @property
    def is_being_edited(self) -> bool:
        return monotonic() < self._last_moved + LULL_SECONDS

    @property
    def activity(self) -> str:
        """What the worker is doing, in a word or two."""
        answer = self.result.answer
        if not self.busy:
            return ""
        if self._doing:
            return f"{self._doing}…"
        if answer is None or self.revisions["answer"] < self.revision:
            return "compiling, once…" if self.compiling else "solving…"
        return "sampling…" if answer.final else "refining…"

    def moment(self, time: float) -> Moment:
        caption, brush = (self.cue.caption, self.cue.brush) if self.cue else ("", None)
        return Moment(self.scene, self.problem, self.result, time, self.theme, self.ghost, caption, brush)

    def show(self, document: Document, result: Result | None = None) -> None:
        """`result` is the document's converged one, if that is known."""
        self.send_edits()
        self.leaving.emit()
        self.document = document
        self._solve(afresh=True, known=result)
        self.opened.emit()

    def show_cue(self, cue: Cue | None) -> None:
        """Show a moment of a tour in place of the document's scene, or with None go back to that."""
        former, self._tour_view = self.cue, self._tour_view if cue else {}
        self.cue = cue and replace(cue, scene=build(cue.scene, self._tour_view) if self._tour_view else cue.scene)
        if not (former and self.cue and (former.scene, former.caption) == (self.cue.scene, self.cue.caption)):
            self._follow()

    def apply(self, changes: Changes, gesture: object = None) -> None:
        """Make changes, or raise InputError and leave the scene as it was.

        During a tour, a change of view lies over the tour's own. A change of scene takes the tour's over as a new
        document, since the tour must still start from the preset's.
        """
        tables = {key.partition(".")[0] for key in changes}
        if self.cue and tables == {"view"}:
            build(self.scene, changes)
            self._tour_view = self._tour_view | dict(changes)
            self.show_cue(self.cue)
            return
        if self.cue and tables != {"tour"}:
            build(self.scene, changes)
            toured, title = self.document, self.scene.title
            self.document = Document(build(self.cue.timed_scene, {"title": f"{title[:180]} (from the tour)"}))
            self.cue, self._tour_view = None, {}
            self.forked.emit(toured)
            self.noted.emit(f"You have taken over from the tour, in a copy. The tour itself is still in “{title}”.")
        self.change(lambda: self.document.edit(changes, gesture))

    def edit(self, changes: Changes, gesture: object = None) -> None:
        """As `apply`, but if the changes are refused, say why."""
        try:
            self.apply(changes, gesture)
        except InputError as error:
            self.refused.emit(str(error))

    def edit_soon(self, changes: Changes, gesture: object) -> None:
        """For a drag, whose every edit replaces the last: only the latest is made, once a frame at most."""
        self._waiting, self._last_moved = (changes, gesture), monotonic()
        self.edit_waits.emit()
        if self._last_moved > self._last_sent + PROMPT_SECONDS:
            self.send_edits()

    def change(self, action: Callable[[], None]) -> None:
        """Do something to the document, such as an undo, and follow it."""
        self.send_edits()
        action()
        self._follow()

    def follow_clock(self, time: float) -> None:
        """Once the clock goes back past the last edit, the scene's own episode takes the place of the live one."""
        self.time = time
        if time < self._taken_over_at and getattr(self.result, "live", None):
            self._taken_over_at = 0.0
            if self.revisions.get("ride") == self.revision:
                self.result = replace(self.result, live=None)
                self.result_changed.emit()
            else:
                self._solve(afresh=False, carry_on=False)

    def set_ghost(self, ghost: Ghost | None) -> None:
        self.ghost = ghost
        self.result_changed.emit()

    def set_scale(self, scale: float, presenting: bool) -> None:
        self.scale, self.presenting = scale, presenting
        self.theme_changed.emit()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.theme_changed.emit()

    def send_edits(self) -> None:
        """Make the edit that waits, if one does."""
        waiting, self._waiting = self._waiting, None
        if waiting:
            self._last_sent = monotonic()
            self.edit(*waiting)

    def take_news(self) -> None:
        """Take in what the worker has published. A frame does so at the last moment, to show the very latest."""
        while self._news:
            self._receive(self._news.popleft())

    def close(self) -> None:
        self.closed = True
        self.closing.emit()
        self._worker.close()

    def _follow(self) -> None:
        if same_answer(self.scene, self._solving):
            self.scene_changed.emit()
        else:
            before, scene = self._solving, self.scene
            alike = (before.experiment, before.world.ranges, before.world.horizon) == (
                scene.experiment,
                scene.world.ranges,
                scene.world.horizon,
            )
            self._solve(afresh=not alike)

    def _solve(self, afresh: bool, known: Result | None = None, carry_on: bool = True) -> None:
        scene = self._solving = self.scene
        self._taken_over_at = self.time if carry_on and not afresh else 0.0
        self.problem, self.view = Problem.of(scene), view_of(scene)
        revision = self.revision = self.revision + 1
        if afresh:
            self._oldest_shown, self.result, self.revisions, self.fault = revision, known or self._no_result(), {}, ""
            if known:
                self._finished, self.revisions = revision, dict.fromkeys(vars(known), revision)
                self._worker.abandon(revision)
            self.result_changed.emit()
        self.scene_changed.emit()
        # Last, because the worker will at once compete for the interpreter. A listener may have moved on since.
        if not known and revision == self.revision:
            self._worker.submit(scene, revision, afresh)

    def _run(self, scene: Scene, checkpoint: Checkpoint) -> Iterator[Parts]:
        former, time = self.result, self.time if self._taken_over_at else 0.0
        if not self.ready:
            kernels.prepare(checkpoint)
            self.ready = True
        self.compiling = kernels.need_compiling(kernels.group_of(scene))
        kernels.prepare_for(scene, checkpoint)
        self.compiling = False
        steps = experiments.resume(scene, former, time, checkpoint)
        del former
        yield from steps

    def _no_result(self) -> Result:
        return experiments.experiment_of(self.scene).result()

    def _post(self, news: News) -> None:
        self._news.append(news)
        self._news_waits.emit()

    def _receive(self, news: News) -> None:
        if news.revision < self._oldest_shown:
            return
        former, self._doing = self.result, news.doing
        parts = {name: part for name, part in news.parts.items() if self.revisions.get(name, 0) <= news.revision}
        finer = (
            parts.get("answer", former.answer) is not former.answer and self.revisions.get("answer") == news.revision
        )
        self.result = replace(former, **parts)
        self.revisions |= dict.fromkeys(parts, news.revision)
        if news.finished:
            self._finished = max(self._finished, news.revision)
        if news.fault and news.revision == self.revision:
            # What is on show belongs to an earlier scene, and must not pass for this one's answer.
            self._oldest_shown, self.result, self.revisions = news.revision, self._no_result(), {}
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
