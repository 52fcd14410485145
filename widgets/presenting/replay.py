"""Playing the scene's tour in the window. The document stays as it is, so the tour can be played again."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from lab.errors import InputError
from lab.files.document import Document
from lab.presenting.tour import Tour, TourInstant
from lab.scene.edits import Changes, build
from lab.scene.model import Scene
from widgets.presenting.comparison import Comparison
from widgets.state.editing import Editing
from widgets.state.session import Session


class _OnTour:
    """An instant of a tour, on show in place of the document's scene."""

    def __init__(self, editing: Editing, instant: TourInstant) -> None:
        self._editing, self._view = editing, dict[str, object]()
        self.instant = instant

    @property
    def scene(self) -> Scene:
        return self.instant.scene

    def move_to(self, instant: TourInstant) -> None:
        self.instant = replace(instant, scene=build(instant.scene, self._view)) if self._view else instant

    def absorbs(self, changes: Changes) -> bool:
        """A change of view lies over the tour's own. A change of scene takes the tour's over as a new document,
        since the tour must still start from the preset's."""
        tables, title = {key.partition(".")[0] for key in changes}, self.scene.title
        if tables == {"tour"}:
            return False
        changed = build(self.scene, changes)
        if tables == {"view"}:
            self._view, self.instant = self._view | dict(changes), replace(self.instant, scene=changed)
            self._editing.show_stand_in(self)
            return True
        self._editing.fork(Document(build(self.instant.timed_scene, {"title": f"{title[:180]} (from the tour)"})))
        self._editing.noted.emit(
            f"You have taken over from the tour, in a copy. The tour itself is still in “{title}”."
        )
        return False


class Replay(QObject):
    changed = Signal()

    def __init__(self, session: Session, comparison: Comparison) -> None:
        super().__init__(session)
        self._session, self._playback, self._comparison = session, session.playback, comparison
        self._compiled: tuple[Scene, Tour | None, str] | None = None
        self._shown: tuple[Scene, int | None] | None = None
        """The document's scene that is being toured, and the step whose end is on show, if one was chosen."""
        self._ghost: Scene | None = None
        self.on_tour: _OnTour | None = None
        self.seconds = 0.0
        session.editing.leaving.connect(self.leave)
        session.editing.forked.connect(self._let_go)
        session.editing.scene_changed.connect(self._follow_document)
        session.playback.state_changed.connect(self.changed)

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
            self._session.editing.refused.emit(self.fault)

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
            self._session.editing.show_stand_in(None)

    def _let_go(self) -> None:
        self._shown = self._ghost = self._playback.driver = self.on_tour = None
        self._session.display.caption, self._session.display.brush = "", None
        self.seconds = 0.0
        self.changed.emit()

    def _compile(self) -> tuple[Tour | None, str]:
        scene = self._session.editing.document.scene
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
            cue: TourInstant = tour.at(self.seconds) if step is None else tour.within(step, 1.0)
        except InputError as error:  # between its two sound ends, a ramp may pass through a scene that is not
            self.leave()
            self._session.editing.refused.emit(str(error))
            return
        self._shown = self._session.editing.document.scene, step
        if cue.ghost is not self._ghost:
            self._ghost = cue.ghost
            self._comparison.pin(cue.ghost)
        editing, display = self._session.editing, self._session.display
        before = (editing.scene, display.caption) if self.on_tour else None
        self.on_tour = self.on_tour or _OnTour(editing, cue)
        self.on_tour.move_to(cue)
        display.caption, display.brush = cue.caption, cue.brush
        if before != (self.on_tour.scene, cue.caption):
            editing.show_stand_in(self.on_tour)
        self._playback.seek(cue.time)
        self.changed.emit()

    def _follow_document(self) -> None:
        if self._shown and self._shown[0] is not self._session.editing.document.scene:
            tour, step = self.tour, self._shown[1]
            if tour is None:
                self.leave()
            elif step is None:
                self.seek(self.seconds)
            else:
                self.show_step(min(step, len(tour.steps) - 1))
