"""A plot in a window of its own, to zoom into and read values from. It follows its source while it is open."""

import html
from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QVBoxLayout, QWidget

from solvers.jit import Array
from widgets.controls.basic import label, push_button
from widgets.drawing.numerals import number
from widgets.drawing.theme import faded, font
from widgets.plots.plot import Plot, Series
from widgets.state.display import Display

HINT = "Drag to pan, scroll to zoom, and point at a curve to read it"


class _Axis(pg.AxisItem):  # type: ignore[misc]
    def logTickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """Over a decade or more, only 1, 2 and 5 have labels, or they would overlap."""
        wide = abs(self.range[1] - self.range[0]) > 0.9
        return [number(10.0**at) * (not wide or round(10 ** (at % 1), 3) in (1, 2, 5, 10)) for at in values]


class Explorer(QDialog):
    """`source` gives the plot as it is now, or None while there is none."""

    def __init__(self, parent: QWidget, display: Display, title: str, source: Callable[[], Plot | None]) -> None:
        super().__init__(parent)
        self._display, self._source, self._moved = display, source, False
        self.plot: Plot | None = None
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        axes = {side: _Axis(side) for side in ("bottom", "left")}
        self.graph, self.reading = pg.PlotWidget(enableMenu=False, axisItems=axes), label(HINT, "figure")
        self._item, self._pointer = self.graph.getPlotItem(), pg.ScatterPlotItem(size=11, brush=None)
        self._legend = self._item.addLegend(offset=(-8, 8))
        self._item.hideButtons()
        self.logarithmic = QCheckBox("Log x"), QCheckBox("Log y")
        first = source()
        for box, axis in zip(self.logarithmic, (first.x, first.y) if first else (), strict=False):
            box.setChecked(axis.logarithmic)
        fit = push_button("Fit", "Show the whole plot again")
        fit.setAutoDefault(False)
        foot, whole = QHBoxLayout(), QVBoxLayout(self)
        foot.addWidget(self.reading, 1)
        for each in (*self.logarithmic, fit):
            foot.addWidget(each)
            each.clicked.connect(self.fit)
        whole.addWidget(self.graph, 1)
        whole.addLayout(foot)
        self.resize(760, 500)
        self._item.getViewBox().sigRangeChangedManually.connect(lambda: setattr(self, "_moved", True))
        self.graph.scene().sigMouseMoved.connect(self.read_at)
        display.theme_changed.connect(self.refresh)
        self.refresh()

    def fit(self) -> None:
        self._moved = False
        self.refresh()

    def refresh(self) -> None:
        """The view stays where the user has put it."""
        if (plot := self._source()) is None:
            return
        self.plot, theme, logs = plot, self._display.theme, [box.isChecked() for box in self.logarithmic]
        self.graph.setBackground(theme.card)
        self._item.clear()
        self._legend.setLabelTextColor(theme.text)
        for place, (side, axis) in enumerate((("bottom", plot.x), ("left", plot.y))):
            drawn = self._item.getAxis(side)
            drawn.enableAutoSIPrefix(False)
            drawn.setLogMode(logs[place])
            drawn.setPen(theme.line)
            drawn.setTextPen(theme.muted)
            drawn.setTickFont(font(11))
            drawn.setLabel(html.escape(axis.label), color=theme.text)
            words = [(at, name) for at, name in axis.named if not name.lstrip("−")[:1].isdigit()]
            drawn.setTicks([words] if words and not logs[place] else None)
        for series in plot.series:
            self._add(series)
        for mark in plot.marks:
            if np.isfinite(at := self._shown(0, np.array([mark.x]))[0]):
                self._item.addItem(pg.InfiniteLine(at, pen=mark.colour), ignoreBounds=True)
        self._pointer.setPen(theme.text, width=1.5)
        self._item.addItem(self._pointer, ignoreBounds=True)
        if not self._moved:
            self._item.autoRange()
            for place, (axis, set_range) in enumerate(((plot.x, self._item.setXRange), (plot.y, self._item.setYRange))):
                if np.isfinite(ends := self._shown(place, np.array([axis.low, axis.high]))).all():
                    set_range(*ends, padding=0)

    def read_at(self, point: QPointF) -> None:
        """Say the values of the point that is nearest to a place in the scene."""
        box, nearest = self._item.getViewBox(), np.inf
        at, (wide, high) = box.mapSceneToView(point), box.viewPixelSize()
        for series in self.plot.series if self.plot else ():
            xs = (series.x[1:] + series.x[:-1]) / 2 if len(series.x) > len(series.y) else series.x
            across, up = self._shown(0, xs), self._shown(1, series.y)
            apart = np.nan_to_num(np.hypot((across - at.x()) / wide, (up - at.y()) / high), nan=np.inf, posinf=np.inf)
            if self.plot and len(apart) and apart[k := int(apart.argmin())] < nearest:
                nearest, error = apart[k], "" if series.error is None else f" ± {number(float(series.error[k]), 2)}"
                place = f"{self.plot.x.label or 'x'} = {number(float(xs[k]), 5)}"
                value = f"{self.plot.y.label} = {number(float(series.y[k]), 5)}{error.removesuffix(' ± –')}"
                self.reading.setText(f"{series.label}{':  ' * bool(series.label)}{place},  {value}")
                self._pointer.setData([across[k]], [up[k]])

    def _shown(self, axis: int, values: Array) -> Array:
        """Where values lie in the view; NaN if they have no place there."""
        with np.errstate(divide="ignore", invalid="ignore"):
            places = np.log10(values) if self.logarithmic[axis].isChecked() else np.asarray(values, np.float64)
        return np.where(np.isfinite(places), places, np.nan)

    def _add(self, series: Series) -> None:
        xs, ys = self._shown(0, series.x), self._shown(1, series.y)
        if series.error is not None:
            ends = np.column_stack([self._shown(1, series.y + side * series.error) for side in (-1, 1)])
            known = np.isfinite(ends.sum(axis=1) + xs)
            self._item.addItem(
                pg.PlotCurveItem(xs[known].repeat(2), ends[known].ravel(), connect="pairs", pen=series.colour)
            )
        if len(xs) > len(ys):
            xs, ys = xs.repeat(2)[1:-1], ys.repeat(2)
        dashes = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
        look = {"pen": None if series.style == "dots" else pg.mkPen(series.colour, width=1.6, style=dashes)}
        if series.style == "dots" or series.marker is not None:
            look |= {
                "symbol": "o",
                "symbolSize": 3 if len(xs) > 100 else 7,
                "symbolPen": None,
                "symbolBrush": series.colour,
            }
        if series.style == "fill" and not self.logarithmic[1].isChecked():
            look |= {"fillLevel": 0.0, "fillBrush": faded(series.colour, 0.4)}
        if np.isfinite(xs + ys).any():
            self._item.plot(xs, ys, connect="finite", antialias=True, name=html.escape(series.label) or None, **look)
