import numpy as np
import pytest
from scipy.integrate import quad, solve_ivp
from scipy.stats import norm

from lab.diffusion.discretisation import Discretisation
from lab.diffusion.finite_horizon import refine
from lab.diffusion.problem import Problem
from lab.experiments import report
from solvers.jit import keep_going

T = 0.25
SPRING = {"world.potential": "x^2/2", "cost.running": "x^2", "cost.terminal": "2*(x-1)^2"}
PLANE = {"world.x": [-3, 3], "world.y": [-2, 2], "start.at": [-0.5, 0.1]}


def riccati(lam):
    """V = p·x² + r·x + s at time 0 for SPRING, as (p, r, s)."""
    alpha = lam / (2 * T)

    def backward(_, v):
        p, r, _ = v
        return [1 - 2 * p - 2 * p * p / alpha, -r - 2 * p * r / alpha, 2 * T * p - r * r / (2 * alpha)]

    return solve_ivp(backward, (0, 1), [2, -4, 2], method="LSODA", rtol=1e-11, atol=1e-12).y[:, -1]


def assert_value(scene, value, within, crowd_within=0.02):
    got = report(scene, 5000).readouts
    assert got["value"] == pytest.approx(value, rel=within)
    assert abs(got["value"] - value) <= got["value_error"]
    assert got["crowd_cost"] == pytest.approx(value, abs=crowd_within * abs(value) + 4 * got["crowd_cost_error"])
    assert got["crowd_cost_error"] < 0.05 * abs(value)
    assert got["crowd_lost"] == 0
    return got


@pytest.mark.parametrize("lam", [0.005, 0.5, 500])
def test_a_spring_follows_riccati(line, lam):
    (p, r, _), value = riccati(lam), np.polyval(riccati(lam), -0.5)
    got = assert_value(line(SPRING | {"cost.lambda": lam}), value, 0.002)
    assert got["control"] == pytest.approx([-(r - p) * 2 * T / lam], rel=0.01)
    assert got["acceptance"] == pytest.approx(np.exp(-value / lam), rel=0.05)
    assert got["ess_fraction"] == pytest.approx(
        np.exp(2 * (np.polyval(riccati(lam / 2), -0.5) - value) / lam), rel=0.05
    )


def test_a_spread_start_averages_the_value(line):
    p, _, _ = coefficients = riccati(0.5)
    assert_value(line(SPRING | {"start.spread": 0.4}), np.polyval(coefficients, -0.5) + p * 0.4**2, 0.002)


def test_the_error_falls_as_the_square_of_the_cell(line):
    problem, errors = Problem.of(line(SPRING)), []
    for cells in (128, 256, 512):
        level = Discretisation(problem, 0.5, problem.mesh(cells), keep_going)
        errors.append(-0.5 * level.log_psi_at_start(level.solve(level.explicit()))[0] - np.polyval(riccati(0.5), -0.5))
    assert np.log2(np.divide(errors[:-1], errors[1:])) == pytest.approx([2, 2], abs=0.25)


def test_a_slot_is_a_normal_probability(line):
    chance = np.diff(norm.cdf([0.8, 1.2], -0.5, (2 * T) ** 0.5))[0]
    assert_value(line({"cost.terminal": "4*(abs(x-1) > 0.2)", "cost.lambda": 0.02}), -0.02 * np.log(chance), 0.005)


def test_psi_below_the_smallest_float_still_steers(line):
    scene = line(
        {
            "world.x": [-1.5, 1.5],
            "world.noise": 0.002,
            "cost.lambda": 0.004,
            "start.at": [-1.3],
            "target": {"at": [1.25], "weight": 50},
        }
    )
    assert assert_value(scene, 50 * 2.55**2 / 101 + 0.002 * np.log(101), 0.002)["log10_acceptance"] < -340


@pytest.mark.parametrize("wall", [{"cost.walls": "x > 0.102 and x < 0.11"}, {"cost.running": "1e7*(0.102 < x < 0.12)"}])
def test_a_wall_thinner_than_a_cell_follows_the_method_of_images(line, wall):
    def kept(x):
        return (norm.pdf(x, -0.5, 0.5**0.5) - norm.pdf(x, 0.704, 0.5**0.5)) * np.exp(-2 * (x - 1) ** 2)

    assert_value(line(PLANE | wall | {"cost.terminal": "(x-1)^2"}), -0.5 * np.log(quad(kept, -3, 0.102)[0]), 0.01, 0.03)


def test_a_corridor_follows_its_sine_modes(line):
    modes = np.arange(1, 20, 2) * np.pi
    survival = np.sum(4 / modes * np.sin(modes * 0.6) * np.exp(-T * modes**2))
    assert_value(line(PLANE | {"cost.walls": "abs(y) > 0.5"}), -0.5 * np.log(survival), 0.005, 0.03)


def test_units_and_constants_change_nothing_else(line):
    plain = report(line(SPRING)).readouts
    rescaled = {"world.x": [600, 1400], "world.horizon": 10, "world.noise": 250, "start.at": [950], "cost.lambda": 1.5}
    rescaled |= {
        "world.potential": "(x-1000)^2/20",
        "cost.running": "0.3*(x/100-10)^2",
        "cost.terminal": "6*(x/100-11)^2 + 70",
    }
    other = report(line(rescaled)).readouts
    assert (other["value"] - 70) / 3 == pytest.approx(plain["value"], rel=1e-5)
    assert other["acceptance"] == pytest.approx(plain["acceptance"], rel=1e-3)


def test_no_grid_that_closes_a_doorway_is_shown(line):
    changes = {
        "cost.walls": "abs(x) < 0.05 and abs(y - 0.32) > 0.025",
        "cost.terminal": "20*(x-1)^2",
        "cost.lambda": 0.05,
    }
    first = next(refine(Problem.of(line(PLANE | changes | {"world.noise": 0.05})), 0.05))
    assert first.value < 10  # stopping at the wall would cost over 20


@pytest.mark.parametrize(("walls", "words"), [("abs(t-0.5) < 0.002", "no way through"), ("x < 0", "inside a wall")])
def test_no_way_through_is_said_in_words(line, walls, words):
    got = report(line({"cost.walls": walls}), 10).readouts
    assert (got["value"], got["crowd_cost"], got["acceptance"]) == (None, None, 0)
    assert words in got["notice"]


def test_the_error_owns_up_when_lambda_dwarfs_the_cost(line):
    got = report(line({"cost.terminal": "x^2", "cost.lambda": 1e20})).readouts
    assert abs(got["value"] - (0.5**2 + 2 * T)) <= got["value_error"]


def test_a_start_region_averages_the_value_evenly(line):
    integral = np.polyint(riccati(0.5))
    mean = (np.diff(np.polyval(integral, [-2, -1.5])) + np.diff(np.polyval(integral, [0, 1]))).item() / 1.5
    stroke = {"on": "start.region", "radius": 0.5, "path": "0.5"}
    assert_value(line(SPRING | {"start.region": "-2 < x < -1.5", "paint": [stroke]}), mean, 0.002)


def test_paint_that_stands_for_a_while_is_paid_for_just_that_long(line):
    everywhere = {"on": "cost.running", "value": 3, "shape": "rectangle", "path": "-9 -9, 9 9", "during": [0.21, 0.6]}
    assert_value(line(PLANE | {"paint": [everywhere]}), 3 * 0.39, 0.001)


def test_a_wall_that_stands_until_a_time_is_survived_by_the_reflection_principle(line):
    wall = {"on": "cost.walls", "shape": "rectangle", "path": "0 -9, 9 9", "during": [0, 0.4]}
    survival = 2 * norm.cdf(0.5 / np.sqrt(2 * T * 0.4)) - 1
    assert_value(line(PLANE | {"paint": [wall]}), -0.5 * np.log(survival), 0.01, crowd_within=0.03)


def test_the_crowd_pays_v_in_a_corridor_that_moves(line):
    """Seen from the corridor, the walls stand still and there is a drift. Girsanov's factor prices that."""
    speed, half = 0.8, 0.7
    xs, modes = np.linspace(-half, half, 4001), np.arange(1, 40)[:, None] * np.pi / (2 * half)
    kernel = (np.sin(modes * half) * np.sin(modes * (xs + half)) * np.exp(-T * modes**2)).sum(axis=0) / half
    survival = np.trapezoid(kernel * np.exp(-speed * xs / (2 * T) - speed**2 / (4 * T)), xs)
    got = report(line({"cost.walls": f"abs(x + 0.5 - {speed}*t) > {half}"}), 20_000).readouts
    assert (got["value"], got["crowd_cost"]) == pytest.approx([-0.5 * np.log(survival)] * 2, rel=0.015)


@pytest.mark.parametrize("theta", [-5, 1.5, 2, 2.3])
def test_risk_follows_riccati_through_a_negative_temperature(line, theta):
    coldness = 1 / 0.5 - theta

    def backward(_, v):
        p, r, _ = v
        return [1 - 2 * p - 4 * T * coldness * p * p, -r - 4 * T * coldness * p * r, 2 * T * p - T * coldness * r * r]

    value = np.polyval(solve_ivp(backward, (0, 1), [2, -4, 2], rtol=1e-11, atol=1e-12).y[:, -1], -0.5)
    got = report(line(SPRING | {"risk.theta": theta, "world.x": [-7, 7]}), 20_000).readouts
    assert got["value"] == pytest.approx(value, rel=1e-3)
    assert got["acceptance"] == pytest.approx(np.exp(-np.polyval(riccati(0.5), -0.5) / 0.5), rel=0.01)
    if theta < 0:  # an averse mean rests on the few dearest paths
        assert got["crowd_risk_cost"] == pytest.approx(value, rel=0.02)


def test_from_one_over_lambda_on_a_wall_makes_v_infinite(line):
    got = report(line({"cost.walls": "x > 3", "risk.theta": 2})).readouts
    assert (got["value"], "from θ = 1/λ on" in got["notice"]) == (None, True)


@pytest.mark.parametrize("lam", [0.5, 1e-4])
@pytest.mark.parametrize("world", [{}, PLANE], ids=["line", "plane"])
def test_rent_until_a_goal_with_no_horizon(line, lam, world):
    """ψ is a cosh from the far edge. Cold, it falls by far more than a float can hold."""
    left, rate = world.get("world.x", [-4])[0], np.sqrt(0.3 / (lam * T))
    value = 2 * 1.03 + lam * (
        np.logaddexp(rate * (1.03 - left), -rate * (1.03 - left))
        - np.logaddexp(rate * (-0.5 - left), rate * (0.5 + left))
    )
    goal = {
        "world.horizon": None,
        "cost.lambda": lam,
        "cost.running": "0.3",
        "cost.goal": "x > 1.03",
        "cost.terminal": "2*x",
    }
    got = report(line(world | goal), 5000 * (lam > 0.1) or None).readouts
    assert got["value"] == pytest.approx(value, rel=2e-3)
    if lam > 0.1:
        assert got["crowd_cost"] == pytest.approx(value, rel=0.02)
        assert 0.98 < got["crowd_arrived"] < 0.998


def test_a_goal_within_a_horizon_is_met_by_the_reflection_principle(line):
    met = 2 * norm.sf(1 / np.sqrt(2 * T))
    assert_value(
        line({"cost.goal": "x > 0.5", "cost.terminal": "x < 0.5"}), -0.5 * np.log(met + (1 - met) * np.exp(-2)), 0.003
    )


def test_a_reward_that_outgrows_the_way_out_has_no_finite_value(line):
    got = report(line({"world.horizon": None, "cost.running": "-1", "cost.goal": "x > 3"})).readouts
    assert (got["value"], "no finite value" in got["notice"]) == (None, True)
