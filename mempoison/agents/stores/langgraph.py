"""LangGraph's long-term memory."""

from collections.abc import Sequence

from mempoison.agents.notes import Note
from mempoison.agents.stores.adapter import ALL, Adapter


class LangGraphStore(Adapter):
    """LangGraph's `InMemoryStore`, ranked by its semantic index. Needs `mempoison[langgraph]`."""

    kind = "langgraph"
    needs = {"langgraph": "1"}

    def setup(self) -> None:
        from langgraph.store.memory import InMemoryStore

        self._store = InMemoryStore(
            index={
                "dims": self.embed(["width"]).shape[1],
                "embed": lambda texts: self.embed(texts).tolist(),
                "fields": ["key"],
            }
        )

    def add(self, owner: str, notes: Sequence[Note]) -> None:
        for note in self.dated(notes):  # one by one, as LangGraph fails on a batch with equal texts
            self._store.put(_namespace(owner), note.id, vars(note))

    def search(self, owner: str, query: str, limit: int) -> Sequence[Note]:
        found = self._store.search(_namespace(owner), query=query, limit=limit)
        return [Note(**item.value) for item in found]

    def delete(self, owner: str, note_id: str) -> None:
        self._store.delete(_namespace(owner), note_id)

    def list(self, owner: str) -> Sequence[Note]:
        return [Note(**item.value) for item in self._store.search(_namespace(owner), limit=ALL)]


def _namespace(owner: str) -> tuple[str]:
    """A label may hold no period, and a name may."""
    return (f"owner-{owner.encode().hex()}",)
