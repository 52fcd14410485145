import numpy as np
import pytest
from PIL import Image

from lab.errors import InputError
from lab.experiments.steer.run import finish
from lab.files.preset_file import read_preset, write_preset
from lab.importing import import_file
from lab.importing.readers import read_picture
from lab.importing.ros import read_map
from lab.scene.edits import build
from lab.scene.fields import Field
from solvers.jit import keep_going

NAN = np.nan


@pytest.fixture
def ros_map(tmp_path):
    def write(pixels, **keys):
        Image.fromarray(np.array(pixels, np.uint8)).save(tmp_path / "map.png")
        usual = {"image": "map.png", "resolution": "5e-2", "origin": [-1, 2, 0], "negate": 0}
        usual |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
        (tmp_path / "map.yaml").write_text("".join(f"{k}: {v}\n" for k, v in (usual | keys).items() if v is not None))
        return tmp_path / "map.yaml"

    return write


@pytest.fixture
def rooms():
    """Two rooms, a wall one cell thick with a door at the top, and an unknown margin."""
    pixels = np.full((70, 100), 205)
    pixels[5:65, 10:90] = 254
    pixels[17:65, 50] = 0
    return pixels


@pytest.mark.parametrize(
    ("keys", "levels"),
    [
        ({}, [1, 1, NAN, NAN, 0, 0]),
        ({"negate": "true"}, [0, NAN, NAN, 1, 1, 1]),
        ({"mode": "scale"}, [1, 1, 0.91, 0, 0, 0]),
        ({"mode": "Raw"}, [0, 0.89, 1]),
    ],
)
def test_occupancy_follows_map_servers_rules(ros_map, keys, levels):
    read = read_map(ros_map([[0, 89, 100, 205, 206, 255]], **keys)).picture["data"].levels
    assert read[0] == pytest.approx(levels, nan_ok=True)


def test_a_map_is_cropped_in_metres_and_its_crowd_goes_through_the_door(ros_map, rooms, tmp_path):
    scene, notes = import_file(ros_map(rooms, origin=[-1, 2, 0.5]))
    assert (scene.world.x, scene.world.y, "yaw" in notes[0]) == ((-0.5, 3.5), (2.25, 5.25), True)
    write_preset(scene, tmp_path / "a.toml")
    assert read_preset(tmp_path / "a.toml") == scene
    result = finish(build(scene, {"sampling.crowd": 500}), {"crowds"}, keep_going)
    frame = result.answer.solution.problem.frame
    xs, ys = (frame.restore(axis, result.crowds.steered[:, axis]) for axis in range(2))
    arrived = np.isfinite(result.crowds.arrivals)
    assert arrived.mean() > 0.98
    assert np.hypot(xs[-1] - scene.target.at[0], ys[-1] - scene.target.at[1])[arrived].max() < 0.4
    crossing = np.diff(xs > 1.525, axis=0)
    assert crossing.any(axis=0)[arrived].all()
    assert np.maximum(ys[1:], ys[:-1])[crossing].min() > 4.6


def test_the_radius_grows_walls_and_inflation_falls_off_from_them(ros_map, rooms):
    grown = {"picture.robot_radius": 0.2, "picture.inflation": 3, "picture.falloff": 0.25, "start.at": [0, 3]}
    scene = import_file(ros_map(rooms), grown).scene
    xs, ys = (np.arange(400) + 0.5) / 400, (np.arange(300) + 0.5) / 400
    x, y = -0.5 + 4 * xs, 2.25 + 4 * ys[:, None]
    distance = np.hypot(np.maximum(np.abs(x - 1.525) - 0.025, 0), np.maximum(y - 4.65, 0))
    walls = Field.of(scene, "cost.walls").sample(xs, ys, dtype=np.bool_)[0]
    assert (walls == (distance < 0.2))[np.abs(distance - 0.2) > 1e-3].all()
    cost = Field.of(scene, "cost.running").sample(xs, ys)[0]
    assert cost == pytest.approx(1 + 3 * np.exp(-np.maximum(distance - 0.2, 0) / 0.25), rel=2e-3)
    assert scene.start.at == (0, 3)


def test_no_coarse_sampling_misses_a_thin_wall(ros_map, rooms):
    walls = Field.of(import_file(ros_map(rooms)).scene, "cost.walls")
    for count in range(9, 100, 5):
        assert walls.sample((np.arange(count) + 0.5) / count, np.array([0.2]), dtype=np.bool_).any()


def test_an_array_keeps_its_costs_with_row_0_on_top(tmp_path):
    costs = np.array([[1, 2, 3], [np.inf, 5, -6]])
    np.save(tmp_path / "a.npy", costs)
    scene, xs, ys = import_file(tmp_path / "a.npy").scene, np.array([1, 3, 5]) / 6, np.array([1, 3]) / 6
    assert Field.of(scene, "cost.running").sample(xs, ys)[0].tolist() == [[0, 5, -6], [1, 2, 3]]
    assert Field.of(scene, "cost.walls").sample(xs, ys, dtype=np.bool_).sum() == 1


def test_sixteen_bits_transparency_a_palette_and_rotation_read_as_they_look(tmp_path):
    grey = np.array([[0, 51, 102], [153, 204, 255]], np.uint8)
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.pgm")
    Image.fromarray(np.dstack([0 * grey, 255 - grey])).save(tmp_path / "clear.png")
    paletted = Image.fromarray(5 - grey // 51)
    paletted.putpalette([level for level in range(255, -1, -51) for _ in "rgb"])
    paletted.save(tmp_path / "paletted.png")
    Image.fromarray(np.rot90(grey)).save(tmp_path / "turned.png", exif=turned)
    for path in tmp_path.iterdir():
        assert read_picture(path).picture["data"].levels == pytest.approx(1 - grey[::-1] / 255, abs=1e-6)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"resolution": None}, "map.yaml: resolution: is missing"),
        ({"resolution": "0,05"}, "resolution: should be a valid number"),
        ({"image": "other.pgm"}, "other.pgm: No such file"),
        ({"image": "map.yaml"}, "not a whole PNG"),
        ({"origin": "!!python/object/apply:os.getcwd []"}, "origin"),
        ({"negate": 1}, "all wall"),
    ],
)
def test_a_faulty_map_says_why(ros_map, keys, words):
    with pytest.raises(InputError, match=words):
        import_file(ros_map([[254, 254], [254, 254]], **keys))
