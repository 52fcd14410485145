"""Kramers' formula is given where it applies, and nowhere else."""

import math

import pytest

from lab.diffusion.problem import Problem
from lab.experiments.exit.kramers import barrier_of, kramers_time
from lab.scene.edits import build

WELLS = {
    "experiment": "exit",
    "world": {"x": [-2, 2], "noise": 0.1, "potential": "(x^2 - 1)^2"},
    "cost": {"goal": "x > 1"},
    "start": {"at": [-1]},
}
USUAL = 2 * math.pi / math.sqrt(8 * 4) * math.exp(10)


def given(changes):
    scene = build(WELLS, changes)
    barrier = barrier_of(problem := Problem.of(scene))
    return barrier and kramers_time(problem, barrier, scene.world.noise)


def mound(path, value, radius):
    return {"on": "world.potential", "path": path, "value": value, "radius": radius}


@pytest.mark.parametrize(
    ("changes", "time"),
    [
        ({}, USUAL),
        ({"start.at": [-0.4]}, USUAL),
        ({"start.spread": 0.2}, USUAL),
        ({"start.at": [1], "cost.goal": "x < -1"}, USUAL),
        ({"world.x": [-50, 50]}, USUAL),
        ({"world.potential": None, "world.drift": "4*x*(1 - x^2)"}, USUAL),
        ({"world.potential": "(x^2 - 1)^2 + 3*max(-1.5 - x, 0)"}, USUAL),
        ({"start.at": [-1.2], "cost.goal": "x > 0.5 or x < -1.9"}, USUAL),
        ({"cost.goal": None, "cost.walls": "x > 1"}, USUAL),
        # A mound of height h and radius r has |U″| = 4h/r² at its top.
        (
            {"world.potential": None, "paint": [mound("-1", -1, 0.8), mound("0.4", 1, 0.5)]},
            2 * math.pi / math.sqrt(4 / 0.8**2 * 4 / 0.5**2) * math.exp(20),
        ),
    ],
)
def test_it_is_given_for_a_round_well_and_top(changes, time):
    assert given(changes) == pytest.approx(time, rel=2e-3)


UNSUITED = {
    "a cusp": {"world.potential": "(abs(x) - 1)^2"},
    "a slight cusp": {"world.potential": "(x^2 - 1)^2 - 0.05*abs(x)"},
    "a kink in the well": {"world.potential": "abs(x^2 - 1)"},
    "a flat well": {"world.potential": "(x^2 - 1)^4"},
    "a nearly flat well": {"world.potential": "(x^2 - 1)^4 + 0.02*(x^2 - 1)^2"},
    "a level floor": {"world.potential": "max((x^2 - 1)^2, 0.05)"},
    "a flat top": {"world.potential": "(x^4 - 1)^2"},
    "a step": {"world.potential": "(x + 1)^2 * (x < 0)"},
    "a painted plateau": {"world.potential": None, "paint": [mound("-1", -1, 0.5), mound("0, 0.5", 1, 0.3)]},
    "a painted mound with no well": {"world.potential": None, "paint": [mound("0", 1, 0.5)]},
    "a start past the top": {"start.at": [0.7]},
    "a start on the top": {"start.at": [0]},
    "a start on both sides": {"start.region": "abs(x) < 0.9"},
    "a goal at the top": {"cost.goal": "x > 0"},
    "a well at the edge": {"world.x": [-1, 2], "start.at": [-0.9]},
    "two ways out": {"world.potential": "cos(pi*x)/2", "world.x": [-3, 1], "cost.goal": "abs(x + 1) > 1.7"},
    "two wells alike": {"world.potential": "cos(2*pi*x)/2", "start.at": [-1.5]},
    "a low barrier": {"world.noise": 1},
}


@pytest.mark.parametrize("changes", UNSUITED.values(), ids=UNSUITED)
def test_it_is_withheld_for(changes):
    assert given(changes) is None
