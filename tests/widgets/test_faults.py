"""Whatever fails around it, psilab says so, and the scene stays as it was."""

import errno
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import presets
from lab.experiments.steer import run as steer
from lab.files.document import Document
from lab.files.journal import Journal
from tests.widgets.driving import PATIENCE, settle

ROOT = Path(__file__).parents[2]
KERNEL = """
import numpy as np
from solvers.paths.noise import fill_uniform
fill_uniform(0, np.arange(3), 0, out := np.empty(3))
print(out)
"""


def python(*words, **environment):
    environment = {name: str(each) for name, each in (os.environ | environment).items() if each is not None}
    return subprocess.run([sys.executable, *words], cwd=ROOT, env=environment, capture_output=True, text=True)


def said(qtbot, window):
    qtbot.waitUntil(window.message.isVisible)
    return window.message.text()


def test_a_full_disk_leaves_the_old_file_and_the_new_work(qtbot, window, tmp_path, told, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    window.library.save_to(path := tmp_path / "a.toml")
    saved = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    window.session.editing.edit({"seed": 5})
    assert "No space left" in said(qtbot, window)
    assert not window.library.save()
    assert "No space left" in told[0][1]
    assert (path.read_bytes(), window.session.editing.scene.seed, window.session.editing.document.modified) == (
        saved,
        5,
        True,
    )
    assert not list(tmp_path.glob(".*"))


def test_a_fault_in_the_worker_is_shown_and_the_next_edit_is_answered(qtbot, window, monkeypatch):
    before = settle(qtbot, window)
    with monkeypatch.context() as patch:
        patch.setattr(steer, "EXPERIMENT", replace(steer.EXPERIMENT, rerun=lambda *_: 1 / 0))
        window.session.editing.edit({"cost.lambda": 3})
        qtbot.waitUntil(lambda: not window.session.results.busy, timeout=PATIENCE)
    assert "ZeroDivisionError" in window.session.results.fault
    assert (window.session.results.result.answer, window.session.editing.scene.cost.lambda_) == (None, 3)
    window.undo.trigger()
    assert (settle(qtbot, window), window.session.results.fault) == (before, "")


def test_damaged_settings_are_named_and_passed_over(qtbot, launch, tmp_path):
    odd = b"[General]\nrecent=@Rect(1 2 3 4)\ngeometry=@ByteArray(x)\ntheme=a, b\nlesson=-\n[\xff\0 and no more\n"
    (tmp_path / "settings.ini").write_bytes(odd)
    window = launch("spring")
    assert "settings.ini was damaged" in said(qtbot, window)
    assert (window.library.known, window.guide.place) == ([], 0)


def test_a_damaged_journal_gives_what_it_can_and_is_kept(qtbot, launch, tmp_path):
    (folder := tmp_path / "unsaved/old").mkdir(parents=True)
    document, journal = Document.open(presets.path_of("spring")), Journal(folder / "0.jsonl")
    for seed in (1, 2, 3):
        document.edit({"seed": seed})
        journal.follow(document)
    journal.path.write_bytes(journal.path.read_bytes().replace(b'{"seed": 3}', b"[3]"))
    for number, content in enumerate(
        (b"", b"[]\n", b"\xff\n", b'{"source": 1, "scene": 2}\n', b"[" * 10**5 + b"\n"), 1
    ):
        (folder / f"{number}.jsonl").write_bytes(content)
    window = launch("spring")
    assert "could not be read" in said(qtbot, window)
    assert [each.scene.seed for each in window.autosave.offered] == [2]
    window.autosave.discard.click()
    assert (folder.exists(), len(list(tmp_path.glob("unsaved/*.jsonl")))) == (False, 6)


@pytest.mark.skipif(sys.platform != "linux", reason="the cache's folder is moved as on Linux")
def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path):
    first = python("-c", KERNEL, XDG_CACHE_HOME=tmp_path)
    (code,) = tmp_path.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:1000] + bytes(500) + code.read_bytes()[1500:])
    damaged, mended = (python("-c", KERNEL, XDG_CACHE_HOME=tmp_path) for _ in range(2))
    unwritable = python("-c", KERNEL, XDG_CACHE_HOME=code)
    assert first.stdout == damaged.stdout == mended.stdout == unwritable.stdout != ""
    assert ("was damaged" in damaged.stderr, mended.stderr, "cannot be kept" in unwritable.stderr) == (True, "", True)


@pytest.mark.skipif(sys.platform != "linux", reason="the cache's folder is moved as on Linux")
def test_the_cache_is_psilabs_own_and_each_cpus_own(tmp_path):
    script = KERNEL + "import numba; print(numba.config.CACHE_DIR)"
    for cpu in (None, "generic"):
        ran = python("-c", script, XDG_CACHE_HOME=tmp_path, NUMBA_CACHE_DIR=tmp_path / "theirs", NUMBA_CPU_NAME=cpu)
        assert ran.stdout.splitlines()[-1] == str(tmp_path / "theirs")
    assert not (tmp_path / "theirs").exists()
    assert len({code.parent for code in tmp_path.glob("psilab/kernels/*/*.nbc")}) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_with_no_display_it_says_so_and_does_not_abort():
    ran = python("main.py", QT_QPA_PLATFORM=None, DISPLAY=None, WAYLAND_DISPLAY=None, XDG_SESSION_TYPE=None)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert "no display" in ran.stderr
