"""Long work as a generator of progress: it yields while it waits, and closing it cancels the work."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing

from solvers.jit import Checkpoint

type Work[Done] = Generator[float, None, Done]
"""It yields the share that is done."""

POLL_SECONDS = 0.02


class TaskThread:
    """One thread, whose jobs end at their next checkpoint once it is closed."""

    def __init__(self) -> None:
        self._pool, self._left = ThreadPoolExecutor(1, "psilab-helper"), threading.Event()

    def close(self) -> None:
        """Cancel its jobs, and wait for the thread to end."""
        self._left.set()
        self._pool.shutdown(cancel_futures=True)

    def start[Done](self, job: Callable[[Checkpoint], Done]) -> Future[Done]:
        """Queue a job, and give its future."""
        return self._pool.submit(job, self._checkpoint)

    def _checkpoint(self, doing: str = "") -> None:
        if self._left.is_set():
            raise CancelledError


def awaited[Done](future: Future[Done], progress: float = 0.0) -> Work[Done]:
    """Yield `progress` until a future is done, and then return its result."""
    while not wait([future], POLL_SECONDS).done:
        yield progress
    return future.result()


def in_background[Done](job: Callable[[Checkpoint], Done]) -> Work[Done]:
    """Run a job on a thread of its own, yielding until it returns its result."""
    with closing(TaskThread()) as helper:
        return (yield from awaited(helper.start(job)))
