"""A grid world: first the two agents on show, then their crowds, then what all seven are promised and achieve."""

import functools
import math
from collections.abc import Collection, Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lab.diffusion.crowds import Crowds
from lab.estimate import Estimate
from lab.experiments import UNHURRIED, Experiment, Parts, gathered, results
from lab.experiments.gridworld.agent import Agent, Returns
from lab.experiments.gridworld.cast import NAMES, Cast, Curve
from lab.experiments.gridworld.lattice import Lattice
from lab.experiments.gridworld.showing import Showing, playing_steps
from lab.experiments.gridworld.tiles import ICE, cell_at, rewards_of, tiles_of
from lab.experiments.results import Report
from lab.readouts import finite
from lab.scene.model import Scene
from solvers.finite.forward import forward_messages
from solvers.jit import Array, Checkpoint
from solvers.threads import side_by_side

WORTH_A_THREAD, DRAFT_FROM, SLOW, MOST_MESSAGES = 100_000, 400_000, 20_000_000, 300_000_000
"""In states times steps. A solve with no horizon counts as STEADY_STEPS."""
STEADY_STEPS = 1000
BOUNDED = ("variational", "open_loop")
"""The agents whose value is a bound on the evidence."""
NO_START = "The start is not on the floor or on ice. Move it, or erase what is under it."


@dataclass(frozen=True)
class Answer:
    """`agents` holds those on show that have an answer, and `ends` the range of their values."""

    lattice: Lattice | None
    agents: Mapping[str, Agent]
    notice: str
    ends: tuple[float, float] = (0.0, 1.0)
    final: bool = True


@dataclass(frozen=True)
class Standing:
    value: float
    returns: Returns


@dataclass(frozen=True)
class Result(results.Result):
    """`messages` is log α (step, state), at the steps of the showings. `apart` is, at each step, the total variation
    between the surrogate's marginal and the exact posterior's. Text in place of a part says why there is none."""

    answer: Answer | None = None
    showings: Mapping[str, Showing] = field(default_factory=dict)
    messages: tuple[Lattice, Array, Array] | str = ""
    standings: Mapping[str, Standing | str] = field(default_factory=dict)
    curve: Curve | None = None
    apart: tuple[Array, Array] | str = ""

    @property
    def headline(self) -> tuple[str, Estimate] | None:
        first = next(iter(self.showings.values()), None)
        return ("achieved", Estimate(first.returns.achieved, 0.0)) if first else None

    @property
    def rests_from(self) -> float:
        return max((each.last_move / each.ticks[-1] for each in self.showings.values()), default=1.0)


def on_show(scene: Scene) -> list[str]:
    return [name for name in (scene.grid.left, scene.grid.right) if name != "none"]


def cast_of(scene: Scene, checkpoint: Checkpoint) -> Cast | None:
    tiles, start = tiles_of(scene), cell_at(scene, scene.start.at)
    if tiles[start] > ICE:
        return None
    return Cast(scene, Lattice.of(tiles, rewards_of(scene, tiles), start, scene.grid.slip), checkpoint)


def _work(cast: Cast) -> int:
    return cast.process.size * (cast.horizon or STEADY_STEPS)


def _answer(cast: Cast, names: list[str]) -> Answer:
    found = dict(zip(names, side_by_side(cast.find, names, _work(cast) > WORTH_A_THREAD), strict=True))
    agents = {name: each for name, each in found.items() if isinstance(each, Agent)}
    notice = " ".join(dict.fromkeys(each for each in found.values() if isinstance(each, str)))
    tables = [each.table.values[:: 1 + len(each.table.values) // 20, : cast.process.acting] for each in agents.values()]
    ends = min((each.min() for each in tables), default=0), max((each.max() for each in tables), default=1)
    return Answer(cast.lattice, agents, notice, (float(ends[0]), float(ends[1])), not cast.draft)


def _showings(cast: Cast, agents: Mapping[str, Agent], count: int) -> dict[str, Showing]:
    scene, checkpoint = cast.scene, cast.checkpoint
    span = cast.horizon or max((playing_steps(each, scene.seed, checkpoint) for each in agents.values()), default=1)

    def show(agent: Agent) -> Showing:
        return Showing.of(
            cast.lattice, agent, span, not cast.horizon, cast.rule.discount, scene.seed, count, checkpoint
        )

    return dict(zip(agents, side_by_side(show, list(agents.values()), _work(cast) > WORTH_A_THREAD), strict=True))


def _standing(cast: Cast, name: str, showings: Mapping[str, Showing]) -> Standing | str:
    agent = cast.find(name)
    if isinstance(agent, str):
        return agent
    bounded = name in BOUNDED
    return Standing(
        agent.value, showings[name].returns if name in showings and not bounded else cast.returns(agent, bounded)
    )


def _standings(cast: Cast, showings: Mapping[str, Showing]) -> dict[str, Standing | str]:
    # Todorov's agent rests on the exact one, and the last two on the variational one.
    lanes = [["exact", "todorov", "hard", "surrogate"], ["variational", "open_loop", "learner"]]
    done = side_by_side(lambda lane: {name: _standing(cast, name, showings) for name in lane}, lanes, True)
    return {name: (done[0] | done[1])[name] for name in NAMES}


def _apart(cast: Cast, showings: Mapping[str, Showing]) -> tuple[Array, Array] | str:
    found = {name: agent for name in ("exact", "surrogate") if isinstance(agent := cast.find(name), Agent)}
    if len(found) < 2:
        return next(why for name in ("surrogate", "exact") if isinstance(why := cast.find(name), str))
    if _work(cast) > SLOW:
        return f"This is worked out for up to {SLOW:,} cells × steps."
    both = {**showings, **_showings(cast, {name: found[name] for name in found.keys() - showings.keys()}, 1)}
    gaps = np.abs(both["exact"].believed.marginals - both["surrogate"].actual.marginals)
    return both["exact"].steps, gaps.sum(axis=1, dtype=np.float64) / 2


def _messages(cast: Cast, showings: Mapping[str, Showing]) -> tuple[Lattice, Array, Array] | str:
    first = next(iter(showings.values()), None)
    if not first:
        return ""
    if cast.process.size * first.steps[-1] > MOST_MESSAGES:
        return f"no α past {MOST_MESSAGES // 10**6} million cells × steps"
    return cast.lattice, first.steps, forward_messages(cast.process, cast.rule, first.steps, cast.checkpoint)


def _on_the_canvas(cast: Cast, names: list[str]) -> Generator[Parts, None, dict[str, Showing]]:
    yield {"answer": (answer := _answer(cast, names))}
    showings = _showings(cast, answer.agents, cast.scene.sampling.crowd)
    first = next(iter(showings.values()), None)
    crowds = first and Crowds.drifting(paths := first.paths(), float(first.ticks[-1]), steered=paths)
    yield {"showings": showings, "crowds": crowds}
    return showings


def run(scene: Scene, checkpoint: Checkpoint, drafts: bool = True) -> Iterator[Parts]:
    if not (cast := cast_of(scene, checkpoint)):
        yield vars(Result(Answer(None, {}, NO_START)))
        return
    slow, names = _work(cast) > SLOW, on_show(scene)
    if drafts and not slow and ("learner" in names or _work(cast) > DRAFT_FROM):
        yield from _on_the_canvas(replace(cast, draft=True), names)
        yield UNHURRIED
    elif slow:
        yield UNHURRIED
    showings = yield from _on_the_canvas(cast, names)
    if cast.curve:
        yield {"curve": cast.curve}
    yield UNHURRIED
    yield {"standings": _standings(cast, showings), "curve": cast.curve}
    yield {"messages": _messages(cast, showings), "apart": _apart(cast, showings)}


def report(scene: Scene, crowd: int | None, checkpoint: Checkpoint) -> Report:
    cast = cast_of(scene, checkpoint)
    standings = _standings(cast, {}) if cast else dict.fromkeys(NAMES, NO_START)
    exact, readouts = standings["exact"], dict[str, Any]()
    evidence = exact.value if isinstance(exact, Standing) else math.nan
    for name, each in standings.items():
        value, returns = (
            (each.value, each.returns) if isinstance(each, Standing) else (math.nan, Returns(*[math.nan] * 3))
        )
        said = {"achieved_return": returns.achieved, "promised_return": returns.promised, "value": value}
        if name in BOUNDED:
            said |= {"entropy_bonus": returns.bonus, "gap": evidence - value}
        readouts[name] = said
    apart = _apart(cast, {}) if cast else NO_START
    readouts["learner"]["q_error"] = cast.curve.errors[-1] if cast and cast.curve else math.nan
    readouts["surrogate"]["distance"] = math.nan if isinstance(apart, str) else apart[1].max()
    readouts["log_evidence"] = evidence / scene.cost.lambda_
    answer = _answer(cast, on_show(scene)) if cast else Answer(None, {}, NO_START)

    @functools.cache
    def shown() -> dict[str, Showing]:
        return _showings(cast, answer.agents, crowd or 1) if cast else {}

    for name, showing in shown().items() if crowd else ():
        if earned := Estimate.of(showing.actual.earned):
            readouts[name] |= earned.readouts("crowd_return")
    reasons = dict.fromkeys(each for each in standings.values() if isinstance(each, str))
    return Report(
        finite(readouts) | {"notice": " ".join(reasons) or None}, lambda: _arrays(scene, answer, shown(), crowd)
    )


def _arrays(scene: Scene, answer: Answer, showings: Mapping[str, Showing], crowd: int | None) -> dict[str, Array]:
    """Fields (step, x, y) and paths (step, walker, 2) for the agents on show."""
    columns, rows = scene.grid.shape
    arrays = {"t": np.zeros(1), "x": np.arange(columns), "y": np.arange(rows)}
    for name, showing in showings.items():
        table, arrays["t"] = answer.agents[name].table, showing.steps
        fields = {"density": showing.actual.marginals, "believed_density": showing.believed.marginals}
        fields["value"] = np.array([table.after(step - 1) for step in showing.steps])
        arrays |= {f"{name}_{key}": showing.lattice.on_cells(each).swapaxes(1, 2) for key, each in fields.items()}
        if crowd:
            walkers = showing.actual.walkers[showing.ticks.searchsorted(showing.steps)]
            arrays[f"{name}_paths"] = showing.lattice.places(walkers).swapaxes(1, 2)
    return arrays


def finish(scene: Scene, wanted: Collection[str], checkpoint: Checkpoint) -> Result:
    return gathered(Result(), run(scene, checkpoint, drafts=False), {*wanted, "crowds"})


EXPERIMENT = Experiment(Result, run, report, finish)
