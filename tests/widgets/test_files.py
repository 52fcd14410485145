import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage

import presets
from lab.files.preset_file import read_preset
from tests.widgets.driving import LEFT, PATIENCE, settle

VICTIM = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from lab.files.document import Document
from widgets.shell.application import make_window

folder, moment = Path(sys.argv[1]), sys.argv[2]
application = QApplication([])
settings = QSettings(str(folder / "settings.ini"), QSettings.IniFormat)
window = make_window([Document.open(folder / "mine.toml")], settings)
window.session.editing.edit({"seed": 1})
window.library.save()
window.session.editing.edit({"cost.lambda": 7})
window.session.editing.edit({"paint.1": {"on": "cost.walls", "radius": 0.1, "path": "1 1"}})

def die(path, content):
    with open(path, "ab") as file:
        file.write(content[: len(content) // 2])
    os._exit(9)

if moment == "save":
    Path.write_bytes = die
    window.library.save()
die(next(folder.glob("unsaved/*/*.jsonl")), b'{"cost.lambda": 8}')
"""


@pytest.mark.parametrize("moment", ["save", "edit"])
def test_a_kill_loses_nothing_saved_and_offers_the_rest_back(qtbot, launch, tmp_path, moment):
    path = tmp_path / "mine.toml"
    path.write_bytes(presets.path_of("detour").read_bytes())
    killed = subprocess.run([sys.executable, "-c", VICTIM, tmp_path, moment], cwd=Path(presets.FOLDER).parent)
    assert killed.returncode == 9
    saved = read_preset(path)
    assert (saved.seed, saved.cost.lambda_) == (1, 1)

    assert launch("slot").close()  # the offer outlasts a launch that ignores it
    window = launch("slot")
    qtbot.mouseClick(window.autosave.restore, LEFT)
    document = window.session.editing.document
    assert (document.scene.cost.lambda_, len(document.scene.paint), document.path) == (7, 2, path)
    assert not launch("slot").autosave.isVisible()  # a living window's work is its own
    assert window.close()  # and discards
    assert not list(tmp_path.glob("unsaved/*/*.jsonl"))


def test_a_failed_save_says_why_and_keeps_the_work(window, tmp_path, told):
    window.session.editing.edit({"seed": 3})
    assert not window.library.save_to(tmp_path / "nowhere" / "a.toml")
    assert "No such file or directory" in told[0][1]
    assert window.session.editing.document.modified


def test_a_dropped_picture_is_imported_and_can_be_undone(qtbot, window, tmp_path):
    pixels, before = np.full((40, 60), 255, np.uint8), window.session.editing.scene
    pixels[:28, 30] = 0
    Image.fromarray(pixels).save(tmp_path / "room.png")
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(tmp_path / "room.png")])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dragged, LEFT, Qt.KeyboardModifier.NoModifier))
    qtbot.waitUntil(lambda: window.session.editing.scene.title == "room", timeout=PATIENCE)
    assert np.isfinite(settle(qtbot, window))
    assert window.session.editing.document.path is None
    window.undo.trigger()
    assert window.session.editing.scene == before


def test_the_dialog_writes_and_copies_what_it_previews(window, tmp_path, told):
    dialog = window.exports.ask(".png", "ledger")
    dialog.across.setValue(900)
    dialog.up.setValue(500)
    assert dialog.write(tmp_path / "a.png")
    dialog.copy.click()
    written, copied = QImage(str(tmp_path / "a.png")), QGuiApplication.clipboard().image()
    assert written.size().toTuple() == (900, 500)
    assert written.convertToFormat(copied.format()) == copied
    dialog.panels.boxes["ledger"].click()
    assert (dialog.save.isEnabled(), "at least one panel" in dialog.preview.text()) == (False, True)
    dialog.reject()
    QGuiApplication.clipboard().clear()
