"""The state of one window: its document, the results, the display settings and the clock, wired together."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from lab.files.document import Document, shown_as
from lab.presenting.clock import pace_of
from lab.runtime.snapshot import Snapshot
from widgets.drawing.render_state import RenderState
from widgets.state.display import Display
from widgets.state.editing import Editing
from widgets.state.playback import Playback
from widgets.state.results import Results
from widgets.views import view_of
from widgets.views.view import View


class Session(QObject):
    closing = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.closed = False
        self.editing, self.results = Editing(document, self), Results(document.scene, self)
        self.display, self.playback = Display(self), Playback(self)
        # These come before any widget's, so that the worker starts at once and widgets find the new revision.
        self.editing.replaced.connect(lambda: self.results.restart(self.editing.scene))
        self.editing.scene_changed.connect(self._follow_scene)
        self.results.followed.connect(self.playback.hurry)
        self.playback.seconds_until_news = self.results.seconds_until_followed
        self.playback.moved.connect(lambda: self.results.follow_clock(self.playback.time))

    @property
    def view(self) -> View:
        return view_of(self.editing.scene)

    def render_state(self, time: float, panel: str | None = None) -> RenderState:
        """What the canvas shows at a share of the horizon, or else what a panel does."""
        results = self.results
        state = self._state_of(results.in_panels[panel] if panel else results.shown, time)
        if panel or results.shown.revision == results.revision:
            return state
        newest = replace(self._state_of(results.newest, time), horizon=state.result.horizon, crowds=state.result.crowds)
        return replace(state, newest=newest, newer_scene=self.editing.scene)

    def close(self) -> None:
        self.closed = True
        self.closing.emit()
        self.results.close()

    def _follow_scene(self) -> None:
        self.results.follow(self.editing.scene)
        self.playback.scene_pace = pace_of(self.editing.scene)

    def _state_of(self, snapshot: Snapshot, time: float) -> RenderState:
        scene, display = self.editing.scene, self.display
        if snapshot.revision != self.results.revision:
            scene = shown_as(snapshot.scene, scene)
        overlays = display.ghost, display.caption, display.brush
        return RenderState(scene, snapshot.result, time, display.theme, *overlays, rolling_in=self.playback.rolling_in)
