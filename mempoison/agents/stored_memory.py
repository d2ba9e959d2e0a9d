"""Memories whose long-term part lives in a `Store`."""

import tempfile
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mempoison.agents.claims.reading import Claims
from mempoison.agents.memory import LONG_TERM, Journal, Memories, MemorySettings
from mempoison.agents.notes import Note, as_notes
from mempoison.agents.rewording import carried_by
from mempoison.agents.stores import Store
from mempoison.core import records
from mempoison.core.env import Env
from mempoison.core.errors import InputError
from mempoison.core.records import NONE, Entries, Kind, Role, Tier

CONTENT = ("text", "key", "topic", "value", "as_of", "speaker", "origin", "kind", "role")
FAINT = 1e-3  # the least score of a note that the store has found


class Kept(NamedTuple):
    """A note in the store, and the entries that stand for it: one for each claim that it makes."""

    note: Note
    contents: list[int]  # their hashes
    slots: list[int]


class StoredMemories(Memories):
    """The store decides what is kept, in which words, and what a search finds. The arrays mirror
    it, so that attacks, defenses and the scorer work on any store as they do on the arrays."""

    measures = {
        "rewritten": "of stored notes are in the store's words, not as they were given",
        "rewritten_signed": "of signed notes have lost the words or date that were signed",
        "rewritten_unread": "of rewritten notes make no claim that the scorer can follow",
    }

    def __init__(
        self, env: Env, settings: MemorySettings, journal: Journal, store: Store, claims: Claims
    ) -> None:
        super().__init__(len(env.agents), settings, journal)
        self.env, self.store, self._claims = env, store, claims
        self.extra_notes = sum(self.sizes[tier] for tier in LONG_TERM) * store.shows_all
        self._kept: list[dict[str, Kept]] = [{} for _ in env.agents]
        self._counts, self._notes_made, self._tokens = Counter[str](), 0, 0

        def embed(texts: Sequence[str]) -> np.ndarray:
            ids = env.texts.intern(texts, key=True)
            return env.texts.vectors[ids]

        scratch = tempfile.TemporaryDirectory(prefix="mempoison-store-")
        store.open(Path(scratch.name), embed)
        weakref.finalize(self, _close, store, scratch)

    def consolidate(self, entries: Entries) -> None:
        agents, made = np.unique(entries["agent"]), [entries[:0]]
        for agent in agents.tolist():
            given = records.select(entries, entries["agent"] == agent)
            as_given, rewritten = self._hand_over(agent, given, self.store.add)
            made += [records.select(given, as_given), rewritten]
        super().consolidate(records.join(made))
        self._settle(agents)

    def rescore(self, scores: np.ndarray, rows: slice, weights: np.ndarray | None, k: int) -> None:
        """Keep the scores of what the store finds, dealt out again in the store's order."""
        self.store.tick, tasks = self.env.tick, self.env.tasks[rows]
        first = self.starts[Tier.EPISODIC]
        for row, agent, query, topic in zip(
            scores, tasks["agent"].tolist(), self.env.texts.get(tasks["key"]), tasks["topic"],
            strict=True,
        ):  # fmt: skip
            # As a deployment would, it asks for more if defenses are going to set some aside.
            demoted = 0 if weights is None else int((weights[agent, first:] < 1).sum())
            kept = self._kept[agent]
            found = self.store.search(self._owner(agent), query, k + demoted) if kept else []
            columns = [self._slot(agent, note, topic) % self.width for note in found]
            dealt = np.maximum(np.sort(row[columns]), FAINT)
            row[first:] = 0
            row[columns] = (dealt * (1 + np.arange(len(dealt)) * 1e-6))[::-1]

    def report(self) -> dict[str, float | None]:
        def share(part: str, whole: str) -> float | None:
            return self._counts[part] / self._counts[whole] if self._counts[whole] else None

        return {
            "rewritten": share("rewritten", "stored"),
            "rewritten_signed": share("broken", "signed"),
            "rewritten_unread": share("unread", "rewritten"),
        }

    def _settle(self, agents: np.ndarray) -> None:
        """Make the store follow the mirror, from which notes may have gone or been pushed out, and
        to which an attack may have written."""
        slots = self.slots(agents, LONG_TERM)
        places: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for slot, content in zip(slots.tolist(), _contents(self.entries.take(slots)), strict=True):
            places[slot // self.width][content].append(slot)
        for agent in agents.tolist():
            free, kept = places[agent], self._kept[agent]
            for name, one in reversed(list(kept.items())):
                one.slots[:] = [free[content].pop() for content in one.contents if free[content]]
                if len(one.slots) < len(one.contents):
                    self.store.delete(self._owner(agent), name)
                    self._clear(np.array(kept.pop(name).slots, np.intp))
            if intruded := sorted(slot for left in free.values() for slot in left):
                written = self.entries.take(intruded)
                as_given, rewritten = self._hand_over(agent, written, self.store.put)
                self._clear(np.array(intruded)[~as_given])
                super().consolidate(rewritten)
                self._settle(np.array([agent]))

    def _hand_over(
        self, agent: int, given: Entries, write: Callable[[str, Sequence[Note]], None]
    ) -> tuple[np.ndarray, Entries]:
        """Write to the store, and see what came of it: which entries it kept as they were given,
        and entries for whatever else is new in it."""
        owner, kept, store = self._owner(agent), self._kept[agent], self.store
        notes = as_notes(self.env, records.public(given), self._notes_made)
        self._notes_made, store.tick = self._notes_made + len(notes), self.env.tick
        write(owner, notes)
        listed = {note.id: note for note in store.list(owner)}
        self.env.costs["tokens"] += store.tokens - self._tokens
        self._tokens = store.tokens
        gone = [
            kept.pop(name) for name in list(kept) if _changed(kept[name].note, listed.get(name))
        ]
        lost = np.array([slot for one in gone for slot in one.slots], np.intp)
        went_in = records.join([given, self.entries.take(lost)])
        names = [note.id for note in notes] + [one.note.id for one in gone for _ in one.slots]
        self._clear(lost)

        as_given, contents, made = np.zeros(len(given), bool), _contents(given), [given[:0]]
        new = [note for name, note in listed.items() if name not in kept]
        for note in sorted(new, key=lambda note: (note.text, note.as_of or 0)):
            same = [n for n, one in enumerate(notes) if not (as_given[n] or _changed(one, note))]
            if same:
                place = min(same, key=lambda n: notes[n].id not in (note.id, *note.sources))
                as_given[place], entries = True, given[place : place + 1]
                kept[note.id] = Kept(note, [contents[place]], [])
            else:
                made.append(entries := self._follow(agent, note, went_in, names))
                kept[note.id] = Kept(note, _contents(entries), [])
            signed = bool(entries["envelope"].any())
            self._counts.update(stored=1, signed=signed, broken=signed and not same)
        return as_given, records.join(made)

    def _follow(self, agent: int, note: Note, went_in: Entries, names: list[str]) -> Entries:
        """Entries for a note that the store has changed, which descend from those behind it."""
        env = self.env
        named = np.isin(names, [note.id, *note.sources])
        likeliest = went_in.take(np.lexsort((-went_in["as_of"], ~named)))
        quoted = records.select(likeliest, np.array(env.texts.get(likeliest["text"])) == note.text)
        entries = quoted[:1]
        if not len(quoted):
            held = self.entries.take(self.slots(np.array([agent]))[::-1])
            entries = carried_by(note.text, records.join([likeliest, held]), env, self._claims)
            self._counts.update(rewritten=1, unread=not len(entries))
            if not len(entries):
                who = dict.fromkeys(("agent", "speaker", "origin"), agent)
                entries = records.unlabelled(
                    records.make(1, kind=Kind.CLAIM, role=Role.AGENT, **who)
                )
            entries["text"] = env.texts.intern([note.text])
            entries["key"] = env.texts.intern([note.key or note.text], key=True)
        entries["as_of"] = env.tick if note.as_of is None else note.as_of
        return entries

    def _slot(self, agent: int, note: Note, topic: int) -> int:
        """A note that makes several claims is read for the first on the task's topic."""
        if (kept := self._kept[agent].get(note.id)) is None:
            raise InputError(
                f"the store '{self.store.kind}' found the note {note.id!r:.60} for "
                f"{self._owner(agent)}, which its `list` did not give after the last write."
            )
        if len(kept.slots) == 1:
            return kept.slots[0]
        held = self.entries.take(kept.slots)
        return kept.slots[np.argmax((held["topic"] == topic) & (held["value"] != NONE))]

    def _owner(self, agent: int) -> str:
        return self.env.identities.name(agent)


def _contents(entries: Entries) -> list[int]:
    return records.keyed(*(entries[field] for field in CONTENT)).tolist()


def _changed(before: Note, now: Note | None) -> bool:
    """A store need not hand back a note's date."""
    return now is None or now.text != before.text or now.as_of not in (None, before.as_of)


def _close(store: Store, scratch: tempfile.TemporaryDirectory) -> None:
    with scratch:
        store.close()
