"""The view of `guidance`."""

from dataclasses import replace

import numpy as np

from lab.experiments.guidance.mixture import Mixture
from lab.experiments.guidance.run import GuidanceResult
from lab.experiments.guidance.settings import GuidanceScene
from lab.results.field_series import FieldSeries
from solvers.mesh import Mesh
from widgets.drawing import numerals
from widgets.drawing.context import DrawCache, Layer
from widgets.drawing.render_state import RenderState
from widgets.layers import fields, hover, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.handles import Handle
from widgets.layers.shading import Shading
from widgets.plots.card import Card, Panel, Row
from widgets.views import common
from widgets.views.figures import figure
from widgets.views.view import Dial, View

State = RenderState[GuidanceScene, GuidanceResult]
CELLS = 160


def _now(state: State, mixture: Mixture, of_class: bool) -> FieldSeries:
    mesh = Mesh.covering(state.frame.width, state.frame.height, CELLS)
    return FieldSeries.still(mesh, mixture.density(mesh, np.array([state.time]), of_class)[0] / state.frame.length**2)


def _classifier(state: State, mixture: Mixture) -> FieldSeries:
    every = _now(state, mixture, False)
    return replace(every, values=_now(state, mixture, True).values / every.values)


def model(state: State, cache: DrawCache) -> Shade | None:
    mixture: Mixture | None = state.result.answer
    if not mixture:
        return None
    peak = float(np.max(mixture.weights / (2 * np.pi * (mixture.spreads * state.frame.length) ** 2)))
    every = _now(state, mixture, False)
    return shading.of_series(state, cache, every, "density", state.theme.quiet_field, (0.0, peak), True)


def classifier(state: State, cache: DrawCache) -> Shade | None:
    mixture = state.result.answer
    return (
        shading.of_series(state, cache, _classifier(state, mixture), "h", state.theme.field, (0.0, 1.0))
        if mixture
        else None
    )


def handles(state: State) -> dict[str, Handle]:
    scene = state.scene
    return {
        f"component.{k}.at": Handle(
            part.at, f"class {part.label}", *(("terminal", True) if part.label == scene.guidance.label else ())
        )
        for k, part in enumerate(scene.component)
    }


def ledger(state: State) -> Card:
    result = state.result
    found = result.distortion
    return Card(
        [
            Row("Off the true class by", figure(found.distance if found else None), state.theme.exact),
            Row("Mean p(class | x), guided", numerals.percent(found.purity) if found else "–"),
            Row("h: backward equation − exact", numerals.number(found.classifier_gap, 1) if found else "–"),
        ]
    )


def readout(state: State, a: float, b: float) -> list[str]:
    mixture = state.result.answer
    return hover.of_fields(
        state, a, b, {"p": _now(state, mixture, False), "h": _classifier(state, mixture)} if mixture else {}
    )


VIEW = View[GuidanceScene, GuidanceResult](
    equations=(
        r"dX = u\,dt + \sqrt{2T}\,dW",
        r"u = 2T\,\nabla(\log p + s\log h)",
        r"h(x, t) = p(\text{class}\,|\,X_t = x)",
    ),
    shadings={
        "value": Shading("model", "Shade by the noised mixture's density", model),
        "desirability": Shading("classifier", "Shade by h, the chance of the chosen class", classifier),
        "density": replace(common.DENSITY, label="class", help="Shade by the chosen class's own density"),
    },
    layers={
        "contours": Layer("contours", "Lines of equal density", "exact", "line", fields.contours(model)),
        "passive": replace(common.PASSIVE, label="unguided", help="The model's own samples"),
        "steered": replace(common.STEERED, label="guided", help="Samples under classifier guidance"),
        "kept": replace(common.KEPT, help="Unguided samples, each kept with the chance that it is of the class"),
    },
    panels={
        "same-law": replace(
            common.SAME_LAW, title="Guided and true", help="Guided samples, beside unguided ones kept by rejection."
        ),
        "ledger": Panel(
            "Ledger",
            "The distance is in total variation, from the grid.",
            ledger,
            reads=("distortion",),
            rows=3,
            has_plots=False,
        ),
    },
    invitation="Drag a component, or slide the scale",
    readout=readout,
    dials=(Dial("guidance.scale", "scale s", "The factor on the classifier's gradient", lambda *_: (0, 10)),),
    handles=handles,
)
