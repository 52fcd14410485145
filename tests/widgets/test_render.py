import csv
import itertools
import re
import zlib

import av
import numpy as np
import pytest
from PIL import Image

import presets
from lab.experiments.steer.study import SteerResult
from lab.files.preset_file import read_preset
from lab.scene.edits import build
from main import main
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import DARK
from widgets.render.export import Export
from widgets.render.figure import Figure
from widgets.render.picture import Picture
from widgets.render.size import Size


@pytest.fixture
def render(qapp, tmp_path):
    def run(preset, name, *options):
        small = ["--set=sampling.crowd=1500", "--set=sampling.kept=100"]
        assert main(["render", preset, "-o", str(tmp_path / name), *small, *options]) == 0
        return tmp_path / name

    return run


def test_an_odd_size_gives_a_playable_mp4_in_true_colours_and_the_same_on_every_run(render):
    options = [
        "--size",
        "501x301",
        "--seconds",
        "0.5",
        *(bare := ["--panels=none", "--no-title", "--layers=cost,steered"]),
    ]
    clip = render("detour", "a.mp4", *options)
    with av.open(clip) as container:
        stream = container.streams.video[0]
        assert (stream.cctx.codec.name, stream.cctx.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 30)
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(stream)]
    assert (len(frames), frames[0].shape) == (15, (302, 502, 3))
    for frame, time in ((frames[0], "0"), (frames[-1], "3")):
        still = Image.open(render("detour", "a.png", "--size", "502x302", *bare, "--time", time))
        assert np.abs(frame - np.asarray(still.convert("RGB"))).mean() < 3
    assert render("detour", "b.mp4", *options).read_bytes() == clip.read_bytes()


def test_a_gif_loops_and_shows_the_tour(render):
    with Image.open(render("tour-detour", "a.gif", "--size", "480x270", "--seconds", "0.4")) as gif:
        assert (gif.n_frames, gif.info["loop"], gif.info["duration"]) == (10, 0, 40)
        warm = []
        for frame in (0, 9):
            gif.seek(frame)
            red, _, blue = np.asarray(gif.convert("RGB"), int).T
            warm.append((red > blue + 25).sum())
    assert warm[1] > warm[0] + 500


def test_a_cancelled_clip_leaves_the_old_file_and_nothing_else(qapp, tmp_path):
    path = tmp_path / "a.mp4"
    path.write_text("old")
    work = Export(read_preset(presets.path_of("tour-detour")), Figure(Size(320, 180), DARK, {})).write(path)
    next(done for done in work if done > 0.26)
    work.close()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_pdf_has_its_size_and_type_and_only_the_curves_in_view(render):
    def drawing(*options):
        content = render("detour", "a.pdf", "--size=85x60mm", "--points=9", "--panels=none", *options).read_bytes()
        streams = [
            zlib.decompressobj().decompress(part) for part in re.findall(rb"stream\r?\n(x.*?)endstream", content, re.S)
        ]
        return content, next(stream for stream in streams if b" Tf" in stream)

    content, page = drawing("--layers=contours")
    width, height = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", content).groups()
    assert (float(width), float(height)) == pytest.approx((85 * 72 / 25.4, 60 * 72 / 25.4), abs=0.5)
    assert b"/FontFile" in content
    zoomed = drawing("--layers=contours", "--set=view.window=[[-2.5, -2], [1, 1.4]]")[1]
    assert page.count(b" l\n") > max(1000, 5 * zoomed.count(b" l\n"))


def test_a_csv_holds_each_plotted_density(render):
    with render("slot", "a.csv", "--panels", "same-law").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {(row["panel"], row["series"]) for row in rows} == {("Same law", s) for s in ("steered", "kept", "exact")}
    bins = [row for row in rows if row["series"] == "kept"]
    assert sum(float(row["y"]) * (float(row["x_end"]) - float(row["x"])) for row in bins) == pytest.approx(1)


def test_fields_go_to_npz(render):
    arrays = np.load(render("slot", "a.npz"))
    assert arrays["value"].shape == arrays["density"].shape == (len(arrays["t"]), len(arrays["x"]))


def test_paint_that_is_shaded_bit_by_bit_looks_as_if_shaded_at_once(qapp):
    scene, figure = read_preset(presets.path_of("detour")), Figure(Size.parse("640x360", None), DARK, {})
    sheet, used, images = figure.sheet(scene), Picture(), []
    for number, field in enumerate(("cost.terminal", "cost.walls"), len(scene.paint)):
        for path in ("1 1", "1 1, 1.5 0.5", "1 1, 1.5 0.5, 1.2 -2.2", "1 1, 1.5 0.5, 1.2 -2.2, 2 2.2"):
            scene = build(scene, {f"paint.{number}": {"on": field, "value": 3, "radius": 0.1 * number, "path": path}})
            state = RenderState(scene, SteerResult(), 0.0, DARK)
            images.append(figure.image(sheet, state, used))
            assert images[-1] == figure.image(sheet, state, Picture())
    assert all(one != other for one, other in itertools.pairwise(images))
