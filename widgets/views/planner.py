"""What the views of `mppi` and `vehicle` share."""

from collections.abc import Callable

import numpy as np

from lab.planning.controller import Controller
from lab.planning.episodes import EpisodeResult
from lab.planning.settings import PlannerScene
from solvers.mppi.episode import ESS, TEMPERATURE
from widgets.drawing.context import Layer
from widgets.drawing.numerals import number
from widgets.drawing.render_state import RenderState
from widgets.layers import episodes
from widgets.plots.card import Card, Offer, Panel, Row
from widgets.plots.plot import Axis, Plot, ReferenceLine, Series
from widgets.views.view import Dial

State = RenderState[PlannerScene, EpisodeResult]
POINTS = 150
EQUATIONS = (r"w_k \propto \exp(-S_k/\lambda)", r"u \leftarrow u + \Sigma_k\, w_k\,\varepsilon_k")

LAYERS = {
    "episodes": Layer(
        "episodes", "The whole path of every episode", "steered", "line", episodes.draw_episodes, reads=("record",)
    ),
    "rollouts": Layer(
        "rollouts",
        "Some of the rollouts, as opaque as they are heavy",
        "passive",
        "line",
        episodes.draw_fan,
        reads=("episode",),
    ),
    "plan": Layer(
        "plan", "Where the plan leads if there is no noise", "steered", "dashed", episodes.draw_plan, reads=("episode",)
    ),
    "steered": Layer(
        "MPPI", "Where it is, and where it has been", "steered", "fill", episodes.draw_episode, reads=("episode",)
    ),
}
WIND = Layer("drift", "The true drift, with any gust", "passive", "arrow", episodes.draw_wind, reads=("episode",))


def ess(state: State) -> Card:
    result = state.result
    if not ((episode := result.shown) and result.controller):
        return Card()
    theme, samples, sizes = state.theme, result.controller.planner.samples, episode.track[:-1, ESS]
    firsts = np.arange(0, len(sizes), 1 + episode.ticks // POINTS)
    means = np.add.reduceat(sizes, firsts) / np.diff(firsts, append=len(sizes))
    series = Series("ESS", episode.times[firsts] * episode.horizon, np.maximum(means, 0.7), theme.steered, "line")
    now = episode.track[episode.tick_at(state.time)]
    up, here = (
        Axis("ESS", 0.7, max(1.5 * samples, 12), True),
        ReferenceLine("", state.time * episode.horizon, theme.text),
    )
    rows = [
        Row("Effective samples", f"{now[ESS]:,.0f} of {samples:,}", theme.steered),
        Row("Temperature", number(now[TEMPERATURE] * state.scene.cost.lambda_)),
    ]
    held = state.scene.mppi.ess
    offer = Offer(
        "Let go" if held else "Hold ESS",
        "Adapt the temperature to keep a tenth of the samples",
        {"mppi.ess": None if held else 0.1},
    )
    return Card(rows, [Plot(Axis("t", 0, episode.horizon), up, [series], [here])], offer=offer)


def unshove(state: State) -> Offer | None:
    return Offer("Clear shoves", "They are replayed in every episode", {"shove": None}) if state.scene.shove else None


ESS_PANEL = Panel(
    "Samples",
    "How many of each plan's rollouts do the work. Near 1, the plan is a single lucky draw.",
    ess,
    reads=("episode", "live", "controller"),
    rows=2,
    follows_time=True,
)


def _of_controller(read: Callable[[Controller, State], float]) -> Callable[[State], float | None]:
    return lambda state: read(controller, state) if (controller := state.result.controller) else None


def dials(exploration: Callable[[PlannerScene], float]) -> tuple[Dial[PlannerScene, EpisodeResult], ...]:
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
            otherwise=_of_controller(
                lambda controller, _: controller.planner.steps * controller.horizon / controller.ticks
            ),
        ),
        Dial(
            "mppi.temperature",
            "temperature",
            "Weights are exp(−cost/temperature). It follows λ unless it is set",
            lambda opened, _: (opened.cost.lambda_ / 30, opened.cost.lambda_ * 30),
            logarithmic=True,
            otherwise=lambda state: state.scene.cost.lambda_,
        ),
        Dial(
            "mppi.exploration",
            "exploration",
            "How widely the rollouts vary",
            lambda opened, _: (exploration(opened) / 30, exploration(opened) * 30),
            logarithmic=True,
            otherwise=lambda state: exploration(state.scene),
        ),
    )
