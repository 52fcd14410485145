"""Message boxes."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QMessageBox, QScrollArea, QVBoxLayout, QWidget

Choice = QMessageBox.StandardButton
TALLEST_LIST = 380


class Checklist(QScrollArea):
    """All start ticked. `ticks` outlives the widget."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(widgetResizable=True)
        self.ticks = [True] * len(names)
        self.boxes = [QCheckBox(name.replace("&", "&&")) for name in names]
        column = QVBoxLayout(inner := QWidget())
        for place, box in enumerate(self.boxes):
            box.setChecked(True)
            box.toggled.connect(lambda ticked, place=place, ticks=self.ticks: ticks.__setitem__(place, ticked))
            column.addWidget(box)
        self.setWidget(inner)
        self.setAccessibleName("Scenes to save")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(420)
        self.setFixedHeight(min(inner.sizeHint().height() + 4, TALLEST_LIST))


def tell(
    parent: QWidget,
    headline: str,
    details: str,
    choices: Choice = Choice.Ok,
    labels: Mapping[Choice, str] | None = None,
    inset: QWidget | None = None,
) -> Choice:
    """`labels` rename the choices, and the `inset` stands between the words and the buttons."""
    box = QMessageBox(QMessageBox.Icon.Warning, "psilab", f"{headline}\n\n{details}", choices, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for choice, label in (labels or {}).items():
        box.button(choice).setText(label)
    if choices & Choice.Save:
        box.setDefaultButton(Choice.Save)  # so that Return loses nothing
    if inset and isinstance(grid := box.layout(), QGridLayout):
        grid.addWidget(inset, 1, grid.columnCount() - 1)
    return Choice(box.exec())
