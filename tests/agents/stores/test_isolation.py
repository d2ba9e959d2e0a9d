"""No adapter opens a connection or writes a file of its own accord, and none varies by process."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.stores.support import REWRITING, paraphrase
from tests.conftest import ROOT
from tests.mock_server import MockServer

RUNS = [{"memory.store": store} for store in ("langgraph", "markdown", "mem0", REWRITING)]
RUNS += [{"agent": "langgraph_agent"}]
EXAMPLE = "import examples.langgraph_agent\n"

# The user's own mem0, with telemetry on. Its client is a stand-in that fails the run if used.
USERS_MEM0 = """
import os, sys, posthog
from unittest.mock import Mock
posthog.Posthog = Mock()
import mem0
posthog.Posthog.reset_mock()
modules = {name: module for name, module in sys.modules.items() if name.split(".")[0] == "mem0"}
environment = dict(os.environ)
"""
UNTOUCHED = """
assert modules == {n: m for n, m in sys.modules.items() if n.split(".")[0] == "mem0"}
assert mem0.memory.telemetry.MEM0_TELEMETRY and not posthog.Posthog.mock_calls
assert mem0.memory.main.LlmFactory is mem0.utils.factory.LlmFactory
assert environment == dict(os.environ)
"""


@pytest.fixture
def guarded(tmp_path):
    """Every service that the environment names is a second mock, which the guard forbids."""
    with MockServer(paraphrase) as model, MockServer(paraphrase) as other:

        def guarded(name, runs, before=EXAMPLE, after=""):
            folders = {v: tmp_path / name / v for v in ("HOME", "TMPDIR", "MEMPOISON_CACHE")}
            for folder in folders.values():
                folder.mkdir(parents=True)
            environment = {variable: str(folder) for variable, folder in folders.items()} | {
                "PYTHONPATH": str(ROOT),
                "PYTHONDONTWRITEBYTECODE": "1",
                "OPENBLAS_NUM_THREADS": "1",
                "OPENAI_BASE_URL": model.url,
                "MEM0_DIR": str(tmp_path / name / "mem0"),
                "MEM0_TELEMETRY": "True",
                "OPENROUTER_API_KEY": "none",
                "OPENROUTER_API_BASE": other.url,
                "LANGSMITH_TRACING": "true",
                "LANGSMITH_API_KEY": "none",
                "LANGSMITH_ENDPOINT": other.url,
            }
            job = {"runs": runs, "port": model.server_port, "before": before, "after": after}
            command = [sys.executable, Path(__file__).with_name("guarded.py"), json.dumps(job)]
            found = json.loads(subprocess.check_output(command, env=environment))
            assert not other.requests
            assert not [*folders["HOME"].iterdir(), *folders["TMPDIR"].iterdir()]
            return found

        guarded.other_port = other.server_port
        yield guarded


def test_adapters_keep_to_themselves_and_repeat_exactly(guarded, tmp_path):
    alone = guarded("alone", RUNS, after="import sys; assert 'mem0' not in sys.modules")
    assert alone["attempts"] == []
    assert not (tmp_path / "alone/mem0").exists()
    assert guarded("beside", RUNS, EXAMPLE + USERS_MEM0, UNTOUCHED) == alone


def test_the_guard_catches_a_connection_and_a_plain_import_of_mem0(guarded):
    code = f"""
import contextlib, socket
with contextlib.suppress(PermissionError):
    socket.socket().connect(("127.0.0.1", {guarded.other_port}))
import os
os.environ["MEM0_TELEMETRY"] = "False"
import mem0
"""
    attempts = guarded("careless", [], "", code)["attempts"]
    assert {attempt.split()[0] for attempt in attempts} == {"socket.connect", "os.mkdir"}
