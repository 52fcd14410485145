"""Runs an experiment on snapshots of the scene, off the window's thread.

Two threads share the work. One takes the first step for the newest snapshot, so a drag always shows a field, and goes
on with the preview if that is quick. It hands the rest to the other.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from lab import experiments
from lab.experiments import Resumption
from lab.results.result import Result
from lab.results.update import Priority, Update
from lab.runtime import kernels
from lab.runtime.snapshot import Snapshot
from lab.scene.model import Scene
from solvers.jit import Checkpoint

PANEL_SECONDS = 0.4
"""An edit cancels the panels' step only if one has finished within this time, and no wanted part has yet to come."""
QUICK_SECONDS = 0.08
"""The next edit waits for the rest of a preview that took less than this the last time."""
PAUSE_SECONDS = 0.1
"""With no edit for this long, a drag has paused."""
FRESH_SECONDS = 0.004
"""A finished preview brings on a frame, and so a newer edit. One that has waited longer waits this much more."""
QUIET_SECONDS = 0.25
"""Progress is published no more often than this."""
NICENESS = 12
"""When cores are short, the window and the field go before the crowd."""


class Progress(NamedTuple):
    """What the worker is `doing` for a revision, in a word or two."""

    revision: int
    doing: str


class Failure(NamedTuple):
    """The `error` that ended a revision's experiment."""

    revision: int
    error: Exception


Message = Snapshot | Progress | Failure
Runner = Callable[[Scene, Checkpoint, Resumption | None], Iterator[Update[Result]]]


def compile_and_run(scene: Scene, checkpoint: Checkpoint, resumption: Resumption | None) -> Iterator[Update[Result]]:
    """The updates of a scene's experiment, once its kernels are ready."""
    kernels.prepare(checkpoint)
    kernels.prepare_for(scene, checkpoint)
    updates = experiments.run(scene, checkpoint, resumption)
    del resumption  # or it would be held for as long as the run
    yield from updates


class _CancelledError(Exception):
    pass


@dataclass
class _Ticket:
    """Apart from the job, so that its steps hold no cycle and their arrays go as soon as it is dropped."""

    latest: Snapshot
    wanted: frozenset[str]
    protected: bool = True
    paused_at: float = 0.0
    submitted: float = field(default_factory=time.monotonic)
    last_said: float = field(default_factory=time.monotonic)


class _Job(NamedTuple):
    ticket: _Ticket
    updates: Iterator[Update[Result]]


class Worker:
    """`publish` is called on the worker's threads."""

    def __init__(self, publish: Callable[[Message], None], run: Runner = compile_and_run) -> None:
        self._publish, self._run = publish, run
        self._changed = threading.Condition()
        self._waiting: list[_Job | None] = [None, None]
        self._newest = self._oldest_wanted = 0
        self._closed = False
        self._panels_finished = self._last_submitted = self._preview_seconds = 0.0
        self._threads = [threading.Thread(target=self._serve, args=(lane,), name=f"psilab-{lane}") for lane in (0, 1)]
        for thread in self._threads:
            thread.start()

    def submit(
        self,
        unsolved: Snapshot,
        afresh: bool = False,
        wanted: Collection[str] = (),
        resumption: Resumption | None = None,
    ) -> None:
        """Start on a snapshot. Revisions must rise. `afresh` abandons all earlier ones, however far they are."""
        self._newest, ticket = unsolved.revision, _Ticket(unsolved, frozenset(wanted))
        if afresh:
            self._oldest_wanted = unsolved.revision
        elif ticket.submitted < self._last_submitted + PAUSE_SECONDS:
            ticket.paused_at = ticket.submitted + PAUSE_SECONDS
        self._last_submitted = ticket.submitted
        self._hand(0, _Job(ticket, self._run(unsolved.scene, partial(self._checkpoint, ticket), resumption)))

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
            while (going := self._take_step(job)) and (lane or self._is_quick(job)):
                pass
            if going:
                self._hand(1, job)
            del job  # or its arrays would stay while the thread waits

    def _is_quick(self, job: _Job) -> bool:
        return job.ticket.latest.priority is Priority.PREVIEW and self._preview_seconds < QUICK_SECONDS

    def _next_job(self, lane: int) -> _Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._waiting[lane])
            waiting = self._waiting[lane]
            if not lane and waiting and time.monotonic() > waiting.ticket.submitted + FRESH_SECONDS:
                self._changed.wait_for(lambda: self._closed or self._waiting[lane] is not waiting, FRESH_SECONDS)
            job, self._waiting[lane] = self._waiting[lane], None
            return None if self._closed else job

    def _checkpoint(self, ticket: _Ticket, doing: str = "") -> None:
        revision = ticket.latest.revision
        if self._closed or revision < (self._oldest_wanted if ticket.protected else self._newest):
            raise _CancelledError
        if doing and time.monotonic() > ticket.last_said + QUIET_SECONDS:
            ticket.last_said = time.monotonic()
            self._publish(Progress(revision, doing))

    def _take_step(self, job: _Job) -> bool:
        """Publish the job's next update, and say whether it may have more."""
        ticket, before = job.ticket, job.ticket.latest
        lacking = not ticket.wanted <= before.result.parts
        due = lacking or time.monotonic() >= self._panels_finished + PANEL_SECONDS
        ticket.protected = before.priority is Priority.PREVIEW or (before.priority is Priority.PANELS and due)
        if before.priority is Priority.REFINEMENT and before.result.plays and not lacking:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._closed or self._newest > before.revision, ticket.paused_at - time.monotonic()
                )
        began = time.thread_time()
        try:
            self._checkpoint(ticket)
            update = next(job.updates, None)
        except _CancelledError:
            return False
        except Exception as error:
            self._publish(Failure(before.revision, error))
            return False
        if before.priority is Priority.PREVIEW and before.result.parts:
            self._preview_seconds = time.thread_time() - began
        if before.priority is Priority.PANELS:
            self._panels_finished = time.monotonic()
        ticket.latest = (
            replace(before, result=update.result, priority=update.priority)
            if update
            else replace(before, finished=True)
        )
        self._publish(ticket.latest)
        return update is not None
