"""The results on show, and the worker that finds them. The worker's threads only post messages to a queue."""

import logging
import math
from dataclasses import replace
from queue import SimpleQueue
from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from lab.errors import InputError
from lab.experiments import Resumption
from lab.files.document import same_answer
from lab.results.result import Result
from lab.runtime.snapshot import Snapshot
from lab.runtime.worker import Failure, Message, Progress, Worker
from lab.scene.model import Scene
from widgets.views import view_of

GRACE_MILLISECONDS = 250
"""How long the canvas waits for slow parts, before it shows a newer revision without them."""


class Results(QObject):
    """While the user edits, the canvas and each panel keep a snapshot until a newer one has all that they show."""

    changed = Signal()
    refined = Signal(object)
    """A finer answer to the same scene, or its whole crowd, has replaced the given result."""
    followed = Signal()
    """The canvas has moved on to a later edit."""
    _posted = Signal()

    def __init__(self, scene: Scene, parent: QObject) -> None:
        super().__init__(parent)
        self.revision, self.fault = 0, ""
        self._scene, self._doing, self._finished = scene, "", 0
        self._time = self._resumed_at = 0.0
        self._began = self._took = 0.0
        self._known: tuple[Scene, Result] | None = None
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MILLISECONDS)
        self._grace.timeout.connect(self._stop_waiting)
        self._messages: SimpleQueue[Message] = SimpleQueue()
        self._posted.connect(self.receive, Qt.ConnectionType.QueuedConnection)
        self._worker = Worker(self._post)
        self.restart(scene)

    @property
    def result(self) -> Result:
        """The canvas' own. Until the worker has caught up, it is that of an earlier scene."""
        return self.shown.result

    @property
    def busy(self) -> bool:
        return self._finished < self.revision

    @property
    def activity(self) -> str:
        """What the worker is doing, in a word or two."""
        answer = self.newest.result.answer
        if not self.busy:
            return ""
        if self._doing:
            return f"{self._doing}…"
        if answer is None or self.newest.revision < self.revision:
            return "solving…"
        return "sampling…" if answer.final else "refining…"

    def seconds_until_followed(self) -> float:
        """Judging by the last preview, until the next is on the canvas; ∞ if none is due, or it is long overdue."""
        left = self._began + self._took - monotonic()
        return left if self.shown.revision < self.revision and left > -self._took / 2 else math.inf

    def remember(self, scene: Scene, result: Result) -> None:
        """Take a converged result, in case the next `restart` is for that scene."""
        self._known = scene, result

    def restart(self, scene: Scene) -> None:
        """Solve a scene that has nothing to do with what is on show."""
        known, self._known = self._known, None
        self._scene, self._resumed_at, self.fault = scene, 0.0, ""
        self.revision += 1
        if known and same_answer(known[0], scene):
            self._start_from(Snapshot(self.revision, scene, known[1], finished=True))
            self._finished = self.revision
            self._worker.abandon(self.revision)
        else:
            self._start_from(Snapshot.unsolved(self.revision, scene))
            self._submit(afresh=True)
        # Later, since until they have followed the scene, widgets may still hold another experiment's view.
        QTimer.singleShot(0, self, self.changed.emit)

    def follow(self, scene: Scene) -> None:
        """Solve an edited scene, unless the edit changes no answer."""
        before, self._scene = self._scene, scene
        if same_answer(scene, before):
            return
        if (before.experiment, before.ranges, before.horizon) != (scene.experiment, scene.ranges, scene.horizon):
            self.restart(scene)
        else:
            self._began = monotonic() if self.shown.revision == self.revision else self._began
            self.revision, self._resumed_at = self.revision + 1, self._time
            self._submit()

    def follow_clock(self, time: float) -> None:
        """Once the clock goes back past the last edit, the scene's own result takes the place of a resumed one."""
        self._time = time
        if time < self._resumed_at and self.result.is_resumed:
            self._resumed_at, own = 0.0, self.result.continuing(None)
            if self.shown.revision == self.revision and own.horizon:
                self._offer(replace(self.shown, result=own))
                self.changed.emit()
            else:
                self.revision += 1
                self._submit()

    def receive(self) -> None:
        """Take in what the worker has posted. A frame does so at the last moment, to show the very latest."""
        while not self._messages.empty():
            if (message := self._messages.get()).revision >= self._oldest_wanted:
                self._take(message)
                self.changed.emit()

    def close(self) -> None:
        self._worker.close()

    def _submit(self, afresh: bool = False) -> None:
        scene, resumption = self._scene, Resumption(self.result, self._resumed_at)
        wanted = view_of(scene).parts_on_canvas(scene.view)
        self._worker.submit(Snapshot.unsolved(self.revision, scene), afresh, wanted, resumption)

    def _start_from(self, snapshot: Snapshot) -> None:
        self._oldest_wanted: int = snapshot.revision
        self.first_revision: int = snapshot.revision
        """Nothing earlier may stay on show."""
        self.shown: Snapshot = snapshot
        self.newest: Snapshot = snapshot
        """The newest with an answer."""
        self.in_panels: dict[str, Snapshot] = dict.fromkeys(view_of(snapshot.scene).panels, snapshot)
        self._next_best: Snapshot | None = None
        self.plays: bool = snapshot.result.plays
        """Whether anything moves with time. The clock does not stop for an edit."""

    def _post(self, message: Message) -> None:
        self._messages.put(message)
        self._posted.emit()

    def _take(self, message: Message) -> None:
        self._doing = message.doing if isinstance(message, Progress) else ""
        if isinstance(message, Failure) or (isinstance(message, Snapshot) and message.finished):
            self._finished = max(self._finished, message.revision)
        if isinstance(message, Failure) and message.revision == self.revision:
            # What is on show belongs to an earlier scene, and must not pass for this one's answer.
            self._start_from(Snapshot.unsolved(self.revision, self._scene))
            self.fault = _in_words(message.error)
        elif isinstance(message, Snapshot) and message.result.parts:
            former, self.fault = self.shown, ""
            self._offer(message if self._resumed_at else replace(message, result=message.result.continuing(None)))
            if former.revision == message.revision and _looks_finer(message.result, former.result):
                self.refined.emit(former.result)
            if not message.is_urgent:
                self._oldest_wanted = message.revision

    def _offer(self, snapshot: Snapshot) -> None:
        if snapshot.revision >= self.newest.revision:
            self.newest = snapshot
        view = view_of(self._scene)
        for name, panel in view.panels.items():
            if snapshot.replaces(self.in_panels[name], panel.awaits):
                self.in_panels[name] = snapshot
        # The crowds also say how long the clock runs.
        reads = {"answer", "crowds", *view.parts_on_canvas(self._scene.view)}
        newer = snapshot.revision > self.shown.revision
        if snapshot.replaces(self.shown, reads) or (newer and snapshot.result.is_resumed):
            self._put_on_canvas(snapshot)
        elif newer and not snapshot.is_urgent:
            if self._next_best is None:
                self._grace.start()
            self._next_best = snapshot

    def _put_on_canvas(self, snapshot: Snapshot) -> None:
        if snapshot.revision > self.shown.revision:
            self._began, self._took = monotonic(), monotonic() - self._began
            self.followed.emit()
        self.shown, self.plays = snapshot, snapshot.result.plays or (self.plays and not snapshot.finished)
        if self._next_best and self._next_best.revision <= snapshot.revision:
            self._next_best = None

    def _stop_waiting(self) -> None:
        if self._next_best:
            self._put_on_canvas(self._next_best)
            self.changed.emit()


def _looks_finer(result: Result, former: Result) -> bool:
    return bool(former.answer and former.answer is not result.answer) or 0 < 2 * former.crowd_size <= result.crowd_size


def _in_words(fault: Exception) -> str:
    if isinstance(fault, InputError):
        return str(fault)
    logging.getLogger(__name__).error("The solver failed", exc_info=fault)
    return f"The solver failed ({type(fault).__name__}: {str(fault)[:200]}). The scene is unharmed."
