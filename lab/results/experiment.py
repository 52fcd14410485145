"""How an experiment declares itself."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from lab.results.arrays import arrays_of, paths_of
from lab.results.field_series import FieldSeries
from lab.results.result import Result
from lab.results.update import Update, last_result
from lab.scene.edits import Changes, edited
from lab.scene.frame import Frame
from lab.scene.model import Scene
from solvers.jit import Array, Checkpoint

type Run[S: Scene, R: Result] = Callable[[S, Checkpoint], Iterator[Update[R]]]


class Report(NamedTuple):
    """What `psilab solve` gives. In the `readouts`, a number that is infinite or undefined is None."""

    readouts: dict[str, Any]
    arrays: Callable[[], dict[str, Array]]


@dataclass(frozen=True)
class Experiment[S: Scene, R: Result]:
    """Its package's `run` module holds one, as EXPERIMENT.

    result: the type of its results. Called with no arguments, it gives one with no parts.
    run: yields ever better results. It calls the checkpoint often, which cancels it by raising.
    report: gives the readouts and the arrays, with the paths of a crowd of the given size.
    finish: a quicker way to the last result, with at least the parts that are named.
    rerun: as `run`, given the result before an edit, which may make its previews quicker but not change the last.
    resume: carries on from what a former result shows at a time, so that an edit changes only the future.
    preview: changes that make a scene's preview cheaper.
    warm_up: changes that make `lab.runtime.kernels.TINY` call the kernels that a scene needs; None if it needs no more.
    """

    result: type[R]
    run: Run[S, R]
    report: Callable[[S, int | None, Checkpoint], Report]
    _: KW_ONLY
    finish: Callable[[S, Collection[str], Checkpoint], R] | None = None
    rerun: Callable[[S, R, Checkpoint], Iterator[Update[R]]] | None = None
    resume: Callable[[S, R, float, Checkpoint], Iterator[Update[R]]] | None = None
    preview: Callable[[S], Changes] = lambda _: {}
    warm_up: Callable[[S], Changes | None] = lambda _: {}


def reporting[S: Scene, R: Result](
    run: Run[S, R],
    readouts: Callable[[R], dict[str, Any]],
    fields: Callable[[R, Frame], Mapping[str, FieldSeries]],
) -> Callable[[S, int | None, Checkpoint], Report]:
    """The `report` of an experiment whose last result holds all that it says."""

    def report(scene: S, crowd: int | None, checkpoint: Checkpoint) -> Report:
        result = last_result(run(edited(scene, {"sampling.crowd": crowd} if crowd else {}), checkpoint))
        assert result.answer and result.crowds
        frame = scene.frame.lasting(result.crowds.horizon)
        paths = paths_of(result.crowds, result.kept) if crowd else {}
        said = readouts(result)
        said.setdefault("notice", result.answer.notice or None)
        return Report(said, lambda: arrays_of(frame, fields(result, frame), paths))

    return report
