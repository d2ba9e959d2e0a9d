"""Calling the user's agents, sync or async, so that a failure or a hang stops the run by name."""

import asyncio
import inspect
import threading
import weakref
from collections.abc import Iterable
from concurrent.futures import wait
from typing import Any

from mempoison.agents.agent import MemoryAgent
from mempoison.core.errors import InputError
from mempoison.core.plugins import describe_failure


class AgentError(InputError):
    """A plugged-in agent failed, or took too long."""


class Caller:
    """All calls run on one thread, whose event loop lasts for the run. So what an agent opens in
    `setup` works in `respond`, async calls overlap, and a notebook's own loop is left alone."""

    def __init__(self) -> None:
        self._loop = loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=[loop], daemon=True).start()
        weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)

    def call(self, hook: str, calls: Iterable[tuple[MemoryAgent, list[tuple]]]) -> list[Any]:
        """Call each agent's hook with each of its tuples of arguments in turn, and return its last
        result."""
        submit = asyncio.run_coroutine_threadsafe
        pending = [
            (agent, each, submit(_run(agent, hook, each), self._loop)) for agent, each in calls
        ]
        results = []
        try:
            for agent, each, future in pending:
                what = f"'{agent.kind}': `{hook}` of agent {agent.name}"
                what += f" in tick {agent.model.env.tick}"
                if not wait([future], agent.timeout * len(each)).done:
                    cause = f"took over {agent.timeout:g} seconds. Its `timeout` sets that limit."
                    raise AgentError(f"{what} {cause}")
                if error := future.exception():
                    raise AgentError(f"{what} failed: {describe_failure(error)}") from error
                results.append(future.result())
        finally:
            for *_, future in pending[len(results) :]:
                future.cancel()
        return results


async def _run(agent: MemoryAgent, hook: str, each: list[tuple]) -> Any:
    result: Any = None
    try:
        for arguments in each:
            if inspect.isawaitable(result := getattr(agent, hook)(*arguments)):
                result = await result
    except SystemExit as stop:  # which would end the loop, and look like a time-out
        raise RuntimeError(f"it called exit({stop.code!r})") from stop
    return list(result) if hook == "memories" else result


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
