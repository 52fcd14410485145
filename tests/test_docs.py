"""Every example in the manual runs."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

from lab.cli import manual_pages
from lab.experiments import report
from lab.scene.edits import build
from widgets.drawing.theme import DARK

PAGES = sorted((Path(__file__).parents[1] / "docs").glob("*.md"))


def examples(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [pytest.param(text, id=page.stem) for page in PAGES for text in pattern.findall(page.read_text("utf-8"))]


def run_script(number, capsys):
    exec(examples("python")[number].values[0], names := {})
    return names, capsys.readouterr().out


def test_the_first_script_prints_the_springs_riccati_value_and_plots_it(qapp, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names, printed = run_script(0, capsys)
    names["plot"].close()
    value, error = map(float, printed.split("±"))
    assert abs(value - spring_value(0.2)) <= error < 1e-3
    assert len(Image.open(tmp_path / "value.png").getcolors(10**5)) > 2


def test_the_second_script_prints_what_a_soft_walker_earns_in_a_corridor(capsys):
    rows = [tuple(map(float, line.split())) for line in run_script(1, capsys)[1].splitlines()]
    assert rows == [(lam, pytest.approx(corridor_return(lam), rel=1e-4)) for lam in (0.1, 1, 10)]
    assert len(examples("python")) == 2


def spring_value(lam, noise=0.2, horizon=2, start=1.5):
    """With q = x², V = p·x² + c, where p solves Riccati's equation."""
    rate = math.sqrt(4 * noise / lam)
    return math.tanh(rate * horizon) / rate * start**2 + lam / 2 * math.log(math.cosh(rate * horizon))


def corridor_return(lam):
    """Three cells and a goal. One action goes right and one left; the others, and left at the end, stay."""
    moves = np.array([[3, 1, 0, 0], [1, 2, 1, 0], [0, 1, 2, 1]]) / 4
    rewards = np.array([-1.0, -1, -1, 1])
    gains = moves * np.exp(rewards / lam)
    z = np.append(np.linalg.solve(np.eye(3) - gains[:, :3], gains[:, 3]), 1)
    policy = gains * z / z[:3, None]
    return np.linalg.solve(np.eye(3) - policy[:, :3], policy @ rewards)[0]


@pytest.mark.parametrize("text", examples("toml"))
def test_each_preset_or_part_of_one_is_valid(text):
    tables = tomllib.loads(text)
    if "format" in tables:
        assert report(build(tables)).readouts
    else:
        plane = {
            "world": {"x": [-3, 3], "y": [-3, 3], "noise": 1, "horizon": 9},
            "cost": {"lambda": 1},
            "start": {"at": [0, 0]},
        }
        assert build(plane | tables) != build(plane)


@pytest.mark.parametrize(("name", "text"), manual_pages.pages().items(), ids=list(manual_pages.pages()))
def test_each_derived_page_is_current(name, text):
    assert (PAGES[0].parent / name).read_text("utf-8") == text


@pytest.mark.parametrize("page", [*PAGES, PAGES[0].parents[1] / "README.md"], ids=lambda page: page.stem)
def test_each_link_leads_somewhere(page):
    for name, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    ):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_example_of_a_new_experiment_solves_and_draws(tmp_path):
    root, page = PAGES[0].parents[1], (PAGES[0].parent / "extending.md").read_text("utf-8")
    for name in ("lab", "presets", "widgets"):
        shutil.copytree(root / name, tmp_path / name)
    for name, text in re.findall(r"```\w+ (\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    for name, listed, line in re.findall(r"\| `(.*?)` \| `(.*?)` \| `(.*?)` \|", page):
        source = (tmp_path / name).read_text("utf-8")
        (tmp_path / name).write_text(re.sub(rf"\n{listed} = .", rf"\g<0>{line}", source), "utf-8")
    script = "from main import main; main(['solve', 'bandit', '--json']); main(['render', 'bandit', '-o', 'a.png'])"
    environment = os.environ | {"PYTHONPATH": str(root)}
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert json.loads(ran.stdout)["chance"] == pytest.approx(1 / (1 + math.exp(-2)))
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        bad = "from main import main; exit(main(['solve', 'bandit', '--set', 'arms.lead=101']))"
        subprocess.run([sys.executable, "-c", bad], cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert b"arms.lead: should be less than or equal to 100" in refusal.value.stderr
    assert ImageColor.getrgb(DARK.steered) in dict(map(reversed, Image.open(tmp_path / "a.png").getcolors(10**5)))
