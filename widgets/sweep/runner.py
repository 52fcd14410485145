"""Runs one sweep at a time, off the window's thread."""

import logging
import threading
from concurrent.futures import CancelledError
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from lab.runtime import kernels
from lab.runtime.tasks import POLL_SECONDS, TaskThread
from lab.sweeps.sweep import Point, Sweep
from solvers.jit import Checkpoint
from widgets.state.session import Session


class Runner(QObject):
    changed = Signal()
    _measured = Signal(object, object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.sweep: Sweep | None = None
        self.points: list[Point] = []
        self._session, self._helper, self._stopped = session, TaskThread(), threading.Event()
        self._stopped.set()
        self._measured.connect(self._take, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return not self._stopped.is_set()

    def start(self, sweep: Sweep) -> None:
        self._stopped.set()
        self.sweep, self.points, self._stopped = sweep, [], threading.Event()
        self._helper.start(partial(self._run, sweep, self._stopped))
        self.changed.emit()

    def cancel(self) -> None:
        """The finished points stay. It does not wait for the thread."""
        self._stopped.set()
        self.changed.emit()

    def close(self) -> None:
        self._stopped.set()
        self._helper.close()

    def _run(self, sweep: Sweep, stopped: threading.Event, _: Checkpoint) -> None:
        def checkpoint(doing: str = "") -> None:
            if stopped.is_set():
                raise CancelledError

        while not (kernels.loaded.is_set() or stopped.wait(POLL_SECONDS)):
            pass
        for place, (values, scene) in enumerate(sweep.stops):
            try:
                checkpoint()
                kernels.prepare_for(scene, checkpoint)
                point = sweep.measure(place, checkpoint)
            except CancelledError:
                return
            except Exception as fault:
                logging.getLogger(__name__).exception("The solver failed")
                point = Point(values, {}, f"the solver failed ({type(fault).__name__}: {str(fault)[:200]})")
            self._measured.emit(stopped, point)

    def _take(self, stopped: threading.Event, point: Point) -> None:
        if self.sweep and not stopped.is_set():
            self.points.append(point)
            if len(self.points) == len(self.sweep.stops):
                stopped.set()
            self.changed.emit()
