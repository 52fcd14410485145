import presets
from lab.presenting.lessons import LESSONS
from tests.widgets.driving import PATIENCE

DEEDS = {
    "gamblers-ruin": {"start.at": [1.0]},
    "kramers": {"world.noise": 0.06},
    "duality": {"start.at": [0.8]},
    "rollouts": {"cost.lambda": 20},
    "dictionary": {"cost.lambda": 100},
    "pendulum": {"cost.lambda": 0.03},
    "detour": {"paint": [{"on": "cost.running", "value": 200, "radius": 0.15, "path": "0 -1.5, 0 1.5"}]},
    "spring": {"cost.lambda": 0.05},
    "hopf-cole": {"channel.bound": 1},
    "superpose": {"target.at": [2, -0.9]},
    "rejection": {"cost.lambda": 10},
    "mppi-dead-end": {"mppi.ending": "way"},
    "guidance": {"guidance.scale": 0},
    "free-energy": {"evidence.q": 0.74},
    "frozen-lake": {"grid.slip": 0},
    "risk-spring": {"risk.theta": 1.5},
}


def test_each_step_of_the_path_is_done_by_doing_it_and_not_before(qtbot, window):
    guide, session = window.guide, window.session

    def has_its_reading():
        answer = session.results.result.answer
        return bool(answer and answer.final and "…" not in guide.reading.text())

    guide.switch.trigger()
    for lesson in LESSONS:
        qtbot.waitUntil(lambda: has_its_reading() or not session.results.busy, timeout=PATIENCE)
        assert (guide.lesson, guide.done, guide.isVisible()) == (lesson, False, True)
        assert "…" not in guide.reading.text(), lesson.preset
        session.editing.edit({"cost.lambda": 1e-4} if "below 1.5" in lesson.task else DEEDS[lesson.preset])
        qtbot.waitUntil(lambda: guide.done or not session.results.busy, timeout=PATIENCE)
        assert guide.reading.text().startswith("✓"), guide.reading.text()
        guide.next.click()
    assert guide.isHidden()


def test_the_path_is_left_by_choosing_another_scene_and_resumed_at_the_next_launch(launch):
    window = launch("detour")
    window.guide.switch.trigger()
    window.guide.turn_to(3)
    window.library.open(presets.path_of("slot"))
    assert window.guide.isHidden()
    window.close()
    again = launch("detour")
    again.guide.switch.trigger()
    assert again.session.editing.document.source.stem == LESSONS[3].preset


def test_a_step_starts_afresh_and_leaves_earlier_play_alone(window):
    played = window.session.editing.document
    window.session.editing.edit({"cost.lambda": 0.01})
    window.guide.switch.trigger()
    window.guide.turn_to([lesson.preset for lesson in LESSONS].index("detour"))
    assert (window.session.editing.scene.cost.lambda_, played.scene.cost.lambda_) == (1, 0.01)
