"""With X = log S,  dX = (r − σ²/2) dt + σ dW.  The price is the payoff's expectation, killed at the rate r."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion.crowds import Crowds, PassiveCrowd
from lab.diffusion.discretisation import Discretisation
from lab.diffusion.payoffs import payoff_on
from lab.diffusion.problem import Problem
from lab.diffusion.refinement import GridOutcome, refinements
from lab.experiments.option.closed_form import Payoff, closed_form
from lab.experiments.option.settings import Option, OptionScene
from lab.experiments.steer.settings import SteerScene
from lab.fields.field import Field
from lab.fields.tables import cost_table
from lab.results.experiment import Experiment, reporting
from lab.results.field_series import FieldSeries
from lab.results.result import Headline, Result
from lab.results.update import Priority, Update
from lab.scene.frame import Frame
from lab.statistics.estimate import UNKNOWN, Estimate
from solvers.jit import Array, Checkpoint
from solvers.mesh import Mesh
from solvers.paths.time_steps import TICKS

REACH, SHOWN = 8.0, 6.0
"""The grid runs this many deviations beyond where the price is headed, and is shown a little less far."""
PAYOFF_SAMPLES = 65_536
SHOWN_CELLS = 400
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Quote:
    """`prices` lie on the scene's own axis of spots, and are NaN beyond the fitted grid."""

    prices: FieldSeries
    price: Estimate
    option: Option
    drawn: Payoff | None
    final: bool = False
    notice: str = ""

    def closed_form(self, spots: Array, years: float) -> Array:
        """The price at each of the `spots` with so many `years` left, found with no grid."""
        return closed_form(self.option, spots, years, self.drawn)


@dataclass(frozen=True)
class OptionResult(Result):
    answer: Quote | None = None
    sampled: Estimate | None = None
    exact: float | None = None

    @property
    def headline(self) -> Headline | None:
        return Headline("price", self.answer.price) if self.answer else None


def run(scene: OptionScene, checkpoint: Checkpoint) -> Iterator[Update[OptionResult]]:
    """The price on finer and finer grids, checked by sampled paths and by a closed form."""
    option, field = scene.option, Field.of(scene, "cost.terminal")
    problem, payoff = _in_logs(option), _payoff(field)
    frame, top = problem.frame, field.frame.length
    shown, margin = Mesh(SHOWN_CELLS, 1, 1.0, 0.0), (REACH - SHOWN) * option.volatility * math.sqrt(option.maturity)
    places = np.log(shown.xs * top / option.spot)

    def attempt(mesh: Mesh) -> GridOutcome[Quote]:
        level, centres = Discretisation(problem, 1.0, mesh, checkpoint), frame.restore(0, mesh.xs)
        pieces = max(PAYOFF_SAMPLES // mesh.nx, 3)
        paid = payoff_on(level, lambda xs, *_: payoff(option.spot * np.exp(frame.restore(0, xs)))[None], pieces)
        schedule = level.affordable()
        values = level.stepper.plainly(paid, schedule)[:, 0]
        price = _at_spot(option, centres, values[0], level.final_cut_cells.dead[0])
        rows = np.array([np.interp(places, centres, row) for row in values], np.float32)
        rows[:, (places < centres[0] + margin) | (places > centres[-1] - margin)] = np.nan
        quote = Quote(
            FieldSeries(shown, schedule.times, rows[:, None]),
            Estimate(price),
            option,
            payoff if field.strokes else None,
        )
        return GridOutcome(quote, [price], [max(abs(price), 1e-6 * option.spot)], level.effort(schedule))

    result = OptionResult()
    for number, (quote, (error,), final) in enumerate(refinements(problem, attempt, False, TOLERANCE)):
        result = replace(result, answer=replace(quote, price=Estimate(quote.price.value, error), final=final))
        yield Update(result, Priority.REFINEMENT if number else Priority.PREVIEW)
        if number == 0:
            passive = PassiveCrowd(problem, 1.0, scene.seed, scene.sampling.crowd, checkpoint)
            paths, last_tick = np.zeros_like(passive.paths), passive.last_tick
            paths[:, 0] = np.exp(np.minimum(passive.paths[:, 0] * frame.length + frame.origin[0], 60)) * (
                option.spot / top
            )
            yield Update(
                result := replace(result, crowds=Crowds.drifting(paths, option.maturity, last_tick)), Priority.PANELS
            )
            paid = (
                payoff(top * paths[-1, 0].astype(np.float64))
                * (last_tick == TICKS)
                * math.exp(-option.rate * option.maturity)
            )
            sampled = Estimate.of(paid) or UNKNOWN
            exact = float(quote.closed_form(np.array([option.spot]), option.maturity)[0])
            yield Update(result := replace(result, sampled=sampled, exact=exact))
        if final:
            yield Update(
                replace(result, sampled=sampled.held_against(Estimate(quote.price.value, error), 1e-6 * option.spot))
            )


def _in_logs(option: Option) -> Problem:
    """A scene in log(S/spot), on a stretch that is fitted to the option."""
    noise, spread = option.volatility**2 / 2, option.volatility * math.sqrt(option.maturity)
    # Where the chance goes, and where the chance times the price does.
    headed = [0, (option.rate - noise) * option.maturity, (option.rate + noise) * option.maturity]
    ends = [min(headed) - REACH * spread, max(headed) + REACH * spread]
    world = {"x": ends, "noise": noise, "horizon": option.maturity, "drift": repr(option.rate - noise)}
    barrier = (
        option.barrier
        and f"x {'>=' if option.barrier > option.spot else '<='} {math.log(option.barrier / option.spot)}"
    )
    cost = {"lambda": 1, "running": repr(option.rate), "walls": barrier}
    return Problem.of(SteerScene.model_validate({"world": world, "cost": cost, "start": {"at": 0}}))


def _payoff(field: Field) -> Payoff:
    """The contract's formula at any price, with what has been drawn over it."""
    top = field.frame.length
    drawn = cost_table(field).values[0, 0] if field.strokes and not field.is_zero else None

    def payoff(prices: Array) -> Array:
        plain = np.broadcast_to(field.formula_at(prices / top, 0, 1.0), prices.shape)
        if drawn is None:
            return plain
        return np.where(prices < top, np.interp(prices, (np.arange(len(drawn)) + 0.5) * top / len(drawn), drawn), plain)

    return payoff


def _at_spot(option: Option, centres: Array, values: Array, dead: Array) -> float:
    """By a cubic through the nearest points, among which a barrier counts with its price of 0."""
    xs, values = centres[~dead], values[~dead]
    if option.barrier:
        xs, values = np.append(xs, math.log(option.barrier / option.spot)), np.append(values, 0.0)
    nearest = np.argsort(np.abs(xs))[:4]
    step = centres[1] - centres[0]
    return float(np.polyfit(xs[nearest] / step, values[nearest], 3)[-1]) if option.barrier != option.spot else 0.0


def readouts(result: OptionResult) -> dict[str, Any]:
    """What `psilab solve` prints of the last result, by name."""
    assert result.answer and result.sampled
    said = result.answer.price.readouts("price") | {"closed_form": result.exact}
    return said | result.sampled.readouts("crowd_price")


def fields(result: OptionResult, _: Frame) -> dict[str, FieldSeries]:
    """The fields that `--out` writes, by name."""
    assert result.answer
    return {"price": result.answer.prices}


EXPERIMENT = Experiment(OptionResult, run, reporting(run, readouts, fields))
