"""Files that change on disk while they are open, and quitting with unsaved work."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog

import presets
from lab.files.preset_file import read_preset
from widgets.controls import questions
from widgets.files import library

MINE = "seed = 1  # mine\n[world]\nx = [-2, 2]\nnoise = 1\nhorizon = 1\n[cost]\nlambda = 1\n[start]\nat = 0\n"
MINE += "[sampling]\ncrowd = 100\nkept = 10\n"
THEIRS = MINE.replace("seed = 1", "seed = 2")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.toml").write_text(MINE)
    return tmp_path / "mine.toml"


@pytest.fixture
def window(launch, path):
    window = launch("slot")
    window.library.open(path)
    window.playback.play(0)  # or Save would keep the time on show
    return window


@pytest.fixture
def answer(monkeypatch):
    """Does something, and presses a button of the one real dialog that it brings up. Gives the dialog's words."""

    def answering(deed, button, untick=()):
        said = []

        def press():
            box = QApplication.activeModalWidget()
            ticks = box.findChildren(QCheckBox)
            for place in untick:
                ticks[place].click()
            said.extend([box.text(), *(each.text() for each in ticks)])
            next(each for each in box.buttons() if each.text().replace("&", "") == button).click()

        def tell(*words):
            assert not said
            QTimer.singleShot(0, press)
            return questions.tell(*words)

        with monkeypatch.context() as patch:
            patch.setattr(library, "tell", tell)
            return deed(), said

    return answering


def watch(window):
    window.watcher.poll()
    window.watcher.poll()


def test_each_change_on_disk_is_one_undo_step_however_the_editor_writes(qtbot, window, path):
    session = window.session
    for seed in (2, 3):  # by rename, twice, which loses a watch on the old file
        (draft := path.with_suffix(".tmp")).write_text(MINE.replace("1", str(seed)))
        draft.replace(path)
        qtbot.waitUntil(lambda seed=seed: session.editing.scene.seed == seed)
    assert (session.editing.scene.cost.lambda_, window.isWindowModified()) == (3, False)
    path.write_text("seed = ")
    watch(window)
    assert (session.editing.scene.seed, "not valid TOML" in window.message.text()) == (3, True)
    path.write_text(MINE)
    watch(window)
    assert session.editing.scene.seed == 1
    window.undo.trigger()
    assert (session.editing.scene.seed, session.editing.scene.world.noise, window.isWindowModified()) == (3, 3, True)


def test_a_second_window_follows_the_first_until_it_has_edits_of_its_own(launch, window, path, answer):
    second = launch("slot")
    second.library.open(path)
    for seed in (5, 6):
        window.session.editing.edit({"seed": seed})
        assert window.library.save()
        watch(second)
        assert second.session.editing.scene.seed == 5
        second.session.editing.edit({"cost.lambda": 9})
    saved, (words,) = answer(second.library.save, "Cancel")
    assert (saved, "mine.toml has changed" in words, read_preset(path).seed) == (False, True, 6)


@pytest.mark.parametrize(
    ("button", "on_disk", "on_show"), [("Overwrite", 7, 7), ("Reload", 2, 2), ("Save As…", 2, 7), ("Cancel", 2, 7)]
)
def test_each_answer_to_a_conflict(window, path, answer, monkeypatch, button, on_disk, on_show):
    monkeypatch.setattr(window.library, "ask_for_name", lambda *_: path.with_name("copy.toml"))
    window.session.editing.edit({"seed": 7})
    path.write_text(THEIRS)
    watch(window)
    answer(window.library.save, button)
    assert (read_preset(path).seed, window.session.editing.scene.seed) == (on_disk, on_show)
    assert (path.with_name("copy.toml").exists(), window.isWindowModified()) == (
        button == "Save As…",
        button == "Cancel",
    )
    window.undo.trigger()
    assert window.session.editing.scene.seed == (7 if button == "Reload" else 1)


def test_a_save_that_beats_the_watcher_reloads(window, path, told):
    path.write_text(THEIRS)
    assert window.library.save()
    assert (path.read_text(), window.session.editing.scene.seed, told) == (THEIRS, 2, [])


def test_a_take_does_not_hide_a_change_on_disk(window, path, answer):
    window.recorder.start()
    path.write_text(THEIRS)
    watch(window)
    window.session.editing.edit({"cost.lambda": 2})
    assert answer(window.library.save, "Cancel")[0] is False
    assert path.read_text() == THEIRS


def test_a_deleted_file_leaves_its_scene_unsaved_and_is_written_again_on_request(window, path, answer):
    path.unlink()
    watch(window)
    assert window.isWindowModified()
    assert answer(window.library.save, "Write Again")[0]
    assert (path.read_text(), window.isWindowModified()) == (MINE, False)


def test_quitting_asks_once_and_saves_what_is_ticked(window, path, answer, monkeypatch, tmp_path):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    (tmp_path / "slot.toml").write_text("taken")
    window.session.editing.edit({"seed": 7})
    for name in ("slot", "spring", "rejection"):
        window.library.open(presets.path_of(name))
        window.session.editing.edit({"seed": 8})
    closed, said = answer(window.close, "Cancel")
    assert (closed, len(said), said[2]) == (False, 5, "Untitled  (mine.toml)")
    assert answer(window.close, "Save Ticked", untick=[2])[0]
    assert {each.name for each in tmp_path.glob("*.toml")} == {
        "mine.toml",
        "slot.toml",
        "slot-2.toml",
        "rejection.toml",
    }
    assert [read_preset(tmp_path / f"{name}.toml").seed for name in ("mine", "slot-2", "rejection")] == [7, 8, 8]
    assert (tmp_path / "slot.toml").read_text() == "taken"
