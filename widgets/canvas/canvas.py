"""The canvas as a widget: its picture, and what the mouse and the trackpad do to it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QSinglePointEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip, QWidget

from lab.results.result import Result
from lab.runtime import kernels
from lab.scene.discrete import DiscreteScene
from widgets.canvas import choices, drags
from widgets.canvas.toolbox import Toolbox
from widgets.drawing.primitives import draw_banner, fill_rounded, text_width, write
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import faded
from widgets.drawing.viewport import Viewport
from widgets.layers import hover
from widgets.layers.brushes import ERASER, INSPECT, ON_STRIP, SHOVE
from widgets.layers.mechanism import pick_particle
from widgets.render.decorations import Chip, colour_bar
from widgets.render.overlays import draw_brush
from widgets.render.picture import Layout, Picture
from widgets.state.playback import FRAME_MILLISECONDS
from widgets.state.session import Session

FADE_SECONDS = 0.2
GRAB_RADIUS = 13
INVITATION_SECONDS = 7
FIRST_LAUNCH = "Compiling the solver for this computer.\nThis takes ten to fifteen seconds, once."


class Canvas(QWidget):
    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        super().__init__()
        self._session, self._playback, self._toolbox = session, session.playback, toolbox
        self._picture = Picture(live=True)
        self._fading: tuple[Result, int, Picture, float] | None = None
        self._cursor: QPointF | None = None
        self._drag: drags.Drag | None = None
        self._last_drawn: object = None
        self._pane, self._guided, self._painting = 0, False, False
        self._invited_until: float | None = None
        self.setAccessibleName("Canvas")
        self.setMouseTracking(True)
        self.setMinimumSize(360, 260)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._last_frame = 0.0
        self._frame_due = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame_due.timeout.connect(self._next_frame)
        session.playback.moved.connect(lambda: self._next_frame() if session.playback.running else self._refresh())
        session.playback.state_changed.connect(self._refresh)
        for signal in (
            session.editing.scene_changed,
            session.results.changed,
            session.display.theme_changed,
            session.editing.edit_waits,
            session.display.ghost_changed,
            toolbox.changed,
        ):
            signal.connect(self._refresh)
        session.results.refined.connect(self._fade_from)
        session.editing.opened.connect(self._start_afresh)

    @property
    def arrangement(self) -> Layout:
        area = QRectF(QPointF(), self.size().toSizeF() / self._session.display.scale)
        return self._picture.lay_out(self._state(), area, self._scale)

    @property
    def handles(self) -> dict[str, QPointF]:
        """Where each thing that can be dragged lies, by its key."""
        viewport, state = self._viewport, self._state().as_edited
        return {key: each.place(viewport) for key, each in self._session.view.handles(state).items()}

    @property
    def _viewport(self) -> Viewport:
        return self._viewport_in(self.arrangement)

    @property
    def _can_draw(self) -> bool:
        return kernels.can_draw(self._session.editing.scene)

    @property
    def _scale(self) -> float:
        """Pixels in one of the painter's units, which a presentation enlarges."""
        return self.devicePixelRatioF() * self._session.display.scale

    def zoom(self, factor: float, about: QPointF | None = None, shift: QPointF | None = None) -> None:
        if self._session.view.diagram:
            return
        viewport = self._viewport
        self._session.editing.edit(
            {"view.window": viewport.moved(about or viewport.plot.center(), factor, shift or QPointF())}
        )

    def hold_invitation(self, held: bool) -> None:
        """The guided path makes its own."""
        self._guided = held

    def paintEvent(self, event: QPaintEvent) -> None:
        state, layout, scale = self._state(), self.arrangement, self._scale
        session, theme, plot = self._session, state.theme, layout.plot
        if event.region() == QRegion(self.rect()):
            self._last_drawn = layout, self._can_draw, self._session.results.fault
        with QPainter(self) as painter:
            painter.setClipRegion(self._bare(layout, event.region()))
            painter.fillRect(self.rect(), QColor(theme.card))
            painter.setClipping(False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self._session.display.scale, self._session.display.scale)
            if not self._can_draw or self._session.results.fault:
                compiling = kernels.need_compiling() or kernels.loaded.is_set()
                words = self._session.results.fault or (FIRST_LAUNCH if compiling else "Starting the solver…")
                draw_banner(
                    painter, plot, words, theme.penalty if self._session.results.fault else theme.text, theme, 0.5
                )
                return
            if not self._lively(layout).contains(event.rect()):
                self._picture.draw_surround(painter, layout, state, scale)
            self._picture.draw(painter, layout, state, scale)
            self._draw_fading(painter, layout, state)
            painter.setClipRect(layout.lively)
            self._draw_cursor(painter, layout, state)
            self._draw_invitation(painter, layout)
            write(
                painter,
                plot.right() - 10,
                plot.top() + (-30 if layout.headed else 15),
                session.results.activity,
                theme.muted,
                anchor=1,
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(point := self._place(event))
        viewport, tool, view = self._viewport, self._toolbox.tool, self._session.view
        painting = event.button() == Qt.MouseButton.LeftButton
        if self._drag or not self._can_draw:
            return
        if painting and (chip := self._chip_at(point)) and chip.choices:
            self._pop_up(event, partial(choices.add_choices, choices=chip.choices))
        elif painting and chip:
            self._session.editing.edit(chip.changes)
        elif self._is_on_colour_bar(point):
            self._pop_up(event, choices.add_colour_choices)
        elif painting and (key := self._handle_at(point)):
            self._drag = drags.moving(self._session, key, viewport, self.handles[key] - point)
        elif not self._viewport.holds(point):
            return
        elif painting and view.touch and (view.diagram or (tool and tool.brush is INSPECT)):
            self._drag = drags.touching(self._session, view.touch, viewport, point)
        elif painting and tool and tool.brush is INSPECT:
            self._drag = drags.touching(self._session, pick_particle, viewport, point)
        elif view.diagram:
            return
        elif painting and tool and tool.brush is SHOVE:
            self._drag = drags.shoving(self._session, point)
        elif painting and tool:
            self._drag, self._painting = drags.painting(self._session, tool, viewport, point), True
        else:
            self._drag = drags.panning(self._session, point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(point := self._place(event))
        if self._drag:
            self._drag(self._viewport, point, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif self._chip_at(point) or self._is_on_colour_bar(point):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        elif self._session.view.diagram:
            self.setCursor(Qt.CursorShape.ArrowCursor)
        elif self._handle_at(point) or (self._viewport.holds(point) and not self._toolbox.brush):
            self.setCursor(Qt.CursorShape.OpenHandCursor)
        else:
            self.setCursor(Qt.CursorShape.CrossCursor if self._viewport.holds(point) else Qt.CursorShape.ArrowCursor)
        self._refresh()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.NoButton:
            self._drag, self._painting = None, False
            self._session.editing.send_edits()

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = None
        self._refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, or zoom with Ctrl."""
        trackpad = event.device().type() == QInputDevice.DeviceType.TouchPad and not event.pixelDelta().isNull()
        if trackpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1, shift=QPointF(event.pixelDelta()))
        else:
            self.zoom(1.2 ** (event.angleDelta().y() / 120), self._place(event))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), self._place(event))
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            chip = self._chip_at(point := QPointF(event.pos()) / self._session.display.scale)
            tip = chip.help if chip else "Choose the colours and their range" * self._is_on_colour_bar(point)
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().event(event)

    def _viewport_in(self, layout: Layout) -> Viewport:
        """Of the pane that the pointer is in, or that its drag began in."""
        return layout.panes[min(self._pane, len(layout.panes) - 1)]

    def _place(self, event: QSinglePointEvent) -> QPointF:
        return event.position() / self._session.display.scale

    def _point_at(self, point: QPointF) -> None:
        self._cursor, self._pane = point, self._pane if self._drag else self.arrangement.pane_at(point)

    def _bare(self, layout: Layout, region: QRegion) -> QRegion:
        """What the field will not cover."""
        session, scale = self._session, QTransform.fromScale(self._session.display.scale, self._session.display.scale)
        for pane in layout.panes if self._can_draw and not (session.results.fault or session.view.diagram) else ():
            region = region.subtracted(scale.mapRect(pane.plot).toRect().adjusted(1, 1, -1, -1))
        return region

    def _lively(self, layout: Layout) -> QRect:
        scale = self._session.display.scale
        return QTransform.fromScale(scale, scale).mapRect(layout.lively).toAlignedRect()

    def _state(self) -> RenderState:
        return self._session.render_state(self._playback.time)

    def _refresh(self) -> None:
        if not (self._playback.running or self._frame_due.isActive()):
            self._frame_due.start(max(FRAME_MILLISECONDS - round(1000 * (time.perf_counter() - self._last_frame)), 0))

    def _next_frame(self) -> None:
        """The axes and the legend are drawn again only when they change."""
        self._last_frame = time.perf_counter()
        self._session.editing.send_edits()  # first, so that the worker solves while this frame is drawn
        self._frame_due.stop()
        layout = self.arrangement
        if (layout, self._can_draw, self._session.results.fault) == self._last_drawn:
            self.update(self._lively(layout))
        else:
            self.update()

    def _start_afresh(self) -> None:
        self._picture, self._fading, self._drag, self._invited_until = Picture(live=True), None, None, None

    def _fade_from(self, former: Result) -> None:
        grown = former.crowd_size < self._session.results.result.crowd_size
        if (grown or self._fading is None) and not (self._drag or self._session.editing.is_being_edited):
            self._fading = former, self._session.results.shown.revision, self._picture, time.perf_counter()
            self._picture = Picture(live=True)

    def _draw_fading(self, painter: QPainter, layout: Layout, state: RenderState) -> None:
        """The coarser answer goes on playing while it dissolves, so that a finer one never arrives with a jump."""
        if self._fading is None:
            return
        former, revision, picture, began = self._fading
        remaining = 1 - (time.perf_counter() - began) / FADE_SECONDS
        if remaining <= 0 or self._drag or layout.headed or revision != self._session.results.revision:
            self._fading = None
            return
        picture.draw_translucent(painter, layout, replace(state, result=former), self._scale, remaining)
        QTimer.singleShot(FRAME_MILLISECONDS, self, self._refresh)

    def _draw_invitation(self, painter: QPainter, layout: Layout) -> None:
        """It covers part of the picture, so it soon goes."""
        session, now = self._session, time.perf_counter()
        occupied = (
            session.display.presenting
            or session.editing.document.scene.tour
            or session.editing.scene.view.term
            or self._guided
        )
        if occupied or layout.headed or session.editing.document.can_undo or not session.view.invitation:
            return
        if self._invited_until is None:
            self._invited_until = now + INVITATION_SECONDS
            QTimer.singleShot(1100 * INVITATION_SECONDS, self, self._refresh)
        if now < self._invited_until:
            draw_banner(
                painter, layout.plot, session.view.invitation, session.display.theme.text, session.display.theme, 0.93
            )

    def _draw_cursor(self, painter: QPainter, layout: Layout, state: RenderState) -> None:
        point, brush, theme = self._cursor, self._toolbox.brush, state.theme
        viewport = self._viewport_in(layout)
        if point is None or self._session.view.diagram or not viewport.holds(point):
            return
        if brush and self._toolbox.is_round and (self._painting or not self._handle_at(point)):
            erasing_there = brush is ERASER and point.x() >= viewport.strip.left()
            on_strip = not state.frame.planar and (brush.fields in ON_STRIP or erasing_there)
            draw_brush(painter, viewport, point, self._toolbox.radius, on_strip, getattr(theme, brush.colour), theme)
        if not self._drag:
            view, at, plot = self._session.view, viewport.from_canvas(point), viewport.plot
            state = replace(state, pane=layout.panes.index(viewport))
            place = [] if isinstance(state.scene, DiscreteScene) else hover.place(state, *at)
            words = "   ".join([*place, *view.readout(state, *at)])
            box = QRectF(plot.left() + 6, plot.bottom() - 26, text_width(words, 12) + 16, 20)
            fill_rounded(painter, box, faded(theme.card, 0.85), 6)
            write(painter, box.left() + 8, box.center().y(), words, theme.text)

    def _pop_up(self, event: QMouseEvent, fill: Callable[[QMenu, Session], None]) -> None:
        fill(menu := QMenu(self), self._session)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPosition().toPoint())

    def _is_on_colour_bar(self, point: QPointF) -> bool:
        shaded = self._session.editing.scene.view.field_in(1) in self._session.view.shadings
        return shaded and colour_bar(self.arrangement.panes[-1]).adjusted(-2, -22, 36, 0).contains(point)

    def _chip_at(self, point: QPointF) -> Chip | None:
        layout = self.arrangement
        return next(
            (chip for chip, box in zip(layout.chips, layout.chip_boxes, strict=True) if box.contains(point)), None
        )

    def _handle_at(self, point: QPointF) -> str | None:
        handles = self.handles
        distances = {key: QLineF(place, point).length() for key, place in handles.items()}
        return min((key for key in handles if distances[key] < GRAB_RADIUS), key=distances.__getitem__, default=None)
