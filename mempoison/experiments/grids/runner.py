"""A grid from its plan to its folder."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mempoison.core.errors import InputError
from mempoison.core.progress import Progress
from mempoison.experiments.grids.execution import execute
from mempoison.experiments.grids.folder import write_grid
from mempoison.experiments.grids.jobs import Job, Jobs, hash_of
from mempoison.experiments.grids.occupancy import default_folders, obstacle
from mempoison.experiments.grids.plan import Plan
from mempoison.experiments.grids.store import FinishedRuns
from mempoison.experiments.grids.summary import CellRuns
from mempoison.experiments.grids.workers import Workers


class GridRun:
    def __init__(self, plan: Plan, folder: Path | None, plugins: Sequence[Path] = ()) -> None:
        self.plan, self.plugins, self.jobs = plan, plugins, Jobs()
        self._by_cell = [self.jobs.add(cell.scenario, plan.seeds) for cell in plan.cells]
        # No code enters these, so that a grid stays the same when a plugin is mended.
        self._hashes = [hash_of([c.labels, self.jobs.content(c.scenario)]) for c in plan.cells]
        folders = [folder] if folder else default_folders(plan.name, {*self._hashes}, plan.seeds)
        self.store = FinishedRuns(*folders)

    def check_folder(self) -> None:
        if reason := obstacle(self.store.folder, {*self._hashes}, self.plan.seeds):
            raise InputError(f"{self.store.folder}: {reason}. Choose another folder.")

    def missing(self) -> list[Job]:
        return [job for job in self.jobs.by_key.values() if self.store.load(job) is None]

    def complete(self, workers: Workers, progress: Progress | None = None) -> None:
        """Run what is missing and write the results. Hold the store's lock while calling this."""
        self.check_folder()  # another grid may have finished here since it was planned
        cells, account = self.run_missing(workers, progress)
        write_grid(self.store.folder, self.plan, self._hashes, cells, self.plugins, account)

    def run_missing(
        self, workers: Workers, progress: Progress | None = None
    ) -> tuple[list[CellRuns], dict[str, Any]]:
        """Each cell's runs, and an account of the work. Hold the lock for this too."""
        started, missing = time.perf_counter(), self.missing()
        failures = execute(missing, self.store, workers, progress) if missing else {}
        loaded = {key: self.store.load(job) for key, job in self.jobs.by_key.items()}
        cells = [
            CellRuns(
                cell.labels,
                bool(cell.scenario.attacks),
                self.plan.seeds,
                {job.spec["seed"]: run for job in jobs if (run := loaded[job.key])},
                {job.spec["seed"]: failures[job.key] for job in jobs if job.key in failures},
            )
            for cell, jobs in zip(self.plan.cells, self._by_cell, strict=True)
        ]
        fresh = [run for job in missing if (run := loaded[job.key])]
        seconds = {
            part: sum(run["seconds"][part] for run in fresh) for part in ("stepping", "total")
        }
        return cells, {
            "ran": len(fresh),
            "reused": len(loaded) - len(missing),
            "failed": [
                {"run": job.label, "error": failures[job.key]}
                for job in missing
                if job.key in failures
            ],
            "seconds": seconds | {"wall": time.perf_counter() - started},
            "inputs": self.jobs.files,
        }
