"""Seeded random actions in the real window. For a long run:  python -m tests.widgets.monkey ACTIONS [SEED]"""

import random
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QSlider

import presets
from lab.document import Document
from lab.experiments.gridworld.cast import NAMES
from widgets.shell import library
from widgets.shell.window import Window

LEFT = Qt.MouseButton.LeftButton


class Monkey:
    def __init__(self, window, seed, folder):
        self.window, self.random, self.folder = window, random.Random(seed), folder
        self.weights = {self.drag: 8, self.slide: 4, self.command: 8, self.press: 2, self.switch: 1, self.save: 0.3}
        self.weights |= {self.turn: 0.5, self.wait: 6, self.set: 3}

    def act(self):
        deed = self.random.choices(list(self.weights), list(self.weights.values()))[0]
        deed()
        QApplication.processEvents()
        assert "solver failed" not in self.window.session.fault, (self.window.session.fault, self.window.session.scene)

    def drag(self):
        rings = list(self.window.canvas.handles.values())
        self._drag(
            self.window.canvas, self.random.choice(rings).toPoint() if rings and self.random.random() < 0.3 else None
        )

    def slide(self):
        if sliders := [each for each in self.window.findChildren(QSlider) if each.isVisible()]:
            self._drag(self.random.choice(sliders))

    def command(self):
        asking = ("…", "Quit", "&Save", "Shortcuts", "Full Screen")
        commands = [each for each in self.window.actions() if not any(word in each.text() for word in asking)]
        self.random.choice([each for each in commands if each.isVisible() and "Copy" not in each.text()]).trigger()

    def press(self):
        buttons = [each for each in self.window.findChildren(QPushButton) if each.isVisible()]
        if buttons:
            self.random.choice(buttons).click()

    def set(self):
        scene, scale = self.window.session.scene, 10 ** self.random.uniform(-1.5, 1.5)
        choices = [
            {"world.noise": scene.world.noise * scale},
            {"world.horizon": self.random.choice([None, scale])},
            {"risk.theta": self.random.uniform(-3, 1.5) / scene.cost.lambda_},
            {"start.spread": scale / 20},
            {"cost.goal": f"x > {self.random.uniform(*scene.world.x)}"},
            {"sampling.crowd": self.random.choice([1, 7, 300])},
            {self.random.choice(["grid.left", "grid.right"]): self.random.choice(NAMES)},
            {"world.horizon": self.random.choice([None, 1, 30]), "grid.summed": scale > 1},
            {"view.panels": list(self.window.session.view.panels)},
            {"experiment": self.random.choice(["steer", "duality", "exit", "hopf-cole", "condition", "walk"])},
        ]
        self.window.session.edit(self.random.choice(choices))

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

    def _drag(self, widget, first=None):
        points = [
            QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height())) for _ in range(3)
        ]
        QTest.mousePress(widget, LEFT, pos=first or points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, LEFT, pos=points[-1])


def main(actions, seed=0):
    application, faults = QApplication([]), []
    library.tell = lambda *_: library.Choice.Discard
    sys.excepthook = lambda *fault: (faults.append(fault[1]), sys.__excepthook__(*fault))
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(f"{folder}/settings.ini", QSettings.Format.IniFormat)
        window = Window([Document.open(presets.path_of(presets.OPENING))], settings)
        window.resize(1280, 720)
        window.show()
        monkey = Monkey(window, seed, Path(folder))
        try:
            for _ in range(actions):
                monkey.act()
        finally:
            window.close()
    application.quit()
    return len(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
