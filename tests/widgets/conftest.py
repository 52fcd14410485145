import pytest
from PySide6.QtCore import QSettings

import presets
from lab.files.document import Document
from lab.files.preset_file import read_preset
from lab.scene.keys import field_at, is_ignored
from tests.widgets.driving import PATIENCE
from widgets.export import dialog
from widgets.files import library
from widgets.shell.application import make_window

SMALL = {"sampling.crowd": 1000, "sampling.kept": 100, "sampling.trials": 20_000}


def small_for(path, changes=None):
    return {
        key: value
        for key, value in (SMALL | (changes or {})).items()
        if (field := field_at(type(read_preset(path)), key)) and not is_ignored(field)
    }


@pytest.fixture
def told(monkeypatch):
    """What the user has been told in dialogs. They answer Discard."""
    messages = []
    for module in (library, dialog):
        monkeypatch.setattr(module, "tell", lambda _, *words: messages.append(words) or library.Choice.Discard)
    return messages


@pytest.fixture
def launch(qtbot, tmp_path, told):
    """Opens a paused window on some shipped presets."""
    windows = []

    def open_window(*names, changes=None):
        documents = [Document.open(path, small_for(path, changes)) for path in map(presets.path_of, names)]
        windows.append(
            made := make_window(documents, QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat))
        )
        made.resize(1280, 720)
        made.show()
        made.playback.play(0)
        qtbot.waitUntil(lambda: not made.session.results.busy, timeout=PATIENCE)
        return made

    yield open_window
    for made in windows:
        made.close()
        made.deleteLater()


@pytest.fixture
def window(launch):
    return launch("detour")
