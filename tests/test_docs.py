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

import pytest
from PIL import Image, ImageColor

from lab import reference
from lab.experiments import report
from lab.scene.edits import build
from widgets.theme import DARK

PAGES = sorted((Path(__file__).parents[1] / "docs").glob("*.md"))


def examples(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [pytest.param(text, id=page.stem) for page in PAGES for text in pattern.findall(page.read_text("utf-8"))]


@pytest.mark.parametrize("script", examples("python"))
def test_each_script_runs_and_prints(qapp, tmp_path, monkeypatch, capsys, script):
    monkeypatch.chdir(tmp_path)
    exec(script, names := {})
    if "plot" in names:
        assert (tmp_path / "value.png").stat().st_size > 1000
        names["plot"].close()
    assert re.match(r"\d", capsys.readouterr().out)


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


@pytest.mark.parametrize(("name", "text"), reference.pages().items(), ids=list(reference.pages()))
def test_each_derived_page_is_current(name, text):
    assert (PAGES[0].parent / name).read_text("utf-8") == text


@pytest.mark.parametrize("page", [*PAGES, PAGES[0].parents[1] / "README.md"], ids=lambda page: page.stem)
def test_each_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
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
        (tmp_path / name).write_text(text, "utf-8")
    for name, listed, line in re.findall(r"\| `(.*?)` \| `(.*?)` \| `(.*?)` \|", page):
        source = (tmp_path / name).read_text("utf-8")
        (tmp_path / name).write_text(source.replace(f"\n{listed} = {{", f"\n{listed} = {{{line}"), "utf-8")
    script = "from main import main; main(['solve', 'bandit', '--json']); main(['render', 'bandit', '-o', 'a.png'])"
    environment = os.environ | {"PYTHONPATH": str(root)}
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert json.loads(ran.stdout)["chance"] == pytest.approx(1 / (1 + math.exp(-1)))
    assert ImageColor.getrgb(DARK.steered) in dict(map(reversed, Image.open(tmp_path / "a.png").getcolors(10**5)))
