"""No plot or figure combines two revisions of the scene."""

from dataclasses import fields, replace

import pytest

import presets
from lab import experiments
from lab.document import same_answer
from lab.files.preset_file import read_preset
from lab.scene.keys import read_key
from tests.widgets.driving import PATIENCE
from widgets.canvas import picture
from widgets.canvas.picture import Picture
from widgets.render.figure import Figure
from widgets.render.size import Size

ONE_OF_EACH = {read_preset(presets.path_of(name)).experiment: name for name in reversed(presets.names())}
ONE_OF_EACH |= {"steer": "rejection", "steer with risk": "risk-spring"}
LESS = {"mppi.episodes": 2, "mppi.samples": 32}


@pytest.fixture
def makers(monkeypatch):
    """The scenes that each part of a result was yielded for, by the part's identity."""
    made, resume = {}, experiments.resume

    def tagging(scene, *rest):
        for parts in resume(scene, *rest):
            for part in parts.values():
                made.setdefault(id(part), (part, []))[1].append(scene)
            yield parts

    monkeypatch.setattr(experiments, "resume", tagging)
    return made


def strangers(moment, makers):
    """The parts of a moment's result that belong to another scene than its own."""
    parts = {each.name: getattr(moment.result, each.name) for each in fields(moment.result)}
    return [
        name
        for name, part in parts.items()
        if part is not None
        and id(part) in makers
        and not any(same_answer(moment.scene, s) for s in makers[id(part)][1])
    ]


def settled(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.busy, timeout=PATIENCE)
    assert not window.session.fault


@pytest.mark.parametrize("name", ONE_OF_EACH.values())
def test_through_a_drag_each_panel_and_the_crowds_are_of_one_revision_and_never_empty(
    qtbot, launch, makers, monkeypatch, name
):
    window = launch(name, changes=LESS)
    session, scene, mixed, emptied, seen = window.session, window.session.scene, set(), set(), set()
    session.edit({"view.panels": list(session.view.panels), "view.layers": list(session.view.layers)})
    cards = window.panels.cards
    full = {name for name, widget in cards.items() if widget.card.rows or widget.card.plots}
    session.result_changed.connect(
        lambda: emptied.update(name for name in full if not (cards[name].card.rows or cards[name].card.plots))
    )

    def spy(name, make):
        def watched(moment):
            mixed.update((name, part) for part in strangers(moment, makers))
            seen.add(name)
            return make(moment)

        return watched

    draw = picture.draw_plot

    def draw_plot(stage):
        for moment in (stage.moment, stage.moment.as_answered):
            mixed.update(("canvas", part) for part in strangers(moment, makers))
        seen.add("canvas")
        return draw(stage)

    for name, card in window.panels.cards.items():
        card.panel = replace(card.panel, make=spy(name, card.panel.make))
    monkeypatch.setattr(picture, "draw_plot", draw_plot)
    session.result_changed.connect(window.canvas.repaint)
    key = next(key for key in ("cost.lambda", "world.noise", "option.volatility") if scene.kind.reads(key))
    for factor in (1.02, 1.04, 1.06):
        session.apply({key: read_key(scene, key) * factor}, "drag")
        window.canvas.repaint()
        qtbot.wait(30)
    settled(qtbot, window)
    assert (mixed, emptied, seen) == (set(), set(), {"canvas", *session.view.panels})
    assert {card.revision for card in window.panels.cards.values()} == {session.shown.revision} == {session.revision}

    # The canvas draws from a newer answer whatever says that it needs no more, so that must be true.
    monkeypatch.setattr(picture, "draw_plot", draw)
    moment, read = session.moment(0.5), set()

    class Watched(type(moment.result)):
        horizon = None

        def __getattribute__(self, name):
            read.add(name)
            return super().__getattribute__(name)

    ahead = replace(moment, result=Watched(**vars(moment.result)))
    figure = Figure(Size(640, 360), session.theme, {})
    for field in session.view.shadings:
        viewed = replace(figure, view={"view.field": field, "view.panels": []}).viewed(moment.scene)
        figure.image(
            figure.sheet(viewed), replace(moment, scene=viewed, newest=replace(ahead, scene=viewed)), Picture()
        )
    assert read & vars(moment.result).keys() <= {"answer"}


def test_a_new_crowd_is_never_held_against_old_survivors(qtbot, launch):
    window = launch("rejection")
    window.playback.seek(0.7)
    card, distances = window.panels.cards["same-law"], []
    window.session.result_changed.connect(
        lambda: distances.extend(float(row.figure.split(";")[0]) for row in card.card.rows if row.label == "Apart by")
    )
    window.session.edit({"cost.lambda": 30})
    settled(qtbot, window)
    assert len(distances) > 3
    assert max(distances) < 0.2  # luck allows 0.14, and across the two revisions it is 0.67


def test_the_particles_chance_is_plotted_at_the_start_that_they_left_from(qtbot, launch):
    window = launch("gamblers-ruin")
    card, dots = window.panels.cards["exits"], set()

    def look():
        exact, dot = card.card.plots[0].series
        dots.add((dot.x[0], abs(dot.y[0] - exact.y[abs(exact.x - dot.x[0]).argmin()]) < 0.06))

    window.session.result_changed.connect(look)
    before, (low, high) = window.session.scene.start.at[0], window.session.scene.world.x
    window.session.edit({"start.at": (after := low + 0.8 * (high - low))})
    settled(qtbot, window)
    assert dots == {(before, True), (after, True)}


def test_a_panel_that_is_left_behind_fades_until_it_catches_up(qtbot, launch, monkeypatch):
    window = launch("rejection")
    card = window.panels.cards["ledger"]
    with monkeypatch.context() as patch:
        patch.setattr(window.session._worker, "submit", lambda *_: None)
        window.session.edit({"cost.lambda": 3})
        assert not card.stale
        qtbot.waitUntil(lambda: card.stale)
    window.session.edit({"cost.lambda": 4})
    settled(qtbot, window)
    assert not card.stale


def test_with_risk_the_crowd_meets_its_own_density_and_no_survivors(launch):
    window = launch("risk-spring", changes={"risk.theta": 1.5, "sampling.crowd": 20_000, "view.panels": "same-law"})
    window.playback.seek(0.6)
    ((steered, exact),) = (plot.series for plot in window.panels.cards["same-law"].card.plots)
    assert (steered.label, exact.label, window.session.result.kept.count) == ("steered", "exact", 0)
    assert abs((steered.y - exact.y).cumsum()).max() / exact.y.sum() < 0.015
