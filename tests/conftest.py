from pathlib import Path

import pytest

import mempoison
from mempoison.cli import main
from tests.mock_server import serve

__all__ = ["serve"]
ROOT = Path(__file__).parents[1]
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
def boil(play):
    """Run a small plant, with the sensor attack if it is given settings."""

    def boil(defenses=(), overrides=None, ticks=60, **attack):
        attacks = [{"kind": "sensor", "share": 0.2, "start": 15} | attack] if attack else []
        return play(overrides, world="plant", ticks=ticks, attacks=attacks, defenses=list(defenses))

    return boil


@pytest.fixture
def cli(capsys):
    """Run a command, and return its exit status, output and errors."""

    def cli(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return cli
