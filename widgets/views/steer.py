"""The view of `steer`."""

from lab.experiments.steer.risk import AVERSE, SEEKING
from lab.experiments.steer.settings import SteerScene
from lab.experiments.steer.study import SteerResult
from widgets.drawing.context import Layer
from widgets.drawing.render_state import RenderState
from widgets.layers import hover, routes
from widgets.plots.card import Card, Panel, Row
from widgets.views import common, risk_cards, steer_cards
from widgets.views.view import Dial, Term, View

State = RenderState[SteerScene, SteerResult]
LAYERS: dict[str, Layer[SteerScene, SteerResult]] = {
    **common.WORLD,
    "contours": common.CONTOURS,
    "arrows": common.ARROWS,
    "cost": common.PAINT,
    "exposure": common.EXPOSURE,
    "discarded": Layer(
        "thrown away",
        "Paths that rejection threw away, each ending in a cross. In stages, the survivors' family tree",
        "passive",
        "line",
        routes.draw_discarded,
        reads=("kept",),
    ),
    "rollouts": Layer(
        "rollouts",
        "Passive paths, as bold as they are heavy, with their weighted mean and the steered crowd's exact one",
        "passive",
        "line",
        routes.draw_rollouts,
        reads=("rollouts", "density"),
        companions=(("weighted mean", "steered", "dashed"), ("exact mean", "exact", "line")),
    ),
    "passive": common.PASSIVE,
    "steered": common.STEERED,
    "kept": common.KEPT,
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
    "posterior": Term(
        "steered paths",
        "posterior",
        "The posterior: the prior, given that things went well. It is the law of the steered crowd",
        None,
        ("steered", "kept"),
    ),
    "evidence": Term(
        "desirability ψ", "evidence", "The evidence: the chance, from here, that things go well", "desirability", ()
    ),
    "free-energy": Term(
        "value V", "free energy", "The free energy: V = −λ log of the evidence", "value", ("contours",)
    ),
    "score": Term("optimal control", "score", "The score: the control is 2T·∇log of the evidence", None, ("arrows",)),
    "temperature": Term(
        "λ = 2αT",
        "temperature",
        "The temperature: how loosely “went well” is meant. Slide λ",
        None,
        ("rollouts",),
    ),
}


def dictionary(state: State) -> Card:
    chosen, theme = state.scene.view.term, state.theme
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


PANELS: dict[str, Panel[SteerScene, SteerResult]] = {
    "dictionary": Panel(
        "Dictionary",
        "Each object's name in control, and in inference. Choose one to light it up.",
        dictionary,
        rows=7,
        has_plots=False,
        row_height=30,
    ),
    "same-law": Panel(
        "Same law",
        common.SAME_LAW.help,
        steer_cards.same_law,
        rows=3,
        follows_time=True,
        reads=(*common.SAME_LAW.reads, "curve"),
        optional=("curve",),
    ),
    "rollouts": Panel(
        "Rollouts",
        "Weigh passive rollouts by exp(−cost/λ). The effective sample size (ESS) counts how many do the work.\n"
        "It cannot fall below 1, so it flatters once an effective sample needs more rollouts than there are.",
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
        reads=("answer", "crowds", "passive_cost"),
        rows=5,
        has_plots=False,
    ),
}

THETA = Dial[SteerScene](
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

VIEW = View[SteerScene, SteerResult](
    equations=(
        r"\partial_t\psi + b\cdot\nabla\psi + T\Delta\psi = \frac{q}{\lambda}\,\psi",
        CONTROL,
    ),
    shadings=common.SHADINGS,
    layers=LAYERS,
    panels=PANELS,
    brushes=("penalty", "reward", "wall", "terminal", "goal", "start", "noise"),
    invitation="Drag across the crowd’s way to paint a cost",
    readout=hover.of_control,
    dials=(THETA,),
    terms=TERMS,
    variant=lambda scene: RISK_EQUATIONS if scene.risk else STEADY_EQUATIONS if scene.is_steady else None,
)
