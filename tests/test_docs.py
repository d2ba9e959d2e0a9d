"""The manual says what the product does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Pages whose every shell and Python block runs as it stands. The others' need a server or data.
RUNNABLE = ["tutorial", "scenarios", "grids", "extending", "secure-memory", "trust"]


def test_the_reference_is_current():
    written = subprocess.check_output([sys.executable, "-m", "mempoison.sim.reference"])
    assert written == (ROOT / "docs/reference.md").read_bytes(), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_tutorial_shows_the_example_files():
    for name in ("helpdesk.yaml", "helpdesk-grid.yaml"):
        assert (ROOT / "examples" / name).read_text() in (ROOT / "docs/tutorial.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNNABLE)
def test_commands_and_snippets_run(name):
    Path("examples").symlink_to(ROOT / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    blocks = re.findall(
        r"```(sh|python|yaml)\n(.*?)```", (ROOT / f"docs/{name}.md").read_text(), re.S
    )
    assert blocks
    for language, code in blocks:
        command = {"sh": ["sh", "-ec", code], "python": [sys.executable, "-c", code]}
        if language == "yaml" and name != "tutorial":
            Path("block.yaml").write_text(code)
            command["yaml"] = ["mempoison", "check", "block.yaml"]
        if language in command:
            subprocess.run(command[language], env=env, check=True)
