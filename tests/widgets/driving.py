"""Using the window as a person does."""

from PySide6.QtCore import QPoint, Qt

LEFT, PATIENCE = Qt.MouseButton.LeftButton, 120_000


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.results.busy, timeout=PATIENCE)
    return window.session.results.result.headline.estimate.value


def point(window, x, y):
    return QPoint(
        *map(round, window.canvas.arrangement.viewport.to_canvas(*window.session.editing.scene.frame.reduce((x, y))))
    )


def drag(qtbot, widget, *points):
    qtbot.mousePress(widget, LEFT, pos=points[0])
    for place in points[1:]:
        qtbot.mouseMove(widget, place)
        qtbot.wait(30)
    qtbot.mouseRelease(widget, LEFT, pos=points[-1])


def pick(window, *names):
    for each in (*window.toolbox.tools.actions(), *window.toolbox.shapes.actions()):
        if each.text().lower() in names:
            each.trigger()
