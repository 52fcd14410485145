"""Runs an experiment on snapshots of the scene, off the window's thread.

Two threads share the work. One takes the first step for the newest snapshot, so a drag always shows a field. It hands
the rest to the other, so the next edit does not wait for the last one's crowd.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from lab import experiments
from lab.experiments import UNHURRIED, Parts
from lab.scene.model import Scene
from solvers.jit import Checkpoint

PATIENCE = (0.0, 0.0, 0.4)
"""An edit cancels a step of the experiment only if that step has finished within this many seconds: so never the field
or the crowd, and the panels only so often, unless a wanted part has yet to come. It cancels any later step at once."""
QUIET_SECONDS = 0.25
"""Progress is published no more often than this."""
NICENESS = 12
"""When cores are short, the window and the field go before the crowd."""

Experiment = Callable[[Scene, Checkpoint], Iterator[Parts]]


@dataclass(frozen=True)
class News:
    """What became of the snapshot numbered `revision`: some parts of its result, a fault, its end, or progress.

    `so_far` holds all its parts to date. It is `hurried` while it has steps to come that an edit may not cancel.
    """

    revision: int
    parts: Parts = field(default_factory=dict)
    fault: Exception | None = None
    finished: bool = False
    doing: str = ""
    so_far: Parts = field(default_factory=dict)
    hurried: bool = False


class _CancelledError(Exception):
    pass


@dataclass
class _Ticket:
    """Apart from the job, so that its steps hold no cycle and their arrays go as soon as it is dropped."""

    revision: int
    wanted: frozenset[str]
    so_far: Parts = field(default_factory=dict)
    taken: int = 0
    protected: bool = True
    last_said: float = field(default_factory=time.monotonic)


class _Job(NamedTuple):
    ticket: _Ticket
    steps: Iterator[Parts]


class Worker:
    """`publish` is called on the worker's threads; or, if `synchronous`, from within `submit`."""

    def __init__(
        self, publish: Callable[[News], None], experiment: Experiment = experiments.run, synchronous: bool = False
    ) -> None:
        self._publish, self._experiment, self._synchronous = publish, experiment, synchronous
        self._changed = threading.Condition()
        self._waiting: list[_Job | None] = [None, None]
        self._newest = self._oldest_wanted = 0
        self._closed = False
        self._last_finished = [0.0] * len(PATIENCE)
        lanes = () if synchronous else range(len(self._waiting))
        self._threads = [threading.Thread(target=self._serve, args=(lane,), name=f"psilab-{lane}") for lane in lanes]
        for thread in self._threads:
            thread.start()

    def submit(self, scene: Scene, revision: int, afresh: bool = False, wanted: Collection[str] = ()) -> None:
        """Start on a snapshot. Revisions must rise. `afresh` abandons all earlier ones, however far they are."""
        self._newest = revision
        ticket = _Ticket(self._newest, frozenset(wanted))
        job = _Job(ticket, self._experiment(scene, partial(self._checkpoint, ticket)))
        if afresh:
            self._oldest_wanted = ticket.revision
        if self._synchronous:
            while self._take_step(job):
                pass
        else:
            self._hand(0, job)

    def abandon(self, revision: int) -> None:
        """Cancel every snapshot before this one, whose result has come from elsewhere."""
        self._newest = self._oldest_wanted = revision

    def close(self) -> None:
        """Cancel everything, and wait for the threads to end."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _hand(self, lane: int, job: _Job) -> None:
        with self._changed:
            self._waiting[lane] = job
            self._changed.notify_all()

    def _serve(self, lane: int) -> None:
        if lane and sys.platform == "linux":  # where a thread has a priority of its own
            with suppress(OSError):
                os.nice(NICENESS)
        while job := self._next_job(lane):
            while (going := self._take_step(job)) and lane:
                pass
            if going:
                self._hand(1, job)
            del job  # or its arrays would stay while the thread waits

    def _next_job(self, lane: int) -> _Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._waiting[lane])
            job, self._waiting[lane] = self._waiting[lane], None
            return None if self._closed else job

    def _checkpoint(self, ticket: _Ticket, doing: str = "") -> None:
        if self._closed or ticket.revision < (self._oldest_wanted if ticket.protected else self._newest):
            raise _CancelledError
        if doing and time.monotonic() > ticket.last_said + QUIET_SECONDS:
            ticket.last_said = time.monotonic()
            self._publish(News(ticket.revision, doing=doing))

    def _take_step(self, job: _Job) -> bool:
        """Publish the job's next parts, and say whether it may have more."""
        ticket, step = job.ticket, job.ticket.taken
        ticket.protected = step < len(PATIENCE) and (
            not ticket.wanted <= ticket.so_far.keys() or time.monotonic() - self._last_finished[step] >= PATIENCE[step]
        )
        try:
            self._checkpoint(ticket)
            parts = next(job.steps, None)
        except _CancelledError:
            return False
        except Exception as fault:
            self._publish(News(ticket.revision, fault=fault, finished=True))
            return False
        if step < len(PATIENCE) and parts is not UNHURRIED:
            self._last_finished[step] = time.monotonic()
        ticket.taken = len(PATIENCE) if parts is UNHURRIED or parts is None else step + 1
        ticket.so_far, hurried = {**ticket.so_far, **(parts or {})}, ticket.taken < len(PATIENCE)
        self._publish(News(ticket.revision, parts or {}, finished=parts is None, so_far=ticket.so_far, hurried=hurried))
        return parts is not None
