"""Long work under a progress bar, which can cancel it."""

from contextlib import closing

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from lab.runtime.tasks import Work
from widgets.controls.basic import label

PLACES = 1000


def see_through[Done](parent: QWidget, words: str, work: Work[Done]) -> tuple[bool, Done | None]:
    """Whether the work was finished, and what it gave. Whatever it raises is passed on."""
    dialog = QProgressDialog("", "Cancel", 0, 0, parent)
    dialog.setLabel(label(words, "figure"))
    dialog.setWindowTitle("psilab")
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.setAutoReset(False)
    dialog.setMinimumWidth(340)
    dialog.show()
    try:
        with closing(work):
            while not dialog.wasCanceled():
                if done := next(work):
                    dialog.setMaximum(PLACES)
                    dialog.setValue(round(done * PLACES))
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
    except StopIteration as end:
        return True, end.value
    finally:
        dialog.close()
        dialog.deleteLater()
    return False, None
