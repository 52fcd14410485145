"""Pinning the present answer as a ghost."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from lab.experiments import solve
from lab.files.document import same_answer
from lab.presenting.pinned import PinnedAnswer
from lab.results.result import Result
from lab.scene.model import Scene
from widgets.controls.basic import action
from widgets.state.background_solver import BackgroundSolver
from widgets.state.session import Session


class Comparison(QObject):
    switched = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._background = session, BackgroundSolver(session, patient=False)
        self.pinned: Scene | None = None
        tip = "Pin the present answer as a ghost, to compare the next with"
        self.switch = action(self, "&Compare", self._switch, ["C"], tip)
        self.switch.setCheckable(True)
        session.editing.opened.connect(lambda: self.pin(None))

    def pin(self, scene: Scene | None) -> None:
        """The ghost is what is on show at once, and the converged answer as soon as there is one."""
        session, self.pinned = self._session, scene
        self.switch.setChecked(scene is not None)
        on_show = scene is not None and same_answer(scene, session.editing.scene)
        session.display.set_ghost(
            PinnedAnswer.of(session.results.shown.scene, session.results.result) if on_show else None
        )
        if scene and (session.results.busy or not on_show):
            job = partial(solve, scene, {"crowds"})
            self._background.start(job, partial(self._take_converged, scene), lambda: self.pinned is scene)

    def _switch(self) -> None:
        self.pin(None if self.pinned else self._session.editing.scene)
        self.switched.emit(self.pinned is not None)

    def _take_converged(self, scene: Scene, result: Result) -> None:
        if scene is self.pinned:
            self._session.display.set_ghost(PinnedAnswer.of(scene, result))
