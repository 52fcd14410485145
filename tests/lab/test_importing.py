import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from lab.errors import InputError
from lab.experiments import report
from lab.experiments.steer.run import finish
from lab.fields.field import Field
from lab.files.preset_file import read_preset, write_preset
from lab.importing import import_file
from lab.importing.readers import read_picture
from lab.importing.ros import read_map
from lab.scene.edits import build
from lab.scene.keys import read_key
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


def levels_of(path):
    return read_map(path).picture["data"].levels


@pytest.mark.parametrize(
    ("pixels", "keys", "levels"),
    [
        ([(205, 205, 205, 255), (254, 254, 254, 254), (0, 0, 0, 0), (0, 0, 0, 255)], {}, [NAN, NAN, NAN, 1]),
        ([(255, 255, 0), (0, 255, 0), (255, 0, 255), (255, 0, 0)], {}, [0, NAN, NAN, 1]),
        ([204, 203, 103, 102], {"free_thresh": 0.2, "occupied_thresh": 0.6}, [0, NAN, NAN, 1]),
        ([128, 0], {"free_thresh": 0.65, "occupied_thresh": 0.196}, [0, 1]),
        ([0, 255], {"negate": 2}, [0, 1]),
    ],
    ids=["opacity", "luma", "on a threshold", "swapped thresholds", "any integer negates"],
)
def test_a_pixel_is_read_as_nav2_reads_it(ros_map, pixels, keys, levels):
    assert levels_of(ros_map([[pixels[-1], *pixels]], **keys))[0, 1:] == pytest.approx(levels, nan_ok=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2, 0]", "2, -nan]"),
        ("2, 0]", "2, .NaN]"),
        ("2, 0]", "2, -nan(ind)]"),
        ("image", "%YAML:1.0\n---\nimage"),
        ("image", "\ufeff%YAML:1.0\r\nimage"),
        (": ", ":\t"),
        ("\n", "\t# a remark\n"),
        (" [-1, 2, 0]", "\n\t- -1\n\t- 2\n\t- 0"),
        ("0.196\n", "0.196\n---\n"),
        ("map.png", "/home/robot/maps/map.png"),
    ],
)
def test_a_description_may_be_written_as_ros_tools_write_it(ros_map, rooms, old, new):
    path = ros_map(rooms)
    plain = read_map(path).picture
    path.write_bytes(path.read_text().replace(old, new).encode())
    assert read_map(path).picture == plain
    assert "yaw" not in "".join(read_map(path).notes)


@pytest.mark.parametrize("name", ["a.bmp", "a.tif", "a.gif", "a.pgm", "deep.tiff"])
def test_a_maps_image_may_be_in_any_usual_format(ros_map, rooms, tmp_path, name):
    Image.fromarray(rooms.astype(np.uint16) * 257 if "deep" in name else rooms.astype(np.uint8)).save(tmp_path / name)
    assert read_map(ros_map(rooms, image=name)).picture == read_map(ros_map(rooms)).picture


def test_a_tiffs_unlabelled_channel_is_alpha(ros_map, tmp_path):
    pixels = bytes([254, 254, 254, 255, 254, 254, 254, 0, 0, 0, 0, 255])
    Image.frombytes("RGBX", (3, 1), pixels).save(tmp_path / "a.tif")
    assert levels_of(ros_map([[0]], image="a.tif"))[0] == pytest.approx([0, NAN, 1], nan_ok=True)


def test_merging_the_cells_of_a_long_map_keeps_its_walls_and_its_unknown_ground(ros_map):
    pixels = np.full((2, 3000), 254)
    pixels[0, [100, 201]], pixels[1, 200] = 205, 0
    assert levels_of(ros_map(pixels))[0, [49, 50, 100]] == pytest.approx([0, NAN, 1], nan_ok=True)


def test_merging_leaves_a_thin_strip_as_wide_as_it_is(ros_map):
    assert read_map(ros_map(np.full((1, 10_000), 254))).picture["y"] == [2, 2.05]


@pytest.mark.parametrize("margin", [0, 10])
def test_beyond_a_map_is_wall_whether_or_not_it_was_cropped(ros_map, margin):
    path = ros_map(np.pad(np.full((16, 60), 254), margin, constant_values=205))
    with pytest.raises(InputError, match=r"radius 0\.5 does not fit"):
        import_file(path, {"picture.robot_radius": 0.5})
    # From the middle of a strip 0.6 m wide, a path lasts 0.3²/2T on average.
    middle = [0.5 + margin * 0.05, 2.4 + margin * 0.05]
    scene = import_file(path, {"picture.robot_radius": 0.1, "start.at": middle, "world.noise": 0.01}).scene
    waiting = {"experiment": "exit", "cost.running": None, "target": None, "sampling": {"crowd": 10}}
    assert report(build(scene, waiting)).readouts["mean_exit_time"] == pytest.approx(4.5, rel=0.02)


def test_a_picture_that_does_not_say_so_has_no_wall_beyond_it(ros_map):
    scene = build(import_file(ros_map(np.full((16, 60), 254))).scene, {"picture.outside": None})
    assert Field.of(scene, "cost.walls").is_zero


@pytest.mark.parametrize("experiment", ["steer", "grid"])
@pytest.mark.parametrize("door", [0, 254])
def test_the_trip_is_inside_the_building_when_the_outside_is_free_too(ros_map, door, experiment):
    """An L of 60 by 60 cells, in a larger yard with a crate in each of two corners."""
    floor = np.zeros((150, 150), bool)
    floor[45:105, 45:70] = floor[80:105, 45:105] = True
    pixels = np.where(ndimage.binary_dilation(floor) & ~floor, 0, 254)
    pixels[44, 52:62], pixels[5:7, 5:7], pixels[140:142, 140:142] = door, 0, 0
    cells = {"grid.size": [150, 150]} if experiment == "grid" else {}
    scene = import_file(ros_map(pixels[::-1], origin=[0, 0, 0], resolution=1), {"experiment": experiment} | cells).scene
    ends = np.array([scene.start.at, scene.target.at if read_key(scene, "target") else scene.paint[0].path.points[0]])
    assert floor[*ends.astype(int).T[::-1]].all()
    assert np.hypot(*(ends[0] - ends[1])) > 45


def test_crates_in_a_field_are_no_building(ros_map):
    pixels = np.full((100, 100), 254)
    for corner in (10, 75):
        pixels[corner : corner + 15, corner : corner + 15] = np.pad(np.full((13, 13), 254), 1)
    scene = import_file(ros_map(pixels)).scene
    assert np.hypot(*np.subtract(scene.start.at, scene.target.at)) > 4


def test_a_map_is_cropped_in_metres_and_its_crowd_goes_through_the_door(ros_map, rooms, tmp_path):
    scene, notes = import_file(ros_map(rooms, origin=[-1, 2, 0.5]))
    assert (scene.world.x, scene.world.y, "yaw" in notes[0]) == ((-0.55, 3.55), (2.2, 5.3), True)
    assert (scene.picture.x, scene.picture.y) == ((-0.5, 3.5), (2.25, 5.25))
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
    xs, ys = (np.arange(410) + 0.5) / 410, (np.arange(310) + 0.5) / 410
    x, y = -0.55 + 4.1 * xs, 2.2 + 4.1 * ys[:, None]
    distance = np.hypot(np.maximum(np.abs(x - 1.525) - 0.025, 0), np.maximum(y - 4.65, 0))
    distance = np.minimum(distance, np.minimum(2 - np.abs(x - 1.5), 1.5 - np.abs(y - 3.75)))
    walls = Field.of(scene, "cost.walls").sample(xs, ys, dtype=np.bool_)[0]
    assert (walls == (distance < 0.2))[np.abs(distance - 0.2) > 1e-3].all()
    cost = Field.of(scene, "cost.running").sample(xs, ys)[0]
    assert cost[~walls] == pytest.approx(1 + 3 * np.exp(-(distance[~walls] - 0.2) / 0.25), rel=2e-3)
    assert scene.start.at == (0, 3)


def test_no_coarse_sampling_misses_a_thin_wall(ros_map, rooms):
    walls = Field.of(import_file(ros_map(rooms)).scene, "cost.walls")
    for count in range(9, 100, 5):
        row = walls.sample((np.arange(count) + 0.5) / count, np.array([0.2]), dtype=np.bool_)[0, 0]
        assert (row[0], row[2:-2].any(), row[-1]) == (True, True, True)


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
    (tmp_path / "deep.pgm").write_bytes(b"P5 3 2 65535\n" + grey.repeat(2).tobytes())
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
