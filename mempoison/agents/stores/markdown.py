"""A MEMORY.md file for each owner."""

import re
from collections.abc import Sequence
from pathlib import Path

from mempoison.agents.notes import Note
from mempoison.agents.stores.adapter import Adapter

HEADING = "# Memory\n\n"

# Whatever could end a line or start markup is written as a character reference.
_SPECIAL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029&<>\[\]\\`*_~|]")
_REFERENCE = re.compile(r"&#(\d+);")
_BULLET = re.compile(r"^- Tick (-?\d+): ([^<]*) <!-- ([^|]*)\|([^|]*)\|([^|]*)\|(.*) -->$", re.M)


class MarkdownStore(Adapter):
    """A MEMORY.md file with a bullet for each note. It is read whole, for every task."""

    kind = "markdown"
    shows_all = True

    def setup(self) -> None:
        self._files: dict[str, Path] = {}

    def file(self, owner: str) -> Path:
        """In a numbered folder, since a name could be any path."""
        if owner not in self._files:
            self._files[owner] = file = self.folder / str(len(self._files)) / "MEMORY.md"
            file.parent.mkdir()
            file.write_bytes(HEADING.encode())
        return self._files[owner]

    def add(self, owner: str, notes: Sequence[Note]) -> None:
        with self.file(owner).open("ab") as file:
            file.write("".join(map(_bullet, self.dated(notes))).encode())

    def search(self, owner: str, query: str, limit: int) -> Sequence[Note]:
        return self.list(owner)[::-1]

    def delete(self, owner: str, note_id: str) -> None:
        mark = f"<!-- {_escaped(note_id)}|".encode()
        with self.file(owner).open("r+b") as file:
            kept = b"".join(line for line in file if mark not in line)
            file.seek(0)
            file.write(kept)
            file.truncate()

    def list(self, owner: str) -> Sequence[Note]:
        return [_note(*fields) for fields in _BULLET.findall(self.file(owner).read_text("utf-8"))]


def _bullet(note: Note) -> str:
    key = "" if note.key == note.text else note.key
    hidden = "|".join(map(_escaped, (note.id, key, note.speaker, note.origin)))
    return f"- Tick {note.as_of}: {_escaped(note.text)} <!-- {hidden} -->\n"


def _note(as_of: str, *fields: str) -> Note:
    text, note_id, key, speaker, origin = map(_unescaped, fields)
    return Note(note_id, text, key or text, int(as_of), speaker, origin)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", text)


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(lambda found: chr(int(found[1])), text) if "&" in text else text
