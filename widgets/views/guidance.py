"""The view of `guidance`."""

from dataclasses import replace

import numpy as np

from lab.experiments.guidance.mixture import Mixture
from lab.experiments.guidance.run import Result
from lab.movie import Movie
from widgets import numerals
from widgets.canvas import fields, hover, shading
from widgets.canvas.handles import Handle
from widgets.canvas.shading import Shade, Shading
from widgets.canvas.stage import Layer, Memory
from widgets.moment import Moment
from widgets.panels.card import Card, Panel, Row
from widgets.views import steer
from widgets.views.figures import figure
from widgets.views.view import Dial, View

CELLS = 160


def _now(moment: Moment, mixture: Mixture, of_class: bool) -> Movie:
    mesh = moment.problem.mesh(CELLS)
    return Movie.still(mesh, mixture.density(mesh, np.array([moment.time]), of_class)[0] / moment.frame.length**2)


def _classifier(moment: Moment, mixture: Mixture) -> Movie:
    every = _now(moment, mixture, False)
    return replace(every, values=_now(moment, mixture, True).values / every.values)


def model(moment: Moment, memory: Memory) -> Shade | None:
    mixture: Mixture | None = moment.result.answer
    if not mixture:
        return None
    peak = float(np.max(mixture.weights / (2 * np.pi * (mixture.spreads * moment.frame.length) ** 2)))
    return shading.of_movie(
        moment, memory, _now(moment, mixture, False), "density", moment.theme.field, (0.0, peak), True
    )


def classifier(moment: Moment, memory: Memory) -> Shade | None:
    mixture = moment.result.answer
    return mixture and shading.of_movie(
        moment, memory, _classifier(moment, mixture), "h", moment.theme.field, (0.0, 1.0)
    )


def handles(moment: Moment) -> dict[str, Handle]:
    scene = moment.scene
    return {
        f"component.{k}.at": Handle(
            part.at, f"class {part.label}", *(("terminal", True) if part.label == scene.guidance.label else ())
        )
        for k, part in enumerate(scene.component)
    }


def ledger(moment: Moment) -> Card:
    result: Result = moment.result
    found = result.distortion
    return Card(
        [
            Row("Off the true class by", figure(found.distance if found else None), moment.theme.exact),
            Row("Mean p(class | x), guided", numerals.percent(found.purity) if found else "–"),
            Row("h: backward equation − exact", numerals.number(found.classifier_gap, 1) if found else "–"),
        ]
    )


def readout(moment: Moment, a: float, b: float) -> list[str]:
    mixture = moment.result.answer
    return hover.of_movies(
        moment, a, b, {"p": _now(moment, mixture, False), "h": _classifier(moment, mixture)} if mixture else {}
    )


VIEW = View(
    equations=(
        r"dX = u\,dt + \sqrt{2T}\,dW",
        r"u = 2T\,\nabla(\log p + s\log h)",
        r"h(x, t) = p(\text{class}\,|\,X_t = x)",
    ),
    shadings={
        "value": Shading("model", "Shade by the noised mixture's density", model),
        "desirability": Shading("classifier", "Shade by h, the chance of the chosen class", classifier),
        "density": replace(steer.SHADINGS["density"], label="class", help="Shade by the chosen class's own density"),
    },
    layers={
        "contours": Layer("contours", "Lines of equal density", "exact", "line", fields.contours(model)),
        "passive": replace(steer.LAYERS["passive"], label="unguided", help="The model's own samples"),
        "steered": replace(steer.LAYERS["steered"], label="guided", help="Samples under classifier guidance"),
        "kept": replace(
            steer.LAYERS["kept"], help="Unguided samples, each kept with the chance that it is of the class"
        ),
    },
    panels={
        "same-law": replace(
            steer.SAME_LAW, title="Guided and true", help="Guided samples, beside unguided ones kept by rejection."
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
