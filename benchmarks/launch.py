"""From launch to a moving crowd, with and without compiled kernels; the quick commands; and the cost of standing idle.

Each launch is a process of its own, which runs this file's `watch` in place of a user.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

from benchmarks.commands import run

IDLE_SECONDS, REST_SECONDS = 5, 1


def watch(began: float, idling: bool) -> None:
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    import main
    from widgets.shell.window import Window

    figures, beats, original = {}, [], Window.show

    def idle(window: Window, states: list[str]) -> None:
        """Once it has fallen quiet, since the browser's thumbnails are drawn in the first idle seconds."""
        if not states:
            QApplication.exit()
            return
        window.playback.play(int(states[0] == "minimised"))
        (window.showMinimized if states[0] == "minimised" else window.showNormal)()

        def count(used: float, tries: int) -> None:
            share = (time.process_time() - used) / IDLE_SECONDS
            if share > 0.1 and tries:
                QTimer.singleShot(1000 * IDLE_SECONDS, lambda used=time.process_time(): count(used, tries - 1))  # noqa: B008
            else:
                figures[f"{states[0]}_share_of_a_core"] = share
                idle(window, states[1:])

        count(-IDLE_SECONDS, 20)

    def beat(window: Window, timer: QTimer) -> None:
        beats.append(time.time())
        if window.playback.running:
            timer.stop()
            stalls = [after - before for before, after in zip(beats, beats[1:], strict=False)]  # noqa: RUF007
            figures.update(
                window_seconds=beats[0] - began, crowd_seconds=beats[-1] - began, longest_stall=max(stalls, default=0)
            )
            idle(window, ["paused", "minimised"] * idling)

    def show(window: Window) -> None:
        original(window)
        timer = QTimer(window, interval=10)
        timer.timeout.connect(lambda: beat(window, timer))
        timer.start()

    Window.show = show
    main.main([])
    print(json.dumps(figures))


def measure() -> dict[str, float]:
    figures = {}
    with tempfile.TemporaryDirectory() as home:
        fresh = os.environ | {"XDG_CACHE_HOME": home, "XDG_CONFIG_HOME": home}
        for name, folders, idling in (
            ("first_", fresh, ""),
            ("", fresh, ""),
            ("", os.environ | {"XDG_CONFIG_HOME": home}, "idle"),
        ):
            command = [sys.executable, "-m", "benchmarks.launch", str(time.time()), idling]
            found = json.loads(subprocess.run(command, env=folders, stdout=subprocess.PIPE, check=True).stdout)
            figures = {f"{name}{key}": figure for key, figure in found.items()} | figures
    return figures | {
        f"{word.strip('-')}_seconds": min(run(word)[0] for _ in range(3)) for word in ("presets", "--help")
    }


if __name__ == "__main__":
    if sys.argv[1:]:
        watch(float(sys.argv[1]), bool(sys.argv[2]))
    else:
        print(json.dumps(measure()))
