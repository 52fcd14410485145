import numpy as np
import pytest

import presets
from lab.errors import InputError
from lab.fields.field import Field
from lab.files.preset_file import read_preset, write_preset
from lab.scene.edits import build
from lab.scene.formula import Formula


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2", -4),
        ("2^3^2", 512),
        ("(x>1) - (x<3) + (1<x<2)", 0),
        ("not x or max(1, x, 0) == 2", 1),
        ("x² − 2×π", 4 - 2 * np.pi),
    ],
)
def test_formulas_read_as_mathematics(text, value):
    assert Formula(text)({"x": np.float64(2)}) == pytest.approx(value)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cost.lamda": 1}, "cost.lamda: there is no such key; did you mean lambda"),
        ({"cost.lambda": 0}, "cost.lambda: should be greater than 0"),
        ({"cost.running": "x.tofile('a')"}, "cost.running: a formula cannot hold"),
        ({"cost.running": "__import__(1)"}, "there is no function __import__"),
        ({"cost.running": "9**9**9"}, "cost.running: the formula is beyond"),
        ({"cost.terminal": "sqrt(x)"}, "has no value at x = -3"),
        ({"cost.walls": "y > 0"}, "add world.y"),
        ({"start.at": [9]}, "start.at: x = 9 is outside"),
        ({"cost.lambda": 1e-300}, "cost.lambda: should be at least 1e-30"),
        ({"parameters.t": 1}, "parameters.t: t already means something"),
        ({"parameters.a.rnage": [0, 1]}, "parameters.a.rnage: there is no such key; did you mean range"),
        ({"picture": {"x": [0, 1], "y": [0, 1], "data": "2x2 eJw="}}, "picture.data: the raster is cut short"),
        ({"format": 2}, "newer psilab"),
    ],
)
def test_a_fault_names_its_key_and_cause(line, changes, words):
    with pytest.raises(InputError, match=words):
        line(changes)


@pytest.mark.parametrize(
    ("preset", "key", "value"),
    [
        ("spring", "start.spread", -1),
        ("spring", "target.weight", -1),
        ("spring", "view.time", -1),
        ("frozen-lake", "grid.discount", 1.5),
        ("no-noise", "channel.noise_y", -1),
        ("superpose", "mix.share", 2),
        ("black-scholes", "option.volatility", 50),
        ("free-energy", "evidence.chance", 2),
        ("tour-detour", "tour.0.seconds", -1),
    ],
)
def test_a_key_keeps_to_its_own_range(preset, key, value):
    with pytest.raises(InputError, match=f"{key.rpartition('.')[2]}: should be (less|greater) than"):
        read_preset(presets.path_of(preset), {key: value})


def test_strokes_add_once_and_erase_the_formula_too(line):
    paint = [
        {"on": "cost.running", "value": 3, "radius": 0.5, "path": "-2 0, 2 1, -2 0"},
        {"on": "cost.running", "erase": True, "radius": 0.7, "path": "1 1"},
    ]
    scene = line({"world.y": [-4, 4], "start.at": [0, 0], "cost.running": "1", "paint": paint})
    shares = (np.arange(201) + 0.5) / 201
    points = (8 * shares - 4) + 1j * (8 * shares[:, None] - 4)
    along = np.clip(((points + 2) / (4 + 1j)).real, 0, 1)
    expected = (1 + 3 * (np.abs(points + 2 - along * (4 + 1j)) < 0.5)) * (np.abs(points - 1 - 1j) > 0.7)
    assert np.array_equal(Field.of(scene, "cost.running").sample(shares, shares)[0], expected)


@pytest.mark.parametrize("name", presets.names())
def test_a_preset_survives_saving_even_with_a_byte_order_mark_and_crlf(name, tmp_path):
    scene, path = read_preset(presets.path_of(name), {"title": 'é <b>"x"\n'}), tmp_path / "a.toml"
    write_preset(scene, path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_preset(path) == scene


def test_parameters_stand_in_formulas_and_keep_their_range(line):
    scene = line({"parameters": {"a": 2, "b": {"value": 1, "range": [0, 5]}}, "cost.running": "a + b*x"})
    changed = build(scene, {"parameters.b": 3})
    assert changed.parameters["b"].range == (0, 5)
    for each, expected in ((scene, 4), (changed, 8)):
        assert Field.of(each, "cost.running").sample(np.array([0.75]), np.zeros(1)).item() == expected


def test_shapes_fill_their_boxes_during_their_spans(line):
    paint = [
        {"on": "cost.running", "value": 2, "shape": "ellipse", "path": "3 2, -1 0"},
        {"on": "cost.running", "value": 5, "shape": "rectangle", "path": "-3 -1, 1.1 1", "during": [0.25, 0.5]},
    ]
    scene = line({"world.y": [-4, 4], "start.at": [0, 0], "cost.running": "t", "paint": paint})
    shares, times = (np.arange(201) + 0.5) / 201, np.array([0.1, 0.3, 0.4, 0.9])
    x, y, t = 8 * shares - 4, 8 * shares[:, None] - 4, times[:, None, None]
    box = (x > -3) & (x < 1.1) & (np.abs(y) < 1) & (t > 0.25) & (t < 0.5)
    expected = t + 2 * (((x - 1) / 2) ** 2 + (y - 1) ** 2 < 1) + 5 * box
    assert Field.of(scene, "cost.running").sample(shares, shares, times) == pytest.approx(expected)
