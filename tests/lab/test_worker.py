"""Each step of the experiment here waits at a gate, so that an edit can be made while that very step runs."""

import queue
import threading
from dataclasses import replace

import pytest

from lab.results.result import Result
from lab.results.update import Priority, Update
from lab.runtime import worker
from lab.runtime.snapshot import Snapshot
from lab.runtime.worker import Failure, Worker

STEPS = {
    "answer": Priority.PREVIEW,
    "crowds": Priority.PANELS,
    "kept": Priority.REFINEMENT,
    "density": Priority.REFINEMENT,
}


@pytest.fixture(autouse=True)
def no_step_is_quick_and_no_drag_pauses(monkeypatch):
    monkeypatch.setattr(worker, "QUICK_SECONDS", 0.0)
    monkeypatch.setattr(worker, "PAUSE_SECONDS", 0.0)


class Gated:
    """A scene is the name of the step that waits, or None."""

    def __init__(self):
        self.messages, self.reached, self.opened = queue.Queue(), threading.Event(), threading.Event()
        self.worker, self.revision = Worker(self.messages.put, self.run), 0

    def run(self, scene, checkpoint, resumption):
        result = Result()
        for name, priority in STEPS.items():
            if name == scene:
                self.reached.set()
                assert self.opened.wait(10)
            checkpoint()
            yield Update(result := replace(result, **{name: name}), priority)

    def submit(self, scene, **options):
        self.revision += 1
        self.worker.submit(Snapshot(self.revision, scene, Result()), **options)

    def until_finished(self):
        """The parts that each revision had published, by the time that the latest finished."""
        parts = {}
        while True:
            snapshot = self.messages.get(timeout=10)
            parts[snapshot.revision] = snapshot.result.parts
            if snapshot.finished and snapshot.revision == self.revision:
                return parts

    def survives_an_edit(self, step, wanted=(), afresh=False):
        self.submit(step, wanted=wanted)
        assert self.reached.wait(10)
        self.submit(None, afresh=afresh)
        self.opened.set()
        parts = self.until_finished()
        assert parts[self.revision] == set(STEPS)
        return step in parts.get(self.revision - 1, ())


@pytest.fixture
def gated():
    yield (made := Gated())
    made.worker.close()


@pytest.mark.parametrize(("step", "survives"), [("answer", True), ("crowds", True), ("kept", True), ("density", False)])
def test_an_edit_cancels_only_refinement(gated, step, survives):
    assert gated.survives_an_edit(step) == survives


@pytest.mark.parametrize("step", ["answer", "crowds"])
def test_another_scene_cancels_even_a_preview(gated, step):
    assert not gated.survives_an_edit(step, afresh=True)


@pytest.mark.parametrize(("wanted", "survives"), [((), False), (("kept",), True)])
def test_panels_that_were_just_made_give_way_unless_the_canvas_wants_them(gated, monkeypatch, wanted, survives):
    monkeypatch.setattr(worker, "PANEL_SECONDS", 60)
    gated.submit(None)
    gated.until_finished()
    assert gated.survives_an_edit("kept", wanted) == survives


def test_a_fault_is_published_with_its_revision():
    messages = queue.Queue()
    failing = Worker(messages.put, lambda scene, *_: (1 / scene for _ in range(1)))
    failing.submit(Snapshot(7, 0, Result()))
    failure = messages.get(timeout=10)
    failing.close()
    assert (type(failure), failure.revision, type(failure.error)) == (Failure, 7, ZeroDivisionError)


def test_a_drag_finishes_each_quick_preview_that_it_begins_and_refines_only_the_last(monkeypatch):
    monkeypatch.setattr(worker, "QUICK_SECONDS", 1.0)
    monkeypatch.setattr(worker, "PAUSE_SECONDS", 1.0)
    steps, messages = [], queue.Queue()

    def run(scene, checkpoint, resumption):
        for priority in (Priority.PREVIEW, Priority.REFINEMENT, Priority.REFINEMENT):
            steps.append((scene, threading.current_thread().name))
            yield Update(Result(crowds="crowds"), priority)

    solver = Worker(messages.put, run)
    solver.submit(Snapshot(1, 1, Result()))
    while not messages.get(timeout=10).finished:
        pass
    steps.clear()
    for revision in (2, 3):
        solver.submit(Snapshot(revision, revision, Result()))
        while messages.get(timeout=10).priority is not Priority.REFINEMENT:
            pass
    while not messages.get(timeout=10).finished:
        pass
    solver.close()
    assert steps == [(2, "psilab-0")] * 2 + [(3, "psilab-0")] * 2 + [(3, "psilab-1")]
