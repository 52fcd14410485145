"""A tour as a clip. One thread solves ahead, this one draws, and a third encodes."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF

from lab.errors import InputError
from lab.experiments import Resumption, experiment_of, resume, solve
from lab.files.document import same_answer
from lab.presenting.pinned import PinnedAnswer
from lab.presenting.tour import Tour, TourInstant
from lab.results.result import Result
from lab.runtime.tasks import TaskThread, Work, awaited
from lab.scene.model import Scene
from lab.scene.view import LONGEST_TOUR
from solvers.jit import Array, Checkpoint
from widgets.drawing.primitives import image_of, rgb
from widgets.drawing.render_state import RenderState
from widgets.render import encoders
from widgets.render.figure import Figure, Sheet
from widgets.render.picture import Picture

RATES = {".mp4": 30, ".gif": 25}
PALETTE_SAMPLES = 8

Frames = Generator[Array | None]


def write_clip(path: Path, figure: Figure, tour: Tour, seconds: float | None, ghost: PinnedAnswer | None) -> Work[None]:
    """`seconds` stretches the tour to that length. `ghost` is on show until the tour pins one of its own."""
    if seconds is None and not tour.seconds:
        raise InputError("tour: its steps take no time; give them seconds")
    if seconds is not None and not 0 < seconds <= LONGEST_TOUR:
        raise InputError(f"--seconds: give a length above 0 and up to {LONGEST_TOUR:,}")
    suffix = path.suffix.lower()
    count, sheet = max(round((seconds or tour.seconds) * RATES[suffix]), 2), sheet_for(suffix, figure, tour)

    def frames(count: int) -> Frames:
        cues = (tour.at(tour.seconds * k / (count - 1)) for k in range(count))
        return _frames(figure, sheet, (replace(cue, scene=figure.viewed(cue.scene)) for cue in cues), ghost)

    if suffix == ".gif":
        samples = []
        with closing(frames(PALETTE_SAMPLES)) as drawn:
            for pixels in drawn:
                samples += [] if pixels is None else [pixels[::2, ::2].copy()]
                yield 0.0
        encoder = encoders.gif(path, sheet.pixels, RATES[suffix], samples, rgb(*figure.theme.inks).reshape(-1, 3))
    else:
        encoder = encoders.mp4(path, sheet.pixels, RATES[suffix])
    with encoder as encode, closing(TaskThread()) as helper, closing(frames(count)) as drawn:
        encoding, done = helper.start(lambda _: None), 0
        for pixels in drawn:
            if pixels is not None:
                encoding.result()
                encoding, done = helper.start(partial(lambda frame, _: encode(frame), pixels)), done + 1
            yield done / count
        encoding.result()


def sheet_for(suffix: str, figure: Figure, tour: Tour) -> Sheet:
    """One that has room for the step with the most panels. H.264 needs even sides, so an odd one gains a pixel."""
    scenes = (tour.within(step, 0).scene for step in range(len(tour.steps)))
    sheet = figure.sheet(figure.viewed(max(scenes, key=lambda scene: len(scene.view.panels))))
    width, height = (side + side % 2 * (suffix == ".mp4") for side in sheet.pixels)
    return sheet._replace(area=QRectF(0, 0, width / sheet.scale, height / sheet.scale))


def _frames(figure: Figure, sheet: Sheet, cues: Iterable[TourInstant], ghost: PinnedAnswer | None) -> Frames:
    """The pixels of each frame, good until the next but one; and None from time to time while a solve is awaited."""
    sheets = deque(np.empty(sheet.pixels[::-1], np.uint32) for _ in range(2))
    picture, pinned = Picture(), None
    with closing(TaskThread()) as helper:
        for cue, solving in _solved_ahead(cues, figure.wants, helper):
            if cue.ghost is not pinned:
                pinned = cue.ghost
                ghost = (
                    PinnedAnswer.of(pinned, (yield from _idling(helper.start(partial(solve, pinned, {"crowds"})))))
                    if pinned
                    else None
                )
            result = yield from _idling(solving)
            state = RenderState(cue.scene, result, cue.time, figure.theme, ghost, cue.caption, cue.brush)
            sheets.rotate()
            figure.image(sheet, state, picture, image_of(sheets[0], opaque=True))
            yield sheets[0]


def _idling(solving: Future[Result]) -> Generator[None, None, Result]:
    for _ in awaited(solving):
        yield None
    return solving.result()


def _rewinds(before: TourInstant, cue: TourInstant) -> bool:
    return cue.time < before.time and experiment_of(cue.scene).resume is not None


def _solve(cue: TourInstant, wanted: set[str], former: Future[Result] | None, checkpoint: Checkpoint) -> Result:
    """As in the window, an edit to a live experiment changes only what is still to come."""
    result = solve(cue.scene, wanted, checkpoint)
    for update in resume(cue.scene, checkpoint, Resumption(former.result(), cue.time) if former else None):
        result = result.continuing(update.result)
    return result


def _solved_ahead(
    cues: Iterable[TourInstant], wants: Callable[[Scene], set[str]], helper: TaskThread
) -> Iterator[tuple[TourInstant, Future[Result]]]:
    """Each cue with its result, once the next cue's is on its way. Cues in a row that can share a result do."""
    before: tuple[TourInstant, Future[Result]] | None = None
    solved: set[str] = set()
    for cue in cues:
        wanted = wants(cue.scene)
        if before and wanted <= solved and same_answer(before[0].scene, cue.scene) and not _rewinds(before[0], cue):
            solving = before[1]
        else:
            former = before[1] if before and not _rewinds(before[0], cue) else None
            solved, solving = wanted, helper.start(partial(_solve, cue, wanted, former))
        if before:
            yield before
        before = cue, solving
    if before:
        yield before
