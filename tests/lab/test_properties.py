"""What must hold of any scene, tried on random ones; and what any input to a reader must come to."""

import random
import re

import numpy as np
import pytest

import presets
from lab.errors import InputError
from lab.experiments import report
from lab.files.preset_file import read_preset
from lab.scene.edits import build
from lab.tour import Tour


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


ODD = [
    "0",
    "-1",
    "1e308",
    "1e-320",
    "nan",
    "inf",
    '""',
    "[]",
    "[[]]",
    "{}",
    "true",
    '"__import__(1)"',
    "9" * 30,
    "[1, 2, 3]",
    '"9^9^9"',
]


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_preset_opens_or_is_refused_in_words(tmp_path, seed):
    chance, path, refused = random.Random(seed), tmp_path / "a.toml", 0
    for _ in range(250):
        text = presets.path_of(chance.choice(presets.names())).read_text("utf-8")
        spot = chance.choice(list(re.finditer(r"(?<== ).*|-?\d[\d.]*|^.*\n", text, re.MULTILINE)))
        path.write_text(text[: spot.start()] + chance.choice([*ODD, ""]) + text[spot.end() :], "utf-8")
        try:
            Tour(read_preset(path))
        except InputError as error:
            refused += 1
            assert ":" in str(error)
    assert 100 < refused < 250


def test_a_random_formula_has_a_value_or_is_refused_in_words(line):
    chance, accepted = random.Random(0), 0
    words = [
        "x",
        "t",
        "2",
        "0",
        "1e400",
        "pi",
        "(",
        ")",
        "(",
        ")",
        "+",
        "-",
        "*",
        "/",
        "^",
        "%",
        "<",
        "and",
        "not",
        "if",
        "else",
        ",",
        "sin",
        "max",
        "log",
        ".",
        "[",
        "]",
        ":",
        "lambda",
        "²",
        "−",
        "×",
        "'a'",
        "__class__",
        ":=",
        'f"{x}"',
    ]
    for _ in range(5000):
        try:
            line({"cost.running": " ".join(chance.choices(words, k=chance.randint(1, 5)))})
            accepted += 1
        except InputError as error:
            assert str(error).startswith("cost.running: ")
    assert accepted > 100
