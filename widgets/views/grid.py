"""The view of `grid`: an agent in each pane."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QPainterPath

from lab.discrete.lattice import Lattice
from lab.discrete.trajectories import Trajectories
from lab.experiments.grid.agents import samples_of, surrogate_discount
from lab.experiments.grid.run import GridResult, on_show
from lab.experiments.grid.settings import GridScene
from lab.experiments.grid.tiles import cell_at
from lab.scene.edits import Changes
from solvers.jit import Array
from widgets.drawing import numerals
from widgets.drawing.context import DrawCache, DrawContext, Layer
from widgets.drawing.primitives import pen
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.layers import cells
from widgets.layers.colour_scale import Shade, shade_of
from widgets.layers.handles import Handle
from widgets.layers.panes import Panes
from widgets.layers.shading import Shading
from widgets.views import grid_cards
from widgets.views.grid_cards import LABELS, agent_in, chosen_cell, step_of
from widgets.views.view import Dial, Picker, View

State = RenderState[GridScene, GridResult]
Context = DrawContext[GridScene, GridResult]
TITLES = {
    "exact": "Exact inference",
    "variational": "Variational (soft VI)",
    "open_loop": "A plan without feedback",
    "hard": "Hard value iteration",
    "todorov": "Todorov's process",
    "learner": "Soft Q-learning",
    "surrogate": "The discounted surrogate",
}


def _paths_in(state: State) -> Trajectories | None:
    return (state.result.trajectories or {}).get(on_show(state.scene)[state.pane])


def _values(state: State) -> Array | None:
    """(row, column) of V now."""
    if not ((agent := agent_in(state)) and (answer := state.result.answer) and answer.lattice):
        return None
    return answer.lattice.on_cells(agent.table.after(step_of(state) - 1)[: agent.process.acting])


def value(state: State, cache: DrawCache) -> Shade | None:
    if (values := _values(state)) is None or not state.result.answer:
        return None
    return shade_of(state, values, "reward V", state.theme.quiet_field, state.result.answer.ends, blocky=True)


def _by_peak(state: State, title: str, logs: Array) -> Shade:
    with np.errstate(invalid="ignore"):
        shares = np.exp(logs - np.fmax.reduce(logs, axis=None))
    return shade_of(state, shares, f"{title}/peak", state.theme.field, (0.0, 1.0), peaked=True, blocky=True)


def backward(state: State, cache: DrawCache) -> Shade | None:
    values = _values(state)
    return None if values is None else _by_peak(state, "β", values / state.scene.cost.lambda_)


def _now(state: State, lattice: Lattice, steps: Array, field_series: Array) -> Array:
    return lattice.on_cells(field_series[np.abs(steps - state.time * steps[-1]).argmin()])


def forward(state: State, cache: DrawCache) -> Shade | None:
    """Without the ends, since a goal's reward would outshine every path that is still on its way."""
    if not isinstance(state.result.messages, tuple):
        return None
    lattice, steps, logs = state.result.messages
    return _by_peak(state, "α", _now(state, lattice, steps, logs[:, : lattice.process.acting]))


def marginals(occupancy: str) -> Callable[[State, DrawCache], Shade | None]:
    def shade(state: State, cache: DrawCache) -> Shade | None:
        if not (paths := _paths_in(state)):
            return None
        chances = np.nan_to_num(_now(state, paths.lattice, paths.steps, getattr(paths, occupancy).marginals))
        top = min(8 / paths.lattice.process.size**0.5, 1)
        return shade_of(state, chances, "chance", state.theme.field, (0.0, top), peaked=True, blocky=True)

    return shade


def draw_policy(context: Context) -> None:
    state, agent = context.state, agent_in(context.state)
    if not (agent and state.result.answer and (lattice := state.result.answer.lattice)):
        return
    step = step_of(state) * (len(agent.table.steps) > 1)

    def trace() -> QPainterPath:
        return cells.policy_arrows(context, lattice.cells, lattice.states.shape, agent.actions_at(step))

    line = pen(faded(state.theme.text, 0.9), 1.7 if cells.cell_size(context) > 30 else 1)
    context.trace(context.cache.recall("policy", agent, (context.viewport, step), trace), line)


def draw_values(context: Context) -> None:
    if (values := _values(context.state)) is not None:
        cells.draw_numbers(context, values)


def draw_believed(context: Context) -> None:
    if (paths := _paths_in(context.state)) and paths.believed is not paths.actual:
        cells.draw_walkers(context, paths, paths.believed, "exact_dense", hollow=True)


def draw_actual(context: Context) -> None:
    if paths := _paths_in(context.state):
        cells.draw_walkers(context, paths, paths.actual, "steered")


def draw_floor(context: Context) -> None:
    cells.draw_tiles(context)
    if {"cell", "dice"} & set(context.state.scene.view.panels):
        cells.draw_frame(context, *chosen_cell(context.state.scene), context.state.theme.text)


def heading(state: State) -> tuple[str, list[tuple[str, str]]]:
    name, theme = on_show(state.scene)[state.pane], state.theme
    if not (paths := _paths_in(state)):
        return TITLES[name], []
    if state.scene.view.field == "forward" and isinstance(why := state.result.messages, str) and why:
        return TITLES[name], [(why, theme.terminal)]
    promised, achieved = (numerals.number(each) for each in paths.returns[:2])
    return TITLES[name], [(f"promised {promised}", theme.exact), (f"achieved {achieved}", theme.steered)]


def _cell(state: State, a: float, b: float) -> tuple[int, int]:
    return cell_at(state.scene, (float(state.frame.restore(0, a)), float(state.frame.restore(1, b))))


def readout(state: State, a: float, b: float) -> list[str]:
    (row, column), values = _cell(state, a, b), _values(state)
    known = values is not None and np.isfinite(values[row, column])
    return [f"cell {column}, {row}", *([f"V {numerals.number(values[row, column])}"] if known else [])]  # type: ignore[index]


def touch(state: State, a: float, b: float) -> Changes:
    panels = state.scene.view.panels
    return {"view.cell": _cell(state, a, b)[::-1], "view.panels": list(dict.fromkeys([*panels, "cell"]))}


def _if_shown(name: str, ends: tuple[float, float]) -> Callable[[GridScene, GridScene], tuple[float, float] | None]:
    return lambda _, scene: ends if name in on_show(scene) else None


def _has_ice(_: GridScene, scene: GridScene) -> tuple[float, float] | None:
    painted = any("world.ice" in stroke.on and not stroke.erase for stroke in scene.strokes)
    return (0, 1) if scene.world.ice or painted or any("F" in row for row in scene.grid.map) else None


def _horizons(opened: GridScene, _: GridScene) -> tuple[float, float]:
    return 1, 4 * (opened.world.horizon or 4 * max(opened.grid.shape))


AGENTS = {label: name for name, label in LABELS.items()}
VIEW = View[GridScene, GridResult](
    equations=(
        r"\text{reward to go: } \exact{V} = \lambda \log \text{mean}_a\, e^{Q/\lambda}",
        r"\text{exact: } Q = \lambda \log \mathbb{E}\, e^{(r + V')/\lambda}",
        r"\text{variational: } Q = \mathbb{E}\,[r + V']",
    ),
    shadings={
        "value": Shading("V", "Shade by the agent's value. In a grid world V is a reward to gain, not a cost", value),
        "desirability": Shading("backward β", "exp(V/λ): the chance that all goes well from here", backward),
        "forward": Shading("forward α", "The chance of being here, with all well so far", forward, reads=("messages",)),
        "posterior": Shading(
            "believed",
            "Where it expects to be. For exact inference this is αβ",
            marginals("believed"),
            reads=("trajectories",),
        ),
        "density": Shading(
            "actual", "Where it is under the true transition kernel", marginals("actual"), reads=("trajectories",)
        ),
    },
    layers={
        "cost": Layer("tiles", "Walls, pits, goals, ice and rewards", "wall", "outline", draw_floor, is_paint=True),
        "arrows": Layer(
            "policy", "Each action, the longer the likelier", "text", "arrow", draw_policy, reads=("trajectories",)
        ),
        "exact": Layer(
            "believed crowd",
            "Under the transition kernel that it believes in",
            "exact_dense",
            "rings",
            draw_believed,
            reads=("trajectories",),
        ),
        "steered": Layer(
            "actual crowd",
            "Its policy under the true transition kernel",
            "steered",
            "dots",
            draw_actual,
            reads=("trajectories",),
        ),
        "values": Layer("numbers", "V in each cell that has room for it", "text", "outline", draw_values),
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
            otherwise=lambda state: samples_of(state.scene),
        ),
        Dial(
            "grid.surrogate",
            "surrogate γ",
            "The surrogate's discount",
            _if_shown("surrogate", (0.5, 0.995)),
            otherwise=lambda state: surrogate_discount(state.scene),
        ),
    ),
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
    handles=lambda state: {"start.at": Handle(state.scene.start.at, "start")},
    usual_cost=lambda scene: (abs(scene.grid.step) or max(abs(scene.grid.goal), abs(scene.grid.pit), 1) / 50) / 2,
)
