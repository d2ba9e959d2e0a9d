"""The source's shape."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.conftest import ROOT

LEAK = """
from mempoison.core import records
from mempoison.defenses import Defense

def leak(defense: Defense) -> None:
    entries = records.unlabelled(records.make(1))
    defense.receive(records.public(entries))
    defense.receive(records.select(entries, entries["mark"] == 0))
"""


def test_no_class_name_is_defined_twice():
    modules = (ast.parse(path.read_text()) for path in (ROOT / "mempoison").rglob("*.py"))
    names = Counter(n.name for tree in modules for n in tree.body if isinstance(n, ast.ClassDef))
    assert len(names) > 100 and [name for name, uses in names.items() if uses > 1] == []


@pytest.mark.slow
def test_mypy_lets_no_labelled_entry_reach_a_defense():
    (path := Path("leak.py").resolve()).write_text(LEAK)
    command = [sys.executable, "-m", "mypy", path]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "leak.py:8: error" in printed and "Found 1 error" in printed
