"""The finished runs in a grid's folder. A run is either wholly there or not there at all."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mempoison.core.errors import InputError, noting
from mempoison.core.files import write_atomically
from mempoison.sim.grids.jobs import Finished, Job

FINISHED = "finished"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._runs = folder / FINISHED
        in_use = folder.is_file() or any(folder.glob("*"))
        if in_use and not self._runs.is_dir():
            raise InputError(f"{folder}: holds something other than a grid. Choose another folder.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._runs.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._runs / "lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.folder}: another grid is running here.") from None
        with lock, noting(f"Finished runs are kept in {self.folder}."):
            yield

    def load(self, job: Job) -> dict[str, Any] | None:
        """The job's result, unless it has yet to run or its files are damaged."""
        try:
            checksum, result = json.loads(self._path(job, "json").read_bytes())
            outcomes = b"" if job.twin else self.outcomes(job)
        except (FileNotFoundError, TypeError, ValueError):
            return None
        return result if checksum == _checksum(result, outcomes) else None

    def outcomes(self, job: Job) -> bytes:
        return self._path(job, "npz").read_bytes()

    def save(self, job: Job, finished: Finished) -> None:
        if finished.outcomes:
            write_atomically(self._path(job, "npz"), finished.outcomes)
        checksum = _checksum(finished.result, finished.outcomes or b"")
        write_atomically(self._path(job, "json"), json.dumps([checksum, finished.result]))

    def _path(self, job: Job, suffix: str) -> Path:
        return self._runs / f"{job.key}.{suffix}"


def _checksum(result: Any, outcomes: bytes) -> int:
    return zlib.crc32(json.dumps(result).encode(), zlib.crc32(outcomes))
