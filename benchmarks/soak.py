"""Memory under long use: the seeded monkey in a real window, for three minutes or as many as are given.

It does as much in a minute as a person does in many. Memory is read after each tenth, with the same scene on show.
"""

import gc
import json
import sys
import tempfile
import time
from pathlib import Path

import psutil
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

import presets
from benchmarks.scenes import document_of
from benchmarks.window import spin_until
from tests.widgets.monkey import Monkey
from widgets.export import dialog
from widgets.files import library
from widgets.shell.application import make_window


def measure(minutes: float) -> dict[str, object]:
    application, megabytes, actions = QApplication([]), [], 0
    library.tell = dialog.tell = lambda *_: library.Choice.Discard
    with tempfile.TemporaryDirectory() as folder:
        window = make_window([document_of(presets.OPENING)], QSettings(f"{folder}/s.ini", QSettings.Format.IniFormat))
        window.show()
        monkey = Monkey(window, 0, Path(folder))
        for _ in range(10):
            until = time.monotonic() + 6 * minutes
            while time.monotonic() < until:
                monkey.act()
                actions += 1
            monkey.close_dialogs()
            window.library.show(document_of(presets.OPENING))
            spin_until(lambda: not window.session.results.busy)
            gc.collect()
            megabytes.append(round(psutil.Process().memory_info().rss / 2**20))
        window.close()
    application.quit()
    return {"actions": actions, "megabytes": megabytes}


if __name__ == "__main__":
    print(json.dumps(measure(float(sys.argv[1]) if sys.argv[1:] else 3)))
