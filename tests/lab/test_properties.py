"""What must hold of any scene, tried on random ones."""

import numpy as np
import pytest

from lab.experiments import report
from lab.scene.edits import build


def random_scene(seed, mirror=1, length=1, time=1, money=1, more="0", extra=0):
    """On a line for an even seed. Its axis may be mirrored, and it may be given in other units."""
    a, b, c, d, e = np.random.default_rng(seed).uniform(0.2, 1, 5).tolist()
    x, y, planar = f"({mirror}*x/{length})", f"(y/{length})" if seed % 2 else "0", seed % 2
    world = {"x": [-2 * length, 2 * length], "noise": 0.3 * a * length**2 / time, "horizon": (0.5 + b) * time}
    world |= {"potential": f"{length**2 / time}*({c}*({x}^2 - 1)^2/4 + {d}*{x}/4 + {y}^2/2)"}
    cost = {
        "lambda": e * money,
        "running": f"{money / time}*({4 * d}*exp(-3*({x} - {a - 0.5})^2 - {y}^2) + {more})",
        "terminal": f"{money}*(({x} - {b})^2 + ({y} - {c})^2 + {extra})",
    }
    start = {"at": [-c * mirror * length, 0.0][: 1 + planar]}
    return build({"world": world | ({"y": world["x"]} if planar else {}), "cost": cost, "start": start})


@pytest.mark.parametrize("seed", range(6))
def test_any_scene_obeys_the_laws_of_v(seed):
    said, arrays = report(scene := random_scene(seed), 4000)
    value, error = said["value"], said["value_error"]

    def value_of(changes=None, **given):
        return report(build(random_scene(seed, **given), changes)).readouts["value"]

    assert np.isfinite(arrays()["value"]).all()
    assert abs(said["crowd_cost"] - value) < 4 * said["crowd_cost_error"] + error
    assert value_of({"cost.lambda": 1.3 * scene.cost.lambda_}) > value + 2 * error
    assert value_of(more="exp(-x^2)") > value + 2 * error
    shifted = report(random_scene(seed, extra=7)).readouts
    assert shifted["value"] - 7 == pytest.approx(value, abs=1e-5)
    for key in ("control", "ess_fraction", "acceptance"):
        assert shifted[key] == pytest.approx(said[key], rel=1e-4)
    assert value_of(mirror=-1) == pytest.approx(value, rel=1e-5)
    assert value_of(length=50, time=0.01, money=1000) == pytest.approx(1000 * value, rel=1e-5)
