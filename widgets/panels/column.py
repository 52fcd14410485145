"""The cards as widgets, in a column beside the canvas."""

import time

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QDialog, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from lab.scene.keys import read_key
from lab.scene.text import parse_setting
from widgets.controls.basic import Entry, action, button, push_button
from widgets.drawing.context import DrawCache
from widgets.drawing.theme import faded
from widgets.plots.card import HEADER, Card, Panel, draw_backdrop, draw_figures, row_boxes
from widgets.state.session import Session
from widgets.views.view import View
lazy from widgets.panels.explorer import Explorer

TALLEST = 480
READING_SECONDS, MOVING_SECONDS = 0.2, 0.045
"""Figures that sharpened in every frame could not be read, and a plot moves smoothly enough in every third."""
CATCHING_UP_SECONDS = 0.012
"""What cards may take of each frame to follow a drag. A slower card follows in fewer of the frames."""
STALE_MILLISECONDS = 900
"""A card fades once it has shown an earlier scene for this long."""


def switch_panel(session: Session, name: str) -> None:
    shown = session.editing.scene.view.panels
    session.editing.edit(
        {"view.panels": [other for other in shown if other != name] if name in shown else [*shown, name]}
    )


class CardWidget(QWidget):
    renewed = Signal()

    def __init__(self, name: str, panel: Panel, session: Session) -> None:
        super().__init__()
        self._name, self.panel, self._session, self._playback = name, panel, session, session.playback
        self.card, self._cache = Card(), DrawCache()
        self._plot_boxes: list[QRectF] = []
        self._parts: list[object] = []
        self._settings: object = None
        self.made, self.revision, self.stale = 0.0, 0, False
        self.seconds = 0.0
        """About what it takes to make and draw."""
        self._making_seconds = 0.0
        self._ageing = QTimer(self, singleShot=True, interval=STALE_MILLISECONDS)
        self._ageing.timeout.connect(self._fade)
        self.setAccessibleName(panel.title)
        self.setToolTip(panel.help + "\nClick a plot to explore it." * panel.has_plots)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        stretch = QSizePolicy.Policy.Expanding if panel.has_plots else QSizePolicy.Policy.Fixed
        self.setSizePolicy(QSizePolicy.Policy.Preferred, stretch)

        self._corner = QWidget()
        whole, corner = QHBoxLayout(self), QHBoxLayout(self._corner)
        whole.setContentsMargins(0, 5, 5, 0)
        whole.addWidget(self._corner, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        corner.setContentsMargins(0, 0, 0, 0)
        corner.setSpacing(2)
        self.offer = push_button("", "")
        self.offer.hide()
        self.offer.clicked.connect(self._take_offer)
        self.count = Entry(f"Number of {panel.title.lower()}", f"Type the number of {panel.title.lower()}", 62)
        self.count.entered.connect(self._type_count)
        hide = button(
            session.display, action(self, f"Hide {panel.title}", lambda: switch_panel(session, name)), "close", "muted"
        )
        self.export = action(self, f"Export {panel.title}…", lambda: None)
        for widget in (self.offer, self.count, button(session.display, self.export, "export", "muted"), hide):
            corner.addWidget(widget)
        self.count.setVisible(panel.count is not None)

        session.display.theme_changed.connect(self._follow_scale)
        session.display.theme_changed.connect(self.update)
        self._follow_scale()

    @property
    def is_behind(self) -> bool:
        """Whether there is a result for a later edit than it shows."""
        return self.revision < self._session.results.in_panels[self._name].revision

    def paintEvent(self, event: QPaintEvent) -> None:
        began = time.thread_time()
        display, area = self._session.display, self._area
        looks = self.size(), self.devicePixelRatioF(), display.scale, display.theme, self.card.backdrop
        backdrop, self._plot_boxes = self._cache.recall("backdrop", None, looks, self._backdrop)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, backdrop)
            painter.scale(display.scale, display.scale)
            draw_figures(painter, area, self._plot_boxes, self.panel, self.card, display.theme)
            if self.stale:
                painter.fillRect(area.adjusted(4, HEADER - 4, -4, -6), faded(display.theme.card, 0.6))
        self.seconds = (self.seconds + self._making_seconds + time.thread_time() - began) / 2

    def mousePressEvent(self, event: QMouseEvent) -> None:
        scale, boxes = self._session.display.scale, row_boxes(self._area, self.panel, self.card)
        for row, box in zip(self.card.rows, boxes, strict=True):
            if row.changes and box.contains(event.position() / scale):
                self._session.editing.edit(row.changes)
        if (number := self._plot_at(event)) is not None:
            self.explore(number)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(
            Qt.CursorShape.ArrowCursor if self._plot_at(event) is None else Qt.CursorShape.PointingHandCursor
        )

    def explore(self, number: int) -> Explorer:
        """Open one of its plots in a window of its own."""
        explorer = Explorer(
            self, self._session.display, self.panel.title, lambda: next(iter(self.card.plots[number:]), None)
        )
        self.renewed.connect(explorer.refresh)
        self._session.closing.connect(explorer.close)
        explorer.show()
        return explorer

    def _plot_at(self, event: QMouseEvent) -> int | None:
        point = event.position() / self._session.display.scale
        return next((number for number, box in enumerate(self._plot_boxes) if box.contains(point)), None)

    @property
    def _area(self) -> QRectF:
        return QRectF(QPointF(), self.size().toSizeF() / self._session.display.scale)

    def _backdrop(self) -> tuple[QPixmap, list[QRectF]]:
        display, pixmap = self._session.display, QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(QColor(display.theme.window))
        with QPainter(pixmap) as painter:
            painter.scale(display.scale, display.scale)
            return pixmap, draw_backdrop(painter, self._area, self.panel, self.card, display.theme)

    def _follow_scale(self) -> None:
        height = round(self.panel.least_height * self._session.display.scale)
        self.setMinimumHeight(height)
        self.setMaximumHeight(round(TALLEST * self._session.display.scale) if self.panel.has_plots else height)
        self._corner.setVisible(not self._session.display.presenting)

    def _fade(self) -> None:
        self.stale = True
        self.update()

    def _age(self) -> None:
        if self.revision != self._session.results.revision and not (self.stale or self._ageing.isActive()):
            self._ageing.start()

    def _take_offer(self) -> None:
        if (offer := self.card.offer) and offer.time is not None:
            self._playback.play(0)
            self._playback.seek(offer.time)
        elif offer:
            self._session.editing.edit(offer.changes)

    def _type_count(self, text: str) -> None:
        self._session.editing.edit(dict([parse_setting(f"{self.panel.count}={text.replace(',', '')}")]))
        self.follow_scene()

    def follow_scene(self) -> None:
        self.setVisible(self._name in self._session.editing.scene.view.panels)
        self._age()
        if self.panel.count:
            self.count.show_number(read_key(self._session.editing.scene, self.panel.count), 9)

    def renew(self, pause: float) -> bool:
        """Make the card again, and say so, if anything that it reads has changed and it has stood for `pause`."""
        session, panel, now = self._session, self.panel, self._playback.time
        snapshot = session.results.in_panels[self._name]
        parts = [getattr(snapshot.result, name, None) for name in panel.reads]
        settings = (
            session.display.theme,
            snapshot.revision,
            snapshot.finished,
            session.editing.scene.view.term,
            session.editing.scene.view.layers,
            session.editing.scene.view.cell,
            session.render_state(now, self._name).clock if panel.stepwise else now * panel.follows_time,
        )
        if (self.isHidden() and not self.findChild(QDialog)) or (
            settings == self._settings and all(a is b for a, b in zip(parts, self._parts, strict=True))
        ):
            return False
        if time.monotonic() < self.made + pause:
            return False
        self._parts, self._settings, self.made = parts, settings, time.monotonic()
        began = time.thread_time()
        card = panel.make(session.render_state(now, self._name))
        self._making_seconds = time.thread_time() - began
        too_rough = not (card.rows or card.plots or card.note or snapshot.finished)
        if too_rough and session.results.first_revision <= self.revision < snapshot.revision:
            return False
        # Leaving out the header spares its buttons.
        header = 0 if self.stale or card.backdrop != self.card.backdrop else (HEADER + 2) * session.display.scale
        self.card = card
        if snapshot.revision != self.revision:
            self.revision, self.stale = snapshot.revision, False
            self._ageing.stop()
            self._age()
        self.offer.setVisible(self.card.offer is not None)
        if self.card.offer and self.card.offer.label != self.offer.text():
            self.offer.setText(self.card.offer.label)
            self.offer.setToolTip(self.card.offer.help)
        self.update(self.rect().adjusted(0, round(header), 0, 0))
        self.renewed.emit()
        return True


class PanelColumn(QWidget):
    export_asked = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._playback = session, session.playback
        self.cards: dict[str, CardWidget] = {}
        self._view: View | None = None
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(8)
        self._column.addStretch()
        session.editing.scene_changed.connect(self._follow_scene)
        for signal in (
            session.editing.scene_changed,
            session.results.changed,
            session.display.theme_changed,
            session.playback.state_changed,
        ):
            signal.connect(self._follow_result)
        session.playback.moved.connect(self._next_frame)

    def _follow_result(self) -> None:
        if not self._playback.running:
            self._next_frame()

    def _next_frame(self) -> None:
        """Apart from following edits, while time plays, one at most is made in a frame."""
        if self._view is not self._session.view:
            return
        if not self._playback.running:
            for card in self.cards.values():
                card.renew(0)
        elif not self._catch_up():
            patience = 3 if self._session.editing.is_being_edited else 1
            in_turn = sorted(self.cards.values(), key=lambda card: (card.panel.follows_time, card.made))
            any(
                card.renew(patience * MOVING_SECONDS if card.panel.follows_time else READING_SECONDS)
                for card in in_turn
            )

    def _catch_up(self) -> bool:
        """Renew the cards that have a later edit to show, the stalest first, and say whether any did."""
        spent, renewed = 0.0, False
        for card in sorted((card for card in self.cards.values() if card.is_behind), key=lambda card: card.made):
            slow = card.seconds > CATCHING_UP_SECONDS / 2
            if (not renewed or spent + card.seconds < CATCHING_UP_SECONDS) and card.renew(10 * card.seconds * slow):
                spent, renewed = spent + card.seconds, True
        return renewed

    def _follow_scene(self) -> None:
        if self._view is not self._session.view:
            self._view = self._session.view
            for card in self.cards.values():
                card.hide()
                card.deleteLater()
            self.cards = {name: CardWidget(name, panel, self._session) for name, panel in self._view.panels.items()}
            for name, card in self.cards.items():
                self._column.insertWidget(self._column.count() - 1, card, int(card.panel.has_plots))
                card.export.triggered.connect(lambda _, name=name: self.export_asked.emit(name))
        for card in self.cards.values():
            card.follow_scene()
        self.setVisible(any(name in self._session.editing.scene.view.panels for name in self.cards))
