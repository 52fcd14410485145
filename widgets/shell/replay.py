"""Playing the scene's tour in the window. The document stays as it is, so the tour can be played again."""

from PySide6.QtCore import QObject, Signal

from lab.errors import InputError
from lab.scene.model import Scene
from lab.tour import Cue, Tour
from widgets.shell.comparison import Comparison
from widgets.shell.playback import Playback
from widgets.shell.session import Session


class Replay(QObject):
    changed = Signal()

    def __init__(self, session: Session, playback: Playback, comparison: Comparison) -> None:
        super().__init__(session)
        self._session, self._playback, self._comparison = session, playback, comparison
        self._compiled: tuple[Scene, Tour | None, str] | None = None
        self._shown: tuple[Scene, int | None] | None = None
        """The document's scene that is being toured, and the step whose end is on show, if one was chosen."""
        self._ghost: Scene | None = None
        self.seconds = 0.0
        session.leaving.connect(self.leave)
        session.forked.connect(self._let_go)
        session.scene_changed.connect(self._follow_document)
        playback.state_changed.connect(self.changed)

    @property
    def tour(self) -> Tour | None:
        """None if there is no tour, or if it has a `fault`."""
        return self._compile()[0]

    @property
    def fault(self) -> str:
        return self._compile()[1]

    @property
    def playing(self) -> bool:
        return bool(self._playback.driver and self._playback.direction)

    def play_or_pause(self) -> None:
        if self.playing:
            self._playback.play(0)
        elif tour := self.tour:
            self.seek(self.seconds if self._shown and self.seconds < tour.seconds else 0.0)
            self._playback.play(1)
        elif self.fault:
            self._session.refused.emit(self.fault)

    def seek(self, seconds: float) -> None:
        if tour := self.tour:
            self.seconds = min(max(seconds, 0.0), tour.seconds)
            self._playback.driver = self._advance if self.seconds < tour.seconds else None
            self._show(tour, None)

    def show_step(self, number: int) -> None:
        """Pause on what a step leads to."""
        if (tour := self.tour) and number < len(tour.steps):
            self._playback.play(0)
            self.seconds, self._playback.driver = tour.begins[number + 1], None
            self._show(tour, number)

    def leave(self) -> None:
        """Go back to the preset's own scene."""
        if self._shown:
            if self._ghost:
                self._comparison.pin(None)
            self._let_go()
            self._session.show_cue(None)

    def _let_go(self) -> None:
        self._shown = self._ghost = self._playback.driver = None
        self.seconds = 0.0
        self.changed.emit()

    def _compile(self) -> tuple[Tour | None, str]:
        scene = self._session.document.scene
        if not self._compiled or self._compiled[0] is not scene:
            try:
                self._compiled = scene, Tour(scene) if scene.tour else None, ""
            except InputError as error:
                self._compiled = scene, None, str(error)
        return self._compiled[1:]

    def _advance(self, seconds: float) -> None:
        self.seek(self.seconds + seconds)
        if not self._playback.driver or (seconds < 0 and not self.seconds):
            self._playback.play(0)

    def _show(self, tour: Tour, step: int | None) -> None:
        try:
            cue: Cue = tour.at(self.seconds) if step is None else tour.within(step, 1.0)
        except InputError as error:  # between its two sound ends, a ramp may pass through a scene that is not
            self.leave()
            self._session.refused.emit(str(error))
            return
        self._shown = self._session.document.scene, step
        if cue.ghost is not self._ghost:
            self._ghost = cue.ghost
            self._comparison.pin(cue.ghost)
        self._session.show_cue(cue)
        self._playback.seek(cue.time)
        self.changed.emit()

    def _follow_document(self) -> None:
        if self._shown and self._shown[0] is not self._session.document.scene:
            tour, step = self.tour, self._shown[1]
            if tour is None:
                self.leave()
            elif step is None:
                self.seek(self.seconds)
            else:
                self.show_step(min(step, len(tour.steps) - 1))
