"""A grid's jobs on a Dask cluster whose workers share no disk with this machine."""

import copy
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from mempoison.core.cache import DiskCache, recording
from mempoison.core.errors import InputError
from mempoison.core.plugins import load_plugins
from mempoison.experiments.grids.jobs import Finished, Job, carry_out, code_version
from mempoison.experiments.grids.workers import Workers, warm_up
from mempoison.inputs.documents import file_settings

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 120


class Supplies(WorkerPlugin):
    """Input files, plugins and cached set-up, for every worker, including any that join later."""

    def __init__(self, inputs: list[str], plugins: list[str], cached: dict[str, dict]) -> None:
        self.name = f"mempoison-{uuid.uuid4().hex}"
        self.contents = {path: Path(path).read_bytes() for path in [*inputs, *plugins]}
        self.plugins, self.cached = plugins, cached
        self.copies: dict[str, Path] = {}

    def setup(self, worker: Any) -> None:
        for number, (path, content) in enumerate(self.contents.items()):
            self.copies[path] = Path(
                worker.local_directory, self.name, str(number), Path(path).name
            )
            self.copies[path].parent.mkdir(parents=True, exist_ok=True)
            self.copies[path].write_bytes(content)
        for name, entries in self.cached.items():
            DiskCache(name).put(entries)
        load_plugins(self.copies[path] for path in self.plugins)


class Cluster(Workers):
    """Jobs that call a model stay in this process, with the key, the reply cache and the budget."""

    def __init__(self, address: str, inputs: Sequence[str], plugins: Sequence[Path]) -> None:
        self._inputs, self._plugins = list(inputs), [str(path) for path in plugins]
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {address}: cannot connect ({error}).") from error
        self._supplies: Supplies | None = None

    def prepare(self, jobs: Sequence[Job]) -> None:
        with recording() as cached:
            sent = [job for job in jobs if job.portable and not job.calls_model]
            warm_up(sent, ("world", "embedder", "attacks", "seed"))
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError as error:
            raise InputError("the Dask scheduler has no workers. Start some.") from error
        self._supplies = Supplies(self._inputs, self._plugins, cached)
        self._client.register_plugin(self._supplies)
        self._executor = self._client.get_executor(pure=False)
        self.capacity = 4 * max(sum(self._client.nthreads().values()), 2)

    def submit(self, job: Job, twin: bytes | None) -> Future[Finished]:
        if job.calls_model or not job.portable:
            return super().submit(job, twin)
        assert self._supplies
        return self._executor.submit(
            _on_worker, self._supplies.name, code_version(), job.spec, twin
        )

    def close(self) -> None:
        if self._supplies:
            self._client.unregister_worker_plugin(self._supplies.name)
        self._client.close()


def _on_worker(supplies: str, version: str, spec: dict[str, Any], twin: bytes | None) -> Finished:
    if version != code_version():
        raise InputError("a Dask worker has other versions of Python, mempoison or its libraries.")
    plugin, spec = get_worker().plugins[supplies], copy.deepcopy(spec)
    assert isinstance(plugin, Supplies)
    for holder, key in file_settings(spec):
        holder[key] = str(plugin.copies[holder[key]])
    return carry_out(spec, twin)
