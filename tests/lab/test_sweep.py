import csv
import math

import pytest

import presets
from lab.errors import InputError
from lab.files.preset_file import read_preset
from lab.results.readouts import error_name, flatten, names_in, tabulate
from lab.sweeps.keys import Span, offered_keys, usual_key, usual_values
from lab.sweeps.sweep import Point, Sweep, Varied
from main import main


def swept(tmp_path, *words):
    assert main(["sweep", *words, "-o", str(tmp_path / "a.csv")]) == 0
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_two_keys_follow_the_linear_quadratic_value(tmp_path):
    rows = swept(tmp_path, "spring", "cost.lambda=0.2,0.5,2", "parameters.stiffness=1,3", "--set", "start.at=[1]")
    assert list(rows[0])[:3] == ["cost.lambda", "parameters.stiffness", "value"]
    pairs = [(float(row["cost.lambda"]), float(row["parameters.stiffness"])) for row in rows]
    assert pairs == [(0.2, 1), (0.5, 1), (2, 1), (0.2, 3), (0.5, 3), (2, 3)]
    for row, (lam, stiffness) in zip(rows, pairs, strict=True):
        rate = math.sqrt(4 * 0.2 * stiffness / lam)
        exact = stiffness / rate * math.tanh(2 * rate) + lam / 2 * math.log(math.cosh(2 * rate))
        assert float(row["value"]) == pytest.approx(exact, rel=2e-3)


def test_points_share_their_noise_unless_the_seed_is_swept(tmp_path):
    rows = swept(tmp_path, "spring", "parameters.stiffness=1,3", "seed=0,1", "--crowd", "50")
    soft, stiff, reseeded, _ = (float(row["passive_cost"]) for row in rows)
    assert stiff == pytest.approx(3 * soft, rel=1e-4)
    assert reseeded != pytest.approx(soft, rel=1e-4)


def test_sweeping_the_size_of_the_crowd_runs_one(tmp_path):
    few, many = (float(row["crowd_cost_error"]) for row in swept(tmp_path, "spring", "sampling.crowd=100,1600"))
    assert few / many == pytest.approx(4, rel=0.3)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("[0,1], [1, 1]", ([0, 1], [1, 1])),
        ("call,put,", ("call", "put")),
        ('true,none,"none",−.5', (True, None, "none", -0.5)),
        ('max(x,0),"a,(b"', ("max(x,0)", "a,(b")),
    ],
)
def test_values_are_split_at_the_outer_commas(text, values):
    assert Varied.parse(f"key={text}") == ("key", values)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cost.lambda=1,-1"], "spring: at cost.lambda = -1: cost.lambda: should be greater than 0"),
        (["cost.lamda=1"], "did you mean lambda?"),
        (["parameters.stifness=1"], "did you mean stiffness?"),
        (["cost.lambda"], "write KEY=V1,V2"),
        (["cost.lambda=,"], "give the values"),
        (["start.at=[0,[1]"], "brackets"),
        (["seed=1", "seed=2"], "swept twice"),
        ([f"seed={'1,' * 21}", f"cost.lambda={'1,' * 20}"], "420 points, and the limit is 400"),
        (["seed=1", f"cost.lambda={'1,' * 11}", "-o", "a.png"], "room for 10 curves"),
        (["seed=1", "-o", "a.png", "--size", "20x20mm"], "--size"),
        (["seed=1", "-o", "a.mp4"], "should end in .csv"),
        (["seed=1", "-o", "absent/a.csv"], "cannot write it"),
        (["seed=1", "--crowd", "0"], "--crowd"),
    ],
)
def test_bad_input_is_refused_before_any_solve(capsys, monkeypatch, tmp_path, words, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(Sweep, "measure")
    assert main(["sweep", "spring", "-o", "a.csv", *words]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("readout", "mend"), [("valeu", "did you mean value?"), ("crowd_cost", "need --crowd")])
def test_an_unknown_readout_leaves_the_old_file(capsys, tmp_path, readout, mend):
    (out := tmp_path / "a.csv").write_text("old")
    assert main(["sweep", "spring", "seed=1,2", "--readout", readout, "-o", str(out)]) == 2
    assert mend in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "old"


def test_a_point_that_fails_while_solving_loses_no_others(capsys, tmp_path):
    fails_between_the_probes = "cost.running=sqrt(abs(x)-0.02)"
    failed, solved = swept(tmp_path, "spring", f"{fails_between_the_probes},-x")
    assert "has no value" in failed["fault"] and not failed["value"]
    assert float(solved["value"]) < 0 and solved["cost.running"] == "'-x"
    assert "has no value" in capsys.readouterr().err
    assert main(["sweep", "spring", fails_between_the_probes, "-o", str(tmp_path / "b.csv")]) == 2


def test_nested_readouts_have_dotted_names():
    nested = {"estimates": {"plain": {"value": 1.5, "error": 0.1}}, "control": [2, None], "notice": None}
    flat = flatten(nested)
    assert flat["control.0"] == 2 and flat[error_name("estimates.plain.value")] == 0.1
    assert error_name("value") == "value_error" and error_name("hjb_value") == "hjb_value_error"
    assert tabulate(nested).splitlines()[1::2] == ["estimates.plain.error  0.1", "control.1              none"]
    assert names_in([{"a": None, "b": 1}, {"a.0": 1, "a.1": 2, "b": 1}]) == ["a.0", "a.1", "b"]


def test_remarks_are_made_once(line):
    points = [Point((seed,), {"notice": "stuck" if seed else None}) for seed in range(3)]
    assert Sweep.plan(line(), [Varied("seed", (0, 1, 2))]).remarks(points) == ["at seed = 1 and 1 more: stuck"]


def test_suggested_values_are_round():
    assert Span(0.05, 5, logarithmic=True).values() == [0.05, 0.1, 0.2, 0.5, 1, 2, 5]
    assert Span(0, 1).values() == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert Span(0, 2, whole=True).values() == [0, 1, 2]


@pytest.mark.parametrize("name", presets.names())
def test_every_preset_has_a_usual_sweep_and_values_for_every_key(name):
    scene = read_preset(presets.path_of(name))
    key = usual_key(scene)
    assert len(Sweep.plan(scene, [Varied(key, tuple(usual_values(scene, key)))]).stops) >= 2
    assert all(usual_values(scene, each) for each in offered_keys(scene))


def test_only_keys_that_the_experiment_reads_are_offered():
    option = read_preset(presets.path_of("black-scholes"))
    assert {key.partition(".")[0] for key in offered_keys(option)} == {"seed", "option", "sampling"}
    assert usual_values(option, "option.kind")[:2] == ["call", "put"]
    with pytest.raises(InputError, match="world: the option experiment has no use for it"):
        Sweep.plan(option, [Varied("world.noise", (1,))])
