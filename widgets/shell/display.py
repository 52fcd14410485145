"""Qt aborts, with a misleading message, when Linux has no display or lacks a library. This looks first."""

import ctypes
import os
import sys
from pathlib import Path

import PySide6

from lab.errors import InputError


def check_display() -> None:
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM") or os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise InputError("there is no display to open a window on; `psilab solve` and `psilab render` need none")
    try:
        ctypes.CDLL(str(Path(PySide6.__file__).parent / "Qt/plugins/platforms/libqxcb.so"))
    except OSError as error:
        raise InputError(f"Qt cannot start: {error}; install the package that has it, or use ./run") from None
