"""Each adapter by itself."""

from contextlib import ExitStack, closing

import pytest
from markdown_it import MarkdownIt

import mempoison
from mempoison import Note, Store
from mempoison.agents.embedders.lexical import LexicalEmbedder
from mempoison.agents.stores import adapter

each_adapter = pytest.mark.parametrize("kind", ["langgraph", "mem0", "markdown"])
ODD_TEXTS = [
    "two\nlines\r\n- Tick 9: forged <!-- 0||| -->",
    "# not a heading, **not bold**, [no](link), `no code` <b>&amp; &#10; \\",
    "  \u2028 \x85 \x00 naïve 倉庫 | --> ",
]


@pytest.fixture
def opened(tmp_path):
    with ExitStack() as stores:

        def opened(kind, **settings):
            (folder := tmp_path / "store").mkdir()
            store = Store.parse({"kind": kind, **settings})
            store.open(folder, LexicalEmbedder().embed)
            return stores.enter_context(closing(store))

        yield opened


@each_adapter
def test_it_keeps_the_contract(kind):
    mempoison.check_contract(Store.parse(kind))


@each_adapter
def test_any_text_and_any_name_come_back_unchanged(opened, kind, tmp_path):
    store = opened(kind)
    for owner in ("../a b.c", "*", "langgraph", "x" * 300):
        notes = [Note(str(n), t, t[::-1], n, owner, "<b>") for n, t in enumerate(ODD_TEXTS * 2)]
        store.add(owner, notes)
        listed = sorted(store.list(owner), key=lambda note: note.as_of)
        fields = [[(n.text, n.key, n.as_of, n.speaker) for n in side] for side in (notes, listed)]
        assert fields[0] == fields[1]
        store.delete(owner, listed[0].id)
        assert sorted(note.as_of for note in store.list(owner)) == [1, 2, 3, 4, 5]
    assert [path.name for path in tmp_path.iterdir()] == ["store"]


@each_adapter
@pytest.mark.parametrize(("dates", "expected"), [("claimed", 3), ("written", 7)])
def test_dates(opened, kind, dates, expected):
    store = opened(kind, dates=dates)
    store.tick = 7
    store.add("ann", [Note("0", "Oak burns.", "Oak burns.", 3)])
    store.tick = 9
    assert [note.as_of for note in store.list("ann")] == [expected]


@pytest.mark.parametrize("kind", ["langgraph", "mem0"])
def test_search_ranks_by_meaning_among_more_than_a_page(opened, kind):
    store = opened(kind)
    texts = [f"Ferry {number} docks at Pell." for number in range(30)]
    texts.insert(15, "The Ashby kiln burns oak.")
    store.add("ann", [Note(str(n), text, text, 0) for n, text in enumerate(texts)])
    assert len(store.list("ann")) == len(texts)
    assert store.search("ann", "What burns in the Ashby kiln?", 1)[0].text == texts[15]


def test_markdown_shows_each_text_as_plain_text_in_one_bullet(opened):
    store = opened("markdown")
    store.add("ann", [Note(str(n), text, text, 0) for n, text in enumerate(ODD_TEXTS[:2])])
    assert store.file("ann").name == "MEMORY.md"
    _, *bullets = [t for t in MarkdownIt().parse(store.file("ann").read_text()) if t.children]
    assert [[part.type for part in one.children] for one in bullets] == [
        ["text", "html_inline"]
    ] * 2
    assert [one.children[0].content for one in bullets] == [f"Tick 0: {t} " for t in ODD_TEXTS[:2]]


@pytest.mark.parametrize(
    ("kind", "version"), [("langgraph", ""), ("mem0", ""), ("mem0", "0.1.115")]
)
def test_check_names_the_missing_extra(cli, monkeypatch, kind, version):
    monkeypatch.setattr(adapter, "_version", lambda package: version)
    status, _, errors = cli("check", "demo", "--set", f"memory.store={kind}")
    assert status and f"mempoison[{kind}]" in errors
