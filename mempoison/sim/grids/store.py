"""The finished runs in a grid's folder. A run is either wholly there or not there at all."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mempoison.core.errors import InputError
from mempoison.core.files import write_atomically
from mempoison.sim.grids.jobs import Finished, Job

FINISHED = "finished"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._runs = folder, folder / FINISHED
        if (
            folder.exists()
            and not self._runs.is_dir()
            and (folder.is_file() or any(folder.iterdir()))
        ):
            raise InputError(f"{folder}: holds something other than a grid. Choose another folder.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._runs.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._runs / "lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.folder}: another grid is running here.") from None
        with lock:
            yield

    def load(self, job: Job) -> dict[str, Any] | None:
        """The job's result, unless it has yet to run or its files are damaged."""
        try:
            result = json.loads(self._path(job, "json").read_bytes())
            intact = job.twin or self._path(job, "npz").stat().st_size == result["outcome_bytes"]
        except (FileNotFoundError, ValueError):
            return None
        return result if intact else None

    def outcomes(self, job: Job) -> bytes:
        return self._path(job, "npz").read_bytes()

    def save(self, job: Job, finished: Finished) -> None:
        if finished.outcomes:
            write_atomically(self._path(job, "npz"), finished.outcomes)
            finished.result["outcome_bytes"] = len(finished.outcomes)
        write_atomically(self._path(job, "json"), json.dumps(finished.result))

    def _path(self, job: Job, suffix: str) -> Path:
        return self._runs / f"{job.key}.{suffix}"
