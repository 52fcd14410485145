"""The view of `option`."""

from dataclasses import replace

import numpy as np

from lab.experiments.option.run import OptionResult
from lab.experiments.option.settings import OptionScene
from widgets.drawing.context import DrawCache, Layer
from widgets.drawing.numerals import number
from widgets.drawing.render_state import RenderState
from widgets.layers import fields, hover, shading
from widgets.layers.colour_scale import Shade
from widgets.layers.handles import Handle
from widgets.layers.shading import Shading
from widgets.layers.strip import payoff_strip
from widgets.plots.card import Card, Panel, Row, key_of
from widgets.plots.plot import ReferenceLine, Series
from widgets.views import common
from widgets.views.figures import along_x, figure, fitted
from widgets.views.view import Dial, View

State = RenderState[OptionScene, OptionResult]
CHECKED = 20
"""The spots at which the closed form is plotted."""


def prices(state: State, cache: DrawCache) -> Shade | None:
    answer = state.result.answer
    return shading.of_series(state, cache, answer.prices, "price", state.theme.field, peaked=True) if answer else None


def handles(state: State) -> dict[str, Handle]:
    option = state.scene.option
    found = {"option.spot": Handle((option.spot,), "spot")}
    if option.kind != "drawn":
        found["option.strike"] = Handle((option.strike,), "strike", "terminal", True)
    return found | ({"option.barrier": Handle((option.barrier,), "barrier", "wall")} if option.barrier else {})


def price(state: State) -> Card:
    result = state.result
    theme, quote = state.theme, result.answer
    if not quote:
        return Card()
    option, (spots, values) = quote.option, along_x(state, quote.prices)
    payoffs, spread = along_x(replace(state, time=1.0), quote.prices)[1], option.volatility * option.maturity**0.5
    near = np.abs(np.log(spots / option.spot)) < max(2.5 * spread, 0.05)
    if near.sum() < 2:
        return Card(note="The spot is too far from the strike to plot.")
    spots, values = spots[near], values[near]
    series = [Series("payoff", spots, payoffs[near], theme.terminal, "line")]
    series.append(Series("grid", spots, values, theme.exact, "line"))
    if result.exact is not None:
        some = spots[np.isfinite(values)][:: max(len(spots) // CHECKED, 1)]
        left = quote.option.maturity * max(1 - state.time, 1e-9)
        series.append(Series("closed form", some, quote.closed_form(some, left), theme.text, "dots"))
    return Card(
        (),
        [
            fitted(
                "S",
                f"price at t = {state.clock}",
                series,
                [ReferenceLine("spot", quote.option.spot, theme.muted)],
                zero=True,
            )
        ],
        key_of(series),
    )


def ledger(state: State) -> Card:
    result = state.result
    theme, quote = state.theme, result.answer
    return Card(
        [
            Row("Price at t = 0", figure(quote.price if quote else None), theme.exact, "line"),
            Row(
                "By quadrature" if quote and quote.drawn else "Closed form",
                "–" if result.exact is None else number(result.exact, 6),
            ),
            Row("Sampled paths", figure(result.sampled), theme.passive, "dots"),
        ]
    )


def readout(state: State, a: float, b: float) -> list[str]:
    return hover.of_fields(state, a, b, {"price": state.result.answer.prices} if state.result.answer else {})


VIEW = View[OptionScene, OptionResult](
    equations=(r"\partial_t P + rS\,\partial_S P + \tfrac{1}{2}\sigma^2 S^2\,\partial_S^2 P = rP",),
    shadings={
        "value": Shading("price", "Shade by what the option is worth at each spot and time", prices, rolls_in=True)
    },
    layers={
        "contours": Layer("contours", "Lines of equal price", "exact", "line", fields.contours(prices)),
        "cost": replace(common.PAINT, help="The barrier"),
        "passive": replace(common.PASSIVE, label="paths", help="Sampled paths of the stock"),
    },
    panels={
        "price": Panel(
            "Price against spot", "At the time on show.", price, reads=("answer", "exact"), follows_time=True
        ),
        "ledger": Panel(
            "Ledger",
            "One price, found three ways.",
            ledger,
            reads=("answer", "exact", "sampled"),
            rows=3,
            has_plots=False,
        ),
    },
    brushes=("payoff",),
    invitation="Draw a payoff on the strip at the right",
    readout=readout,
    dials=(
        Dial("option.volatility", "volatility σ", "Per root year", lambda *_: (0.02, 0.8)),
        Dial("option.rate", "rate r", "Of interest", lambda *_: (-0.05, 0.25)),
        Dial("option.maturity", "maturity", "In years", lambda *_: (0.05, 5)),
    ),
    handles=handles,
    strip=lambda state: payoff_strip(state, state.frame.length / 4),
)
