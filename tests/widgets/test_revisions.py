"""No plot or figure combines two revisions of the scene."""

from dataclasses import fields, replace

import pytest

import presets
from lab import experiments
from lab.files.document import same_answer
from lab.files.preset_file import read_preset
from lab.scene.keys import field_at, read_key
from tests.widgets.driving import PATIENCE
from widgets.render import picture
from widgets.render.figure import Figure
from widgets.render.picture import Picture
from widgets.render.size import Size

ONE_OF_EACH = {read_preset(presets.path_of(name)).experiment: name for name in reversed(presets.names())}
ONE_OF_EACH |= {"steer": "rejection", "steer with risk": "risk-spring"}
LESS = {"mppi.episodes": 2, "mppi.samples": 32, "cures.budget": 200_000}


@pytest.fixture
def makers(monkeypatch):
    """The scenes that each part of a result was yielded for, by the part's identity."""
    made, run = {}, experiments.run

    def tagging(scene, *rest):
        for update in run(scene, *rest):
            for part in vars(update.result).values():
                made.setdefault(id(part), (part, []))[1].append(scene)
            yield update

    monkeypatch.setattr(experiments, "run", tagging)
    yield made
    assert made


def strangers(state, makers):
    """The parts of a moment's result that belong to another scene than its own."""
    parts = {each.name: getattr(state.result, each.name) for each in fields(state.result)}
    return [
        name
        for name, part in parts.items()
        if part is not None and id(part) in makers and not any(same_answer(state.scene, s) for s in makers[id(part)][1])
    ]


def settled(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.results.busy, timeout=PATIENCE)
    assert not window.session.results.fault


@pytest.mark.parametrize("name", ONE_OF_EACH.values())
def test_through_a_drag_each_panel_and_the_crowds_are_of_one_revision_and_never_empty(
    qtbot, launch, makers, monkeypatch, name
):
    window = launch(name, changes=LESS)
    session, scene, mixed, emptied, seen = window.session, window.session.editing.scene, set(), set(), set()
    session.editing.edit({"view.panels": list(session.view.panels), "view.layers": list(session.view.layers)})
    cards = window.panels.cards
    full = {name for name, widget in cards.items() if widget.card.rows or widget.card.plots}
    session.results.changed.connect(
        lambda: emptied.update(name for name in full if not (cards[name].card.rows or cards[name].card.plots))
    )

    def spy(name, make):
        def watched(state):
            mixed.update((name, part) for part in strangers(state, makers))
            seen.add(name)
            return make(state)

        return watched

    draw = picture.draw_plot

    def draw_plot(context):
        for state in (context.state, context.state.as_answered):
            mixed.update(("canvas", part) for part in strangers(state, makers))
        seen.add("canvas")
        return draw(context)

    for name, card in window.panels.cards.items():
        card.panel = replace(card.panel, make=spy(name, card.panel.make))
    monkeypatch.setattr(picture, "draw_plot", draw_plot)
    session.results.changed.connect(window.canvas.repaint)
    key = next(key for key in ("cost.lambda", "world.noise", "option.volatility") if field_at(type(scene), key))
    for factor in (1.02, 1.04, 1.06):
        session.editing.apply({key: read_key(scene, key) * factor}, "drag")
        window.canvas.repaint()
        qtbot.wait(30)
    settled(qtbot, window)
    assert (mixed, emptied, seen) == (set(), set(), {"canvas", *session.view.panels})
    assert (
        {card.revision for card in window.panels.cards.values()}
        == {session.results.shown.revision}
        == {session.results.revision}
    )

    # The canvas draws from a newer answer whatever says that it needs no more, so that must be true.
    # That answer's own crowds, if it has them yet, set the range of the colours.
    monkeypatch.setattr(picture, "draw_plot", draw)
    state, read = session.render_state(0.5), set()

    class Watched(type(state.result)):
        horizon = None

        def __getattribute__(self, name):
            read.add(name)
            return super().__getattribute__(name)

    ahead = replace(state, result=Watched(**vars(state.result)))
    figure = Figure(Size(640, 360), session.display.theme, {})
    for field in session.view.shadings:
        viewed = replace(figure, view={"view.field": field, "view.panels": []}).viewed(state.scene)
        figure.image(figure.sheet(viewed), replace(state, scene=viewed, newest=replace(ahead, scene=viewed)), Picture())
    assert read & vars(state.result).keys() <= {"answer", "crowds", "exact"}


def test_a_new_crowd_is_never_held_against_old_survivors(qtbot, launch):
    window = launch("rejection")
    window.playback.seek(0.7)
    card, distances = window.panels.cards["same-law"], []
    window.session.results.changed.connect(
        lambda: distances.extend(
            float(row.figure.split(" ")[0]) for row in card.card.rows if row.label == "KS distance"
        )
    )
    window.session.editing.edit({"cost.lambda": 30})
    settled(qtbot, window)
    assert len(distances) > 3
    assert max(distances) < 0.2  # the limit is 0.14, and across the two revisions it is 0.67


def test_the_particles_chance_is_plotted_at_the_start_that_they_left_from(qtbot, launch):
    window = launch("gamblers-ruin")
    card, dots = window.panels.cards["exits"], set()

    def look():
        exact, dot = card.card.plots[0].series
        dots.add((dot.x[0], abs(dot.y[0] - exact.y[abs(exact.x - dot.x[0]).argmin()]) < 0.06))

    window.session.results.changed.connect(look)
    before, (low, high) = window.session.editing.scene.start.at[0], window.session.editing.scene.world.x
    window.session.editing.edit({"start.at": (after := low + 0.8 * (high - low))})
    settled(qtbot, window)
    assert dots == {(before, True), (after, True)}


def test_a_panel_that_is_left_behind_fades_until_it_catches_up(qtbot, launch, monkeypatch):
    window = launch("rejection")
    card = window.panels.cards["ledger"]
    with monkeypatch.context() as patch:
        patch.setattr(window.session.results._worker, "submit", lambda *_: None)
        window.session.editing.edit({"cost.lambda": 3})
        assert not card.stale
        qtbot.waitUntil(lambda: card.stale)
    window.session.editing.edit({"cost.lambda": 4})
    settled(qtbot, window)
    assert not card.stale


def test_with_risk_the_crowd_meets_its_own_density_and_no_survivors(launch):
    window = launch("risk-spring", changes={"risk.theta": 1.5, "sampling.crowd": 20_000, "view.panels": "same-law"})
    window.playback.seek(0.6)
    ((steered, exact),) = (plot.series for plot in window.panels.cards["same-law"].card.plots)
    assert (steered.label, exact.label, window.session.results.result.kept.count) == ("steered", "exact", 0)
    assert abs((steered.y - exact.y).cumsum()).max() / exact.y.sum() < 0.015
