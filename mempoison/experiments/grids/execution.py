"""Running whatever a grid still lacks: each twin first, then the runs that share it."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path

from mempoison.agents.llm import ModelError
from mempoison.core.errors import InputError
from mempoison.core.progress import Progress
from mempoison.experiments.grids.jobs import Finished, Job
from mempoison.experiments.grids.store import FinishedRuns
from mempoison.experiments.grids.workers import LocalPool, Workers


def choose_workers(
    processes: int | None, scheduler: str | None, inputs: Iterable[str], plugins: Sequence[Path]
) -> Workers:
    if scheduler is None:
        import loky

        processes = processes or loky.cpu_count()
        return LocalPool(processes, plugins) if processes > 1 else Workers()
    try:
        from mempoison.experiments.grids.cluster import Cluster
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install mempoison's `dask` extra.") from error
    return Cluster(scheduler, list(inputs), plugins)


def execute(
    jobs: Sequence[Job], store: FinishedRuns, workers: Workers, progress: Progress | None
) -> dict[str, str]:
    """Run the jobs into the store. Returns why each one that failed did, by its key."""
    keys, failures, done = {job.key for job in jobs}, dict[str, str](), 0
    ready, waiting = deque[Job](), defaultdict[str, list[Job]](list)
    for job in jobs:
        (waiting[job.twin.key] if job.twin and job.twin.key in keys else ready).append(job)
    running: dict[Future[Finished], Job] = {}
    suspects = deque[Job]()  # under way when a worker died: each is tried once more, alone
    tries = Counter[str]()
    stop: ModelError | None = None
    workers.prepare(jobs)
    while running or ((ready or suspects) and not stop):
        queue, room = (suspects, 1) if suspects else (ready, workers.capacity)
        alone = any(tries[job.key] > 1 for job in running.values())
        if queue and len(running) < room and not (stop or alone):
            job = queue.popleft()
            tries[job.key] += 1
            future = workers.submit(job, store.outcomes(job.twin) if job.twin else None)
            running[future] = job
            if not future.done():
                continue
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job, error = running.pop(future), future.exception()
            if error is None:
                store.save(job, future.result())
                ready.extend(waiting.pop(job.key, []))
                done += 1
            elif isinstance(error, ModelError):
                stop = error
            elif isinstance(error, BrokenExecutor) and tries[job.key] == 1:
                suspects.append(job)
            else:
                failures[job.key] = cause = _cause(error)
                orphans = waiting.pop(job.key, [])
                failures |= {j.key: f"its clean twin failed: {cause}" for j in orphans}
            if progress:
                progress(done + len(failures), len(jobs))
    if stop:
        raise ModelError(f"{stop}\n{len(jobs) - done} runs are left; finished ones are kept.")
    return failures


def _cause(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor):
        return "its process died, perhaps for lack of memory"
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
