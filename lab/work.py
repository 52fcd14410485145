"""Long work as a generator of progress: it yields while it waits, and closing it cancels the work."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from typing import TypeVar

from solvers.jit import Checkpoint

Done = TypeVar("Done")
Work = Generator[float, None, Done]
"""It yields the share that is done."""

PATIENCE = 0.02


class Helper:
    """One thread, whose jobs end at their next checkpoint once it is closed."""

    def __init__(self) -> None:
        self._pool, self._left = ThreadPoolExecutor(1, "psilab-helper"), threading.Event()

    def close(self) -> None:
        self._left.set()
        self._pool.shutdown(cancel_futures=True)

    def start(self, job: Callable[[Checkpoint], Done]) -> Future[Done]:
        return self._pool.submit(job, self._checkpoint)

    def _checkpoint(self, doing: str = "") -> None:
        if self._left.is_set():
            raise CancelledError


def awaited(future: Future[Done], progress: float = 0.0) -> Work[Done]:
    while not wait([future], PATIENCE).done:
        yield progress
    return future.result()


def aside(job: Callable[[Checkpoint], Done]) -> Work[Done]:
    with closing(Helper()) as helper:
        return (yield from awaited(helper.start(job)))
