import json
import random
import tomllib
from difflib import ndiff

import pytest

import presets
from lab.errors import InputError
from lab.files.document import ConflictError, Document
from lab.files.journal import Journal, recover
from lab.files.preset_file import read_preset, write_preset
from lab.files.sections import comments_in
from lab.scene.experiment_list import EXPERIMENTS
from lab.scene.text import parse_setting, plain, value_text

MINE = '''\
# My scene
title = 'Mine # not a comment'
about = """
[not a table]
"""
seed = 0   # lucky
cost.lambda   = 0.50  # tuned
cost.running = 2
start = { at = [ -1.0, 0 ], spread = 1e-1 }  # on the left

# The door
[[paint]]
on = ["cost.walls"]
radius = 0.10  # thin
path = "0 0, 0 1"

[ world ]
x = [
  -2,  # west
  2,   # east
]
"y" = [-2, 2]
noise = 0.25
horizon = 1
# horizon = 2

# The pond
[[paint]]
on = "cost.running"
value = 3
radius = 0.2
path = "1 1"

[parameters.k]
value = 1  # stiff

# The end
'''
WALL = {"on": "cost.walls", "radius": 0.3, "path": "1 0"}
WALL_LINES = ["+ [[paint]]", '+ on = "cost.walls"', "+ radius = 0.3", '+ path = "1 0"', "+ "]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.toml").write_bytes(MINE.encode())
    return tmp_path / "mine.toml"


def saved(path, changes, to=None):
    document = Document.open(path)
    document.edit(changes)
    document.save(to or path)
    assert read_preset(to or path) == document.scene
    return (to or path).read_bytes().decode()


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(
    ("changes", "lines"),
    [
        ({}, []),
        ({"cost.lambda": 2}, ["- cost.lambda   = 0.50  # tuned", "+ cost.lambda   = 2  # tuned"]),
        ({"cost.terminal": "x^2"}, ['+ cost.terminal = "x^2"']),
        ({"cost.running": None}, ["- cost.running = 2"]),
        ({"world.x": [-3, 2]}, ["-   -2,  # west", "+   -3,  # west"]),
        ({"world.cells": 64}, ["+ cells = 64"]),
        (
            {"start.at": [-1, 1]},
            [
                "- start = { at = [ -1.0, 0 ], spread = 1e-1 }  # on the left",
                "+ start = { at = [ -1.0, 1 ], spread = 1e-1 }  # on the left",
            ],
        ),
        ({"parameters.k": 2}, ["- value = 1  # stiff", "+ value = 2  # stiff"]),
        ({"paint.0.radius": 0.2}, ["- radius = 0.10  # thin", "+ radius = 0.2  # thin"]),
        ({"paint.2": WALL}, WALL_LINES),
        ({"view.time": 0.5}, ["+ ", "+ [view]", "+ time = 0.5"]),
    ],
)
def test_a_save_touches_only_the_lines_that_changed(path, changes, lines, mark, newline):
    path.write_bytes((before := mark + MINE.replace("\n", newline)).encode())
    after = saved(path, changes)
    assert sorted(line for line in ndiff(before.split(newline), after.split(newline)) if line[0] in "+-") == sorted(
        lines
    )


def test_comments_move_with_their_strokes_and_outlive_them(path, tmp_path):
    door, pond = read_preset(path).paint
    swapped = saved(path, {"paint": [pond, WALL, door]}, tmp_path / "as.toml")
    assert '# The pond\n[[paint]]\non = "cost.running"' in swapped
    assert '# The door\n[[paint]]\non = ["cost.walls"]\nradius = 0.10  # thin' in swapped
    assert path.read_text() == MINE
    assert "# The door\n# thin\n\n[ world ]" in saved(path, {"paint.0": None})


def test_any_run_of_edits_reads_back_and_loses_no_comment(path):
    edits = [
        *({"paint.0": None}, {"paint.0": WALL}, {"paint.1": WALL}, {"paint.2": WALL}, {"paint": None}),
        *({"parameters.k": None}, {"parameters.j": 2}, {"parameters.j.range": [0, 9]}, {"parameters": None}),
        *({"target": {"at": [1, 1]}}, {"target": None}, {"risk.theta": 0}, {"risk": None}, {"start.spread": 0}),
        *({"start.region": "x < -1"}, {"start.region": None}, {"world.x": [-3, 3]}, {"world.drift": ["y", "-x"]}),
        *({"title": 'a "b" \\ \x1b\x7f\n# λ'}, {"about": ""}, {"seed": 5}, {"seed": 0}, {"view.layers": []}),
        *({"tour.0": {"seconds": 1, "paint": WALL}}, {"tour.0.paint.radius": 1}, {"tour.0.paint": None}),
        *({"experiment": name} for name in ("steer", "mppi", "cures")),
    ]
    chance, document = random.Random(1), Document.open(path)
    for _ in range(150):
        for changes in chance.sample(edits, 3):
            try:
                document.edit(changes)
            except InputError:
                continue
        document.save(path)
        assert read_preset(path) == document.scene
        assert sorted(comments_in(text := path.read_text("utf-8"))) == sorted(comments_in(MINE))
        assert "cost.lambda   = 0.50  # tuned\n" in text


def test_inline_strokes_and_a_table_under_an_entry_keep_their_form(path):
    strokes = (
        "paint = [\n  {on='cost.walls', radius=1, path='0 0'}, # one\n  {on='cost.goal', radius=1, path='1 1'},\n]\n"
    )
    tour = "[[tour]]\nseconds = 1\n[[tour]]\n[tour.paint] # drawn\non = 'cost.walls'\nradius = 1\npath = '0 0'"
    path.write_text(
        f"{strokes}start.at = [-2, 2]\ncost.lambda = 1\n{MINE[MINE.index('[ world') : MINE.index('# The p')]}{tour}"
    )
    text = saved(path, {"paint.1.radius": 0.5, "paint.2": WALL, "tour.0": None, "tour.0.paint.radius": 2})
    assert "{on='cost.walls', radius=1, path='0 0'}, # one\n  {on='cost.goal', radius=0.5, path='1 1'}," in text
    assert text.endswith("[[tour]]\n[tour.paint] # drawn\non = 'cost.walls'\nradius = 2\npath = '0 0'")


@pytest.mark.parametrize("name", presets.names())
def test_each_shipped_preset_keeps_its_lines_through_its_suggestions(tmp_path, name):
    source, path = presets.path_of(name), tmp_path / "a.toml"
    assert saved(source, {}, path) == source.read_bytes().decode()
    for suggestion in read_preset(source).suggestions:
        path.write_text(source.read_text("utf-8").replace("\ntitle", "\n# mine\ntitle"), "utf-8")
        assert "\n# mine\ntitle" in saved(path, dict(map(parse_setting, suggestion.set)))


def test_a_scene_can_become_one_of_any_other_experiment(path):
    scenes = {(scene := read_preset(presets.path_of(name))).experiment: scene for name in presets.names()}
    assert scenes.keys() == set(EXPERIMENTS)
    document = Document.open(path)
    for scene in scenes.values():
        document.become(scene)
        document.save(path)
        assert read_preset(path) == scene
        assert path.read_text("utf-8").startswith("# My scene\ntitle = ")


@pytest.mark.parametrize(
    ("name", "changes"),
    [("lottery", {"sampling.crowd": 10_000}), ("duality", {"view.layers": ["cost", "passive", "steered"]})],
)
def test_a_value_that_is_the_default_only_elsewhere_is_written(tmp_path, name, changes):
    saved(presets.path_of(name), changes, tmp_path / "a.toml")
    write_preset(scene := read_preset(presets.path_of(name), changes), tmp_path / "b.toml")
    assert read_preset(tmp_path / "b.toml") == scene


def test_a_file_that_only_a_setting_makes_valid_keeps_its_comments(path):
    path.write_text(MINE.replace("noise = 0.25", "noise = -1"))
    Document.open(path, {"world.noise": 2}).save(path)
    assert (read_preset(path).world.noise, "= 0.50  # tuned" in path.read_text()) == (2, True)


def test_text_is_spelled_as_toml_reads_it():
    value = {"a.b": "".join(map(chr, range(300))) + "😀", "": [1e-7, 1e22, True, float("inf")]}
    assert tomllib.loads(f"v = {value_text(value)}")["v"] == value


THEIRS = MINE.replace("seed = 0", "seed = 9")


@pytest.mark.parametrize("content", [THEIRS, "title = ", MINE.replace("0.25", "-1"), None])
def test_a_changed_file_is_overwritten_only_once_that_very_change_is_known(path, content):
    document = Document.open(path)
    document.edit({"cost.lambda": 7})
    path.write_text(content) if content else path.unlink()
    with pytest.raises(ConflictError) as first:
        document.save(path)
    assert (path.read_text() if path.exists() else None) == content
    path.write_text(THEIRS.replace("= 9", "= 8") + "# theirs\n")
    with pytest.raises(ConflictError) as second:
        document.save(path, first.value.conflict)
    document.save(path, second.value.conflict)
    assert (read_preset(path), path.read_text()[-9:]) == (document.scene, "# theirs\n")


def test_a_comment_added_on_disk_is_kept_with_no_question(path):
    document = Document.open(path)
    document.edit({"seed": 1})
    path.write_text(MINE + "# later\n")
    document.save(path)
    assert path.read_text() == MINE.replace("seed = 0", "seed = 1") + "# later\n"


def test_a_reload_keeps_the_view_and_settings_that_the_file_left_alone(path):
    document = Document.open(path, {"seed": 4, "world.noise": 2})
    document.edit({"view.field": "cost"})
    path.write_text(THEIRS)
    document.reload(document.check_file().file)
    scene = document.scene
    assert (scene.seed, scene.world.noise, scene.view.field, document.modified) == (9, 2, "cost", False)


@pytest.mark.parametrize("crashes", [1, 2])
def test_restored_work_does_not_overwrite_what_changed_after_the_crash(path, tmp_path, crashes):
    document = Document.open(path)
    document.edit({"cost.lambda": 7})
    Journal(journal := tmp_path / "a.jsonl").follow(document)
    assert recover(journal).document.check_file() is None
    path.write_text(THEIRS)
    for _ in range(crashes):
        Journal(journal).follow(document := recover(journal).document)
    with pytest.raises(ConflictError):
        document.save(path)
    assert (document.scene.cost.lambda_, path.read_text()) == (7, THEIRS)


def test_a_journal_that_does_not_say_what_its_file_held_opens_and_asks(path, tmp_path):
    opening = {"source": str(path), "scene": {"format": 1} | plain(read_preset(path))}
    (tmp_path / "a.jsonl").write_text(json.dumps(opening) + '\n{"seed": 3}\n')
    document, whole = recover(tmp_path / "a.jsonl")
    assert (document.scene.seed, document.path, whole) == (3, path, True)
    with pytest.raises(ConflictError):
        document.save(path)
