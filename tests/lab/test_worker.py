import queue
import time

from lab.worker import Worker


def test_an_edit_cancels_refinement_but_not_the_field_or_the_crowd():
    def experiment(scene, checkpoint):
        for name in ("field", "crowd", "panels"):
            checkpoint()
            yield {name: scene}
        while scene == "endless":
            checkpoint()
            time.sleep(0.001)

    news = queue.Queue()
    worker = Worker(news.put, experiment)
    try:
        worker.submit("endless", 1)
        assert [news.get(timeout=10).parts for _ in range(3)] == [
            {name: "endless"} for name in ("field", "crowd", "panels")
        ]
        worker.submit("brief", 2)
        assert [news.get(timeout=10).parts for _ in range(4)] == [
            {"field": "brief"},
            {"crowd": "brief"},
            {"panels": "brief"},
            {},
        ]
    finally:
        worker.close()


def test_a_fault_is_published():
    def experiment(scene, checkpoint):
        yield {"field": 1 / scene}

    news = []
    Worker(news.append, experiment, synchronous=True).submit(0, 1)
    assert isinstance(news[0].fault, ZeroDivisionError)
