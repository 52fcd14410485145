"""The view of `steer`."""

from lab.experiments.steer.risk import AVERSE, SEEKING
from widgets.canvas import costs, crowds, fields, hover, shading
from widgets.canvas.shading import Shading
from widgets.canvas.stage import Layer
from widgets.moment import Moment
from widgets.panels.card import Card, Panel, Row
from widgets.views import risk_cards, steer_cards
from widgets.views.view import Dial, Term, View

SHADINGS = {
    "value": Shading(
        "V", "Shade by the value V: the cost still to come under the best control", shading.value, rolls_in=True
    ),
    "desirability": Shading("ψ", "Shade by the desirability ψ = exp(−V/λ)", shading.desirability, rolls_in=True),
    "density": Shading(
        "density", "Shade by the exact density of the steered paths", shading.density, reads=("density",)
    ),
    "cost": Shading("cost", "Shade by what it would cost to stand still", shading.cost),
}

LAYERS = {
    "contours": Layer("contours", "Lines of equal V", "exact", "line", fields.contours(shading.value)),
    "arrows": Layer("control", "Arrows of the optimal control u*", "exact", "arrow", fields.draw_arrows),
    "cost": Layer(
        "paint",
        "Penalties, rewards, walls, goals and terminal cost (hatched)",
        "penalty",
        "fill",
        costs.draw_costs,
        is_paint=True,
    ),
    "rollouts": Layer(
        "rollouts",
        "Passive paths, as opaque as they are heavy. Their weighted mean is dashed, and the exact mean blue",
        "passive",
        "dashed",
        crowds.draw_rollouts,
        reads=("rollouts", "density"),
    ),
    "passive": Layer(
        "passive", "The crowd that only drifts", "passive", "dots", crowds.draw_passive, reads=("crowds",)
    ),
    "steered": Layer(
        "steered", "The crowd under the optimal control", "steered", "dots", crowds.draw_steered, reads=("crowds",)
    ),
    "kept": Layer("kept", "Passive paths that survived rejection", "exact", "dots", crowds.draw_kept, reads=("kept",)),
}

TERMS = {
    "prior": Term("passive dynamics", "prior", "The prior: how paths go when nobody steers", None, ("passive",)),
    "likelihood": Term(
        "exp(−cost/λ)",
        "likelihood",
        "The likelihood is exp(−cost/λ): the brighter the cost, the less likely",
        "cost",
        ("cost",),
    ),
    "evidence": Term(
        "desirability ψ", "evidence", "The evidence: the chance, from here, that things go well", "desirability", ()
    ),
    "free-energy": Term(
        "value V", "free energy", "The free energy: V = −λ log of the evidence", "value", ("contours",)
    ),
    "score": Term("optimal control", "score", "The score: the control is 2T·∇log of the evidence", None, ("arrows",)),
    "temperature": Term(
        "price of effort λ",
        "temperature",
        "The temperature: how loosely “went well” is meant. Slide λ",
        None,
        ("rollouts",),
    ),
}


def dictionary(moment: Moment) -> Card:
    chosen, theme = moment.scene.view.term, moment.theme
    return Card(
        [
            Row(
                term.in_control,
                term.in_inference,
                theme.exact,
                changes={"view.term": None if name == chosen else name},
                lit=name == chosen,
            )
            for name, term in TERMS.items()
        ]
    )


SAME_LAW = Panel(
    "Same law",
    "Keep each passive path with chance exp(−cost/λ), and the survivors move like the steered crowd.\n"
    "They are apart by Kolmogorov and Smirnov's distance. Two samples of one law stay within\n"
    "what luck allows 19 times in 20.",
    steer_cards.same_law,
    reads=("answer", "crowds", "kept", "density", "curve", "log_acceptance"),
    optional=("curve",),
    rows=3,
    follows_time=True,
)

PANELS = {
    "dictionary": Panel(
        "Dictionary",
        "Each object's name in control, and in inference. Choose one to light it up.",
        dictionary,
        rows=6,
        has_plots=False,
        row_height=32,
    ),
    "same-law": SAME_LAW,
    "rollouts": Panel(
        "Rollouts",
        "Weigh passive rollouts by exp(−cost/λ). The effective sample size (ESS) counts how many do the work.\n"
        "A sample's ESS cannot fall below 1, so it flatters once the exact limit does.",
        steer_cards.rollouts,
        reads=("rollouts", "ess_fraction", "curve"),
        optional=("curve",),
        rows=2,
        count="sampling.rollouts",
    ),
    "risk": Panel(
        "Risk",
        "What each steered path paid, and V against θ. Around θ = 1/λ, V is a series in the passive cost's cumulants.",
        risk_cards.risk,
        reads=("answer", "crowds", "risk"),
        rows=3,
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

THETA = Dial(
    "risk.theta",
    "aversion θ",
    "Left seeks risk, and right is averse to it",
    lambda _, scene: (SEEKING / scene.cost.lambda_, AVERSE / scene.cost.lambda_) if scene.risk else None,
)

RISK_EQUATIONS = (
    r"\partial_t\psi + L\psi = \left(\frac{1}{\lambda} - \theta\right) q\,\psi",
    r"V = -\frac{\log\psi}{1/\lambda - \theta} \quad\; u^{*} = -\nabla V/\alpha",
)
CONTROL = r"V = -\lambda\log\psi \quad\; u^{*} = 2T\,\nabla\log\psi"
STEADY_EQUATIONS = (r"b\cdot\nabla\psi + T\Delta\psi = \frac{q}{\lambda}\,\psi", CONTROL)

VIEW = View(
    equations=(
        r"\partial_t\psi + b\cdot\nabla\psi + T\Delta\psi = \frac{q}{\lambda}\,\psi",
        CONTROL,
    ),
    shadings=SHADINGS,
    layers=LAYERS,
    panels=PANELS,
    brushes=("penalty", "reward", "wall", "terminal", "goal", "start"),
    invitation="Drag across the crowd’s way to paint a cost",
    readout=hover.of_control,
    dials=(THETA,),
    terms=TERMS,
    variant=lambda scene: RISK_EQUATIONS if scene.risk else STEADY_EQUATIONS if scene.is_steady else None,
)
