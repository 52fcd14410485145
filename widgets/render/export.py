"""Writing any kind of file from a scene. `psilab render` and the Export dialog both come here."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from lab.errors import InputError
from lab.experiments import report, solve
from lab.files.atomic import replacing
from lab.presenting.pinned import PinnedAnswer
from lab.presenting.tour import Tour
from lab.results.result import Result
from lab.runtime.tasks import Work, in_background
from lab.scene.edits import build
from lab.scene.model import Scene
from solvers.jit import Array, Checkpoint
from widgets.drawing.render_state import RenderState
from widgets.render import stills
from widgets.render.figure import Figure
from widgets.views import view_of
lazy from widgets.render.clip import write_clip

STILLS = {".png": stills.write_png, ".pdf": stills.write_pdf, ".csv": stills.write_csv}
CLIPS = (".mp4", ".gif")
KINDS = (*CLIPS, *STILLS, ".npz")


def with_exposure(scene: Scene) -> Scene:
    """As a still shows it by default, since in the plane one moment of a crowd does not show its route."""
    view, layers = view_of(scene), scene.view.layers
    layer = view.layers.get("exposure") if "exposure" not in layers else None
    wanted = layer and layer.applies(scene) and view.parts_on_canvas(scene.view).issuperset(layer.reads)
    return build(scene, {"view.layers": [*layers, "exposure"]}) if wanted else scene


@dataclass(frozen=True)
class Export:
    """`time` is that of a still, or where a clip's clock starts. `result` saves a solve, if it is converged."""

    scene: Scene
    figure: Figure
    time: float | None = None
    seconds: float | None = None
    ghost: PinnedAnswer | None = None
    result: Result | None = None
    at: float | None = None
    """Makes a still one of the tour, this many seconds in."""

    @property
    def tour(self) -> Tour:
        """The scene's own, or else one sweep of time."""
        return Tour(self._timed) if self.scene.tour else Tour.sweep(self.scene, self.time or 0.0)

    @property
    def still_figure(self) -> Figure:
        """On paper, and in a tour, the picture has a caption of its own."""
        return replace(self.figure, explained=self.figure.size.points is None and self.at is None)

    def state(self) -> Work[RenderState]:
        cue = None if self.at is None else self.tour.at(self.at)
        scene = self.figure.viewed(cue.timed_scene if cue else with_exposure(self._timed))
        result = self.result or (yield from in_background(partial(solve, scene, self.figure.wants(scene))))
        share = min(scene.view.time / scene.end_time, 1.0)
        return RenderState(
            scene,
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
                yield from write_clip(draft, self.figure, self.tour, self.seconds, self.ghost)
            elif suffix in STILLS:
                STILLS[suffix](draft, self.still_figure, (yield from self.state()))
            else:
                arrays = yield from in_background(self._fields)
                with draft.open("wb") as file:
                    np.savez(file, allow_pickle=False, **arrays)

    def _fields(self, checkpoint: Checkpoint) -> dict[str, Array]:
        """At all the stored times, or at the one nearest to the chosen time."""
        arrays = report(self.scene, None, checkpoint).arrays()
        if self.time is None:
            return arrays
        nearest = np.abs(arrays["t"] / arrays["t"][-1] - self.time / self.scene.end_time).argmin()
        return {
            name: each if name in ("x", "y", *self.scene.axis_names) else each[nearest : nearest + 1]
            for name, each in arrays.items()
        }

    @property
    def _timed(self) -> Scene:
        return self.scene if self.time is None else build(self.scene, {"view.time": self.time})
