"""The grid world and the small finite experiments, against tables, closed forms and enumeration."""

import itertools
import json
import math

import gymnasium
import numpy as np
import pytest
from PIL import Image
from scipy.optimize import fsolve
from scipy.special import expit

import presets
from benchmarks.mazes import perfect_maze
from lab.discrete.lattice import CLIFF, FLOOR, GOAL, ICE, PIT, WALL
from lab.errors import InputError
from lab.experiments import report
from lab.experiments.grid.run import agents_of
from lab.experiments.grid.tiles import tiles_of
from lab.experiments.t_maze import run
from lab.files.preset_file import read_preset
from lab.importing import import_file
from lab.results.readouts import flatten
from lab.scene.edits import build
from solvers.jit import keep_going


def shipped(name, changes=None):
    return read_preset(presets.path_of(name), changes)


def solve(name, changes=None, crowd=None):
    quick = {"grid.samples": 200} if shipped(name).experiment == "grid" else {}
    return flatten(report(shipped(name, quick | (changes or {})), crowd).readouts)


@pytest.mark.parametrize(
    ("name", "theirs", "actions"),
    [
        ("frozen-lake", "FrozenLake-v1", (2, 3, 0, 1)),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", (2, 3, 0, 1)),
        ("cliff-walk", "CliffWalking-v1", (1, 0, 3, 2)),
    ],
)
def test_the_shipped_worlds_have_gymnasiums_tables(name, theirs, actions):
    all_agents, world = agents_of(shipped(name), keep_going), gymnasium.make(theirs)
    process, (rows, columns) = all_agents.process, all_agents.lattice.states.shape
    numbers = (rows - 1 - all_agents.lattice.cells // columns) * columns + all_agents.lattice.cells % columns
    assert numbers[process.start] == world.reset(seed=0)[0]
    assert all_agents.horizon == (world.spec.max_episode_steps or 100)
    for state, action in itertools.product(range(process.acting), range(4)):
        gaps = {}
        for chance, after, reward, ended in world.unwrapped.P[numbers[state]][actions[action]]:
            gaps[after, reward, ended] = gaps.get((after, reward, ended), 0) + chance
        for outcome, chance in enumerate(process.transitions.table[process.transitions.kinds[state], action]):
            after = process.nexts[outcome, state]
            key = numbers[after], process.rewards[outcome, state], after >= process.acting
            gaps[key] = gaps.get(key, 0) - chance
        assert max(map(abs, gaps.values())) < 1e-12


def test_cold_the_soft_agent_is_the_hard_one_and_exact_inference_promises_the_goal():
    said = solve("frozen-lake", {"cost.lambda": 1e-6}, crowd=20_000)
    for agent in ("variational", "hard"):
        assert said[f"{agent}.achieved_return"] == said[f"{agent}.promised_return"] == pytest.approx(0.74419, abs=1e-5)
    assert (said["exact.promised_return"], said["exact.achieved_return"]) == pytest.approx((1, 0.0311982), abs=1e-7)
    for agent in ("exact", "variational"):
        assert (
            abs(said[f"{agent}.crowd_return"] - said[f"{agent}.achieved_return"])
            < 4 * said[f"{agent}.crowd_return_error"]
        )


@pytest.mark.parametrize("lam", [1e-6, 1e-3, 1, 1e3, 1e6])
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        *((name, {}) for name in ("frozen-lake", "cliff-walk", "risky-bridge", "q-learning", "grid-maze")),
        ("frozen-lake-8x8", {"world.horizon": None}),
        *((name, {}) for name in ("lottery", "free-energy", "global-tilt", "t-maze", "matching-pennies", "stag-hunt")),
    ],
)
def test_everything_is_finite_at_any_lambda(name, changes, lam):
    said, infinite_horizon = solve(name, {"cost.lambda": lam} | changes), shipped(name, changes).horizon is None
    json.dumps(said, allow_nan=False)
    excused = ("notice", *("open_loop", "surrogate", "learner") * infinite_horizon)
    assert all(value is not None for key, value in said.items() if not key.startswith(excused))
    if "variational.gap" in said:
        slack = 1e-7 * (1 + abs(said["exact.value"]))
        assert said["variational.gap"] > -slack
        assert said["variational.achieved_return"] <= said["hard.achieved_return"] + slack
        assert infinite_horizon or said["open_loop.gap"] > said["variational.gap"] - slack


def test_a_corridor_with_no_horizon_has_its_closed_form():
    # ψ = z·(3ψ + 1)/4, where z = exp(−1/λ): three of the four moves stay put.
    corridor, z = {"grid.map": ["SG"], "grid.goal": -1, "cost.lambda": 2}, math.exp(-1 / 2)
    said = solve("grid-maze", corridor)
    assert said["exact.value"] == pytest.approx(2 * math.log(z / (4 - 3 * z)))
    assert said["variational.achieved_return"] == pytest.approx(-4 / (4 - 3 * z))
    assert solve("grid-maze", corridor | {"grid.summed": True, "cost.lambda": 0.5})[
        "variational.value"
    ] == pytest.approx(0.5 * math.log(z**4 / (1 - 3 * z**4)))


@pytest.mark.parametrize(
    ("changes", "words", "hard"),
    [
        ({"grid.summed": True}, "summing over actions", -2),
        ({"grid.step": 1}, "gather rewards for ever", None),
        ({"grid.map": ["S.#G"]}, "no goal or pit is within reach", None),
    ],
)
def test_an_infinite_horizon_with_no_finite_value_says_why(changes, words, hard):
    changes = {"grid.map": ["S..G"]} | changes
    said = solve("grid-maze", changes)
    assert (said["variational.value"], said["hard.value"]) == (None, hard and pytest.approx(hard))
    assert words in said["notice"]
    assert solve("grid-maze", changes | {"grid.discount": 0.9})["variational.value"] is not None


def test_with_no_horizon_a_free_wait_beats_a_pit_and_the_lake_is_crossed_14_times_in_17():
    assert solve("grid-maze", {"grid.map": ["S.H"], "grid.step": 0})["hard.achieved_return"] == 0
    assert solve("frozen-lake", {"world.horizon": None})["hard.achieved_return"] == pytest.approx(14 / 17)


def test_the_gap_grows_without_feedback_and_closes_without_slipping():
    slippery, dry = solve("no-feedback"), solve("no-feedback", {"grid.slip": 0})
    assert slippery["open_loop.gap"] > slippery["variational.gap"] + 1 > 2
    assert abs(dry["variational.gap"]) < 1e-9
    assert solve("cliff-walk", {"cost.lambda": 1e-6})["open_loop.achieved_return"] == pytest.approx(-13)


@pytest.mark.parametrize("horizon", [None, 20])
def test_q_learning_converges_on_the_table(horizon):
    few, many = (
        solve("q-learning", {"grid.samples": count, "world.horizon": horizon}) for count in (10_000, 1_000_000)
    )
    assert many["learner.q_error"] < min(few["learner.q_error"] / 5, 0.01)
    assert many["learner.achieved_return"] == pytest.approx(many["variational.achieved_return"], abs=0.02)


def test_todorovs_walk_meets_steer_at_second_order():
    coarse, fine = (solve("todorov", {"world.cells": cells, "world.drift": ["0.3*y", "0"]}) for cells in (40, 80))
    assert coarse["gap"] / fine["gap"] == pytest.approx(4, abs=0.7)
    assert abs(fine["gap"]) < 0.01 * fine["value"]


def test_the_last_paint_decides_a_cell_and_the_eraser_clears_the_map():
    def dab(on, path, **more):
        return {"on": on, "path": path, "radius": 0.5} | more

    paint = [
        dab("cost.walls", "1 0, 3 0"),
        dab("cost.goal", "2 0"),
        dab("cost.pit", "3 0"),
        dab("cost.walls", "4 0", erase=True),
    ]
    tiles = tiles_of(shipped("frozen-lake", {"grid.map": ["FFFFF", "SFFFH"], "paint": paint}))
    assert tiles.tolist() == [[ICE, WALL, GOAL, PIT, FLOOR], [ICE] * 5]


def sweep(on, **more):
    return {"paint": [{"on": on, "path": "1 0, 7 0", "radius": 0.5} | more]}


@pytest.mark.parametrize(
    ("changes", "tiles"),
    [
        ({"world.ice": "x > 0"}, [ICE, ICE, WALL, PIT, CLIFF, GOAL, GOAL + 8]),
        (sweep("world.ice"), [ICE, ICE, WALL, PIT, CLIFF, GOAL, GOAL + 8]),
        ({"cost.pit": "x > 0"}, [PIT, PIT, WALL, PIT, CLIFF, GOAL, GOAL + 8]),
        ({"cost.goal": "x > 0"}, [GOAL, GOAL, WALL, GOAL, GOAL, GOAL, GOAL + 8]),
        (sweep("cost.goal"), [GOAL] * 6 + [GOAL + 8]),
        ({"cost.walls": "x > 0"}, [WALL] * 7),
        (sweep("world.ice", erase=True), [FLOOR, FLOOR, WALL, PIT, CLIFF, GOAL, GOAL + 8]),
        (sweep("cost.pit", erase=True), [FLOOR, ICE, WALL, FLOOR, FLOOR, GOAL, GOAL + 8]),
        (sweep("cost.goal", erase=True) | {"world.ice": "x == 7"}, [FLOOR, ICE, WALL, PIT, CLIFF, FLOOR, ICE]),
    ],
)
def test_a_formula_or_a_stroke_leaves_alone_the_tiles_that_it_does_not_concern(changes, tiles):
    assert tiles_of(shipped("frozen-lake", {"grid.map": ["S.F#HCG9"]} | changes)).tolist() == [[FLOOR, *tiles]]


def test_ice_everywhere_makes_gymnasiums_slippery_cliff():
    grid = {"map": [*["." * 12] * 3, "SCCCCCCCCCCG"], "step": -1, "goal": -1, "pit": -100, "samples": 10}
    scene = build({"experiment": "grid", "world": {"ice": "1"}, "cost": {"lambda": 0.1}, "grid": grid})
    assert report(scene).readouts["hard"]["value"] == pytest.approx(-64.709, abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"grid.map": ["SF", "F"]}, "grid.map: row 2 has 1 cells"),
        ({"grid.map": "SF\nFx"}, "grid.map: row 2 has 'x'"),
        ({"world.horizon": 2.5}, "world.horizon: it counts actions"),
        ({"grid.size": [1024, 1024], "world.horizon": 5000}, "may be up to 1,024"),
        ({"grid.size": [2, 2]}, "grid.size: the map needs at least"),
        ({"cost.terminal": "x"}, "has no use for it"),
    ],
)
def test_a_faulty_world_is_refused_with_its_cause(changes, words):
    with pytest.raises(InputError, match=words):
        shipped("frozen-lake", changes)


def test_an_enlarged_picture_of_a_maze_is_imported_cell_for_cell(tmp_path):
    maze = perfect_maze(21)
    Image.fromarray(maze.repeat(7, 0).repeat(7, 1)).save(tmp_path / "maze.png")
    scene = import_file(tmp_path / "maze.png", {"experiment": "grid", "grid.samples": 10}).scene
    assert ((tiles_of(scene) != WALL) == maze[::-1]).all()
    assert report(scene).readouts["hard"]["achieved_return"] < -60


@pytest.mark.parametrize(("price", "prize", "chance", "lam"), [(1, 20, 0.01, 1), (2, 5, 0.3, 0.7), (1, 3, 0, 2)])
def test_the_lottery_has_its_closed_form(price, prize, chance, lam):
    said = solve("lottery", {"lottery": {"price": price, "prize": prize, "chance": chance}, "cost.lambda": lam})
    hope = chance * math.exp((prize - price) / lam) + (1 - chance) * math.exp(-price / lam)
    assert said["exact.ticket_probability"] == pytest.approx(hope / (1 + hope))
    assert said["exact.believed_chance"] == pytest.approx(chance * math.exp((prize - price) / lam) / hope)
    assert said["variational.ticket_probability"] == pytest.approx(expit((chance * prize - price) / lam))


@pytest.mark.parametrize("posterior", [0.001, 0.5, 0.75])
def test_free_energy_is_least_at_the_posterior_and_its_gap_is_the_divergence(posterior):
    said = solve("free-energy", {"evidence.posterior": posterior, "evidence.q": 0.3})
    assert said["best_q"] == pytest.approx(posterior, rel=1e-5)
    assert said["gap"] == pytest.approx(0.3 * math.log(0.3 / posterior) + 0.7 * math.log(0.7 / (1 - posterior)))


def test_the_winds_gap_is_the_divergence_over_all_paths():
    said = solve("global-tilt", {"world.horizon": 7, "wind": {"strength": 0.6, "prior": 0.3, "goal": 2, "width": 3}})
    ways = np.array(list(itertools.product((1, -1), repeat=7)))
    up, down, fresh = (np.prod((1 + lean * ways) / 2, axis=1) for lean in (0.6, -0.6, 0.6 * (0.3 - 0.7)))
    going_well = np.exp(-(((ways.sum(axis=1) - 2) / 3) ** 2))
    exact, fresh = (0.3 * up + 0.7 * down) * going_well, fresh * going_well
    assert said["wind_up"] == pytest.approx(0.3 * up @ going_well / exact.sum())
    assert said["kl_gap"] == pytest.approx(exact / exact.sum() @ np.log(exact / exact.sum() * fresh.sum() / fresh))


def test_each_plan_in_the_t_maze_scores_as_an_enumeration_of_what_it_may_see():
    answer = run.solve(shipped("t-maze", {"cue": {"reliability": 0.8, "payout": 0.7, "stake": 2, "prior": 0.6}}))
    first_sight = {"left": (0.7, 0.3), "right": (0.3, 0.7), "cue": (0.8, 0.2), "stay": (0.5, 0.5)}
    for number, (first, *seconds) in enumerate(run.PLANS.values()):
        joint, preference = np.zeros((2, 2, 2)), 0.0
        for good, one, two in itertools.product(range(2), repeat=3):
            sights = (first, one), (seconds[one], two)
            joint[good, one, two] = (0.6, 0.4)[good] * math.prod(
                abs(seen - first_sight[at][good]) for at, seen in sights
            )
            preference += joint[good, one, two] * sum((2, -2)[seen] for at, seen in sights if at in ("left", "right"))
        information = np.sum(joint * np.log(joint / joint.sum(axis=0) / np.array([0.6, 0.4])[:, None, None]))
        assert (answer.preference[number], answer.information[number]) == pytest.approx((preference, information))


@pytest.mark.parametrize(("reliability", "move"), [(1, "cue"), (0.95, "cue"), (0.6, "cue"), (0.5, "arm"), (0.1, "cue")])
def test_the_agent_visits_the_cue_unless_it_says_nothing(reliability, move):
    assert solve("t-maze", {"cue.reliability": reliability})["first_move"] == move


@pytest.mark.parametrize("seed", range(12))
def test_the_equilibrium_is_the_one_that_is_reached_by_cooling_from_uniform_play(seed):
    row, column = np.random.default_rng(seed).normal(size=(2, 2, 2)) + (seed % 3 - 1) * 2 * np.eye(2)

    def errors(odds, lam):
        p, q = ([expit(each), expit(-each)] for each in odds)
        return odds - np.array([(row[0] - row[1]) @ q, (column[:, 0] - column[:, 1]) @ p]) / lam

    odds = np.zeros(2)
    for lam in np.geomspace(30, 0.2, 600):
        odds = fsolve(errors, odds, (lam,), full_output=True)[0]
    said = solve("stag-hunt", {"game.row": row.tolist(), "game.column": column.tolist(), "cost.lambda": 0.2})
    assert [said["row.0"], said["column.0"]] == pytest.approx(expit(odds), rel=1e-5)


def test_in_an_even_stag_hunt_the_branch_carries_straight_on():
    said = solve("stag-hunt", {"game.row.0.0": 6, "game.column.0.0": 6, "cost.lambda": 0.1})
    assert (said["row.0"], said["equilibria"]) == (pytest.approx(0.5), 3)
