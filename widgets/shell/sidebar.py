"""The left side of the window: the browser, the scene's editor or the tour's, one at a time."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabBar, QVBoxLayout, QWidget

from widgets.browsing.browser import Browser
from widgets.controls.basic import push_button
from widgets.editor.pages import ScenePage, TourPage
from widgets.files.library import Library
from widgets.panels.about import About
from widgets.presenting.replay import Replay
from widgets.state.session import Session

SCENES, EDIT, TOUR = range(3)


class Sidebar(QWidget):
    """An editor is made when it is first shown, which keeps it out of the time to launch."""

    turned = Signal()

    def __init__(self, session: Session, library: Library, replay: Replay) -> None:
        super().__init__()
        self._session, self._replay = session, replay
        self.browser, self.about = Browser(session, library), About(session)
        first = self._first = QVBoxLayout(scenes := QWidget())
        first.setContentsMargins(0, 0, 0, 0)
        first.addWidget(self.browser, 1)
        first.addWidget(self.about)
        self.pages: dict[int, QWidget] = {SCENES: scenes}
        self._stack = QStackedWidget()
        self._stack.addWidget(scenes)
        self.tabs = QTabBar(drawBase=False, expanding=True)
        self.tabs.setAccessibleName("Sidebar")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tips = {"Scenes": "Browse the presets", "Edit": "Edit any key of the scene", "Tour": "Edit the tour's steps"}
        for name, tip in tips.items():
            self.tabs.setTabToolTip(self.tabs.addTab(name), tip)
        self.tabs.currentChanged.connect(self._turn)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.tabs)
        column.addWidget(self._stack)

    def offer(self, does: QAction) -> None:
        """A button above the browser."""
        made = push_button(does.text().replace("&", "").capitalize(), does.toolTip())
        made.clicked.connect(does.trigger)
        self._first.insertWidget(0, made)

    def _turn(self, page: int) -> None:
        if page not in self.pages:
            self.pages[page] = ScenePage(self._session) if page == EDIT else TourPage(self._session, self._replay)
            self._stack.addWidget(self.pages[page])
        if page == EDIT:
            self._replay.leave()
        self._stack.setCurrentWidget(self.pages[page])
        self.turned.emit()
