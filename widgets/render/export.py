"""Writing any kind of file from a scene. `psilab render` and the Export dialog both come here."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lab.diffusion.problem import Problem
from lab.errors import InputError
from lab.experiments import finish, report
from lab.experiments.results import Result
from lab.files.atomic import replacing
from lab.ghost import Ghost
from lab.scene.edits import build
from lab.scene.model import Scene
from lab.tour import Tour
from lab.work import Work, aside
from solvers.jit import Array, Checkpoint
from widgets.moment import Moment
from widgets.render import stills
from widgets.render.figure import Figure

STILLS = {".png": stills.write_png, ".pdf": stills.write_pdf, ".csv": stills.write_csv}
CLIPS = (".mp4", ".gif")
KINDS = (*CLIPS, *STILLS, ".npz")


@dataclass(frozen=True)
class Export:
    """`time` is that of a still, or where a clip's clock starts. `result` saves a solve, if it is converged."""

    scene: Scene
    figure: Figure
    time: float | None = None
    seconds: float | None = None
    ghost: Ghost | None = None
    result: Result | None = None
    at: float | None = None
    """Makes a still one of the tour, this many seconds in."""

    @property
    def tour(self) -> Tour:
        """The scene's own, or else one sweep of time."""
        return Tour(self._timed) if self.scene.tour else Tour.sweep(self.scene, self.time or 0.0)

    def moment(self) -> Work[Moment]:
        cue = None if self.at is None else self.tour.at(self.at)
        scene = self.figure.viewed(cue.timed_scene if cue else self._timed)
        result = self.result or (yield from aside(partial(finish, scene, self.figure.wants(scene))))
        share = min(scene.view.time / scene.world.span, 1.0)
        return Moment(
            scene,
            Problem.of(scene),
            result,
            share,
            self.figure.theme,
            self.ghost,
            *((cue.caption, cue.brush) if cue else ()),
        )

    def write(self, path: Path) -> Work[None]:
        """The file appears whole, or not at all."""
        suffix = path.suffix.lower()
        if suffix not in KINDS:
            raise InputError(f"{path}: cannot write that kind of file; end its name in {', '.join(KINDS)}")
        self.figure.sheet(self.figure.viewed(self.scene))  # so that a bad size is refused before the solve
        with replacing(path) as draft:
            if suffix in CLIPS:
                from widgets.render.clip import write_clip  # its encoders are slow to import

                yield from write_clip(draft, self.figure, self.tour, self.seconds, self.ghost)
            elif suffix in STILLS:
                STILLS[suffix](draft, self.figure, (yield from self.moment()))
            else:
                arrays = yield from aside(self._fields)
                with draft.open("wb") as file:
                    np.savez(file, allow_pickle=False, **arrays)

    def _fields(self, checkpoint: Checkpoint) -> dict[str, Array]:
        """At all the stored times, or at the one nearest to the chosen time."""
        arrays = report(self.scene, None, checkpoint).arrays()
        if self.time is None:
            return arrays
        nearest = np.abs(arrays["t"] / arrays["t"][-1] - self.time / self.scene.world.span).argmin()
        return {name: each if name in ("x", "y") else each[nearest : nearest + 1] for name, each in arrays.items()}

    @property
    def _timed(self) -> Scene:
        return self.scene if self.time is None else build(self.scene, {"view.time": self.time})
