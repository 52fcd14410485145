"""The shadings, layers and panels that several views share."""

from lab.results.result import ControlResult
from lab.scene.continuous import ContinuousScene
from widgets.drawing.context import Layer
from widgets.layers import costs, crowds, fields, routes, shading, weather, world
from widgets.layers.shading import Shading
from widgets.plots.card import Panel
from widgets.views.same_law_card import same_law

VALUE = Shading(
    "V", "Shade by the value V: the cost still to come under the best control", shading.value, rolls_in=True
)
DESIRABILITY = Shading("ψ", "Shade by the desirability ψ = exp(−V/λ)", shading.desirability, rolls_in=True)
DENSITY = Shading("density", "Shade by the exact density of the steered paths", shading.density, reads=("density",))
COST = Shading("cost", "Shade by what it would cost to stand still", shading.cost)
SHADINGS: dict[str, Shading[ContinuousScene, ControlResult]] = {
    "value": VALUE,
    "desirability": DESIRABILITY,
    "density": DENSITY,
    "cost": COST,
}

CONTOURS = Layer("contours", "Lines of equal V", "exact", "line", fields.contours(shading.value))
ARROWS = Layer("control", "Arrows of the optimal control u*", "exact", "arrow", fields.draw_arrows)
PAINT = Layer(
    "paint",
    "Penalties, rewards, walls, goals and terminal cost (hatched)",
    "penalty",
    "fill",
    costs.draw_costs,
    is_paint=True,
)
WORLD: dict[str, Layer] = {
    "potential": Layer(
        "potential",
        "The landscape U that particles slide down. High ground is grey",
        "passive",
        "outline",
        world.draw_potential,
        is_paint=True,
        applies=world.has_potential,
    ),
    "noise": Layer(
        "noise",
        "Where the weather is rough, and steering is cheap",
        "passive",
        "fill",
        weather.draw_noise,
        is_paint=True,
        applies=weather.has_uneven_noise,
    ),
    "drift": Layer(
        "drift",
        "How the world carries a particle when nobody steers",
        "muted",
        "arrow",
        world.draw_drift,
        is_paint=True,
        applies=world.has_drift,
    ),
}
EXPOSURE = Layer(
    "route",
    "A long exposure: where the crowd goes over the whole horizon, with a few whole paths",
    "steered",
    "line",
    routes.draw_exposure,
    reads=("crowds",),
    applies=lambda scene: len(scene.axes) == 2,
)
PASSIVE = Layer("passive", "The crowd that only drifts", "passive", "dots", crowds.draw_passive, reads=("crowds",))
STEERED = Layer(
    "steered", "The crowd under the optimal control", "steered", "dots", crowds.draw_steered, reads=("crowds",)
)
KEPT = Layer("kept", "Passive paths that survived rejection", "exact", "rings", crowds.draw_kept, reads=("kept",))

SAME_LAW = Panel(
    "Same law",
    "Keep each passive path with chance exp(−cost/λ), and the survivors move like the steered crowd.\n"
    "Where too few would survive, they are culled and copied in stages instead, and never steered.\n"
    "The Kolmogorov–Smirnov (KS) distance compares the two. Two samples of one law stay\n"
    "within its 95% limit 19 times in 20.",
    same_law,
    reads=("answer", "crowds", "kept", "density", "log_acceptance"),
    rows=3,
    follows_time=True,
)
