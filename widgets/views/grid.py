"""The view of `grid`: an agent in each pane."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QPainterPath

from lab.experiments.gridworld.cast import samples_of, surrogate_discount
from lab.experiments.gridworld.lattice import Lattice
from lab.experiments.gridworld.run import on_show
from lab.experiments.gridworld.showing import Showing
from lab.experiments.gridworld.tiles import cell_at
from lab.scene.edits import Changes
from lab.scene.model import Scene
from solvers.jit import Array
from widgets import numerals
from widgets.canvas import cells
from widgets.canvas.handles import Handle
from widgets.canvas.panes import Panes
from widgets.canvas.shading import Shade, Shading
from widgets.canvas.stage import Layer, Memory, Stage
from widgets.drawing import pen
from widgets.moment import Moment
from widgets.theme import faded
from widgets.views import grid_cards
from widgets.views.grid_cards import LABELS, agent_in, chosen_cell, step_of
from widgets.views.view import Dial, Picker, View

TITLES = {
    "exact": "Exact inference",
    "variational": "Variational (soft VI)",
    "open_loop": "A plan without feedback",
    "hard": "Hard value iteration",
    "todorov": "Todorov's process",
    "learner": "Soft Q-learning",
    "surrogate": "The discounted surrogate",
}
SHARES = [(1, "peak"), (0.5, "¼"), (0, "0")]
"""Ticks for a field that is shaded by the root of its share of the present peak."""


def _showing(moment: Moment) -> Showing | None:
    return moment.result.showings.get(on_show(moment.scene)[moment.pane])


def _values(moment: Moment) -> Array | None:
    """(row, column) of V now."""
    if not (agent := agent_in(moment)):
        return None
    return moment.result.answer.lattice.on_cells(agent.table.after(step_of(moment) - 1)[: agent.process.acting])


def value(moment: Moment, memory: Memory) -> Shade | None:
    if (values := _values(moment)) is None:
        return None
    low, high = moment.result.answer.ends
    span = high - low or 1.0
    ticks = [((place - low) / span, label) for place, label in numerals.even_ticks(low, low + span, 5)]
    return Shade(np.nan_to_num((values - low) / span), moment.theme.field, "V", ticks, blocky=True)


def _by_peak(moment: Moment, title: str, logs: Array) -> Shade:
    with np.errstate(invalid="ignore"):
        levels = np.nan_to_num(np.exp((logs - np.fmax.reduce(logs, axis=None)) / 2))
    return Shade(levels, moment.theme.density[:4], title, list(SHARES), blocky=True)


def backward(moment: Moment, memory: Memory) -> Shade | None:
    values = _values(moment)
    return None if values is None else _by_peak(moment, "β", values / moment.scene.cost.lambda_)


def _now(moment: Moment, lattice: Lattice, steps: Array, movie: Array) -> Array:
    return lattice.on_cells(movie[np.abs(steps - moment.time * steps[-1]).argmin()])


def forward(moment: Moment, memory: Memory) -> Shade | None:
    """Without the ends, since a goal's reward would outshine every path that is still on its way."""
    if isinstance(moment.result.messages, str):
        return None
    lattice, steps, logs = moment.result.messages
    return _by_peak(moment, "α", _now(moment, lattice, steps, logs[:, : lattice.process.acting]))


def marginals(life: str) -> Callable[[Moment, Memory], Shade | None]:
    def shade(moment: Moment, memory: Memory) -> Shade | None:
        if not (showing := _showing(moment)):
            return None
        chances = np.nan_to_num(_now(moment, showing.lattice, showing.steps, getattr(showing, life).marginals))
        top = min(8 / showing.lattice.process.size**0.5, 1)
        ticks = [(level, numerals.number(top * level**2, 2)) for level in (1, 0.5, 0)]
        return Shade(np.sqrt(chances / top), moment.theme.density[:4], "chance", ticks, blocky=True)

    return shade


def draw_policy(stage: Stage) -> None:
    moment, agent = stage.moment, agent_in(stage.moment)
    if not agent:
        return
    lattice, step = moment.result.answer.lattice, step_of(moment) * (len(agent.table.steps) > 1)

    def trace() -> QPainterPath:
        return cells.policy_arrows(stage, lattice.cells, lattice.states.shape, agent.actions_at(step))

    line = pen(faded(moment.theme.text, 0.6), 1.5 if cells.cell_size(stage) > 60 else 1)
    stage.trace(stage.memory.recall("policy", agent, (stage.viewport, step), trace), line)


def draw_believed(stage: Stage) -> None:
    if (showing := _showing(stage.moment)) and showing.believed is not showing.actual:
        cells.draw_walkers(stage, showing, showing.believed, "exact")


def draw_actual(stage: Stage) -> None:
    if showing := _showing(stage.moment):
        cells.draw_walkers(stage, showing, showing.actual, "steered")


def draw_floor(stage: Stage) -> None:
    cells.draw_tiles(stage)
    if {"cell", "dice"} & set(stage.moment.scene.view.panels):
        cells.draw_frame(stage, *chosen_cell(stage.moment.scene), stage.moment.theme.text)


def heading(moment: Moment) -> tuple[str, list[tuple[str, str]]]:
    name, theme = on_show(moment.scene)[moment.pane], moment.theme
    if not (showing := _showing(moment)):
        return TITLES[name], []
    if moment.scene.view.field == "forward" and isinstance(why := moment.result.messages, str) and why:
        return TITLES[name], [(why, theme.terminal)]
    promised, achieved = (numerals.number(each) for each in showing.returns[:2])
    return TITLES[name], [(f"promised {promised}", theme.exact), (f"achieved {achieved}", theme.steered)]


def _cell(moment: Moment, a: float, b: float) -> tuple[int, int]:
    return cell_at(moment.scene, (float(moment.frame.restore(0, a)), float(moment.frame.restore(1, b))))


def readout(moment: Moment, a: float, b: float) -> list[str]:
    (row, column), values = _cell(moment, a, b), _values(moment)
    known = values is not None and np.isfinite(values[row, column])
    return [f"cell {column}, {row}", *([f"V {numerals.number(values[row, column])}"] if known else [])]  # type: ignore[index]


def touch(moment: Moment, a: float, b: float) -> Changes:
    panels = moment.scene.view.panels
    return {"view.cell": _cell(moment, a, b)[::-1], "view.panels": list(dict.fromkeys([*panels, "cell"]))}


def _if_shown(name: str, ends: tuple[float, float]) -> Callable[[Scene, Scene], tuple[float, float] | None]:
    return lambda _, scene: ends if name in on_show(scene) else None


def _has_ice(_: Scene, scene: Scene) -> tuple[float, float] | None:
    painted = any("world.ice" in stroke.on and not stroke.erase for stroke in scene.paint)
    return (0, 1) if scene.world.ice or painted or any("F" in row for row in scene.grid.map) else None


def _horizons(opened: Scene, _: Scene) -> tuple[float, float]:
    return 1, 4 * (opened.world.horizon or 4 * max(opened.grid.shape))


AGENTS = {label: name for name, label in LABELS.items()}
VIEW = View(
    equations=(
        r"V = \lambda \log \text{mean}_a\, e^{Q/\lambda}",
        r"\text{exact: } Q = \lambda \log \mathbb{E}\, e^{(r + V')/\lambda}",
        r"\text{variational: } Q = \mathbb{E}\,[r + V']",
    ),
    shadings={
        "value": Shading("V", "Shade by the agent's value", value),
        "desirability": Shading("backward β", "exp(V/λ): the chance that all goes well from here", backward),
        "forward": Shading("forward α", "The chance of being here, with all well so far", forward, reads=("messages",)),
        "posterior": Shading(
            "believed",
            "Where it expects to be. For exact inference this is αβ",
            marginals("believed"),
            reads=("showings",),
        ),
        "density": Shading("actual", "Where it is under the true dice", marginals("actual"), reads=("showings",)),
    },
    layers={
        "cost": Layer("tiles", "Walls, pits, goals, ice and rewards", "wall", "fill", draw_floor, is_paint=True),
        "arrows": Layer(
            "policy", "Each action, the longer the likelier", "text", "arrow", draw_policy, reads=("showings",)
        ),
        "exact": Layer(
            "believed crowd", "Under the dice that it believes in", "exact", "dots", draw_believed, reads=("showings",)
        ),
        "steered": Layer(
            "actual crowd", "Its policy under the true dice", "steered", "dots", draw_actual, reads=("showings",)
        ),
        "rewards": Layer(
            "rewards", "What each marked cell pays", "terminal", "outline", cells.draw_rewards, is_paint=True
        ),
    },
    panels=grid_cards.PANELS,
    brushes=("inspect", "wall", "pit", "goal", "ice", "reward", "penalty"),
    invitation="Click a cell, or take a brush and paint",
    readout=readout,
    dials=(
        Dial("grid.slip", "slip", "On ice, the chance of going to one side", _has_ice),
        Dial(
            "world.horizon",
            "horizon",
            "The number of actions",
            _horizons,
            logarithmic=True,
            whole=True,
            opens_at_top=True,
        ),
        Dial("grid.discount", "discount γ", "The factor on each later step", lambda *_: (0.8, 1)),
        Dial(
            "grid.samples",
            "samples",
            "The learner's steps",
            _if_shown("learner", (100, 1e7)),
            logarithmic=True,
            whole=True,
            otherwise=lambda moment: samples_of(moment.scene),
        ),
        Dial(
            "grid.surrogate",
            "surrogate γ",
            "The surrogate's discount",
            _if_shown("surrogate", (0.5, 0.995)),
            otherwise=lambda moment: surrogate_discount(moment.scene),
        ),
    ),
    handles=lambda moment: {"start.at": Handle(moment.scene.start.at, "start")},
    panes=Panes(lambda scene: len(on_show(scene)), heading),
    touch=touch,
    pickers=(
        Picker("grid.left", "show", "The first agent", AGENTS),
        Picker("grid.right", "beside", "The second agent", AGENTS | {"nothing": "none"}),
        Picker(
            "grid.summed",
            "soft values",
            "Summing adds λ log 4 a step",
            {"average the actions": False, "sum them": True},
        ),
    ),
)
