"""Paints, or drags λ, without pause in a real window while both crowds play.

A thread posts mouse events at 125 a second and notes when, so time spent in the queue counts. A frame is on screen once
the event loop has nothing left to do after drawing it. Its work is all the time that the loop was awake since the last.
"""

import json
import math
import os
import resource
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractEventDispatcher, QEvent, QEventLoop, QObject, QPointF, QSettings, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.scenes import document_of
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.scene.model import Scene
from widgets.panels.column import CardWidget
from widgets.shell.application import make_window, prepare
from widgets.shell.window import Window

SECONDS, EVENTS_A_SECOND, STROKES = 6, 125, 6
CLOSE_ENOUGH = 0.05
MOST_CHECKED = 12
"""Of the revisions on screen, so many are solved to convergence. The errors of the rest are interpolated."""


class Frame(NamedTuple):
    shown: float
    work: float
    field: int
    crowd: int
    whole: int
    value: float


class Watcher(QObject):
    def __init__(self, window: Window, target: QWidget) -> None:
        super().__init__()
        self.window, self.target = window, target
        self.posted: list[float] = []
        self.frames: list[Frame] = []
        self.scenes: dict[int, Scene] = {}
        self.edits: list[tuple[float, int]] = []
        """When the mouse event of each edit happened, and the first revision to include it."""
        self._unanswered: list[float] = []
        self._cards = {card: card.revision for card in window.panels.cards.values() if card.isVisible()}
        self._handled, self._awoke, self._work, self._drawn = -1, time.perf_counter(), 0.0, None
        # Whatever wakes the loop. To watch every object would itself take a twentieth of each frame.
        for watched in {
            target,
            window,
            window.canvas,
            window.session.results,
            *window.findChildren(QTimer),
            *self._cards,
        }:
            watched.installEventFilter(self)
        window.session.editing.scene_changed.connect(self._note_edit)
        window.session.editing.edit_waits.connect(self._note_move)
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self._rest)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:  # noqa: N802
        session = self.window.session
        self._wake()
        if watched is self.target and isinstance(event, QMouseEvent):
            self._handled += 1
            if event.type() == QEvent.Type.MouseButtonPress and watched is self.window.canvas:
                self._note_move()
        elif watched is self.window.canvas and event.type() == QEvent.Type.Paint:
            if self._drawn:
                self._rest()
                self._wake()
            self._drawn = (
                (
                    session.results.shown
                    if session.view.panes or session.view.compares_fields
                    else session.results.newest
                ).revision,
                session.results.shown.revision,
                session.results.newest.result.headline.estimate.value
                if session.editing.scene.experiment == "steer"
                else math.nan,
            )
        elif isinstance(watched, CardWidget) and event.type() == QEvent.Type.Paint:
            self._cards[watched] = watched.revision
        return False

    def _note_edit(self) -> None:
        session = self.window.session
        if session.results.revision > 1 and session.results.revision not in self.scenes:
            self.scenes[session.results.revision] = session.editing.scene
            self.edits += [(posted, session.results.revision) for posted in self._unanswered]
            self._unanswered = []

    def _note_move(self) -> None:
        self._unanswered.append(self.posted[self._handled])

    def _wake(self) -> None:
        self._awoke = self._awoke or time.perf_counter()

    def _rest(self) -> None:
        now = time.perf_counter()
        self._work, self._awoke = self._work + now - (self._awoke or now), 0.0
        if self._drawn:
            field, crowd, value = self._drawn
            self.frames.append(Frame(now, self._work, field, crowd, min(crowd, field, *self._cards.values()), value))
            self._work, self._drawn = 0.0, None


def move_the_mouse(watcher: Watcher, way: list[list[QPointF]]) -> None:
    left, nothing = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
    due = time.perf_counter()
    for stroke in way:
        for number, point in enumerate(stroke):
            kind, button, held = QEvent.Type.MouseMove, nothing, left
            if number == 0:
                kind, button = QEvent.Type.MouseButtonPress, left
            elif number == len(stroke) - 1:
                kind, button, held = QEvent.Type.MouseButtonRelease, left, nothing
            due += 1 / EVENTS_A_SECOND
            time.sleep(max(due - time.perf_counter(), 0))
            watcher.posted.append(due)
            event = QMouseEvent(kind, point, point, button, held, Qt.KeyboardModifier.NoModifier)
            QApplication.postEvent(watcher.target, event)


def slider_of(window: Window, tool: str) -> QWidget | None:
    bars = {"lambda": window.lambda_bar} | window.dials.bars
    return bars[tool].slider if tool in bars else None


def the_way(window: Window, tool: str) -> list[list[QPointF]]:
    """Wavy strokes, by turns from above and below, across the crowd's way; or a slider or a ring, to and fro."""
    shares = np.linspace(0, 1, SECONDS * EVENTS_A_SECOND // STROKES)
    if slider := slider_of(window, tool):
        width = slider.width()
        return [[QPointF(width * (0.5 + 0.3 * math.sin(2 * math.pi * share)), 10) for share in shares]] * STROKES
    plot = window.canvas.arrangement.viewport.plot
    if ring := window.canvas.handles.get(tool):
        turns = [QPointF(math.sin(2 * math.pi * share), 1 - math.cos(2 * math.pi * share)) for share in shares]
        return [[ring + turn * plot.height() / 12 for turn in turns]] * STROKES
    if tool == "payoff":
        plot = window.canvas.arrangement.viewport.strip
    return [
        [
            plot.center()
            + QPointF(
                plot.width() * (-0.3 + 0.11 * stroke + 0.015 * math.sin(9 * share)),
                plot.height() * (-1) ** stroke * (0.42 - 0.45 * share),
            )
            for share in shares
        ]
        for stroke in range(STROKES)
    ]


def spin_until(done) -> None:
    loop, timer = QEventLoop(), QTimer(interval=100)
    timer.timeout.connect(lambda: done() and loop.quit())
    timer.start()
    loop.exec()


def converged_value(scene: Scene) -> float:
    for solution in refine(Problem.of(scene), scene.cost.lambda_):
        value = solution.value
    return value


def delays(edits: list[tuple[float, int]], shown: list[tuple[float, int]]) -> list[float]:
    """Milliseconds from each edit's mouse event to the first of the frames, as (time, revision), that includes it."""
    return [
        1000 * next((when - posted for when, revision in shown if revision >= edit), 99.0) for posted, edit in edits
    ]


def measure(preset: str, tool: str, judged: str = "") -> dict[str, float]:
    """`tool` is a brush, a slider or a ring. If `judged`, an answer counts once its V is near the converged one."""
    application = QApplication([])
    prepare(application)
    with tempfile.TemporaryDirectory() as folder:
        window = make_window([document_of(preset)], QSettings(f"{folder}/s.ini", QSettings.Format.IniFormat))
        window.resize(1600, 900)
        window.show()
        spin_until(lambda: not window.session.results.busy)
        for pick in window.toolbox.tools.actions():
            if pick.isVisible() and pick.text().lower() == tool:
                pick.trigger()
        watcher = Watcher(window, slider_of(window, tool) or window.canvas)
        mouse = threading.Thread(target=move_the_mouse, args=(watcher, the_way(window, tool)))
        mouse.start()
        spin_until(lambda: not mouse.is_alive())
        spin_until(lambda: window.session.results.activity in ("", "sampling…"))
        converged_after = time.perf_counter() - watcher.posted[-1]
        spin_until(lambda: not window.session.results.busy)
        window.session.close()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    frames, edits = watcher.frames, watcher.edits
    during = [frame for frame in frames if watcher.posted[0] <= frame.shown <= watcher.posted[-1]]
    on_screen = sorted({frame.field for frame in frames} & watcher.scenes.keys())
    answers, errors = frames, {}
    if judged:
        checked = on_screen[:: -(-len(on_screen) // MOST_CHECKED)]
        with ThreadPoolExecutor(2) as pool:
            exact = pool.map(converged_value, (watcher.scenes[each] for each in checked))
            shown = {frame.field: frame.value for frame in reversed(frames)}
            misses = [abs(shown[each] / value - 1) for each, value in zip(checked, exact, strict=True)]
        answers = [frame for frame in frames if np.interp(frame.field, checked, misses) <= CLOSE_ENOUGH]
        errors = {"worst_error_of_V_shown": max(misses)}
    answered = delays(edits, [(frame.shown, frame.field) for frame in answers])
    followed = delays(edits, [(frame.shown, frame.crowd) for frame in frames])
    close = {frame.field for frame in answers}
    complete = delays(edits, [(frame.shown, frame.whole) for frame in frames if frame.field in close])
    work = [1000 * frame.work for frame in during]
    return {
        "frames_a_second": len(during) / (watcher.posted[-1] - watcher.posted[0]),
        **{f"frame_work_ms_{share}%": float(np.percentile(work, share)) for share in (50, 95, 99)},
        "edits": len(edits),
        **{f"answered_ms_{share}%": float(np.percentile(answered, share)) for share in (50, 95)},
        **{f"crowd_followed_ms_{share}%": float(np.percentile(followed, share)) for share in (50, 95)},
        **{f"complete_ms_{share}%": float(np.percentile(complete, share)) for share in (50, 95)},
        **errors,
        "converged_seconds_after_last_edit": converged_after,
        "peak_megabytes": megabytes,
    }


if __name__ == "__main__":
    sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), os._exit(1))  # or Qt would carry on, and be timed
    print(json.dumps(measure(*sys.argv[1:])))
