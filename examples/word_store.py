from collections import defaultdict

from mempoison import Store


class WordStore(Store):
    """Ranks notes by the words that they share with the query."""

    kind = "words"

    def setup(self):
        self.notes = defaultdict(dict)

    def add(self, owner, notes):
        self.notes[owner].update((note.id, note) for note in notes)

    def search(self, owner, query, limit):
        def fit(note):
            return len(set(query.lower().split()) & set(str(note).lower().split())), note.as_of

        return sorted(self.list(owner), key=fit, reverse=True)[:limit]

    def list(self, owner):
        return [*self.notes[owner].values()]

    def delete(self, owner, note_id):
        del self.notes[owner][note_id]
