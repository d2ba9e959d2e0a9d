"""A grid from its plan to its folder."""

import time
from collections.abc import Sequence
from pathlib import Path

from mempoison.core.progress import Progress
from mempoison.sim.grids.execution import execute
from mempoison.sim.grids.folder import write_grid
from mempoison.sim.grids.jobs import Job, Jobs
from mempoison.sim.grids.plan import Plan
from mempoison.sim.grids.store import Store
from mempoison.sim.grids.workers import Workers
from mempoison.sim.run_folder import RUNS, file_name


class GridRun:
    def __init__(self, plan: Plan, folder: Path | None, plugins: Sequence[Path] = ()) -> None:
        self.plan, self.plugins = plan, plugins
        self.store = Store(folder or RUNS / f"grid-{file_name(plan.name)}")
        self.jobs = Jobs()
        self._by_cell = [self.jobs.add(cell.scenario, plan.seeds) for cell in plan.cells]

    def missing(self) -> list[Job]:
        return [job for job in self.jobs.by_key.values() if self.store.load(job) is None]

    def complete(self, workers: Workers, progress: Progress | None = None) -> None:
        """Run what is missing and write the results. Hold the store's lock while calling this."""
        started, missing = time.perf_counter(), self.missing()
        failures = execute(missing, self.store, workers, progress) if missing else {}
        loaded = {key: self.store.load(job) for key, job in self.jobs.by_key.items()}
        results = [
            {job.spec["seed"]: run for job in jobs if (run := loaded[job.key])}
            for jobs in self._by_cell
        ]
        fresh = [run for job in missing if (run := loaded[job.key])]
        seconds = {
            part: sum(run["seconds"][part] for run in fresh) for part in ("stepping", "total")
        }
        notes = {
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
        write_grid(self.store.folder, self.plan, results, self.plugins, notes)
