"""The tables that belong to one experiment or two."""

from typing import Literal

from pydantic import Field

from lab.scene.types import Count, FormulaText, NotNegative, Number, Point, Positive, Table

MOST_ITERATIONS = 3000


class Risk(Table):
    """Minimise (1/θ)·log E exp(θ·cost) in place of the mean cost."""

    theta: Number = Field(title="θ", description="Positive is averse to risk, and negative seeks it.")


class End(Table):
    """Where paths end: what `condition` conditions on, and the law that `bridge` must reach."""

    at: Point | None = Field(default=None, title="At", description="One coordinate for each axis.")
    spread: NotNegative = Field(default=0, title="Spread", description="A standard deviation; 0 pins the end exactly.")
    region: FormulaText | None = Field(
        default=None,
        title="Region",
        description="Wherever this is not zero. It, or paint on it, takes the place of at.",
    )
    iterations: Count | None = Field(
        default=None,
        ge=0,
        le=MOST_ITERATIONS,
        title="Iterations",
        description="For `bridge`: stop after this many; leave out to converge.",
    )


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


class Channel(Table):
    """Ways to break the condition under which the logarithm works."""

    bound: NotNegative | None = Field(default=None, title="Bound", description="The most that |u| may be.")
    power: Number = Field(default=2, ge=1.2, le=8, title="Power", description="Effort costs α·|u|^power/power.")
    noise_y: Number = Field(
        default=1,
        ge=0,
        le=1,
        title="Noise along y",
        description="As a share of world.noise; control there is free of it.",
    )


class Mix(Table):
    """A second target, of the first one's weight, and its share in ψ."""

    at: Point | None = Field(default=None, title="At", description="One coordinate for each axis.")
    share: Number = Field(default=0.5, ge=0, le=1, title="Share", description="ψ = (1 − share)·ψ₁ + share·ψ₂.")


class Guidance(Table):
    """Steering a diffusion model by a classifier."""

    label: Count = Field(default=0, ge=0, title="Class", description="The label of the components that are wanted.")
    scale: Number = Field(default=1, ge=0, le=20, title="Scale", description="The factor on the classifier's gradient.")


class Component(Table):
    """One Gaussian of the mixture that a diffusion model makes."""

    at: tuple[Number, Number] = Field(title="At", description="Its centre.")
    spread: Positive = Field(title="Spread", description="Its standard deviation.")
    weight: Positive = Field(default=1, title="Weight", description="Its share, before all are scaled to sum to 1.")
    label: Count = Field(default=0, ge=0, le=9, title="Class", description="The class that it belongs to.")
