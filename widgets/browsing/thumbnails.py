"""Small pictures of scenes, from real solves. Those of a user's files are kept on disk until the file changes.

Those of the shipped presets are shipped too. `python -m widgets.browsing.thumbnails` draws any that are out of date.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

import presets
from lab.experiments import solve
from lab.files.document import Document
from lab.files.preset_file import digest_of, read_preset
from lab.presenting.tour import Tour
from lab.results.update import Quality
from lab.runtime import kernels
from lab.scene.edits import build
from lab.scene.model import Scene
from solvers.jit import Checkpoint, keep_going
from widgets.drawing.context import DrawCache, DrawContext
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import DARK, THEMES, Theme
from widgets.drawing.viewport import Viewport
from widgets.render.picture import draw_plot
from widgets.start import start_without_a_screen
from widgets.state.background_solver import BackgroundSolver
from widgets.state.session import Session
from widgets.views import view_of

SIZE = QSize(66, 46)
DRAWN = 4
"""A thumbnail is drawn this many times as large, and then halved."""
CROWD = 2500
FOLDER = platformdirs.user_cache_path("psilab") / "thumbnails"


class Thumbnails(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._background = session, BackgroundSolver(session, patient=True)
        self._images: dict[Path | Document, tuple[object, QImage]] = {}
        self._blank = _in_each_theme(None)
        session.display.theme_changed.connect(self.changed)

    def of(self, entry: Path | Document) -> QImage:
        """The latest that there is. `changed` says when a fresher one has been drawn."""
        stamp = stamp_of(entry) if isinstance(entry, Path) else entry.scene.model_copy(update={"view": None})
        if entry not in self._images:
            source = entry.source if isinstance(entry, Document) else None
            self._images[entry] = None, self._images[source][1] if source in self._images else self._blank
        held, image = self._images[entry]
        if stamp != held:
            kept = QImage(str(file_of(entry))) if isinstance(entry, Path) else QImage()
            fresh = kept.text("stamp") == stamp
            self._images[entry] = stamp, kept if fresh else image
            if not fresh:
                job = partial(_preview, entry if isinstance(entry, Path) else entry.scene)
                self._background.start(job, partial(self._keep, entry, stamp), lambda: self._images[entry][0] is stamp)
        place = list(THEMES).index(self._session.display.theme.name)
        return self._images[entry][1].copy(QRect(QPoint(0, 2 * SIZE.height() * place), SIZE * 2))

    def _keep(self, entry: Path | Document, stamp: object, state: RenderState) -> None:
        image = _in_each_theme(state)
        self._images[entry] = self._images[entry][0], image
        if isinstance(entry, Path) and entry.parent != presets.FOLDER:
            image.setText("stamp", str(stamp))
            with suppress(OSError):
                FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
                image.save(str(file_of(entry)))
        self.changed.emit()


def file_of(preset: Path) -> Path:
    """Where its thumbnail is kept."""
    if preset.parent == presets.FOLDER:
        return presets.FOLDER / "thumbnails" / f"{preset.stem}.png"
    return FOLDER / f"{hashlib.sha256(bytes(preset)).hexdigest()[:16]}.png"


def stamp_of(preset: Path) -> str:
    """It changes whenever the thumbnail should."""
    inks = " ".join(ink for theme in THEMES.values() for ink in theme.inks)
    if preset.parent == presets.FOLDER:
        return f"{_digest_of_shipped(preset)} {inks}"
    try:
        status = preset.stat()
    except OSError:
        return "missing"
    return f"{status.st_mtime_ns} {status.st_size} {inks}"


@cache
def _digest_of_shipped(preset: Path) -> str:
    """Of its text, since an install changes its dates, and perhaps its line ends."""
    return digest_of(preset.read_text(encoding="utf-8").encode())[:16]


def draw_shipped() -> None:
    """Bring the shipped thumbnails up to date."""
    start_without_a_screen()
    for preset in (*map(presets.path_of, presets.names()), presets.BLANK, presets.BLANK_LINE):
        if QImage(str(file_of(preset))).text("stamp") != stamp_of(preset):
            image = _in_each_theme(_preview(preset, keep_going))
            image.setText("stamp", stamp_of(preset))
            image.save(str(file_of(preset)))


def _preview(source: Path | Scene, checkpoint: Checkpoint) -> RenderState:
    """A draft answer and a small crowd; for a tour, of the scene that it ends in."""
    scene = read_preset(source) if isinstance(source, Path) else source
    time, scene = scene.view.time / scene.end_time, Tour(scene).end.scene
    layers = [name for name in scene.view.layers if name not in ("arrows", "contours", "direct", "drift", "values")]
    scene = build(
        scene,
        {
            "view.window": None,
            "view.term": None,
            "view.split": None,
            "view.layers": layers,
            "sampling.crowd": min(scene.sampling.crowd, CROWD),
        },
    )
    kernels.prepare_for(scene, checkpoint)
    result = solve(scene, view_of(scene).parts_on_canvas(scene.view), checkpoint, Quality.PREVIEW)
    return RenderState(scene, result, time if time > 0.2 else 0.6, DARK)


def _in_each_theme(state: RenderState | None) -> QImage:
    """One above the other, so that a change of theme needs no solve."""
    image = QImage(2 * SIZE.width(), 2 * SIZE.height() * len(THEMES), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    corners = QPainterPath()
    corners.addRoundedRect(QRectF(QPoint(), SIZE * 2), 10, 10)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for theme in THEMES.values():
            painter.fillPath(
                corners, _drawn(state, theme).scaled(SIZE * 2, mode=Qt.TransformationMode.SmoothTransformation)
            )
            painter.translate(0, 2 * SIZE.height())
    return image


def _drawn(state: RenderState | None, theme: Theme) -> QImage:
    flat = QImage(SIZE * DRAWN, QImage.Format.Format_RGB32)
    flat.fill(QColor(theme.field[1]))
    if state:
        viewport = Viewport.filling(state.frame, QRectF(flat.rect()))
        with QPainter(flat) as painter:
            draw_plot(DrawContext(painter, viewport, replace(state, theme=theme), DrawCache(), 1.0, False))
    return flat


if __name__ == "__main__":
    draw_shipped()
