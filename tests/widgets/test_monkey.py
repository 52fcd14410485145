from tests.widgets.monkey import Monkey


def test_a_short_run_of_the_monkey_breaks_nothing(window, tmp_path):
    monkey, first = Monkey(window, 0, tmp_path), window.session.results.revision
    for _ in range(150):
        monkey.act()
    assert window.session.results.revision > first + 20
