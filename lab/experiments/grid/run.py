"""A grid world: first the two agents on show, then their crowds, then what all seven are promised and achieve."""

import functools
import math
from collections.abc import Collection, Generator, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lab.diffusion import budgets
from lab.diffusion.crowds import Crowds
from lab.discrete.agent import Agent, Returns
from lab.discrete.lattice import ICE, Lattice
from lab.discrete.trajectories import Trajectories, playing_steps
from lab.experiments.grid.agents import NAMES, Agents, LearningCurve
from lab.experiments.grid.settings import GridScene
from lab.experiments.grid.tiles import cell_at, rewards_of, tiles_of
from lab.results.experiment import Experiment, Report
from lab.results.readouts import finite
from lab.results.result import Headline, Result
from lab.results.update import Priority, Update, first_result
from lab.statistics.estimate import Estimate
from solvers.finite.forward import forward_messages
from solvers.jit import Array, Checkpoint
from solvers.threads import side_by_side

STEADY_STEPS = 1000
"""A solve with no horizon counts as this many steps."""
BOUNDED = ("variational", "open_loop")
"""The agents whose value is a bound on the evidence."""
NO_START = "The start is not on the floor or on ice. Move it, or erase what is under it."


@dataclass(frozen=True)
class GridAnswer:
    """`agents` holds those on show that have an answer, and `ends` the range of their values."""

    lattice: Lattice | None
    agents: Mapping[str, Agent]
    notice: str
    ends: tuple[float, float] = (0.0, 1.0)
    final: bool = True


@dataclass(frozen=True)
class AgentScore:
    value: float
    returns: Returns


@dataclass(frozen=True)
class GridResult(Result):
    """`messages` is log α (step, state), at the steps of the showings. `apart` is, at each step, the total variation
    between the surrogate's marginal and the exact posterior's. Text in place of a part says why there is none."""

    answer: GridAnswer | None = None
    trajectories: Mapping[str, Trajectories] | None = None
    messages: tuple[Lattice, Array, Array] | str | None = None
    scores: Mapping[str, AgentScore | str] | None = None
    curve: LearningCurve | None = None
    apart: tuple[Array, Array] | str | None = None

    @property
    def headline(self) -> Headline | None:
        first = next(iter((self.trajectories or {}).values()), None)
        return Headline("achieved", Estimate(first.returns.achieved, 0.0)) if first else None

    @property
    def rests_from(self) -> float:
        return max((each.last_move / each.ticks[-1] for each in (self.trajectories or {}).values()), default=1.0)


def on_show(scene: GridScene) -> list[str]:
    """The names of the one or two agents on the canvas."""
    return [name for name in (scene.grid.left, scene.grid.right) if name != "none"]


def agents_of(scene: GridScene, checkpoint: Checkpoint) -> Agents | None:
    """The scene's agents, not yet solved; None if the start is in a wall, a pit or a goal."""
    tiles, start = tiles_of(scene), cell_at(scene, scene.start.at)
    if tiles[start] > ICE:
        return None
    return Agents(scene, Lattice.of(tiles, rewards_of(scene, tiles), start, scene.grid.slip), checkpoint)


def _work(all_agents: Agents) -> int:
    return all_agents.process.size * (all_agents.horizon or STEADY_STEPS)


def _answer(all_agents: Agents, names: list[str]) -> GridAnswer:
    found = dict(
        zip(names, side_by_side(all_agents.find, names, _work(all_agents) > budgets.WORTH_A_THREAD), strict=True)
    )
    agents = {name: each for name, each in found.items() if isinstance(each, Agent)}
    notice = " ".join(dict.fromkeys(each for each in found.values() if isinstance(each, str)))
    tables = [
        each.table.values[:: 1 + len(each.table.values) // 20, : all_agents.process.acting] for each in agents.values()
    ]
    ends = min((each.min() for each in tables), default=0), max((each.max() for each in tables), default=1)
    return GridAnswer(all_agents.lattice, agents, notice, (float(ends[0]), float(ends[1])), not all_agents.draft)


def _trajectories(all_agents: Agents, agents: Mapping[str, Agent], count: int) -> dict[str, Trajectories]:
    scene, checkpoint = all_agents.scene, all_agents.checkpoint
    span = all_agents.horizon or max(
        (playing_steps(each, scene.seed, checkpoint) for each in agents.values()), default=1
    )

    def show(agent: Agent) -> Trajectories:
        return Trajectories.of(
            all_agents.lattice,
            agent,
            span,
            not all_agents.horizon,
            all_agents.rule.discount,
            scene.seed,
            count,
            checkpoint,
        )

    return dict(
        zip(agents, side_by_side(show, list(agents.values()), _work(all_agents) > budgets.WORTH_A_THREAD), strict=True)
    )


def _score(all_agents: Agents, name: str, trajectories: Mapping[str, Trajectories]) -> AgentScore | str:
    agent = all_agents.find(name)
    if isinstance(agent, str):
        return agent
    bounded = name in BOUNDED
    return AgentScore(
        agent.value,
        trajectories[name].returns if name in trajectories and not bounded else all_agents.returns(agent, bounded),
    )


def _scores(all_agents: Agents, trajectories: Mapping[str, Trajectories]) -> dict[str, AgentScore | str]:
    # Todorov's agent rests on the exact one, and the last two on the variational one.
    lanes = [["exact", "todorov", "hard", "surrogate"], ["variational", "open_loop", "learner"]]
    done = side_by_side(lambda lane: {name: _score(all_agents, name, trajectories) for name in lane}, lanes, True)
    return {name: (done[0] | done[1])[name] for name in NAMES}


def _apart(all_agents: Agents, trajectories: Mapping[str, Trajectories]) -> tuple[Array, Array] | str:
    found = {name: agent for name in ("exact", "surrogate") if isinstance(agent := all_agents.find(name), Agent)}
    if len(found) < 2:
        return next(why for name in ("surrogate", "exact") if isinstance(why := all_agents.find(name), str))
    if _work(all_agents) > budgets.GRID_WORLD_PREVIEW:
        return f"This is worked out for up to {budgets.GRID_WORLD_PREVIEW:,} cells × steps."
    both = {
        **trajectories,
        **_trajectories(all_agents, {name: found[name] for name in found.keys() - trajectories.keys()}, 1),
    }
    gaps = np.abs(both["exact"].believed.marginals - both["surrogate"].actual.marginals)
    return both["exact"].steps, gaps.sum(axis=1, dtype=np.float64) / 2


def _messages(all_agents: Agents, trajectories: Mapping[str, Trajectories]) -> tuple[Lattice, Array, Array] | str:
    first = next(iter(trajectories.values()), None)
    if not first:
        return ""
    if all_agents.process.size * first.steps[-1] > budgets.FORWARD_MESSAGES:
        return f"no α past {budgets.FORWARD_MESSAGES // 10**6} million cells × steps"
    return (
        all_agents.lattice,
        first.steps,
        forward_messages(all_agents.process, all_agents.rule, first.steps, all_agents.checkpoint),
    )


def _on_the_canvas(
    all_agents: Agents, result: GridResult, priority: Priority
) -> Generator[Update[GridResult], None, GridResult]:
    answer = _answer(all_agents, on_show(all_agents.scene))
    yield Update(result := replace(result, answer=answer), priority)
    trajectories = _trajectories(all_agents, answer.agents, all_agents.scene.sampling.crowd)
    first = next(iter(trajectories.values()), None)
    crowds = Crowds.drifting(paths := first.paths(), float(first.ticks[-1]), steered=paths) if first else None
    yield Update(result := replace(result, trajectories=trajectories, crowds=crowds, curve=all_agents.curve))
    return result


def run(scene: GridScene, checkpoint: Checkpoint, drafts: bool = True) -> Iterator[Update[GridResult]]:
    """The agents on show and their crowds, after `drafts` of them if they are slow; then the scores of all seven."""
    if not (all_agents := agents_of(scene, checkpoint)):
        yield Update(GridResult(GridAnswer(None, {}, NO_START)))
        return
    result, priority = GridResult(), Priority.REFINEMENT
    if _work(all_agents) > budgets.GRID_WORLD_PREVIEW:
        yield Update(result)  # so that an edit can cancel what follows
    elif drafts and ("learner" in on_show(scene) or _work(all_agents) > budgets.GRID_WORLD_DRAFT):
        result = yield from _on_the_canvas(replace(all_agents, draft=True), result, Priority.PREVIEW)
    else:
        priority = Priority.PREVIEW
    result = yield from _on_the_canvas(all_agents, result, priority)
    trajectories = result.trajectories or {}
    yield Update(result := replace(result, scores=_scores(all_agents, trajectories), curve=all_agents.curve))
    yield Update(replace(result, messages=_messages(all_agents, trajectories), apart=_apart(all_agents, trajectories)))


def report(scene: GridScene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    """The value and the returns of all seven agents, and of a `crowd` of those on show."""
    all_agents = agents_of(scene, checkpoint)
    scores = _scores(all_agents, {}) if all_agents else dict.fromkeys(NAMES, NO_START)
    exact, readouts = scores["exact"], dict[str, Any]()
    evidence = exact.value if isinstance(exact, AgentScore) else math.nan
    for name, each in scores.items():
        value, returns = (
            (each.value, each.returns) if isinstance(each, AgentScore) else (math.nan, Returns(*[math.nan] * 3))
        )
        said = {"achieved_return": returns.achieved, "promised_return": returns.promised, "value": value}
        if name in BOUNDED:
            said |= {"entropy_bonus": returns.bonus, "gap": evidence - value}
        readouts[name] = said
    apart = _apart(all_agents, {}) if all_agents else NO_START
    readouts["learner"]["q_error"] = all_agents.curve.errors[-1] if all_agents and all_agents.curve else math.nan
    readouts["surrogate"]["distance"] = math.nan if isinstance(apart, str) else apart[1].max()
    readouts["log_evidence"] = evidence / scene.cost.lambda_
    answer = _answer(all_agents, on_show(scene)) if all_agents else GridAnswer(None, {}, NO_START)

    @functools.cache
    def shown() -> dict[str, Trajectories]:
        return _trajectories(all_agents, answer.agents, crowd or 1) if all_agents else {}

    for name, paths in shown().items() if crowd else ():
        if earned := Estimate.of(paths.actual.earned):
            readouts[name] |= earned.readouts("crowd_return")
    reasons = dict.fromkeys(each for each in scores.values() if isinstance(each, str))
    return Report(
        finite(readouts) | {"notice": " ".join(reasons) or None}, lambda: _arrays(scene, answer, shown(), crowd)
    )


def _arrays(
    scene: GridScene, answer: GridAnswer, trajectories: Mapping[str, Trajectories], crowd: int | None
) -> dict[str, Array]:
    """Fields (step, x, y) and paths (step, walker, 2) for the agents on show."""
    columns, rows = scene.grid.shape
    arrays = {"t": np.zeros(1), "x": np.arange(columns), "y": np.arange(rows)}
    for name, paths in trajectories.items():
        table, arrays["t"] = answer.agents[name].table, paths.steps
        fields = {"density": paths.actual.marginals, "believed_density": paths.believed.marginals}
        fields["value"] = np.array([table.after(step - 1) for step in paths.steps])
        arrays |= {f"{name}_{key}": paths.lattice.on_cells(each).swapaxes(1, 2) for key, each in fields.items()}
        if crowd:
            walkers = paths.actual.walkers[paths.ticks.searchsorted(paths.steps)]
            arrays[f"{name}_paths"] = paths.lattice.places(walkers).swapaxes(1, 2)
    return arrays


def finish(scene: GridScene, wanted: Collection[str], checkpoint: Checkpoint) -> GridResult:
    """The first result without drafts that has the `wanted` parts."""
    return first_result(run(scene, checkpoint, drafts=False), lambda result: result.parts >= {*wanted, "crowds"})


_WARM_UP = {"world": {"horizon": 2}, "start": None, "grid": {"map": ["SG"], "samples": 9}}
EXPERIMENT = Experiment(GridResult, run, report, finish=finish, warm_up=lambda _: _WARM_UP)
