"""The command line. Most imports are lazy, so that --help and `presets` answer at once."""

import json
import logging
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from io import TextIOWrapper
lazy from importlib.metadata import version

lazy import numpy as np

import presets
from lab.cli.options import WINDOW, parser_of
from lab.errors import InputError
from widgets.start import start_qt, start_without_a_screen
lazy from lab.cli.progress import advancing, announcing
lazy from lab.experiments import report
lazy from lab.files.atomic import replacing
lazy from lab.files.document import Document
lazy from lab.files.preset_file import locate, write_preset
lazy from lab.importing import import_file
lazy from lab.presenting.tour import Tour
lazy from lab.results.readouts import tabulate
lazy from lab.runtime import kernels
lazy from lab.scene.model import Scene
lazy from lab.scene.tables import MOST_PARTICLES
lazy from lab.scene.text import parse_setting
lazy from lab.sweeps.sweep import Sweep, Varied, plottable
lazy from widgets.drawing.theme import THEMES, Theme
lazy from widgets.render.export import Export
lazy from widgets.render.figure import Figure
lazy from widgets.render.size import Size
lazy from widgets.render.sweep_figure import SweepFigure, sheet_of
lazy from widgets.render.sweep_plot import check_curves
lazy from widgets.shell.application import launch
lazy from widgets.views import view_of


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    command = words.pop(0) if words and words[0] in COMMANDS else WINDOW
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has no λ
    logging.basicConfig(format="psilab: %(message)s")
    if command != WINDOW:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a draft file is cleared away
    try:
        status = COMMANDS.get(command, open_window)(parser_of(command).parse_intermixed_args(words)) or 0
        sys.stdout.flush()
        return status
    except OSError as error:  # in printing, to a full disk or after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"psilab: {error}", file=sys.stderr)
        return 1
    except InputError as error:
        print("\n".join(f"psilab: {line}" for line in str(error).splitlines()), file=sys.stderr)
        return 2
    except MemoryError:
        print("psilab: there is not enough memory; give fewer cells or particles, or a smaller size", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def open_window(options: Namespace) -> int:
    if options.version:
        print(f"psilab {version('psilab')}")
        return 0
    documents = [_open(preset, options.set) for preset in options.presets or [presets.OPENING]]

    start_qt()

    return launch(documents, options.present or bool(options.size), options.size)


def list_presets(options: Namespace) -> None:
    width = max(map(len, presets.names()))
    for name in presets.names():
        print(f"{name:{width}}  {presets.heading_of(name)[0]}")


def solve(options: Namespace) -> None:
    scene = _open(options.preset, options.set).scene

    _check_crowd(options.crowd)
    if options.out and options.out.suffix.lower() != ".npz":
        raise InputError(f"--out: {options.out} should end in .npz")

    with announcing() as announce:
        with _naming(options.preset):
            kernels.prepare_to_solve(scene, bool(options.crowd), announce)
            announce("solving")
            readouts, arrays = report(scene, options.crowd, announce)
        if options.out:
            announce(f"writing {options.out}")
            with replacing(options.out) as draft, draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays())
    print(json.dumps(readouts, allow_nan=False) if options.json else tabulate(readouts))


def render(options: Namespace) -> None:
    scene = _open(options.preset, options.set).scene
    if options.time is not None and not 0 <= options.time <= scene.end_time:
        end = f"the horizon, {scene.end_time:g}" if scene.horizon else "1, as a share of how long the crowd takes"
        raise InputError(f"--time: give a time from 0 to {end}, not {options.time:g}")
    if options.at is not None and not options.at >= 0:
        raise InputError(f"--at: give the seconds into the tour, not {options.at:g}")

    start_without_a_screen()

    size, theme = _look(options)
    chosen = {"view.panels": options.panels, "view.layers": options.layers}
    view = {key: names for key, names in chosen.items() if names is not None}
    if any(parse_setting(each)[0] == "view.layers" for each in options.set):  # so that a still adds none
        view.setdefault("view.layers", scene.view.layers)
    _check_names(options, scene)
    export = Export(
        scene, Figure(size, theme, view, options.canvas, options.title), options.time, options.seconds, at=options.at
    )
    with _naming(options.preset), advancing() as advance, closing(export.write(options.out)) as work:
        for done in work:
            advance(done)


def sweep(options: Namespace) -> None:
    scene, suffix = _open(options.preset, options.set).scene, options.out.suffix.lower()
    if suffix not in (".csv", ".png", ".pdf"):
        raise InputError(f"-o: {options.out} should end in .csv, .png or .pdf")
    _check_crowd(options.crowd)

    with _naming(options.preset):
        varied = [Varied.parse(text) for text in (options.first, options.second) if text is not None]
        plan = Sweep.plan(scene, varied, options.crowd)
    if suffix != ".csv":
        start_without_a_screen()

        size, theme = _look(options)
        sheet = sheet_of(size)
        with _naming(options.preset):
            check_curves(plan)
    with replacing(options.out) as draft:
        with _naming(options.preset), advancing() as advance:
            points = plan.measure_all(options.readout, advance)
        if suffix == ".csv":
            plan.write_csv(draft, points)
        else:
            SweepFigure(plan, points, options.readout or plottable(points)[0], theme).write(draft, sheet)
    for remark in plan.remarks(points):
        print(f"psilab: {options.preset}: {remark}", file=sys.stderr)


def import_scene(options: Namespace) -> None:
    if options.out.suffix.lower() != ".toml":
        raise InputError(f"-o: {options.out} should end in .toml")

    with announcing() as announce:
        announce("finding a way across")
        scene, notes = import_file(options.file, dict(map(parse_setting, options.set)))
    write_preset(scene, options.out)
    for note in notes:
        print(f"psilab: {options.file}: {note}", file=sys.stderr)


COMMANDS: dict[str, Callable[[Namespace], int | None]] = {
    "presets": list_presets,
    "solve": solve,
    "render": render,
    "import": import_scene,
    "sweep": sweep,
}


def _open(preset: str, settings: list[str]) -> Document:
    return Document.open(locate(preset), dict(map(parse_setting, settings)))


def _check_crowd(crowd: int | None) -> None:
    if crowd is not None and not 1 <= crowd <= MOST_PARTICLES:
        raise InputError(f"--crowd: give a number from 1 to {MOST_PARTICLES:,}, not {crowd}")


def _check_names(options: Namespace, scene: Scene) -> None:
    """A preset may name what its experiment passes over, but an option may not."""

    scenes = [scene]
    if any(parse_setting(each)[0] == "experiment" for step in scene.tour for each in step.set):
        tour = Tour(scene)
        if options.at is not None:
            scenes = [tour.at(options.at).scene]
        if options.out.suffix.lower() in (".mp4", ".gif"):
            scenes = [tour.within(step, 0).scene for step in range(len(tour.steps))]
    experiments = " or ".join(dict.fromkeys(each.experiment for each in scenes))
    faults = []
    for kind in ("panels", "layers"):
        valid = dict.fromkeys(name for each in scenes for name in getattr(view_of(each), kind))
        if unknown := [name[:40] for name in getattr(options, kind) or () if name not in valid]:
            choices = f"choose from {', '.join(valid)}, or none" if valid else f"it has no {kind}"
            faults.append(f"--{kind}: the {experiments} experiment cannot draw {', '.join(unknown[:8])}; {choices}")
    if faults:
        raise InputError("\n".join(faults))


def _look(options: Namespace) -> tuple[Size, Theme]:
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


if __name__ == "__main__":
    sys.exit(main())
