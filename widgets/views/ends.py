"""What the views of `condition` and `bridge` share."""

from dataclasses import replace

import numpy as np

from lab.diffusion.end_law import end_of
from lab.fields.field import Field
from lab.results.result import ControlResult
from lab.scene.continuous import EndScene
from solvers.jit import Array
from widgets.drawing.context import DrawCache
from widgets.drawing.render_state import RenderState
from widgets.layers import hover, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.shading import Shading
from widgets.layers.strip import Strip
from widgets.views import common
from widgets.views.view import Dial

State = RenderState[EndScene, ControlResult]


def end_strip(state: State) -> Strip:
    end = end_of(state.scene, state.problem)

    def shape(xs: Array) -> Array:
        if end and end.is_region:
            return end.region.sample(xs, np.zeros(1), dtype=np.bool_)[0, 0].astype(float)
        return (
            np.exp(-0.5 * np.minimum(np.abs(xs - end.at[0]) / max(end.spread, xs[1] - xs[0]), 30) ** 2)
            if end
            else 0 * xs
        )

    return Strip("end", "terminal", shape)


def _quiet_density(state: RenderState, cache: DrawCache) -> Shade | None:
    """It lies under the very paths whose law it is."""
    return shading.density(state, cache, state.theme.quiet_field)


def readout(state: State, a: float, b: float) -> list[str]:
    return [part for part in hover.of_control(state, a, b) if part.startswith(("u*", "wall"))]


END_SPREAD = Dial[EndScene](
    "end.spread",
    "end’s spread",
    "A standard deviation",
    lambda _, scene: (
        (0, float(f"{(scene.world.x[1] - scene.world.x[0]) / 6:.2g}"))
        if Field.of(scene, "end.region").is_zero and scene.end.at
        else None
    ),
)

SHADINGS: dict[str, Shading[EndScene, ControlResult]] = {
    "value": replace(common.DESIRABILITY, label="h", help="Shade by the chance of the event ahead"),
    "density": replace(common.DENSITY, make=_quiet_density),
}
