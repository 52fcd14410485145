"""The open document, the worker that solves it, and the results on show. Every widget reads and edits through here."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from lab import experiments, kernels
from lab.diffusion.problem import Problem
from lab.document import Document, same_answer, shown_as
from lab.errors import InputError
from lab.experiments import Parts
from lab.experiments.results import Result
from lab.ghost import Ghost
from lab.scene.edits import Changes, build
from lab.scene.model import Scene
from lab.snapshot import Snapshot
from lab.tour import Cue
from lab.worker import News, Worker
from solvers.jit import Checkpoint
from widgets.moment import Moment
from widgets.theme import DARK, Theme
from widgets.views import view_of

PROMPT_SECONDS, LULL_SECONDS = 0.028, 0.08
"""After the first, a drag's edit does not wait for the next frame. After the second with no move, it is at rest."""
GRACE_MILLISECONDS = 250
"""How long the canvas waits for slow parts, before it shows a newer revision without them."""


class Session(QObject):
    """While the user edits, the canvas and each panel keep a snapshot until a newer one has all that they show."""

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
        self.fault = self._doing = ""
        self.compiling = kernels.need_compiling()
        self.ready = False
        """Whether the kernels are loaded, so that the window may call them too."""
        self.revision = 0
        self._finished = 0
        self._asked: dict[int, Snapshot] = {}
        """The revisions that the worker may still have news of, with no results."""
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MILLISECONDS)
        self._grace.timeout.connect(self._stop_waiting)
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
    def problem(self) -> Problem:
        return self._solving.problem

    @property
    def result(self) -> Any:
        """The canvas' own. Until the worker has caught up, it is that of an earlier scene."""
        return self.shown.result

    @property
    def revisions(self) -> dict[str, int]:
        """The revision of the scene that each part of that result belongs to."""
        return dict.fromkeys(self.shown.parts, self.shown.revision)

    @property
    def busy(self) -> bool:
        return self._finished < self.revision

    @property
    def is_being_edited(self) -> bool:
        return monotonic() < self._last_moved + LULL_SECONDS

    @property
    def activity(self) -> str:
        """What the worker is doing, in a word or two."""
        answer = self.newest.result.answer
        if not self.busy:
            return ""
        if self._doing:
            return f"{self._doing}…"
        if answer is None or self.newest.revision < self.revision:
            return "compiling, once…" if self.compiling else "solving…"
        return "sampling…" if answer.final else "refining…"

    def moment(self, time: float, panel: str | None = None) -> Moment:
        """What the canvas shows, or else a panel."""
        if panel:
            return self._moment(self.in_panels[panel], time)
        moment = self._moment(self.shown, time)
        if self.shown.revision == self.revision:
            return moment
        newest = replace(self._moment(self.newest, time), horizon=moment.result.horizon)
        return replace(moment, newest=newest, newer_scene=(self.scene, self.problem))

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
            if self.shown.revision == self.revision and self.result.ride:
                self._offer(replace(self.shown, result=replace(self.result, live=None)))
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
        if same_answer(self.scene, self._solving.scene):
            self.scene_changed.emit()
        else:
            before, scene = self._solving.scene, self.scene
            alike = (before.experiment, before.world.ranges, before.world.horizon) == (
                scene.experiment,
                scene.world.ranges,
                scene.world.horizon,
            )
            self._solve(afresh=not alike)

    def _solve(self, afresh: bool, known: Result | None = None, carry_on: bool = True) -> None:
        scene, revision = self.scene, self.revision + 1
        self._taken_over_at = self.time if carry_on and not afresh else 0.0
        self.revision, self.view = revision, view_of(scene)
        self._solving = self._asked[revision] = Snapshot.unsolved(revision, scene)
        if afresh:
            self.fault = ""
            self._start_from(self._solving.having(vars(known), False, True) if known else self._solving)
            if known:
                self._finished = revision
                self._worker.abandon(revision)
            self.result_changed.emit()
        self.scene_changed.emit()
        # Last, because the worker will at once compete for the interpreter. A listener may have moved on since.
        if not known and revision == self.revision:
            self._worker.submit(scene, revision, afresh, self.view.parts_on_canvas(scene.view))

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

    def _moment(self, snapshot: Snapshot, time: float) -> Moment:
        scene = self.scene if snapshot.revision == self.revision else shown_as(snapshot.scene, self.scene)
        caption, brush = (self.cue.caption, self.cue.brush) if self.cue else ("", None)
        return Moment(scene, snapshot.problem, snapshot.result, time, self.theme, self.ghost, caption, brush)

    def _start_from(self, snapshot: Snapshot) -> None:
        self._asked = {snapshot.revision: self._solving}
        self.first_revision: int = snapshot.revision
        """Nothing earlier may stay on show."""
        self.shown: Snapshot = snapshot
        self.newest: Snapshot = snapshot
        """The newest with an answer."""
        self.in_panels: dict[str, Snapshot] = dict.fromkeys(self.view.panels, snapshot)
        self._next_best: Snapshot | None = None
        self.plays: bool = snapshot.result.plays
        """Whether anything moves with time. The clock does not stop for an edit."""

    def _post(self, news: News) -> None:
        self._news.append(news)
        self._news_waits.emit()

    def _receive(self, news: News) -> None:
        asked = self._asked.get(news.revision)
        if asked is None:
            return
        self._doing = news.doing
        if news.finished:
            self._finished = max(self._finished, news.revision)
        if news.fault and news.revision == self.revision:
            # What is on show belongs to an earlier scene, and must not pass for this one's answer.
            self._start_from(asked)
            self.fault = _in_words(news.fault)
        elif news.so_far:
            former, parts = self.shown, dict(news.so_far)
            if "live" in parts and not self._taken_over_at:
                parts["live"] = None
            self._offer(asked.having(parts, news.hurried, news.finished))
            self.fault = ""
            if former.revision == news.revision and former.result.answer and "answer" in news.parts:
                self.refined.emit(former.result)
            if not news.hurried:
                self._asked = {revision: each for revision, each in self._asked.items() if revision >= news.revision}
        self.result_changed.emit()

    def _offer(self, snapshot: Snapshot) -> None:
        if snapshot.revision >= self.newest.revision:
            self.newest = snapshot
        for name, panel in self.view.panels.items():
            if snapshot.replaces(self.in_panels[name], panel.awaits):
                self.in_panels[name] = snapshot
        # The crowds also say how long the clock runs.
        reads = {"answer", "crowds", *self.view.parts_on_canvas(self.scene.view)}
        newer = snapshot.revision > self.shown.revision
        if snapshot.replaces(self.shown, reads) or (newer and snapshot.is_live):
            self._put_on_canvas(snapshot)
        elif newer and not snapshot.hurried:
            if self._next_best is None:
                self._grace.start()
            self._next_best = snapshot

    def _put_on_canvas(self, snapshot: Snapshot) -> None:
        self.shown, self.plays = snapshot, snapshot.result.plays or (self.plays and not snapshot.finished)
        if self._next_best and self._next_best.revision <= snapshot.revision:
            self._next_best = None

    def _stop_waiting(self) -> None:
        if self._next_best:
            self._put_on_canvas(self._next_best)
            self.result_changed.emit()


def _in_words(fault: Exception) -> str:
    if isinstance(fault, InputError):
        return str(fault)
    logging.getLogger(__name__).error("The solver failed", exc_info=fault)
    return f"The solver failed ({type(fault).__name__}: {str(fault)[:200]}). The scene is unharmed."
