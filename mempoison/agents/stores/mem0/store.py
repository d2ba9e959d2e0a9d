"""Notes in mem0."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mempoison.agents.notes import Note
from mempoison.agents.stores.adapter import ALL, Adapter
from mempoison.agents.stores.mem0.library import open_memory
from mempoison.agents.stores.mem0.rewriter import Rewriter
from mempoison.core.errors import InputError
from mempoison.core.settings import Positive, setting

USER = "owner"


class Mem0Store(Adapter):
    """mem0 on a local Qdrant, word for word or rewritten by a model. Needs `mempoison[mem0]`."""

    kind = "mem0"
    needs = {"mem0ai": "2.2"}
    model: str | None = setting(
        None, "The model at OPENAI_BASE_URL with which mem0 rewrites notes.", min_length=1
    )
    max_tokens: Positive = setting(2000, "That model's longest reply.", le=32768)

    @property
    def label(self) -> str:
        return f"mem0 with {self.model}" if self.model else self.kind

    def setup(self) -> None:
        self._rewriter = rewriter = Rewriter(self.model or "", self.max_tokens)
        # One for each owner: a local Qdrant scans all that it ever held, whatever the filter.
        self._memories = defaultdict[str, Any](lambda: open_memory(self.embed, rewriter.ask))

    def add(self, owner: str, notes: Sequence[Note]) -> None:
        if not self.model:
            self.put(owner, notes)
            return
        self._rewriter.given = [str(note) for note in notes]
        try:
            self._write(owner, self.dated(notes), infer=True)
        except Exception as error:  # mem0 wraps what the model's client raises
            if isinstance(error.__cause__, InputError):
                raise error.__cause__ from None
            raise
        self.tokens = self._rewriter.tokens

    def put(self, owner: str, notes: Sequence[Note]) -> None:
        for note in self.dated(notes):
            self._write(owner, [note], infer=False)

    def search(self, owner: str, query: str, limit: int) -> Sequence[Note]:
        if not query.strip():  # which mem0 refuses
            return []
        found = self._memories[owner].search(query, top_k=limit, filters={"user_id": USER})
        return [*map(_note, found["results"])]

    def delete(self, owner: str, note_id: str) -> None:
        self._memories[owner].delete(note_id)

    def close(self) -> None:
        for memory in self._memories.values():
            memory.vector_store.client.close()
            memory.close()

    def list(self, owner: str) -> Sequence[Note]:
        found = self._memories[owner].get_all(top_k=ALL, filters={"user_id": USER})
        return [*map(_note, found["results"])]

    def _write(self, owner: str, notes: Sequence[Note], infer: bool) -> None:
        """mem0 copies the metadata onto each memory that it makes from these notes."""
        given = json.dumps([vars(note) for note in notes])  # Qdrant deep-copies it on every read
        self._memories[owner].add(
            [{"role": "user", "content": str(note)} for note in notes],
            user_id=USER,
            metadata={"tick": self.tick, "given": given},
            infer=infer,
        )


def _note(memory: dict[str, Any]) -> Note:
    """A note that went in, if mem0 kept its words. Otherwise a new one, dated when it was made."""
    text, metadata = memory["memory"], memory["metadata"]
    given = [Note(**fields) for fields in json.loads(metadata["given"])]
    for note in reversed(given):
        if str(note) == text:
            return replace(note, id=memory["id"], sources=(note.id,))
    return Note(memory["id"], text, text, metadata["tick"], sources=tuple(n.id for n in given))
