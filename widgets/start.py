"""Starting Qt. Left to itself it aborts when it cannot, and blames the wrong library."""

import ctypes
import os
import sys
from pathlib import Path

from lab.errors import InputError

NO_SCREEN_NEEDED = "`psilab solve` and `psilab render` need none"
INSTALL = "install the package that has it (the README lists them)"


def start_without_a_screen() -> None:
    """On Windows the offscreen platform finds no fonts, and the usual one needs no screen."""
    if os.name != "nt":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    start_qt()


def start_qt() -> None:
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QFont, QFontInfo
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(f"Qt cannot start: {error}; {INSTALL}") from None

    def listen(kind: QtMsgType, _: object, words: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(f"psilab: {_why_not(words)}", file=sys.stderr, flush=True)
            os._exit(2)

    if not QApplication.instance():
        qInstallMessageHandler(listen)
        QApplication(sys.argv[:1])
        qInstallMessageHandler(None)
    if not QFontInfo(QFont()).family():
        raise InputError("there is no font to write with; install one, such as fonts-dejavu-core")


def _why_not(in_qts_words: str) -> str:
    import PySide6

    display, platform = os.environ.get("DISPLAY"), os.environ.get("QT_QPA_PLATFORM") or "xcb"
    if platform != "xcb":
        return f"Qt cannot start on the platform {platform!r}; unset QT_QPA_PLATFORM"
    if sys.platform != "linux":
        return in_qts_words
    if not display:
        return f"there is no display to open a window on; {NO_SCREEN_NEEDED}"
    try:
        ctypes.CDLL(str(Path(PySide6.__file__).parent / "Qt/plugins/platforms/libqxcb.so"))
    except OSError as error:
        return f"Qt cannot start: {error}; {INSTALL}"
    return f"the display {display} does not answer; set DISPLAY to one that does. {NO_SCREEN_NEEDED}"
