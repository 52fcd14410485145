"""What the views of `mppi` and `vehicle` share."""

from collections.abc import Callable

import numpy as np

from lab.experiments.mppi.pilot import Pilot
from lab.experiments.mppi.rides import Result
from lab.scene.model import Scene
from solvers.mppi.episode import ESS, TEMPERATURE
from widgets.canvas import rides
from widgets.canvas.stage import Layer
from widgets.moment import Moment
from widgets.numerals import number
from widgets.panels.card import Card, Offer, Panel, Row
from widgets.panels.plot import Axis, Mark, Plot, Series
from widgets.views.view import Dial

POINTS = 150
EQUATIONS = (r"w_k \propto \exp(-S_k/\lambda)", r"u \leftarrow u + \Sigma_k\, w_k\,\varepsilon_k")

LAYERS = {
    "episodes": Layer(
        "episodes", "The whole path of every episode", "steered", "line", rides.draw_episodes, reads=("record",)
    ),
    "rollouts": Layer(
        "rollouts",
        "Some of the rollouts, as opaque as they are heavy",
        "passive",
        "line",
        rides.draw_fan,
        reads=("ride",),
    ),
    "plan": Layer(
        "plan", "Where the plan leads if there is no noise", "steered", "dashed", rides.draw_plan, reads=("ride",)
    ),
    "steered": Layer("MPPI", "Where it is, and where it has been", "steered", "fill", rides.draw_ride, reads=("ride",)),
}
WIND = Layer("drift", "The true drift, with any gust", "passive", "arrow", rides.draw_wind, reads=("ride",))


def ess(moment: Moment) -> Card:
    result: Result = moment.result
    if not ((ride := result.shown) and result.pilot):
        return Card()
    theme, samples, sizes = moment.theme, result.pilot.planner.samples, ride.track[:-1, ESS]
    firsts = np.arange(0, len(sizes), 1 + ride.ticks // POINTS)
    means = np.add.reduceat(sizes, firsts) / np.diff(firsts, append=len(sizes))
    series = Series("ESS", ride.times[firsts] * ride.horizon, np.maximum(means, 0.7), theme.steered, "line")
    now = ride.track[ride.tick_at(moment.time)]
    up, here = Axis("ESS", 0.7, max(1.5 * samples, 12), True), Mark("", moment.time * ride.horizon, theme.text)
    rows = [
        Row("Effective samples", f"{now[ESS]:,.0f} of {samples:,}", theme.steered),
        Row("Temperature", number(now[TEMPERATURE] * moment.scene.cost.lambda_)),
    ]
    held = moment.scene.mppi.ess
    offer = Offer(
        "Let go" if held else "Hold ESS",
        "Adapt the temperature to keep a tenth of the samples",
        {"mppi.ess": None if held else 0.1},
    )
    return Card(rows, [Plot(Axis("t", 0, ride.horizon), up, [series], [here])], offer=offer)


def unshove(moment: Moment) -> Offer | None:
    return Offer("Clear shoves", "They are replayed in every episode", {"shove": None}) if moment.scene.shove else None


ESS_PANEL = Panel(
    "Samples",
    "How many of each plan's rollouts do the work. Near 1, the plan is a single lucky draw.",
    ess,
    reads=("ride", "live", "pilot"),
    rows=2,
    follows_time=True,
)


def _of_pilot(read: Callable[[Pilot, Moment], float]) -> Callable[[Moment], float | None]:
    return lambda moment: read(pilot, moment) if (pilot := getattr(moment.result, "pilot", None)) else None


def dials(exploration: Callable[[Scene], float]) -> tuple[Dial, ...]:
    """`exploration` gives the usual one."""
    return (
        Dial("mppi.samples", "samples", "Rollouts in each plan", lambda *_: (1, 16_384), logarithmic=True, whole=True),
        Dial(
            "mppi.look_ahead",
            "look-ahead",
            "The time that a rollout lasts",
            lambda opened, _: (
                (ahead := opened.mppi.look_ahead or (opened.world.horizon or 8) / 4) / 20,
                min(3 * ahead, opened.world.horizon or np.inf),
            ),
            logarithmic=True,
            otherwise=_of_pilot(lambda pilot, _: pilot.planner.steps * pilot.horizon / pilot.ticks),
        ),
        Dial(
            "mppi.temperature",
            "temperature",
            "Weights are exp(−cost/temperature). It follows λ unless it is set",
            lambda opened, _: (opened.cost.lambda_ / 30, opened.cost.lambda_ * 30),
            logarithmic=True,
            otherwise=lambda moment: moment.scene.cost.lambda_,
        ),
        Dial(
            "mppi.exploration",
            "exploration",
            "How widely the rollouts vary",
            lambda opened, _: (exploration(opened) / 30, exploration(opened) * 30),
            logarithmic=True,
            otherwise=lambda moment: exploration(moment.scene),
        ),
    )
