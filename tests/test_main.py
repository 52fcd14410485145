import json

import numpy as np
import pytest
from PySide6.QtGui import QImage

import presets
from lab.files.preset_file import read_preset
from lab.scene.edits import build
from main import main
from widgets.views import view_of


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
        (["solve", "slot", "--set", "world.noise=-1"], "slot: world.noise: cannot be negative"),
        (["solve", "slot", "--crowd", "0"], "--crowd"),
        (["render", "slot", "-o", "a.png", "--time", "9"], "--time"),
        (
            ["render", "kramers", "-o", "a.png", "--panels", "ledger,risk"],
            "risk; choose from exits, arrhenius, ledger,",
        ),
        (
            ["render", "kramers", "-o", "a.mp4", "--layers", "steered"],
            "steered; choose from potential, noise, drift, contours, cost,",
        ),
        (["render", "slot", "-o", "a.png", "--panels", "about"], "--panels: the steer experiment cannot draw about"),
        (
            ["render", "slot", "-o", "a.png", "--layers", "arows"],
            "choose from potential, noise, drift, contours, arrows",
        ),
        (["render", "t-maze", "-o", "a.png", "--layers", "cost"], "it has no layers"),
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


def test_every_name_that_an_experiment_lists_is_one_that_a_preset_may_give():
    for name in presets.names():
        view = view_of(scene := read_preset(presets.path_of(name)))
        shown = build(scene, {"view.panels": list(view.panels), "view.layers": list(view.layers)}).view
        assert (len(view.panels_in(shown)), shown.layers) == (len(view.panels), tuple(view.layers))


def test_a_preset_may_name_what_its_experiment_cannot_draw_and_a_tour_may_change_the_experiment(qapp, tmp_path):
    path = tmp_path / "a.toml"
    text = presets.path_of("rejection").read_text("utf-8").replace('"same-law"', '"arrhenius"')
    path.write_text(f'{text}[[tour]]\nseconds = 1\nset = "experiment=duality"\n', "utf-8")
    words = ["render", str(path), "-o", str(tmp_path / "a.png"), "--size=640x360", "--set=sampling.crowd=100"]
    assert main([*words, "--layers=none"]) == 0
    assert (main([*words, "--panels=overlap"]), main([*words, "--panels=overlap", "--at=0.5"])) == (2, 0)
