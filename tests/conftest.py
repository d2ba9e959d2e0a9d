import pytest

import mempoison
from mempoison.cli import main

SMALL = {"embedder": "lexical", "ticks": 30, "network": {"kind": "small_world", "agents": 40}}


@pytest.fixture(autouse=True)
def _own_folders(request, tmp_path, monkeypatch):
    """Quick tests get an empty cache, and none writes into the checkout."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("MEMPOISON_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def play():
    """Run a small scenario to its end, and return the model."""

    def play(overrides=None, **settings):
        model = mempoison.model(SMALL | settings, overrides)
        for _ in model.play():
            pass
        return model

    return play


@pytest.fixture
def cli(capsys):
    """Run a command, and return its exit status, output and errors."""

    def cli(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return cli
