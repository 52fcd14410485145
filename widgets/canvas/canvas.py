"""The canvas as a widget: its picture, and what the mouse and the trackpad do to it."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from lab import kernels
from lab.experiments.steer.run import Result
from lab.scene.frame import PAINT_ASPECT
from widgets.canvas import furniture, hover
from widgets.canvas.brushes import Trail, rounded
from widgets.canvas.furniture import Chip
from widgets.canvas.picture import Layout, Picture
from widgets.drawing import fill_rounded, pen, text_width, write
from widgets.moment import Moment
from widgets.shell.playback import FRAME_MILLISECONDS, Playback
from widgets.shell.session import Session
from widgets.shell.toolbox import Toolbox
from widgets.theme import faded

FADE_SECONDS = 0.2
GRAB_RADIUS = 13
INVITATION = "Drag across the crowd’s way to paint a cost"

Drag = Callable[[QMouseEvent], None]


class Canvas(QWidget):
    def __init__(self, session: Session, playback: Playback, toolbox: Toolbox) -> None:
        super().__init__()
        self._session, self._playback, self._toolbox = session, playback, toolbox
        self._picture = Picture(live=True)
        self._fading: tuple[Result, Picture, float] | None = None
        self._cursor: QPointF | None = None
        self._drag: Drag | None = None
        self._inviting = True
        self._last_drawn: object = None
        self._compiling = kernels.need_compiling()
        self.setAccessibleName("Canvas")
        self.setMouseTracking(True)
        self.setMinimumSize(360, 260)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._last_frame = 0.0
        self._frame_due = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame_due.timeout.connect(self._next_frame)
        playback.moved.connect(lambda: self._next_frame() if playback.running else self._refresh())
        playback.state_changed.connect(self._refresh)
        for signal in (
            session.scene_changed,
            session.result_changed,
            session.theme_changed,
            session.edit_waits,
            toolbox.changed,
        ):
            signal.connect(self._refresh)
        session.refined.connect(self._fade_from)
        session.opened.connect(self._start_afresh)

    @property
    def arrangement(self) -> Layout:
        return self._picture.lay_out(self._moment(), QRectF(self.rect()), self.devicePixelRatioF())

    def zoom(self, factor: float, about: QPointF | None = None, shift: QPointF | None = None) -> None:
        viewport = self.arrangement.viewport
        self._session.edit({"view.window": viewport.moved(about or viewport.plot.center(), factor, shift or QPointF())})

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._playback.running:
            self._session.take_news()
            # Just after a frame the window leaves the interpreter free, so the answer is back for the next.
            QTimer.singleShot(0, self, self._session.send_edits)
        moment, layout, scale = self._moment(), self.arrangement, self.devicePixelRatioF()
        theme, plot = moment.theme, layout.viewport.plot
        if event.region() == QRegion(self.rect()):
            self._last_drawn = layout, self._session.ready, self._session.fault
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.card))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._session.ready or self._session.fault:
                first_launch = "Compiling the solver for this computer.\nThis takes about fifteen seconds, once."
                words = self._session.fault or (first_launch if self._compiling else "Starting the solver…")
                furniture.draw_banner(
                    painter, plot, words, theme.penalty if self._session.fault else theme.text, theme, 0.5
                )
                return
            if not layout.viewport.lively.toAlignedRect().contains(event.rect()):
                self._picture.draw_surround(painter, layout, moment, scale)
            self._picture.draw(painter, layout, moment, scale)
            self._draw_fading(painter, layout, moment)
            painter.setClipRect(layout.viewport.lively)
            self._draw_cursor(painter, layout, moment)
            if self._inviting and not self._session.document.can_undo:
                furniture.draw_banner(painter, plot, INVITATION, theme.text, theme, 0.93)
            write(painter, plot.right() - 10, plot.top() + 15, self._session.activity, theme.muted, anchor=1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, viewport, brush = event.position(), self.arrangement.viewport, self._toolbox.brush
        painting = event.button() == Qt.MouseButton.LeftButton
        if self._drag or not self._session.ready:
            return
        if painting and (chip := self._chip_at(point)):
            self._session.edit(chip.changes)
        elif painting and (key := self._handle_at(point)):
            self._drag = self._moving(key, point)
        elif not self._is_on_plot(point):
            return
        elif painting and brush:
            self._drag = self._painting(Trail(brush, self._toolbox.value, self._toolbox.radius, viewport, point))
        else:
            self._drag = self._panning(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._cursor = point = event.position()
        if self._drag:
            self._drag(event)
        elif self._chip_at(point):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        elif self._handle_at(point) or (self._is_on_plot(point) and not self._toolbox.brush):
            self.setCursor(Qt.CursorShape.OpenHandCursor)
        else:
            self.setCursor(Qt.CursorShape.CrossCursor if self._is_on_plot(point) else Qt.CursorShape.ArrowCursor)
        self._refresh()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.NoButton:
            self._drag = None
            self._session.send_edits()

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = None
        self._refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, or zoom with Ctrl."""
        trackpad = event.device().type() == QInputDevice.DeviceType.TouchPad and not event.pixelDelta().isNull()
        if trackpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1, shift=QPointF(event.pixelDelta()))
        else:
            self.zoom(1.2 ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position())
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            chip = self._chip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), chip.help if chip else "", self)
            return True
        return super().event(event)

    def _moment(self) -> Moment:
        return self._session.moment(self._playback.time)

    def _refresh(self) -> None:
        if not (self._playback.running or self._frame_due.isActive()):
            self._frame_due.start(max(FRAME_MILLISECONDS - round(1000 * (time.perf_counter() - self._last_frame)), 0))

    def _next_frame(self) -> None:
        """The axes and the legend are drawn again only when they change."""
        self._last_frame = time.perf_counter()
        if not self._playback.running:
            self._session.send_edits()
        self._frame_due.stop()
        layout = self.arrangement
        if (layout, self._session.ready, self._session.fault) == self._last_drawn:
            self.update(layout.viewport.lively.toAlignedRect())
        else:
            self.update()

    def _start_afresh(self) -> None:
        self._picture, self._fading, self._drag = Picture(live=True), None, None

    def _fade_from(self, former: Result) -> None:
        if self._fading is None:
            self._fading, self._picture = (former, self._picture, time.perf_counter()), Picture(live=True)

    def _draw_fading(self, painter: QPainter, layout: Layout, moment: Moment) -> None:
        """The coarser answer goes on playing while it dissolves, so that a finer one never arrives with a jump."""
        if self._fading is None:
            return
        former, picture, began = self._fading
        remaining = 1 - (time.perf_counter() - began) / FADE_SECONDS
        if remaining <= 0 or self._drag:
            self._fading = None
            return
        picture.draw_translucent(painter, layout, replace(moment, result=former), self.devicePixelRatioF(), remaining)
        QTimer.singleShot(FRAME_MILLISECONDS, self, self._refresh)

    def _draw_cursor(self, painter: QPainter, layout: Layout, moment: Moment) -> None:
        point, viewport, brush, theme = self._cursor, layout.viewport, self._toolbox.brush, moment.theme
        if point is None or not self._is_on_plot(point):
            return
        if brush and not self._handle_at(point):
            across, up = (self._toolbox.radius * zoom for zoom in viewport.zoom)
            across /= 1 if moment.frame.planar else PAINT_ASPECT
            to_strip = brush.fields == ("cost.terminal",) or (
                len(brush.fields) > 1 and point.x() >= viewport.strip.left()
            )
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for outline in (pen(faded(theme.field[0], 0.6), 3), pen(getattr(theme, brush.colour), 1.3)):
                painter.setPen(outline)
                if to_strip and not moment.frame.planar:
                    painter.drawRect(QRectF(viewport.strip.left(), point.y() - up, viewport.strip.width(), 2 * up))
                else:
                    painter.drawEllipse(point, across, up)
        if not self._drag:
            words, plot = hover.readout(moment, *viewport.from_canvas(point)), viewport.plot
            box = QRectF(plot.left() + 6, plot.bottom() - 26, text_width(words, 12) + 16, 20)
            fill_rounded(painter, box, faded(theme.card, 0.85), 6)
            write(painter, box.left() + 8, box.center().y(), words, theme.text)

    def _is_on_plot(self, point: QPointF) -> bool:
        viewport = self.arrangement.viewport
        return viewport.plot.united(viewport.strip).contains(point)

    def _chip_at(self, point: QPointF) -> Chip | None:
        layout = self.arrangement
        return next(
            (chip for chip, box in zip(layout.chips, layout.chip_boxes, strict=True) if box.contains(point)), None
        )

    def _handle_at(self, point: QPointF) -> str | None:
        handles = furniture.handles(self._moment(), self.arrangement.viewport)
        key = min(handles, key=lambda key: QLineF(handles[key], point).length())
        return key if QLineF(handles[key], point).length() < GRAB_RADIUS else None

    def _painting(self, trail: Trail) -> Drag:
        session, key = self._session, f"paint.{len(self._session.scene.paint)}"
        self._inviting = False
        if "cost" not in session.scene.view.layers:
            session.edit({"view.layers": [*session.scene.view.layers, "cost"]})
        session.edit({key: trail.stroke}, trail)

        def carry_on(event: QMouseEvent) -> None:
            straight = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            if trail.extend(self.arrangement.viewport, event.position(), straight):
                session.edit_soon({key: trail.stroke}, trail)

        return carry_on

    def _moving(self, key: str, grabbed: QPointF) -> Drag:
        offset = furniture.handles(self._moment(), self.arrangement.viewport)[key] - grabbed

        def carry_on(event: QMouseEvent) -> None:
            viewport, world = self.arrangement.viewport, self._session.scene.world
            place = viewport.in_units(*viewport.from_canvas(event.position() + offset))
            at = [rounded(part, (high - low) / 1000) for part, (low, high) in zip(place, viewport.ranges, strict=True)]
            lows, highs = np.transpose([world.x, world.y] if world.y else [world.x])
            self._session.edit_soon({key: np.clip(at[-world.dimensions :], lows, highs).tolist()}, carry_on)

        return carry_on

    def _panning(self, last: QPointF) -> Drag:
        def carry_on(event: QMouseEvent) -> None:
            nonlocal last
            self.zoom(1, shift=event.position() - last)
            last = event.position()

        return carry_on
