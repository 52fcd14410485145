import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from lab.results.result import Result
from lab.scene.edits import build
from widgets.drawing.context import DrawCache, DrawContext
from widgets.drawing.render_state import RenderState
from widgets.drawing.theme import DARK
from widgets.drawing.viewport import Viewport
from widgets.layers.costs import draw_costs

PLANE = {
    "world": {"x": [0, 1], "y": [0, 1], "noise": 0.1, "horizon": 1},
    "cost": {"lambda": 1},
    "start": {"at": [0, 0]},
}
POINTS = ["0.2 0.2", "0.3 0.5", "0.8 0.55", "0.5 0.3", "0.25 0.4", "0.3 1.2"]


def drawn(scene, cache):
    image = QImage(200, 200, QImage.Format.Format_RGB32)
    image.fill(0)
    with QPainter(image) as painter:
        viewport = Viewport.filling(scene.frame, QRectF(image.rect()))
        draw_costs(DrawContext(painter, viewport, RenderState(scene, Result(), 0.5, DARK), cache, 1.0, True))
    return np.array(image.constBits())


@pytest.mark.parametrize(
    "look", [{"value": 3, "radius": 0.05}, {"value": 3, "radius": 1e-4}, {"erase": True, "radius": 0.1}]
)
@pytest.mark.parametrize("world", [{}, {"world.y": None, "start.at": [0]}])
def test_a_stroke_drawn_bit_by_bit_looks_as_if_drawn_whole(qapp, look, world):
    cache, under = DrawCache(), {"on": "cost.running", "value": 2, "radius": 0.2, "path": "0.4 0.4"}
    pictures = []
    for count in range(1, len(POINTS) + 1):
        scene = build(
            PLANE, world | {"paint": [under, {"on": "cost.running", "path": ", ".join(POINTS[:count]), **look}]}
        )
        pictures.append(drawn(scene, cache))
        assert np.array_equal(pictures[-1], drawn(scene, DrawCache()))
    assert not np.array_equal(pictures[0], pictures[-1])
