import json

import numpy as np
import pytest
from PySide6.QtGui import QImage

import presets
from main import main


def test_presets_are_listed_name_first(capsys):
    assert main(["presets"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == presets.names()


def test_solve_prints_json_and_saves_arrays(capsys, tmp_path):
    out = tmp_path / "a.npz"
    assert main(["solve", "detour", "--set", "cost.lambda=2", "--crowd", "300", "--json", "--out", str(out)]) == 0
    readouts, arrays = json.loads(capsys.readouterr().out), np.load(out)
    t, x, y = arrays["t"], arrays["x"], arrays["y"]
    assert arrays["value"].shape == arrays["density"].shape == (len(t), len(x), len(y))
    assert arrays["steered"].shape == arrays["passive"].shape == (len(t), 300, 2)
    assert arrays["density"].sum(axis=(1, 2)) * (x[1] - x[0]) * (y[1] - y[0]) == pytest.approx(1, abs=1e-4)
    assert arrays["value"][0, np.abs(x + 2.4).argmin(), np.abs(y).argmin()] == pytest.approx(
        readouts["value"], rel=0.02
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["solve", "detuor"], "did you mean detour"),
        (["solve", "slot", "--set", "world.noise=-1"], "slot: world.noise: should be greater than 0"),
        (["solve", "slot", "--crowd", "0"], "--crowd"),
        (["render", "slot", "-o", "a.png", "--time", "9"], "--time"),
    ],
)
def test_bad_input_exits_with_2(capsys, words, message):
    assert main(words) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("preset", ["detour", "double-slit"])
@pytest.mark.parametrize("field", ["desirability", "density", "cost"])
def test_render_draws_every_layer(qapp, tmp_path, preset, field):
    layers = '["cost", "contours", "arrows", "rollouts", "kept", "passive", "steered"]'
    settings = [
        f"--set=view.field={field}",
        f"--set=view.layers={layers}",
        "--set=view.panels=[]",
        "--set=sampling.kept=50",
    ]
    assert main(["render", preset, "-o", str(tmp_path / "a.png"), "--size", "801x451", *settings]) == 0
    image = QImage(str(tmp_path / "a.png"))
    blue, green, red, _ = np.frombuffer(image.constBits(), np.uint8).reshape(451, 801, 4).astype(int).T
    assert ((green > red + 40) & (green > blue + 15)).sum() > 1000
