"""Whatever a reader is given, it works or says why not. PSILAB_FUZZ=N tries N times as many inputs."""

import os
import random
import re
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

import presets
from lab.errors import InputError
from lab.files.preset_file import read_preset
from lab.importing import READERS, import_file
from lab.presenting.tour import Tour

TIMES = int(os.environ.get("PSILAB_FUZZ", 1))
ODD = ["0", "-1", "1e308", "1e-320", "nan", "inf", '""', "[]", "[[]]", "{}", "true", '"__import__(1)"', "[1, 2, 3]"]
ODD += ['"9^9^9"', "1979-05-27", '"\\u0000"', "9" * 30]
FORMULA_WORDS = [*"xt20()()+-*/^%<,.[]:²−×~@\\\0", "1e400", "pi", "and", "not", "if", "else", "sin", "max", "log"]
FORMULA_WORDS += ["lambda", "'a'", "__class__", ":=", 'f"{x}"', "open", "1j", "True"]
TOUR_KEYS = ["cost.lambda", "world.x", "world.horizon", "view.time", "view.window", "start.at", "start.at.0", "seed"]
TOUR_KEYS += ["paint", "paint.0", "paint.0.radius", "paint." + "9" * 5000, "tour", "experiment", "cost.running", "."]
TOUR_KEYS += ["parameters.a", "target", "view", "sampling.crowd", "title"]
YAML_VALUES = ["", "~", ".nan", "1e999", "1e-320", "1e300", "-1", "[]", "[[1]]", "{a: b}", "&a [*a]", "*b", ".", "/"]
YAML_VALUES += ["!!python/object/apply:os.getcwd []", "~nobody-at-all/a.png", "[1e300, 0, 0]", "map.yaml", '"\\0"']

_opened = []
sys.addaudithook(lambda event, given: _opened and event in ("open", "exec", "os.system") and _opened.append(given[0]))


@contextmanager
def touching_only(folder):
    """Fails if any code is run, or any file outside the folder is opened."""
    _opened[:] = [folder]
    try:
        yield
    finally:
        touched, _opened[:] = _opened[:], []
    assert [each for each in touched if not str(each).startswith((str(folder), "<"))] == []


def outcomes(count, attempt):
    """The share of some attempts that are refused."""
    refused = 0
    for seed in range(count * TIMES):
        try:
            attempt(random.Random(seed))
        except InputError:
            refused += 1
    return refused / count / TIMES


def test_a_damaged_preset(tmp_path):
    texts = [presets.path_of(name).read_text("utf-8") for name in presets.names()]

    def attempt(chance):
        text = chance.choice(texts)
        part = chance.choice([r"(?<== ).*", r"-?\d[\d.]*", r"^.*\n"])
        spot = chance.choice(list(re.finditer(part, text, re.MULTILINE)))
        (tmp_path / "a.toml").write_text(
            text[: spot.start()] + chance.choice([*ODD, "", "0.5", "2", "40", '"x"']) + text[spot.end() :], "utf-8"
        )
        with touching_only(tmp_path):
            Tour(read_preset(tmp_path / "a.toml"))

    assert 0.4 < outcomes(600, attempt) < 0.95


def test_a_random_formula(line, tmp_path):
    def attempt(chance):
        with touching_only(tmp_path):
            line({"cost.running": " ".join(chance.choices(FORMULA_WORDS, k=chance.randint(1, 5)))})

    assert 0.5 < outcomes(4000, attempt) < 0.98


def test_a_random_tour(line):
    def attempt(chance):
        def setting():
            return f"{chance.choice(TOUR_KEYS)}={chance.choice([*ODD, '', '0.5', '2', '[-3, 3]', '[0.5]', 'exit'])}"

        stroke = {
            "on": "cost.walls",
            "radius": 0.1,
            "path": chance.choice(["0", "0 0, 1 1", "1e30 0, -1e30 0", "1, 1"]),
        }
        deeds = [{"set": setting()}, {"ramp": setting()}, {"paint": stroke}, {"pin": True, "play": -100}]
        steps = [{"seconds": chance.choice([0, 1e-300, 1, -1, 2])} | each for each in chance.choices(deeds, k=2)]
        tour = Tour(line({"tour": steps}))
        assert 0 <= tour.at(chance.random() * tour.seconds).time <= 1

    assert 0.3 < outcomes(1500, attempt) < 0.9


@pytest.fixture
def room():
    pixels = np.full((12, 16), 254, np.uint8)
    pixels[:8, 8] = 0
    return pixels


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".pgm", ".bmp", ".tif", ".gif", ".npy"])
def test_a_damaged_picture_or_array(tmp_path, room, suffix):
    path = tmp_path / f"a{suffix}"
    np.save(path, room / 255) if suffix == ".npy" else Image.fromarray(room).save(path)
    whole = path.read_bytes()

    def attempt(chance):
        content = bytearray(whole[: chance.choice([None, None, chance.randrange(len(whole))])])
        for _ in range(chance.randrange(3) if content else 0):
            content[chance.randrange(min(len(content), chance.choice([20, 140, 10**6])))] = chance.choice(
                [*b"0199(,'\xff\0", chance.randrange(256)]
            )
        path.write_bytes(content)
        try:
            assert READERS[suffix](path).picture["data"].levels.size
        except OSError:
            import_file(path)

    assert 0.2 < outcomes(150, attempt) < 0.9


def test_a_damaged_map(tmp_path, room):
    Image.fromarray(room).save(tmp_path / "map.png")
    usual = {"image": "map.png", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0, "mode": "scale"}
    usual |= {"occupied_thresh": 0.65, "free_thresh": 0.2}

    def attempt(chance):
        keys = usual | {chance.choice(list(usual)): chance.choice(YAML_VALUES)}
        (tmp_path / "map.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
        import_file(tmp_path / "map.yaml")

    assert outcomes(200, attempt) > 0.8
