"""The command line. Each command imports what it needs, so that --help and `presets` answer at once."""

import argparse
import json
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import presets
from lab.errors import InputError

if TYPE_CHECKING:
    from lab.document import Document
    from solvers.jit import Checkpoint
    from widgets.render.size import Size
    from widgets.theme import Theme

PRESET_HELP = "a shipped name (see `psilab presets`) or the path of a .toml file"
COMMANDS_HELP = """commands:
  psilab presets          list the shipped presets
  psilab solve PRESET     solve without a screen and print the readouts
  psilab render PRESET    write a clip, a picture or numbers
  psilab import FILE      make a scene from a picture, an array or a robot's map
  psilab sweep PRESET     tabulate or plot the readouts against any key

Each command has a --help of its own."""


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    command = COMMANDS[words.pop(0)] if words and words[0] in COMMANDS else open_window
    if command is not open_window:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a draft file is cleared away
    try:
        status = command(words) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except InputError as error:
        print("\n".join(f"psilab: {line}" for line in str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def open_window(words: list[str]) -> int:
    parser = _parser("", "A laboratory for control as inference: paint a cost, and the optimal controller appears.")
    parser.epilog = COMMANDS_HELP
    parser.add_argument("presets", nargs="*", metavar="PRESET", help=PRESET_HELP)
    parser.add_argument("--present", action="store_true", help="start in presentation mode, full screen")
    parser.add_argument("--size", type=_pixels, metavar="WxH", help="present at exactly this size, such as 1920x1080")
    parser.add_argument("--version", action="store_true", help="print the version")
    options = parser.parse_intermixed_args(words)
    if options.version:
        from importlib.metadata import version

        print(f"psilab {version('psilab')}")
        return 0
    documents = [_open(preset, options.set) for preset in options.presets or [presets.OPENING]]

    from widgets.shell.application import launch

    return launch(documents, options.present or bool(options.size), options.size)


def list_presets(words: list[str]) -> None:
    _parser("presets", "List the shipped presets.").parse_args(words)
    width = max(map(len, presets.names()))
    for name in presets.names():
        print(f"{name:{width}}  {presets.heading_of(name)[0]}")


def solve(words: list[str]) -> None:
    parser = _parser("solve", "Solve without a screen and print the readouts.")
    parser.add_argument("preset", metavar="PRESET", help=PRESET_HELP)
    parser.add_argument("--crowd", type=int, metavar="N", help="also run N steered and N passive particles")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--out", type=Path, metavar="FILE.npz", help="save the fields, and any crowd's paths")
    options = parser.parse_args(words)
    scene = _open(options.preset, options.set).scene

    from lab.files.atomic import replacing
    from lab.readouts import tabulate

    _check_crowd(options.crowd)
    if options.out and options.out.suffix.lower() != ".npz":
        raise InputError(f"--out: {options.out} should end in .npz")

    import numpy as np

    from lab.experiments import report

    with _progress() as announce:
        announce("solving")
        with _naming(options.preset):
            readouts, arrays = report(scene, options.crowd, announce)
        if options.out:
            announce(f"writing {options.out}")
            with replacing(options.out) as draft, draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays())
    print(json.dumps(readouts, allow_nan=False) if options.json else tabulate(readouts))


def render(words: list[str]) -> None:
    parser = _parser("render", "Write a picture, a clip or numbers from a preset, without a screen.")
    add = parser.add_argument
    add("preset", metavar="PRESET", help=PRESET_HELP)
    add("-o", "--out", type=Path, required=True, metavar="FILE", help="a .mp4, .gif, .png, .pdf, .csv or .npz")
    add("--size", metavar="WxH", help="in pixels (1920x1080; for a GIF, 960x540), or as in 85x60mm or 85mm")
    add("--points", type=float, metavar="P", help="the size of type, with a size in millimetres (8)")
    add("--seconds", type=float, metavar="S", help="stretch a clip to this length")
    add("--time", type=float, metavar="T", help="the time of a picture (view.time), or where a clip starts")
    add("--at", type=float, metavar="S", help="make a picture of the tour, this many seconds in")
    add("--panels", type=_names, metavar="A,B", help="as in view.panels, such as same-law,ledger; or none")
    add("--layers", type=_names, metavar="A,B", help="as in view.layers, such as cost,arrows,steered")
    add("--no-canvas", dest="canvas", action="store_false", help="draw the panels alone")
    add("--no-title", dest="title", action="store_false", help="leave out the title and λ")
    add("--theme", choices=("dark", "light"), help="dark, or for a PDF light")
    options = parser.parse_args(words)
    scene = _open(options.preset, options.set).scene
    if options.time is not None and not 0 <= options.time <= scene.world.span:
        end = (
            f"the horizon, {scene.world.span:g}" if scene.world.horizon else "1, as a share of how long the crowd takes"
        )
        raise InputError(f"--time: give a time from 0 to {end}, not {options.time:g}")
    if options.at is not None and not options.at >= 0:
        raise InputError(f"--at: give the seconds into the tour, not {options.at:g}")

    from widgets.render.export import Export, start_without_a_screen
    from widgets.render.figure import Figure

    size, theme = _look(options)
    chosen = {"view.panels": options.panels, "view.layers": options.layers}
    view = {key: names for key, names in chosen.items() if names is not None}
    export = Export(
        scene, Figure(size, theme, view, options.canvas, options.title), options.time, options.seconds, at=options.at
    )
    start_without_a_screen()
    with _naming(options.preset), _progress_bar() as advance, closing(export.write(options.out)) as work:
        for done in work:
            advance(done)


def sweep(words: list[str]) -> None:
    parser = _parser("sweep", "Solve a preset at several values of a key, and tabulate or plot the readouts.")
    add = parser.add_argument
    add("preset", metavar="PRESET", help=PRESET_HELP)
    add("first", metavar="KEY=V1,V2,…", help="the key along the x axis, as in cost.lambda=0.1,0.3,1")
    add("second", nargs="?", metavar="KEY=W1,W2,…", help="a second key, with a curve for each of its values")
    add("-o", "--out", type=Path, required=True, metavar="FILE", help="a .csv of every readout, or a .png or .pdf")
    add("--readout", metavar="NAME", help="the readout to plot, as `psilab solve` names it (the first)")
    add("--crowd", type=int, metavar="N", help="also run N particles at each point")
    add("--size", metavar="WxH", help="in pixels (1920x1080), or as in 85x60mm or 85mm")
    add("--points", type=float, metavar="P", help="the size of type, with a size in millimetres (8)")
    add("--theme", choices=("dark", "light"), help="dark, or for a PDF light")
    options = parser.parse_intermixed_args(words)
    scene, suffix = _open(options.preset, options.set).scene, options.out.suffix.lower()
    if suffix not in (".csv", ".png", ".pdf"):
        raise InputError(f"-o: {options.out} should end in .csv, .png or .pdf")
    _check_crowd(options.crowd)

    from lab.files.atomic import replacing
    from lab.sweep import Sweep, Varied, plottable

    with _naming(options.preset):
        varied = [Varied.parse(text) for text in (options.first, options.second) if text is not None]
        plan = Sweep.plan(scene, varied, options.crowd)
    if suffix != ".csv":
        from widgets.panels.sweep_plot import check_curves
        from widgets.render.export import start_without_a_screen
        from widgets.render.sweep_figure import SweepFigure, sheet_of

        size, theme = _look(options)
        sheet = sheet_of(size)
        with _naming(options.preset):
            check_curves(plan)
        start_without_a_screen()
    with replacing(options.out) as draft:
        with _naming(options.preset), _progress_bar() as advance:
            points = plan.measure_all(options.readout, advance)
        if suffix == ".csv":
            plan.write_csv(draft, points)
        else:
            SweepFigure(plan, points, options.readout or plottable(points)[0], theme).write(draft, sheet)
    for remark in plan.remarks(points):
        print(f"psilab: {options.preset}: {remark}", file=sys.stderr)


def import_scene(words: list[str]) -> None:
    parser = _parser("import", "Make a scene from a picture, an array of costs or a robot's map.")
    parser.add_argument("file", type=Path, metavar="FILE", help="a PNG, JPEG or PGM picture, a .npy or a ROS .yaml")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="PRESET.toml", help="the preset to write")
    options = parser.parse_args(words)
    if options.out.suffix.lower() != ".toml":
        raise InputError(f"-o: {options.out} should end in .toml")

    from lab.files.preset_file import write_preset
    from lab.importing import import_file
    from lab.scene.text import parse_setting

    with _progress() as announce:
        announce("finding a way across")
        scene, notes = import_file(options.file, dict(map(parse_setting, options.set)))
    write_preset(scene, options.out)
    for note in notes:
        print(f"psilab: {options.file}: {note}", file=sys.stderr)


COMMANDS: dict[str, Callable[[list[str]], int | None]] = {
    "presets": list_presets,
    "solve": solve,
    "render": render,
    "import": import_scene,
    "sweep": sweep,
}


def _parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"psilab {command}".strip(), description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a preset key, as in cost.lambda=0.1"
    )
    return parser


def _open(preset: str, settings: list[str]) -> "Document":
    from lab.document import Document
    from lab.files.preset_file import locate
    from lab.scene.text import parse_setting

    return Document.open(locate(preset), dict(map(parse_setting, settings)))


def _pixels(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{3,4}) ?[xX×] ?(\d{3,4})", text)
    if not (match and 960 <= int(match[1]) <= 8192 and 540 <= int(match[2]) <= 8192):
        raise argparse.ArgumentTypeError(f"give a size from 960x540 to 8192x8192, not {text!r}")
    return int(match[1]), int(match[2])


def _names(text: str) -> list[str]:
    return [name for name in re.findall(r"[^,\s]+", text) if name != "none"]


def _check_crowd(crowd: int | None) -> None:
    from lab.scene.model import MOST_PARTICLES

    if crowd is not None and not 1 <= crowd <= MOST_PARTICLES:
        raise InputError(f"--crowd: give a number from 1 to {MOST_PARTICLES:,}, not {crowd}")


def _look(options: argparse.Namespace) -> "tuple[Size, Theme]":
    from widgets.render.size import Size
    from widgets.theme import THEMES

    suffix = options.out.suffix.lower()
    size = Size.parse(options.size or ("960x540" if suffix == ".gif" else "1920x1080"), options.points)
    return size, THEMES[options.theme or ("light" if suffix == ".pdf" else "dark")]


@contextmanager
def _naming(preset: str) -> Iterator[None]:
    """Some faults show only once a fine grid is sampled. They name the file too."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{preset}: {error}") from None


@contextmanager
def _progress() -> "Iterator[Checkpoint]":
    """Say what is going on, on a terminal's standard error."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0
    with tqdm(bar_format="{desc} [{elapsed}]", disable=None, leave=False, miniters=0) as bar:

        def announce(doing: str = "") -> None:
            bar.set_description_str(doing or bar.desc, refresh=False)
            bar.update(0)

        yield announce


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], object]]:
    """Show the share that is done, on a terminal's standard error."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0
    layout = "{percentage:3.0f}% {bar} [{elapsed}<{remaining}]"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, miniters=0, smoothing=0) as bar:
        yield lambda done: bar.update(done - bar.n)


if __name__ == "__main__":
    sys.exit(main())
