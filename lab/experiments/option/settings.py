"""The keys of a `option` scene."""

import math
from collections.abc import Iterator
from typing import Literal, override

from pydantic import Field

from lab.scene.formula import Formula
from lab.scene.frame import Axis
from lab.scene.model import Scene
from lab.scene.tables import Paint
from lab.scene.types import Number, Positive, Table
from lab.scene.validation import paint_faults
from lab.scene.view import Layers, Panels, ViewSettings


class Option(Table):
    """A European option on a price that follows geometric Brownian motion."""

    kind: Literal["call", "put", "drawn"] = Field(
        default="call", title="Kind", description="The payoff, before any is drawn over it; `drawn` starts from none."
    )
    spot: Positive = Field(default=100, ge=1e-9, le=1e15, title="Spot", description="The price now.")
    strike: Positive = Field(default=100, ge=1e-9, le=1e15, title="Strike", description="The price in the contract.")
    rate: Number = Field(default=0.05, ge=-1, le=1, title="Rate", description="Of interest, compounded continuously.")
    volatility: Positive = Field(default=0.2, ge=1e-3, le=3, title="Volatility", description="σ, per root year.")
    maturity: Positive = Field(default=1, ge=1e-4, le=50, title="Maturity", description="In years.")
    barrier: Positive | None = Field(
        default=None, title="Barrier", description="The option is worthless once the price touches this."
    )


class OptionView(ViewSettings):
    layers: Layers = ("cost", "contours", "passive")
    panels: Panels = ("price", "ledger", "about")


class OptionScene(Scene):
    """A contract on one stock. Paint redraws its payoff."""

    experiment: Literal["option"] = "option"
    option: Option = Option()
    paint: Paint = ()
    view: OptionView = OptionView()

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The stock's price, up to a round number beyond where it is likely to go."""
        option = self.option
        reach = math.exp(min(3 * option.volatility * math.sqrt(option.maturity), 1.2))
        highest = max(option.strike * reach, 1.1 * option.spot, 1.1 * min(option.barrier or 0, 10 * option.spot))
        step = 10 ** math.floor(math.log10(highest))
        return (Axis("S", 0.0, float(math.ceil(highest / step) * step)),)

    @property
    def horizon(self) -> float:
        return self.option.maturity

    @property
    def formulas(self) -> dict[str, Formula]:
        """The contract's payoff and barrier, as the fields that paint lies on."""
        option, formulas = self.option, {}
        if option.kind != "drawn":
            gain = f"x - {option.strike:.17g}" if option.kind == "call" else f"{option.strike:.17g} - x"
            formulas["cost.terminal"] = Formula(f"max({gain}, 0)")
        if option.barrier:
            formulas["cost.walls"] = Formula(f"x {'>=' if option.barrier > option.spot else '<='} {option.barrier}")
        return formulas

    @override
    def faults(self) -> Iterator[str]:
        return paint_faults(self, {"cost.terminal"})
