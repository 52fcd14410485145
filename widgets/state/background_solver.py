"""Solving that is not for the scene on show: thumbnails, the next preset of a talk, a pinned answer."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from lab.errors import InputError
from lab.runtime import kernels
from lab.runtime.tasks import TaskThread
from solvers.jit import Checkpoint
from widgets.state.session import Session

NAP_SECONDS = 0.05


class BackgroundSolver(QObject):
    """One job at a time. A `patient` one stands still whenever the scene on show is being solved."""

    _done = Signal(object, object)

    def __init__(self, session: Session, patient: bool) -> None:
        super().__init__(session)
        self._session, self._patient, self._helper = session, patient, TaskThread()
        self._done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        session.closing.connect(self._helper.close)

    def start[Done](
        self, job: Callable[[Checkpoint], Done], then: Callable[[Done], None], wanted: Callable[[], bool] = lambda: True
    ) -> None:
        """`then` is called on the window's thread. A job that fails, or is no longer `wanted`, comes to nothing."""

        def run(cancel: Checkpoint) -> None:
            def checkpoint(doing: str = "") -> None:
                cancel()
                while not kernels.loaded.is_set() or (self._patient and self._session.results.busy):
                    time.sleep(NAP_SECONDS)
                    cancel()
                if not wanted():
                    raise CancelledError

            try:
                checkpoint()
                self._done.emit(then, job(checkpoint))
            except CancelledError, InputError:
                pass  # a faulty scene says why when it is opened
            except Exception:
                logging.getLogger(__name__).exception("A solve in the background failed")

        if not self._session.closed:
            self._helper.start(run)

    def _deliver(self, then: Callable[[Any], None], result: object) -> None:
        then(result)
