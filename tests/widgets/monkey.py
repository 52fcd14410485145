"""Seeded random actions in the real window. For a long run:  python -m tests.widgets.monkey ACTIONS [SEED]"""

import faulthandler
import gc
import logging
import math
import random
import re
import sys
import tempfile
import threading
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QProgressDialog,
    QSlider,
    QToolButton,
)

import presets
from lab.experiments.grid.agents import NAMES
from lab.files.document import Document
from lab.files.preset_file import as_text
from widgets.export import dialog as export_dialog
from widgets.files import library
from widgets.shell.application import make_window

LEFT = Qt.MouseButton.LeftButton
TYPED = ["0", "1", "0.3", "-2", "40", "1e-5", "0.5, 0.5", "-3, 3", "x^2", "5*sin(3*x)*t", "x > 1", "a*(", "<b>", "1e99"]
ACTIONS_IN_A_LIFE, PATIENCE = 500, 120
"""The window is closed after so many, whatever it is doing. An action that takes so many seconds has hung."""


class Monkey:
    def __init__(self, window, seed, folder):
        self.window, self.random, self.folder = window, random.Random(seed), folder
        window.library.ask_for_name = self._name_a_file
        self._impatience = QTimer(window, interval=3000)
        self._impatience.timeout.connect(self._cancel_long_work)
        self._impatience.start()
        self.weights = {self.drag: 8, self.slide: 4, self.command: 8, self.press: 2, self.switch: 1, self.save: 0.3}
        self.weights |= {self.turn: 0.5, self.wait: 6, self.set: 3, self.type: 2, self.choose: 1, self.load: 0.3}
        self.weights |= {self.open_dialog: 0.15, self.close_dialogs: 1}

    def act(self):
        deed = self.random.choices(list(self.weights), list(self.weights.values()))[0]
        if not QApplication.activeModalWidget() or deed in (self.type, self.choose, self.press, self.close_dialogs):
            deed()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as a running event loop would
        session = self.window.session
        assert "solver failed" not in session.results.fault, (session.results.fault, as_text(session.editing.scene))
        rows = [row.figure for card in self.window.panels.cards.values() for row in card.card.rows]
        words = [each.text() for each in self._visible(QLabel) if each is not self.window.message]
        assert not re.search(r"\bnan\b", " ".join(rows + words)), (rows, words, as_text(session.editing.scene))
        solution = getattr(session.results.result.answer, "solution", None)
        assert not (solution and math.isnan(solution.value)), as_text(session.editing.scene)

    def drag(self):
        rings = list(self.window.canvas.handles.values())
        self._drag(
            self.window.canvas, self.random.choice(rings).toPoint() if rings and self.random.random() < 0.3 else None
        )

    def slide(self):
        if sliders := self._visible(QSlider):
            self._drag(self.random.choice(sliders))

    def command(self):
        asking = ("…", "Quit", "&Save", "Shortcuts", "Full Screen")
        commands = [each for each in self.window.actions() if not any(word in each.text() for word in asking)]
        self.random.choice([each for each in commands if each.isVisible() and "Copy" not in each.text()]).trigger()

    def press(self):
        if buttons := [
            each for each in self._visible(QAbstractButton) if not (isinstance(each, QToolButton) and each.menu())
        ]:
            self.random.choice(buttons).click()

    def type(self):
        if boxes := self._visible(QLineEdit) + self._visible(QPlainTextEdit):
            (box := self.random.choice(boxes)).selectAll()
            QTest.keyClicks(box, self.random.choice(TYPED))
            QTest.keyClick(box, self.random.choice([Qt.Key.Key_Return, Qt.Key.Key_Escape]))

    def choose(self):
        if menus := [each for each in self._visible(QComboBox) if each.count()]:
            (menu := self.random.choice(menus)).setCurrentIndex(self.random.randrange(menu.count()))
            menu.activated.emit(menu.currentIndex())

    def open_dialog(self):
        self.close_dialogs()
        self.random.choice([self.window.sweeps.ask, self.window.exports.picture, self.window.exports.video]).trigger()

    def close_dialogs(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()

    def load(self):
        if saved := sorted(self.folder.glob("*.toml")):
            self.window.library.open(self.random.choice(saved))

    def set(self):
        scene, scale = self.window.session.editing.scene, 10 ** self.random.uniform(-1.5, 1.5)
        choices = [
            {"world.noise": (scene.axes[0].noise if scene.axes else 1) * scale},
            {"world.horizon": self.random.choice([None, scale])},
            {"risk.theta": self.random.uniform(-3, 1.5) / (scene.temperature or 1)},
            {"start.spread": scale / 20},
            {"cost.goal": f"x > {self.random.uniform(*(scene.axes[0].bounds if scene.axes else (0, 1)))}"},
            {"sampling.crowd": self.random.choice([1, 7, 300])},
            {self.random.choice(["grid.left", "grid.right"]): self.random.choice(NAMES)},
            {"world.horizon": self.random.choice([None, 1, 30]), "grid.summed": scale > 1},
            {"view.panels": list(self.window.session.view.panels)},
            {"experiment": self.random.choice(["steer", "duality", "exit", "hopf-cole", "condition", "walk"])},
        ]
        self.window.session.editing.edit(self.random.choice(choices))

    def switch(self):
        self.window.library.open(presets.path_of(self.random.choice(presets.names())))

    def save(self):
        self.window.library.save_to(self.folder / f"{self.random.randrange(4)}.toml")

    def turn(self):
        self.window.turn_to(self.random.randrange(3))

    def wait(self):
        until = time.monotonic() + self.random.choice([0.01, 0.03, 0.15])
        while time.monotonic() < until:
            QApplication.processEvents()
            time.sleep(0.004)

    def _visible(self, kind):
        """Behind a modal dialog, nothing can be reached."""
        return [
            each for each in (QApplication.activeModalWidget() or self.window).findChildren(kind) if each.isVisible()
        ]

    def _cancel_long_work(self):
        for dialog in self.window.findChildren(QProgressDialog):
            dialog.cancel()

    def _name_a_file(self, parent, heading, kind, suffix):
        """A clip would take the rest of the run."""
        return None if suffix in (".mp4", ".gif", ".npz") else self.folder / f"out{suffix}"

    def _drag(self, widget, first=None):
        points = [
            QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height())) for _ in range(3)
        ]
        QTest.mousePress(widget, LEFT, pos=first or points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, LEFT, pos=points[-1])


def live(seed, folder, actions):
    """One window, from its opening to its closing."""
    settings = QSettings(f"{folder}/settings.ini", QSettings.Format.IniFormat)
    window = make_window([Document.open(presets.path_of(random.Random(seed).choice(presets.names())))], settings)
    window.resize(1280, 720)
    window.show()
    monkey = Monkey(window, seed, folder)
    try:
        for _ in range(actions):
            faulthandler.dump_traceback_later(PATIENCE, exit=True)
            monkey.act()
        monkey.switch()
    finally:
        began = time.monotonic()
        window.close()
        window.deleteLater()
    return time.monotonic() - began


def main(actions, seed=0):
    """Gives the number of faults. After each window, it prints what is left behind."""
    application, faults = QApplication([]), []
    library.tell = export_dialog.tell = lambda *_: library.Choice.Discard
    sys.excepthook = lambda *fault: (faults.append(fault[1]), sys.__excepthook__(*fault))
    logging.basicConfig()
    logging.getLogger().handlers[0].addFilter(lambda record: faults.append(record) or True)
    with tempfile.TemporaryDirectory() as folder:
        for done in range(0, actions, ACTIONS_IN_A_LIFE):
            closing = live(seed + done, Path(folder), min(ACTIONS_IN_A_LIFE, actions - done))
            application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
            widgets, threads = application.allWidgets(), threading.active_count() - 1
            print(f"{done:6}: closed in {closing:.2f} s, leaving {len(gc.get_objects()):,} objects", flush=True)
            assert (widgets, threads) == ([], 0)
    return len(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
