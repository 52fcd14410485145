import numpy as np
import pytest

from lab.fields.programs import program_of
from lab.scene.formula import FUNCTIONS, Formula
from solvers.intervals.arithmetic import HIGH, LOW, bounds
from solvers.intervals.cells import Cells, boxes_of, means, rough_cells, witnesses
from solvers.intervals.search import least, poles

CALLS = [f"{name}({', '.join(['x', 'y', 't'][: getattr(call, 'nin', 3)])})" for name, call in FUNCTIONS.items()]
OPERATIONS = [
    "x*y - t",
    "x/y",
    "x^3 + y^-2",
    "(x*x + 1)^y",
    "x % y",
    "x < y <= t",
    "x and not y or t > 1",
    "sqrt(x) >= y",
]
WORLD = np.array([[-2.0, 2], [-2, 2], [0, 0]])


@pytest.mark.parametrize("text", CALLS + OPERATIONS)
def test_bounds_hold_every_value_and_close_in_on_it(text):
    rng, formula = np.random.default_rng(0), Formula(text)
    centres, halves = 1.5 * rng.normal(size=(3000, 3)), 10 ** rng.uniform(-3, 0.5, (3000, 3))
    points = centres + halves * rng.uniform(-1, 1, centres.shape)
    values = 1.0 * formula(dict(zip("xyt", points.T, strict=True)))
    known = np.isfinite(values)
    wide, narrow = (
        bounds(program_of(formula), np.stack([at - half, at + half], axis=2))[known]
        for at, half in ((centres, halves), (points, 1e-13))
    )
    slack = 1e-9 * (1 + np.abs(values[known]))
    assert ((wide[:, LOW] - slack <= values[known]) & (values[known] <= wide[:, HIGH] + slack)).all()
    assert pytest.approx(np.array([values[known]] * 2), rel=1e-5, abs=1e-9) == narrow[:, [LOW, HIGH]].T


@pytest.mark.parametrize(
    ("text", "integral"),
    [
        ("hypot(x - 0.3, y) < 1e-4", np.pi * 1e-8),
        ("abs(x - 0.01) < 1e-6", 8e-6),
        ("abs(hypot(x, y) - 1) < 1e-4", 4e-4 * np.pi),
        ("exp(-((x - 1)^2 + y^2)/0.002^2)", np.pi * 0.002**2),
        ("max(0, 1 - abs(y - 0.4)/1e-3)", 4e-3),
    ],
)
def test_what_lies_between_the_centres_is_integrated(text, integral):
    edges, formula = np.linspace(-2, 2, 65), Formula(text)
    ends = np.column_stack([edges[:-1], edges[1:]])
    cells, centres = Cells(ends, ends, np.zeros((1, 2))), ends.mean(axis=1)
    values = np.zeros((64, 64)) + formula({"x": centres, "y": centres[:, None]})
    assert values.sum() < 1e-6 * integral
    rough = rough_cells(program_of(formula), cells)
    values.ravel()[rough] = means(program_of(formula), boxes_of(cells, rough))[0]
    assert 16 * values.mean() == pytest.approx(integral, rel=5e-3)


@pytest.mark.parametrize(
    ("text", "exists"),
    [
        ("3*x + y == 1", True),
        ("abs(x - 0.2) < 1e-8", True),
        ("not (x <= 0 or x > 0)", False),
        ("not (x < 0 or x > 0)", False),
    ],
)
def test_only_an_equals_sign_makes_a_set_with_no_thickness(text, exists):
    assert np.isfinite(witnesses(program_of(Formula(text), True), WORLD[None])).all() == exists


def test_the_least_value_is_found_in_a_well_that_no_sample_would_meet():
    best, place = least(program_of(Formula("x*x - 2*x + y^2 - 9*exp(-((x + 1.1)^2 + (y - 0.7)^2)/1e-9)")), WORLD[None])
    assert (best[0], *place[0, :2]) == pytest.approx((1.21 + 2.2 + 0.49 - 9, -1.1, 0.7), abs=1e-5)


@pytest.mark.parametrize("text", ["1/(x - 0.3)", "1/hypot(x - 0.3, y)", "log(abs(x - 0.3))", "tan(pi/2 + (x - 0.3)/2)"])
def test_a_pole_is_found(text):
    assert poles(program_of(Formula(text)), WORLD)[0, 0] == pytest.approx(0.3)


@pytest.mark.parametrize(
    "text", ["x/hypot(x, y)", "sin(x)/x", "min(1/abs(x), 9)", "1/(x*x - 2*x + 1.001)", "exp(-1/x^2)"]
)
def test_a_bounded_formula_has_no_pole_though_its_bounds_fail(text):
    assert not len(poles(program_of(Formula(text)), WORLD))
