"""Starting Qt, and the window in it."""

import signal
import sys

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from lab.document import Document
from widgets.icons import icon
from widgets.shell.display import check_display
from widgets.shell.window import Window
from widgets.theme import DARK, TYPE, font

SWITCH_INTERVAL = 0.0003
"""How long the window may have to wait for the interpreter while a worker has it. Python's default is 5 ms."""


def prepare(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.setFont(font(TYPE))
    application.setApplicationName("psilab")
    application.setWindowIcon(icon("psilab", DARK.steered))
    sys.setswitchinterval(SWITCH_INTERVAL)


def launch(documents: list[Document], present: bool, size: tuple[int, int] | None) -> int:
    check_display()
    application = QApplication(sys.argv[:1])
    prepare(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = Window(documents, QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "psilab", "psilab"))
    window.show()
    if present:
        window.presentation.enter(size)
    try:
        return application.exec()
    finally:
        window.session.close()
