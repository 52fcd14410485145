"""Two cores for two jobs. Plain threads over kernels that release the lock are safe under any threading layer."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor


def side_by_side[Done, Job](work: Callable[[Job], Done], jobs: Sequence[Job], worthwhile: bool) -> list[Done]:
    """`work` on each job. If it is `worthwhile`, the last runs on this thread while the others run on their own."""
    if not worthwhile or len(jobs) < 2:
        return [work(job) for job in jobs]
    # A new thread, unlike one from a standing pool, inherits this one's priority.
    with ThreadPoolExecutor(len(jobs) - 1) as pool:
        others = [pool.submit(work, job) for job in jobs[:-1]]
        last = work(jobs[-1])
        return [*(other.result() for other in others), last]
