"""The application, and the window in it."""

import logging
import signal
import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from lab.files.document import Document
from lab.runtime import kernels
from widgets.drawing.icons import icon
from widgets.drawing.theme import DARK, TYPE, font
from widgets.shell.menus import build_menus
from widgets.shell.window import Window
from widgets.state.background_solver import BackgroundSolver

SWITCH_INTERVAL = 0.0003
"""How long the window may have to wait for the interpreter while a worker has it. Python's default is 5 ms."""
_reported: set[str] = set()


def prepare(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.setFont(font(TYPE))
    application.setApplicationName("psilab")
    application.setWindowIcon(icon("psilab", DARK.steered))
    sys.setswitchinterval(SWITCH_INTERVAL)


def _report(kind: type[BaseException], fault: BaseException, trace: TracebackType | None) -> None:
    """The window shows what is logged. A fault in drawing may come with every frame, and is told once."""
    if (place := "".join(traceback.format_tb(trace)[-1:])) not in _reported:
        _reported.add(place)
        logging.getLogger(__name__).error("Something failed, and the scene is unharmed", exc_info=fault)


def make_window(documents: list[Document], settings: QSettings) -> Window:
    """A window with its menus, not yet shown."""
    build_menus(window := Window(documents, settings))
    return window


def launch(documents: list[Document], present: bool, size: tuple[int, int] | None) -> int:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    prepare(application)
    sys.excepthook = _report
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = make_window(
        documents, QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "psilab", "psilab")
    )
    window.show()
    BackgroundSolver(window.session, patient=False).start(kernels.compile_the_rest, lambda _: None)
    if present:
        window.presentation.enter(size)
    try:
        return application.exec()
    finally:
        window.session.close()
