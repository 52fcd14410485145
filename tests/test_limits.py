"""Input past a stated limit is refused before anything large is made. It is all tried under a cap on memory."""

import json
import subprocess
import sys
import zlib
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest

import presets
from lab.files.preset_file import read_preset
from lab.scene.edits import build

CAPPED = """
import contextlib, io, json, resource, sys
import main, lab.importing, lab.sweeps.sweep, widgets.render.clip
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
for words in json.load(sys.stdin):
    with contextlib.redirect_stderr(io.StringIO()) as said:
        status = main.main(words)
    print(json.dumps([status, said.getvalue()]))
"""


def past_the_limits(folder):
    def preset(name, more):
        (folder / name).write_text(presets.path_of("detour").read_text("utf-8") + more, "utf-8")
        return ["solve", str(folder / name)]

    def setting(name, *settings):
        return ["solve", name, *(f"--set={each}" for each in settings)]

    def imported(name, header, size=0):
        with (folder / name).open("wb") as file:
            file.write(header)
            file.truncate(len(header) + size)
        return ["import", str(folder / name), "-o", str(folder / "a.toml")]

    stroke = '\n[[paint]]\non = "cost.walls"\nradius = 1\npath = "{}"\n'
    bomb = b64encode(zlib.compress(bytes(10**8), 1)).decode()
    np.lib.format.open_memmap(folder / "vast.npy", "w+", np.uint8, (9000, 9000))
    render = ["render", "detour", "-o", str(folder / "a.mp4")]
    return [
        (setting("detour", "world.cells=1000000"), "limit is 2,048"),
        (setting("spring", "world.cells=1000000000"), "limit is 65,536"),
        (setting("detour", "sampling.crowd=1000000000"), "500000"),
        (["solve", "detour", "--crowd=1000000000"], "500,000"),
        (setting("detour", "sampling.rollouts=1000000000"), "100000"),
        (setting("detour", "cost.running=" + "x+" * 10**5 + "x"), "limit is 4,000"),
        (setting("detour", "cost.running=" + "-" * 3000 + "x"), "formula"),
        (setting("frozen-lake", "grid.size=[100000, 100000]"), "1024"),
        (setting("frozen-lake", "world.horizon=1e9"), "up to 100,000"),
        (setting("mppi-car", "mppi.samples=1000000000"), "200000"),
        (setting("mppi-car", "mppi.step=1e-9"), "limit is 30,000"),
        (preset("strokes.toml", stroke.format("0 0") * 50_001), "at most 50000"),
        (preset("points.toml", stroke.format("0 0," * 100_001)), "limit is 100,000"),
        (preset("bomb.toml", f'\n[picture]\nx = [0, 1]\ny = [0, 1]\ndata = "9x9 {bomb}"\n'), "damaged"),
        (["solve", "/dev/zero"], "limit of 64 MB"),
        (imported("vast.pgm", b"P5 9000 9000 255\n", 9000**2), "limit is 64,000,000"),
        (imported("vaster.pgm", b"P5 99999 99999 255\n"), "limit of 64,000,000"),
        (["import", str(folder / "vast.npy"), "-o", str(folder / "a.toml")], "limit is 64,000,000"),
        (imported("vast.yaml", b"", 10**9), "limit of 64 kB"),
        ([*render, "--size=100000x100000"], "8,192"),
        ([*render, "--seconds=1e9"], "3,600"),
        ([*render, "--set=tour=[{seconds=3000}, {seconds=3000}]"], "limit is 3,600"),
        (["sweep", "spring", "seed=" + "1," * 1000, "-o", str(folder / "a.csv")], "limit is 400"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_each_limit_is_named_and_nothing_is_written(tmp_path):
    commands, reasons = zip(*past_the_limits(tmp_path), strict=True)
    ran = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=json.dumps(commands),
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ran.returncode == 0, ran.stderr
    for line, reason in zip(ran.stdout.splitlines(), reasons, strict=True):
        status, said = json.loads(line)
        assert (status, reason in said, len(said) < 1000) == (2, True, True), said[:1000]
    assert not list(tmp_path.glob("a.*"))


def test_real_use_lies_well_within_them():
    stroke = {"on": "cost.walls", "radius": 0.01, "path": "0 0, 1 1"}
    large = {
        "world.cells": 2048,
        "sampling.crowd": 500_000,
        "paint": [stroke] * 5000,
        "cost.running": "+".join(["(x*y+1)"] * 150),
    }
    assert len(build(read_preset(presets.path_of("detour")), large).paint) == 5000
