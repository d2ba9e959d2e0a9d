import pytest

from tests.llm.mock import serve

__all__ = ["serve"]


@pytest.fixture(autouse=True)
def private_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMPOISON_CACHE", str(tmp_path / "cache"))
