"""Noise by axis and by place, periodic axes and named axes, against closed forms and independent sampling."""

from collections import Counter

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import minimize

from lab.errors import InputError
from lab.experiments import report, solve
from lab.fields.field import Field
from lab.files.preset_file import locate, read_preset
from lab.scene.edits import build
from solvers.jit import keep_going
from tests.lab import known_scenes

PENDULUM = {
    "world": {
        "x": ["-pi", "pi"],
        "y": [-6, 6],
        "names": ["theta", "omega"],
        "periodic": ["theta"],
        "noise": [0, 0.1],
        "horizon": 10,
        "drift": ["omega", "-sin(theta) - 0.1*omega"],
    },
    "cost": {"lambda": 1, "running": "1 + cos(theta)"},
    "start": {"at": [0.3, 0]},
}
RING = {"world.x": ["-pi", "pi"], "world.periodic": ["x"], "start.at": [2.9]}
FREE = {"cost.running": None, "world.horizon": 2}


def pendulum(changes=None):
    return build(PENDULUM, changes)


def test_scenes_with_known_answers_lie_within_their_errors():
    outcomes = Counter(known_scenes.trial(seed, families=known_scenes.SPLIT_FAMILIES)[0] for seed in range(16))
    assert outcomes["within"] >= 15
    assert outcomes["within"] + outcomes["within 3 times"] == 16


def test_the_pendulum_pays_v_and_kept_and_steered_paths_have_one_law():
    got = report(pendulum(), 4000).readouts
    assert got["value"] == pytest.approx(13.92, abs=got["value_error"] + 0.005)  # by Fourier collocation
    assert got["crowd_cost"] == pytest.approx(13.92, abs=3 * got["crowd_cost_error"])
    assert got["control"][0] == 0 != got["control"][1]
    assert got["same_law"]["distance"] < got["same_law"]["limit"] < 0.1


def test_at_noise_0_001_the_pendulum_pays_just_over_its_best_plan():
    """With α = 1, over one swing. The plan is found by shooting, with no grid."""
    noise, steps, dt = 0.001, 40, 0.1

    def slope(state, torque):
        return np.array([state[1], torque - np.sin(state[0]) - 0.1 * state[1], 1 + np.cos(state[0]) + torque**2 / 2])

    def paid(plans):
        state = np.array([0.3, 0, 0])[:, None] + np.zeros(len(plans))
        for torque in np.repeat(plans, 2, axis=1).T:
            state = state + dt / 2 * slope(state + dt / 4 * slope(state, torque), torque)
        return state[2]

    def with_gradient(plan):
        costs = paid(plan + 1e-6 * np.vstack([np.zeros(steps), np.eye(steps)]))
        return costs[0], (costs[1:] - costs[0]) / 1e-6

    best = min(minimize(with_gradient, np.full(steps, way), jac=True).fun for way in (-0.7, 0.7))
    cold = {"world.noise": [0, noise], "cost.lambda": 2 * noise, "world.horizon": steps * dt, "world.y": [-3, 3]}
    assert report(pendulum(cold)).readouts["value"] == pytest.approx(best, rel=3e-3)


def test_a_target_across_the_seam_is_near(line):
    got = report(line(RING | {"target": {"at": [-2.9], "weight": 2}, "start.spread": 0.2}), 4000).readouts
    gap, stiffness = 2 * np.pi - 5.8, 1 + 4 * 0.25 * 2 / 0.5
    exact = 2 * (gap**2 + 0.2**2) / stiffness + 0.25 * np.log(stiffness)
    assert got["value"] == pytest.approx(exact, rel=1e-3)
    assert got["crowd_cost"] == pytest.approx(exact, abs=3 * got["crowd_cost_error"])


def test_a_wall_beyond_the_seam_is_felt_through_it(line):
    got = report(line(RING | {"cost.walls": "x < -2.9"}), 4000).readouts
    survival = 2 * quad(lambda z: np.exp(-(z**2)) / np.sqrt(np.pi), 0, np.pi - 2.9)[0]  # erf(d/√(4Tt))
    assert got["value"] == pytest.approx(-0.5 * np.log(survival), rel=3e-3)
    assert got["passive_lost"] == pytest.approx(1 - survival, abs=0.03)
    assert got["crowd_lost"] == 0


def test_paint_wraps_round_a_periodic_axis():
    scene = pendulum(FREE | {"paint": [{"on": "cost.running", "value": 2, "radius": 0.5, "path": "3 0"}]})
    xs = np.array([0.2, 0.5]) / scene.frame.length
    assert Field.of(scene, "cost.running").sample(xs, np.array([0.5])).ravel().tolist() == [2, 0]


def test_painted_noise_multiplies_the_noise_and_cheapens_steering(line):
    everywhere = [{"on": "world.noise", "value": 3, "shape": "rectangle", "path": "-4000, 4000"}]
    got = report(line({"cost.terminal": "x^2", "world.x": [-6, 6], "paint": everywhere}), 4000).readouts
    stiffness = 1 + 4 * 0.75 / 0.5
    assert got["value"] == pytest.approx(0.25 / stiffness + 0.25 * np.log(stiffness), rel=2e-3)
    assert got["crowd_cost"] == pytest.approx(got["value"], abs=3 * got["crowd_cost_error"])


def test_a_particle_stays_at_the_edge_of_a_noiseless_axis_until_the_drift_turns():
    world = {"world.periodic": None, "world.x": [0, 1], "world.drift": ["where(t < 1, 2, -0.5)", "0"]}
    paths = report(pendulum(FREE | world), 5).arrays()["passive"]
    assert paths[-1, :, 0] == pytest.approx(0.5, abs=1e-3)


def test_the_exact_density_has_the_gaussian_moments_of_a_free_mass():
    world = {"world.periodic": None, "world.drift": ["omega", "0"], "world.y": [-3, 3], "start.at": [-1, 0.5]}
    scene = pendulum(FREE | world)
    density = solve(scene, {"density"}, keep_going).density
    assert scene.frame.restore(0, density.mean[-1, 0]) == pytest.approx(0, abs=0.01)
    variances = [density.variance(axis)[-1] * scene.frame.length**2 for axis in range(2)]
    assert variances == pytest.approx([0.2 * 2**3 / 3, 0.2 * 2], rel=0.02)


def test_duality_keeps_its_overlap_and_meets_a_free_masss_closed_form():
    free = {"experiment": "duality", "world.drift": ["omega", "0"], "cost.terminal": "cos(theta)", "start.at": [3, 0.5]}
    got = report(pendulum(FREE | free), 4000).readouts
    exact = np.cos(4) * np.exp(-0.2 * 2**3 / 3 / 2)
    assert got["overlap"] == pytest.approx(exact, abs=max(got["overlap_error"], 1e-3))
    assert got["overlap_drift"] < 1e-12
    assert got["crowd_payoff"] == pytest.approx(exact, abs=3 * got["crowd_payoff_error"])


def test_exit_with_uneven_noise_follows_the_greens_function(line):
    world = {"world.x": [-0.2, 1.2], "world.noise": "0.1 + 0.4*x^2", "start.at": [0.3], "world.horizon": None}
    got = report(line({"experiment": "exit", "cost.walls": "x < 0", "cost.goal": "x > 1"} | world), 2000).readouts
    wait = quad(lambda z: min(z, 0.3) * (1 - max(z, 0.3)) / (0.1 + 0.4 * z**2), 0, 1, points=[0.3])[0]
    assert (got["hit_probability"], got["mean_exit_time"]) == pytest.approx((0.3, wait), rel=3e-3)
    assert got["crowd_exit_time"] == pytest.approx(wait, abs=3 * got["crowd_exit_time_error"])


def test_conditioning_a_free_mass_on_its_end_gives_the_gaussian_chance():
    free = {"experiment": "condition", "world.drift": ["omega", "0"], "end": {"at": [1, 0], "spread": 0.3}}
    got = report(pendulum(FREE | free | {"world.y": [-3, 3], "sampling.trials": 20_000})).readouts
    spread, miss = 0.2 * np.array([[8 / 3, 2], [2, 2]]) + 0.09 * np.eye(2), np.array([0.7, 0])
    exact = 0.09 / np.sqrt(np.linalg.det(spread)) * np.exp(-miss @ np.linalg.solve(spread, miss) / 2)
    assert got["chance"] == pytest.approx(exact, rel=0.01)
    assert got["kept"] / got["tried"] == pytest.approx(exact, rel=0.15)


def test_the_samplers_and_the_planner_meet_v_on_the_pendulum():
    warm = {"cost.lambda": 2, "world.noise": [0, 0.3], "world.horizon": 3}
    race = report(pendulum(warm | {"experiment": "cures", "cures.budget": 400_000})).readouts
    for name in ("plain", "exact"):
        assert race["estimates"][name]["value"] == pytest.approx(
            race["value"], abs=4 * race["estimates"][name]["error"] + 0.01
        )
    planned = report(pendulum(warm | {"experiment": "mppi", "mppi.look_ahead": 3, "mppi.step": 0.05})).readouts
    assert abs(planned["regret"]) < 0.02 * planned["value"]


def test_a_car_with_no_horizon_pays_v():
    got = report(read_preset(locate("hill-car")), 2000).readouts
    assert got["crowd_arrived"] > 0.98
    assert got["crowd_cost"] == pytest.approx(got["value"], rel=0.02)


def test_arrays_also_go_by_the_names_of_the_axes():
    arrays = report(pendulum(FREE)).arrays()
    assert (arrays["theta"] == arrays["x"]).all()
    assert (arrays["omega"] == arrays["y"]).all()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"world.noise": [0, -0.1]}, "world.noise: cannot be negative"),
        ({"world.noise": [0, "0.1*omega"]}, r"world.noise\[1\]: the noise is negative at y = -"),
        ({"world.noise": [0, "0.1 - exp(-1e6*(theta - 0.123)^2)"]}, "the noise is negative at x = 0.123"),
        ({"world.noise": [0, 0]}, "no axis has any noise"),
        ({"world.noise": "0*theta"}, "no axis has any noise"),
        ({"world.noise": [0, 0.1, 0.1]}, "world.noise: the world has two axes"),
        ({"world.periodic": ["z"]}, "world.periodic: there is no axis 'z'"),
        ({"world.names": ["sin", "omega"]}, "world.names: sin already means something"),
        ({"world.x": ["-pie", "pi"]}, "but it uses pie"),
        ({"experiment": "hopf-cole"}, "world.periodic: the hopf-cole experiment has no use for it"),
        ({"experiment": "bridge", "world.periodic": None}, "world.noise: the bridge experiment takes one number"),
        ({"mechanism.bobs": [["sin(phi)", "0"]]}, r"mechanism.bobs\[0\]\[0\]: there is no variable phi"),
    ],
)
def test_bad_input_is_refused_by_its_cause(changes, words):
    with pytest.raises(InputError, match=words):
        report(pendulum(changes))
