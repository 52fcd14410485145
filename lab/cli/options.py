"""The options of each command. `--help` and the manual's page of commands both come from here."""

import argparse
import re
from pathlib import Path

PRESET_HELP = "a shipped name (see `psilab presets`) or the path of a .toml file"
SUMMARIES = {
    "presets": "List the shipped presets.",
    "solve": "Solve without a screen and print the readouts.",
    "render": "Write a picture, a clip or numbers from a preset, without a screen.",
    "import": "Make a scene from a picture, an array of costs or a robot's map.",
    "sweep": "Solve a preset at several values of a key, and tabulate or plot the readouts.",
}
WINDOW = ""


def parser_of(command: str) -> argparse.ArgumentParser:
    """The parser of one command's arguments."""
    parser = argparse.ArgumentParser(
        f"psilab {command}".strip(),
        description=SUMMARIES.get(command, "Open the laboratory: paint a cost, and the optimal controller appears."),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if command in ("solve", "render", "sweep"):
        parser.add_argument("preset", metavar="PRESET", help=PRESET_HELP)
    if command != "presets":
        {WINDOW: _window, "solve": _solve, "render": _render, "import": _import, "sweep": _sweep}[command](parser)
    setting = "change a preset key, as in cost.lambda=0.1"
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=setting)
    return parser


def _window(parser: argparse.ArgumentParser) -> None:
    others = "".join(f"  psilab {command:9}{summary}\n" for command, summary in SUMMARIES.items())
    parser.epilog, add = f"commands:\n{others}\nEach command has a --help of its own.", parser.add_argument
    add("presets", nargs="*", metavar="PRESET", help=PRESET_HELP)
    add("--present", action="store_true", help="start in presentation mode, full screen")
    add("--size", type=_pixels, metavar="WxH", help="present at exactly this size, such as 1920x1080")
    add("--version", action="store_true", help="print the version")


def _solve(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--crowd", type=int, metavar="N", help="also run N steered and N passive particles")
    add("--json", action="store_true", help="print one JSON object")
    add("--out", type=Path, metavar="FILE.npz", help="save the fields, and any crowd's paths")


def _render(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--out", type=Path, required=True, metavar="FILE", help="a .mp4, .gif, .png, .pdf, .csv or .npz")
    _look(parser)
    add("--seconds", type=float, metavar="S", help="stretch a clip to this length")
    add("--time", type=float, metavar="T", help="the time of a picture (view.time), or where a clip starts")
    add("--at", type=float, metavar="S", help="make a picture of the tour, this many seconds in")
    add("--panels", type=_names, metavar="A,B", help="as in view.panels, such as same-law,ledger; or none")
    add("--layers", type=_names, metavar="A,B", help="as in view.layers, such as cost,arrows,steered")
    add("--no-canvas", dest="canvas", action="store_false", help="draw the panels alone")
    add("--no-title", dest="title", action="store_false", help="leave out the title and λ")


def _import(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a PNG, JPEG, PGM, BMP, TIFF or GIF picture, a .npy or a ROS .yaml")
    add("-o", "--out", type=Path, required=True, metavar="PRESET.toml", help="the preset to write")


def _sweep(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", metavar="KEY=V1,V2,…", help="the key along the x axis, as in cost.lambda=0.1,0.3,1")
    add("second", nargs="?", metavar="KEY=W1,W2,…", help="a second key, with a curve for each of its values")
    add("-o", "--out", type=Path, required=True, metavar="FILE", help="a .csv of every readout, or a .png or .pdf")
    add("--readout", metavar="NAME", help="the readout to plot, as `psilab solve` names it (the first)")
    add("--crowd", type=int, metavar="N", help="also run N particles at each point")
    _look(parser)


def _look(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--size", metavar="WxH", help="in pixels (1920x1080; for a GIF, 960x540), or as in 85x60mm or 85mm")
    add("--points", type=float, metavar="P", help="the size of type, with a size in millimetres (8)")
    add("--theme", choices=("dark", "light"), help="dark, or for a PDF light")


def _pixels(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{3,4}) ?[xX×] ?(\d{3,4})", text)
    if not (match and 960 <= int(match[1]) <= 8192 and 540 <= int(match[2]) <= 8192):
        raise argparse.ArgumentTypeError(f"give a size from 960x540 to 8192x8192, not {text!r}")
    return int(match[1]), int(match[2])


def _names(text: str) -> list[str]:
    return [name for name in re.findall(r"[^,\s]+", text) if name != "none"]
