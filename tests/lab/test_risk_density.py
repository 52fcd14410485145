import numpy as np
import pytest
from scipy.integrate import solve_ivp

from lab.experiments import solve
from solvers.jit import keep_going


@pytest.mark.parametrize("theta", [-4, 1, 2, 2.6])
def test_under_risk_the_density_of_a_spring_is_the_gaussian_of_its_own_control(line, theta):
    """V = p·x², with 1/p = 1 + 4T(1/λ − θ)(1 − t), and the drift is −4T·p·x/λ."""
    scene = line({"cost.terminal": "x^2", "risk.theta": theta, "start.at": -1, "world.x": [-8, 8]})
    noise, lam = scene.world.noise, scene.cost.lambda_

    def moments(time, now):
        pull = 4 * noise / lam / (1 + 4 * noise * (1 / lam - theta) * (1 - time))
        return [-pull * now[0], 2 * noise - 2 * pull * now[1]]

    density = solve(scene, {"density"}, keep_going).density
    mean, variance = solve_ivp(moments, (0, 1), [-1, 0], t_eval=density.times, rtol=1e-8).y
    assert np.abs(16 * density.mean[:, 0] - 8 - mean).max() < 0.002
    assert np.abs(256 * density.variance(0) - variance).max() < 0.002
