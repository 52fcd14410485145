import numpy as np
import pytest

import presets
from lab.errors import InputError
from lab.files.preset_file import read_preset
from lab.presenting.recording import Recording
from lab.presenting.tour import Tour
from lab.scene.difference import difference
from lab.scene.edits import build
from lab.scene.text import parse_setting, setting_text


def test_steps_ramp_hold_play_and_caption(line):
    stroke = {"on": "cost.running", "value": 1, "radius": 0.1, "path": "0.5 0, 0.5 1, 0.5 4"}
    steps = [
        {"seconds": 2, "ramp": ["cost.lambda=50", "start.at=[1.5]", "parameters.a=3", "seed=4"], "caption": "one"},
        {"seconds": 1},
        {"seconds": 3.5, "play": 1, "paint": stroke, "caption": ""},
    ]
    tour = Tour(line({"tour": steps, "parameters.a": 1}))
    half = tour.at(1).scene
    assert (half.cost.lambda_, *half.start.at, half.parameters["a"].value, half.seed) == pytest.approx((5, 0.5, 2, 2))
    assert (tour.at(2.5).caption, tour.at(2.5).time, tour.at(2.5).scene.cost.lambda_) == ("one", 0, 50)
    painting = tour.at(4.75)
    assert (painting.brush.path, painting.time, painting.caption) == ("0.5 0, 0.5 1, 0.5 2", 0.25, "")
    assert (tour.at(99).scene.paint[0].path, tour.at(99).brush) == (stroke["path"], None)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"set": "cost.lamda=1"}, r"tour\[1\]: cost.lamda: there is no such key"),
        ({"ramp": "title=2"}, r"tour\[1\]: title: a ramp goes from a number"),
        ({"ramp": "cost.lambda=0"}, r"tour\[1\]: cost.lambda: should be greater than 0"),
        ({"set": "tour=[{seconds=1}]"}, "cannot change the tour"),
        ({"seconds": 3600}, "the limit is 3,600"),
    ],
)
def test_a_faulty_step_is_named(line, step, words):
    with pytest.raises(InputError, match=words):
        Tour(line({"tour": [{"seconds": 1}, step]}))


def test_a_slider_movement_becomes_a_few_ramps_that_follow_it(line):
    scene, times = line(), np.arange(1, 3, 1 / 60)
    lambdas = np.exp(2 * np.sin(3 * times))
    take = Recording(scene, 0.0, 1.0)
    for time, lam in zip(times, lambdas, strict=True):
        take.note_scene(float(time), build(scene, {"cost.lambda": float(lam)}), "drag")
    tour = Tour(scene, take.steps(4.0, 4 / 7))
    assert (len(tour.steps) < 16, tour.seconds) == (True, pytest.approx(4, abs=0.05))
    assert np.log([tour.at(time).scene.cost.lambda_ for time in times]) == pytest.approx(np.log(lambdas), abs=0.2)
    assert tour.at(3.5).time == pytest.approx(0.5, abs=0.01)


def test_the_difference_between_any_two_presets_turns_one_into_the_other():
    scenes = [read_preset(presets.path_of(name)) for name in presets.names()]
    for before in scenes:
        for after in scenes:
            written = [setting_text(key, value) for key, value in difference(before, after).items()]
            assert build(before, dict(map(parse_setting, written))) == after
