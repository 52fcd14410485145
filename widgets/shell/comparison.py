"""Pinning the present answer as a ghost."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from lab.document import same_answer
from lab.experiments import finish
from lab.experiments.results import Result
from lab.ghost import Ghost
from lab.scene.model import Scene
from widgets.shell.backstage import Backstage
from widgets.shell.controls import action
from widgets.shell.session import Session


class Comparison(QObject):
    switched = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._backstage = session, Backstage(session, patient=False)
        self.pinned: Scene | None = None
        tip = "Pin the present answer as a ghost, to compare the next with"
        self.switch = action(self, "&Compare", self._switch, ["C"], tip)
        self.switch.setCheckable(True)
        session.opened.connect(lambda: self.pin(None))

    def pin(self, scene: Scene | None) -> None:
        """The ghost is what is on show at once, and the converged answer as soon as there is one."""
        session, self.pinned = self._session, scene
        self.switch.setChecked(scene is not None)
        on_show = scene is not None and same_answer(scene, session.scene)
        session.set_ghost(Ghost.of(session.shown.scene, session.result) if on_show else None)
        if scene and (session.busy or not on_show):
            job = partial(finish, scene, {"crowds"})
            self._backstage.start(job, partial(self._settle, scene), lambda: self.pinned is scene)

    def _switch(self) -> None:
        self.pin(None if self.pinned else self._session.scene)
        self.switched.emit(self.pinned is not None)

    def _settle(self, scene: Scene, result: Result) -> None:
        if scene is self.pinned:
            self._session.set_ghost(Ghost.of(scene, result))
