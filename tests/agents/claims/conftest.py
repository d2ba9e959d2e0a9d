import pytest

from mempoison.agents.claims import ClaimReader


@pytest.fixture
def begin():
    """A claim reader that has been told these questions."""

    def begin(questions, spec="text"):
        reader = ClaimReader.parse(spec)
        reader.begin(sorted(set(questions)))
        return reader

    return begin
