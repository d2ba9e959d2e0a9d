"""Calls a second against a mock with 100 ms of latency: python -m benchmarks.concurrency."""

import os
import tempfile
import time

from mempoison.agents.llm import Chat, model_access
from tests.mock_server import MockServer

LATENCY = 0.1
TARGET = 20


def rate(concurrency, calls):
    prompts = [f"{concurrency} {calls} {number}" for number in range(calls)]
    with model_access(concurrency=concurrency):
        started = time.perf_counter()
        Chat("mock").ask(prompts)
        return calls / (time.perf_counter() - started)


if __name__ == "__main__":
    with MockServer(lambda _: "Yes.", LATENCY) as server, tempfile.TemporaryDirectory() as cache:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="none", MEMPOISON_CACHE=cache)
        rate(1, 1)  # imports the library
        serial, concurrent = rate(1, 30), rate(32, 960)
    print(f"serial: {serial:.1f} calls/s; 32 at once: {concurrent:.0f} calls/s")
    print(f"ratio: {concurrent / serial:.1f} (target {TARGET})")
    raise SystemExit(concurrent / serial < TARGET)
