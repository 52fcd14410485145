from PySide6.QtGui import QImage

import presets
from widgets.browsing.thumbnails import file_of, stamp_of


def test_each_shipped_preset_has_a_thumbnail_of_its_present_text(qapp):
    paths = map(presets.path_of, presets.names())
    stale = [path.stem for path in paths if QImage(str(file_of(path))).text("stamp") != stamp_of(path)]
    assert not stale, "run python -m widgets.browsing.thumbnails"
