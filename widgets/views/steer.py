"""The view of `steer`: its fields, its layers from the bottom up, and its panels from the top down."""

from lab.scene.model import View
from widgets.canvas import costs, crowds, fields, shading
from widgets.canvas.shading import Shading
from widgets.canvas.stage import Layer
from widgets.panels.card import Panel
from widgets.views import steer_cards

EQUATIONS = (
    r"\partial_t\psi + b\cdot\nabla\psi + T\Delta\psi = \frac{q}{\lambda}\,\psi",
    r"V = -\lambda\log\psi \quad\; u^{*} = 2T\,\nabla\log\psi",
)

SHADINGS = {
    "value": Shading("V", "Shade by the value V: the cost still to come under the best control", shading.value),
    "desirability": Shading("ψ", "Shade by the desirability ψ = exp(−V/λ)", shading.desirability),
    "density": Shading("density", "Shade by the exact density of the steered crowd", shading.density, ("density",)),
    "cost": Shading("cost", "Shade by what it would cost to stand still", shading.cost),
}

LAYERS = {
    "contours": Layer("contours", "Lines of equal V", "exact", "line", fields.draw_contours),
    "arrows": Layer("control", "Arrows of the optimal control u*", "exact", "arrow", fields.draw_arrows),
    "cost": Layer(
        "paint", "Penalties, rewards, walls and terminal cost (hatched)", "penalty", "fill", costs.draw_costs
    ),
    "rollouts": Layer(
        "rollouts",
        "Passive paths, as opaque as they are heavy. Their weighted mean is dashed, and the exact mean blue",
        "passive",
        "dashed",
        crowds.draw_rollouts,
        ("rollouts", "density"),
    ),
    "passive": Layer("passive", "The crowd that only drifts", "passive", "dots", crowds.draw_passive, ("crowds",)),
    "steered": Layer(
        "steered", "The crowd under the optimal control", "steered", "dots", crowds.draw_steered, ("crowds",)
    ),
    "kept": Layer("kept", "Passive paths that survived rejection", "exact", "dots", crowds.draw_kept, ("kept",)),
}

PANELS = {
    "same-law": Panel(
        "Same law",
        "Keep each passive path with chance exp(−cost/λ), and the survivors move like the steered crowd.\n"
        "The distance is Kolmogorov and Smirnov's. Two samples of one law stay under the figure\n"
        "given for chance 19 times in 20.",
        steer_cards.same_law,
        reads=("answer", "crowds", "kept", "density", "curve"),
        rows=3,
        follows_time=True,
    ),
    "rollouts": Panel(
        "Rollouts",
        "Weigh passive rollouts by exp(−cost/λ). The effective sample size (ESS) counts how many do the work.\n"
        "A sample's ESS cannot fall below 1, so it flatters once the exact limit does.",
        steer_cards.rollouts,
        reads=("rollouts", "ess_fraction", "curve"),
        rows=2,
        count="sampling.rollouts",
    ),
    "ledger": Panel(
        "Ledger",
        "V is what the grid promises. The steered crowd pays it, as state cost plus effort.",
        steer_cards.ledger,
        reads=("answer", "crowds", "passive_bill"),
        rows=5,
        has_plots=False,
    ),
}


def parts_shown(view: View, canvas: bool = True) -> set[str]:
    """The parts of the result that a view needs."""
    reads = [panel.reads for name, panel in PANELS.items() if name in view.panels]
    if canvas:
        reads += [LAYERS[name].reads for name in view.layers]
        reads += [shading.reads for name, shading in SHADINGS.items() if name == view.field]
    return {part for parts in reads for part in parts}
