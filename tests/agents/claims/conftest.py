import pytest

from mempoison.agents.claims import ClaimReader


@pytest.fixture
def begin():
    """A claim reader that has been told these questions."""

    def begin(questions, spec="text", reworded=True):
        reader = ClaimReader.parse(spec)
        reader.begin(sorted(set(questions)), reworded)
        return reader

    return begin
