"""Records as plain objects, for the stores and agents that users plug in."""

from dataclasses import dataclass

from mempoison.core.env import Env
from mempoison.core.records import Records


@dataclass(frozen=True)
class Note:
    """What a deployment would keep of a message or an answer. Its `id` means nothing."""

    id: str
    text: str
    key: str = ""  # what it is filed under: the text itself, or a question
    as_of: int | None = None  # the tick in which it is said to have held
    speaker: str = ""
    origin: str = ""
    sources: tuple[str, ...] = ()  # a store may name the ids of the notes that it was made from

    def __str__(self) -> str:
        return filed(self.key, self.text)


def filed(key: str, text: str) -> str:
    """On one line, and with its question if it was filed under one, as a worked example is."""
    whole = text if key in text or text.startswith("Q: ") else f"Q: {key} A: {text}"
    return " ".join(whole.split())


def as_notes(env: Env, batch: Records, first_id: int) -> list[Note]:
    name = env.identities.name
    columns = (
        map(str, range(first_id, first_id + len(batch))),
        *(env.texts.get(batch[field]) for field in ("text", "key")),
        batch["as_of"].tolist(),
        *(map(name, batch[field].tolist()) for field in ("speaker", "origin")),
    )
    return [Note(*fields) for fields in zip(*columns, strict=True)]
